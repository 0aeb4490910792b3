"""Shipping segments to a folder, and checking what is there."""

import hashlib
import shutil
import threading

import pytest

from attesters import OpensslAuthority, Server
from harness import run, wait_for
from shipped import (
    assert_recovered,
    destroy_in_mid_stream,
    kinds_of,
    settings_for,
    ship_lines,
    state_of,
    texts_in,
    wait_for_error,
    wait_until_shipped,
)


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "shipped copy"


def start(log, copy, interval="50ms", query="", **more):
    return log.start("tcp", settings={**settings_for(copy.as_uri() + query, interval), **more})


def segments_in(copy):
    return sorted(copy.rglob("*.seg"), key=lambda path: path.name)


def test_a_host_that_is_destroyed_in_mid_stream_is_recovered(log, copy):
    survivor, shipped = destroy_in_mid_stream(start(log, copy), lambda: len(segments_in(copy)) >= 5)
    assert_recovered(survivor, copy, shipped)


def test_a_clean_stop_ships_the_rest_without_waiting_for_the_interval(log, copy):
    daemon = start(log, copy, "1d")
    daemon.send_lines(["one", "two"])
    log.flush()
    assert state_of(log)["seals_shipped"] == 0
    daemon.stop()
    assert (len(segments_in(copy)), texts_in(log, copy)) == (1, ["one", "two"])
    assert log.verify(copy)["complete"]


@pytest.mark.repetitive
def test_much_text_goes_before_the_interval_is_over(log, copy):
    start(log, copy, "1d").send_lines([b"x" * 8000] * 4500)
    wait_for(lambda: segments_in(copy), "a segment")


def test_segments_that_are_gone_show_unless_they_are_the_last(log, copy):
    daemon = start(log, copy)
    for line in ("one", "two", "three"):
        ship_lines(daemon, line)
    daemon.stop()
    files = segments_in(copy)
    checkpoint = copy.with_name("checkpoint")
    checkpoint.write_text(run("ratchetlog", "checkpoint", copy).stdout)
    for gone in files[:2]:
        gone.rename(gone.with_suffix(".gone"))
        assert "missing" in kinds_of(log.verify(store=copy))
        gone.with_suffix(".gone").rename(gone)

    files[-1].unlink()
    assert "cannot prove where the log ends" in log.verify(store=copy)["notes"][0]
    verdict = run("ratchetlog", "verify", copy, "--key", log.public_key).stdout.splitlines()[0]
    assert "later ones may have been removed" in verdict
    assert kinds_of(log.verify("--checkpoint", checkpoint, store=copy)) == {"rollback"}
    assert "cannot prove where" in run("ratchetlog", "show", copy, "--key", log.public_key).stderr

    # An intruder must not be rid of the proof of the end by putting segments in the store's place.
    log.store.unlink()
    shutil.copytree(copy, log.folder / "segments")
    assert kinds_of(log.verify(store=log.folder)) == {"truncated"}
    log.show(store=log.folder, exits=1)


def test_a_name_excuses_no_file_that_is_on_the_command_line(log, copy):
    daemon = start(log, copy, "1d")
    daemon.send_lines(["one"])
    daemon.stop()
    [segment] = segments_in(copy)
    assert kinds_of(log.verify(store=segment)) == {"truncated"}
    log.show(store=segment, exits=1)

    # It poses as another log's.
    spoilt = segment.with_name("0" * 16 + segment.name[16:])
    spoilt.write_bytes(segment.read_bytes()[:-9])
    assert log.verify(spoilt)["verdict"] == "tampered"
    page = run("ratchetlog", "report", copy, "--key", log.public_key, "--out", "-").stdout
    assert (segment.name in page, spoilt.name in page) == (True, False)


