"""Lines, files and searches that are easy to get wrong. reading_cases/README.md describes a case."""

import bz2
import gzip
import json
import lzma
import os
import subprocess
from datetime import datetime
from pathlib import Path

import pytest

from harness import PATIENCE, PROGRAMS

CASES = [
    json.loads(line)
    for path in sorted((Path(__file__).parent / "reading_cases").glob("*.jsonl"))
    for line in path.read_text().splitlines()
]
COMPRESSORS = {".gz": gzip.compress, ".xz": lzma.compress, ".bz2": bz2.compress}


def import_files(log, case, arguments):
    texts = case["input"] if isinstance(case["input"], dict) else {"input.log": case["input"]}
    for name, text in texts.items():
        path = Path(name)
        path.write_bytes(COMPRESSORS.get(path.suffix, bytes)(text.encode(case.get("encoding", "utf-8"))))
        if "mtime" in case:
            changed = datetime.fromisoformat(case["mtime"]).timestamp()
            os.utime(path, (changed, changed))
    log.ctl("import", *arguments, *texts)


def send(log, case, scheme):
    options = f"?{case['listener_options']}" if "listener_options" in case else ""
    daemon = log.start(f"{scheme}://127.0.0.1:0{options}")
    texts = case["input"] if isinstance(case["input"], list) else [case["input"]]
    pieces = [text.encode(case.get("encoding", "utf-8")) for text in texts]
    pieces[0] = bytes.fromhex(case.get("input_hex", "")) + pieces[0]
    if scheme == "udp":
        daemon.send_datagrams("udp", pieces)
    else:
        daemon.send_stream(*pieces)
    log.flush()


def check_entries(log, wanted):
    for entry, fields in zip(log.messages(), wanted, strict=True):
        for name, value in fields.items():
            if name.endswith("_has"):
                assert value in entry[name.removesuffix("_has")], entry
            elif name.endswith("_not"):
                assert entry[name.removesuffix("_not")] != value, entry
            elif name == "event_time" and value is not None:
                assert (entry[name] or "").startswith(value), entry
            else:
                assert entry[name] == value, entry


def check_command(log, command, want):
    folders = [str(program.parent) for program in PROGRAMS.values()]
    names = {"DB": str(log.store), "KEY": str(log.public_key), "DIR": str(log.folder)}
    done = subprocess.run(
        ["bash", "-c", command],
        env={**os.environ, **names, "PATH": os.pathsep.join([*folders, os.environ["PATH"]])},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=PATIENCE,
        check=False,
    )
    output = done.stdout.decode(errors="replace")
    assert done.returncode == 0, output
    assert [text for text in want.get("has", []) if text not in output] == [], output
    assert [text for text in want.get("lacks", []) if text in output] == [], output


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(log, tmp_path, monkeypatch, case):
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.chdir(tmp_path)
    is_command = case["how"] == "cli"
    way_in = case.get("via", "import") if is_command else case["how"]
    if way_in != "import":
        send(log, case, way_in)
    elif case["input"]:
        import_files(log, case, case.get("import_args" if is_command else "args", []))
    if is_command:
        check_command(log, case["args"], case["want"])
    else:
        check_entries(log, case["want"]["entries"])
