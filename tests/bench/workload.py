"""The syslog lines that every suite sends."""

import functools
import itertools
import subprocess
import sys
from array import array

from harness import ROOT, SHARED

GENERATOR = SHARED / "bench/workload.py"
MARK = "the last line of the workload"
LAST_LINE = f"<14>Jan  1 00:00:00 bench1 bench: {MARK}\n".encode()


class Workload:
    def __init__(self, text: bytes) -> None:
        self.text = text
        self.count = text.count(b"\n")

    @functools.cached_property
    def starts(self) -> "array[int]":
        """Where each line starts, and then where the last one ends."""
        return array("q", itertools.accumulate((len(line) + 1 for line in self.lines()), initial=0))

    def lines(self) -> list[bytes]:
        return self.text.split(b"\n")[:-1]

    def part(self, count: int) -> "Workload":
        """At least one line, and like the whole it ends with the mark."""
        return Workload(self.text[: self.starts[min(max(count, 1), self.count) - 1]] + LAST_LINE)

    def stretch(self, first: int, count: int) -> list[memoryview]:
        """Those lines of an endless repetition, without copying them."""
        pieces = []
        while count > 0:
            first %= self.count
            end = min(first + count, self.count)
            pieces.append(memoryview(self.text)[self.starts[first] : self.starts[end]])
            first, count = end, count - (end - first)
        return pieces


def generate(count: int) -> Workload:
    if GENERATOR.exists():
        return Workload(subprocess.check_output([sys.executable, GENERATOR, str(count - 1)]) + LAST_LINE)
    print(f"{GENERATOR} is missing, so the workload is the demo's sample, repeated.\n")
    sample = (ROOT / "packaging/demo/sample.log").read_bytes().splitlines(keepends=True)
    return Workload(b"".join(itertools.islice(itertools.cycle(sample), count - 1)) + LAST_LINE)
