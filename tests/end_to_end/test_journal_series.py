"""Each series of journal files has a position of its own, so no clock decides what is sealed."""

import contextlib
import shutil
import sqlite3
import struct

import pytest

from golden import unpack
from harness import wait_for
from journals import (
    LAST_NUMBER,
    SERIES_ID,
    START,
    Journal,
    dropped_from,
    gaps_in,
    numbers_in,
    overwrite,
)

SECOND = 1_000_000


@pytest.fixture
def journal(tmp_path, peer):
    return Journal(tmp_path / "journal", peer)


@pytest.mark.parametrize("restart", [False, True])
def test_a_host_whose_clock_is_behind_is_sealed(log, journal, restart):
    journal.append(range(20))
    daemon = log.start(journal.url)
    for first in (100, 110):
        numbers_in(log)
        if restart:
            daemon.kill()
        journal.append(range(first, first + 10), "remote-b", "c" * 32, START - 2 * SECOND)
        if restart:
            daemon = log.start(journal.url)
    expected = [*range(20), *range(100, 120)]
    wait_for(lambda: len(log.messages()) >= len(expected), "entries to be sealed without a flush", 20)
    assert numbers_in(log) == expected
    assert gaps_in(log) == []


def test_a_late_upload_is_sealed_and_a_backlog_comes_in_order_of_time(log, journal):
    journal.append(range(0, 100, 2))
    journal.append(range(1, 50, 2), "remote-b", "c" * 32)
    log.start(journal.url)
    assert numbers_in(log) == [*range(50), *range(50, 100, 2)]
    journal.append(range(51, 100, 2), "remote-b", "c" * 32)
    assert sorted(numbers_in(log)) == list(range(100))
    assert gaps_in(log) == []


@pytest.mark.parametrize("one_id", [False, True], ids=["systemd 252", "systemd 254"])
def test_the_next_boot_is_sealed_after_a_users_entry_though_its_clock_is_behind(log, journal, one_id):
    system = journal.append(range(5), "system")
    user = journal.append([], "user-1000")
    overwrite(user, LAST_NUMBER, struct.pack("<Q", 5))
    if one_id:
        overwrite(user, SERIES_ID, system.read_bytes()[SERIES_ID : SERIES_ID + 16])
    journal.append(range(5, 10), "user-1000")
    daemon = log.start(journal.url)
    assert numbers_in(log) == list(range(10))
    daemon.stop()

    journal.append(range(10, 110), "system", "c" * 32, START - 60 * SECOND)
    log.start(journal.url)
    assert numbers_in(log) == list(range(110))
    assert gaps_in(log) == []


def test_kills_lose_and_repeat_nothing_with_more_hosts_than_open_files(log, journal):
    hosts = 70
    for host in range(hosts):
        journal.append(range(host, 20 * hosts, hosts), f"remote-{host}", f"{host + 1:032x}")
    for _ in range(3):
        log.start(journal.url, settings={"batch.max_records": 5}).kill()
    log.start(journal.url)
    assert numbers_in(log) == list(range(20 * hosts))
    assert gaps_in(log) == []
    assert log.verify()["verdict"] == "intact"


def test_two_listeners_keep_their_own_positions(log, journal, tmp_path, peer):
    other = Journal(tmp_path / "other", peer)
    for first in (0, 10):
        journal.append(range(first, first + 5))
        other.append(range(first + 5, first + 10))
        daemon = log.start(*sorted([journal.url, other.url], reverse=first > 0))
        assert sorted(numbers_in(log)) == list(range(first + 10))
        daemon.stop()


def test_numbers_that_a_power_cut_frees_are_read_again(log, journal):
    on_disk = journal.append(range(5)).read_bytes()
    path = journal.append(range(5, 10))
    daemon = log.start(journal.url)
    assert numbers_in(log) == list(range(10))
    daemon.stop()

    path.write_bytes(on_disk)
    journal.rotate(range(10, 13))
    log.start(journal.url)
    assert numbers_in(log) == list(range(13))
    assert gaps_in(log) == []


@pytest.mark.parametrize("added", [2, 8])
def test_a_restored_file_that_is_written_to_again_is_read_on(log, journal, added):
    backup = journal.append(range(5)).read_bytes()
    path = journal.append(range(5, 10))
    daemon = log.start(journal.url)
    assert numbers_in(log) == list(range(10))
    daemon.stop()

    path.write_bytes(backup)
    journal.append(range(10, 10 + added))
    log.start(journal.url)
    assert numbers_in(log) == list(range(10 + added))
    [gap] = gaps_in(log)
    assert "replaced by another version" in gap


