# SPDX-License-Identifier: MIT
"""./bootstrap, in a tiny project and on a system with no apt-get, so that nothing is installed."""

import shutil

import pytest
from programs import attempt, need

CONFIGURE = """#!/bin/sh
cp ../Makefile .
"""
MAKEFILE = """
top = $(if $(wildcard bootstrap),.,..)
TEST_LOGS = good.log bad.log
.PHONY: bench
all:
\t@test ! -e $(top)/broken
check:
\t@cp $(top)/results/* . && touch test-suite.log && ! grep -q FAIL bad.trs
bench:
\t@cd '$(PWD)' && printf '[%s]' "$$PWD" $(BENCH_FLAGS)
"""
# Notes its arguments, and makes its prefix even if it goes on to fail.
MICROMAMBA = """#!/bin/sh
echo "$*" >>calls
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2" && test ! -e offline
"""
TOOLS = "awk cat cp dirname fold grep make mkdir nproc rm sed sh test touch xargs echo printf"


@pytest.fixture
def project(source, tmp_path):
    need(*TOOLS.split())
    for directory in "bin", "results", "tests/support":
        (tmp_path / directory).mkdir(parents=True)
    for tool in TOOLS.split():
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    for script in "bootstrap", "tests/support/summary.sh":
        shutil.copy(source / script, tmp_path / script)
    for script, text in ("configure", CONFIGURE), ("bin/autoreconf", "#!/bin/sh\n"):
        (tmp_path / script).write_text(text)
        (tmp_path / script).chmod(0o755)
    (tmp_path / "Makefile").write_text(MAKEFILE)
    give_results(tmp_path, "good", "PASS", "PASS")
    give_results(tmp_path, "bad", "PASS")
    return tmp_path


@pytest.fixture
def micromamba(project):
    """Puts one on the PATH, and returns a function that lists its calls."""
    (project / "bin/micromamba").write_text(MICROMAMBA)
    (project / "bin/micromamba").chmod(0o755)
    return lambda: (project / "calls").read_text().splitlines()


def give_results(project, name, *results):
    (project / f"results/{name}.trs").write_text("".join(f":test-result: {r}\n" for r in results))
    (project / f"results/{name}.log").write_text(f"the {name} log\n")


def bootstrap(project, *arguments, cwd=None):
    return attempt(project / "bootstrap", *arguments, cwd=cwd, env={"PATH": str(project / "bin")})


def test_another_system_is_told_the_packages_and_the_tests_are_counted(project):
    status, output = bootstrap(project, "check")
    assert "liburcu-dev" in output
    assert (status, output.splitlines()[-1]) == (0, "3 passed, 0 failed")


def test_a_failed_case_counts_once_and_shows_its_log(project):
    give_results(project, "bad", "FAIL", "SKIP", "ERROR")
    status, output = bootstrap(project, "check")
    assert "the bad log" in output and "the good log" not in output
    assert (status, output.splitlines()[-1]) == (1, "2 passed, 1 failed, 1 skipped")


def test_a_failed_build_does_not_report_the_last_runs_results(project):
    assert bootstrap(project, "check")[0] == 0
    (project / "broken").touch()
    status, output = bootstrap(project, "check")
    assert (status, output.splitlines()[-1]) == (1, "0 passed, 1 failed")


def test_sources_configured_in_place_are_tested_there_even_beside_an_older_build(project):
    assert bootstrap(project, "check")[0] == 0
    (project / "config.status").write_text("#!/bin/sh\necho \"[$*]\" >>reruns\n")
    (project / "config.status").chmod(0o755)
    give_results(project, "bad", "PASS", "PASS")
    status, output = bootstrap(project, "check")
    assert (status, output.splitlines()[-1]) == (0, "4 passed, 0 failed")
    assert (project / "reruns").read_text() == "[--recheck]\n[]\n"
    assert (project / "good.trs").exists()


def test_bench_gets_its_flags_unchanged_in_the_callers_directory(project):
    flags = ["--urls", "my urls.txt", "it's $HOME; `true` #1", ""]
    caller = project / "results"
    status, output = bootstrap(project, "bench", *flags, cwd=caller)
    assert (status, output.splitlines()[-1]) == (0, "".join(f"[{w}]" for w in [caller, *flags]))


def test_bench_without_micromamba_says_how_to_get_pyrate_limiter_and_runs(project):
    status, output = bootstrap(project, "bench", "--quick")
    assert "install micromamba" in output
    assert status == 0 and output.endswith("[--quick]")


def test_bench_installs_pyrate_limiter_once_in_the_build_tree(project, micromamba):
    assert [bootstrap(project, "bench")[0] for _ in range(2)] == [0, 0]
    (call,) = micromamba()
    assert f"--prefix {project}/build/bench/pyrate-limiter --no-deps" in call


def test_bench_runs_after_a_failed_install_and_installs_afresh_next_time(project, micromamba):
    (project / "offline").touch()
    status, output = bootstrap(project, "bench", "--quick")
    assert "could not install PyrateLimiter" in output
    assert status == 0 and output.endswith("[--quick]")
    assert not (project / "build/bench/pyrate-limiter").exists()
    (project / "offline").unlink()
    assert bootstrap(project, "bench")[0] == 0 and len(micromamba()) == 2
