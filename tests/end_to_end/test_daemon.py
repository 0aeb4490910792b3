"""The daemon and its control program, as an admin meets them."""

import base64
import fcntl
import hashlib
import os
import signal
import socket
import stat
import subprocess

import pytest

from harness import PROGRAMS, Log, run, wait_for


def assert_one_line(done, *words):
    assert done.returncode != 0
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1, done.stderr
    for word in words:
        assert str(word) in done.stderr


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "lock"}


def test_init_prints_the_fingerprint_and_never_overwrites(tmp_path):
    log = Log(tmp_path / "new" / "log")
    printed = log.ctl("init", "--name", "web1.example", "--min-retention", "1y").stdout
    assert hashlib.sha256(log.public_key.read_bytes()).hexdigest() in printed
    assert stat.S_IMODE(log.secret_key.stat().st_mode) == 0o600
    assert log.verify()["name"] == "web1.example"

    before = contents(log.folder)
    assert_one_line(log.ctl("init", exits=None), log.store, "never overwrites")
    assert contents(log.folder) == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scheme", "mmm(ed255"], "ed255"),
        (["--scheme", "isum(rsa-1024,2)"], "--allow-weak"),
        (["--name", "two words"], "--name"),
        (["--min-retention", "90"], "--min-retention"),
        (["--colour"], "--colour"),
    ],
)
def test_a_bad_init_creates_nothing(tmp_path, options, cause):
    assert_one_line(Log(tmp_path / "log").ctl("init", *options, exits=None), cause)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("mode", [0o640, 0o604])
def test_a_key_that_others_could_read_is_closed_and_reported_once(log, mode):
    log.secret_key.chmod(mode)
    for _ in range(2):
        log.start().stop()
    [warning] = log.events("key-readable")
    assert f"had the mode {mode:04o}" in warning["message"]
    assert stat.S_IMODE(log.secret_key.stat().st_mode) == 0o600


@pytest.mark.parametrize("name", ["secret.key", "log.db"])
def test_a_damaged_file_is_named_and_left_alone(log, name):
    (log.folder / name).write_bytes(b"not what it should be\n" * 100)
    before = contents(log.folder)
    assert_one_line(run("ratchetlogd", "--dir", log.folder, exits=None), log.folder / name)
    assert contents(log.folder) == before


def test_a_start_that_fails_writes_nothing(log, tmp_path):
    before = contents(log.folder)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        url = f"tcp://127.0.0.1:{taken.getsockname()[1]}"
        assert_one_line(run("ratchetlogd", "--dir", log.folder, "--listen", url, exits=None), url)
    assert_one_line(
        run("ratchetlogd", "--dir", log.folder, "--set", "key.intervl=1s", exits=None), "key.interval"
    )
    assert_one_line(run("ratchetlogd", "--dir", tmp_path / "none", exits=None), "ratchetlogctl init")
    assert_one_line(log.ctl("status", exits=None), "no daemon is running")
    assert contents(log.folder) == before


@pytest.mark.usefixtures("daemon")
def test_one_daemon_per_folder_and_only_its_owner_directs_it(log):
    assert_one_line(run("ratchetlogd", "--dir", log.folder, exits=None), log.folder, "in use")
    assert stat.S_IMODE((log.folder / "control.sock").stat().st_mode) == 0o600
    assert log.status()["period"] == 2


def test_a_folder_may_have_a_long_and_odd_name(new_log):
    log = new_log("50% of ?mode=rw #1 é " + "x" * 120)
    log.start("tcp").send_lines(["hello"])
    log.flush()
    assert [entry["message"] for entry in log.messages()] == ["hello"]


def test_messages_become_durable_by_delay_and_by_size(log):
    daemon = log.start("tcp", settings={"batch.max_delay": "1min", "batch.max_records": 10})
    events = log.status()["records"]
    daemon.send_lines(map(str, range(25)))
    wait_for(lambda: log.status()["records"] == events + 20, "two full batches")
    daemon.stop()
    assert log.sql("SELECT count FROM seals WHERE kind = 'messages'") == [(10,), (10,), (5,)]

    log.start("tcp").send_lines(["never flushed"])
    wait_for(lambda: len(log.messages()) == 26, "the delay to pass")


@pytest.mark.parametrize(
    ("setting", "line"),
    [
        ({"key.interval": "200ms"}, "anything"),
        ({"key.threshold": 1}, "anything"),
        ({"key.urgent": '["Accepted publickey"]'}, "sshd: Accepted publickey for root"),
    ],
)
def test_the_key_evolves_by_itself(log, setting, line):
    log.start("tcp", settings={"key.interval": "1h", **setting}).send_lines([line])
    (entry,) = wait_for(log.messages, "the message")
    wait_for(lambda: log.status()["period"] > entry["period"], "its period to end")


