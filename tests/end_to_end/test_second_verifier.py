"""`ratchetlog` and a verifier that follows only the documents must agree, on honest and on changed stores."""

import base64
import contextlib
import datetime
import json
import re
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from harness import ROOT, Log, raw, run, wait_for
from officer import Officer

sys.path.append(str(ROOT / "tests"))
import second_verifier as second

pytestmark = pytest.mark.repetitive

LAYOUTS = ["rows", "packed"]
TRANSPORTS = ["udp", "tcp", "tls", "relp", "unix", "journal", "file", "kafka", "saots", "self"]
LINES = [
    b'<165>1 2026-03-04T10:15:02.5Z web1 app 311 ID47 [origin ip="192.0.2.1"] every field',
    b"<13>Mar  4 10:15:02 web1 sshd[7]: a password in the user name",
    b"<0>1 1969-12-31T23:59:59Z - - - - - before the epoch",
    b"no header, and not UTF-8: \xff\x00\xfe",
    b"<13>long: " + b"0123456789" * 7000,
    *(b"<14>Mar  4 10:15:03 web2 cron: job %d" % n for n in range(6)),
]


def key_files(log):
    return sorted(log.folder.glob("public*.key"))


def keys(log):
    return [second.read_key(file.read_bytes()) for file in key_files(log)]


def key_options(log):
    return [word for file in key_files(log) for word in ("--key", file)]


def both(log, store, *options):
    """The report of `verify`, and the second verifier's verdict."""
    stores = store if isinstance(store, list) else [store]
    done = run("ratchetlog", "verify", *stores, "--json", *key_options(log), *options, exits=None)
    accepted = [bytes.fromhex(options[at + 1]) for at, word in enumerate(options) if word == "--accept"]
    verdict = second.verify(stores, keys(log), partial="--partial" in options, accepted=accepted)
    return json.loads(done.stdout), verdict


def as_shown(record):
    def text(value):
        return None if value is None else value.decode(errors="replace")

    def time(microseconds):
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(microseconds=microseconds or 0)
        return None if microseconds is None else moment.isoformat(timespec="microseconds") + "Z"

    facility, severity = (None, None) if record.priority is None else divmod(record.priority, 8)
    fields = ("host", "app", "procid", "msgid")
    return {name: text(record.field(getattr(record, f"{name}_at"))) for name in fields} | {
        "seq": record.seq,
        "received_at": time(record.received_at),
        "transport": TRANSPORTS[record.transport],
        "peer": text(record.peer),
        "facility": facility,
        "severity": severity,
        "event_time": time(record.event_time),
        "sd": record.sd and json.loads(record.sd),
        "message": text(record.message()),
        "full_length": record.full_length,
        "raw_b64": base64.b64encode(record.raw).decode(),
    }


def assert_intact(log, store, *options):
    report, verdict = both(log, store, *options)
    assert (report["verdict"], verdict.verdict) == ("intact", "intact"), (report["findings"], verdict.reason)
    assert [range(hole["first_seq"], hole["last_seq"] + 1) for hole in report["holes"]] == verdict.holes
    stores = store if isinstance(store, list) else [store]
    shown = run("ratchetlog", "show", *stores, "--output", "json", *key_options(log), *options).stdout
    entries = [json.loads(line) for line in shown.split("\n") if line]
    ours = [as_shown(record) for record in verdict.records]
    assert ours == [{name: entry[name] for name in ours[0]} for entry in entries if not entry["redacted"]]
    assert verdict.redactions == {e["seq"]: e["redacted"].encode() for e in entries if e["redacted"]}
    return verdict


def assert_tampered(log, store, reason, *options):
    report, verdict = both(log, store, *options)
    assert (report["verdict"], verdict.verdict) == ("tampered", "tampered")
    assert reason in verdict.reason
    return report


def serve(log, lines=LINES, **options):
    daemon = log.start("tcp", **options)
    daemon.send_lines(lines)
    log.flush()
    return daemon


def prune(log, **settings):
    """Every message so far goes."""
    daemon = serve(log, settings={"store.retention": "1s", **settings})
    log.evolve()
    left = "SELECT 1 FROM seals WHERE kind = 'messages'"
    wait_for(lambda: log.ctl("prune") and not log.sql(left), "the prune", pause=0.5)
    daemon.stop()


