"""What a real mirror keeps, as the verifier sees it: arrival times, segments and its own retention."""

import json
import subprocess
from datetime import UTC, datetime

import pytest

from harness import PROGRAMS, run, wait_for
from mirrors import ListeningMirror, wait_until_shipped


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def ship(log, mirror):
    mirror.trust(log)
    return log.start("tcp", settings={"ship.to": mirror.address, "key.interval": "1h"})


def fleet(mirror, *options, exits=0):
    return run("ratchetlog", "fleet", mirror.out, "--keys", mirror.keys, *options, exits=exits)


def test_what_arrived_before_a_break_in_is_trusted_only_if_the_mirror_is_named(log, tmp_path):
    with ListeningMirror(tmp_path / "mirror") as mirror:
        daemon = ship(log, mirror)
        daemon.send_lines(["before"])
        wait_until_shipped(log)
        break_in = ["--compromised-at", datetime.now(UTC).isoformat()]
        daemon.send_lines(["after"])
        wait_until_shipped(log)
        mirror.kill()
    store, named = mirror.store_of(log), [*break_in, "--arrivals", mirror.out]

    def labels(*options):
        return [entry["trust"] for entry in log.messages("--partial", *options, store=store, exits=3)]

    assert labels(*break_in) == ["suspect", "post-compromise"]
    assert labels(*named) == ["trusted", "post-compromise"]
    checking = [store, "--key", log.public_key, "--partial"]
    hint = f"pass --arrivals {mirror.out}"
    assert hint in run("ratchetlog", "verify", *checking, *break_in, exits=3).stdout
    assert hint in run("ratchetlog", "show", *checking, *break_in, exits=3).stderr
    assert hint in fleet(mirror, *break_in, exits=3).stderr
    assert "trusted by arrival" in fleet(mirror, *named, exits=3).stdout
    assert log.verify(*named)["trusted_by_arrival"] > 0
    assert "rests on arrival" in run("ratchetlog", "report", *checking, *named, "--out", "-", exits=3).stdout
    assert (
        "--compromised-at" in run("ratchetlog", "verify", *checking, "--arrivals", mirror.out, exits=2).stderr
    )
    assert (
        "mirror's --out"
        in run("ratchetlog", "verify", *checking, *break_in, "--arrivals", tmp_path, exits=2).stderr
    )


def test_checks_stay_right_through_packing_and_expiry(new_log, officer, tmp_path):
    log = new_log("log", "--officer-key", officer.public)
    state = ["--state", tmp_path / "state"]
    with ListeningMirror(tmp_path / "mirror", "http", "--pack-after", "1s", "--grace", "1s") as mirror:
        daemon = ship(log, mirror)
        daemon.send_lines(["hunter2", "kept"])
        wait_until_shipped(log)
        store = mirror.store_of(log)
        fleet(mirror, *state)
        follow = [PROGRAMS["ratchetlog"], "show", store, "--key", log.public_key, "--partial", "--follow"]
        with subprocess.Popen(follow, stdout=subprocess.PIPE, text=True) as reader:
            try:
                next(line for line in reader.stdout if "kept" in line)
                log.evolve()
                wait_for(lambda: mirror.metric("segments_packed_total"), "a segment")
                assert log.sql("SELECT min(number) FROM seals", store=store) == [(0,)]
            finally:
                reader.kill()
        wait_for(lambda: not log.sql("SELECT 1 FROM blocks", store=store), "the store to let go", pause=0.2)
        log.ctl("redact", officer.order(log, log.messages()[0]["seq"]))
        wait_for(lambda: mirror.metric("redactions_total"), "the redaction")
        daemon.stop()
        wait_for(lambda: mirror.metric("log_stopped"), "the last seal")
        mirror.kill()
    assert log.show("--partial", store=store) == log.show()
    fleet(mirror, *state)

    expiring = ["--retention", "1s", "--ignore-pinned-retention", "--grace", "1s"]
    with ListeningMirror(tmp_path / "mirror", "http", *expiring) as mirror:
        wait_for(lambda: mirror.metric("segments_expired_total"), "a segment to expire")
        wait_for(lambda: log.sql("SELECT count(*) FROM seals", store=store) == [(1,)], "the rest", pause=0.2)
        assert "alarm" not in mirror.output()
    assert json.loads(fleet(mirror, *state, "--json", exits=1).stdout)["findings"][0]["kind"] == "missing"
    assert "lacks all before" in fleet(mirror, *state, "--mirror-retention", "1s").stdout
