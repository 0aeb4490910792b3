"""Sends a workload to several receivers in turns, and compares what that costs them."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from harness import peak_memory, send_stream
from plan import Plan, progress
from receivers.ratchetlogd import Ratchetlogd, name_of
from receivers.receiver import LOOPBACK, Receiver
from tables import MB, Target, figure, middle, print_table, span
from usage import Cost, cpu_seconds
from workload import Workload

MOST_MEMORY_MB = 64

# Sets up outside the clock, and gives the function that sends.
Sender = Callable[[Receiver, Workload], contextlib.AbstractContextManager[Callable[[], None]]]


@contextlib.contextmanager
def over_tcp(receiver: Receiver, workload: Workload) -> Iterator[Callable[[], None]]:
    yield lambda: send_stream((LOOPBACK, receiver.port), [workload.text])


@dataclass
class Costs:
    """Of the same work on `count` lines, once for each run."""

    count: int
    runs: list[Cost] = field(default_factory=list)

    def rates(self) -> list[float]:
        return [self.count / run.seconds for run in self.runs]

    def rate(self) -> float:
        return median(self.rates())

    def peak_mb(self) -> float:
        return max(run.peak_memory for run in self.runs) / MB

    def cells(self, reference: float | None) -> list[str]:
        ratio = figure(self.rate() / reference) if reference else ""
        cpu = middle([1e6 * run.cpu_seconds / self.count for run in self.runs])
        return [figure(self.rate()), span(self.rates()), ratio, cpu, figure(self.peak_mb())]


class Entrant:
    """A receiver, its lines, and what its runs have measured."""

    def __init__(self, name: str, start: Callable[[Path], Receiver], workload: Workload) -> None:
        self.name, self._start, self._workload = name, start, workload
        self.intake = Costs(workload.count)
        self.checks: dict[str, Costs] = {}
        self.bytes_each: list[float] = []
        self.harness_micros: list[float] = []

    def run(self, plan: Plan, sender: Sender, *, with_checks: bool = True) -> None:
        count = self._workload.count
        with plan.scratch() as folder, self._start(folder) as receiver:
            pid = receiver.process.pid
            with sender(receiver, self._workload) as send:
                cpu, own_cpu, start = cpu_seconds(pid), time.process_time(), time.perf_counter()
                send()
                receiver.wait_until_stored(count)
                seconds = time.perf_counter() - start
                self.harness_micros.append(1e6 * (time.process_time() - own_cpu) / count)
                self.intake.runs.append(Cost(seconds, cpu_seconds(pid) - cpu, peak_memory(pid)))
            receiver.stop()
            for command, cost in (receiver.checks() if with_checks else {}).items():
                self.checks.setdefault(command, Costs(count)).runs.append(cost)
            stored = receiver.stored_lines()
            assert stored == count, f"{self.name} stored {stored} of {count} lines"
            self.bytes_each.append(receiver.stored_bytes() / count)

    def memory_target(self) -> Target:
        return Target(f"{self.name}: daemon's peak MB", self.intake.peak_mb(), "under", MOST_MEMORY_MB)


def our_entrants(plan: Plan, transport: str, workload: Workload) -> dict[str, Entrant]:
    """By layout."""
    start = functools.partial(Ratchetlogd, plan=plan, transport=transport)
    return {
        layout: Entrant(name_of(layout), functools.partial(start, layout=layout), workload)
        for layout in plan.layouts()
    }


def compare(plan: Plan, entrants: Sequence[Entrant], sender: Sender, reference: str) -> float | None:
    """Runs them and prints the tables. Gives the rate of the one named, which ratios are to, if it ran."""
    entrants = [entrant for entrant in entrants if plan.wants(entrant.name)]
    for number in range(plan.runs):
        progress(f"run {number + 1} of {plan.runs}")
        for entrant in entrants:
            entrant.run(plan, sender)

    rate = next((entrant.intake.rate() for entrant in entrants if entrant.name == reference), None)
    columns = ["range", "ratio", "CPU µs each", "peak MB"]
    print_table(
        ["intake", "lines", "lines/s", *columns, "bytes each", "harness µs each"],
        [
            [
                each.name,
                f"{each.intake.count:,}",
                *each.intake.cells(rate),
                middle(each.bytes_each),
                middle(each.harness_micros),
            ]
            for each in entrants
        ],
    )
    print_table(
        ["checking", "records/s", *columns],
        [
            [f"{each.name}: `{command}`", *costs.cells(rate)]
            for each in entrants
            for command, costs in each.checks.items()
        ],
    )
    return rate
