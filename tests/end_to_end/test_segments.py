"""Segments, through every command that reads a store, and with all else that a log goes through."""

import contextlib
import json
import os
import random
import shutil
import sqlite3
import sys

import pytest
import zstandard

from golden import GOLDEN, json_lines, narrowed, unpack
from harness import ROOT, run

sys.path.append(str(ROOT / "tests"))
from second_verifier.encoding import varint
from second_verifier.segments import TITLE, content_of, expand
from second_verifier.store import Store

LINES = [
    b'<165>1 2026-03-04T10:15:02.5Z web1 app 311 ID47 [origin ip="192.0.2.1"] every field',
    b"<13>Mar  4 10:15:02 web1 sshd[7]: password Zq8#vK2p",
    b"<0>1 1969-12-31T23:59:59Z - - - - - before the epoch",
    b"no header, and not UTF-8: \xff\x00\xfe",
]


def export(out, *arguments, exits=0):
    run("ratchetlog", "export", *arguments, "--layout", "segment", "--out", out, exits=exits)
    return out


def write_periods(log, periods=3, lines=LINES):
    daemon = log.start("tcp", "udp")
    for _ in range(periods):
        daemon.send_lines(lines)
        daemon.send_datagrams("udp", [b"<13>Mar  4 10:15:02 web1 app: two\nlines\n"])
        log.evolve()
    daemon.stop()


def cut_into_segments(log, folder, size):
    """In subfolders, and with names that are not in the order of the log."""
    for first in range(0, log.verify()["records"], size):
        (folder / str(first % 2)).mkdir(parents=True, exist_ok=True)
        export(folder / f"{first % 2}/{first}.seg", log.store, "--seq", f"{first}..{first + size - 1}")
    return folder


def chunk_offsets(file):
    index = content_of(file[-4 - int.from_bytes(file[-4:]) : -4])
    for _ in range(2 * index.varint()):
        index.sized()
    offsets = [len(TITLE)]
    while index.left():
        offsets.append(offsets[-1] + sum([index.varint() for _ in range(7)][5:]))
    return offsets[:-1]


def kinds(report):
    return {finding["kind"] for finding in report["findings"]}


@pytest.mark.parametrize(
    "lines", [LINES, LINES * 200, [b"the same" * 7000] * 20], ids=["quiet", "busy", "padded"]
)
def test_by_its_specification_a_segment_expands_to_the_rows_of_its_store(new_log, officer, tmp_path, lines):
    log = new_log("log", "--layout", "packed", "--officer-key", officer.public)
    write_periods(log, 1, lines)
    log.ctl("redact", officer.order(log, log.messages("-n", 4)[0]["seq"]))
    log.ctl("rekey")
    write_periods(log, 1)
    segment, store = expand(export(tmp_path / "all.seg", log.store).read_bytes()), Store(log.store)

    assert (segment.records, segment.redactions) == (store.records, store.redactions)
    assert segment.keys == [(row["file"], row["handover"] or b"") for row in store.keys]
    for ours, row in zip(segment.seals, store.seals, strict=True):
        whole = {name: value for name, value in row.items() if name != "key_path_used"}
        assert {name: ours[name] for name in whole} == whole | {"signature": store.signature(row)}


@pytest.mark.parametrize("case", ["packed", "shipped", "attested"])
def test_the_golden_segments_hold_what_their_logs_do(case, tmp_path):
    log, file = unpack(case, tmp_path), GOLDEN.parent / f"segments/{case}.seg"
    options = [word for key in log.folder.glob("public-*.key") for word in ("--key", key)]
    if case == "attested":
        options += ["--witness", tmp_path / "witness.txt", "--tsa-root", tmp_path / "tsa.pem"]
    recorded = json_lines((tmp_path / "records.jsonl").read_text())
    assert narrowed(log.show("--partial", *options, store=file), recorded) == recorded
    assert log.verify("--partial", *options, store=file)["attested"] == log.verify(*options)["attested"]


