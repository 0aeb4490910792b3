"""Puts records, seal bodies and signatures together from a store's rows."""

from pathlib import Path

from .blocks import unpack
from .encoding import i64, require, sha256
from .keys import Key
from .records import MIB, Record
from .seals import KINDS, TITLE, Seal
from .tables import Row, read_tables


class Store:
    def __init__(self, path: Path) -> None:
        tables = read_tables(path)
        self.packed = "blocks" in tables
        self.seals, self.keys = tables["seals"], tables["keys"]
        self.redactions = {row["seq"]: row for row in tables["redactions"]}
        self.key_paths = {row["period"]: row for row in tables["key_paths"]}
        self.records = {row["seq"]: Record(**row) for row in tables.get("records", [])}
        self.inside_blocks: set[int] = set()  # The records that are not the first of their block.
        for row in tables.get("blocks", []):
            block = {record.seq: record for record in unpack(**row)}
            require(self.records.keys().isdisjoint(block), "blocks overlap")
            self.records |= block
            self.inside_blocks |= block.keys() - {row["first_seq"]}
        self._tail = tables["tail"]
        self._tail_file = Path(f"{path}-tail")
        self.name = path.name
        self.claims_end = bool(self._tail) or self._tail_file.exists() or path.name == "log.db"

    def signature(self, seal: Row) -> bytes:
        path, used, rest = self._key_path(seal["period"]), seal["key_path_used"], bytes(seal["signature"])
        if used is not None:
            require(0 <= used < len(path) and rest[:1] != path[used : used + 1], "key_path_used is wrong")
        return path[:used] + rest

    def _key_path(self, period: int, rows_left: int = 64) -> bytes:
        require(period in self.key_paths and rows_left, f"period {period} has no key path")
        row = self.key_paths[period]
        parent, keep, start = row["parent"], row["keep"], b""
        require((parent is None) == (keep == 0), "a key path has a parent or keeps bytes, but not both")
        if parent is not None:
            start = self._key_path(parent, rows_left - 1)
            require(parent < period and self.key_paths[parent]["keep"] < keep <= len(start), "a bad parent")
        require(keep + len(row["bytes"]) <= 2 * MIB, "a key path is too long")
        return start[:keep] + bytes(row["bytes"])

    def opening(self, tail: bytes) -> bytes:
        """The token and the secret that open this tail commitment, or nothing."""
        if len(self._tail) != 1 or len(token := self._tail[0]["token"]) != 32:
            return b""
        secrets = [self._tail[0]["secret"]]
        if secrets == [None]:
            halves = self._tail_file.read_bytes() if self._tail_file.exists() else b""
            secrets = [halves[:32], halves[32:]]
        return next((token + s for s in secrets if sha256(b"ratchetlog tail 1\n", token, s) == tail), b"")


def seal_of(row: Row, key: Key) -> Seal:
    kind = row["kind"].decode("latin-1")
    require(kind in KINDS and row["keeps_frontier"] in (0, 1), "a value is out of range")
    require(row["extensions"] != b"", "no extensions must be null")
    digests = [row["root"], row["previous"], row["tail"]]
    if kind == "closing":
        unused = ("earliest", "latest", "batch", "seed", "salts", "leaves")
        require(all(row[name] is None for name in unused), "a closing seal has a batch's columns")
        middle = bytes(9) if row["deadline"] is None else b"\1" + i64(row["deadline"])
    else:
        require(row["deadline"] is None, "a batch has a deadline")
        require(None not in (row["earliest"], row["latest"], row["batch"]), "a batch lacks a column")
        middle = i64(row["earliest"]) + i64(row["latest"]) + row["batch"]
        digests.append(row["batch"])
    require(all(len(digest) == 32 for digest in digests), "a hash has the wrong length")
    parts = (
        TITLE + key.log + key.identity + i64(row["number"]) + i64(row["period"]) + bytes([KINDS.index(kind)]),
        *(i64(row[name]) for name in ("sealed_at", "run", "first_seq", "count")),
        middle + row["root"] + bytes([row["keeps_frontier"]]) + row["previous"] + row["tail"],
        row["extensions"] or b"",
    )
    return Seal(b"".join(parts))
