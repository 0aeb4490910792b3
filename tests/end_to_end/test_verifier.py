"""The verifier's command line, and its promise to leave evidence as it was."""

import os
import shutil
import subprocess

import pytest

from harness import PROGRAMS, run


def state_of(folder):
    return folder.stat().st_mtime_ns, {
        p.name: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.iterdir()
    }


def copy_of(log, folder, *names):
    folder.mkdir()
    for name in names:
        shutil.copy(log.folder / name, folder)
    return folder / "log.db"


@pytest.fixture
def crashed(log, daemon):
    """A log whose messages are only in its WAL."""
    daemon.send_lines(["one", "two", "three"])
    log.flush()
    daemon.kill()
    return log


@pytest.mark.parametrize("shared_memory", [[], ["log.db-shm"]])
def test_a_wal_is_read_and_nothing_is_touched(crashed, tmp_path, shared_memory):
    store = copy_of(crashed, tmp_path / "evidence", "log.db", "log.db-wal", "log.db-tail", *shared_memory)
    before = state_of(store.parent)
    assert len(crashed.messages(store=store)) == 3
    run("ratchetlog", "checkpoint", store)
    assert state_of(store.parent) == before


def test_not_even_the_wals_owner_or_change_time_is_touched(crashed):
    wal = crashed.folder / "log.db-wal"
    before = wal.stat().st_ctime_ns
    crashed.verify()
    assert wal.stat().st_ctime_ns == before


def test_a_crash_just_after_the_wals_header_was_written(crashed):
    header = (crashed.folder / "log.db-wal").read_bytes()[:32]
    shared_memory = (crashed.folder / "log.db-shm").read_bytes()
    crashed.evolve()
    (crashed.folder / "log.db-wal").write_bytes(header)
    (crashed.folder / "log.db-shm").write_bytes(shared_memory)
    assert len(crashed.messages()) == 3


@pytest.mark.parametrize("side_files", [[], ["log.db-wal"], ["log.db-wal", "log.db-shm"]])
def test_evidence_on_read_only_media(crashed, tmp_path, side_files, private_mounts):
    if not side_files:
        crashed.evolve()
    store = copy_of(crashed, tmp_path / "evidence", "log.db", "log.db-tail", *side_files)
    script = 'mount --bind -o ro "$0" "$0" && ! touch "$0/probe" 2>/dev/null && exec "$@"'
    show = [PROGRAMS["ratchetlog"], "show", store, "--key", crashed.public_key, "--output", "raw"]
    assert "\none\ntwo\nthree\n" in run(*private_mounts, "sh", "-c", script, store.parent, *show).stdout


def test_a_stopped_store_gains_no_side_file_and_an_emptied_one_keeps_its_wal(crashed, tmp_path):
    emptied = copy_of(crashed, tmp_path / "emptied", "log.db", "log.db-wal")
    emptied.write_bytes(b"")
    crashed.evolve()
    stopped = copy_of(crashed, tmp_path / "stopped", "log.db")
    for store, verdict in [(stopped, "intact"), (emptied, "tampered")]:
        before = state_of(store.parent)
        assert crashed.verify(store=store)["verdict"] == verdict
        assert state_of(store.parent) == before


def test_a_live_store_copied_alone_points_to_snapshot(log, daemon, tmp_path):
    daemon.send_lines(["hello"])
    log.flush()
    (finding,) = log.verify(store=copy_of(log, tmp_path / "alone", "log.db"))["findings"]
    assert finding["kind"] == "truncated"
    assert "log.db-tail and log.db-wal" in finding["message"]
    assert "snapshot" in finding["message"]

    snapshot = log.snapshot()
    assert [path.name for path in tmp_path.glob("snapshot*")] == ["snapshot.db"]
    assert log.verify(store=snapshot)["complete"]
    assert len(log.messages(store=snapshot)) == 1
    assert "never overwrites" in log.ctl("snapshot", snapshot, exits=1).stderr


def test_a_wrong_key_says_so_in_one_line(log, new_log):
    done = run("ratchetlog", "verify", log.store, "--key", new_log("other").public_key, exits=1)
    assert done.stdout.startswith("wrong-key: ")
    assert done.stdout.count("\n") == 1


