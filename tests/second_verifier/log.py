"""The verdict on one or more stores of a log."""

import contextlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .batches import check_batch
from .chain import check_chain, check_own_gaps, check_retention
from .encoding import Invalid, require
from .keys import Key, Keyring, parse_key
from .records import Record
from .seals import DISCONTINUITY, SUCCESSOR, Seal, read_handover
from .steps import check_steps
from .store import Store, seal_of
from .tables import Row
from .tree import Cover


@dataclass
class Verdict:
    """Only an intact log has records, redactions (their reasons, by seq), seals (by number) and holes."""

    verdict: str
    keyring: Keyring
    reason: str = ""
    records: list[Record] = field(default_factory=list)
    redactions: dict[int, bytes] = field(default_factory=dict)
    seals: dict[int, Seal] = field(default_factory=dict)
    holes: list[range] = field(default_factory=list)


def verify(
    paths: Path | Iterable[Path],
    keys: Iterable[Key],
    *,
    partial: bool = False,
    accepted: Collection[bytes] = (),
    min_retention: int = 0,
) -> Verdict:
    """`partial` passes a log without its beginning or the proof of its end. `accepted` has seals' hashes."""
    keyring = Keyring(keys)
    try:
        stores = [Store(path) for path in ([paths] if isinstance(paths, Path) else paths)]
        held = {store: check_store(store, keyring) for store in stores}
        seals = merged(held.values())
        check_chain(seals, keyring, accepted, partial)
        ends = {
            own[-1].number: opening for store, own in held.items() if (opening := store.opening(own[-1].tail))
        }
        check_steps(seals, ends, keyring, accepted)
        check_retention(seals, keyring, accepted, min_retention)
        for store, own in held.items():
            check_own_gaps(own, store.claims_end)
            check_archive(store, own, seals)
        if not partial:
            check_ends(held, seals[-1], keyring)
    except Invalid as fault:
        return Verdict("tampered", keyring, str(fault))
    records = {seq: record for store in stores for seq, record in store.records.items()}
    reasons = {seq: row["reason"] for store in stores for seq, row in store.redactions.items()}
    in_order = [records[seq] for seq in sorted(records)]
    return Verdict("intact", keyring, "", in_order, reasons, {s.number: s for s in seals}, holes_in(seals))


def check_store(store: Store, keyring: Keyring) -> list[Seal]:
    learn_successors(store, keyring)
    seals = check_seals(store, keyring)
    require(seals, "there is no seal")
    sealed = {seq for seal in seals for seq in range(seal.first_seq, seal.end)}
    require(store.records.keys() | store.redactions.keys() <= sealed, "there are records without a seal")
    unused = store.key_paths.keys() - {seal.period for seal in seals}
    require(all(0 <= period < seals[-1].pruned_before for period in unused), "a key path is of no seal")
    check_keys(store, keyring, seals)
    return seals


def merged(stores: Iterable[list[Seal]]) -> list[Seal]:
    by_number: dict[int, Seal] = {}
    for seal in (seal for seals in stores for seal in seals):
        require(by_number.setdefault(seal.number, seal).hash == seal.hash, f"seal {seal.number} has forked")
    return [by_number[number] for number in sorted(by_number)]


def check_archive(store: Store, own: list[Seal], seals: list[Seal]) -> None:
    for name, *span in filter(None, (seal.archive for seal in seals)):
        is_whole = span == [own[0].number, own[-1].number]
        require(name != store.name.encode() or is_whole, "an archive is not as it was sealed")


def check_ends(held: dict[Store, list[Seal]], last: Seal, keyring: Keyring) -> None:
    ends = [own[-1] for store, own in held.items() if store.opening(own[-1].tail)]
    require(any(end.hash == last.hash for end in ends), "the end is not proven")
    require(len(ends) == sum(store.claims_end for store in held), "a store's own end is not proven")
    for store, own in held.items():
        is_new = own[0].extensions.get(DISCONTINUITY, b"").startswith(b"the store was damaged; ")
        if store.claims_end and not is_new and own[0].number > 0:
            require(own[0].period == 0 < own[-1].pruned_before, "a store's own beginning is missing")
    require(all(key.first_period <= last.period for key in keyring.handed), "the log ends before a key")


def holes_in(seals: list[Seal]) -> list[range]:
    holes: list[range] = []
    reached = 0
    for seal in seals:
        if reached < seal.first_seq and seal.period < seals[-1].pruned_before:
            start = holes.pop().start if holes and holes[-1].stop == reached else reached
            holes.append(range(start, seal.first_seq))
        reached = seal.end
    return holes


def learn_successors(store: Store, keyring: Keyring) -> None:
    for row in store.keys:
        with contextlib.suppress(Invalid):  # A key that nothing vouches for counts for nothing.
            keyring.add_successor(parse_key(row["file"]), *read_handover(row["handover"] or b""))


def check_keys(store: Store, keyring: Keyring, seals: list[Seal]) -> None:
    """The table has the keys that the seals need, with their handovers, and no others."""
    named = {seal.extensions[SUCCESSOR] for seal in seals if SUCCESSOR in seal.extensions}
    needed = named | {seal.signer for seal in seals}
    leading: set[bytes] = set()
    for row in reversed(store.keys):
        key = parse_key(row["file"])
        require(key.identity in needed | leading, "a key is of no seal")
        require(key.first_period == row["first_period"], "a key is filed under another period")
        needed.discard(key.identity)
        if key.first_period == 0 or key.follows:
            require(row["handover"] is None, "a first or fresh key has a handover")
        elif row["handover"] or not (
            DISCONTINUITY in seals[0].extensions and seals[0].signer == key.identity
        ):
            require(row["handover"], "a successor has no handover")
            closing, signature = read_handover(row["handover"])
            keyring.add_successor(key, closing, signature)
            leading.add(closing.signer)
    require(not needed, "the store lacks a key")


def check_seals(store: Store, keyring: Keyring) -> list[Seal]:
    """Each seal's signature, records and root."""
    seals: list[Seal] = []
    tree: Cover | None = Cover(0)
    for row in store.seals:
        try:
            seal = seal_of(row, keyring.key_for(row["period"]))
            keyring.authenticate(seal, store.signature(row))
            batch = Cover(seal.end) if seal.closing else check_batch(store, keyring, seal, row)
            tree = grow(tree, seal, batch, row)
        except Invalid as fault:
            raise Invalid(f"seal {row['number']}: {fault}") from fault
        seals.append(seal)
    return seals


def grow(tree: Cover | None, seal: Seal, batch: Cover, row: Row) -> Cover | None:
    """The tree after this seal. Past absent records it is unknown until the next frontier."""
    if tree and tree.end == seal.first_seq and DISCONTINUITY not in seal.extensions:
        tree.extend(batch.nodes(), seal.end)
        require(tree.root() == seal.root, "the root is not that of the records")
    else:
        tree = None
    require(row["frontier"] != b"", "an empty frontier must be null")
    if row["frontier"] is None and seal.end:
        require(not seal.keeps_frontier, "the frontier is missing")
        return tree
    tree = Cover(0)
    tree.extend(row["frontier"] or b"", seal.end)
    require(tree.root() == seal.root, "the frontier does not fold to the root")
    return tree
