"""A store that is damaged at its end is kept as evidence, and the log goes on."""

import os
import shutil

import pytest

from harness import run
from kills import kill_at_each_sync

PAGE = 8192
OLD = [f"old {number} {'x' * 200}" for number in range(600)]


def write_history(log, ending="stop"):
    daemon = log.start("tcp", settings={"batch.max_records": 10})
    daemon.send_lines(OLD)
    log.flush()
    if ending == "kill":
        log.sql("PRAGMA wal_checkpoint(TRUNCATE)")
        log.evolve()
    getattr(daemon, ending)()


def zero_page(log, number):
    with log.store.open("r+b") as store:
        store.seek((number - 1) * PAGE)
        store.write(bytes(PAGE))


def last_page_of(log, table):
    """Follows the rightmost pointers of the table's b-tree."""
    [(page,)] = log.sql("SELECT rootpage FROM sqlite_schema WHERE name = ?", table)
    content = log.store.read_bytes()
    while content[(start := (page - 1) * PAGE)] == 5:
        page = int.from_bytes(content[start + 8 : start + 12], "big")
    return page


def cut(log, pages=1):
    os.truncate(log.store, log.store.stat().st_size - pages * PAGE)


DAMAGE = {
    "last page cut off": cut,
    "five pages cut off": lambda log: cut(log, 5),
    "last page zeroed": lambda log: zero_page(log, log.store.stat().st_size // PAGE),
    "last seals zeroed": lambda log: zero_page(log, last_page_of(log, "seals")),
    "key paths zeroed": lambda log: zero_page(log, last_page_of(log, "key_paths")),
    "tail zeroed": lambda log: zero_page(log, last_page_of(log, "tail")),
}


def assert_logs_on(log, *keys, shows=True):
    """Returns the messages of both stores. `shows` is whether a reader meets the damage too."""
    log.ctl("import", "-", stdin=b"new\n")
    [kept] = log.folder.glob("damaged-*.db")
    [finding] = log.verify("--partial", *keys)["findings"]
    assert (finding["kind"], kept.name in finding["message"]) == ("discontinuity", True)
    accept = ["--accept", finding["message"].split()[-1], *keys]
    assert log.verify("--partial", *accept)["verdict"] == "intact"
    assert log.verify(*accept)["verdict"] == "intact"

    # The damage stays a finding, but nothing accuses the daemon of signing twice.
    kinds = {each["kind"] for each in log.verify(kept, *accept)["findings"]}
    assert "schema" in kinds or not shows
    assert not kinds & {"fork", "wrong-key"}
    entries = log.messages(kept, *accept, exits=int(bool(kinds)))
    assert [entry["trust"] for entry in entries if entry["message"] == "new"] == ["trusted"]
    return [entry["message"] for entry in entries]


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("layout", ["rows", "packed"])
def test_the_damaged_store_is_kept_and_both_are_read_as_one_log(new_log, layout, damage):
    log = new_log("log", "--layout", layout)
    write_history(log)
    DAMAGE[damage](log)
    evidence = log.store.read_bytes()
    texts = assert_logs_on(log)
    assert next(log.folder.glob("damaged-*.db")).read_bytes() == evidence
    if (layout, damage) != ("packed", "five pages cut off"):  # That is all of its blocks.
        assert set(OLD[:100]) <= set(texts)
    assert bool(log.sql("SELECT 1 FROM sqlite_schema WHERE name = 'blocks'")) == (layout == "packed")


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_sound_store_stays(log, ending):
    write_history(log, ending)
    log.evolve()
    assert not list(log.folder.glob("damaged-*"))
    assert log.verify()["verdict"] == "intact"


def test_the_wal_is_kept_with_it(log):
    write_history(log, "kill")
    cut(log, 5)
    wal = (log.folder / "log.db-wal").read_bytes()
    assert_logs_on(log)
    assert next(log.folder.glob("damaged-*.db-wal")).read_bytes() == wal


def test_a_successor_or_a_fresh_key_carries_on_from_a_damaged_store(new_log):
    for name in ("successor", "fresh"):
        log = new_log(name)
        log.ctl("rekey")
        write_history(log)
        DAMAGE["last seals zeroed"](log)
        if name == "fresh":
            log.ctl("rekey", "--fresh")
        log.evolve()
        [key] = log.folder.glob("public-*.key")
        assert_logs_on(log, "--key", key)


def test_the_new_store_is_archived_and_pruned(new_log, tmp_path):
    log = new_log("log", "--min-retention", "0s")
    write_history(log)
    cut(log)
    assert_logs_on(log)
    accept = ["--accept", log.verify("--partial")["findings"][0]["message"].split()[-1]]
    daemon = log.start(settings={"store.retention": "0s", "store.archive": tmp_path / "archive"})
    log.ctl("prune")
    daemon.stop()
    assert log.messages("--partial", *accept) == []
    assert [each["message"] for each in log.messages(*tmp_path.glob("archive/*"), "--partial", *accept)] == [
        "new"
    ]


def test_another_logs_damaged_store_is_refused_and_left_alone(log, new_log):
    other = new_log("other")
    write_history(other)
    cut(other)
    shutil.copy(other.store, log.store)
    assert "another log" in run("ratchetlogd", "--dir", log.folder, exits=1).stderr
    assert log.store.read_bytes() == other.store.read_bytes()


def test_damage_that_only_a_write_meets_is_set_aside_by_the_next_start(log):
    write_history(log)
    # The header names a list of free pages that is not there.
    with log.store.open("r+b") as store:
        store.seek(32)
        store.write((1 << 20).to_bytes(4, "big") + (5).to_bytes(4, "big"))
    refusal = log.ctl("import", "-", stdin="\n".join(OLD).encode(), exits=1).stderr
    assert "at its next start" in refusal
    assert assert_logs_on(log, shows=False)[: len(OLD)] == OLD


@pytest.mark.repetitive
def test_a_kill_while_the_store_is_set_aside_changes_nothing_about_the_outcome(log, peer):
    write_history(log, "kill")
    cut(log, 5)
    for _ in kill_at_each_sync(peer("strace"), log, "evolve", most=12):
        assert assert_logs_on(log)[:100] == OLD[:100]