def test_what_cannot_be_checked_exits_2_with_one_line(log, tmp_path):
    text = tmp_path / "text"
    text.write_text("Mar  4 10:15:02 web1 app: hello\n")
    os.mkfifo(tmp_path / "pipe")
    log.sql("CREATE TABLE other (x)", store=tmp_path / "other.db")
    key = ["--key", log.public_key]
    for arguments, cause in [
        ([tmp_path / "none", *key], "none: No such file"),
        ([text, *key], "text: not a ratchetlog store"),
        ([tmp_path / "other.db", *key], "other.db: not a ratchetlog store"),
        ([tmp_path / "pipe", *key], "pipe: not a regular file"),
        ([log.store], "--key"),
        ([log.store, "--key", text], "text: not a ratchetlog public key"),
        ([log.store, "--key", log.secret_key], "this is a secret key"),
        ([log.store, *key, "--checkpoint", text], "text: not a checkpoint"),
        ([log.store, *key, "--stolen-key", text], "text: not a ratchetlog secret key"),
        ([log.store, *key, "--compromised-at", "lunchtime"], "'lunchtime' is not a time"),
        ([log.store, *key, "--compromised-period", "x"], "'x' is not a period"),
        ([log.store, *key, "--accept", "abc"], "64 hex digits"),
    ]:
        done = run("ratchetlog", "verify", *arguments, exits=2)
        assert (done.stdout, done.stderr.count("\n")) == ("", 1)
        assert cause in done.stderr


def test_an_unknown_command_is_named():
    assert "'verfy' is not one of the commands: verify show" in run("ratchetlog", "verfy", exits=2).stderr


def test_a_checkpoint_and_a_time_expose_an_old_copy(log, daemon, tmp_path):
    old = log.snapshot()
    daemon.send_lines(["later"])
    log.flush()
    checkpoint = tmp_path / "checkpoint"
    checkpoint.write_text(run("ratchetlog", "checkpoint", log.store).stdout)
    for option in (["--checkpoint", checkpoint], ["--not-before", log.messages()[0]["received_at"]]):
        assert log.verify(*option)["verdict"] == "intact"
        assert [finding["kind"] for finding in log.verify(*option, store=old)["findings"]] == ["rollback"]


def test_a_stolen_key_marks_its_period_and_all_later(log, daemon, tmp_path):
    daemon.send_lines(["before"])
    log.evolve()
    stolen = shutil.copy(log.secret_key, tmp_path)
    daemon.send_lines(["after"])
    daemon.stop()
    labels = [entry["trust"] for entry in log.messages("--stolen-key", stolen, exits=3)]
    assert labels == ["trusted", "post-compromise"]

    summary = run(
        "ratchetlog", "verify", log.store, "--key", log.public_key, "--stolen-key", stolen, exits=3
    ).stdout
    assert "4 (records 0-3)" in summary
    assert "2 (records 4-5)" in summary
    assert "may have been earlier" in summary


def test_the_zone_that_was_assumed_is_named(log, monkeypatch):
    monkeypatch.setenv("TZ", "CET-1")
    done = run("ratchetlog", "verify", log.store, "--key", log.public_key, "--not-before", "2020-03-04 14:00")
    assert "(CET, +01:00), as 2020-03-04 13:00:00 UTC" in done.stderr


def test_a_senders_text_stays_text(log, daemon):
    text = b"a\nb\x1b[2J\xff\x00c"
    daemon.send_datagrams("udp", [b"<13>Mar  4 10:15:02 web1 app[7]: " + text])
    log.flush()
    (entry,) = log.messages()
    show = [PROGRAMS["ratchetlog"], "show", log.store, "--key", log.public_key, "--seq", str(entry["seq"])]
    assert (
        run(*show).stdout
        == rf"{entry['seq']} {entry['received_at']} web1 app[7]: a\nb\x1b[2J\xff\x00c" + "\n"
    )
    assert subprocess.check_output([*show, "--output", "raw"]).endswith(text + b"\n")

    screen, terminal = os.openpty()
    subprocess.run([*show, "--output", "raw"], stdout=terminal, check=True)
    assert os.read(screen, 1000).endswith(rb"a\nb\x1b[2J\xff\x00c" + b"\r\n")
    os.close(screen)
    os.close(terminal)
