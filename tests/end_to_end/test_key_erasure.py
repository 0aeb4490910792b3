"""After an update, no earlier secret is in the daemon's memory or its folder."""

import hashlib
import os
import re
import struct
from pathlib import Path

import pytest

from harness import PROGRAMS
from libsign_answers import h
from step_keys import seed_in


@pytest.fixture(autouse=True)
def _can_read_memory():
    if os.geteuid() != 0:
        pytest.skip("only root can look into the daemon")
    if b"__asan_init" in PROGRAMS["ratchetlogd"].read_bytes():
        pytest.skip("a sanitizer's memory is too large to read, and is never locked")


def pieces(data):
    return {data[at : at + 32] for at in range(0, len(data) - 31, 32)} - {bytes(32)}


def key_fields(log):
    """Every 32-byte field of the key's state: seeds, and public hashes."""
    key = log.secret_key.read_bytes()
    start = key.index(b"\n") + 1 + 8
    start += 4 + struct.unpack_from(">I", key, start)[0]
    state = key[start + 4 :][: struct.unpack_from(">I", key, start)[0]]
    return pieces(state[16:-32])


def period_secrets(log):
    return pieces((log.folder / "log.db-tail").read_bytes())


def seeds_behind(field, later_fields, depth=8):
    """The seeds that lead from `field` to a later field. There are none from a public hash."""
    if depth == 0:
        return set()
    found = set()
    for half in (h("left", field), h("right", field)):
        below = seeds_behind(half, later_fields, depth - 1)
        if below or half in later_fields:
            found |= {field, half} | below
    return found


def memory_of(daemon):
    """Each writable region: its bytes, and whether it is locked."""
    process = Path(f"/proc/{daemon.process.pid}")
    regions = re.findall(r"(?ms)^(\w+)-(\w+) rw.*?^VmFlags:(.*?)$", (process / "smaps").read_text())
    with open(process / "mem", "rb", buffering=0) as memory:
        return [
            (os.pread(memory.fileno(), int(end, 16) - int(start, 16), int(start, 16)), "lo" in flags.split())
            for start, end, flags in regions
        ]


def use_keys(log, periods):
    """Starts a daemon and signs in some periods. Returns it, and all secrets that its folder has held."""
    fields, secrets = key_fields(log), period_secrets(log)
    daemon = log.start("tcp")
    for _ in range(periods):
        daemon.send_lines(["signed by this period's key"])
        log.evolve()
        fields |= key_fields(log)
        secrets |= period_secrets(log)
    return daemon, secrets.union(*(seeds_behind(field, fields) for field in fields))


@pytest.mark.parametrize("last_update", ["evolve", "rekey"])
def test_no_earlier_secret_remains(log, last_update):
    daemon, secrets = use_keys(log, 10)
    log.ctl(last_update)
    current = key_fields(log) | period_secrets(log)
    gone = secrets.difference(current, *(seeds_behind(field, secrets) for field in current))
    assert len(gone) > 30

    memory = b"".join(content for content, _ in memory_of(daemon))
    assert all(field in memory for field in current)
    folder = b"".join(path.read_bytes() for path in log.folder.iterdir() if path.is_file())
    halves = [half for secret in gone for half in (secret[:16], secret[16:])]
    assert [half for half in halves if half in folder] == []
    assert [half for half in halves if half in memory] == []


def test_no_spent_step_key_remains_while_the_period_is_still_open(log):
    daemon = log.start("tcp", settings={"key.interval": "1h"})
    log.evolve()  # Its end is signed in another way, with the first of the keys below.
    seeds = []
    for _ in range(6):
        seeds.append(seed_in(log.folder))
        daemon.send_lines(["signed by a step key"])
        log.flush()
    current = seed_in(log.folder)
    assert len({*seeds, current}) == 7

    regions = memory_of(daemon)
    assert {locked for content, locked in regions if current in content} == {True}
    stolen = b"".join(content for content, _ in regions)
    stolen += b"".join(path.read_bytes() for path in log.folder.iterdir() if path.is_file())
    # Ed25519 signs with the seed's hash, whose first and last bytes it alters.
    hashes = [hashlib.sha512(seed).digest() for seed in seeds]
    parts = [part for seed in seeds for part in (seed[:16], seed[16:])]
    parts += [part for each in hashes for part in (each[1:16], each[16:31], each[32:48])]
    assert [part for part in parts if part in stolen] == []


def test_the_key_can_reach_neither_a_core_dump_nor_swap(log):
    daemon, secrets = use_keys(log, 2)
    assert re.search(r"Max core file size +0 +0 ", Path(f"/proc/{daemon.process.pid}/limits").read_text())
    holders = [locked for content, locked in memory_of(daemon) if any(each in content for each in secrets)]
    assert set(holders) == {True}
