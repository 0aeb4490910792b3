"""The commands of an investigation, on several stores and on what people hand over.

tests/unit/incident has the cases that need a clock or a thief.
"""

import json
import shutil
import signal
import subprocess

import pytest

from harness import BUILD, PATIENCE, PROGRAMS, peak_memory, run, wait_for

pytestmark = pytest.mark.parametrize("layout", ["rows", "packed"])


def seal_lines(log, daemon, *lines):
    daemon.send_lines(f"<13>Mar  4 10:15:02 web1 app: {line}" for line in lines)
    log.flush()


def verify(log, *arguments):
    return json.loads(
        run("ratchetlog", "verify", *arguments, "--key", log.public_key, "--json", exits=None).stdout
    )


@pytest.mark.parametrize("edge", ["start", "end"])
def test_export_is_not_steered_by_changed_times(new_log, layout, tmp_path, edge):
    log = new_log("log", "--layout", layout)
    daemon = log.start("tcp")
    for number in range(9):
        seal_lines(log, daemon, number)
        log.evolve()
    daemon.stop()
    entries = log.messages()
    window = ["--since", entries[2]["received_at"], "--until", entries[6]["received_at"]]
    run("ratchetlog", "export", log.store, *window, "--out", tmp_path / "honest.db")
    assert log.messages("--partial", store=tmp_path / "honest.db") == entries[2:7]

    [(batch,)] = log.sql(
        "SELECT number FROM seals WHERE first_seq = ? AND count > 0",
        entries[2 if edge == "start" else 6]["seq"],
    )
    moved = ", ".join(f"{column} = {column} + 86400000000" for column in ("sealed_at", "earliest", "latest"))
    log.sql(f"UPDATE seals SET {moved} WHERE number BETWEEN ? AND ?", batch - 1, batch + 1)
    for key in ([], ["--key", log.public_key]):
        done = run("ratchetlog", "export", log.store, *window, *key, "--out", tmp_path / "short.db", exits=1)
        assert "nothing was written" in done.stderr
    assert not (tmp_path / "short.db").exists()


def test_export_does_not_drop_records_that_no_seal_covers(new_log, layout, tmp_path):
    log = new_log("log", "--layout", layout)
    daemon = log.start("tcp")
    seal_lines(log, daemon, "a")
    daemon.kill()
    log.sql("DELETE FROM seals WHERE number = (SELECT max(number) FROM seals)")
    assert (
        "no seal covers" in run("ratchetlog", "export", log.store, "--out", tmp_path / "1.db", exits=1).stderr
    )
    log.start().stop()
    assert (
        "no seal covers" in run("ratchetlog", "export", log.store, "--out", tmp_path / "1.db", exits=1).stderr
    )
    run("ratchetlog", "export", log.store, "--seq", "0", "--out", tmp_path / "1.db")


@pytest.mark.parametrize("cut", ["seq", "time"])
def test_slices_of_a_live_log_join(new_log, layout, tmp_path, cut):
    log = new_log("log", "--layout", layout)
    daemon = log.start("tcp")
    slices, start = [], ["--seq", "0.."]
    for number in range(3):
        seal_lines(log, daemon, number)
        slices.append(tmp_path / f"{number}.db")
        run("ratchetlog", "export", log.store, *start, "--out", slices[-1])
        last = log.show("--partial", store=slices[-1])[-1]
        start = ["--seq", f"{last['seq'] + 1}.."] if cut == "seq" else ["--since", last["received_at"]]
        for _ in range(2):
            log.evolve()
    report = verify(log, *slices, "--partial")
    assert (report["verdict"], report["records"]) == ("intact", len(log.show()))
    assert verify(log, *slices[::2], "--partial")["verdict"] == "tampered"


