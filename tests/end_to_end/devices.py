"""Devices for tests: the real client, and a second one written from the manual's device protocol alone."""

import contextlib
import hashlib
import json
import math
import os
import socket
import struct
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import BUILD, PATIENCE, Argument, Json, Log, run

CLIENT = str(BUILD / "daemon/ratchetlog-device")
LISTENER = "saots://127.0.0.1:0"
STATUSES = "receipt no-receipt busy malformed unknown forged stale future conflict revoked".split()  # noqa: SIM905
RULINGS = {"device-bound": 0, "server-cheated": 1, "undecided": 3, "device-cheated": 4, "bad-receipt": 5}
SECRETS, REVEALED = 261, 123

Address = tuple[str, int]


def sha(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def subset(digest: bytes) -> set[int]:
    rest, chosen, position = int.from_bytes(digest, "big"), set(), SECRETS
    for left in range(REVEALED, 0, -1):
        position = next(a for a in range(position - 1, -1, -1) if math.comb(a, left) <= rest)
        rest -= math.comb(position, left)
        chosen.add(position)
    return chosen


class Reply(NamedTuple):
    status: str
    expected: int
    digest: bytes
    receipt: bytes

    def encode(self) -> bytes:
        fields = (STATUSES.index(self.status), self.expected, self.digest, len(self.receipt))
        return b"SAOTS/1!" + struct.pack(">BQ32sI", *fields) + self.receipt


def read_exactly(connection: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (chunk := connection.recv(size - len(data))):
            raise EOFError
        data += chunk
    return data


def read_reply(connection: socket.socket) -> Reply:
    magic, status, expected, digest, size = struct.unpack(">8sBQ32sI", read_exactly(connection, 53))
    assert magic == b"SAOTS/1!"
    return Reply(STATUSES[status], expected, digest, read_exactly(connection, size))


def ask(address: Address, request: bytes) -> Reply:
    with socket.create_connection(address, timeout=PATIENCE) as connection:
        connection.sendall(request)
        return read_reply(connection)


class Model:
    """Keeps its first seed, so it can sign with any key, as no honest device would."""

    def __init__(self, log: Log, name: str) -> None:
        self.log, self.name, self.seed = log, name, os.urandom(32)
        self.server = sha(log.public_key.read_bytes())
        self.id = self.key(0)

    def _values(self, counter: int) -> tuple[bytes, list[bytes], list[bytes]]:
        seed = self.seed
        for _ in range(counter):
            seed = sha(b"\x85", seed)
        address = sha(b"\x83", self.server, counter.to_bytes(8, "big"), self.name.encode())[:16]
        places = [address + position.to_bytes(2, "big") for position in range(SECRETS)]
        secrets = [sha(b"\x80", place, seed) for place in places]
        return address, secrets, [sha(b"\x81", *pair) for pair in zip(places, secrets, strict=True)]

    def key(self, counter: int) -> bytes:
        address, _, commitments = self._values(counter)
        return sha(b"\x82", address, *commitments)

    def request(self, counter: int, message: bytes) -> bytes:
        sizes = struct.pack(">IB", len(message), len(self.name))
        body = b"SAOTS/1?" + sizes + self.server + self.id + counter.to_bytes(8, "big")
        body += self.key(counter + 1) + self.name.encode() + message
        chosen, (_, secrets, commitments) = subset(sha(b"\x84", body)), self._values(counter)
        return body + b"".join((secrets if i in chosen else commitments)[i] for i in range(SECRETS))

    def enrolment(self) -> Path:
        file = self.log.folder.parent / f"{self.id.hex()[:16]}.enrolment"
        file.write_text(
            f"ratchetlog device 1\nname: {self.name}\nlog: {self.server.hex()}\nid: {self.id.hex()}\n"
        )
        return file

    def enrol(self) -> "Model":
        self.log.ctl("device", "enrol", self.enrolment())
        return self

    def send(self, address: Address, counter: int, message: bytes) -> Path:
        """Returns the file of its receipt."""
        reply = ask(address, self.request(counter, message))
        assert reply.status == "receipt"
        file = self.log.folder.parent / f"{sha(reply.receipt).hex()[:16]}.receipt"
        file.write_bytes(reply.receipt)
        return file


class Device:
    """ratchetlog-device, enrolled in a log."""

    def __init__(self, log: Log, name: str = "meter", *, checks_receipts: bool = True) -> None:
        self.folder = log.folder.parent / name
        self.enrolment = self.folder / "enrolment"
        fingerprint = sha(log.public_key.read_bytes()).hex()
        trust: list[Argument] = ["--key", log.public_key] if checks_receipts else ["--log", fingerprint]
        run(CLIENT, "init", "--state", self.folder, "--name", name, *trust)
        log.ctl("device", "enrol", self.enrolment)

    def command(self, verb: str, address: Address) -> list[str]:
        return [CLIENT, verb, "--state", str(self.folder), "--server", f"saots://{address[0]}:{address[1]}"]

    def send(
        self, address: Address, *arguments: Argument, exits: int = 0, stdin: bytes = b""
    ) -> subprocess.CompletedProcess[str]:
        return run(*self.command("send", address), *arguments, exits=exits, stdin=stdin)

    def status(self) -> Json:
        return dict(json.loads(run(CLIENT, "status", "--state", self.folder, "--json").stdout))

    def receipt(self, counter: int) -> Path:
        return self.folder / f"receipts/{counter:010}.receipt"


class Relay:
    """Stands between a client and its server. `act` turns a request into its reply, or None to hang up."""

    def __init__(self, act: Callable[[bytes], Reply | None]) -> None:
        self.act = act
        self.requests: list[bytes] = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address: Address = self._listener.getsockname()
        self._thread = threading.Thread(target=self._serve)

    def __enter__(self) -> "Relay":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._listener.close()

    def _serve(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                with self._listener.accept()[0] as connection, contextlib.suppress(OSError, EOFError):
                    self._talk(connection)

    def _talk(self, connection: socket.socket) -> None:
        while True:
            start = read_exactly(connection, 13)
            self.requests.append(
                start + read_exactly(connection, 104 + sum(struct.unpack(">IB", start[8:])) + 32 * SECRETS)
            )
            if not (reply := self.act(self.requests[-1])):
                return
            connection.sendall(reply.encode())


def listed(log: Log) -> dict[str, Json]:
    return {device["name"]: device for device in json.loads(log.ctl("device", "list", "--json").stdout)}


def arbitrate(log: Log, receipt: Path, *arguments: Argument, store: Path | None = None) -> Json:
    """The ruling, whose exit status must match its verdict."""
    options: list[Argument] = ["--key", log.public_key, "--receipt", receipt, "--json"]
    done = run("ratchetlog", "arbitrate", store or log.store, *arguments, *options, exits=None)
    assert done.returncode in RULINGS.values(), done.stderr
    ruling = dict(json.loads(done.stdout))
    assert done.returncode == RULINGS[ruling["verdict"]]
    return ruling


def edit_roster(log: Log, old: str, new: str) -> None:
    """As root on the server could, so that the real daemon takes what it should not."""
    file = log.folder / "devices"
    text = file.read_text()[:-65]
    assert old in text
    text = text.replace(old, new)
    file.write_text(f"{text}{sha(text.encode()).hex()}\n")


def impostor_of(device: Model) -> Model:
    impostor = Model(device.log, device.name)
    impostor.id = device.id
    return impostor