def test_the_golden_segment_of_one_large_batch_holds_what_its_log_does(tmp_path):
    log = unpack("packed", tmp_path)
    entries = log.show("--partial", store=GOLDEN.parent / "segments/large-batch.seg")
    recorded = json_lines((tmp_path / "records.jsonl").read_text())[entries[0]["seq"] :][: len(entries)]
    assert narrowed(entries, recorded) == recorded
    assert len(entries) > 100


def test_every_command_reads_a_folder_of_segments_as_it_reads_the_store(log, tmp_path):
    write_periods(log)
    folder = cut_into_segments(log, tmp_path / "segments", 5)
    key = ["--key", log.public_key]
    for command, *options in (
        ["show", *key, "--partial", "--output", "json"],
        ["show", *key, "--partial", "--reverse", "--lines", 7],
        ["show", *key, "--partial", "--seq", "9..13"],
        ["seals", *key],
        ["prove", "--seq", 8],
        ["checkpoint"],
        ["key"],
    ):
        expected = run("ratchetlog", command, log.store, *options).stdout
        assert run("ratchetlog", command, folder, *options).stdout == expected != ""

    assert log.verify("--partial", store=folder)["counts"] == log.verify()["counts"]
    assert kinds(log.verify(store=folder)) == {"truncated"}
    assert log.verify(folder, store=log.snapshot())["complete"]
    assert "5.seg" in run("ratchetlog", "report", folder, *key, "--partial", "--out", "-").stdout
    assert "none of the stores" in run("ratchetlog", "prove", folder, "--seq", 999, exits=2).stderr
    (tmp_path / "keys").mkdir()
    shutil.copy(log.public_key, tmp_path / "keys")
    member = json.loads(
        run("ratchetlog", "fleet", tmp_path / "segments", "--keys", tmp_path / "keys", "--json").stdout
    )
    assert (member["verdict"], member["records"]) == ("intact", log.verify()["records"])

    run("ratchetlog", "export", folder, "--layout", "rows", "--out", tmp_path / "back.db")
    for table in ("seals", "records", "keys"):
        assert log.sql(f"SELECT * FROM {table}", store=tmp_path / "back.db") == log.sql(
            f"SELECT * FROM {table}"
        )
    for name in ("1/5.seg", "0/10.seg"):  # Neighbours overlap by a batch.
        (folder / name).unlink()
    assert "missing" in kinds(log.verify("--partial", store=folder))


def test_a_folder_stands_for_the_stores_in_it(log, tmp_path):
    assert log.verify(store=log.folder)["complete"]
    (tmp_path / "empty").mkdir()
    assert "no store (*.db) or segment" in run("ratchetlog", "checkpoint", tmp_path / "empty", exits=2).stderr


def test_a_segment_cannot_stand_in_for_a_daemons_store(log, tmp_path):
    write_periods(log, 1)
    snapshot = log.snapshot()
    export(tmp_path / "log.db", log.store)
    assert kinds(log.verify(snapshot, store=tmp_path / "log.db")) == {"truncated"}


def test_damage_is_a_finding_and_spares_the_other_chunks(log, tmp_path):
    noise = random.Random(1)
    write_periods(log, 3, [noise.randbytes(250).hex().encode() * 100 for _ in range(45)])
    records = log.verify()["records"]
    file = export(tmp_path / "all.seg", log.store)
    honest = file.read_bytes()
    *_, last = chunks = chunk_offsets(honest)
    assert len(chunks) >= 3
    file.write_bytes(honest[: chunks[1]] + bytes(100) + honest[chunks[1] + 100 :])

    report = log.verify("--partial", store=file)
    assert report["verdict"] == "tampered"
    assert 0 < report["counts"]["trusted"] < records
    for seq in (3, records - 2):
        assert (
            run("ratchetlog", "prove", file, "--seq", seq).stdout
            == run("ratchetlog", "prove", log.store, "--seq", seq).stdout
        )
    assert not export(tmp_path / "copy.seg", file, exits=1).exists()

    for doctored, words in (
        (honest[:last], "cut short"),
        (b"R" + honest[1:], "first line"),
        (honest + b"\0", "index"),
    ):
        file.write_bytes(doctored)
        assert words in log.verify("--partial", store=file)["findings"][0]["message"]
    file.write_bytes(honest.replace(b"segment 1", b"segment 2", 1))
    assert "upgrade" in run("ratchetlog", "verify", file, "--key", log.public_key, exits=2).stderr


