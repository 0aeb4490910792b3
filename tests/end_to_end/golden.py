"""The files in tests/golden, which are only ever used as copies."""

import gzip
import json
from pathlib import Path

from harness import ROOT, Json, Log

GOLDEN = ROOT / "tests/golden/format-1"
CASES = sorted(file.parent.name for file in GOLDEN.glob("*/checks.json"))


def contents(folder: Path) -> dict[str, bytes]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def unpack(case: str, folder: Path, source: Path = GOLDEN) -> Log:
    for name, content in contents(source / case).items():
        file = folder / name.removesuffix(".gz")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.decompress(content) if name.endswith(".gz") else content)
    return Log(folder / "log")


def json_lines(text: str) -> list[Json]:
    return [json.loads(line) for line in text.split("\n") if line]


def narrowed(found: object, recorded: object) -> object:
    """What was found, without the members that later releases have added."""
    if isinstance(found, dict) and isinstance(recorded, dict):
        return {name: narrowed(found[name], recorded[name]) for name in recorded if name in found}
    if isinstance(found, list) and isinstance(recorded, list) and len(found) == len(recorded):
        return [narrowed(*pair) for pair in zip(found, recorded, strict=True)]
    return found
