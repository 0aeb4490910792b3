"""A second signer of FMTseq, from docs/libsign/library.md. It keeps whole trees, and shares no code."""

import hashlib
import hmac

import pytest

from libsign_answers import MESSAGE, SEED, h, known_answer

SECRET, COMMITMENT, GROUP, LEAF, NODE, NEXT_KEY, DIGEST_KEY = range(0x80, 0x87)


class Tree:
    def __init__(self, seed, height, name):
        tcr = name != "fmtseq"
        self.id, self.tcr, self.n = h("tree", seed)[:16], tcr, 16 if name == "fmtseq-short" else 32
        self.digest_bits, self.checksum_bits = (128, 8) if tcr else (256, 9)
        self.seeds = [seed]
        for q in range(2**height - 1):
            self.seeds.append(self.whole(NEXT_KEY, q, 0, self.seeds[q]))
        self.rows = [[self.leaf(q) for q in range(2**height)]]
        for altitude in range(1, height + 1):
            pairs = zip(self.rows[-1][::2], self.rows[-1][1::2], strict=True)
            a = self.whole if altitude == height else self.a
            self.rows.append([a(NODE, i, altitude, left + right) for i, (left, right) in enumerate(pairs)])
        [self.root] = self.rows.pop()

    def a(self, *fields):
        return self.whole(*fields)[: self.n]

    def whole(self, use, number, part, data):
        address = bytes([use]) + self.id + number.to_bytes(4, "big") + part.to_bytes(2, "big")
        return hashlib.sha256(address + data).digest()

    def key(self, q):
        secrets = [self.a(SECRET, q, i, self.seeds[q]) for i in range(self.digest_bits + self.checksum_bits)]
        commitments = [self.a(COMMITMENT, q, i, secret) for i, secret in enumerate(secrets)]
        return secrets, commitments, self.a(DIGEST_KEY, q, 0, self.seeds[q]) if self.tcr else b""

    def leaf(self, q):
        _, commitments, digest_key = self.key(q)
        row = b"".join(commitments)
        rows = [row[at : at + 17 * 32] for at in range(0, len(row), 17 * 32)]
        groups = [self.a(GROUP, q, n, row.ljust(17 * 32, b"\0")) for n, row in enumerate(rows)]
        return self.a(LEAF, q, 0, b"".join(groups) + digest_key)

    def path(self, q):
        return b"".join(reversed([row[q >> altitude ^ 1] for altitude, row in enumerate(self.rows)]))

    def sign(self, q, statement):
        secrets, commitments, digest_key = self.key(q)
        digest = hmac.digest(digest_key, statement, "sha256")[:16] if self.tcr else statement
        bits = f"{int.from_bytes(digest, 'big'):0{self.digest_bits}b}"
        bits += f"{bits.count('0'):0{self.checksum_bits}b}"
        return digest_key + b"".join(
            (secrets if bit == "1" else commitments)[i] for i, bit in enumerate(bits)
        )


def first_signature(spec, period):
    """The public key, and the first signature of a period."""
    height, _, run_bits, count = map(int, spec[spec.index("(") + 1 : -1].split(","))
    number, run = divmod(period, 2 ** (height - run_bits) - (count > 1))
    trees, chain = [], SEED
    for _ in range(number + 1):
        trees.append(Tree(h("left", chain), height, spec[: spec.index("(")]))
        chain = h("right", chain)

    links, last = b"", 2**height - 1
    for g in range(1, number + 1):
        signer, key = trees[g - 1], trees[g].id + trees[g].root
        links += key + signer.path(last) + signer.sign(last, h("next tree", signer.id, signer.root, g, key))
    public_key, tree, q = trees[0].id + trees[0].root, trees[-1], run << run_bits
    m = h("message", h("ratchetlog-sign/1", spec.encode(), public_key), period, MESSAGE)
    return public_key, links + tree.path(q) + bytes(4) + tree.sign(q, h("digest", tree.id, tree.root, q, m))


@pytest.mark.parametrize(
    "spec", ["fmtseq(4,2,1,3)", "fmtseq(2,2,1,3)", "fmtseq-tcr(3,2,1,1)", "fmtseq-short(4,2,1,3)"]
)
def test_the_documented_signer_gives_the_known_answer(spec):
    _, period, public_key, _, _, signature = known_answer(spec)
    own_key, own = first_signature(spec, int(period))
    assert hashlib.sha256(own_key).hexdigest()[:32] == public_key
    assert signature in (hashlib.sha256(own).hexdigest()[:32], own.hex())
