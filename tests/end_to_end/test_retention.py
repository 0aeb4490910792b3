"""Pruning, legal holds and redaction, through a real daemon."""

import threading
import time

import pytest

from harness import run, wait_for


@pytest.fixture
def short_lived(new_log):
    return new_log("log", "--min-retention", "1s")


def texts(log, *arguments, **options):
    return [entry["message"] for entry in log.messages(*arguments, **options)]


def test_a_retention_below_the_pinned_minimum_is_refused(log):
    done = run("ratchetlogd", "--dir", log.folder, "--set", "store.retention=30d", exits=1)
    assert "pins a minimum of 90d" in done.stderr


def test_a_hold_outlasts_a_restart_and_stops_pruning_until_released(short_lived):
    log = short_lived
    log.ctl("import", "-", stdin=b"old\n")
    log.ctl("hold", "case 17")
    time.sleep(1.2)
    log.start("tcp", settings={"store.retention": "1s"})
    assert "legal hold" in log.ctl("prune", exits=1).stderr
    assert "case 17" in log.ctl("status").stdout
    assert texts(log) == ["old"]

    log.ctl("release")
    assert len(log.events("hold-released")) == 1
    log.ctl("prune")
    report = log.verify()
    assert (report["verdict"], report["complete"], texts(log)) == ("intact", True, [])
    assert log.status()["pruned_before_period"] >= report["prunes"][0]["before_period"] > 0


def test_a_pruned_log_is_exported_up_to_any_point_after_the_prune(new_log, tmp_path):
    log = new_log("log", "--min-retention", "0s")
    log.ctl("import", "-", stdin=b"old\n")
    [old] = log.messages()
    daemon = log.start(settings={"store.retention": "0s"})
    log.ctl("prune")
    daemon.stop()  # Or it could prune again, past the points chosen below.

    times = [entry["received_at"] for entry in log.show()]
    for number, cut in enumerate([[], *(["--until", each] for each in times)]):
        run("ratchetlog", "export", log.store, "--out", tmp_path / f"{number}.db", *cut)
        assert log.verify("--partial", store=tmp_path / f"{number}.db")["verdict"] == "intact"

    too_early = ["--out", tmp_path / "gone.db", "--until", old["received_at"]]
    assert "has been pruned" in run("ratchetlog", "export", log.store, *too_early, exits=2).stderr
    assert not (tmp_path / "gone.db").exists()


@pytest.mark.parametrize("layout", ["rows", "packed"])
def test_a_busy_log_verifies_while_it_is_archived_and_pruned(new_log, tmp_path, layout):
    log = new_log("log", "--min-retention", "0s", "--layout", layout)
    archive = tmp_path / "archive"
    settings = {"store.retention": "100ms", "store.archive": archive, "key.interval": "200ms"}
    daemon = log.start("tcp", settings=settings)
    sent, enough = [], threading.Event()

    def send():
        while not enough.wait(0.05):
            lines = [f"line {len(sent) + number}" for number in range(100)]
            daemon.send_lines(lines)
            sent.extend(lines)

    def pruned_often():
        report = log.verify()
        assert report["verdict"] == "intact", report
        return len(report["prunes"]) > 0 and len(list(archive.glob("*.db"))) >= 3

    sender = threading.Thread(target=send)
    sender.start()
    try:
        wait_for(pruned_often, "three prunes")
    finally:
        enough.set()
        sender.join()
    daemon.stop()
    assert len(texts(log)) < len(sent)
    assert texts(log, *archive.iterdir()) == sent

    unexpired = sorted(archive.iterdir())[1:]
    run("ratchetlog", "export", log.store, *unexpired, "--out", tmp_path / "joined.db")
    assert texts(log, "--partial", store=tmp_path / "joined.db") == texts(log, *unexpired)


def test_an_archive_that_cannot_be_written_stops_pruning(new_log):
    log = new_log("log", "--min-retention", "0s")
    log.start(settings={"store.retention": "0", "store.archive": log.public_key / "archive"})
    assert "Not a directory" in log.ctl("prune", exits=1).stderr
    assert log.status()["pruning_waits"]
    assert log.verify()["prunes"] == []


