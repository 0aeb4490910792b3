"""A second implementation of mmm(ed25519), from docs/libsign/library.md. It shares only Ed25519."""

import ctypes
import ctypes.util

from harness import ROOT
from libsign_answers import MESSAGE, SEED, h, known_answer

SODIUM = ctypes.CDLL(ctypes.util.find_library("sodium"))
SPEC = b"mmm(ed25519)"


def ed25519_public_key(seed):
    public, secret = ctypes.create_string_buffer(32), ctypes.create_string_buffer(64)
    assert SODIUM.crypto_sign_seed_keypair(public, secret, seed) == 0
    return public.raw


def ed25519_accepts(key, message, signature):
    return SODIUM.crypto_sign_verify_detached(signature, message, ctypes.c_ulonglong(len(message)), key) == 0


def tree_key(seed, depth):
    if depth == 0:
        return h("leaf", ed25519_public_key(seed))
    return h("node", depth, tree_key(h("left", seed), depth - 1), tree_key(h("right", seed), depth - 1))


def tree_accepts(root, depth, leaf, message, signature):
    *siblings, key = (signature[32 * i : 32 * i + 32] for i in range(depth + 1))
    node = h("leaf", key)
    for height, sibling in enumerate(reversed(siblings)):
        node = h("node", height + 1, *((sibling, node) if leaf >> height & 1 else (node, sibling)))
    return node == root and ed25519_accepts(key, message, signature[-64:])


def envelope(public_key, period, message):
    return h("message", h("ratchetlog-sign/1", SPEC, public_key), period, message)


def accepts(public_key, period, message, signature):
    epoch = (period + 1).bit_length() - 1
    if not 0 <= epoch < 32 or len(signature) != 384 + 32 * epoch:
        return False
    certificate, epoch_key, rest = signature[:256], signature[256:288], signature[288:]
    return tree_accepts(public_key, 5, epoch, h("epoch", epoch, epoch_key), certificate) and tree_accepts(
        epoch_key, epoch, period + 1 - 2**epoch, envelope(public_key, period, message), rest
    )


def known_signature():
    fields = known_answer(SPEC.decode())
    return int(fields[1]), bytes.fromhex(fields[-1])


def test_the_documented_verifier_accepts_the_known_answer_and_nothing_near_it():
    public_key = tree_key(h("left", SEED), 5)
    period, signature = known_signature()
    assert accepts(public_key, period, MESSAGE, signature)
    assert not accepts(public_key, period - 1, MESSAGE, signature)
    assert not accepts(public_key, period, MESSAGE + b".", signature)
    assert signature[256:288] == tree_key(h("left", h("right", h("right", h("right", SEED)))), 2)


def test_the_worked_example_in_the_manual_is_that_answer():
    manual = (ROOT / "docs/libsign/library.md").read_text()
    public_key = tree_key(h("left", SEED), 5)
    period, signature = known_signature()
    rows = [signature[start : start + 32] for start in range(0, len(signature), 32)]
    for value in (public_key, envelope(public_key, period, MESSAGE), *rows):
        assert value.hex() in manual
