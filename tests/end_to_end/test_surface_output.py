"""The released names that programs print only in some state. Each test brings those states about."""

import os
import re
import socket
import subprocess

import pytest

from attesters import toml_tables
from devices import LISTENER, Model, arbitrate, ask, edit_roster, impostor_of
from golden import GOLDEN, json_lines, unpack
from harness import BUILD, PATIENCE, PROGRAMS, ROOT, run, wait_for
from surface import assert_subject_kept, members_of, released

pytestmark = pytest.mark.repetitive

# These take a broker, a journal, a file system of their own or a clock that jumps. The test that is named
# brings each about, and expects it by its name.
EVENTS_TESTED_ELSEWHERE = {
    "clock-stepped": "unit/sealing/pacer_test.cpp",
    "deadline-missed": "unit/sealing/pacer_test.cpp",
    "file-gap": "end_to_end/test_followed_files.py",
    "forward-error": "end_to_end/test_forward_http.py",
    "input-error": "end_to_end/test_journal_local.py",
    "intake-paused": "end_to_end/test_full_disk.py",
    "intake-resumed": "end_to_end/test_full_disk.py",
    "journal-gap": "end_to_end/test_journal.py",
    "kafka-gap": "end_to_end/test_kafka_gaps.py",
    "kafka-rewound": "end_to_end/test_kafka.py",
    "key-encrypted": "end_to_end/test_encrypted_keys.py",
    "mask-failed": "end_to_end/test_masking.py",
    "old-keys-kept": "end_to_end/test_full_disk.py",
    "publish-resumed": "end_to_end/test_witnesses.py",
    "ship-credential": "end_to_end/test_surface_destinations.py",
    "ship-error": "end_to_end/test_ship_bucket.py",
    "submission-key-failed": "end_to_end/test_encrypted_keys.py",
    "wal-blocked": "end_to_end/test_full_disk.py",
    "wal-emptied": "end_to_end/test_full_disk.py",
    "witness-fork": "end_to_end/test_witnesses.py",
}


@pytest.fixture
def in_golden(tmp_path, monkeypatch):
    """in_golden("rows", "verify log/log.db --json", "DELETE ...") is the JSON, after that change."""

    def output(case, command, change=None):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        log = unpack(case, folder, GOLDEN if (GOLDEN / case).exists() else GOLDEN.parent)
        monkeypatch.chdir(folder)
        if change:
            log.sql(change)
        keys = [word for key in sorted(log.folder.glob("public*.key")) for word in ("--key", key)]
        return json_lines(
            run("ratchetlog", *command.split(), *keys * ("--key" not in command), exits=None).stdout
        )

    return output


def test_findings_and_the_members_of_a_verdict(in_golden):
    verify = "verify log/log.db --json"
    witnessed = f"{verify} --witness witness.txt --tsa-root tsa.pem"
    causes = [
        ("rows", verify, "UPDATE records SET priority = 0 WHERE seq = 40"),
        ("rows", verify, "DELETE FROM records WHERE seq = 40"),
        ("rows", verify, "UPDATE records SET seq = 9999 WHERE seq = 40"),
        ("rows", verify, "UPDATE seals SET sealed_at = 0 WHERE kind = 'closing' AND period = 6"),
        ("rows", verify, "DELETE FROM tail"),
        ("rows", verify, "CREATE TABLE more (x)"),
        ("rows", f"{verify} --key log/public.key"),
        ("rows", f"{verify} --min-retention 100y"),
        ("rows", f"{verify} --not-before 2025-01-01T00:00:00Z"),
        (
            "rows",
            f"{verify} --compromised-at 2024-05-01T12:00:01Z --compromised-period 9 --accept {'0' * 64}",
        ),
        ("rows", f"{verify} --compromised-at 2024-05-02T00:00:00Z"),
        ("restored", f"{verify} --checkpoint lost.checkpoint"),
        ("crashed", verify),
        ("attested", witnessed),
        ("attested", f"{witnessed} --require-vouched", "DELETE FROM attestations"),
        ("step-keys", "verify cut.db --json"),
    ]
    reports = [report for cause in causes for report in in_golden(*cause)]
    assert_subject_kept(
        "words", "findings", {each["kind"] for report in reports for each in report["findings"]}
    )
    assert_subject_kept("words", "verdicts", {report["verdict"] for report in reports})
    assert_subject_kept("members", "verify", members_of(reports))