def replace_store(log, content):
    """Starts the log on another store or on none, and returns the options that accept that."""
    for file in log.folder.glob("log.db*"):
        file.unlink()
    if content:
        log.store.write_bytes(content)
    serve(log).stop()
    report = assert_tampered(log, log.store, "discontinuity")
    (message,) = (finding["message"] for finding in report["findings"] if finding["kind"] == "discontinuity")
    return "--accept", re.search("[0-9a-f]{64}", message)[0]


def prove(log, seq):
    return run("ratchetlog", "prove", log.store, "--seq", seq).stdout


@pytest.fixture(scope="module", params=LAYOUTS)
def rich(request, tmp_path_factory):
    """A stopped log with every column in use, bookmarks, an import, a successor key and a redaction."""
    folder = tmp_path_factory.mktemp(request.param)
    officer, text = Officer(folder), folder / "text"
    with Log(folder / "log") as log:
        log.init("--layout", request.param, "--officer-key", officer.public)
        daemon = serve(log)
        enrolment = f"ratchetlog device 1\nname: meter\nlog: {keys(log)[0].log.hex()}\nid: {'ab' * 32}\n"
        text.write_text(enrolment)
        run("ratchetlogctl", "device", "enrol", "--dir", log.folder, text)
        (seq,) = (entry["seq"] for entry in log.messages() if raw(entry) == LINES[1])
        log.ctl("redact", officer.order(log, seq))
        log.ctl("rekey", "--scheme", "isum(ed25519,4)")
        text.write_bytes(b"\n".join(LINES[5:]) + b"\n")
        log.ctl("import", text)
        daemon.stop()
    return log


def test_a_stopped_log(rich):
    verdict = assert_intact(rich, rich.store)
    assert list(verdict.redactions.values()) == [b"a password"]
    assert len({seal.signer for seal in verdict.seals.values()}) == 2
    assert any(0x0001 in seal.extensions for seal in verdict.seals.values())
    assert any(record.full_length for record in verdict.records)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_slice(rich, layout, tmp_path):
    for first, last in rich.sql("SELECT first_seq, first_seq + count - 1 FROM seals WHERE kind = 'messages'"):
        part = tmp_path / f"{first}.db"
        run(
            "ratchetlog", "export", rich.store, "--seq", f"{first}..{last}", "--layout", layout, "--out", part
        )
        assert_intact(rich, part, "--partial")
        assert_tampered(rich, part, "the beginning is missing")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_crash(new_log, layout):
    log = new_log("log", "--layout", layout)
    serve(log).kill()
    assert_intact(log, log.store)
    tail = log.folder / "log.db-tail"
    aside = tail.rename(log.folder / "aside")
    assert_tampered(log, log.store, "the end is not proven")
    assert_intact(log, log.store, "--partial")
    aside.rename(tail)
    serve(log)
    assert_intact(log, log.snapshot())


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_fresh_key(new_log, layout, ending):
    log = new_log("log", "--layout", layout)
    getattr(serve(log), ending)()
    old = log.snapshot() if ending == "stop" else None
    log.secret_key.unlink()
    log.ctl("rekey", "--fresh")
    serve(log).stop()
    assert_intact(log, log.store)
    if old:
        assert_tampered(log, old, "the log ends before a key")
    next(log.folder.glob("public-*.key")).unlink()
    assert_tampered(log, log.store, "seal")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_prune(new_log, layout, tmp_path):
    log = new_log("log", "--layout", layout, "--min-retention", "0s")
    prune(log, **{"store.archive": tmp_path / "archive"})
    log.ctl("rekey", "--fresh", "--min-retention", "90d")  # It does not bind an earlier prune.
    serve(log).stop()
    assert assert_intact(log, log.store).records[0].seq > len(LINES)
    assert_intact(log, min((tmp_path / "archive").glob("*.db")), "--partial")
    log.sql("DELETE FROM seals WHERE period = 1")
    assert_tampered(log, log.store, "period 1 has no closing seal")


