# SPDX-License-Identifier: MIT
"""The cure in an error message fits its cause."""

import errno
import os
import resource
import shutil
import subprocess

import pytest
from driver import PATIENCE, read_line, until

SITE = "example.com"
RUN = f"run {SITE} -- true"
CHECK_PATH = "check the table's path"
NO_FILTERS = 77  # from refuse.c


def status_of_failed(command):
    return 125 if command == RUN else 1


def failure(ctl, command, **options):
    return ctl.fails(status_of_failed(command), *command.split(), **options)


@pytest.fixture
def no_leak_check(monkeypatch):
    """In a sanitizer's build it needs a thread and descriptors of its own."""
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0")


@pytest.fixture
def filtered(bare, build, no_leak_check):
    """Runs a command for which the kernel fails these calls with these errors."""
    refuse = build / "tests/cli/refuse"
    if subprocess.run([refuse, "clone", "1", "true"]).returncode == NO_FILTERS:
        pytest.skip("seccomp filters are refused here")

    def run(command, **errors):
        filters = [word for call, error in errors.items() for word in (refuse, call, str(error))]
        return subprocess.run([*filters, bare.program, *command.split()], text=True,
                              capture_output=True, timeout=PATIENCE)

    return run


@pytest.fixture
def refused(filtered):
    """The one line that such a command fails with."""
    def says(command, **errors):
        result = filtered(command, **errors)
        assert result.returncode == status_of_failed(command), result.stderr
        (line,) = result.stderr.splitlines()
        assert CHECK_PATH not in line
        return line

    return says


@pytest.mark.parametrize("command", ["create", RUN])
def test_thread_that_cannot_start(refused, command):
    line = refused(command, clone=errno.EAGAIN, clone3=errno.EAGAIN)
    assert "cannot start a thread" in line and "ulimit -u" in line


@pytest.mark.parametrize("command", ["create", RUN])
def test_refused_robust_list(refused, command):
    line = refused(command, set_robust_list=errno.ENOSYS)
    assert "set_robust_list" in line and "seccomp" in line


# The errors are those of gVisor.
@pytest.mark.parametrize("call, error", [("MADV_WIPEONFORK", errno.EINVAL),
                                         ("O_TMPFILE", errno.EOPNOTSUPP)])
def test_what_a_sandbox_lacks_is_not_blamed_on_the_kernel_alone(refused, table, call, error):
    line = refused("create", **{call: error})
    assert call in line and "sandbox" in line
    assert not table.exists()


def test_list_tells_what_the_kernel_refused(bare, filtered):
    name = f"cli-advice-{os.getpid()}"
    bare("-t", name, "create", "--keys", "10")
    try:
        listing = filtered("list", MADV_WIPEONFORK=errno.EINVAL).stdout
    finally:
        bare("-t", name, "remove")
    (line,) = [line for line in listing.splitlines() if name in line]
    assert "MADV_WIPEONFORK" in line


@pytest.mark.parametrize("error, cure", [
    (errno.ENFILE, "fs.file-max"), (errno.ENOMEM, "memory"), (errno.ENOSPC, "room on its tmpfs"),
    (errno.EROFS, "for writing"), (errno.EACCES, "permissions of its directory"),
])
def test_file_that_cannot_be_made(refused, error, cure):
    assert cure in refused("create", O_TMPFILE=error).partition("; ")[2]


@pytest.mark.parametrize("command, call", [
    ("create", "getrandom"), ("create", "fchown"), (RUN, "signalfd"), (RUN, "socketpair"),
])
def test_no_advice_is_given_where_none_is_known(refused, command, call):
    assert refused(command, **{call: errno.EPERM}).endswith(os.strerror(errno.EPERM))


@pytest.mark.parametrize("command", ["create", RUN])
def test_every_shortage_of_descriptors_names_the_limit(bare, table, no_leak_check, command):
    # With 3, the dynamic loader fails first.
    for most in range(4, 32):
        table.unlink(missing_ok=True)
        result = bare.run(*command.split(), preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_NOFILE, (most, most)))
        if result.returncode == 0:
            break
        assert result.stderr.endswith(b"'ulimit -n'\n")
    assert most > 4 and result.returncode == 0


def test_command_that_is_being_written_is_not_blamed_on_its_permissions(ctl, tmp_path):
    program = shutil.copy(shutil.which("true"), tmp_path)
    with open(program, "ab"):
        assert ctl.fails(126, "run", SITE, "--", program).endswith(os.strerror(errno.ETXTBSY))


