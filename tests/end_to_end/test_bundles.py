"""`bundle`, and `check` of what it makes."""

import contextlib
import hashlib
import re

import pytest

from attesters import OpensslAuthority, Server
from bundles import GOLDEN_BUNDLES, check, content_of, key_options, save
from golden import GOLDEN, json_lines, narrowed, unpack
from harness import run, wait_for

ATTESTED = GOLDEN / "attested"
GOLDEN_HASHES = {"attested.bundle": "96d4902103e47c69", "rows.bundle": "fcfd0b0d48b04ec7"}
PARTIES = ["--witness", ATTESTED / "witness.txt", "--tsa-root", ATTESTED / "tsa.pem"]


def bundle(out, stores, keys, *options, exits=0):
    return run("ratchetlog", "bundle", *stores, *key_options(keys), *options, "--out", out, exits=exits)


def records_in(file, keys, *options, exits=0):
    return json_lines(check(file, keys, "--output", "json", *options, exits=exits).stdout)


def fill(log, count=200):
    log.ctl(
        "import",
        "-",
        stdin="".join(f"{'wanted' if n % 7 == 0 else 'private'} {n}\n" for n in range(count)).encode(),
    )


@pytest.mark.parametrize("layout", ["rows", "packed", "segment"])
def test_it_holds_just_the_chosen_records(new_log, tmp_path, layout):
    log = new_log("log", "--layout", layout.replace("segment", "packed"))
    fill(log)
    log.ctl("rekey")
    fill(log)
    store, out = log.store, tmp_path / "evidence.bundle"
    if layout == "segment":
        run("ratchetlog", "export", log.store, "--layout", "segment", "--out", store := tmp_path / "log.seg")
    done = bundle(out, [store], [log.public_key], "--partial", "--word", "wanted", "--note", "Case 7\x1b[2J")
    assert "holds 58 records" in done.stdout

    assert records_in(out, [log.public_key]) == log.show("--word", "wanted")
    assert b"private" not in content_of(out)
    said = check(out, [log.public_key]).stdout
    assert "does not show that there are no others" in said
    assert "nothing vouches for: Case 7\\x1b[2J" in said
    one_proof = run("ratchetlog", "prove", store, "--seq", log.messages()[-1]["seq"]).stdout
    assert out.stat().st_size < 58 * len(one_proof) / 4


def test_several_logs_go_into_one(new_log, tmp_path):
    logs, out = [new_log(name, "--name", name) for name in ("one", "two")], tmp_path / "evidence.bundle"
    for log in logs:
        fill(log, 10)
    keys = [log.public_key for log in logs]
    bundle(out, [log.store for log in logs], keys, "--word", "wanted", "-n", 3)
    assert [(each["log"], each["message"]) for each in records_in(out, keys)] == [
        ("one", "wanted 7"),
        ("two", "wanted 0"),
        ("two", "wanted 7"),
    ]
    assert "is of another log" in check(out, keys[:1], exits=1).stderr


def test_what_cannot_be_proved_is_left_out_and_said(log, tmp_path):
    fill(log, 30)
    out, keys = tmp_path / "evidence.bundle", [log.public_key]
    assert "was not written" in bundle(out, [log.store], keys, "--word", "absent", exits=2).stderr
    log.sql("UPDATE records SET raw = CAST('wanted 9' AS BLOB) WHERE raw = CAST('wanted 7' AS BLOB)")
    done = bundle(out, [log.store], keys, "--word", "wanted", exits=1)
    assert "tampered with or can no longer be proved: 1" in done.stderr
    assert [each["message"] for each in records_in(out, keys)] == [f"wanted {n}" for n in (0, 14, 21, 28)]
    assert "exists" in bundle(out, [log.store], keys, exits=2).stderr


