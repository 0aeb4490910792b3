"""A real mirror that hosts ship to, and the shipping protocol as its specification gives it."""

import hashlib
import http.client
import re
import shutil
import signal
import struct
import subprocess
from collections.abc import Iterable
from email.message import Message
from pathlib import Path

from harness import PATIENCE, PROGRAMS, Argument, Log, run, wait_for
from kafka_rig import lasting_port
from post_server import PostServer, Reply

SHIPMENT = b"ratchetlog shipment 1\n"
POSITION = b"ratchetlog position 1\n"


def with_checksum(data: bytes) -> bytes:
    return data + hashlib.sha256(data).digest()


def shipment_of(messages: Iterable[bytes]) -> bytes:
    return with_checksum(SHIPMENT + b"".join(struct.pack(">I", len(each)) + each for each in messages))


def messages_in(shipment: bytes) -> list[bytes]:
    messages, at = [], len(SHIPMENT)
    while at < len(shipment) - 32:
        end = at + 4 + int.from_bytes(shipment[at : at + 4])
        messages.append(shipment[at + 4 : end])
        at = end
    return messages


def end_and_room(position: bytes) -> tuple[int, int]:
    end, _, _, room = struct.unpack_from(">qqqI", position, len(POSITION))
    return end, room


class ListeningMirror:
    """As a context manager it is running, and at the end it must stop cleanly."""

    def __init__(self, folder: Path, scheme: str = "http", *options: Argument) -> None:
        self.keys, self.out = folder / "keys", folder / "stores"
        self.keys.mkdir(parents=True, exist_ok=True)
        self.port = lasting_port()
        self.url = f"{scheme}://127.0.0.1:{self.port}"
        self.metrics_file, self._output = folder / "mirror.prom", folder / "mirror.txt"
        self.options = ["--listen", self.url, "--keys", self.keys, "--out", self.out, *options]

    def __enter__(self) -> "ListeningMirror":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.returncode is None:
            self.stop()

    def start(self) -> None:
        command = [PROGRAMS["ratchetlogctl"], "mirror", "--metrics-file", self.metrics_file, *self.options]
        with self._output.open("wb") as output:
            self.process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)

        def announced() -> re.Match[str] | None:
            assert self.process.poll() is None, self.output()
            return re.search(r"hosts ship to (\S+)\n", self.output())

        self.address = wait_for(announced, "the mirror to listen")[1]

    def stop(self) -> None:
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0, self.output()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def output(self) -> str:
        return self._output.read_text(errors="replace")

    def trust(self, log: Log) -> None:
        shutil.copy(log.public_key, self.keys / f"{log.folder.name}.key")

    def invite(self, *options: Argument) -> str:
        return run("ratchetlogctl", "invite", "--keys", self.keys, *options).stdout

    def store_of(self, log: Log, ending: str = "") -> Path:
        fingerprint = hashlib.sha256(log.public_key.read_bytes()).hexdigest()
        [store] = self.out.glob(f"*-{fingerprint[:16]}{ending}.db")
        return store

    def metric(self, name: str) -> float:
        """The sum of the samples that start with this, which may include the start of the labels."""
        pattern = rf"^ratchetlog_mirror_{re.escape(name)}\S* (\S+)$"
        return sum(map(float, re.findall(pattern, self.metrics_file.read_text(), re.M)))

    def post(self, path: str, headers: dict[str, str], body: bytes) -> tuple[int, bytes]:
        """By plain HTTP."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request("POST", path, body, headers)
            answer = connection.getresponse()
            return answer.status, answer.read()
        finally:
            connection.close()


def wait_until_shipped(log: Log) -> None:
    log.flush()
    wait_for(
        lambda: all(each["seals_behind"] == 0 for each in log.status()["destinations"]),
        "all seals to be shipped",
        pause=0.05,
    )


class Recorder(PostServer):
    """Takes whatever one host ships, and keeps it, so that it can be played to a real mirror."""

    def __init__(self) -> None:
        self.headers: dict[str, str] = {}
        self.hello = b""
        self.messages: list[bytes] = []
        super().__init__(self._reply_to)

    def _reply_to(self, path: str, headers: Message, body: bytes) -> Reply:
        if path == "/v1/hello":
            self.hello = body
            self.headers = {name: headers[name] for name in ("Authorization", "Ratchetlog-Log")}
        else:
            self.messages += messages_in(body)
        return 200, {}, with_checksum(POSITION + struct.pack(">qqqII", 1 << 60, 0, 0, 1 << 20, 0))

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
