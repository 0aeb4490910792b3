"""A command that is killed, or that cannot reach the daemon, leaves nothing for a person to mend."""

import fcntl
import signal
import socket
import subprocess

import pytest

from harness import PATIENCE, PROGRAMS, Log, run
from kills import ctl_with_fault, kill_at_each_sync


def verdict_with_all_keys(log):
    keys = [word for key in log.folder.glob("public-*.key") for word in ("--key", key)]
    return log.verify(*keys)["verdict"]


@pytest.mark.repetitive
def test_a_killed_init_can_be_run_again_or_has_finished(tmp_path, peer):
    with Log(tmp_path / "log") as log:
        for _ in kill_at_each_sync(peer("strace"), log, "init"):
            refusal = log.ctl("evolve", exits=None).stderr
            if refusal:
                assert "ratchetlogctl init" in refusal
                log.init().evolve()
            assert log.verify()["verdict"] == "intact"


def test_the_service_finishes_a_killed_first_start(tmp_path, peer):
    with Log(tmp_path / "log") as log:
        assert ctl_with_fault(peer("strace"), log, "fsync", "signal=KILL:when=6", "init").returncode < 0
        log.start(arguments=["--init"]).stop()
        assert log.verify()["verdict"] == "intact"


def test_a_stray_marker_does_not_let_init_replace_a_log(log):
    log.ctl("import", "-", stdin=b"kept\n")
    (log.folder / "init-unfinished").touch()
    assert "never overwrites" in log.ctl("init", exits=1).stderr
    log.evolve()
    assert [entry["message"] for entry in log.messages()] == ["kept"]


@pytest.mark.repetitive
def test_a_killed_fresh_rekey_leaves_no_key_file_that_accuses_the_log(log, peer):
    for _ in kill_at_each_sync(peer("strace"), log, "rekey", "--fresh"):
        log.evolve()
        assert verdict_with_all_keys(log) == "intact"


def test_an_empty_key_file_is_removed(log):
    (log.folder / "public-1a2b3c4d.key").touch()
    log.evolve()
    assert verdict_with_all_keys(log) == "intact"


@pytest.mark.parametrize("reserve", ["whole", "spent"])
@pytest.mark.parametrize("options", [[], ["--fresh"]], ids=["successor", "fresh"])
def test_on_a_full_disk_a_rekey_takes_effect_just_if_it_succeeds(new_disk, new_log, options, reserve):
    disk = new_disk("disk", 16)
    log = new_log("disk/log", "--scheme", "isum(ed25519,10)")
    daemon = log.start()
    if options:
        daemon.stop()
    if reserve == "spent":
        (log.folder / "reserve").write_bytes(b"")
    disk.fill()
    done = log.ctl("rekey", "--scheme", "krawczyk(ed25519,8)", *options, exits=None)  # A larger key.
    assert done.returncode == (reserve == "spent"), done.stderr

    disk.free()
    log.evolve()
    assert len(log.sql("SELECT * FROM keys")) == (2 if done.returncode == 0 else 1)
    assert verdict_with_all_keys(log) == "intact"


def test_a_file_system_without_fallocate_gets_a_reserve_and_a_new_key(new_disk, new_log):
    new_disk("disk", 16, "ext3")
    log = new_log("disk/log")
    log.start()
    log.ctl("rekey")
    assert log.status()["reserve_bytes"] > 1 << 20


def test_the_draft_of_a_killed_snapshot_goes_at_the_next(log, tmp_path, peer):
    out = tmp_path / "copy.db"
    ctl_with_fault(peer("strace"), log, "fdatasync", "signal=KILL:when=1", "snapshot", out)
    assert list(tmp_path.glob("*.partial"))
    log.ctl("snapshot", out)
    assert list(tmp_path.glob("copy.db*")) == [out]


@pytest.mark.usefixtures("daemon")
def test_deleting_the_lock_file_lets_no_second_writer_in(log):
    (log.folder / "lock").unlink()
    assert "in use" in run("ratchetlogd", "--dir", log.folder, exits=1).stderr
    assert "stop the daemon" in log.ctl("rekey", "--fresh", exits=1).stderr


def test_a_daemon_of_the_first_release_still_keeps_others_out(log):
    with (log.folder / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "in use" in run("ratchetlogd", "--dir", log.folder, exits=1).stderr


def test_commands_give_up_on_a_frozen_daemon_which_then_ignores_them(log, daemon):
    period = log.status()["period"]
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        for command in ("status", "flush", "evolve"):
            assert "has not answered for 1s" in log.ctl(command, "--timeout", "1s", exits=1).stderr
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    log.flush()
    assert log.status()["period"] == period
    assert "--timeout" in log.ctl("status", "--timeout", "soon", exits=2).stderr


def test_a_slow_request_is_waited_for_while_the_daemon_answers_pings(log, monkeypatch):
    """The test stands in for the daemon, as no real request is reliably slow."""
    monkeypatch.chdir(log.folder)
    with socket.create_server("control.sock", family=socket.AF_UNIX) as server:
        server.settimeout(PATIENCE)
        command = [PROGRAMS["ratchetlogctl"], "flush", "--dir", log.folder, "--timeout", "3s"]
        with subprocess.Popen(command) as flush:
            with server.accept()[0] as request:
                for _ in range(8):  # They come twice a second.
                    with server.accept()[0] as ping:
                        assert ping.recv(99) == b"ping\n"
                        ping.sendall(b"ok ")
                request.recv(99)
                request.sendall(b"ok ")
            assert flush.wait(PATIENCE) == 0
