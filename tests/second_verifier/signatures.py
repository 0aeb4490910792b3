"""Ed25519, and the sum, isum and mmm constructions over it: "Formats" in docs/libsign/library.md."""

import ast
import functools
from typing import Protocol

from cryptography.exceptions import InvalidSignature  # type: ignore[import-not-found, unused-ignore]
from cryptography.hazmat.primitives.asymmetric import ed25519  # type: ignore[import-not-found, unused-ignore]

from .encoding import Invalid, Reader, Unsupported, require, sha256

PRIME = 2**255 - 19
ORDER_8_Y = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
SMALL_ORDER_YS = {0, 1, PRIME - 1, ORDER_8_Y, PRIME - ORDER_8_Y}


def tagged(tag: str, *fields: int | bytes) -> bytes:
    encoded = (f.to_bytes(8) if isinstance(f, int) else len(f).to_bytes(8) + f for f in fields)
    return sha256(bytes([len(tag)]), tag.encode(), *encoded)


@functools.lru_cache(4096)  # A certificate comes again in every signature of its epoch.
def check_ed25519(key: bytes, message: bytes, signature: bytes) -> None:
    for point in (key, signature[:32]):  # OpenSSL takes these, and libsodium does not.
        y = int.from_bytes(point, "little") % 2**255
        require(y < PRIME and y not in SMALL_ORDER_YS, "a signature has a weak point")
    try:
        ed25519.Ed25519PublicKey.from_public_bytes(key).verify(signature, message)
    except InvalidSignature:
        raise Invalid("a signature does not match") from None


class Scheme(Protocol):
    """Every public key here has 32 bytes."""

    periods: int

    def size(self, period: int) -> int: ...

    def check(self, key: bytes, period: int, message: bytes, signature: Reader) -> None: ...


class Ed25519:
    periods = 1

    def size(self, period: int) -> int:
        return 64

    def check(self, key: bytes, period: int, message: bytes, signature: Reader) -> None:
        check_ed25519(key, message, signature.take(64))


class Sum:
    def __init__(self, first: Scheme, second: Scheme) -> None:
        self.first, self.second = first, second
        self.periods = first.periods + second.periods

    def size(self, period: int) -> int:
        later = period - self.first.periods
        return 64 + (self.first.size(period) if later < 0 else self.second.size(later))

    def check(self, key: bytes, period: int, message: bytes, signature: Reader) -> None:
        left, right = signature.take(32), signature.take(32)
        joined = tagged("sum", self.first.periods, self.second.periods, left, right)
        require(joined == key, "a key path leads to another root")
        if period < self.first.periods:
            self.first.check(left, period, message, signature)
        else:
            self.second.check(right, period - self.first.periods, message, signature)


class IteratedSum:
    def __init__(self, inner: Scheme, depth: int) -> None:
        self.inner, self.depth = inner, depth
        self.periods = inner.periods << depth

    def size(self, period: int) -> int:
        return 32 * self.depth + 32 + self.inner.size(period % self.inner.periods)

    def check(self, key: bytes, period: int, message: bytes, signature: Reader) -> None:
        stage, inner_period = divmod(period, self.inner.periods)
        siblings = [signature.take(32) for _ in range(self.depth)]
        inner_key = signature.take(32)
        node = tagged("leaf", inner_key)
        for height, sibling in enumerate(reversed(siblings), 1):
            pair = (sibling, node) if stage >> (height - 1) & 1 else (node, sibling)
            node = tagged("node", height, *pair)
        require(node == key, "a key path leads to another root")
        self.inner.check(inner_key, inner_period, message, signature)


class Mmm:
    def __init__(self, inner: Scheme, epochs: int = 32) -> None:
        self.inner = inner
        self.certifier = IteratedSum(inner, (epochs - 1).bit_length())
        self.periods = inner.periods * (2**epochs - 1)

    def _place(self, period: int) -> tuple[int, int]:
        epoch = (period // self.inner.periods + 1).bit_length() - 1
        return epoch, period - self.inner.periods * ((1 << epoch) - 1)

    def size(self, period: int) -> int:
        epoch, within = self._place(period)
        return self.certifier.size(epoch) + 32 + IteratedSum(self.inner, epoch).size(within)

    def check(self, key: bytes, period: int, message: bytes, signature: Reader) -> None:
        epoch, within = self._place(period)
        certificate = Reader(signature.take(self.certifier.size(epoch)))
        epoch_key = signature.take(32)
        self.certifier.check(key, epoch, tagged("epoch", epoch, epoch_key), certificate)
        IteratedSum(self.inner, epoch).check(epoch_key, within, message, signature)


@functools.cache
def scheme_named(spec: str) -> Scheme:
    def build(node: ast.expr) -> Scheme:
        match node:
            case ast.Name("ed25519"):
                return Ed25519()
            case ast.Call(ast.Name("sum"), [first, second]):
                return Sum(build(first), build(second))
            case ast.Call(ast.Name("isum"), [inner, ast.Constant(int(depth))]) if depth < 63:
                return IteratedSum(build(inner), depth)
            case ast.Call(ast.Name("mmm"), [inner]):
                return Mmm(build(inner))
            case ast.Call(ast.Name("mmm"), [inner, ast.Constant(int(epochs))]) if 0 < epochs < 64:
                return Mmm(build(inner), epochs)
        raise SyntaxError

    try:
        return build(ast.parse(spec, mode="eval").body)  # These SPECs happen to be Python expressions.
    except SyntaxError:
        raise Unsupported(f"{spec}: only ed25519, and sum, isum and mmm over it, are supported") from None


def check_signature(spec: str, key: bytes, period: int, message: bytes, signature: bytes) -> None:
    scheme = scheme_named(spec)
    require(0 <= period < scheme.periods, "the key has no such period")
    require(len(key) == 32 and len(signature) == scheme.size(period), "a signature has the wrong length")
    envelope = tagged("message", tagged("ratchetlog-sign/1", spec.encode(), key), period, message)
    scheme.check(key, period, envelope, Reader(signature))