@pytest.mark.parametrize("case", ["rows", "packed"])
def test_across_an_archive_a_redaction_a_handover_and_a_fresh_key(tmp_path, case):
    log, out = unpack(case, tmp_path), tmp_path / "evidence.bundle"
    stores, keys = [log.store, tmp_path / "archive"], sorted(log.folder.glob("public*.key"))
    assert "as they were redacted: 1" in bundle(out, stores, keys).stderr
    shown = json_lines(run("ratchetlog", "show", *stores, *key_options(keys), "--output", "json").stdout)
    assert records_in(out, keys) == [each for each in shown if not each.get("redacted")]
    assert "no key given vouches" in check(out, [log.public_key], exits=1).stderr

    last = shown[-1]["period"]
    trusts = {
        each["trust"]
        for each in records_in(out, keys, "--compromised-period", last, exits=3)
        if each["period"] == last
    }
    assert trusts == {"post-compromise"}


def test_attestations_date_the_records(tmp_path):
    log, out = unpack("attested", tmp_path), tmp_path / "evidence.bundle"
    keys = [log.public_key]
    assert "holds 7 records, 7 of them with attestations" in bundle(out, [log.store], keys).stdout
    assert "Not checked: its cosignatures or time stamps" in check(out, keys).stdout
    assert "vouched for 7 of them by 2026-12-25" in check(out, keys, *PARTIES, "--require-vouched").stdout

    for second in (57, 59, 61, 65):
        break_in = ["--compromised-at", f"2026-12-25T12:{2 + second // 60:02}:{second % 60:02}Z", *PARTIES]
        done = check(out, keys, "--output", "json", *break_in, exits=None)
        trusted = sum(each["trust"] == "trusted" for each in json_lines(done.stdout))
        assert (trusted, done.returncode) == (
            log.verify(*break_in)["counts"]["trusted"],
            0 if trusted == 7 else 3,
        )
    assert (
        "--witness or --tsa-root"
        in check(out, keys, "--compromised-at", "2026-12-25T12:03:05Z", exits=2).stderr
    )

    bundle(bare := tmp_path / "bare.bundle", [log.store], keys, "--no-attestations")
    assert (
        "not all of its records are vouched for"
        in check(bare, keys, *PARTIES, "--require-vouched", exits=1).stderr
    )

    content = content_of(out)
    at = content.index(b" witness.example ") + 50
    forged = save(
        tmp_path / "forged",
        "bundle",
        content[:at] + (b"B" if content[at] == 65 else b"A") + content[at + 1 :],
    )
    assert "does not match" in check(forged, keys, *PARTIES, exits=1).stderr


