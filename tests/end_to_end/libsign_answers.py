"""libsign's known answers, and the hash of docs/libsign/library.md, for tests that follow only that page."""

import hashlib

from harness import ROOT

SEED = bytes(range(32))
MESSAGE = b"Accepted publickey for root"


def h(tag: str, *fields: int | bytes) -> bytes:
    encoded = [
        field.to_bytes(8, "big") if isinstance(field, int) else len(field).to_bytes(8, "big") + field
        for field in fields
    ]
    return hashlib.sha256(bytes([len(tag)]) + tag.encode() + b"".join(encoded)).digest()


def known_answer(spec: str) -> list[str]:
    files = (ROOT / "tests/unit/libsign").glob("known_answers*.txt")
    lines = [line for file in files for line in file.read_text().splitlines()]
    [fields] = [line.split() for line in lines if line.startswith(f"{spec} ")]
    return fields