def remove_seals(log, store, condition):
    packed = log.sql("SELECT 1 FROM sqlite_master WHERE name = 'blocks'", store=store)
    for first, end in log.sql(
        f"SELECT first_seq, first_seq + count FROM seals WHERE {condition}", store=store
    ):
        log.sql(
            f"DELETE FROM {'blocks' if packed else 'records'} WHERE rowid >= ? AND rowid < ?",
            first,
            end,
            store=store,
        )
    log.sql(f"DELETE FROM seals WHERE {condition}", store=store)
    log.sql("DELETE FROM key_paths WHERE period > (SELECT max(period) FROM seals)", store=store)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_several_stores(new_log, layout, tmp_path):
    log = new_log("log", "--layout", layout, "--min-retention", "0s")
    for _ in range(2):
        prune(log, **{"store.archive": tmp_path / "archive"})
    first, *later = sorted((tmp_path / "archive").glob("*.db"))
    snapshot = log.snapshot()
    serve(log).stop()
    assert not assert_intact(log, [log.store, first, *later, snapshot]).holes
    assert assert_intact(log, [log.store, first]).holes
    assert second.verify(log.store, keys(log), min_retention=10**12).reason == "a prune is too soon"
    assert log.verify("--min-retention", "1000000s")["verdict"] == "tampered"

    remove_seals(log, first, "number = (SELECT max(number) FROM seals)")
    assert_tampered(log, [log.store, first], "an archive is not as it was sealed")
    [(last,)] = log.sql("SELECT max(number) FROM seals", store=snapshot)
    remove_seals(log, log.store, f"number > {last}")
    assert_tampered(log, [log.store, snapshot], "own end is not proven")


@pytest.mark.parametrize("cause", ["fresh key", "discontinuity"])
def test_a_prune_of_a_period_that_never_closed(new_log, cause):
    log = new_log("log", "--min-retention", "0s")
    daemon = serve(log)
    if cause == "fresh key":
        daemon.kill()
        log.secret_key.unlink()
        log.ctl("rekey", "--fresh")
        options = ()
    else:
        live = log.snapshot().read_bytes()
        daemon.stop()
        options = replace_store(log, live)
    assert_intact(log, log.store, *options)
    prune(log)
    assert_intact(log, log.store, *options)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("loss", ["older", "missing"])
def test_a_discontinuity(new_log, layout, loss):
    log = new_log("log", "--layout", layout)
    serve(log).stop()
    older = log.store.read_bytes()
    serve(log).stop()
    assert_intact(log, log.store, *replace_store(log, older if loss == "older" else None))


def test_a_store_lost_after_a_rekey(log):
    log.ctl("rekey")
    assert_intact(log, log.store, *replace_store(log, None))


@pytest.mark.parametrize(
    "scheme", ["sum(isum(ed25519,1),mmm(ed25519,3))", "isum(sum(ed25519,ed25519),2)", "mmm(mmm(ed25519,2),3)"]
)
def test_a_scheme(new_log, scheme):
    log = new_log("log", "--scheme", scheme)
    daemon = serve(log, LINES[:1])
    for _ in range(8):
        log.evolve()
    daemon.stop()
    assert_intact(log, log.store)


def test_another_scheme_is_refused(new_log):
    log = new_log("log", "--scheme", "mmm(ecdsa-p256)")
    log.evolve()
    with pytest.raises(second.Unsupported, match=r"mmm\(ecdsa-p256\): only ed25519"):
        second.verify(log.store, keys(log))


def flipped(value, at):
    changed = bytearray(value)
    changed[at] ^= 1
    return bytes(changed)


def test_proofs(rich, tmp_path):
    records = second.verify(rich.store, keys(rich)).records
    for record in records[::3]:
        assert second.check_proof(prove(rich, record.seq), keys(rich)) == record
    title, encoded = prove(rich, records[-3].seq).split("\n", 1)
    proof, file, handed = base64.b64decode(encoded), tmp_path / "proof", keys(rich)
    for at in range(len(proof)):
        text = f"{title}\n{base64.b64encode(flipped(proof, at)).decode()}\n"
        with pytest.raises(second.Invalid):
            second.check_proof(text, handed)
        if at % 100 == 0:
            file.write_text(text)
            assert run("ratchetlog", "check", file, *key_options(rich), exits=None).returncode in (1, 2)