def test_the_members_of_entries_seals_and_fleets(in_golden):
    entries = in_golden("rows", "show log --output json") + in_golden(
        "rows", "show archive --partial --output json"
    )
    assert_subject_kept("members", "show", members_of(entries))
    seals = in_golden("rows", "seals log --json") + in_golden("restored", "seals log --json")
    assert_subject_kept("members", "seals", members_of(seals))
    fleet = in_golden("shipped", "fleet mirror --keys keys --json") + in_golden(
        "shipped", "fleet pieces --keys keys --json"
    )
    assert_subject_kept("members", "fleet", members_of(fleet))


def test_the_names_of_context_and_of_counts(in_golden):
    assert_subject_kept(
        "members", "show context", members_of(in_golden("rows", "show log --seq 40 -C 1 -o json"))
    )
    for name in released("words")["counts"]:
        # Any other name is taken for a field, which no entry has.
        rows = in_golden("rows", f"show log --count-by {name} -o json")
        assert any(row[name] is not None and row["count"] > 0 for row in rows), name


def test_the_columns_and_functions_of_sql(log):
    def ask(query):
        return json_lines(
            run("ratchetlog", "sql", log.store, "--key", log.public_key, "-o", "json", query).stdout
        )

    [row] = ask("SELECT * FROM entries LIMIT 1")
    assert_subject_kept("sql", "entries", (f"{number}:{name}" for number, name in enumerate(row, 1)))
    functions = (word.split("/") for word in released("sql")["functions"])
    calls = (f"{name}({', '.join(['message'] * int(count))})" for name, count in functions)
    assert ask(f"SELECT {', '.join(calls)} FROM entries LIMIT 0") == []


def test_rulings_and_their_members(new_log):
    log = new_log("log", "--min-retention", "0s")
    device = Model(log, "meter").enrol()
    address = log.start(LISTENER).address("saots")
    honest = [device.send(address, counter, b"reading") for counter in range(2)]
    rulings = [
        arbitrate(log, honest[0]),
        arbitrate(log, honest[0], "--enrolment", device.enrolment()),
        arbitrate(log, honest[0], "--compromised-period", 0),
        arbitrate(new_log("other"), honest[0]),
    ]
    ask(address, device.request(1, b"another reading"))
    rulings.append(arbitrate(log, honest[1]))
    log.daemons[-1].stop()

    impostor = impostor_of(device)
    edit_roster(log, f"next-key={device.key(2).hex()}", f"next-key={impostor.key(2).hex()}")
    rulings.append(arbitrate(log, impostor.send(log.start(LISTENER).address("saots"), 2, b"I confess")))
    log.daemons[-1].stop()

    pump = Model(log, "pump").enrol()
    address = log.start(LISTENER, settings={"store.retention": "0s"}).address("saots")
    pump.send(address, 0, b"reading")
    log.evolve()
    log.ctl("prune")
    log.daemons[-1].stop()
    rulings.append(arbitrate(log, pump.send(log.start(LISTENER).address("saots"), 1, b"reading")))

    words = {ruling["verdict"] for ruling in rulings} | {
        ruling["chain"]["rests_on"] for ruling in rulings if ruling["chain"]
    }
    assert_subject_kept("words", "rulings", words)
    assert_subject_kept("members", "arbitrate", members_of(rulings))


