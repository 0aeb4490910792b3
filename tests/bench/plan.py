"""What the command line chose, for all suites."""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from workload import Workload

MEMORY = Path("/dev/shm")


@dataclass(frozen=True)
class Plan:
    workload: Workload
    runs: int
    seconds: float
    idle: float
    pause: float
    periods: int
    hosts: int
    mirror_hosts: int
    skip: list[str]
    scheme: str | None
    settings: dict[str, str]
    folder: Path
    search_lines: int
    keep: Path | None

    @property
    def slow_runs(self) -> int:
        return min(self.runs, 3)

    def wants(self, name: str) -> bool:
        return not any(text in name for text in self.skip)

    def layouts(self) -> list[str]:
        return [layout for layout in ("rows", "packed") if self.wants(f"ratchetlog, {layout}")]

    def init_options(self, layout: str) -> list[str]:
        return ["--layout", layout, *(["--scheme", self.scheme] if self.scheme else [])]

    @contextlib.contextmanager
    def scratch(self, *, in_memory: bool = False) -> Iterator[Path]:
        """Memory, where there is room, spares the syncs of work whose result does not depend on them."""
        in_memory = in_memory and MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2**30
        with tempfile.TemporaryDirectory(dir=MEMORY if in_memory else self.folder.resolve()) as name:
            yield Path(name)


def progress(text: str) -> None:
    print(f"({text})", file=sys.stderr, flush=True)
