# SPDX-License-Identifier: MIT
"""domlockctl run."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from driver import PATIENCE, read_line, state_of, until

SITE = "example.com"

# Prints the PIDs of a child, of an orphan in a session of its own, and of the command.
FAMILY = 'sleep 99 & a=$!; b=$(setsid sleep 99 >/dev/null & echo $!); echo $a $b $$; wait'


def start_family(ctl, *options, prelude="", **popen):
    process = ctl.start("run", *options, SITE, "--", "sh", "-c", prelude + FAMILY, **popen)
    pids = [int(pid) for pid in read_line(process).split()]
    assert len(pids) == 3 and all(map(state_of, pids))
    return process, pids


def test_creates_the_table_unless_forbidden(bare, table):
    assert str(table) in bare.fails(125, "--existing", "run", SITE, "--", "true")
    assert not table.exists()
    assert bare("run", SITE, "--", "echo", "ran") == "ran\n"
    assert table.exists()


def test_arguments_reach_the_command_untouched(ctl):
    words = ["$HOME; *", "--", "-n", "--help", ""]
    assert ctl("run", SITE, "-n", "--", "printf", "%s\\n", *words).splitlines() == words


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 7", 7), ("kill -9 $$", 137)])
def test_status_is_the_commands(ctl, script, status):
    result = ctl.run("run", SITE, "--", "sh", "-c", script)
    assert (result.returncode, result.stderr) == (status, b"")
    summary = ctl.json("status")
    assert (summary["held"], summary["counters"]["reclaimed"]) == (0, 0)


def test_command_that_cannot_start_is_reported_as_a_shell_would(ctl, tmp_path, monkeypatch):
    (tmp_path / "closed").mkdir(mode=0)
    (tmp_path / "plain-file").touch()
    monkeypatch.setenv("PATH", f"{tmp_path}/closed:{tmp_path}", prepend=":")
    assert "no-such-command" in ctl.fails(127, "run", SITE, "--", "no-such-command")
    assert "Permission denied" in ctl.fails(126, "run", SITE, "--", "plain-file")
    assert "Permission denied" in ctl.fails(126, "run", SITE, "--", tmp_path)
    (tmp_path / "closed").rmdir()


def test_bad_target_runs_nothing(ctl, tmp_path):
    ctl.fails(125, "run", "http://", "--", "touch", tmp_path / "ran")
    assert not (tmp_path / "ran").exists()


def test_command_gets_the_key_and_a_rising_token(ctl):
    show = ("--", "printenv", "DOMLOCK_KEY", "DOMLOCK_TOKEN")
    key, first = ctl("run", "https://WWW.Example.com/x", *show).split()
    assert key == SITE
    assert 0 < int(first) < int(ctl("run", SITE, *show).split()[1])
    assert ctl("run", "--raw", "--", "-Job 1", *show).startswith("-Job 1\n")


def test_command_inherits_what_run_did_and_nothing_more(ctl):
    def prepare():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    def alone_and_wrapped(*command):
        return (
            subprocess.check_output(command, preexec_fn=prepare, text=True),
            ctl("run", SITE, "--", *command, preexec_fn=prepare),
        )

    # glibc keeps signals 32 and 33 for its threads, and no program can set or see them.
    def masks(status):
        return [int(mask, 16) & ~(0b11 << 31) for mask in status.split()[1::2]]

    alone, wrapped = alone_and_wrapped("grep", "^Sig[BI]", "/proc/self/status")
    assert masks(wrapped) == masks(alone)
    alone, wrapped = alone_and_wrapped("ls", "/proc/self/fd")
    assert wrapped == alone


def test_holder_is_named_after_its_command_or_label(ctl):
    ctl("rules", "set", SITE, "limit=2")
    first, second = ctl.hold(SITE), ctl.hold("--label", "feeds", SITE)
    holders = [(holder["pid"], holder["label"]) for holder in ctl.key(SITE)["holders"]]
    assert holders == [(first.pid, "sh"), (second.pid, "feeds")]


def test_refusal_says_why(ctl):
    ctl.hold(SITE)
    assert "example.com is busy" in ctl.fails(75, "run", "-n", SITE, "--", "true")
    assert "still busy" in ctl.fails(9, "run", "-w", "10ms", "-E", "9", SITE, "--", "true")
    quiet = ctl.run("run", "-nq", SITE, "--", "echo", "ran")
    assert (quiet.returncode, quiet.stdout, quiet.stderr) == (75, b"", b"")
    ctl("pause", "a.example", "2h")
    assert "paused; try again in 1h59m" in ctl.fails(75, "run", "-n", "a.example", "--", "true")
    ctl("rules", "set", "b.example", "limit=0")
    assert "blocked" in ctl.fails(75, "run", "-n", "b.example", "--", "true")


def test_waiter_runs_when_the_holder_ends(ctl):
    holder, waiter = ctl.hold(SITE), ctl.queue(SITE)
    holder.stdin.close()
    assert read_line(waiter) == "granted"


def test_higher_priority_is_ahead_in_line(ctl):
    ctl.hold(SITE)
    options = [["--priority", "low"], [], ["--priority", "high"]]
    waiters = [ctl.queue(*words, SITE) for words in options]
    assert [place["pid"] for place in ctl.key(SITE)["line"]] == [w.pid for w in waiters[::-1]]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_signal_ends_a_wait_holding_nothing(ctl, number):
    holder = ctl.hold(SITE)
    waiter = ctl.queue(SITE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    waiter.send_signal(number)
    assert waiter.communicate(timeout=PATIENCE) == (b"", b"")
    assert waiter.returncode == 128 + number
    assert [member["pid"] for member in ctl.json("members")["members"]] == [holder.pid]


def test_ignored_signal_does_not_end_a_wait(ctl):
    holder = ctl.hold(SITE)
    waiter = ctl.queue(SITE, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    waiter.send_signal(signal.SIGHUP)
    holder.stdin.close()
    assert read_line(waiter) == "granted"


def test_signals_are_passed_on_and_the_permit_is_kept(ctl):
    numbers = [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1,
               signal.SIGUSR2, signal.SIGALRM]
    script = """import signal as s