def test_archives_are_segments_if_the_setting_says_so(new_log, tmp_path):
    log = new_log("log", "--min-retention", "0s")
    archive = tmp_path / "archive"
    write_periods(log)
    log.ctl("rekey", "--fresh", "--min-retention", "0s")
    write_periods(log)
    keys = [word for key in log.folder.glob("public-*.key") for word in ("--key", key)]
    sent = log.messages(*keys)
    for layout in ("segment", "packed"):
        daemon = log.start(
            settings={"store.retention": "0s", "store.archive": archive, "store.archive_layout": layout}
        )
        log.ctl("prune")
        daemon.stop()
    assert {file.suffix for file in archive.iterdir()} == {".seg", ".db"}
    assert (log.messages(*keys), log.messages(archive, *keys)) == ([], sent)
    assert log.verify(archive, *keys, "--records-since", "-1h")["complete"]

    # What is left of a pruned log makes a segment too, with or without the archives.
    assert log.verify(*keys, "--partial", store=export(tmp_path / "pruned.seg", log.store))["holes"]
    assert log.messages(*keys, "--partial", store=export(tmp_path / "joined.seg", log.store, archive)) == sent

    held = {file: log.show(*keys, "--partial", store=file) for file in archive.glob("*.seg")}
    longest = max(held, key=lambda file: len(held[file]))
    export(tmp_path / "trimmed.seg", longest, "--seq", f"{held[longest][-1]['seq']}..").replace(longest)
    assert "missing" in kinds(log.verify(archive, *keys))
    refusal = run(
        "ratchetlogd", "--check-config", "--dir", "x", "--set", "store.archive_layout=rows", exits=None
    )
    assert "give packed or segment" in refusal.stderr


@pytest.mark.parametrize("lines", [LINES, LINES + [b"filler"] * 500], ids=["quiet", "busy"])
def test_redacting_rewrites_a_segment(new_log, officer, tmp_path, lines):
    log = new_log("log", "--officer-key", officer.public)
    write_periods(log, 1, lines)
    seq = log.messages("--grep", "password")[0]["seq"]
    file = export(tmp_path / "all.seg", log.store)
    file.chmod(0o440 if os.geteuid() == 0 else 0o600)
    honest, mode = file.read_bytes(), file.stat().st_mode
    (tmp_path / "link.seg").symlink_to(file)
    redacting = [
        "redact",
        officer.order(log, seq),
        "--store",
        tmp_path / "link.seg",
        "--log-key",
        log.public_key,
    ]

    log.ctl("hold", "case 17")
    assert "legal hold" in log.ctl(*redacting, exits=1).stderr
    log.ctl("release")
    (tmp_path / "twin").hardlink_to(file)
    assert "hard links" in log.ctl(*redacting, exits=1).stderr
    (tmp_path / "twin").unlink()
    assert (file.read_bytes(), list(tmp_path.glob("*.partial"))) == (honest, [])

    assert "is redacted" in log.ctl(*redacting).stdout
    assert "already" in log.ctl(*redacting).stdout
    assert (file.stat().st_mode, len(log.events("redacted"))) == (mode, 1)
    assert expand(file.read_bytes()).records.keys() == expand(honest).records.keys() - {seq}
    report = log.verify("--partial", store=file)
    assert (report["verdict"], [each["seq"] for each in report["redactions"]]) == ("intact", [seq])
    assert log.verify("--partial", store=export(tmp_path / "merged.seg", log.store, file))["redacted"] == 1


