# SPDX-License-Identifier: MIT
"""domlockctl in a real terminal, which tmux provides."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from driver import HOSTILE, PATIENCE, head, read_line, state_of, until

SITE = "example.com"
FIXED_SIZE = {"LINES": "24", "COLUMNS": "80"}  # ncurses believes these rather than the window


class Terminal:
    def __init__(self, ctl, socket):
        self.ctl = ctl
        self.command = ["tmux", "-u", "-f", "/dev/null", "-S", socket]

    def tmux(self, *words):
        # Never inherited, since readline exports a size without os.environ showing it.
        environment = {name: os.environ[name] for name in os.environ if name not in FIXED_SIZE}
        return subprocess.check_output([*self.command, *words], env=environment,
                                       timeout=PATIENCE).decode()

    def open(self, *command, width=100):
        self.tmux("new-session", "-d", "-x", str(width), "-y", "24", *command)

    def open_shell(self, width=100):
        self.open("env", "PS1=ready> ", "HISTFILE=", "bash", "--norc", width=width)
        self.shows("ready>")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def enter(self, line):
        self.press(line, "Enter")

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def shows(self, pattern):
        return until(self.screen, re.compile(pattern, re.MULTILINE).search)


@pytest.fixture
def terminal(ctl, table, monkeypatch):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    monkeypatch.setenv("PATH", os.path.dirname(ctl.program), prepend=":")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    terminal = Terminal(ctl, f"{table}.tmux")
    yield terminal
    subprocess.run([*terminal.command, "kill-server"], stderr=subprocess.DEVNULL)


def test_job_is_stopped_continued_and_reads_the_terminal(ctl, terminal):
    terminal.open_shell()
    terminal.enter(f"domlockctl run {SITE} -- sh -c 'echo pid=$$; read a; echo got $a; exit 3'")
    pid = int(re.search(r"pid=(\d+)", terminal.shows(r"pid=\d+"))[1])
    terminal.press("C-z")
    terminal.shows("Stopped")
    until(lambda: state_of(pid) == "T")
    assert len(ctl.key(SITE)["holders"]) == 1
    terminal.enter("fg; echo status=$?")
    until(lambda: state_of(pid) != "T")
    terminal.enter("typed")
    terminal.shows("^got typed\nstatus=3")


@pytest.mark.parametrize("prelude", ["pass", "os.setpgid(0, 0)"], ids=["in job", "apart"])
def test_ctrl_c_reaches_the_command_once(ctl, terminal, tmp_path, prelude):
    (tmp_path / "count.py").write_text(f"""import os, signal as s
{prelude}
s.pthread_sigmask(s.SIG_BLOCK, s.valid_signals()); print("listening")
while True: print("got", s.Signals(s.sigwait(s.valid_signals())).name)""")
    terminal.open("domlockctl", "run", SITE, "--", sys.executable, "-S", tmp_path / "count.py")
    terminal.shows("listening")
    wrapper = ctl.key(SITE)["holders"][0]["pid"]
    terminal.press("C-c")
    terminal.shows("got SIGINT")
    os.kill(wrapper, 15)  # Passed on after any second SIGINT would have been.
    assert terminal.shows("got SIGTERM").count("SIGINT") == 1
    os.kill(wrapper, 9)


def test_ctrl_c_ends_the_calling_script(ctl, terminal):
    terminal.open_shell()
    terminal.enter(f"bash -c 'domlockctl run {SITE} -- sh -c \"echo in-$?; exec cat\"; echo on-$?'")
    terminal.shows("in-0")
    terminal.press("C-c")
    assert "on-130" not in terminal.shows(r"^ready>\s*\Z")
    assert ctl.json("status")["counters"]["reclaimed"] == 0


def test_ctrl_c_ends_the_calling_script_of_a_run_that_waits_for_a_slot(ctl, terminal):
    ctl("remove")
    ctl("create", "--keys", "10", "--members", "1")
    ctl.hold(SITE)
    terminal.open_shell()
    terminal.enter(f"bash -c 'domlockctl run {SITE} -- true; echo on-$?'")
    until(lambda: ctl.counter("full"))
    terminal.press("C-c")
    assert not re.search(r"on-\d", terminal.shows(r"^ready>\s*\Z"))


def test_status_fits_the_terminal_and_has_colour_unless_told_not_to(ctl, terminal):
    ctl("pause", "--raw", "日本語" * 5, "1h")
    terminal.open_shell(width=50)
    terminal.enter("domlockctl status")
    terminal.shows(r"^raw:日本語\S*\.\.\. +0/1 +0  paused 59m..s$")
    assert "\x1b[31m" in terminal.screen("-e")
    terminal.enter("clear; NO_COLOR=1 domlockctl status; echo end-$?")
    terminal.shows("end-0")
    assert "\x1b" not in terminal.screen("-e")


def test_value_is_escaped_for_a_terminal(ctl, terminal):
    ctl("value", "set", "a", HOSTILE[1])
    terminal.open_shell()
    terminal.enter("domlockctl value get a")
    terminal.shows(re.escape(r"\x1b[2J\x1b]0;title\x07") + "$")


def test_top_follows_the_table_and_the_window(ctl, terminal, monkeypatch):
    for name, value in FIXED_SIZE.items():
        monkeypatch.setenv(name, value)  # the size of whatever runs the tests must not matter
    terminal.open_shell()
    terminal.enter("domlockctl top -d 20ms; echo status=$?")
    terminal.shows("KEY +HELD +WAITING +GRANTS/S +STATE +WAITED +AGE +HOLDERS")
    ctl.hold("--label", HOSTILE[1], SITE)
    terminal.shows(r"^example.com +1/1 +0 .* \\x1b\[2J")
    terminal.tmux("resize-window", "-x", "30", "-y", "6")
    terminal.shows(r"\AKEY +HELD  WAITING\nexample.com +1/1 +0\n\n+q quit")
    terminal.tmux("resize-window", "-x", "2", "-y", "1")
    terminal.tmux("resize-window", "-x", "100", "-y", "24")
    terminal.press("s")
    terminal.shows("HOLDERS\n(.*\n)+q quit  s sort: held")
    terminal.press("q")
    terminal.shows("status=0")


def test_top_has_room_for_what_was_learnt_and_for_a_pause_of_every_site(ctl, terminal):
    for number in range(30):
        pid = ctl.job("bulk", f"{number}.example", head(429))
    ctl.hold("zealous.example")
    ctl("pause", "*", "2h")
    terminal.open("domlockctl", "top", "-d", "20ms", width=80)
    terminal.shows(r"^every site is paused for 1h59m.*\n\nKEY .*\nzealous.example .*\n(.*\n)+"
                   rf"LEARNT .*\n29.example .* 429, .* bulk\[{pid}\].*\n(.*\n)+q quit")
    terminal.tmux("resize-window", "-x", "40", "-y", "6")
    terminal.shows(r"\Aevery site is paused .*\nKEY .*\nzealous.example")


def test_top_leaves_its_failure_on_the_screen(ctl, terminal):
    terminal.open_shell()
    terminal.enter("domlockctl top -d 20ms")
    terminal.shows("q quit")
    ctl("remove")
    assert "q quit" not in terminal.shows("removed")


def test_top_has_rates_for_keys_that_are_idle_whenever_it_looks(ctl):
    assert "terminal" in ctl.fails(1, "top")
    member = ctl.member("fetcher", "grants 5")
    top = ctl.start("top", "--json", "-d", "10ms")
    assert json.loads(read_line(top))["keys"] == []
    ctl.order(member, "grants 100")
    (key,) = until(lambda: json.loads(read_line(top))["keys"])
    assert key["key"] == "hot.example" and 0 <= key["grants_per_second"] <= 100 / 0.01
    until(lambda: json.loads(read_line(top))["keys"] == [])


def test_zsh_completes(terminal, source, tmp_path):
    if not shutil.which("zsh"):
        pytest.skip("zsh is not installed")
    (tmp_path / "only.rules").touch()
    (tmp_path / ".zshrc").write_text(
        f"cd {tmp_path}; fpath=({source}/tools/completion $fpath); autoload -U compinit\n"
        "compinit -uD; bindkey -e; PS1='ready> '\n")
    terminal.open("env", f"ZDOTDIR={tmp_path}", "zsh", "-d")
    terminal.shows("ready>")
    for typed, completed in [("-t x val\tde\t--if\t", "-t x value delete --if-version="),
                             ("status --so\twa\t", "status --sort=waiting"),
                             ("run --pr\th\t", "run --priority=high"),
                             ("rep\t--ra\t", "report --raw"),
                             ("watch --hi\t", "watch --history"),
                             ("rules lo\ton\t", "rules load only.rules"),
                             ("run -n a.com -- zmodloa\t", "run -n a.com -- zmodload")]:
        terminal.press("C-u", f"domlockctl {typed}")
        terminal.shows(f"^ready> domlockctl {completed}")