@pytest.mark.repetitive
def test_more_stores_than_open_files(new_log, layout, tmp_path):
    log = new_log("log", "--layout", layout)
    snapshot = log.snapshot()
    for folder in ("keys", "stores"):
        (tmp_path / folder).mkdir()
    shutil.copy(log.public_key, tmp_path / "keys")
    stores = [shutil.copy(snapshot, tmp_path / "stores" / f"{number}.db") for number in range(200)]
    limited = ["prlimit", "--nofile=128", PROGRAMS["ratchetlog"]]
    fleet = [*limited, "fleet", tmp_path / "stores", "--keys", tmp_path / "keys"]
    assert run(*fleet).stdout.startswith("intact")
    run(*limited, "export", *stores, "--out", tmp_path / "joined.db")
    log.sql("UPDATE seals SET sealed_at = 1 WHERE number = 0", store=stores[70])
    assert "/70.db" in run(*fleet, exits=1).stdout


def test_redacting_an_archive_obeys_the_hold_and_is_sealed(new_log, layout, officer, tmp_path):
    log = new_log("log", "--layout", layout, "--min-retention", "0s", "--officer-key", officer.public)
    log.ctl("import", "-", stdin=b"a password\n")
    order = officer.order(log, log.messages()[0]["seq"])
    daemon = log.start(settings={"store.retention": "0s", "store.archive": log.folder / "archive"})
    log.ctl("prune")
    daemon.stop()
    # The daemon may have begun to prune by itself, so there can be several.
    [archive] = (file for file in (log.folder / "archive").iterdir() if log.messages("--partial", store=file))
    elsewhere = shutil.copy(archive, tmp_path)
    redact = ["ratchetlogctl", "redact", order, "--log-key", log.public_key, "--store"]

    log.ctl("hold", "case 17")
    for folder in (["--dir", log.folder], []):
        assert "case 17" in run(*redact, archive, *folder, exits=1).stderr
    assert "another log" in run(*redact, archive, "--dir", new_log("other").folder, exits=1).stderr
    assert log.messages("--partial", store=archive)[0]["message"] == "a password"
    assert not log.events("redacted")

    log.ctl("release")
    run(*redact, archive, "--dir", log.folder)
    assert log.verify("--partial", store=archive)["redacted"] == 1
    [event] = log.events("redacted")
    assert archive.name in event["message"]
    assert "no legal hold was checked" in run(*redact, elsewhere).stderr


def test_damage_is_archived_on_request(new_log, layout, tmp_path):
    log = new_log("log", "--layout", layout, "--min-retention", "0s")
    log.sql("UPDATE records SET priority = 0" if layout == "rows" else "UPDATE blocks SET content = x'00'")
    daemon = log.start(settings={"store.retention": "0s", "store.archive": tmp_path / "archive"})
    assert "--keep-damaged" in log.ctl("prune", exits=1).stderr
    assert "with their damage" in log.ctl("prune", "--keep-damaged").stdout
    daemon.stop()
    assert log.verify()["verdict"] == "intact"
    report = verify(log, log.store, *(tmp_path / "archive").iterdir())
    assert [(finding["kind"], finding["first_seq"]) for finding in report["findings"]] == [("altered", 0)]


