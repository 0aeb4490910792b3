"""Many senders at once, and one that floods."""

import contextlib
import resource
import socket
import ssl
import threading
from pathlib import Path

import pytest

from harness import PATIENCE, PROGRAMS, wait_for
from senders import issue_usual, tls_url

CONNECTIONS = 5000


def holds_freed_memory_back():
    return b"__asan_init" in PROGRAMS["ratchetlogd"].read_bytes()


def test_5000_connections_fit_in_256_mb(log, tmp_path):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if most_files < CONNECTIONS + 1000:
        pytest.skip(f"the hard limit on open files is {most_files}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    daemon = log.start(
        "tcp", tls_url("tls", issue_usual(tmp_path)), settings={"input.handshake_timeout": "1h"}
    )
    context = ssl.create_default_context(cafile=tmp_path / "ca.crt")

    with contextlib.ExitStack() as stack:

        def connect(scheme, count, opening=b""):
            connections = [
                stack.enter_context(socket.create_connection(daemon.address(scheme), PATIENCE))
                for _ in range(count)
            ]
            for connection in connections:
                connection.sendall(opening)
            return connections

        slow = connect("tcp", 1500, b"<13>slow ")
        for connection in connect("tls", 200):
            slow.append(
                stack.enter_context(context.wrap_socket(connection, server_hostname="logs.example.org"))
            )
            slow[-1].sendall(b"<13>slow ")
        connect("tcp", 1000)
        connect("tls", 1000)
        connect("tls", 300, b"\x16\x03\x01")
        log.flush()
        connect("tcp", 1000, b"h" * 30_000)
        for number, connection in enumerate(slow):
            connection.sendall(b"%d\n" % number)
        log.flush()

        assert sorted(e["message"] for e in log.messages()) == sorted(f"slow {n}" for n in range(len(slow)))
        assert log.events("sender-refused") == []
        if not holds_freed_memory_back():
            assert daemon.peak_memory() < 256e6


@pytest.mark.parametrize("layout", ["rows", "packed"])
def test_the_memory_of_a_burst_is_given_back(new_log, layout):
    if holds_freed_memory_back():
        pytest.skip("AddressSanitizer has its own heap")
    log = new_log("log", "--layout", layout)
    daemon = log.start("tcp")

    def heap():
        status = Path(f"/proc/{daemon.process.pid}/status").read_text()
        return 1024 * int(status.split("RssAnon:")[1].split()[0])

    before = heap()
    daemon.send_lines(f"<13>Mar  4 10:15:02 web1 app: {number:0100}" for number in range(100_000))
    log.flush()
    wait_for(lambda: heap() < before + 1.5e6, "the heap to shrink")
    assert log.verify()["records"] > 100_000


def test_a_flood_holds_up_neither_another_sender_nor_the_key(log):
    daemon = log.start("tcp", "udp", settings={"key.interval": "100ms"})
    enough = threading.Event()

    def flood():
        with socket.create_connection(daemon.address("tcp"), PATIENCE) as connection:
            while not enough.is_set():
                connection.sendall((b"<13>flood" + b"." * 190 + b"\n") * 500)

    flooder = threading.Thread(target=flood)
    flooder.start()
    try:
        first = wait_for(lambda: (status := log.status())["records"] > 1000 and status, "the flood")
        daemon.send_lines(["<13>quiet"])
        daemon.send_datagrams("udp", [b"<13>quiet"])
        wait_for(lambda: log.status()["period"] > first["period"] + 1, "key updates")
        log.flush()
        assert flooder.is_alive()
    finally:
        enough.set()
        flooder.join()
    daemon.kill()
    assert log.sql("SELECT count(*) FROM records WHERE CAST(raw AS TEXT) = '<13>quiet'") == [(2,)]
