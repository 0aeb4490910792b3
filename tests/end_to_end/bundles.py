"""Makes, opens and changes bundles."""

import base64
import subprocess
from collections.abc import Iterable
from pathlib import Path

from harness import ROOT, Argument, run

GOLDEN_BUNDLES = ROOT / "tests/golden/bundles"


def key_options(keys: Iterable[Path]) -> list[Argument]:
    return [word for key in keys for word in ("--key", key)]


def check(
    file: Path, keys: Iterable[Path], *options: Argument, exits: int | None = 0
) -> subprocess.CompletedProcess[str]:
    return run("ratchetlog", "check", file, *key_options(keys), *options, exits=exits)


def content_of(file: Path) -> bytes:
    return base64.b64decode("".join(file.read_text().splitlines()[1:]))


def save(file: Path, kind: str, content: bytes) -> Path:
    file.write_text(f"ratchetlog {kind} 1\n{base64.b64encode(content).decode()}\n")
    return file