def test_checkpoints(log, tmp_path):
    serve(log).stop()
    twin = Log(Path(shutil.copytree(log.folder, tmp_path / "twin")))
    older, file = log.snapshot(), tmp_path / "checkpoint"
    serve(log).stop()
    checkpoint = run("ratchetlog", "checkpoint", log.store).stdout
    file.write_text(checkpoint)
    serve(log).stop()
    with twin:
        serve(twin).stop()
        serve(twin).stop()
    report, verdict = both(log, log.store, "--checkpoint", file)
    assert report["verdict"] == "intact"
    second.check_checkpoint(checkpoint, verdict)
    with pytest.raises(second.Invalid, match="not the seal's note"):
        second.check_checkpoint(checkpoint.replace("\n", "\n1", 1), verdict)
    for store, reason in ((older, "lacks"), (twin.store, "forked")):
        report, verdict = both(log, store, "--checkpoint", file)
        assert report["verdict"] == "tampered"
        with pytest.raises(second.Invalid, match=reason):
            second.check_checkpoint(checkpoint, verdict)


def other_values(value, declared):
    """A near miss, a null or its opposite, and the same value in another type."""
    if value is None:
        return {"zero": 0} if declared == "INTEGER" else {"empty": "" if declared == "TEXT" else b""}
    if isinstance(value, int):
        return {"plus one": value + 1, "null": None}
    if isinstance(value, str):
        return {"longer": value + "x", "null": None, "retyped": value.encode()}
    return ({"flipped": flipped(value, -1)} if value else {}) | {"longer": value + b"\0", "null": None}


def changes(log, table):
    """Names and statements. Each column is changed in the last row that has it, and in the last without."""
    columns = log.sql("SELECT name, type, pk FROM pragma_table_info(?)", table)
    for name, declared, is_key in columns:
        for test in ("NOT NULL", "NULL"):
            query = f"SELECT rowid, {name} FROM {table} WHERE {name} IS {test} ORDER BY rowid DESC LIMIT 1"
            for rowid, value in log.sql(query):
                for how, other in other_values(value, declared).items():
                    if not (is_key and other is None):
                        yield f"{name} {how}", f"UPDATE {table} SET {name} = ? WHERE rowid = {rowid}", other
    rowids = [rowid for (rowid,) in log.sql(f"SELECT rowid FROM {table} ORDER BY rowid")]
    for how, at in (("first", 0), ("middle", len(rowids) // 2), ("last", -1)):
        yield f"{how} deleted", f"DELETE FROM {table} WHERE rowid = ?", rowids[at]
    copied = ", ".join("?" if is_key else name for name, _, is_key in columns)
    for how, key in (("before", -1), ("after", rowids[-1] + 1), ("far after", 2**40)):
        values = [key] if "?" in copied else []
        yield f"added {how}", f"INSERT INTO {table} SELECT {copied} FROM {table} LIMIT 1", *values


def changed_copy(log, folder, statement, *values):
    copy = folder / "copy.db"
    for file in folder.glob("copy.db*"):
        file.unlink()
    shutil.copy(log.store, copy)
    with contextlib.closing(sqlite3.connect(copy, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute(statement, values)
    return copy


@pytest.mark.parametrize("group", ["seals", "others"])
def test_changed_rows(rich, group, tmp_path):
    packed = rich.sql("SELECT 1 FROM sqlite_master WHERE name = 'blocks'")
    others = ["blocks", "redactions"] if packed else ["records", "redactions", "key_paths", "keys", "tail"]
    for table in ["seals"] if group == "seals" else others:
        for name, *change in changes(rich, table):
            report, verdict = both(rich, changed_copy(rich, tmp_path, *change))
            assert (report["verdict"], verdict.verdict) == ("tampered", "tampered"), f"{table}: {name}"


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("ANALYZE", "intact"),
        ("INSERT INTO attestations VALUES (1, 'not read without a witness')", "intact"),
        ("CREATE INDEX by_period ON seals (period)", "tampered"),
        ("CREATE TABLE sqlitex (a)", "tampered"),
    ],
)
def test_other_changes(rich, statement, expected, tmp_path):
    report, verdict = both(rich, changed_copy(rich, tmp_path, statement))
    assert (report["verdict"], verdict.verdict) == (expected, expected)
