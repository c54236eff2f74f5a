# SPDX-License-Identifier: MIT
"""What a release made opens whole today, and neither build misreads the other's tables."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from subprocess import PIPE

import pytest
from polling import PATIENCE, until

REFUSED = 75
LONG_KEY = "job/" + "x" * 60  # the table keeps only a digest of it
RULES = r"""
*                    limit=3
*.edu                limit=1 gap=1h
slow.example         interval=90m
angry.example        limit=0
shop.example         group=family limit=2
blog.example         group=family
*.museum             group=museums
big.museum           group=none limit=8
bücher.example       limit=4 gap=1.5ms
[2001:db8::1]        limit=5
raw:job/*            limit=6
raw:a\x20b\xff       limit=7
"""
SITES = ["other.example", "www.mit.edu", "slow.example", "angry.example", "blog.example",
         "small.museum", "big.museum", "bücher.example", "[2001:db8::1]"]
RAW_KEYS = [LONG_KEY, b"a b\xff", "other"]
RUNNING_CLOCKS = {"pause_left_seconds", "delay_left_seconds", "rest_left_seconds", "held_seconds",
                  "expires_seconds"}


class Control:
    """One build's domlockctl, on its own library."""

    def __init__(self, program, library):
        self.program = program
        self.environment = dict(os.environ, LD_PRELOAD=library)

    def run(self, *words, input=b"", status=0):
        done = subprocess.run([self.program, *words], input=input, capture_output=True,
                              env=self.environment)
        assert done.returncode == status, done.stderr
        return done

    def __call__(self, *words, **options):
        return self.run(*words, **options).stdout

    def complaint(self, *words, status, **options):
        return self.run(*words, status=status, **options).stderr.decode()

    def json(self, *words):
        return [json.loads(line) for line in self(*words, "--json").splitlines()]

    def status(self, *words):
        (status,) = self.json("status", *words)
        return status

    def tries(self, *target, status=0):
        self("run", "--nonblock", *target, "--", "true", status=status)

    def start(self, *words, **options):
        return subprocess.Popen([self.program, *words], env=self.environment, **options)

    def hold(self, *words):
        """A process that holds a permit until its input is closed."""
        holder = self.start("run", *words, "--", "sh", "-c", "echo held; exec cat",
                            stdin=PIPE, stdout=PIPE)
        assert holder.stdout.readline() == b"held\n"
        return holder


@pytest.fixture
def old(release, table):
    return Control(release.domlockctl, release.library)


@pytest.fixture
def new(build, todays_library, table):
    return Control(build / "tools/.libs/domlockctl", todays_library)


@pytest.fixture
def used(old):
    """The release makes a table, leaves something of every kind in it, and stays a member."""
    old("create", "--keys", "100", "--rules", "-", input=RULES.encode())
    old("pause", "paused.example", "1h")
    old("pause", "small.museum", "2h")
    old("pause", "--raw", LONG_KEY, "3h")
    old("delay", "delayed.example", "10m", "--for", "4h")
    for site in "delayed.example", "slow.example", "www.mit.edu":
        old.tries(site)
    for site in "delayed.example", "paused.example", "angry.example":
        old.tries(site, status=REFUSED)
    old("value", "set", "cursor", "page 7")
    old("value", "set", "bytes", b"\xff\x01" * 2048)
    with old.hold("--label", "veteran", "--ttl", "5h", "shop.example"):
        yield


def assert_kept(was, now, where=""):
    """`now` may have further fields, and its clocks may have run on."""
    if isinstance(was, dict):
        for name in was:
            if name in RUNNING_CLOCKS:
                assert now[name] == pytest.approx(was[name], abs=60), f"{where}.{name}"
            else:
                assert_kept(was[name], now[name], f"{where}.{name}")
    elif isinstance(was, list):
        assert len(now) == len(was), where
        for index, pair in enumerate(zip(was, now)):
            assert_kept(*pair, f"{where}[{index}]")
    else:
        assert now == was, where


def rules_in_force(ctl):
    return [ctl.json("rules", "dump"), ctl.json("key", *SITES), ctl.json("key", "--raw", *RAW_KEYS)]


def test_all_that_the_release_sees_in_its_table_is_seen_today(used, old, new):
    def everything(ctl):
        return [ctl.status("--sort", "key"), ctl.json("members"), ctl.json("value", "list"),
                ctl.json("check"), *rules_in_force(ctl)]

    status = old.status()
    assert (status["table"]["format"], len(status["keys"]), status["held"]) == (1, 7, 1)
    assert_kept(everything(old), everything(new))


@pytest.mark.parametrize("target, state", [
    (["paused.example"], "paused"),
    (["other.museum"], "paused"),
    (["--raw", LONG_KEY], "paused"),
    (["delayed.example"], "resting"),
    (["slow.example"], "resting"),
    (["web.mit.edu"], "resting"),
    (["angry.example"], "blocked"),
], ids=["pause", "group's pause", "long key's pause", "delay", "interval", "gap", "block"])
def test_what_the_release_forbade_stays_forbidden(target, state, used, new):
    counter = f"refused_{state}"
    before = new.status()["counters"][counter]
    new.tries(*target, status=REFUSED)
    assert new.status()["counters"][counter] == before + 1


def test_a_group_counts_the_holders_of_both(used, old, new):
    with new.hold("blog.example"):
        new.tries("shop.example", status=REFUSED)
        old.tries("blog.example", status=REFUSED)
    old.tries("blog.example")


def test_counters_go_on_from_the_releases(used, old, new):
    new.tries("other.example")
    new.tries("paused.example", status=REFUSED)
    expected = {"grants": 5, "refused_paused": 2, "refused_resting": 1, "refused_blocked": 1}
    for ctl in new, old:
        assert_kept(expected, ctl.status()["counters"])


def test_a_values_version_goes_on_from_the_releases(used, old, new):
    (was,) = old.json("value", "get", "cursor")
    new("value", "set", "cursor", "page 8", "--if-version", str(was["version"]))
    (now,) = old.json("value", "get", "cursor")
    assert now["value"] == "page 8" and now["version"] > was["version"]


def test_jobs_leave_an_operator_the_last_slot_of_the_releases_table(old, new):
    slots, job_count = 32, 40
    old("create", "--keys", "100", "--members", str(slots), "--rules", "-", input=b"* limit=1")
    waiting = slots - 2  # one slot is the holder's, and one stays free

    def counts():
        status = new.status()
        return status["room"]["members"]["used"], status["waiting"], status["counters"]["full"]

    with ExitStack() as stack:
        stack.enter_context(old.hold("example.com"))
        jobs = []
        for _ in range(job_count):
            jobs.append(stack.enter_context(new.start("run", "example.com", "--", "true")))
            stack.callback(jobs[-1].kill)
        until(counts, lambda found: found == (slots - 1, waiting, job_count - waiting))

        new("rules", "set", "other.example", "limit=2")
        old("pause", "other.example", "1h")
        new("revoke", "example.com")
        assert [job.wait(PATIENCE) for job in jobs] == [0] * job_count


def queue(stack, ctl, observer, *words):
    """Starts a `run`, and returns once it shows as one more waiter."""
    waiting = observer.status()["waiting"]
    job = stack.enter_context(ctl.start("run", *words))
    stack.callback(job.kill)
    until(observer.status, lambda status: status["waiting"] == waiting + 1)
    return job


def test_both_agree_on_the_order_of_a_line_with_priorities(old, new, tmp_path):
    old("create", "--keys", "100", "--rules", "-", input=b"* limit=1")
    old("pause", "example.com", "1h")
    log = tmp_path / "log"
    with ExitStack() as stack:
        jobs = [
            queue(stack, ctl, new, *priority, "--label", name, "example.com", "--",
                  "sh", "-c", 'echo "$0" >>"$1"', name, log)
            for name, ctl, priority in [("low", new, ["--priority", "low"]), ("normal", old, []),
                                        ("high", new, ["--priority", "high"])]
        ]
        (key,) = new.status("example.com")["keys"]
        order = [place["label"] for place in key["line"]]
        old("resume", "example.com")
        assert [job.wait(PATIENCE) for job in jobs] == [0, 0, 0]
    assert log.read_text().split() == order == ["high", "normal", "low"]


# Takes a library, a label and a number of threads. Each keeps the permit that it gets.
CRAWLER = """if True:
    import os, sys, threading
    os.environ["DOMLOCK_LIBRARY"], label, threads = sys.argv[1:]
    import domlock
    table, permits = domlock.open(label=label), []
    for _ in range(int(threads)):
        threading.Thread(target=lambda: permits.append(table.acquire("example.com"))).start()
    sys.stdin.read()
    """


@pytest.mark.parametrize("backlog, order", [(1, ["old", "new"]), (2, ["new", "old"])])
def test_today_gives_the_release_a_turn_but_does_not_go_behind_its_backlog(
        backlog, order, old, new, release, todays_library):
    def key():
        return new.status("example.com")["keys"][0]

    old("create", "--keys", "100", "--rules", "-", input=b"* limit=1")
    old("pause", "example.com", "1h")
    with ExitStack() as stack:
        for library, label, threads in [(todays_library, "new", 2),
                                        (release.library, "old", backlog)]:
            waiting = key()["waiting"] + threads
            command = [release.upgraded / "tests/python/environment.sh", sys.executable, "-c",
                       CRAWLER, library, label, str(threads)]
            stack.callback(stack.enter_context(subprocess.Popen(command, stdin=PIPE)).kill)
            until(key, lambda found: found["waiting"] == waiting)
        new("resume", "example.com")
        until(key, lambda found: found["waiting"] == waiting - 1)
        assert [place["label"] for place in key()["line"]] == order


def test_the_release_in_the_slot_of_one_that_died_waiting_for_a_lease_is_owed_none(old, new):
    old("create", "--keys", "100", "--leases", "1")
    old("pause", "paused.example", "1h")
    with ExitStack() as stack:
        with old.hold("held.example"):
            doomed = queue(stack, new, new, "--wait-for-room", "example.com", "--", "true")
            until(new.status, lambda status: status["counters"]["full"])
            doomed.kill()
            doomed.wait()
            queue(stack, old, new, "paused.example", "--", "true")
        new.tries("example.com")


@pytest.mark.parametrize("format", ["1", "2"])
def test_the_releases_table_is_saved_while_in_use_and_restores_whole(
        format, used, old, new, table, tmp_path):
    def kept(ctl):
        status = ctl.status("--sort", "key")
        keys = [key for key in status["keys"] if not key["holders"]]
        for key in keys:
            if key["truncated"]:
                del key["limit"]  # the latest grant's, which is only for show
        # The release would count the slots and places that today's tables keep spare.
        room = {name: room["max"] for name, room in new.status()["room"].items()}
        return [keys, room, ctl.json("value", "list"), *rules_in_force(ctl)]

    was = kept(old)
    new("save", tmp_path / "state")
    reader = old if format == "1" else new
    for ctl in new, reader:
        ctl.environment["DOMLOCK_TABLE"] = str(table.with_name("restored"))
    new("create", "--from", tmp_path / "state", "--format", format)
    assert reader.status()["table"]["format"] == int(format)
    assert len(was[0]) == 6
    assert_kept(was, kept(reader))
    reader.tries("--raw", LONG_KEY, status=REFUSED)
    reader("check")


def test_the_releases_rule_dump_loads_whole(old, new):
    old("create", "--keys", "100", "--rules", "-", input=RULES.encode())
    dump, was = old("rules", "dump"), rules_in_force(old)
    assert len(dump.splitlines()) == len(RULES.strip().splitlines())
    old("remove")

    new("create", "--keys", "100", "--rules", "-", input=dump)
    assert_kept(was, rules_in_force(new))


def test_the_release_shares_a_table_made_today_in_format_1(old, new):
    new("create", "--format", "1", "--keys", "100", "--rules", "-", input=RULES.encode())
    assert_kept(rules_in_force(old), rules_in_force(new))
    with old.hold("shop.example"), new.hold("blog.example"):
        for ctl in old, new:
            ctl.tries("shop.example", status=REFUSED)
            ctl("check")


def test_the_release_refuses_a_table_of_format_2_and_leaves_it_unharmed(old, new, table):
    new("create", "--keys", "100", "--rules", "-", input=b"total:* rate=5/1h")
    new.tries("example.com")
    before = table.read_bytes()
    for status, command in [(125, "run example.com -- true"), (1, "status"), (1, "sweep"),
                            (1, "rules set * limit=9"), (1, "pause example.com 1h"),
                            (1, "value set a b"), (1, "create --if-missing"), (1, "remove")]:
        assert "format 2" in old.complaint(*command.split(), status=status)
    assert table.read_bytes() == before
    new.tries("example.com")


@pytest.mark.parametrize("status, command", [
    (1, "rules set example.com rate=5/1h"),
    (1, "rules set host:* limit=1"),
    (1, "rules set ip:* limit=1"),
    (1, "rules load -"),
    (64, "run --cost 2 example.com -- true"),
    (64, "run --and raw:db example.com -- true"),
    (64, "run --address 192.0.2.7 example.com -- true"),
    (64, "charge example.com 2"),
])
def test_today_refuses_what_the_releases_table_cannot_hold(status, command, used, old, new):
    def everything():
        return [old.status("--sort", "key"), old.json("check"), *rules_in_force(old)]

    before = everything()
    said = new.complaint(*command.split(), status=status, input=b"total:* limit=5")
    assert "format 1 cannot hold" in said and "create it without --format 1" in said
    assert_kept(before, everything())


@pytest.mark.parametrize("options", [[], ["--raw"]])
def test_targets_that_look_like_keys_mean_what_they_did(options, old, new):
    words = ["host:8080", "ip:80", "raw:443", "group:1/a", "total:", "raw:secret@example.com"]
    words += ["host:a.example", "raw:a\\x41", "total:*"] if options else []
    for form in [], ["--explain"], ["--json"]:
        assert new("key", *options, *form, *words) == old("key", *options, *form, *words)
