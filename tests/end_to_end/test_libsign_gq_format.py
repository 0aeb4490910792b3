"""A second verifier of gq and mmm-gq, from docs/libsign/library.md."""

import hashlib

from libsign_answers import MESSAGE, SEED, h, known_answer

SIZE, CHALLENGE = 64, 8  # Bytes, for K = 512 and L = 64.
EXPONENT = 2**64 + 13


class Expander:
    def __init__(self, seed):
        self.seed, self.block = seed, 0

    def number(self, size):
        count = -(-size // 32)
        blocks = b"".join(h("expand", self.seed, self.block + i) for i in range(count))
        self.block += count
        return int.from_bytes(blocks[:size])

    def prime(self):
        candidate = self.number(SIZE // 2) | 3 << (4 * SIZE - 2) | 3
        while pow(2, candidate - 1, candidate) != 1:
            candidate += 4
        return candidate


def accepts(n, v, message, signature):
    z, c = int.from_bytes(signature[:SIZE]), signature[SIZE:]
    y = pow(z, EXPONENT, n) * pow(int.from_bytes(v), int.from_bytes(c), n) % n
    challenge = h("challenge", h("key", n.to_bytes(SIZE) + v), 0, b"", y.to_bytes(SIZE), message)
    return 0 < z < n and c == challenge[:CHALLENGE]


def root_behind(n, depth, leaf, message, signature):
    v = signature[32 * depth :][:SIZE]
    assert accepts(n, v, message, signature[32 * depth + SIZE :])
    node = h("leaf", v)
    for height in range(1, depth + 1):
        pair = [node, signature[32 * (depth - height) :][:32]]
        node = h("node", height, *(reversed(pair) if leaf >> (height - 1) & 1 else pair))
    return node


def envelope(spec, public_key):
    _, period, fingerprint, *_ = known_answer(spec)
    assert hashlib.sha256(public_key).hexdigest()[:32] == fingerprint
    return h("message", h("ratchetlog-sign/1", spec.encode(), public_key), int(period), MESSAGE)


def test_the_known_answer_of_gq():
    expander = Expander(SEED)
    n = expander.prime() * expander.prime()
    s = expander.number(SIZE + 16) % (n - 1) + 1
    v = pow(s, -EXPONENT, n).to_bytes(SIZE)
    signature = bytes.fromhex(known_answer("gq(512,64)")[-1])
    assert accepts(n, v, envelope("gq(512,64)", n.to_bytes(SIZE) + v), signature)


def test_the_known_answer_of_mmm_gq():
    spec, top_depth, epoch, leaf = "mmm-gq(4,512,64)", 2, 2, 2  # In period 5.
    expander = Expander(h("left", SEED))
    n = expander.prime() * expander.prime()
    signature = bytes.fromhex(known_answer(spec)[-1])
    end = 32 * top_depth + 2 * SIZE + CHALLENGE
    certificate, key, rest = signature[:end], signature[end : end + 32], signature[end + 32 :]
    root = root_behind(n, top_depth, epoch, h("epoch", epoch, key), certificate)
    assert root_behind(n, epoch, leaf, envelope(spec, n.to_bytes(SIZE) + root), rest) == key
