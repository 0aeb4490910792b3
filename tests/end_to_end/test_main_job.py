"""Syslog in, sealed batches in SQLite, verified offline."""

import gzip
import os
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from harness import PATIENCE, ROOT, raw, run
from viewers import Server

LINES = [f"<38>Mar  4 10:15:02 web1 sshd[{n}]: attempt {n}".encode() for n in range(1, 101)]


def test_lines_are_stored_exactly_and_verify_while_running_and_after(log, daemon):
    daemon.send_lines(LINES)
    log.flush()
    assert [raw(entry) for entry in log.messages()] == LINES
    assert log.verify()["verdict"] == "intact"
    daemon.stop()
    report = log.verify()
    assert (report["verdict"], report["complete"], report["findings"]) == ("intact", True, [])
    assert report["records"] == report["counts"]["trusted"] == len(log.show())


@pytest.mark.parametrize(
    ("transport", "options"),
    [
        ("udp", ["--udp"]),
        ("udp", ["--udp", "--rfc3164"]),
        ("udp", ["--udp", "--octet-count"]),
        ("tcp", ["--tcp"]),
        ("tcp", ["--tcp", "--octet-count"]),
        ("unix", []),
        ("unix", ["--rfc5424"]),
    ],
)
def test_logger(log, daemon, transport, options):
    if transport == "unix":
        target = ["--socket", daemon.socket_path(), "--socket-errors=on"]
    else:
        target = ["--server", "127.0.0.1", "--port", daemon.address(transport)[1]]
    run(
        "logger", *target, *options, "--tag", "backup", "--id=77", "--priority", "local3.err", "disk 2 failed"
    )
    log.flush()
    [entry] = log.messages()
    assert (entry["transport"], entry["facility"], entry["severity"]) == (transport, 19, 3)
    assert (entry["app"], entry["procid"], entry["message"]) == ("backup", "77", "disk 2 failed")
    sent, received = (datetime.fromisoformat(entry[name]) for name in ("event_time", "received_at"))
    assert abs((received - sent).total_seconds()) < PATIENCE


def test_stock_sqlite_reads_the_entries(log, daemon):
    daemon.send_lines(LINES[:2])
    log.flush()
    rows = run("sqlite3", log.store, "SELECT host, app, message FROM entries").stdout.splitlines()
    assert rows[-2:] == ["web1|sshd|attempt 1", "web1|sshd|attempt 2"]


def test_an_update_is_reported_as_exactly_that_record(log, daemon):
    daemon.send_lines(LINES)
    daemon.stop()
    seq = log.messages()[41]["seq"]
    log.sql("UPDATE records SET raw = ? WHERE seq = ?", LINES[41].replace(b"attempt", b"nothing"), seq)
    report = log.verify()
    assert report["verdict"] == "tampered"
    assert [(f["kind"], f["first_seq"], f["last_seq"]) for f in report["findings"]] == [("altered", seq, seq)]
    assert [entry["seq"] for entry in log.show(exits=1) if entry["trust"] == "tampered"] == [seq]


def test_entries_are_labelled_by_the_time_of_a_break_in(log):
    daemon = log.start("tcp", settings={"key.interval": "1s"})

    def send(line):
        daemon.send_lines([line])
        log.flush()

    send("long before")
    log.evolve()
    time.sleep(3.5)
    send("just before")
    break_in = datetime.now(UTC).isoformat()
    send("after")
    daemon.stop()
    assert log.verify("--compromised-at", break_in)["verdict"] == "exposed"
    entries = log.messages("--compromised-at", break_in, exits=3)
    assert [entry["trust"] for entry in entries] == ["trusted", "suspect", "post-compromise"]


def demo(tmp_path, *arguments):
    command = [sys.executable, ROOT / "packaging/demo/demo.py", *arguments]
    environment = {**os.environ, "TMPDIR": str(tmp_path), "PYTHONIOENCODING": "ascii"}
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE, check=False
    )


def test_demo_on_its_sample_ends_in_the_viewer(tmp_path):
    command = [sys.executable, ROOT / "packaging/demo/demo.py", "--viewer"]
    environment = {**os.environ, "TMPDIR": str(tmp_path), "BROWSER": "echo opened %s"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            while not (line := process.stdout.readline()).startswith("opened "):
                assert line, printed
                printed += line
            server = Server(process.pid, line.split()[1])
            verdict = server.ask("verdict", breakIn=server.ask("setup")["setup"]["breakIn"])["verdict"]
        finally:
            process.terminate()
            process.communicate(timeout=PATIENCE)
    assert process.returncode == 0
    for expected in ("byte for byte", "altered", "suspect", "post-compromise", "The mirror has the first"):
        assert expected in printed
    assert verdict["verdict"] == "tampered"
    assert all(verdict["counts"]), "the sample has entries of every label"


def test_demo_on_a_real_log(tmp_path, shared):
    done = demo(tmp_path, shared("data/loghub/Linux_2k.log"))
    assert done.returncode == 0, done.stderr
    assert "all 2,000 lines are stored byte for byte" in done.stdout


@pytest.mark.parametrize("encode", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_demo_on_lines_that_could_pass_for_framing(tmp_path, encode):
    (tmp_path / "odd.log").write_bytes(encode(b"4 <1>a<2>b\r\n\n\xc3\xbc\xff\x1b[2J\n" + b"x" * 300_000))
    done = demo(tmp_path, tmp_path / "odd.log")
    assert done.returncode == 0, done.stderr
    assert "all 3 lines are stored byte for byte" in done.stdout
    assert "sent only up to there; this file has 1." in done.stdout
    assert "\x1b" not in done.stdout


def test_demo_says_when_a_file_is_empty(tmp_path):
    (tmp_path / "empty.log").write_text("\n\n")
    done = demo(tmp_path, tmp_path / "empty.log")
    assert (done.returncode, done.stderr) == (1, f"demo: {tmp_path}/empty.log has no lines\n")
