"""Drives the real programs: a log in a folder of its own, and a daemon on loopback."""

import base64
import contextlib
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
BUILD = ROOT / os.environ.get("RATCHETLOG_BUILD", "build")
PROGRAMS = {
    "ratchetlogd": BUILD / "daemon/ratchetlogd",
    "ratchetlogctl": BUILD / "daemon/ratchetlogctl",
    "ratchetlog": BUILD / "verifier/ratchetlog",
    "signbench": BUILD / "libsign/signbench",
}
SIGNING_TOOL = BUILD / "daemon/ratchetlog-sign"
RELEASE_BUILDS = ROOT / "build-tools/release"  # Of 1.0.0: "tests", and "bench", which is optimised.
VERDICT_EXITS = {"intact": 0, "tampered": 1, "exposed": 3}
PATIENCE = 120.0  # Seconds. Only a failing test waits this long.
# The words to put before a command so that it may mount, unseen by any other process.
PRIVATE_MOUNTS = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() != 0 else [])]

Argument = str | int | Path
Json = dict[str, Any]
T = TypeVar("T")


def run(
    program: str, *arguments: Argument, exits: int | None = 0, stdin: bytes = b"", seconds: float = PATIENCE
) -> subprocess.CompletedProcess[str]:
    """Runs one of ours, or a program on PATH, and requires the exit status unless `exits` is None."""
    command = [str(PROGRAMS.get(program, program)), *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=seconds, check=False)
    out, err = (stream.decode(errors="surrogateescape") for stream in (done.stdout, done.stderr))
    assert exits in (None, done.returncode), f"{command} exited {done.returncode}:\n{out[-2000:]}{err}"
    return subprocess.CompletedProcess(command, done.returncode, out, err)


@contextlib.contextmanager
def programs_of(build: Path) -> Iterator[None]:
    """Whatever is started meanwhile comes from another build."""
    ours = dict(PROGRAMS)
    PROGRAMS.update({name: build / path.relative_to(BUILD) for name, path in ours.items()})
    try:
        yield
    finally:
        PROGRAMS.update(ours)


def wait_for(probe: Callable[[], T | None], what: str, seconds: float = PATIENCE, pause: float = 0.02) -> T:
    """Polls until the probe gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return result


def find_peer(name: str) -> str | None:
    """Another project's program: the copy that ./dev unpacked, or else the system's."""
    folders = [str(ROOT / "build-tools/peers/bin"), os.environ["PATH"], "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join(folders))


def raw(entry: Json) -> bytes:
    return base64.b64decode(entry["raw_b64"])


def send_stream(address: tuple[str, int], chunks: Iterable[bytes | memoryview]) -> None:
    """Sends over one TCP connection, and returns when the receiver has read it all and closed."""
    with socket.create_connection(address, timeout=PATIENCE) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for chunk in chunks:
            connection.sendall(chunk)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1) == b""


class Log:
    """A log's folder. As a context manager it kills the daemons that it started and that still run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = folder / "log.db"
        self.public_key = folder / "public.key"
        self.secret_key = folder / "secret.key"
        self.daemons: list[Daemon] = []

    def __enter__(self) -> "Log":
        return self

    def __exit__(self, *_: object) -> None:
        for daemon in self.daemons:
            daemon.kill()

    def ctl(
        self, command: str, *arguments: Argument, exits: int | None = 0, stdin: bytes = b""
    ) -> subprocess.CompletedProcess[str]:
        return run("ratchetlogctl", command, "--dir", self.folder, *arguments, exits=exits, stdin=stdin)

    def init(self, *arguments: Argument) -> "Log":
        self.ctl("init", *arguments)
        return self

    def status(self) -> Json:
        return dict(json.loads(self.ctl("status", "--json").stdout))

    def flush(self) -> None:
        self.ctl("flush")

    def evolve(self) -> None:
        self.ctl("evolve")

    def start(
        self, *listen: str, settings: Mapping[str, Argument] | None = None, arguments: Sequence[Argument] = ()
    ) -> "Daemon":
        """Returns once the daemon listens. A bare "tcp", "udp" or "unix" stands for a free local address."""
        free = {scheme: f"{scheme}://127.0.0.1:0" for scheme in ("tcp", "udp", "tls", "relp")}
        free["unix"] = f"unix://{self.folder}.sock"
        options = list(arguments)
        for url in listen:
            options += ["--listen", free.get(url, url)]
        for key, value in (settings or {}).items():
            options += ["--set", f"{key}={value}"]
        daemon = Daemon(self, options)
        self.daemons.append(daemon)
        daemon.wait_until_listening()
        return daemon

    def verify(self, *arguments: Argument, store: Path | None = None) -> Json:
        """The report of `verify --json`, whose exit status must match its verdict."""
        done = self._read("verify", store, "--json", *arguments)
        report = dict(json.loads(done.stdout))
        assert done.returncode == VERDICT_EXITS[report["verdict"]]
        return report

    def show(self, *arguments: Argument, store: Path | None = None, exits: int = 0) -> list[Json]:
        """Every entry, the daemon's own events included."""
        done = self._read("show", store, "--output", "json", *arguments)
        assert done.returncode == exits, done.stderr
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def messages(self, *arguments: Argument, store: Path | None = None, exits: int = 0) -> list[Json]:
        """The entries that came from senders."""
        entries = self.show(*arguments, store=store, exits=exits)
        return [entry for entry in entries if entry["transport"] != "self"]

    def events(self, kind: str | None = None) -> list[Json]:
        own = [entry for entry in self.show() if entry["transport"] == "self"]
        return [event for event in own if kind in (None, event["msgid"])]

    def snapshot(self, name: str = "snapshot.db") -> Path:
        copy = self.folder.parent / name
        self.ctl("snapshot", copy)
        return copy

    def sql(self, statement: str, *values: object, store: Path | None = None) -> list[Any]:
        """Runs and commits one statement, as anyone with the file could."""
        with contextlib.closing(sqlite3.connect(store or self.store, isolation_level=None)) as database:
            return database.execute(statement, values).fetchall()

    def _read(self, verb: str, store: Path | None, *arguments: Argument) -> subprocess.CompletedProcess[str]:
        done = run("ratchetlog", verb, store or self.store, "--key", self.public_key, *arguments, exits=None)
        assert done.returncode in VERDICT_EXITS.values(), f"exit {done.returncode}: {done.stderr}"
        return done


