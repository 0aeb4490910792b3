"""A file of a later format is refused by name, is not called damaged, and is left as it is."""

import base64
import re
from pathlib import Path

import pytest

from devices import CLIENT
from golden import contents, unpack
from harness import run

KEY = "--key log/public.key"
DAEMON = "ratchetlogd --dir log --listen tcp://127.0.0.1:0"
NO_DATA = {"log/lock", "log/reserve", "log/log.db-shm"}


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return unpack("rows", tmp_path)


def data():
    return {name: content for name, content in contents(Path()).items() if content and name not in NO_DATA}


def assert_refused(command, file, kind):
    before = data()
    program, *words = command.split()
    done = run(CLIENT if program == "device" else program, *words, exits=2 if program == "ratchetlog" else 1)
    assert f"{file}: {kind} format 2 is newer than this version reads; upgrade ratchetlog" in done.stderr
    assert data() == before
    return done.stderr


def raise_format(content):
    newer = re.sub(rb"(ratchetlog [a-z ]+) 1\b", rb"\1 2", content, count=1)
    assert newer != content
    return newer


def with_newer_seal(checkpoint):
    """Raises the format in the last signature line, and drops its newline."""
    start, encoded = checkpoint.rsplit(b" ", 1)
    return start + b" " + base64.b64encode(raise_format(base64.b64decode(encoded)))


@pytest.mark.parametrize(
    ("file", "kind", "commands"),
    [
        (
            "log/public.key",
            "public key",
            [f"ratchetlog verify log/log.db {KEY}", "ratchetlogctl rekey --fresh --dir log"],
        ),
        (
            "log/secret.key",
            "secret key",
            [
                DAEMON,
                "ratchetlogctl rekey --dir log",
                f"ratchetlog verify log/log.db {KEY} --stolen-key log/secret.key",
            ],
        ),
        ("log/devices", "devices", [DAEMON]),
        (
            "pruned.proof",
            "proof",
            [
                f"ratchetlog check pruned.proof {KEY}",
                f"ratchetlog arbitrate log/log.db {KEY} --receipt pruned.proof",
            ],
        ),
        ("pending.order", "redaction order", ["ratchetlogctl redact pending.order --dir log"]),
        ("meter/enrolment", "device", ["ratchetlogctl device enrol meter/enrolment --dir log"]),
        ("meter/state", "device state", ["device status --state meter"]),
        ("meter/state.next", "device state", ["device status --state meter"]),
    ],
)
def test_a_file_with_a_title(rows, file, kind, commands):
    Path(file).write_bytes(raise_format(Path(file).read_bytes()))
    for command in commands:
        assert_refused(command, file, kind)


def test_a_staged_key_beside_a_torn_one(rows):
    Path("log/secret.key.next").write_bytes(raise_format(rows.secret_key.read_bytes()))
    rows.secret_key.write_bytes(bytes(100))
    assert_refused("ratchetlogctl rekey --dir log", "log/secret.key.next", "secret key")


def test_a_submission_key(rows):
    Path("log/submission.key").write_text("ratchetlog submission key 2\n")
    assert_refused("ratchetlogctl submission-key --dir log", "log/submission.key", "submission key")


@pytest.mark.parametrize("option", ["--checkpoint", "--since-checkpoint", "--save-checkpoint"])
def test_a_checkpoint(rows, option):
    Path("last.checkpoint").write_bytes(with_newer_seal(Path("last.checkpoint").read_bytes()) + b"\n")
    assert_refused(f"ratchetlog verify log/log.db {KEY} {option} last.checkpoint", "last.checkpoint", "seal")


def test_a_newer_signature_line_beside_a_known_one_is_passed_over(rows):
    *head, line = Path("last.checkpoint").read_bytes().splitlines()
    Path("last.checkpoint").write_bytes(b"\n".join([*head, with_newer_seal(line), line, b""]))
    keys = [f"--key={key}" for key in Path("log").glob("public*.key")]
    run("ratchetlog", "verify", "log/log.db", "--checkpoint", "last.checkpoint", *keys)


@pytest.mark.parametrize("schema", ["the same", "beyond this SQLite"])
def test_a_store(rows, schema):
    rows.sql("PRAGMA user_version = 2")
    if schema != "the same":
        rows.store.write_bytes(rows.store.read_bytes().replace(b"CREATE VIEW", b"CREATE WHIM"))
    for command in (
        f"ratchetlog verify log/log.db {KEY}",
        f"ratchetlog show export.db log/log.db {KEY}",
        f"ratchetlog report log/log.db {KEY} --out report.html",
        "ratchetlog checkpoint log/log.db",
        "ratchetlog prove log/log.db --seq 0",
        "ratchetlog export log/log.db --seq 0.. --out new.db",
        DAEMON,
        "ratchetlogctl rekey --fresh --dir log",
        "ratchetlogctl snapshot new.db --dir log",
    ):
        assert "of format 1, suspect tampering" in assert_refused(command, "log/log.db", "store")


def test_an_export_that_is_to_be_redacted(rows):
    rows.sql("PRAGMA user_version = 2", store=Path("export.db"))
    command = "ratchetlogctl redact pending.order --store export.db --log-key log/public.key"
    assert_refused(command, "export.db", "store")


def test_a_raised_number_hides_no_log_from_a_fleets_check(rows):
    rows.sql("PRAGMA user_version = 2")
    done = run("ratchetlog", "fleet", "log", "--keys", "meter", exits=1)
    assert "missing" in done.stdout
    assert "store format 2 is newer" in done.stdout
