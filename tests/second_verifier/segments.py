"""Expands a segment into the rows of a store, by docs/specification/segments.md."""

from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import cast

import zstandard  # type: ignore[import-not-found, unused-ignore]

from .blocks import after_step
from .encoding import Reader, require
from .keys import Key
from .records import Record, salts_from
from .seals import KINDS
from .store import seal_of
from .tables import Row
from .tree import Cover

TITLE = b"ratchetlog segment 1\n"
KEEPS_FRONTIER, HAS_DEADLINE, HAS_SEED, OMITS_PREVIOUS, OMITS_TREE_HASHES, HAS_TREE = (
    4 << n for n in range(6)
)


@dataclass
class Segment:
    """Each row of `seals` has its whole signature, and its `attestations`."""

    keys: list[tuple[bytes, bytes]] = field(default_factory=list)
    seals: list[Row] = field(default_factory=list)
    records: dict[int, Record] = field(default_factory=dict)
    redactions: dict[int, Row] = field(default_factory=dict)


def content_of(stored: bytes) -> Reader:
    stream = zstandard.ZstdDecompressor().decompressobj()
    content = bytes(stream.decompress(stored))
    padding = stream.unused_data
    require(zstandard.get_frame_parameters(stored).has_checksum, "a frame has no checksum")
    is_padded = len(stored) == max(len(stored) - len(padding), -(-len(content) // 256)) and not any(padding)
    require(stream.eof and is_padded, "a frame is wrongly padded")
    return Reader(content)


def take_lines(stream: Reader, newlines: int) -> bytes:
    text = bytearray()
    while (byte := stream.take(1)) != b"\n" or newlines:
        text += byte
        newlines -= byte == b"\n"
    return bytes(text)


def read_records(content: Reader) -> list[Row]:
    count, *sizes = (content.varint() for _ in range(7))
    streams = arrivals, events, numbers, labels, headers, bodies = [Reader(content.take(n)) for n in sizes]
    received_at, event_times, peer, records = 0, [0, 0], b"", []
    for _ in range(count):
        kind, full_length, new_peer, sd_length, in_header, in_body, trim = (
            numbers.varint() for _ in range(7)
        )
        received_at = after_step(received_at, arrivals.varint())
        is_short, priority = divmod(headers.varint(), 256)
        if kind % 2:
            event_times[is_short] = after_step(event_times[is_short], events.varint())
        event_time = event_times[is_short]
        if new_peer:
            peer = labels.take(new_peer - 1)
        header = take_lines(headers, in_header)
        if is_short:
            require(kind % 2 == 1 and b"." in header, "a short header has no place for a fraction")
            header = header.replace(b".", b".%06d" % (event_time % 2**64 % 1_000_000), 1)
        record = {
            "received_at": received_at,
            "transport": kind // 2,
            "peer": peer or None,
            "priority": priority - 1 if priority else None,
            "event_time": event_time if kind % 2 else None,
            "message_start": len(header),
            "message_trim": trim,
            "sd": labels.take(sd_length) or None,
            "full_length": full_length or None,
            "raw": header + take_lines(bodies, in_body),
        }
        for name in ("host_at", "app_at", "procid_at", "msgid_at"):
            length = headers.varint()
            record[name] = 256 * after_step(len(header), headers.varint()) + length if length else None
        records.append(record)
    for stream in (*streams, content):
        stream.end()
    return records


def read_seal(content: Reader, before: Row, redactions: dict[int, Row]) -> tuple[int, Row]:
    """Its flags, and all that is stored of it."""
    flags = content.unsigned(1)
    closing = KINDS[flags & 3] == "closing"
    row: Row = {"kind": KINDS[flags & 3].encode(), "keeps_frontier": int(bool(flags & KEEPS_FRONTIER))}
    row["number"] = before["number"] + 1 + content.varint()
    row["period"], row["run"] = (after_step(before[name], content.varint()) for name in ("period", "run"))
    row["first_seq"], row["count"] = (
        before["first_seq"] + before["count"] + content.varint(),
        content.varint(),
    )
    row["attestations"], row["salts"] = content.sized(), content.sized() or None
    for _ in range(content.varint()):
        seq = row["first_seq"] + content.varint()
        redactions[seq] = {
            "seq": seq,
            "leaf": content.take(32),
            "ordered_at": content.i64(),
            "reason": content.sized(),
            "signature": content.sized(),
        }
    content.varint()  # How much of the signature is the key path.
    row["signature"], row["extensions"], row["tail"] = (
        content.sized(),
        content.sized() or None,
        content.take(32),
    )
    row["seed"] = content.take(32) if flags & HAS_SEED else None
    row["previous"] = None if flags & OMITS_PREVIOUS else content.take(32)
    row["tree"] = content.sized() if flags & HAS_TREE else None
    row |= dict.fromkeys(("batch", "frontier", "leaves", "earliest", "latest"))
    if not flags & OMITS_TREE_HASHES:
        row["batch"] = None if closing else content.take(32)
        row["root"], row["frontier"] = content.take(32), content.sized() or None
    row["sealed_at"] = after_step(before["sealed_at"], content.varint())
    row["deadline"] = after_step(row["sealed_at"], content.varint()) if flags & HAS_DEADLINE else None
    if not closing:
        row["latest"] = after_step(row["sealed_at"], content.varint())
        row["earliest"] = after_step(row["latest"], content.varint())
    return flags, row


def work_out_tree_hashes(row: Row, tree: Cover, segment: Segment) -> None:
    if row["count"]:
        salts, batch = row["salts"] or salts_from(row["seed"], row["count"]), Cover(row["first_seq"])
        for index in range(row["count"]):
            seq, salt = row["first_seq"] + index, salts[16 * index : 16 * index + 16]
            batch.add(
                segment.redactions[seq]["leaf"]
                if seq in segment.redactions
                else segment.records[seq].leaf(salt)
            )
        row["batch"] = batch.batch_digest()
        tree.extend(batch.nodes(), batch.end)
    row["root"], row["frontier"] = tree.root(), (tree.nodes() or None) if row["keeps_frontier"] else None


def read_chunk(content: Reader, records: list[Row], segment: Segment) -> None:
    key = cast(Key, SimpleNamespace(log=content.take(32), identity=content.take(32)))
    before: Row = {"number": -1} | dict.fromkeys(("period", "run", "first_seq", "count", "sealed_at"), 0)
    unplaced, tree = iter(records), Cover(0)
    while content.left():
        flags, row = read_seal(content, before, segment.redactions)
        for seq in range(row["first_seq"], row["first_seq"] + row["count"]):
            if seq not in segment.redactions:
                segment.records[seq] = Record(seq=seq, **next(unplaced))
        if flags & OMITS_PREVIOUS:
            row["previous"] = seal_of(before, key).hash
        if flags & HAS_TREE:
            tree = Cover(0)
            tree.extend(row["tree"], row["first_seq"])
        if flags & OMITS_TREE_HASHES:
            work_out_tree_hashes(row, tree, segment)
        segment.seals.append(before := row)
    require(next(unplaced, None) is None, "a chunk has records that no seal covers")


def expand(file: bytes) -> Segment:
    require(file.startswith(TITLE), "not a segment of format 1")
    index_offset = len(file) - 4 - int.from_bytes(file[-4:])
    index, offset, segment = content_of(file[index_offset:-4]), len(TITLE), Segment()
    segment.keys = [(index.sized(), index.sized()) for _ in range(index.varint())]
    while index.left():
        first, last, _, _, end_seq, seal_bytes, record_bytes = (index.varint() for _ in range(7))
        middle, end, known = offset + seal_bytes, offset + seal_bytes + record_bytes, len(segment.seals)
        records = read_records(content_of(file[middle:end])) if record_bytes else []
        read_chunk(content_of(file[offset:middle]), records, segment)
        newest = segment.seals[-1]
        found = segment.seals[known]["number"], newest["number"], newest["first_seq"] + newest["count"]
        require(found == (first, last, end_seq), "a chunk is not what the index says")
        offset = end
    require(offset == index_offset, "the chunks do not fill the file")
    return segment
