"""A seal's body: its fields, its extensions and its hash."""

from .encoding import Reader, counted, require, sha256
from .records import MIB

TITLE = b"ratchetlog seal 1\n"
KINDS = ("messages", "events", "closing")
BOOKMARKS, BOOKMARKS_HASH, ARCHIVE, STEP = 0x0001, 0x0002, 0x0003, 0x0004
DISCONTINUITY, SUCCESSOR, PRUNED = 0x8001, 0x8002, 0x8003


def extension(tag: int, value: bytes) -> bytes:
    return tag.to_bytes(2) + counted(value)


def hash_of(fixed: bytes, extensions: dict[int, bytes]) -> bytes:
    """`fixed` is the body up to its extensions."""
    signed = dict(extensions)
    if BOOKMARKS in signed:
        signed[BOOKMARKS_HASH] = sha256(extension(BOOKMARKS, signed.pop(BOOKMARKS)))
    return sha256(fixed, *(extension(*pair) for pair in sorted(signed.items())))


class Seal:
    """`hashed` says that the body is from a proof or a handover, where bookmarks are only a hash."""

    def __init__(self, body: bytes, hashed: bool = False) -> None:
        reader = Reader(body)
        require(reader.take(len(TITLE)) == TITLE, "not a seal")
        self.log, self.signer = reader.take(32), reader.take(32)
        self.number, self.period, kind = reader.i64(), reader.i64(), reader.unsigned(1)
        require(kind < len(KINDS), "the seal is of no known kind")
        self.kind, self.closing = KINDS[kind], KINDS[kind] == "closing"
        self.sealed_at, self.run, self.first_seq, self.count = (reader.i64() for _ in range(4))
        self.end = self.first_seq + self.count
        require(all(0 <= n < 2**61 for n in (self.number, self.period, self.first_seq)), "out of range")
        require(self.count == 0 if self.closing else 1 <= self.count <= 65536, "the count is out of range")
        self.has_deadline = False
        if self.closing:
            flag, deadline = reader.unsigned(1), reader.i64()
            require(flag == 1 or flag == deadline == 0, "the deadline is malformed")
            self.has_deadline = flag == 1
        else:
            self.earliest, self.latest, self.batch = reader.i64(), reader.i64(), reader.take(32)
        self.root, self.keeps_frontier = reader.take(32), reader.unsigned(1)
        require(self.keeps_frontier <= 1, "keeps_frontier is out of range")
        self.previous, self.tail = reader.take(32), reader.take(32)

        self.fixed = body[: len(body) - reader.left()]
        self.extensions = read_extensions(reader)
        self._check_extensions(hashed)
        self.hash = hash_of(self.fixed, self.extensions)

    @property
    def pruned_before(self) -> int:
        return Reader(self.extensions.get(PRUNED, bytes(8))).i64()

    @property
    def archive(self) -> tuple[bytes, int, int] | None:
        """An archive's file name, and its first and last seal."""
        if ARCHIVE not in self.extensions:
            return None
        reader = Reader(self.extensions[ARCHIVE])
        numbers = [reader.i64() for _ in range(4)]
        require(all(0 <= number < 2**61 for number in numbers), "an archive's numbers are out of range")
        return reader.rest(), numbers[0], numbers[1]

    def _check_extensions(self, hashed: bool) -> None:
        tags = self.extensions.keys()
        require((BOOKMARKS if hashed else BOOKMARKS_HASH) not in tags, "bookmarks are in the wrong form")
        require(self.closing or not tags & {DISCONTINUITY, SUCCESSOR}, "only a closing seal may say that")
        require(all(tag < 0x8000 for tag in tags - {DISCONTINUITY, SUCCESSOR, PRUNED}), "an unknown tag")
        for tag, size in ((BOOKMARKS_HASH, 32), (SUCCESSOR, 32), (PRUNED, 8)):
            require(tag not in tags or len(self.extensions[tag]) == size, "an extension has the wrong length")
        require(STEP not in tags or len(self.extensions[STEP]) in (32, 64, 96), "a step link is malformed")
        require(0 <= self.pruned_before <= self.period, "the seal prunes periods to come")
        pairs, names = Reader(self.extensions.get(BOOKMARKS, b"")), []
        while pairs.left():
            names.append(pairs.counted())
            pairs.counted()
        require(names == sorted(set(names)), "bookmarks are out of order")


def read_extensions(reader: Reader) -> dict[int, bytes]:
    require(reader.left() <= MIB, "the extensions are too long")
    extensions: dict[int, bytes] = {}
    while reader.left():
        tag = reader.unsigned(2)
        require(tag > max(extensions, default=-1), "extensions are out of order")
        extensions[tag] = reader.counted()
    return extensions


def read_handover(handover: bytes) -> tuple[Seal, bytes]:
    reader = Reader(handover)
    return Seal(reader.counted(), hashed=True), reader.rest()
