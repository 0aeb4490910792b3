"""Small real file systems, and the other program that fills them. The fixture `new_disk` mounts one."""

import contextlib
import os
import socket
from pathlib import Path

from harness import PATIENCE, Log, run


class Disk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._filler = folder / "another program's file"

    @classmethod
    def in_memory(cls, folder: Path, mebibytes: int) -> "Disk":
        folder.mkdir()
        run("mount", "-t", "tmpfs", "-o", f"size={mebibytes}m", "small", folder)
        return cls(folder)

    @classmethod
    def in_image(cls, folder: Path, mebibytes: int, mkfs: str, options: str) -> "Disk":
        folder.mkdir()
        image = folder.with_suffix(".img")
        image.touch()
        os.truncate(image, mebibytes << 20)
        run(mkfs, "-q", *(["-m0"] if ".ext" in mkfs else []), image)
        run("mount", "-o", f"loop,{options}", image, folder)
        return cls(folder)

    def fill(self) -> None:
        """Takes every block that is free now."""
        with self._filler.open("ab", buffering=0) as filler:
            for size in (1 << 20, 1 << 10):
                with contextlib.suppress(OSError):
                    while True:
                        filler.write(bytes(size))

    def free(self, size: int | None = None) -> None:
        """Gives back that many bytes, or all that fill() took."""
        if self._filler.exists():
            os.truncate(self._filler, 0 if size is None else max(self._filler.stat().st_size - size, 0))


def ask(log: Log, request: str) -> str:
    """What ratchetlogctl would hear, without the cost of starting it."""
    with socket.socket(socket.AF_UNIX) as control, contextlib.ExitStack() as cleanup:
        control.settimeout(PATIENCE)
        folder = os.open(log.folder, os.O_PATH)
        cleanup.callback(os.close, folder)
        control.connect(f"/proc/self/fd/{folder}/control.sock")
        control.sendall(request.encode() + b"\n")
        return cleanup.enter_context(control.makefile()).read()
