"""On real full file systems the key moves on, orders are carried out, and every pause names its cause."""

import contextlib
import json
import sqlite3

import pytest

from disks import ask
from harness import wait_for

WEEK = 7 * 24 * 60  # Periods, at the default key.interval.


def period_of(log):
    return json.loads(ask(log, "status json").removeprefix("ok "))["period"]


@pytest.mark.repetitive
def test_the_reserve_lasts_a_week_for_each_four_mebibytes_and_the_daemon_outlives_it(new_disk, new_log):
    disk = new_disk("disk", 3)
    log = new_log("disk/log")
    daemon = log.start()
    assert log.status()["reserve_bytes"] == 512 << 10
    first = period_of(log)
    disk.fill()
    while ask(log, "evolve").startswith("ok"):
        disk.fill()
    assert period_of(log) - first > WEEK / 8

    disk.free()
    log.evolve()
    assert log.status()["reserve_bytes"] == 512 << 10
    daemon.stop()
    assert log.verify()["verdict"] == "intact"


@pytest.mark.parametrize("kind", ["tmpfs", "ext4"])
def test_a_daemon_stops_starts_and_is_killed_on_a_full_disk(new_disk, new_log, kind):
    disk = new_disk("disk", 16, kind)
    log = new_log("disk/log")
    daemon = log.start("tcp")
    daemon.send_lines(f"line {number} {'x' * 1000}" for number in range(3000))
    log.flush()
    for ending in ("stop", "kill") * 2:
        for _ in range(50):
            disk.fill()
            assert ask(log, "evolve").startswith("ok")
        getattr(daemon, ending)()
        disk.fill()
        daemon = log.start()
    assert log.status()["reserve_bytes"] > 1 << 20
    assert len(log.messages()) == 3000


@contextlib.contextmanager
def long_reader(log):
    with contextlib.closing(sqlite3.connect(log.store, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM seals").fetchall()
        yield


@pytest.mark.parametrize("limit", ["disk", "store.max_size"])
def test_a_long_reader_is_warned_of_and_blamed_for_the_pause(new_disk, new_log, limit):
    new_disk("disk", 8 if limit == "disk" else 64)
    log = new_log("disk/log")
    daemon = log.start(
        "tcp", settings={"batch.max_delay": "1ms", **({} if limit == "disk" else {limit: "4MiB"})}
    )
    assert not log.status()["wal_blocked"]
    sent = 0
    with long_reader(log):
        while (answer := ask(log, "flush")).startswith("ok"):
            daemon.send_without_waiting(b"a quiet log rewrites its last pages for each line\n")
            sent += 1
        assert "a reader of the store" in answer
        assert "max_size" not in answer
        assert log.status()["wal_blocked"]
        log.evolve()
    wait_for(lambda: not log.status()["paused"], "intake to resume")
    log.flush()
    assert not log.status()["wal_blocked"]
    kinds = [event["msgid"] for event in log.events() if event["msgid"].startswith(("wal", "intake"))]
    assert kinds == ["wal-blocked", "intake-paused", "wal-emptied", "intake-resumed"]
    assert len(log.messages()) == sent


@pytest.mark.parametrize(
    ("kind", "options", "named"),
    [("btrfs", "", "btrfs"), ("ext4", "data=journal", "data=journal"), ("ext4", "", None)],
)
def test_a_file_system_that_keeps_old_keys_is_warned_of(new_disk, new_log, kind, options, named):
    new_disk("disk", 128, kind, options)
    log = new_log("disk/log")
    log.start()
    assert log.status()["old_keys_kept"] == bool(named)
    assert [named in event["message"] for event in log.events("old-keys-kept")] == [True] * bool(named)
    assert ("keeps old blocks" in log.ctl("status").stdout) == bool(named)
