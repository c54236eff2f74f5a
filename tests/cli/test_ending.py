# SPDX-License-Identifier: MIT
"""What becomes of the descendants when a signal reaches the command of `run`."""

import fcntl
import os
import resource
import signal
import sys
import termios
from pathlib import Path
from signal import SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2

import pytest
from driver import PATIENCE, read_line, state_of, until

SITE = "example.com"
STOPS = [SIGINT, SIGQUIT, SIGTERM]
NOTICES = [SIGHUP, SIGUSR1, SIGUSR2, SIGALRM]


class Job:
    """family.py under `run`, in a session of its own."""

    def __init__(self, ctl, reaction, *options, terminal=None):
        def prepare():
            for number in STOPS + NOTICES:
                signal.signal(number, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            if terminal is not None:
                fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)

        self.ctl = ctl
        self.run = ctl.start("run", "--kill-after", "1h", *options, SITE, "--", sys.executable,
                             "-S", Path(__file__).with_name("family.py"), reaction,
                             start_new_session=True, preexec_fn=prepare)
        self.command, self.worker = map(int, read_line(self.run).split())

    def stop_run(self):
        self.run.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.run.pid, os.WSTOPPED)

    def finish_command(self):
        os.kill(self.command, signal.SIGWINCH)
        until(lambda: not state_of(self.command))

    def assert_ends_whole(self, status):
        """The worker is warned, and the permit is kept for as long as it lives."""
        assert read_line(self.run) == "warned"
        assert not state_of(self.command)
        waiter = self.ctl.queue(SITE)
        assert [holder["pid"] for holder in self.ctl.key(SITE)["holders"]] == [self.run.pid]
        self.run.stdin.close()
        assert read_line(waiter) == "granted"
        assert not state_of(self.worker)
        assert self.run.wait(PATIENCE) == status

    def assert_worker_is_spared(self):
        assert self.run.wait(PATIENCE) == 0
        assert self.ctl.key(SITE)["holders"] == []
        assert self.run.communicate(b"alive\n", PATIENCE)[0] == b"alive\n"


@pytest.fixture
def terminal():
    keyboard, device = os.openpty()
    yield keyboard, device
    os.close(keyboard)
    os.close(device)


def test_subshell_does_not_work_on_beside_the_next_holder(ctl):
    script = "(sh -c 'echo $PPID; exec cat'; echo old); true"
    process = ctl.start("run", SITE, "--", "sh", "-c", script)
    subshell = int(read_line(process))
    waiter = ctl.queue(SITE)
    process.terminate()
    assert read_line(waiter) == "granted"
    assert not state_of(subshell)
    assert process.wait(PATIENCE) == 128 + SIGTERM


@pytest.mark.parametrize("number", STOPS + NOTICES)
@pytest.mark.parametrize("reaction", ["die", "3"])
def test_signal_that_ends_the_command_ends_all_of_it(ctl, number, reaction):
    job = Job(ctl, reaction)
    job.run.send_signal(number)
    job.assert_ends_whole(128 + number if reaction == "die" else 3)


@pytest.mark.parametrize("number", STOPS)
def test_command_that_is_asked_to_stop_ends_whole_however_late_and_well(ctl, number):
    job = Job(ctl, "go on")
    job.run.send_signal(number)
    assert read_line(job.run) == "trapped"
    job.finish_command()
    job.assert_ends_whole(0)


@pytest.mark.parametrize("number", STOPS + NOTICES)
def test_command_that_goes_on_keeps_its_worker_and_its_permit(ctl, number):
    job = Job(ctl, "go on", "--kill-after", "0")
    for _ in range(2):
        job.run.send_signal(number)
        assert read_line(job.run) == "trapped"
    job.run.stdin.write(b"alive\n")
    assert read_line(job.run) == "alive"
    assert len(ctl.key(SITE)["holders"]) == 1


@pytest.mark.parametrize("number", NOTICES)
def test_command_that_succeeds_after_a_reload_may_leave_a_worker(ctl, number):
    job = Job(ctl, "go on")
    job.run.send_signal(number)
    assert read_line(job.run) == "trapped"
    job.finish_command()
    job.assert_worker_is_spared()


def test_command_that_fails_by_itself_may_leave_a_worker(ctl):
    process = ctl.start("run", SITE, "--", "sh", "-c", "exec 3<&0; cat <&3 & exit 143")
    assert process.wait(PATIENCE) == 143
    assert process.communicate(b"alive\n", PATIENCE)[0] == b"alive\n"


def test_worker_that_outlasts_the_grace_is_killed(ctl):
    job = Job(ctl, "die", "--kill-after", "20ms")
    job.run.terminate()
    assert job.run.wait(PATIENCE) == 128 + SIGTERM
    assert not state_of(job.worker)


def test_killing_run_cuts_the_grace_short(ctl):
    job = Job(ctl, "die")
    job.run.terminate()
    assert read_line(job.run) == "warned"
    job.run.kill()
    until(lambda: not state_of(job.worker))


def test_signal_sent_to_the_command_alone_ends_all_of_it(ctl):
    job = Job(ctl, "die")
    os.kill(job.command, SIGTERM)
    job.assert_ends_whole(128 + SIGTERM)


@pytest.mark.parametrize("key, reaction, status", [
    (b"\x03", "die", -SIGINT), (b"\x03", "0", 0),
    (b"\x1c", "die", 128 + SIGQUIT), (b"\x1c", "0", 0),
], ids=["Ctrl-C", "Ctrl-C trapped", "Ctrl-backslash", "Ctrl-backslash trapped"])
def test_typed_signal_ends_all_of_the_command(terminal, ctl, key, reaction, status):
    keyboard, device = terminal
    job = Job(ctl, reaction, terminal=device)
    os.write(keyboard, key)
    job.assert_ends_whole(status)


def test_signal_to_the_job_counts_although_the_command_is_gone_before_run_hears(ctl):
    job = Job(ctl, "0")
    job.stop_run()
    os.killpg(job.run.pid, SIGTERM)
    until(lambda: not os.path.exists(f"/proc/{job.command}"))
    job.run.send_signal(signal.SIGCONT)
    job.assert_ends_whole(0)


def test_worker_is_spared_if_a_stopped_run_is_killed_after_the_command_has_finished(ctl):
    job = Job(ctl, "go on")
    guard = int(Path(f"/proc/{job.command}/stat").read_text().rpartition(")")[2].split()[1])
    job.stop_run()
    job.finish_command()
    until(lambda: not os.path.exists(f"/proc/{job.command}"))
    job.run.kill()
    until(lambda: not state_of(guard))
    assert job.run.communicate(b"alive\n", PATIENCE)[0] == b"alive\n"
