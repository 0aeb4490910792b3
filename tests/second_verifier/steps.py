"""The chain of step keys: "Step keys" in docs/format.md."""

from collections.abc import Collection, Mapping

from .encoding import Invalid, require
from .keys import Keyring
from .seals import DISCONTINUITY, STEP, SUCCESSOR, Seal, hash_of
from .signatures import check_ed25519


def is_idle(seal: Seal) -> bool:
    says_nothing = not seal.extensions.keys() & {STEP, DISCONTINUITY, SUCCESSOR}
    return says_nothing and seal.has_deadline and not seal.keeps_frontier and seal.number % 256 != 0


def named_key(seal: Seal) -> bytes:
    link = seal.extensions.get(STEP, b"")
    return link[:32] if len(link) != 64 else b""


def check_link(seal: Seal, key: bytes) -> None:
    link = seal.extensions.get(STEP, b"")
    require(len(link) >= 64, "there is no signature")
    unsigned = {
        tag: value for tag, value in (seal.extensions | {STEP: link[:-64]}).items() if value or tag != STEP
    }
    check_ed25519(key, b"ratchetlog step 1\n" + hash_of(seal.fixed, unsigned), link[-64:])


def check_idle_end(seal: Seal, key: bytes, opening: bytes) -> None:
    without_tail = seal.fixed[:-32] + bytes(32)
    check_ed25519(key, b"ratchetlog idle 1\n" + hash_of(without_tail, seal.extensions), opening)


def check_steps(
    seals: list[Seal], openings: Mapping[int, bytes], keyring: Keyring, accepted: Collection[bytes]
) -> None:
    """`openings` has the token and secret of each seal at which a store proves its end, by number."""
    in_force, last = b"", None
    for seal in seals:
        is_fresh = last and seal.signer != last.signer and keyring.key_for(seal.period).follows
        if not last or seal.number != last.number + 1 or is_fresh or DISCONTINUITY in seal.extensions:
            in_force = b""
        try:
            if in_force and not is_idle(seal):
                check_link(seal, in_force)
            elif in_force and seal.number in openings:
                check_idle_end(seal, in_force, openings[seal.number])
        except Invalid as fault:
            require(seal.hash in accepted, f"seal {seal.number} breaks the chain of step keys: {fault}")
        in_force, last = in_force if is_idle(seal) else named_key(seal), seal