@pytest.fixture
def nobody():
    """An address on loopback that refuses connections."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{deaf.getsockname()[1]}"


def test_events(new_log, officer, nobody, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    log = new_log("log", "--min-retention", "1s", "--officer-key", officer.public)
    archive, config = tmp_path / "archive", tmp_path / "ratchetlog.toml"
    backup = log.snapshot()
    log.ctl("import", "-", stdin=b"lost with the store\n")
    backup.replace(log.store)
    log.secret_key.chmod(0o644)
    log.ctl("import", "-", stdin=b"a password\n")
    log.ctl("redact", officer.order(log, log.messages(exits=1)[0]["seq"]))
    log.ctl("rekey")
    for name in ("meter", "pump"):
        Model(log, name).enrol()
    log.ctl("device", "revoke", "pump")
    log.start().kill()
    (log.folder / "devices").unlink()

    def seen():
        stores = [log.store, *archive.glob("*.db")]
        shown = run(
            "ratchetlog",
            "show",
            *stores,
            "--key",
            log.public_key,
            "--transport",
            "self",
            "-o",
            "json",
            exits=None,
        )
        return {event["msgid"] for event in json_lines(shown.stdout)}

    def reload(text, exits=0):
        config.write_text(text)
        log.ctl("reload", exits=exits)

    witness = (GOLDEN / "attested/witness.txt").read_text().strip()
    config.write_text(f'kafka.brokers = ["{nobody}"]\nkafka.input.topics = ["in"]\n')
    daemon = log.start(
        "tcp://127.0.0.1:0?allow=127.0.0.2/32",
        "udp://127.0.0.1:0?allow=127.0.0.2/32",
        arguments=["--config", config],
        settings={
            "store.archive": archive,
            "publish.witnesses": toml_tables({"url": f"http://{nobody}", "key": witness}),
            "publish.prune_hold": "0s",
        },
    )
    with socket.create_connection(daemon.address("tcp")) as stranger:
        assert stranger.recv(1) == b""
    daemon.send_datagrams("udp", [b"from a stranger"])
    log.ctl("device", "list")
    log.ctl("hold", "case 17")
    reload("no such = setting", exits=1)
    reload('store.retention = "0s"')
    log.ctl("prune", exits=1)
    log.ctl("release")

    expected = released("words")["events"] - EVENTS_TESTED_ELSEWHERE.keys() - {"memory-unlocked"}

    def all_came():
        log.evolve()
        log.ctl("prune", exits=None)
        return expected <= seen() or None

    try:
        wait_for(all_came, "every event", seconds=20, pause=0.3)
    finally:
        assert not expected - seen(), "this was released, and must stay"


@pytest.fixture(scope="module")
def sources():
    return "".join(
        file.read_text() for name in ("daemon", "schema") for file in (ROOT / name).rglob("*.[ch]pp")
    )


@pytest.mark.parametrize(("event", "test"), EVENTS_TESTED_ELSEWHERE.items())
def test_an_event_that_is_hard_to_bring_about_is_named_by_the_daemon_and_expected_by_its_test(
    event, test, sources
):
    assert f'"{event}"' in (ROOT / "tests" / test).read_text()
    assert f'"{event}"' in sources


def test_the_names_that_no_test_brings_about_are_still_in_the_sources(sources):
    assert_subject_kept("words", "rare", re.findall(r'"([a-z_-]+)\\?"', sources))


def test_the_notices_of_forwarding_are_expected_by_their_tests():
    expected = (ROOT / "tests/end_to_end/test_forward_http.py").read_text()
    assert_subject_kept("words", "notices", re.findall(r'"(notice-\w+)"', expected))


@pytest.mark.skipif("sanitized" in BUILD.name, reason="under a sanitizer, locking memory never fails")
def test_the_event_of_memory_that_cannot_be_locked(log):
    without_privilege = ["setpriv", "--bounding-set", "-ipc_lock"] if os.geteuid() == 0 else []
    run(
        "prlimit",
        "--memlock=0",
        *without_privilege,
        PROGRAMS["ratchetlogctl"],
        "import",
        "--dir",
        log.folder,
        "-",
        stdin=b"a line\n",
    )
    assert log.events("memory-unlocked")


def test_a_mirrors_metrics_alarms_and_refusals(nobody, tmp_path):
    unpack("shipped", tmp_path)
    file = tmp_path / "mirror.prom"
    options = [
        "--brokers",
        nobody,
        "--topic",
        "sealed",
        "--keys",
        tmp_path / "keys",
        "--out",
        tmp_path / "mirror",
    ]
    with subprocess.Popen([PROGRAMS["ratchetlogctl"], "mirror", *options, "--metrics-file", file]) as mirror:
        try:
            page = wait_for(lambda: file.exists() and file.read_text(), "the metrics")
        finally:
            mirror.kill()
    assert_subject_kept(
        "words", "mirror metrics", re.findall(r"^# TYPE ratchetlog_mirror_(\w+) ", page, re.M)
    )
    assert_subject_kept("words", "mirror alarms", re.findall(r'_alarms\{kind="(.*?)"', page))
    assert_subject_kept("words", "mirror refusals", re.findall(r'_refused_total\{cause="(.*?)"', page))


def test_the_environment(log, tmp_path, monkeypatch):
    script = tmp_path / "keep"
    script.write_text(f"#!/bin/sh\nenv > {tmp_path}/environment\ncat > /dev/null\n")
    script.chmod(0o755)
    log.start(settings={"publish.command": script}).stop()
    names = {line.split("=")[0] for line in (tmp_path / "environment").read_text().splitlines()}

    monkeypatch.setenv("RATCHETLOG_PAGER", f"tee {tmp_path}/paged")
    ours, terminal = os.openpty()
    command = [PROGRAMS["ratchetlog"], "show", log.store, "--key", log.public_key, "--lines", "1"]
    subprocess.run(command, stdout=terminal, stderr=terminal, check=True, timeout=PATIENCE)
    for end in (ours, terminal):
        os.close(end)
    assert_subject_kept("words", "environment", names | {"RATCHETLOG_PAGER" for _ in tmp_path.glob("paged")})