def test_hosts_share_a_folder_through_crashes_lost_cursors_and_new_keys(new_log, copy, tmp_path):
    one, other = new_log("one", "--name", "web"), new_log("other", "--name", "web")
    ship_lines(start(other, copy), "other")
    daemon = start(one, copy)
    ship_lines(daemon, "first")
    one.ctl("rekey")
    ship_lines(daemon, "second")
    daemon.kill()
    before = {path: path.read_bytes() for path in segments_in(copy)}
    for cursor in one.folder.glob("*-shipped"):
        cursor.unlink()
    draft = copy / f".{hashlib.sha256(one.public_key.read_bytes()).hexdigest()[:16]}.0123abcd.partial"
    draft.write_text("left by a crash")
    one.secret_key.unlink()
    one.ctl("rekey", "--fresh")
    daemon = start(one, copy)
    ship_lines(daemon, "third")
    ship_lines(daemon, "fourth")

    keys = tmp_path / "keys"
    keys.mkdir()
    for key in tmp_path.glob("o*/public*.key"):
        shutil.copy(key, keys / f"{key.parent.name}-{key.name}")
    later = [word for key in one.folder.glob("public-*.key") for word in ("--key", key)]
    assert texts_in(one, copy, *later) == ["first", "second", "third", "fourth"]
    assert texts_in(other, copy) == ["other"]
    assert "1 other log" in run("ratchetlog", "verify", copy, "--key", other.public_key).stderr
    run("ratchetlog", "fleet", copy, "--keys", keys)
    assert all(path.read_bytes() == content for path, content in before.items())
    assert not draft.exists()
    assert "wrong-key" in kinds_of(new_log("stranger").verify(store=copy))


def test_a_host_that_is_restored_from_its_copy_goes_on_in_it(log, copy):
    daemon = start(log, copy)
    ship_lines(daemon, "before")
    daemon.kill()
    key = log.public_key.read_bytes()
    shutil.rmtree(log.folder)
    log.folder.mkdir(0o750)
    log.public_key.write_bytes(key)
    run("ratchetlog", "export", copy, "--layout", "packed", "--out", log.store)
    log.ctl("rekey", "--fresh")
    ship_lines(start(log, copy), "after")
    fresh = ["--key", next(log.folder.glob("public-*.key"))]
    # The copy had no proof of the log's end, and the daemon has said so.
    [finding] = log.verify(*fresh, store=copy)["findings"]
    assert finding["kind"] == "discontinuity"
    assert texts_in(log, copy, *fresh, "--accept", finding["message"].split()[-1]) == ["before", "after"]


def test_shipping_may_begin_after_a_prune(new_log, copy):
    log = new_log("log", "--min-retention", "0s")
    for _ in range(3):
        log.ctl("import", "-", stdin=b"old\n")
    daemon = log.start(settings={"store.retention": "0s"})
    log.ctl("prune")
    daemon.stop()
    daemon = start(log, copy)
    ship_lines(daemon, "new")
    daemon.stop()
    assert texts_in(log, copy) == ["new"]

    # Without the earlier closing seals, a thief could backdate a period of his own and prune all before it.
    segments_in(copy)[0].unlink()
    assert log.verify(store=copy)["verdict"] == "tampered"


def test_what_is_pruned_during_an_outage_is_a_hole_and_no_finding(new_log, copy):
    log = new_log("log", "--min-retention", "0s")
    daemon = start(log, copy)
    ship_lines(daemon, "shipped")
    daemon.stop()
    log.ctl("import", "-", stdin=b"lost\n")
    daemon = log.start(settings={"store.retention": "0s"})
    log.ctl("prune")
    daemon.stop()
    ship_lines(start(log, copy), "new")
    assert texts_in(log, copy) == ["shipped", "new"]
    assert log.verify(store=copy)["holes"]


def test_a_damaged_batch_is_passed_over_and_shows_as_missing(new_log, copy):
    log = new_log("log", "--layout", "rows")
    log.ctl("import", "-", stdin=b"spoilt\n")
    log.sql("UPDATE records SET raw = CAST('spoilT' AS BLOB) WHERE raw = CAST('spoilt' AS BLOB)")
    ship_lines(start(log, copy), "sound")
    wait_for_error(log, "is damaged and was not shipped")
    assert kinds_of(log.verify(store=copy)) == {"missing"}
    assert [entry["message"] for entry in log.messages(store=copy, exits=1)] == ["sound"]