@pytest.mark.parametrize("tail, status", [
    ("absent/table", 2), ("file/table", 1), ("file", 1), ("x" * 300, 1),
], ids=["no directory", "not a directory", "not a table", "too long"])
def test_fault_of_the_path_says_to_check_it(bare, table, tail, status):
    (table.parent / "file").touch()
    assert CHECK_PATH in bare.fails(status, "-t", table.parent / tail, "create", "--if-missing")


def assert_names_option(line, option):
    assert f"(domlockctl create {option})" in line and line.count("; ") == 1


@pytest.fixture
def keyless(bare):
    """domlockctl, on a table that pauses have left no room for a key."""
    bare("create", "--keys", "1")
    assert any(bare.run("pause", f"{number}.example", "1h").returncode for number in range(20))
    return bare


@pytest.mark.parametrize("command", [RUN, f"pause {SITE} 1h", f"delay {SITE} 1h"])
def test_no_room_for_a_key(keyless, command):
    assert_names_option(failure(keyless, command), "--keys")


def test_pause_that_finds_no_room_names_a_rule_that_needs_none(keyless):
    assert "'domlockctl rules set KEY limit=0'" in failure(keyless, f"pause {SITE} 1h")
    keyless("rules", "set", SITE, "limit=0")
    assert "blocked" in keyless.fails(75, "run", "-n", SITE, "--", "true")


def test_run_can_wait_for_room_for_a_key(keyless):
    line = keyless.fails(75, "run", "--wait-for-room", "-w", "10ms", SITE, "--", "true")
    assert "the table is still full" in line and "create --keys" in line
    waiter = keyless.start_without_room("run", "--wait-for-room", SITE, "--", "echo", "granted")
    keyless("resume", "0.example")
    assert read_line(waiter) == "granted"


def test_no_room_for_a_member(bare):
    bare("create", "--members", "1")
    bare.hold("other.example")
    assert_names_option(bare.fails(125, "run", "-n", SITE, "--", "true"), "--members")
    assert_names_option(bare.fails(75, "run", "-w", "1ms", SITE, "--", "true"), "--members")
    assert_names_option(failure(bare, "members --await x -w 0"), "--members")


def test_no_room_for_a_lease(bare):
    bare("create", "--leases", "1")
    bare.hold("other.example")
    assert_names_option(failure(bare, RUN), "--leases")


def test_run_can_wait_for_room_for_a_lease(bare):
    bare("create", "--leases", "1")
    holder = bare.hold("other.example")
    line = bare.fails(75, "run", "--wait-for-room", "-w", "10ms", SITE, "--", "true")
    assert "the table is still full" in line and "--leases" in line
    waiter = bare.start_without_room("run", "--wait-for-room", SITE, "--", "echo", "granted")
    holder.stdin.close()
    assert read_line(waiter) == "granted"


def test_no_room_for_a_lease_after_a_wait_only_lengthens_it(bare):
    bare("create", "--leases", "1")
    bare("pause", SITE, "1h")
    waiter = bare.queue(SITE)
    holder = bare.hold("other.example")
    bare("resume", SITE)
    until(lambda: bare.counter("full"))
    holder.stdin.close()
    assert waiter.communicate(timeout=PATIENCE) == (b"granted\n", b"")
    assert bare.counter("full") == 1


def test_no_room_for_a_place_in_line_does_not_end_the_wait(bare):
    bare("create", "--places", "1")
    bare("pause", SITE, "1h")
    waiters = [bare.queue(SITE), bare.start_without_room("run", SITE, "--", "echo", "granted")]
    bare("resume", SITE)
    for waiter in waiters:
        assert waiter.communicate(timeout=PATIENCE) == (b"granted\n", b"")
    assert bare.counter("full") == 1


def test_no_room_for_a_rule(bare):
    one, two = b"a.example limit=1\n", b"a.example limit=1\nb.example limit=1\n"
    create = "create --max-rules 1 --rules -"
    assert_names_option(failure(bare, create, input=two), "--max-rules")
    bare(*create.split(), input=one)
    assert_names_option(failure(bare, "rules load -", input=two), "--max-rules")
    assert_names_option(failure(bare, "rules set b.example limit=1"), "--max-rules")


def test_no_room_for_the_bytes_of_a_rule(bare):
    bare("create", "--max-rules", "50", "--rules", "-")
    rules = "".join(f"raw:{number:0200} limit=1\n" for number in range(50))
    line = failure(bare, "rules load -", input=rules.encode())
    assert "the rules take" in line
    assert_names_option(line, "--max-rules")


def test_no_room_for_a_value(bare):
    bare("create", "--values", "1")
    bare("value", "set", "a", "1")
    assert_names_option(failure(bare, "value set b 2"), "--values")