class Daemon:
    def __init__(self, log: Log, options: Sequence[Argument]) -> None:
        self.log = log
        self.listeners: list[str] = []
        descriptor, name = tempfile.mkstemp(".txt", "daemon-", log.folder.parent)
        self._output = Path(name)
        command = [str(part) for part in (PROGRAMS["ratchetlogd"], "--dir", log.folder, *options)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=descriptor, stderr=descriptor
        )
        os.close(descriptor)

    def output(self) -> str:
        return self._output.read_text(errors="replace")

    def wait_until_listening(self) -> None:
        def status() -> str | None:
            assert self.process.poll() is None, f"the daemon exited {self.process.poll()}:\n{self.output()}"
            done = self.log.ctl("status", "--json", exits=None)
            return done.stdout if done.returncode == 0 else None

        self.listeners = json.loads(wait_for(status, "the daemon to listen"))["listeners"]

    def url(self, scheme: str) -> str:
        return next(url for url in self.listeners if url.startswith(f"{scheme}://"))

    def address(self, scheme: str) -> tuple[str, int]:
        url = urlsplit(self.url(scheme))
        assert url.hostname
        assert url.port
        return url.hostname, url.port

    def socket_path(self) -> str:
        return urlsplit(self.url("unix")).path

    def send_stream(self, *chunks: bytes) -> None:
        send_stream(self.address("tcp"), chunks)

    def send_lines(self, lines: Iterable[bytes | str]) -> None:
        """Over TCP. They are durable after the next flush."""
        self.send_stream(
            b"".join((line.encode() if isinstance(line, str) else line) + b"\n" for line in lines)
        )

    def send_without_waiting(self, text: bytes) -> None:
        """Over TCP, to a daemon that may pause. It then reads nothing, not even the connection's end."""
        with socket.create_connection(self.address("tcp"), timeout=PATIENCE) as connection:
            connection.sendall(text)

    def send_datagrams(self, scheme: str, datagrams: Iterable[bytes]) -> None:
        """By "udp" or "unix"."""
        target = self.socket_path() if scheme == "unix" else self.address(scheme)
        family = (
            socket.AF_UNIX if scheme == "unix" else socket.AF_INET6 if ":" in target[0] else socket.AF_INET
        )
        with socket.socket(family, socket.SOCK_DGRAM) as sender:
            sender.settimeout(PATIENCE)
            sender.connect(target)
            for datagram in datagrams:
                sender.send(datagram)

    def peak_memory(self) -> int:
        return peak_memory(self.process.pid)

    def stop(self) -> None:
        """SIGTERM, which must end in exit status 0."""
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0, self.output()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def peak_memory(pid: int) -> int:
    """The most bytes that a running process has had resident."""
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(status.split("VmHWM:")[1].split()[0])