def test_a_prune_while_show_follows_is_in_time(new_log, layout):
    log = new_log("log", "--layout", layout, "--min-retention", "0s")
    daemon = log.start("tcp", settings={"store.retention": "0s"})
    command = [PROGRAMS["ratchetlog"], "show", log.store, "--key", log.public_key, "-f"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as show:
        try:
            assert show.stdout.readline()
            seal_lines(log, daemon, "soon gone")
            log.evolve()
            wait_for(
                lambda: log.ctl("prune") and not log.sql("SELECT 1 FROM seals WHERE kind = 'messages'"),
                "the prune",
            )
            seal_lines(log, daemon, "after the prune")
            assert any("after the prune" in line for line in show.stdout)
        finally:
            show.send_signal(signal.SIGINT)
        errors = show.communicate(timeout=PATIENCE)[1]
    assert show.returncode == 0, errors


def test_imported_lines_are_told_from_live_ones(new_log, layout, tmp_path):
    log = new_log("log", "--layout", layout)
    daemon = log.start("tcp")
    seal_lines(log, daemon, "live")
    (tmp_path / "old.log").write_text("Mar  4 10:15:02 web1 app: old\n")
    log.ctl("import", tmp_path / "old.log")
    daemon.stop()

    before, _, after = log.show()[-4:-1]
    assert (before["msgid"], after["msgid"]) == ("import-started", "imported")
    assert f"1 line from {tmp_path}/old.log" in after["message"]
    shown = run("ratchetlog", "show", log.store, "--key", log.public_key, "--app", "app").stdout.splitlines()
    assert [line.startswith("[imported] ") for line in shown] == [False, True]
    for entry in log.messages():
        (tmp_path / "proof").write_text(run("ratchetlog", "prove", log.store, "--seq", entry["seq"]).stdout)
        checked = run("ratchetlog", "check", tmp_path / "proof", "--key", log.public_key).stdout
        assert ("imported from a file" in checked) == (entry["message"] == "old")
    exposed = ["--key", log.public_key, "--compromised-period", 0, "--out", "-"]
    assert (
        run("ratchetlog", "report", log.store, *exposed, exits=3).stdout.count("<span class=tag>imported")
        == 1
    )


def test_no_sender_prints_like_the_daemon(new_log, layout):
    log = new_log("log", "--layout", layout)
    daemon = log.start("tcp")
    hosts = ["\u200b", "\u00a0", "\u2800", "\u3164", "\u2060\ufeff", "\u0301"]
    daemon.send_lines(f"<13>1 2026-03-04T10:15:02Z {host} ratchetlogd - - - stopped" for host in hosts)
    daemon.stop()
    shown = run(
        "ratchetlog", "show", log.store, "--key", log.public_key, "-g", "stopped$"
    ).stdout.splitlines()
    *senders, own = shown[-len(hosts) - 1 :]
    assert own.split(" ")[2] == ""
    assert [line.split(" ")[2][:1] in ('"', "-") for line in senders] == [True] * len(hosts)


def test_two_logs_with_both_keys_are_a_usage_error(new_log, layout):
    one, other = (new_log(name, "--layout", layout) for name in ("one", "other"))
    command = ["ratchetlog", "verify", one.store, other.store, "--key", one.public_key]
    assert "one log at a time" in run(*command, "--key", other.public_key, exits=2).stderr
    assert "wrong-key" in run(*command, exits=1).stdout


def test_a_proof_may_come_in_a_mail(new_log, layout, tmp_path):
    log = new_log("log", "--layout", layout)
    proof = run("ratchetlog", "prove", log.store, "--seq", 0).stdout
    file = tmp_path / "mail.txt"

    def check(text, exits=0):
        file.write_text(text)
        return run("ratchetlog", "check", file, "--key", log.public_key, exits=exits)

    clean = check(proof).stdout
    for closing in ("\nBest regards,\nThe admins\n", "Thanks\nBest\n\n-- \nSent from my phone\n"):
        assert check(f"Hello,\n\nhere it is:\n{proof}{closing}").stdout == clean
        lines = proof.splitlines(keepends=True)
        check("".join(lines[:3] + lines[4:]) + closing, exits=1)
    assert "more than one proof" in check(proof + proof, exits=2).stderr


@pytest.mark.repetitive
def test_many_lines_from_the_end_take_little_memory(new_log, layout, tmp_path):
    log = new_log("log", "--layout", layout)
    count = 30_000
    log.ctl("import", "-", stdin=b"".join(b"%d %s\n" % (number, b"x" * 4000) for number in range(count)))
    show = [
        PROGRAMS["ratchetlog"],
        "show",
        log.store,
        "--key",
        log.public_key,
        "--transport",
        "file",
        "-o",
        "raw",
    ]
    with subprocess.Popen([*show, "-n", str(count - 5)], stdout=subprocess.PIPE) as process:
        numbers = [int(process.stdout.readline().split()[0]) for _ in range(count - 1000)]
        assert "sanitized" in BUILD.name or peak_memory(process.pid) < 100 << 20
        numbers += [int(line.split()[0]) for line in process.stdout]
    assert (process.returncode, numbers) == (0, list(range(5, count)))
