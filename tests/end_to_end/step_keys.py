"""A log's step keys, as its files show them."""

from pathlib import Path

from cryptography.hazmat.primitives import serialization  # type: ignore[import-not-found, unused-ignore]
from cryptography.hazmat.primitives.asymmetric import ed25519  # type: ignore[import-not-found, unused-ignore]

STEP_TAG = 4


def seed_in(folder: Path) -> bytes:
    with (folder / "secret.key.step").open("rb", buffering=0) as file:
        return file.read(32)


def public_key_of(seed: bytes) -> bytes:
    key = ed25519.Ed25519PrivateKey.from_private_bytes(seed).public_key()
    return bytes(key.public_bytes(serialization.Encoding.Raw, serialization.PublicFormat.Raw))


def key_named_by(extensions: bytes | None) -> bytes | None:
    while extensions:
        tag, end = int.from_bytes(extensions[:2]), 6 + int.from_bytes(extensions[2:6])
        if tag == STEP_TAG and end != 6 + 64:
            return extensions[6:38]
        extensions = extensions[end:]
    return None
