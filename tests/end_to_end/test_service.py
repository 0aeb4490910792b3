"""The daemon under a service manager. The tests play systemd's part; `./dev test-vm` uses the real one."""

import contextlib
import hashlib
import json
import os
import queue
import signal
import socket
import sqlite3
import subprocess
import threading

import pytest

from harness import PATIENCE, PROGRAMS, Log, run, send_stream, wait_for


class Manager:
    """The receiving end of sd_notify. Like systemd it always reads, as a full socket blocks the sender."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(str(path))
        self.heard = queue.SimpleQueue()
        self.listener = threading.Thread(target=self.listen)
        self.listener.start()

    def listen(self):
        while datagram := self.socket.recv(65536):
            self.heard.put(datagram.decode())

    def close(self):
        self.socket.shutdown(socket.SHUT_RDWR)
        self.listener.join()
        self.socket.close()

    def next(self):
        return dict(line.split("=", 1) for line in self.heard.get(timeout=PATIENCE).splitlines())

    def until(self, wanted):
        def look():
            news = self.next()
            return news if wanted(news) else None

        return wait_for(look, "a notification", pause=0)


@pytest.fixture
def manager(log, tmp_path, monkeypatch):
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "notify"))
    monkeypatch.setenv("WATCHDOG_USEC", "400000")
    with contextlib.closing(Manager(tmp_path / "notify")) as manager:
        yield manager


def test_the_manager_hears_of_start_reload_and_stop(log, manager, tmp_path, monkeypatch):
    monkeypatch.delenv("WATCHDOG_USEC")
    config = tmp_path / "ratchetlog.toml"
    config.write_text("")
    daemon = log.start(arguments=["--config", config])
    assert manager.next() == {"READY": "1", "STATUS": f"Sealing; {log.status()['records']} records, period 2"}

    config.write_text("nonsense")
    daemon.process.send_signal(signal.SIGHUP)
    assert manager.until(lambda news: "RELOADING" in news)["MONOTONIC_USEC"].isdigit()
    assert manager.until(lambda news: "READY" in news)["STATUS"].endswith("the last reload was refused")
    daemon.stop()
    manager.until(lambda news: "STOPPING" in news)


def test_the_watchdog_starves_while_periods_cannot_close(log, manager):
    log.start(settings={"key.interval": "200ms"})
    manager.until(lambda news: "WATCHDOG" in news)
    with contextlib.closing(sqlite3.connect(log.store, isolation_level=None, timeout=PATIENCE)) as other:
        other.execute("BEGIN IMMEDIATE")
        manager.until(lambda news: "locked" in news["STATUS"])
        assert "locked" in manager.until(lambda news: "WATCHDOG" not in news)["STATUS"]
    manager.until(lambda news: "WATCHDOG" in news)


def test_a_full_store_is_no_hang(log, manager):
    log.start("udp", settings={"store.max_size": "64KiB"}).send_datagrams("udp", [b"x" * 30_000] * 4)
    manager.until(lambda news: "WATCHDOG" in news and "store.max_size" in news["STATUS"])


def command_with(sockets, log, *options):
    moves = " ".join(f"{100 + place}<&{each.fileno()}" for place, each in enumerate(sockets))
    moves += "".join(f" {3 + place}<&{100 + place}-" for place in range(len(sockets)))
    script = f'LISTEN_PID=$$ LISTEN_FDS={len(sockets)} exec "$@" {moves}'
    return ["bash", "-c", script, "-", PROGRAMS["ratchetlogd"], "--dir", log.folder, *options]


@contextlib.contextmanager
def activated(log, sockets, *options):
    command = command_with(sockets, log, *options)
    with subprocess.Popen(command, pass_fds=[each.fileno() for each in sockets]) as daemon:
        try:
            wait_for(lambda: daemon.poll() or log.ctl("status", exits=None).returncode == 0, "the daemon")
            yield daemon
        finally:
            daemon.terminate()
    assert daemon.returncode == 0


@pytest.fixture
def udp():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound


def send_to(receiver, datagrams):
    with socket.socket(receiver.family, socket.SOCK_DGRAM) as sender:
        for datagram in datagrams:
            sender.sendto(datagram, receiver.getsockname())


def test_passed_sockets_lose_nothing_across_restarts(log, udp, tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
    ):
        unix.bind(str(tmp_path / "syslog"))
        urls = [f"udp://*:{udp.getsockname()[1]}", f"tcp://127.0.0.1:{tcp.getsockname()[1]}"]
        options = ["--listen", *urls, f"unix://{tmp_path}/syslog"]
        sent = []
        for turn in range(2):
            sent += [f"{how} {turn}" for how in ("udp", "unix", "early", "late")]
            send_to(udp, [b"udp %d" % turn])
            send_to(unix, [b"unix %d" % turn])
            with socket.create_connection(tcp.getsockname()) as early:
                early.sendall(b"early %d\n" % turn)
            with activated(log, [tcp, udp, unix], *options) as daemon:
                daemon.send_signal(signal.SIGHUP)
                send_stream(tcp.getsockname(), [b"late %d\n" % turn])
    assert sorted(entry["message"] for entry in log.messages()) == sorted(sent)


def test_a_passed_socket_obeys_its_listeners_options(log, udp):
    with activated(log, [udp], "--listen", f"udp://*:{udp.getsockname()[1]}?allow=192.0.2.0/24"):
        send_to(udp, [b"not allowed"])
        log.flush()
        assert (log.status()["dropped"], log.messages()) == (1, [])


def test_drops_while_the_daemon_was_down_are_counted_once(log, udp):
    udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    dropped = 0
    for turn in (1, 2):
        send_to(udp, [b"x" * 500] * 100)
        with activated(log, [udp], "--listen", f"udp://*:{udp.getsockname()[1]}"):
            log.flush()
            dropped += log.status()["dropped"]
        assert 0 < dropped == 100 * turn - len(log.messages())


def test_a_passed_socket_that_nothing_would_read_is_refused(log, udp, tmp_path):
    url = f"udp://127.0.0.1:{udp.getsockname()[1]}"
    command = command_with([udp], log)
    done = subprocess.run(
        command, pass_fds=[udp.fileno()], capture_output=True, timeout=PATIENCE, check=False
    )
    assert done.returncode == 1
    assert f'add "{url}" to'.encode() in done.stderr

    config = tmp_path / "ratchetlog.toml"
    config.write_text(f'listen = "{url}"')
    with activated(log, [udp], "--config", config) as daemon:
        config.write_text("")
        daemon.send_signal(signal.SIGHUP)
        assert url in wait_for(lambda: log.status()["reload_problem"], "the refusal")
        assert log.status()["listeners"] == [url]


def test_the_first_start_makes_the_key_and_later_ones_keep_it(tmp_path):
    with Log(tmp_path / "log") as log:
        first = log.start(arguments=["--init"])
        fingerprint = hashlib.sha256(log.public_key.read_bytes()).hexdigest()
        assert fingerprint in first.output()
        assert "Copy the public key off this host" in first.output()
        first.stop()

        second = log.start(arguments=["--init"])
        assert (log.status()["fingerprint"], second.output()) == (fingerprint, "")
        second.stop()
        assert log.verify()["verdict"] == "intact"

        log.secret_key.unlink()
        assert "rekey" in run("ratchetlogd", "--dir", log.folder, "--init", exits=1).stderr
        assert not log.secret_key.exists()


def test_a_loaded_configuration_is_sealed_with_its_files(log, tmp_path):
    (tmp_path / "conf.d").mkdir()
    config, drop_in = tmp_path / "ratchetlog.toml", tmp_path / "conf.d/50-fast.toml"
    config.write_text("key.threshold = 5000")
    daemon = log.start(arguments=["--config", config])
    drop_in.write_text("key.threshold = 77")
    daemon.process.send_signal(signal.SIGHUP)
    [event] = wait_for(lambda: log.events("configured")[1:], "the reload")
    assert f"from {json.dumps([str(config), str(drop_in)], separators=',:')}" in event["message"]
    assert "key.threshold=77 " in event["message"]


def test_status_speaks_to_a_person(log):
    log.start("tcp", settings={"key.interval": "3h", "store.max_size": "1GiB"}).send_lines(["hello"] * 600)
    log.flush()
    status = log.status()
    assert 0 < status["rate"] <= status["records"]
    assert status["store_bytes"] == sum(os.path.getsize(f"{log.store}{part}") for part in ("", "-wal"))

    lines = (line.split(":", 1) for line in log.ctl("status").stdout.splitlines())
    shown = {label: text.strip() for label, text in lines}
    assert shown["State"] == "sealing"
    assert shown["Records"].startswith(f"{status['records']} durable")
    assert shown["Period"] == f"2, with {status['periods_left']} left to this key"
    assert shown["Next key"].startswith("within 2 hours")
    assert "stored of at most 1.0 GiB" in shown["Disk"]
    assert shown["Listening"] == status["listeners"][0]


def test_the_reload_command_returns_the_outcome(log, tmp_path):
    config = tmp_path / "ratchetlog.toml"
    config.write_text("")
    log.start(arguments=["--config", config])
    config.write_text('\nlisen = "udp://127.0.0.1:0"')
    assert f'{config}:2: unknown key "lisen"' in log.ctl("reload", exits=1).stderr
    config.write_text('listen = "udp://127.0.0.1:0"')
    log.ctl("reload")
    assert len(log.status()["listeners"]) == 1


def test_a_request_waits_in_a_socket_from_systemd_until_the_daemon_starts(log):
    with (
        socket.create_server(("127.0.0.1", 0)) as port,
        socket.create_connection(port.getsockname()) as client,
    ):
        client.sendall(b"POST /v1/lines HTTP/1.1\r\nContent-Length: 5\r\n\r\nearly")
        with activated(log, [port], "--listen", f"http://127.0.0.1:{port.getsockname()[1]}"):
            assert client.recv(100).startswith(b"HTTP/1.1 200")
    assert [entry["message"] for entry in log.messages()] == ["early"]