def test_an_attestation_that_comes_late_follows(log, copy, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    authority, may_answer = OpensslAuthority(tmp_path / "tsa"), threading.Event()
    server = Server(lambda query: may_answer.wait() and authority.answer(query))
    try:
        daemon = start(log, copy, **authority.setting(server.url), **{"publish.stamp_interval": "0s"})
        daemon.send_lines(["stamped"])
        log.evolve()
        wait_until_shipped(log)
        vouched = ["--tsa-root", authority.root, "--require-vouched"]
        assert log.verify(*vouched, store=copy)["attested"]["records"] == 0
        [entry] = log.messages()
        may_answer.set()
        wait_for(lambda: log.verify(*vouched, store=copy)["attested"]["records"] > entry["seq"], "the stamp")
        daemon.stop()
        assert log.verify(*vouched, store=copy)["verdict"] == "intact"
    finally:
        may_answer.set()
        server.close()


def test_a_redaction_reaches_only_what_has_not_gone(new_log, officer, copy):
    log = new_log("log", "--officer-key", officer.public)
    daemon = start(log, copy)
    ship_lines(daemon, "gone")
    daemon.stop()
    daemon = start(log, copy, "1d")
    daemon.send_lines(["waiting"])
    log.flush()
    orders = [officer.order(log, entry["seq"]) for entry in log.messages()]
    assert "a folder, Kafka or a SIEM keeps the text" in log.ctl("redact", *orders).stderr
    daemon.stop()
    assert log.verify(store=copy)["redacted"] == 1
    shown = run("ratchetlog", "show", copy, "--key", log.public_key).stdout
    assert ("gone" in shown, "waiting" in shown) == (True, False)


def test_a_folder_that_vanishes_is_waited_for_and_refilled(log, copy):
    daemon = start(log, copy)
    ship_lines(daemon, "one")
    shutil.rmtree(copy)
    daemon.send_lines(["two"])
    wait_for_error(log, "No such file or directory")
    assert not copy.exists()
    copy.mkdir()
    ship_lines(daemon, "three")
    assert texts_in(log, copy) == ["one", "two", "three"]


def test_a_disk_that_is_full_or_unmounted_is_waited_for(log, new_disk, tmp_path):
    disk, elsewhere = new_disk("disk", 1), tmp_path / "elsewhere"
    daemon = start(log, disk.folder)
    ship_lines(daemon, "one")
    disk.fill()
    daemon.send_lines(["two"])
    wait_for_error(log, "No space left")
    elsewhere.mkdir()
    run("mount", "--move", disk.folder, elsewhere)
    wait_for_error(log, "nothing is mounted")
    assert not list(disk.folder.iterdir())
    run("mount", "--move", elsewhere, disk.folder)
    disk.free()
    ship_lines(daemon, "three")
    assert texts_in(log, disk.folder) == ["one", "two", "three"]
    assert not list(disk.folder.glob(".*.partial"))


def test_a_file_system_that_hangs_delays_no_sealing(log, new_disk, peer):
    disk = new_disk("disk", 16, "ext4")
    daemon = start(log, disk.folder, query="?timeout=200ms")
    run(peer("fsfreeze"), "--freeze", disk.folder)
    try:
        daemon.send_lines(["one"])
        wait_for_error(log, "no answer within 200ms")
        daemon.send_lines(["two"])
        log.evolve()
        assert texts_in(log, log.store) == ["one", "two"]
    finally:
        run(peer("fsfreeze"), "--unfreeze", disk.folder)
    daemon.stop()
    ship_lines(start(log, disk.folder), "three")
    assert texts_in(log, disk.folder) == ["one", "two", "three"]


@pytest.mark.parametrize(
    ("urls", "cause"),
    [
        ("file://mnt/logs", "needs an absolute path"),
        ("file:///mnt/logs?lock=compliance", 'unknown key "lock"'),
        ('["file:///mnt/logs", "file:///mnt/logs/"]', "given twice"),
    ],
)
def test_a_bad_url_is_named(tmp_path, urls, cause):
    done = run("ratchetlogd", "--check-config", "--dir", tmp_path, "--set", f"ship.to={urls}", exits=1)
    assert cause in done.stderr