def test_evolve_works_with_and_without_a_daemon(log):
    log.evolve()
    assert log.verify()["stopped"]
    log.start("tcp").send_lines(["before"])
    period = log.status()["period"]
    log.evolve()
    assert log.status()["period"] == period + 1
    assert log.messages()[0]["period"] == period


def test_sigterm_seals_what_was_only_queued(log, daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    daemon.send_datagrams("udp", [b"datagram %d" % number for number in range(50)])
    with socket.create_connection(daemon.address("tcp")) as connection:
        connection.sendall(b"a line\nand half a li")
        daemon.process.send_signal(signal.SIGTERM)
        daemon.process.send_signal(signal.SIGCONT)
        assert daemon.process.wait(60) == 0
    assert len(log.messages()) == 52


def test_a_reload_is_an_event_and_a_bad_one_changes_nothing(log, tmp_path):
    config = tmp_path / "ratchetlog.toml"
    config.write_text("[key]\nthreshold = 5000\n")
    daemon = log.start("tcp", arguments=["--config", config])
    config.write_text("[key]\nthreshold = 'many'\n")
    daemon.process.send_signal(signal.SIGHUP)
    assert f"{config}:2" in wait_for(lambda: log.events("configuration-refused"), "the refusal")[0]["message"]

    config.write_text("[key]\nthreshold = 4\n")
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: len(log.events("configured")) == 2, "the reload")
    daemon.send_lines(map(str, range(20)))
    log.flush()
    assert len({entry["period"] for entry in log.messages()}) >= 5


def test_rekey_needs_no_new_file_unless_the_key_is_fresh(log, daemon):
    daemon.send_lines(["first key"])
    log.ctl("rekey", "--scheme", "isum(ed25519,6)")
    daemon.send_lines(["second key"])
    assert_one_line(log.ctl("rekey", "--fresh", exits=None), "stop the daemon")
    daemon.stop()
    assert len(log.messages()) == 2

    log.secret_key.unlink()
    assert_one_line(run("ratchetlogd", "--dir", log.folder, exits=None), "ratchetlogctl rekey")
    printed = log.ctl("rekey").stdout
    (fresh,) = log.folder.glob("public-*.key")
    assert str(fresh) in printed
    assert log.verify()["findings"][0]["kind"] == "wrong-key"
    assert log.verify("--key", fresh)["verdict"] == "intact"


def test_an_interrupted_command_closes_the_log(log):
    command = [PROGRAMS["ratchetlogctl"], "import", "--dir", log.folder, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as importing:
        importing.stdin.write(b"a line of some length\n" * 50_000)
        importing.stdin.flush()
        wait_for(lambda: log.ctl("status", exits=None).returncode == 0, "the import to start")
        importing.send_signal(signal.SIGINT)
        assert importing.wait(60) == 1
    assert log.verify()["stopped"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_root_keeps_the_files_their_owners(tmp_path):
    log = Log(tmp_path / "log")
    log.folder.mkdir()
    os.chown(log.folder, 4242, 4242)
    log.init().evolve()
    log.ctl("rekey", "--fresh")
    assert {path.stat().st_uid for path in log.folder.iterdir()} == {4242}


def test_a_link_in_the_folder_leads_nowhere(log, tmp_path):
    victim = tmp_path / "victim"
    victim.write_bytes(b"x" * 5000)
    (log.folder / "log.db-tail").unlink()
    (log.folder / "log.db-tail").symlink_to(victim)
    log.ctl("evolve", exits=None)
    assert victim.read_bytes() == b"x" * 5000


def test_a_stalled_standard_error_does_not_stall_the_key(log):
    log.start().kill()  # So that the next start has a warning to print.
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    with subprocess.Popen([PROGRAMS["ratchetlogd"], "--dir", log.folder], stderr=writer) as daemon:
        try:
            wait_for(lambda: log.ctl("status", exits=None).returncode == 0, "the daemon to start")
            log.evolve()
        finally:
            daemon.kill()
    os.close(reader)
    os.close(writer)
    assert len(log.events("recovered")) == 1


def test_an_officers_key_is_pinned(new_log, tmp_path):
    secret, public = tmp_path / "officer.key", tmp_path / "officer.pub"
    run("openssl", "genpkey", "-algorithm", "ed25519", "-out", secret)
    run("openssl", "pkey", "-in", secret, "-pubout", "-out", public)
    key = base64.b64decode(public.read_text().splitlines()[1])[-32:]
    assert f"\nofficer: {key.hex()}\n" in new_log("log", "--officer-key", public).public_key.read_text()
    assert_one_line(Log(tmp_path / "other").ctl("init", "--officer-key", secret, exits=None), secret)
