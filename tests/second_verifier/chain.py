"""How one authentic seal must follow another: "When a log is valid", with its exceptions."""

import itertools
import time
from collections.abc import Collection

from .encoding import require
from .keys import Keyring
from .seals import DISCONTINUITY, Seal

RUN_SLACK = 10_000_000
HOUR = 3_600_000_000
EARLIEST_DATE = 1_704_067_200_000_000


def check_chain(seals: list[Seal], keyring: Keyring, accepted: Collection[bytes], partial: bool) -> None:
    """The seals of all the stores, as one sequence."""
    pruned_before = seals[-1].pruned_before
    last: Seal | None = None
    for seal in seals:
        # Absent seals are of the next seal's period, or of one before it that never closed.
        may_lack_batches = seal.period < pruned_before
        where = f"seal {seal.number}"
        if DISCONTINUITY in seal.extensions:
            require(seal.hash in accepted, f"{where} marks a discontinuity: {seal.hash.hex()}")
            require(seal.run == seal.number, f"{where} goes on with a run")
            if last:
                require(seal.period >= last.period + last.closing, f"{where} is of a closed period")
                require(seal.first_seq >= last.end, f"{where} goes back")
                linked = seal.previous in (last.hash, bytes(32))
                require(linked or seal.number > last.number + 1, f"{where} follows another seal")
        elif last:
            check_period(last, seal, keyring)
            if seal.number == last.number + 1:
                check_link(last, seal)
            else:
                require(may_lack_batches, f"seals are missing before {where}")
                absent = seal.number - last.number - 1
                require(seal.first_seq - last.end >= absent, f"{where} leaves no records for absent seals")
        elif seal.number == 0:
            start = (seal.period, seal.first_seq, seal.run, seal.previous)
            require(start == (0, 0, 0, bytes(32)), f"{where} is no beginning")
        else:
            require(partial or (may_lack_batches and seal.period == 0), "the beginning is missing")
        require(not last or seal.pruned_before >= last.pruned_before, f"{where} forgets a prune")
        last = seal
    check_deadlines(seals)
    for key in keyring.handed:
        followed = next((seal for seal in seals if seal.hash == key.follows), None)
        later = [seal for seal in seals if followed and seal.number > followed.number]
        require(all(seal.period >= key.first_period for seal in later), "an old key signs after a fresh one")


def check_own_gaps(seals: list[Seal], claims_end: bool) -> None:
    """The seals of one store. Another store's prune excuses no gap in it."""
    held_a_batch = False
    for last, seal in itertools.pairwise(seals):
        held_a_batch |= not last.closing
        excused = seal.period < seals[-1].pruned_before and not (claims_end and held_a_batch)
        adjoins = seal.number == last.number + 1 or DISCONTINUITY in seal.extensions
        require(adjoins or excused, f"seals are missing before seal {seal.number}")


def check_period(last: Seal, seal: Seal, keyring: Keyring) -> None:
    key, expected = keyring.key_for(seal.period), last.period + last.closing
    if key.follows and seal.signer != last.signer:
        require(seal.period == key.first_period, f"period {key.first_period} is missing")
        # The seal that it follows may have been pruned, with the rest of a period that never closed.
        require(key.follows == last.hash or seal.number > last.number + 1, "a fresh key follows another seal")
        require(expected <= seal.period <= expected + 1, f"period {expected} is missing")
    else:
        require(seal.period == expected, f"period {expected} has no closing seal")


def check_link(last: Seal, seal: Seal) -> None:
    where = f"seal {seal.number}"
    require(seal.previous == last.hash and seal.first_seq == last.end, f"{where} follows another seal")
    timely = seal.closing or (seal.sealed_at - RUN_SLACK <= seal.earliest and seal.latest <= seal.sealed_at)
    goes_on = seal.run == last.run and seal.sealed_at >= last.sealed_at and timely
    require(seal.run == seal.number or goes_on, f"{where} may not go on with that run")


def check_deadlines(seals: list[Seal]) -> None:
    # What came before the store's first period is not known, unless that is period 0.
    allowed = {seal.period + 1 for seal in seals if seal.has_deadline} | ({seals[0].period} - {0})
    for seal in seals:
        require(seal.kind != "messages" or seal.period in allowed, f"seal {seal.number} follows no deadline")


def check_retention(seals: list[Seal], keyring: Keyring, accepted: Collection[bytes], floor: int) -> None:
    before = seals[-1].pruned_before
    announcement = next(seal for seal in seals if seal.pruned_before == before)
    latest: int | None = None
    date: int | None = None
    undated = False
    for seal in (seal for seal in seals if seal.closing):
        at = seal.sealed_at
        if seal.hash in accepted and DISCONTINUITY not in seal.extensions and at >= EARLIEST_DATE:
            latest, date = at, date and min(date, at)
        latest = at if latest is None else max(latest, at)
        if seal.period < before or (undated and seal.number <= announcement.number):
            date, undated = latest, at < EARLIEST_DATE or at < latest - HOUR
    retention = max(keyring.key_for(announcement.period).min_retention, floor)
    require(date is None or date <= time.time_ns() // 1000 - retention, "a prune is too soon")
