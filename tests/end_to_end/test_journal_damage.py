"""Of a damaged journal, every entry is sealed or counted."""

import os
import random
import struct

import pytest

from harness import raw
from journals import INCOMPATIBLE_FLAGS, Journal, dropped_from, exported, gaps_in, numbers_in, overwrite

PAGE = 4096


@pytest.fixture
def journal(tmp_path, peer):
    return Journal(tmp_path / "journal", peer)


def three_files(journal):
    newest = journal.append(range(100))
    return journal.rotate(range(100, 200)), journal.rotate(range(200, 300)), newest


def offset_of_entry(path, index):
    """Of an entry object, which follows the data object of its message."""
    content = path.read_bytes()
    offset = content.index(b"MESSAGE=entry ")
    for _ in range(index):
        offset = content.index(b"MESSAGE=entry ", offset + 1)
    return content.index(b"\x03" + bytes(7), offset + 16)


DAMAGE = {
    "zeroed page": lambda path: overwrite(path, offset_of_entry(path, 50) // PAGE * PAGE, bytes(PAGE)),
    "zeroed entry": lambda path: overwrite(path, offset_of_entry(path, 50), bytes(64)),
    "wrong number": lambda path: overwrite(path, offset_of_entry(path, 50) + 16, struct.pack("<Q", 1 << 50)),
    "bad signature": lambda path: overwrite(path, 0, b"garbage!"),
    "cut short": lambda path: os.truncate(path, offset_of_entry(path, 50)),
    "unknown feature": lambda path: overwrite(path, INCOMPATIBLE_FLAGS + 3, b"\x40"),
    "zeroed header": lambda path: overwrite(path, 0, bytes(PAGE)),
    "emptied": lambda path: os.truncate(path, 0),
}


def assert_all_accounted_for(log, total):
    numbers = numbers_in(log)
    assert numbers == sorted(set(numbers))
    whole = [entry for entry in log.messages() if b"\n__DAMAGED=1\n" not in raw(entry)]
    assert len(whole) + dropped_from(log) == total
    assert bool(gaps_in(log)) == (len(whole) < total)
    return numbers


def test_sound_files_raise_no_event(log, journal):
    three_files(journal)
    log.start(journal.url)
    assert assert_all_accounted_for(log, 300) == list(range(300))


@pytest.mark.parametrize("damage", DAMAGE)
def test_what_the_middle_file_loses_is_counted_once(log, journal, damage):
    DAMAGE[damage](three_files(journal)[1])
    daemon = log.start(journal.url)
    numbers = assert_all_accounted_for(log, 300)
    assert {*range(100), *range(200, 300)} <= set(numbers) < set(range(300))
    if damage == "zeroed entry":
        assert len(numbers) == 299
    gaps = gaps_in(log)
    daemon.stop()

    log.start(journal.url)
    assert assert_all_accounted_for(log, 300) == numbers
    assert gaps_in(log) == gaps


@pytest.mark.parametrize("which", [0, 2], ids=["oldest", "newest"])
@pytest.mark.parametrize("damage", ["zeroed page", "bad signature", "cut short", "zeroed header"])
def test_damage_at_either_end_is_reported(log, journal, damage, which):
    path = three_files(journal)[which]
    DAMAGE[damage](path)
    log.start(journal.url)
    if damage == "zeroed header":
        assert len(numbers_in(log)) == 200
    else:
        assert_all_accounted_for(log, 300)
    assert any(path.name in gap for gap in gaps_in(log))


@pytest.mark.repetitive
@pytest.mark.parametrize("seed", range(6))
def test_any_zeroed_stretch_is_accounted_for(log, journal, seed):
    path = three_files(journal)[1]
    chance = random.Random(seed)
    start, end = offset_of_entry(path, 0), offset_of_entry(path, 99)
    for _ in range(3):
        overwrite(path, chance.randrange(start, end), bytes(chance.choice([8, 64, 512])))
    log.start(journal.url)
    assert_all_accounted_for(log, 300)


@pytest.mark.parametrize("which", [1, 2], ids=["middle", "newest"])
def test_a_file_that_becomes_readable_is_read_after_all(log, journal, which):
    path = three_files(journal)[which]
    sound = path.read_bytes()[:PAGE]
    DAMAGE["unknown feature"](path)
    daemon = log.start(journal.url)
    assert len(numbers_in(log)) == 200
    overwrite(path, 0, sound)
    assert sorted(numbers_in(log)) == list(range(300))
    daemon.stop()
    log.start(journal.url)
    assert sorted(numbers_in(log)) == list(range(300))


def test_a_file_that_is_cut_short_under_the_daemon_does_not_stop_it(log, journal):
    path = journal.append(range(100))
    log.start(journal.url)
    assert numbers_in(log) == list(range(100))
    os.truncate(path, PAGE)
    journal.append([100], "remote-b")
    assert numbers_in(log) == list(range(101))


@pytest.mark.parametrize("damage", ["header", "text"])
def test_a_damaged_message_is_marked_and_reported(log, journal, damage):
    path = journal.append(range(3))
    text = path.read_bytes().index(b"MESSAGE=entry 1")
    overwrite(path, *((text - 72, bytes(72)) if damage == "header" else (text + 8, b"E")))
    log.start(journal.url)
    assert assert_all_accounted_for(log, 3) == [0, 2]
    assert len(log.messages()) == 3
    [gap] = gaps_in(log)
    assert "2026-03-04T14:00:00.000001Z" in gap


def test_odd_but_sound_entries_are_not_called_damaged(log, journal):
    repeated = [("TAG", b"a"), ("TAG", b"a"), ("TAG", b"b"), ("TAG", b"b"), ("TAG", b"b")]
    lengths = [exported(2 + size, ("A", b"\xff" * size)) for size in (*range(40), 100_000)]
    journal.write(exported(0, *repeated), exported(1, ("MESSAGE", b"")), *lengths)
    log.start(journal.url)
    assert_all_accounted_for(log, 43)
    assert gaps_in(log) == []