def test_a_stamp_is_carried_across_segments_and_with_the_bookmarks_that_it_covers(log, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    authority, file = OpensslAuthority(tmp_path / "tsa"), tmp_path / "app.log"
    daemon = log.start(f"file://{file}")
    for period in range(3):
        with file.open("a") as lines:
            lines.writelines(f"{'wanted' if n == 5 else 'private'} {period}\n" for n in range(11))
        log.evolve()
    daemon.stop()
    server = Server(authority.answer)
    try:
        daemon = log.start(settings=authority.setting(server.url))
        wait_for(lambda: log.sql("SELECT 1 FROM attestations"), "a stamp")
        daemon.stop()
    finally:
        server.close()

    (parts := tmp_path / "parts").mkdir()
    middle = log.messages()[11]["seq"]
    for name, seqs in (("a", f"0..{middle - 1}"), ("b", f"{middle}..")):
        run(
            "ratchetlog",
            "export",
            log.store,
            "--seq",
            seqs,
            "--layout",
            "segment",
            "--out",
            parts / f"{name}.seg",
        )
    bundle(out := tmp_path / "evidence.bundle", [parts], [log.public_key], "--partial", "--word", "wanted")
    assert "vouched for 3 of them" in check(out, [log.public_key], "--tsa-root", authority.root).stdout
    assert b"private" not in content_of(out)


def test_attestations_are_carried_across_segments_of_one_record(log, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    authority, parts = OpensslAuthority(tmp_path / "tsa"), tmp_path / "parts"
    with contextlib.closing(Server(authority.answer)) as server:
        daemon = log.start("tcp")
        for line in ("zero", "one", "two"):
            daemon.send_lines([line])
            log.flush()
        daemon.stop()
        daemon = log.start(settings=authority.setting(server.url))
        wait_for(lambda: log.status()["stamped_at"], "a stamp")
        daemon.stop()

    # One of these begins at an odd number, and so with the last leaf of a subtree.
    parts.mkdir()
    _, one, two = (entry["seq"] for entry in log.messages())
    for seqs in (f"0..{one - 1}", one, two, f"{two + 1}.."):
        run(
            "ratchetlog",
            "export",
            log.store,
            "--seq",
            seqs,
            "--layout",
            "segment",
            "--out",
            parts / f"{seqs}.seg",
        )
    for seq in (one - 1, one):
        bundle(out := tmp_path / f"{seq}.bundle", [parts], [log.public_key], "--partial", "--seq", seq)
        check(out, [log.public_key], "--tsa-root", authority.root, "--require-vouched")


def test_each_authority_gets_its_first_stamp_in(log, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    first, second = (OpensslAuthority(tmp_path / name) for name in ("first", "second"))
    fill(log, 1)
    for authority in (first, first, second):
        with contextlib.closing(Server(authority.answer)) as server:
            daemon = log.start(settings=authority.setting(server.url))
            wait_for(lambda: log.status()["stamped_at"], "a stamp")
            daemon.stop()

    bundle(out := tmp_path / "evidence.bundle", [log.store], [log.public_key], "--word", "wanted")
    check(out, [log.public_key], "--tsa-root", first.root, "--tsa-root", second.root, "--require-vouched")
    assert content_of(out).count(b" rfc3161 ") == 2
    assert re.search(
        r"1 record of log \S+ was sealed in period \d+, at ", check(out, [log.public_key]).stdout
    )


def test_a_damaged_closing_seal_costs_only_its_attestations(tmp_path):
    log, out = unpack("attested", tmp_path), tmp_path / "evidence.bundle"
    log.sql("UPDATE seals SET sealed_at = sealed_at + 1 WHERE number = (SELECT min(seal) FROM attestations)")
    assert "attestations left out" in bundle(out, [log.store], [log.public_key], exits=1).stderr
    assert len(records_in(out, [log.public_key], *PARTIES, "--require-vouched")) == 7


def test_the_golden_bundles_hold():
    hashes = {
        file.name: hashlib.sha256(file.read_bytes()).hexdigest()[:16]
        for file in GOLDEN_BUNDLES.glob("*.bundle")
    }
    assert hashes == GOLDEN_HASHES
    for case, options in (("rows", []), ("attested", [*PARTIES, "--require-vouched"])):
        keys = (GOLDEN / case / "log").glob("public*.key")
        recorded = json_lines((GOLDEN_BUNDLES / f"{case}.jsonl").read_text())
        assert narrowed(records_in(GOLDEN_BUNDLES / f"{case}.bundle", keys, *options), recorded) == recorded


def test_it_is_read_as_mail_delivers_it_and_a_later_format_is_named(tmp_path):
    text, keys = (GOLDEN_BUNDLES / "attested.bundle").read_text(), [ATTESTED / "log/public.key"]
    file = tmp_path / "mail.txt"
    file.write_text(f"Dear auditor,\n\n{text}\nThanks\n".replace("\n", "\r\n"), encoding="utf-16", newline="")
    assert len(records_in(file, keys)) == len(json_lines((GOLDEN_BUNDLES / "attested.jsonl").read_text()))
    file.write_text(text.replace("bundle 1", "bundle 2"))
    assert "upgrade" in check(file, keys, exits=2).stderr
    file.write_text(text[: len(text) // 2])
    assert "it is damaged" in check(file, keys, exits=1).stderr
