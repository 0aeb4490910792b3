"""An honest log verifies, and holds what was flushed, through real kills, a full disk and busy readers."""

import contextlib
import random
import re
import sys
import threading
import time
from pathlib import Path

import pytest

from harness import Log, run, wait_for
from load import background_load

BUSY = {"key.interval": "100ms", "key.threshold": 500, "batch.max_delay": "5ms"}


def stored_text(log):
    return {entry["message"] for entry in log.messages()}


def count_dropped(log):
    return sum(int(re.match(r"dropped (\d+)", event["message"])[1]) for event in log.events("dropped"))


def test_sigkill_under_load(log):
    moments = random.Random(1)
    flushed = set()
    for kill in range(8):
        daemon = log.start("tcp", settings=BUSY)
        with background_load(daemon):
            daemon.send_lines([f"flushed before kill {kill}"])
            log.flush()
            flushed.add(f"flushed before kill {kill}")
            time.sleep(moments.uniform(0, 0.2))
            daemon.kill()
        assert log.verify()["verdict"] == "intact"
    log.evolve()
    assert flushed <= stored_text(log)
    assert len(log.events("recovered")) == 8
    assert "unknown number" in log.events("recovered")[0]["message"]


@pytest.mark.repetitive
def test_verifying_and_snapshots_while_the_daemon_writes(log):
    with background_load(log.start("tcp", settings=BUSY)):
        for attempt in range(8):
            assert log.verify()["findings"] == []
            assert log.verify(store=log.snapshot(f"{attempt}.db"))["findings"] == []


def test_verifying_while_daemons_start_and_stop(log):
    cycles = threading.Thread(target=lambda: [log.evolve() for _ in range(15)])
    cycles.start()
    try:
        while cycles.is_alive():
            assert log.verify()["findings"] == []
    finally:
        cycles.join()
    assert len(log.events("stopped")) == 15


@pytest.mark.parametrize(("transport", "count"), [("tcp", 600), ("udp", 10_000)])
def test_at_max_size_intake_pauses_and_every_message_is_stored_or_counted(log, transport, count):
    daemon = log.start("tcp", "udp", settings={"store.max_size": "1MiB"})
    daemon.send_datagrams("udp", [b"first"])
    log.flush()
    if transport == "udp":
        daemon.send_datagrams("udp", [b"x" * 2000] * count)
    else:
        daemon.send_without_waiting((b"x" * 2000 + b"\n") * count)
    wait_for(lambda: log.status()["paused"], "intake to pause")
    assert "store.max_size" in log.ctl("flush", exits=1).stderr
    log.evolve()
    daemon.stop()

    assert log.store.stat().st_size <= 1 << 20
    assert len(log.messages()) + count_dropped(log) == 1 + count
    assert log.messages()[0]["message"] == "first"


def live_through_a_full_disk(disk):
    run("mount", "-t", "tmpfs", "-o", "size=8m", "small", disk)
    with Log(disk / "log") as log:
        daemon = log.init().start("tcp", settings={"key.interval": "200ms"})
        daemon.send_lines(["before"])
        log.flush()

        filler = disk / "another program's file"
        with contextlib.suppress(OSError):
            filler.write_bytes(bytes(8 << 20))
        daemon.send_without_waiting(b"while full\n")
        wait_for(lambda: log.status()["paused"], "intake to pause")
        period = log.status()["period"]
        wait_for(lambda: log.status()["period"] > period + 10, "the key to move on")
        assert stored_text(log) == {"before"}

        filler.unlink()
        wait_for(lambda: not log.status()["paused"], "intake to resume")
        daemon.send_lines(["after"])
        daemon.stop()
        assert stored_text(log) == {"before", "while full", "after"}
        assert log.events("intake-paused")

        with contextlib.suppress(OSError):
            filler.write_bytes(bytes(8 << 20))
        log.start().stop()
        assert len(log.events("started")) == 2


def test_a_full_disk_pauses_intake_but_not_the_key_and_loses_nothing(tmp_path, private_mounts):
    run(*private_mounts, sys.executable, __file__, tmp_path)


# The test above runs this file again, in a mount namespace of its own.
if __name__ == "__main__":
    live_through_a_full_disk(Path(sys.argv[1]))
