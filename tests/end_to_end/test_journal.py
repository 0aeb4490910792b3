"""Journal files that systemd-journal-remote writes, and journalctl reads and vacuums."""

import json

import pytest

from golden import unpack
from harness import raw, wait_for
from journals import START, Journal, exported, numbers_in


@pytest.fixture
def journal(tmp_path, peer):
    return Journal(tmp_path / "journal", peer)


def test_every_field_is_kept(log, journal, tmp_path, peer):
    header = {"_HOSTNAME": b"web1", "SYSLOG_IDENTIFIER": b"sshd", "_PID": b"42", "PRIORITY": b"5"}
    others = [("SYSLOG_FACILITY", b"10"), ("BLOB", bytes(range(256))), ("TAG", b"a"), ("TAG", b"b")]
    journal.write(
        exported(0, ("MESSAGE", "two\nlines é".encode()), *header.items(), *others, ("BIG", b"z" * 100_000))
    )
    log.start(journal.url, settings={"input.max_message": "1MiB"})
    log.flush()

    [entry] = log.messages()
    assert [entry[key] for key in ("transport", "host", "app", "procid")] == ["journal", "web1", "sshd", "42"]
    assert (entry["facility"], entry["severity"], entry["message"]) == (10, 5, "two\nlines é")
    assert entry["event_time"] == "2026-03-04T14:00:00.000000Z"

    restored = Journal(tmp_path / "restored", peer)
    restored.write(raw(entry))
    original, copy = (json.loads(each.journalctl("--output=json", "--all")) for each in (journal, restored))
    assert raw(entry).startswith(f"__CURSOR={original['__CURSOR']}\n".encode())
    for own in ("__CURSOR", "__SEQNUM_ID"):
        original[own] = copy[own] = None
    assert copy == original


def test_it_follows_and_resumes_with_no_loss_and_no_repeat(log, journal):
    daemon = log.start(journal.url)
    journal.append(range(10))
    wait_for(lambda: len(log.messages()) == 10, "entries to be sealed without a flush")
    journal.rotate(range(10, 20))
    assert numbers_in(log) == list(range(20))
    daemon.stop()

    journal.append(range(20, 2000))
    for _ in range(3):
        log.start(journal.url, settings={"batch.max_records": 5}).kill()
    log.start(journal.url)
    assert numbers_in(log) == list(range(2000))
    assert log.events("journal-gap") == []


def test_it_resumes_from_a_released_bookmark(journal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The bookmark goes by the listener's URL, which has to be as it was.
    journal.append(range(5))
    with unpack("inputs", tmp_path) as log:
        daemon = log.start("journal:///proc/self/cwd/journal")
        log.flush()
        daemon.stop()
        read = [entry["message"].split()[1] for entry in log.messages() if entry["transport"] == "journal"]
        assert read == list("01234")
        assert log.events("journal-gap") == []


def test_a_vacuumed_gap_is_a_sealed_event(log, journal):
    journal.append(range(5))
    daemon = log.start(journal.url)
    assert numbers_in(log) == list(range(5))
    daemon.stop()

    journal.append(range(5, 10))
    journal.rotate(range(10, 15))
    journal.journalctl("--vacuum-size=1")
    log.start(journal.url)
    assert numbers_in(log) == [*range(5), *range(10, 15)]
    [gap] = log.events("journal-gap")
    assert "between 2026-03-04T14:00:00.000004Z and 2026-03-04T14:00:00.000010Z" in gap["message"]


def test_entries_moved_to_another_file_are_not_read_twice(log, journal):
    journal.append(range(5))
    daemon = log.start(journal.url)
    assert numbers_in(log) == list(range(5))
    daemon.stop()

    journal.clear()
    journal.append(range(8))
    log.start(journal.url)
    assert numbers_in(log) == list(range(8))
    assert log.events("journal-gap") == []


def test_a_new_boot_is_read_though_its_clock_is_behind(log, journal):
    journal.append(range(5))
    daemon = log.start(journal.url)
    assert numbers_in(log) == list(range(5))
    daemon.stop()

    journal.clear()
    journal.append(range(5, 8), boot="c" * 32, start=START - 10**12)
    log.start(journal.url)
    assert numbers_in(log) == list(range(8))
    assert len(log.events("journal-gap")) == 1


def test_start_now_skips_older_entries_only_the_first_time(log, journal):
    journal.append(range(5))
    log.start(f"{journal.url}?start=now").stop()
    journal.append(range(5, 8))
    log.start(f"{journal.url}?start=now")
    assert numbers_in(log) == [4, 5, 6, 7]