def test_older_files_that_arrive_late_are_read_once(log, journal, tmp_path, peer):
    source = Journal(tmp_path / "source", peer)
    newest = source.append(range(5))
    oldest, middle = source.rotate(range(5, 10)), source.rotate(range(10, 15))
    daemon = log.start(journal.url)
    for path in (middle, newest, oldest):
        path.rename(journal.folder / path.name)
        log.flush()
    daemon.stop()
    shutil.copy(journal.folder / newest.name, journal.folder / "copy.journal")
    log.start(journal.url)
    assert numbers_in(log) == [*range(5, 15), *range(5)]


def test_files_that_are_away_for_a_while_are_not_read_twice(log, journal, tmp_path):
    journal.append(range(5))
    log.start(journal.url)
    assert numbers_in(log) == list(range(5))
    journal.folder.rename(tmp_path / "away")
    log.flush()
    [gap] = gaps_in(log)
    assert "may have been removed" in gap
    (tmp_path / "away").rename(journal.folder)
    journal.append(range(5, 8))
    wait_for(lambda: len(log.messages()) >= 8, "the folder to be found again")
    assert numbers_in(log) == list(range(8))


@pytest.mark.parametrize("unread", [0, 3])
def test_a_vacuum_is_counted_exactly_before_any_further_entry(log, journal, unread):
    journal.append(range(5))
    daemon = log.start(journal.url)
    assert numbers_in(log) == list(range(5))
    daemon.stop()

    journal.append(range(5, 5 + unread))
    journal.rotate([]).unlink()
    log.start(journal.url)
    log.flush()
    assert (len(gaps_in(log)), dropped_from(log)) == (min(unread, 1), unread)
    journal.append([9])
    assert numbers_in(log) == [*range(5), 9]
    assert dropped_from(log) == unread


def test_bookmarks_of_series_that_are_gone_are_used_again(log, journal):
    log.start(journal.url)
    for boot in range(8):
        journal.clear()
        journal.append([boot], boot=f"{boot + 1:032x}")
        log.flush()
    assert numbers_in(log) == list(range(8))
    with contextlib.closing(sqlite3.connect(log.snapshot())) as store:
        stored = b"".join(row[0] or b"" for row in store.execute("SELECT extensions FROM seals"))
    assert b"journal 1" in stored
    assert b"journal 2" not in stored


def test_start_now_begins_at_the_end_of_every_host(log, journal):
    journal.append(range(5))
    journal.append(range(5, 10), "remote-b", "c" * 32, START - SECOND)
    log.start(f"{journal.url}?start=now").stop()
    journal.append([10], "remote-b", "c" * 32, START - SECOND)
    log.start(f"{journal.url}?start=now")
    assert numbers_in(log) == [4, 10]
    assert gaps_in(log) == []


def test_a_released_bookmark_becomes_a_position_in_every_series(journal, tmp_path, monkeypatch):
    """The golden log ends at entry 2. A later boot is behind that time, and another host on both sides."""
    monkeypatch.chdir(tmp_path)  # The bookmark goes by the listener's URL, which has to be as it was.
    journal.append(range(5))
    journal.append(range(5, 8), boot="d" * 32, start=START - 60 * SECOND)
    journal.append([100], "remote-b", "c" * 32, START - SECOND)
    journal.append([101], "remote-b", "c" * 32)
    with unpack("inputs", tmp_path) as log:
        for added in (102, 103):
            daemon = log.start("journal:///proc/self/cwd/journal")
            log.flush()
            journal.append([added], "remote-b", "c" * 32, START - SECOND)
            numbers = numbers_in(log)
            daemon.stop()
        assert sorted(numbers) == [*range(8), 101, 102, 103]
        assert gaps_in(log) == []


def test_a_released_bookmark_whose_journal_is_gone_is_a_gap(journal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    journal.append(range(10, 13), boot="d" * 32, start=START - 60 * SECOND)
    with unpack("inputs", tmp_path) as log:
        daemon = log.start("journal:///proc/self/cwd/journal")
        assert numbers_in(log)[-3:] == [10, 11, 12]
        daemon.stop()
        assert len(gaps_in(log)) == 1


@pytest.mark.repetitive
def test_series_past_the_limit_wait_with_an_error_and_the_log_stays_valid(log, journal, tmp_path, peer):
    model = Journal(tmp_path / "model", peer).append([0])
    content = model.read_bytes()
    pages = {at: page for at in range(0, len(content), 4096) if any(page := content[at : at + 4096])}
    for host in range(2050):
        with (journal.folder / f"remote-{host}.journal").open("wb") as file:
            file.truncate(len(content))
            for at, page in [*pages.items(), (SERIES_ID, struct.pack("<Q", host))]:
                file.seek(at)
                file.write(page)
    log.start(journal.url)
    assert len(numbers_in(log)) == 2048
    [error] = log.events("input-error")
    assert "at most 2048 series" in error["message"]
    for host in range(10):
        (journal.folder / f"remote-{host}.journal").unlink()
    log.evolve()
    assert len(numbers_in(log)) >= 2049
    assert log.verify()["verdict"] == "intact"