def test_a_full_disk_leaves_no_half_segment(new_disk, new_log, officer):
    disk = new_disk("disk", 8)
    log = new_log("log", "--min-retention", "0s", "--officer-key", officer.public)
    write_periods(log, 1)
    file = export(disk.folder / "all.seg", log.store)
    honest, order = file.read_bytes(), officer.order(log, log.messages()[1]["seq"])
    disk.fill()
    before = set(disk.folder.iterdir())

    assert "No space" in run("ratchetlog", "export", file, "--out", disk.folder / "more.seg", exits=2).stderr
    assert (
        "No space" in log.ctl("redact", order, "--store", file, "--log-key", log.public_key, exits=1).stderr
    )
    log.start(
        settings={"store.retention": "0s", "store.archive": disk.folder, "store.archive_layout": "segment"}
    )
    assert "No space" in log.ctl("prune", exits=1).stderr
    assert (file.read_bytes(), log.events("redacted"), log.verify()["prunes"]) == (honest, [], [])
    assert {path for path in disk.folder.iterdir() if path.suffix != ".partial"} == before

    disk.free()
    log.ctl("prune")
    assert log.verify(*disk.folder.glob("*.seg"))["holes"] == []


def test_a_wal_beside_a_damaged_segment_does_not_stand_in_for_it(log, tmp_path):
    write_periods(log, 1)
    segment = export(tmp_path / "all.seg", log.store)
    with (
        contextlib.closing(sqlite3.connect(log.snapshot())) as honest,
        contextlib.closing(sqlite3.connect(tmp_path / "other.db")) as other,
    ):
        other.executescript("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")
        honest.backup(other)
        shutil.copy(tmp_path / "other.db-wal", f"{segment}-wal")
    assert log.verify("--partial", store=segment)["verdict"] == "intact"
    segment.write_bytes(segment.read_bytes()[:-9])
    assert kinds(log.verify("--partial", store=segment)) == {"schema"}


def test_a_seal_that_no_segment_can_hold_is_kept_as_damage(new_log, tmp_path):
    log = new_log("log", "--min-retention", "0s")
    write_periods(log)
    log.sql("UPDATE seals SET first_seq = first_seq - 1 WHERE number = 3")
    archive = tmp_path / "archive"
    log.start(settings={"store.retention": "0s", "store.archive": archive, "store.archive_layout": "segment"})
    log.ctl("prune", "--keep-damaged")
    assert len(list(archive.glob("*.damaged.db"))) == 1


def test_a_doctored_record_is_proved_from_another_store_or_not_at_all(log, tmp_path):
    log.ctl("import", "-", stdin=b"accepted\n")
    seq = log.messages()[0]["seq"]
    file = export(tmp_path / "all.seg", log.store).read_bytes()
    index_at = len(file) - 4 - int.from_bytes(file[-4:])
    index = content_of(file[index_at:-4]).rest()
    reader = content_of(file[index_at:-4])
    for _ in range(2 * reader.varint()):
        reader.sized()
    *_, seals_size, records_size = (reader.varint() for _ in range(7))

    pack = zstandard.ZstdCompressor(write_checksum=True).compress
    records_at = len(TITLE) + seals_size
    records = pack(content_of(file[records_at:index_at]).rest().replace(b"accepted", b"rejected"))
    index = pack(index.removesuffix(varint(records_size)) + varint(len(records)))
    doctored = tmp_path / "doctored.seg"
    doctored.write_bytes(file[:records_at] + records + index + len(index).to_bytes(4))

    assert "not as it was sealed" in run("ratchetlog", "prove", doctored, "--seq", seq, exits=2).stderr
    (tmp_path / "proof").write_text(run("ratchetlog", "prove", doctored, log.store, "--seq", seq).stdout)
    assert "accepted" in run("ratchetlog", "check", tmp_path / "proof", "--key", log.public_key).stdout
