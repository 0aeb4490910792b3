"""Journal files, made by systemd-journal-remote, and what a log has sealed of them."""

import re
import struct
from collections.abc import Callable, Iterable
from pathlib import Path

from harness import Argument, Log, run

START = 1_772_632_800_000_000  # 2026-03-04 14:00 UTC.
# Where a header keeps these, by systemd's JOURNAL_FILE_FORMAT.md.
INCOMPATIBLE_FLAGS, STATE, SERIES_ID, LAST_NUMBER = 12, 16, 72, 160


def exported(number: int, *fields: tuple[str, bytes], boot: str = "b" * 32, start: int = START) -> bytes:
    times = f"__REALTIME_TIMESTAMP={start + number}\n__MONOTONIC_TIMESTAMP={number + 1}\n"
    text = f"{times}_BOOT_ID={boot}\n".encode()
    for name, value in fields or [("MESSAGE", b"entry %d" % number)]:
        text += name.encode() + b"\n" + struct.pack("<Q", len(value)) + value + b"\n"
    return text + b"\n"


def overwrite(path: Path, offset: int, content: bytes) -> None:
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


class Journal:
    def __init__(self, folder: Path, peer: Callable[[str], str]) -> None:
        self.folder, self.peer = folder, peer
        self.url = f"journal://{folder}"
        folder.mkdir(parents=True)

    def _run(self, program: str, *arguments: Argument, stdin: bytes = b"") -> str:
        return run("env", "SYSTEMD_LOG_TARGET=console", self.peer(program), *arguments, stdin=stdin).stdout

    def write(self, *entries: bytes, name: str = "remote-a") -> Path:
        path = self.folder / f"{name}.journal"
        self._run("systemd-journal-remote", "--output", path, "-", stdin=b"".join(entries))
        return path

    def append(
        self, numbers: Iterable[int], name: str = "remote-a", boot: str = "b" * 32, start: int = START
    ) -> Path:
        return self.write(*(exported(number, boot=boot, start=start) for number in numbers), name=name)

    def rotate(self, numbers: Iterable[int], name: str = "remote-a") -> Path:
        """A file that is still marked online is set aside by the next writer. Returns its new path."""
        overwrite(self.folder / f"{name}.journal", STATE, b"\x01")
        before = set(self.folder.iterdir())
        self.append(numbers, name)
        [aside] = set(self.folder.iterdir()) - before
        return aside

    def journalctl(self, *arguments: Argument) -> str:
        return self._run("journalctl", "--directory", self.folder, *arguments)

    def clear(self) -> None:
        for path in self.folder.iterdir():
            path.unlink()


def numbers_in(log: Log) -> list[int]:
    """After a flush, the N of each entry whose message begins "entry N"."""
    log.flush()
    found = (re.match(r"entry (\d+)", entry["message"] or "") for entry in log.messages())
    return [int(match[1]) for match in found if match]


def gaps_in(log: Log) -> list[str]:
    return [event["message"] for event in log.events("journal-gap")]


def dropped_from(log: Log) -> int:
    return sum(int(event["message"].split()[1]) for event in log.events("dropped"))
