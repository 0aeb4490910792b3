"""What a process uses: time, memory and wake-ups."""

import ctypes
import os
import re
import resource
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import PROGRAMS, Argument, run

LIBC = ctypes.CDLL(None, use_errno=True)
LONGEST = 3600  # Seconds that a timed command may take.
POLL = 0.001  # Seconds between two looks at anything that is being timed.


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_memory: int


def cpu_seconds(pid: int) -> float:
    """Of all threads so far. /proc would round it to hundredths."""
    clock = ctypes.c_int()
    if error := LIBC.clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


def children_cpu_seconds() -> float:
    """Of those that have ended."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def resident_memory(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize()


def context_switches(pid: int) -> dict[str, int]:
    """For each living thread."""
    switches = {}
    for thread in Path(f"/proc/{pid}/task").iterdir():
        try:
            status = (thread / "status").read_text()
        except (FileNotFoundError, ProcessLookupError):
            continue
        switches[thread.name] = sum(map(int, re.findall(r"ctxt_switches:\s+(\d+)", status)))
    return switches


def timed(program: str, *arguments: Argument) -> tuple[Cost, str]:
    """Runs a command that must succeed, and gives its cost and its output.

    GNU time starts it, because a child of this process would inherit this one's peak memory.
    """
    with tempfile.NamedTemporaryFile() as peak:
        start, cpu = time.perf_counter(), children_cpu_seconds()
        done = run(
            "time",
            "--format=%M",
            "--output",
            peak.name,
            PROGRAMS.get(program, program),
            *arguments,
            seconds=LONGEST,
        )
        seconds = time.perf_counter() - start
        return Cost(seconds, children_cpu_seconds() - cpu, 1024 * int(peak.read())), done.stdout
