"""What release 1.0.0 stored must open, whole, in this one. A failure here is never the files' fault."""

import json
import socket
import struct
import sys
from pathlib import Path

import pytest

from devices import CLIENT, LISTENER, listed
from golden import (
    CASES,
    GOLDEN,
    assert_answers_as_recorded,
    assert_unchanged,
    narrowed,
    recorded_entries,
    unpack,
)
from harness import ROOT, raw, run
from test_second_verifier import as_shown, key_options, keys

sys.path.append(str(ROOT / "tests"))
import second_verifier as second

pytestmark = pytest.mark.repetitive

HASH_OF_HASHES = "60452dd6eee6972011851b7b1333e74ea3d1b4d66748a66b53dca8e9ea6f85fa"
SCHEMA = "SELECT * FROM pragma_application_id, pragma_user_version, (SELECT name, sql FROM sqlite_master)"
FMTSEQ_CASES = ("one-time", "pledged")  # The second verifier lacks that scheme.


@pytest.fixture
def golden(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with unpack(case, tmp_path) as log:
        yield log


def checks():
    return json.loads(Path("checks.json").read_text())


def corrected(check):
    """The one answer of 1.0.0 that was wrong: it trusted the entries before an unanchored fork."""
    if "lost.checkpoint" in check["run"] and "prints" in check:
        [report] = check["prints"]
        counts, ranges = report["counts"], report["ranges"]
        counts["suspect"], counts["trusted"] = counts["suspect"] + counts["trusted"], 0
        ranges["suspect"] |= {name: ranges["trusted"][name] for name in ("first_seq", "earliest")}
        ranges["trusted"] = None
    return check


def accepted():
    """The seal that the recorded checks accept, as options."""
    words = checks()[-1]["run"].split()
    return words[words.index("--accept") :][:2] if "--accept" in words else []


def stores(log):
    """Each store of the case, with the options under which it is intact."""
    slices = sorted(set(Path().resolve().rglob("*.db")) - {log.store.resolve()})
    return [(log.store, accepted()), *((store, ["--partial"]) for store in slices)]


def second_verdict(log, store, options):
    seals = [bytes.fromhex(word) for word in options if not word.startswith("--")]
    return second.verify(store, keys(log), partial="--partial" in options, accepted=seals)


def test_the_files_are_those_of_the_release():
    assert_unchanged(GOLDEN, HASH_OF_HASHES)


@pytest.mark.parametrize("case", CASES)
def test_each_command_answers_as_it_did(golden, tmp_path):
    assert_answers_as_recorded(tmp_path, map(corrected, checks()))


@pytest.mark.parametrize("case", [case for case in CASES if case not in FMTSEQ_CASES])
def test_the_second_verifier_reads_the_same(golden):
    found = []
    for store, options in stores(golden):
        verdict = second_verdict(golden, store, options)
        assert verdict.verdict == "intact", (store, verdict.reason)
        found += verdict.records
    recorded = {entry["seq"]: entry for entry in recorded_entries() if not entry["redacted"]}
    assert {record.seq for record in found} == recorded.keys()
    for record in map(as_shown, found):
        assert narrowed(recorded[record["seq"]], record) == record

    for proof in Path().glob("*.proof"):
        record = second.check_proof(proof.read_text(), keys(golden))
        assert record in found or (proof.stem, record.message()) == ("redacted", b"Invalid user hunter2")
    for checkpoint in Path().glob("last.checkpoint"):
        second.check_checkpoint(checkpoint.read_text(), second_verdict(golden, golden.store, []))


@pytest.mark.parametrize("case", CASES)
def test_a_changed_record_is_caught(golden, case):
    for store, options in stores(golden):
        if golden.sql("SELECT 1 FROM sqlite_master WHERE name = 'records'", store=store):
            table, change = "records", "received_at = received_at + 1"
        else:
            table, change = "blocks", "content = (SELECT content FROM blocks ORDER BY rowid DESC)"
        [(seq,)] = golden.sql(f"SELECT min(rowid) FROM {table}", store=store)
        golden.sql(f"UPDATE {table} SET {change} WHERE rowid = ?", seq, store=store)
        done = run("ratchetlog", "verify", store, *key_options(golden), *options, "--json", exits=1)
        findings = json.loads(done.stdout)["findings"]
        assert ("altered", seq) in [(finding["kind"], finding["first_seq"]) for finding in findings]
        assert case in FMTSEQ_CASES or second_verdict(golden, store, options).verdict == "tampered"


@pytest.mark.parametrize("case", CASES)
def test_a_daemon_carries_on(golden, case):
    options = [*key_options(golden), *accepted()]
    if Path("last.checkpoint").exists():
        options += ["--checkpoint", "last.checkpoint"]
    old = golden.show(*options)
    daemon = golden.start("tcp")
    daemon.send_lines(["<13>app: one"])
    golden.evolve()
    daemon.send_lines(["<13>app: two"])
    assert golden.status()["legal_hold"] == (case == "crashed")
    daemon.stop()

    assert golden.verify(*options)["complete"]
    entries = golden.show(*options)
    assert entries[: len(old)] == old
    assert [new["message"] for new in entries[len(old) :] if new["transport"] != "self"] == ["one", "two"]
    assert golden.sql("PRAGMA user_version") == [(1,)]


@pytest.mark.parametrize("case", ["rows", "packed"])
@pytest.mark.parametrize("cache", ["kept", "lost"])
def test_a_device_and_an_officer_carry_on(golden, cache):
    if cache == "lost":
        (golden.folder / "devices").unlink()
    daemon = golden.start(LISTENER)
    run(CLIENT, "send", "--state", "meter", "--server", daemon.url("saots"), "opened again")
    assert listed(golden)["meter"]["requests"] == 3
    golden.ctl("redact", "pending.order")
    signing = ["--key", "officer.key", "--log-key", golden.public_key, "--reason", "a new order"]
    Path("new.order").write_text(run("ratchetlogctl", "officer", "sign", "successor.proof", *signing).stdout)
    golden.ctl("redact", "new.order")
    daemon.stop()

    assert golden.verify(*key_options(golden))["redacted"] == 3
    dispute = ["--enrolment", "meter/enrolment", "--receipt", "meter/receipts/0000000002.receipt"]
    run("ratchetlog", "arbitrate", golden.store, *Path("archive").iterdir(), *key_options(golden), *dispute)


@pytest.mark.parametrize("case", ["pledged"])
def test_a_last_one_time_key_signs_the_seal_that_was_saved_with_it(golden):
    saved = golden.secret_key.read_bytes()
    seals = "SELECT sealed_at FROM seals ORDER BY number"
    old = golden.sql(seals)
    golden.start().stop()
    (sealed_at,) = golden.sql(seals)[len(old)]
    assert struct.pack(">q", sealed_at) in saved


@pytest.mark.parametrize("case", ["attested"])
def test_a_witness_knows_the_log_by_the_same_key(golden):
    assert golden.ctl("submission-key").stdout == Path("submission.txt").read_text()


@pytest.mark.parametrize("case", ["rows", "packed"])
def test_a_new_store_has_the_released_tables_and_views(golden, case, new_log):
    assert sorted(new_log("new", "--layout", case).sql(SCHEMA)) == sorted(golden.sql(SCHEMA))


@pytest.mark.parametrize(
    "retention", ["0s", "1500us", "1500ms", "90s", "90min", "36h", "14d", "30d", "1461d"]
)
def test_a_retention_is_spelt_as_the_keys_identity_needs(new_log, retention):
    """A key's identity is the hash of its text as written anew, so a nicer spelling would disown its log."""
    log = new_log("log", "--min-retention", retention)
    assert f"\nmin-retention: {retention}\n" in log.public_key.read_text()


def test_the_daemon_takes_the_released_requests_and_refuses_later_ones(log, daemon, monkeypatch):
    def ask(request):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect("control.sock")
            connection.sendall(request)
            return connection.recv(4096).decode()

    monkeypatch.chdir(log.folder)
    slices = (0, 4, 0, 0, 0, 0, 0, 0, 5, 5)
    record = struct.pack(">QB?q10I3I", 0, 13, False, 0, *slices, 0, 0, 10) + b"web1 hello"
    assert ask(b"upload\n" + struct.pack(">I", len(record)) + record + bytes(4)).startswith("ok ")
    [entry] = log.messages()
    assert (raw(entry), entry["host"], entry["message"], entry["severity"]) == (
        b"web1 hello",
        "web1",
        "hello",
        5,
    )
    assert "older version" in ask(b"upload2\n")
