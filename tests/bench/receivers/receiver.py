"""What the suites need of any syslog daemon, and what the peers share."""

import abc
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from harness import PATIENCE, Argument, find_peer, wait_for
from usage import POLL, Cost
from workload import MARK

LOOPBACK = "127.0.0.1"


class Receiver(abc.ABC):
    """A daemon in a folder of its own, which listens from when it is made. Leaving the context kills it."""

    process: "subprocess.Popen[bytes]"
    port: int  # If it listens on loopback.
    socket_path: str  # If it listens on a Unix socket.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    @abc.abstractmethod
    def wait_until_stored(self, count: int) -> None:
        """Called once a workload of this many lines has been sent."""

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(PATIENCE)

    @abc.abstractmethod
    def stored_lines(self) -> int: ...

    @abc.abstractmethod
    def stored_bytes(self) -> int: ...

    def checks(self) -> dict[str, Cost]:
        """Runs, by name, each command that proves what is stored."""
        return {}


def peer(name: str) -> str:
    return find_peer(name) or sys.exit(f"bench: {name} is missing; ./dev install peers gets it")


def start_peer(
    command: Sequence[Argument], folder: Path, is_ready: Callable[[], bool]
) -> "subprocess.Popen[bytes]":
    said = folder / "output.txt"
    with said.open("wb") as output:
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        wait_for(lambda: process.poll() is not None or is_ready(), f"{command[0]} to listen")
        assert process.poll() is None, f"{command[0]} did not start:\n{said.read_text()}"
    except BaseException:
        process.kill()
        raise
    return process


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    """Trying to connect would use up a peer's only connection."""
    return f":{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()


def wait_for_last_line(is_stored: Callable[[], bool]) -> None:
    wait_for(is_stored, "the last line to be stored", pause=POLL)


def has_mark(file: Path, within: int) -> bool:
    """Whether the workload's last line is among the last bytes of a file."""
    if not file.exists():
        return False
    with file.open("rb", buffering=0) as stream:
        stream.seek(max(os.fstat(stream.fileno()).st_size - within, 0))
        return MARK.encode() in stream.read(within)