def test_pruning_makes_room_in_a_store_at_its_limit(short_lived):
    log = short_lived
    daemon = log.start(
        "tcp", settings={"store.retention": "1s", "store.max_size": "1MiB", "key.interval": "300ms"}
    )
    daemon.send_lines(f"line {number} {'x' * 1000}" for number in range(1500))
    wait_for(lambda: log.status()["records"] > 1500, "all lines to be sealed")
    assert log.verify()["verdict"] == "intact"


@pytest.mark.parametrize("layout", ["rows", "packed"])
def test_a_redacted_text_is_in_no_file(new_log, officer, tmp_path, layout):
    log = new_log("log", "--layout", layout, "--officer-key", officer.public)
    secret = "Zq8#vK2p!xW"
    daemon = log.start("tcp")
    daemon.send_lines(["before", f"failed login for {secret}", "after"])
    log.flush()
    seq = log.messages()[1]["seq"]
    copy = tmp_path / "copy.db"
    run("ratchetlog", "export", log.store, "--out", copy)
    order = officer.order(log, seq)

    def holders():
        files = [path for path in [*log.folder.iterdir(), *tmp_path.glob("copy.db*")] if path.is_file()]
        return [path.name for path in files if secret.encode() in path.read_bytes()]

    assert holders() == ["log.db-wal", "copy.db"]
    log.ctl("hold", "case 17")
    assert "legal hold" in log.ctl("redact", order, exits=1).stderr
    log.ctl("release")
    log.ctl("redact", order)
    assert "already" in log.ctl("redact", order).stdout
    run("ratchetlog", "export", copy, log.store, "--out", tmp_path / "copy.db-merged")
    run("ratchetlogctl", "redact", order, "--store", copy, "--log-key", log.public_key)
    assert holders() == []

    for store in (log.store, copy, tmp_path / "copy.db-merged"):
        report = log.verify("--partial", store=store)
        assert (report["verdict"], [each["seq"] for each in report["redactions"]]) == ("intact", [seq])
        assert texts(log, "--partial", store=store) == ["before", None, "after"]
    assert len(log.events("redacted")) == 1
    checking = [log.store, "--key", log.public_key]
    assert f"record {seq}, by an order" in run("ratchetlog", "verify", *checking).stdout
    assert f"[redacted] {seq} " in run("ratchetlog", "show", *checking).stdout
    assert "a password" in run("ratchetlog", "report", *checking, "--out", "-").stdout
    daemon.kill()
    log.start()
    assert log.verify()["verdict"] == "intact"


def test_copies_with_different_redactions_list_both_and_are_not_merged(new_log, officer, tmp_path):
    log = new_log("log", "--officer-key", officer.public)
    log.ctl("import", "-", stdin=b"one\ntwo\n")
    copies = {entry["seq"]: log.snapshot(f"{entry['seq']}.db") for entry in log.messages()}
    for seq, copy in copies.items():
        run("ratchetlogctl", "redact", officer.order(log, seq), "--store", copy, "--log-key", log.public_key)
    assert log.verify(*copies.values())["redacted"] == 2
    merging = ["export", *copies.values(), "--out", tmp_path / "merged.db"]
    assert "different redactions" in run("ratchetlog", *merging, exits=2).stderr


def test_an_officer_is_told_what_cannot_be_ordered(new_log, officer):
    pinned, other = new_log("pinned", "--officer-key", officer.public), new_log("other")
    other.ctl("import", "-", stdin=b"text\n")
    assert "own event" in officer.refusal(pinned, 0)
    assert "does not pin this officer" in officer.refusal(other, other.messages()[0]["seq"])
    assert "not a redaction order" in pinned.ctl("redact", officer.key, exits=1).stderr
    assert officer.key.stat().st_mode & 0o777 == 0o600
    again = ["officer", "keygen", "--key", officer.key, "--public", officer.key.with_name("new.pub")]
    assert "already exists" in run("ratchetlogctl", *again, exits=1).stderr