s.pthread_sigmask(s.SIG_BLOCK, s.valid_signals()); print(0)
while True: print(int(s.sigwait(s.valid_signals())))"""
    process = ctl.start("run", SITE, "--", sys.executable, "-Suc", script,
                        preexec_fn=lambda: [signal.signal(n, signal.SIG_DFL) for n in numbers])
    assert read_line(process) == "0"
    for number in numbers:
        process.send_signal(number)
        assert int(read_line(process)) == number
    assert len(ctl.key(SITE)["holders"]) == 1


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_all_descendants_die_with_a_killed_wrapper(ctl, kill):
    process, pids = start_family(ctl, start_new_session=True)
    waiter = ctl.queue(SITE)
    guard = int(Path(f"/proc/{pids[2]}/stat").read_text().split()[3])
    until(lambda: os.getsid(guard) == guard)
    kill(process.pid, signal.SIGKILL)
    assert read_line(waiter) == "granted"
    until(lambda: not any(map(state_of, pids)))


def test_descendants_die_with_a_killed_command(ctl):
    process = ctl.start("run", SITE, "--", "sh", "-c", "setsid sleep 99 & echo $$ $!; exec cat")
    command, descendant = map(int, read_line(process).split())
    os.kill(command, signal.SIGKILL)
    assert process.wait(PATIENCE) == 137
    assert not state_of(descendant)


def test_command_dies_with_a_killed_guard(ctl):
    process = ctl.start("run", SITE, "--", "sh", "-c", "echo $PPID $$; exec cat")
    guard, command = map(int, read_line(process).split())
    os.kill(guard, signal.SIGKILL)
    assert process.wait(PATIENCE) == 137
    until(lambda: not state_of(command))


def test_what_a_finished_command_left_behind_is_spared(ctl):
    process = ctl.start("run", SITE, "--", "sh", "-c", "exec 3<&0; cat <&3 &")
    assert process.wait(PATIENCE) == 0
    process.stdin.write(b"alive\n")
    assert read_line(process) == "alive"


def test_expiry_ends_the_command(ctl):
    assert "expired" in ctl.fails(143, "run", "--ttl", "50ms", SITE, "--", "sleep", "99")


def test_expiry_ends_the_command_of_a_stopped_wrapper(ctl):
    script = "read wrapper; kill -STOP $wrapper; exec cat"
    process = ctl.start("run", "--ttl", "1s", "-k", "0", SITE, "--", "sh", "-c",
                        f"trap '' TERM; echo $$; {script}")
    process.stdin.write(b"%d\n" % process.pid)
    command = int(read_line(process))
    until(lambda: not state_of(command))
    process.send_signal(signal.SIGCONT)
    assert process.wait(PATIENCE) == 137


def test_revocation_ends_all_descendants_even_stopped_ones(ctl):
    process, pids = start_family(ctl, "--ttl", "1h", "--kill-after", "1h")
    os.kill(pids[0], signal.SIGSTOP)
    assert ctl("revoke", SITE) == "revoked 1 permit\n"
    assert process.wait(PATIENCE) == 143
    assert b"revoked" in process.stderr.read()
    assert not any(map(state_of, pids))


def test_those_that_ignore_sigterm_are_killed_even_if_nobody_reads_the_complaint(ctl):
    process, pids = start_family(ctl, "--kill-after", "20ms", prelude="trap '' TERM; ")
    process.stderr.close()
    ctl("revoke", "--member", str(ctl.key(SITE)["holders"][0]["member"]))
    assert process.wait(PATIENCE) == 137
    assert not any(map(state_of, pids))


def test_revoking_another_key_leaves_the_command_alone(ctl):
    bystander, victim = ctl.hold(SITE), ctl.hold("other.example")
    ctl("revoke", "other.example")
    assert victim.wait(PATIENCE) == 143
    assert bystander.communicate(b"alive\n", PATIENCE) == (b"alive\n", b"")
    assert bystander.returncode == 0


def test_removing_the_table_ends_a_wait_and_not_a_command(ctl):
    holder, waiter = ctl.hold(SITE), ctl.queue(SITE)
    ctl("remove", "--force")
    assert waiter.wait(PATIENCE) == 125
    assert b"removed" in waiter.stderr.read()
    until(lambda: state_of(holder.pid) == "S")  # and not spinning
    assert b"the table is gone; the command goes on" in holder.stderr.readline()
    assert holder.communicate(b"alive\n", PATIENCE) == (b"alive\n", b"")


def test_does_not_load_ncurses(ctl):
    maps = Path(f"/proc/{ctl.hold(SITE).pid}/maps").read_text()
    assert "domlockctl" in maps and "curses" not in maps and "tinfo" not in maps
