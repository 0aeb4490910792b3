"""The files in tests/golden, which are only ever used as copies."""

import gzip
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from harness import ROOT, Json, Log, run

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


def assert_unchanged(folder: Path, hash_of_hashes: str) -> None:
    files = contents(folder)
    listing = files.pop("SHA256SUMS")
    assert hashlib.sha256(listing).hexdigest() == hash_of_hashes
    hashes = {name: digest for digest, name in map(str.split, listing.decode().splitlines())}
    assert {name: hashlib.sha256(content).hexdigest() for name, content in files.items()} == hashes


def recorded_entries() -> list[Json]:
    """Of the case that is unpacked in the current folder."""
    return json_lines(Path("records.jsonl").read_text())


def assert_answers_as_recorded(folder: Path, checks: Iterable[Json]) -> None:
    """Runs them in the current folder, and requires that they change nothing in `folder`."""
    before = contents(folder)
    for check in checks:
        printed = run("ratchetlog", *check["run"].split(), exits=check["exit"]).stdout
        if check.get("prints_file") == "records.jsonl":
            check["prints"] = recorded_entries()
        elif "prints_file" in check:
            assert printed == Path(check["prints_file"]).read_text(), check["run"]
        if "prints" in check:
            assert narrowed(json_lines(printed), check["prints"]) == check["prints"], check["run"]
    assert contents(folder) == before
