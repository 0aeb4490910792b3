"""Pairs of logs, one ten times the other, are written at full speed and then read in turns. Those of many
periods are in /dev/shm if it has room, as each key update takes several syncs. Intake is timed over the last
lines of each log, and the daemon's memory is its peak over the whole. In the middle of each log the same
number of records stands for a minute, and a real pause follows, since a search by time also reads the seals
of the next ten seconds. The one-minute `show` selects just those records, by time. Other times are of whole
commands, and a proof's size is the largest of a sample. Level means within a quarter.
"""

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from harness import Argument, peak_memory, send_stream
from plan import Plan, progress
from receivers.ratchetlogd import Ratchetlogd
from receivers.receiver import LOOPBACK
from tables import MB, Relation, Target, figure, middle, print_table, print_targets, span
from usage import timed

GROWTH = 10
RECORDS_A_PERIOD = 10

# For each figure that has a target: how the large log's must relate to the small one's.
BOUNDS: dict[str, tuple[Relation, float]] = {
    "intake, lines/s": ("at least", 0.75),
    "daemon's peak MB": ("at most", 1.25),
    "`verify`, ms": ("at most", 1.25 * GROWTH),
    "`verify`, peak MB": ("at most", 1.25),
    "start-up, ms": ("under", 2),
    "`prove`, ms": ("under", 2),
    "one-minute `show`, ms": ("under", 2),
}


class GrowingLog:
    def __init__(self, ours: Ratchetlogd, plan: Plan, size: int) -> None:
        self.ours, self.size = ours, size
        self.figures: dict[str, list[float]] = defaultdict(list)
        self._workload, self._sent = plan.workload, 0
        self._minute: list[Argument] = []
        self._in_minute = 0

    def add(self, count: int) -> None:
        send_stream((LOOPBACK, self.ours.port), self._workload.stretch(self._sent, count))
        self.ours.ask("flush")
        self._sent += count

    def grow_to(self, count: int, step: int) -> None:
        """In steps, each of which the daemon can finish within the sender's patience."""
        while self._sent < count:
            self.add(min(step, count - self._sent))

    def add_minute(self, count: int) -> None:
        first = self.ours.log.status()["records"]
        self.add(count)
        entries = self.ours.log.messages("--seq", f"{first}..")
        self._minute = ["--since", entries[0]["received_at"], "--until", entries[-1]["received_at"]]
        self._in_minute = count

    def time_intake(self, count: int) -> None:
        start = time.perf_counter()
        self.add(count)
        self.figures["intake, lines/s"].append(count / (time.perf_counter() - start))

    def finish(self) -> None:
        self.figures["daemon's peak MB"].append(peak_memory(self.ours.process.pid) / MB)
        self.ours.stop()
        assert self.ours.stored_lines() == self.size, "ratchetlogd lost lines"

    def time_verifying(self) -> None:
        cost = self.ours.verify()
        self.figures["`verify`, ms"].append(1000 * cost.seconds)
        self.figures["`verify`, peak MB"].append(cost.peak_memory / MB)

    def time_lookups(self) -> None:
        self.figures["start-up, ms"].append(1000 * self.ours.time_a_start())
        cost, _ = timed("ratchetlog", "prove", self.ours.log.store, "--seq", self.size // 2)
        self.figures["`prove`, ms"].append(1000 * cost.seconds)
        cost, shown = self.ours.read("show", *self._minute, "--transport", "tcp")
        assert shown.count("\n") == self._in_minute, "the window does not hold just the minute's records"
        self.figures["one-minute `show`, ms"].append(1000 * cost.seconds)
        self.figures["`show -n 10`, ms"].append(1000 * self.ours.read("show", "-n", 10)[0].seconds)

    def measure_proofs(self, count: int) -> None:
        seqs = (self.size * number // count for number in range(count))
        proofs = (timed("ratchetlog", "prove", self.ours.log.store, "--seq", seq)[1] for seq in seqs)
        self.figures["proof, bytes"].append(max(map(len, proofs)))


@dataclass
class Pair:
    name: str
    small: GrowingLog
    large: GrowingLog
    in_minute: int
    records_a_unit: int  # What the name counts is records, or periods.

    def logs(self) -> tuple[GrowingLog, GrowingLog]:
        return self.small, self.large

    def write_first_half(self) -> None:
        for log in self.logs():
            log.grow_to(log.size // 2 - self.in_minute, self.small.size)
            log.add_minute(self.in_minute)

    def write_second_half(self, runs: int) -> None:
        timed_lines = max(self.small.size // 2 // runs, 1)
        for log in self.logs():
            log.grow_to(log.size - runs * timed_lines, self.small.size)
        for log in runs * self.logs():
            log.time_intake(timed_lines)
        for log in self.logs():
            log.finish()

    def read(self, plan: Plan) -> None:
        for log in plan.slow_runs * self.logs():
            log.time_verifying()
        for log in 2 * plan.runs * self.logs():
            log.time_lookups()
        for log in self.logs():
            log.measure_proofs(4 * plan.runs)

    def report(self) -> list[Target]:
        rows, targets = [], []
        for what, small in self.small.figures.items():
            large = self.large.figures[what]
            ratio = median(large) / median(small)
            ranges = [span(values) if len(values) > 1 else "" for values in (small, large)]
            rows.append([what, middle(small), ranges[0], middle(large), ranges[1], figure(ratio)])
            if what in BOUNDS:
                targets.append(Target(f"{self.name}: ratio of {what}", ratio, *BOUNDS[what]))
        sizes = [f"{log.size // self.records_a_unit:,}" for log in self.logs()]
        print_table([self.name, sizes[0], "range", sizes[1], "range", "ratio"], rows)
        return targets


def new_pairs(plan: Plan, stack: contextlib.ExitStack) -> Iterator[Pair]:
    def logs(layout: str, size: int, settings: dict[str, int], *, in_memory: bool) -> Iterator[GrowingLog]:
        for factor in (1, GROWTH):
            folder = stack.enter_context(plan.scratch(in_memory=in_memory))
            ours = Ratchetlogd(folder, plan, layout, settings=settings)
            yield GrowingLog(stack.enter_context(ours), plan, factor * size)

    records = plan.workload.count
    for layout in plan.layouts():
        if plan.wants(name := f"records, {layout}"):
            small, large = logs(layout, records, {}, in_memory=False)
            yield Pair(name, small, large, in_minute=max(records // 1000, 1), records_a_unit=1)
    for layout in plan.layouts()[:1]:
        if plan.wants(name := f"periods of {RECORDS_A_PERIOD} records, {layout}"):
            settings = {"key.threshold": RECORDS_A_PERIOD}
            small, large = logs(layout, plan.periods * RECORDS_A_PERIOD, settings, in_memory=True)
            yield Pair(name, small, large, in_minute=RECORDS_A_PERIOD, records_a_unit=RECORDS_A_PERIOD)


def run(plan: Plan) -> None:
    targets = []
    with contextlib.ExitStack() as stack:
        pairs = list(new_pairs(plan, stack))
        for pair in pairs:
            progress(f"{pair.name}: the first half")
            pair.write_first_half()
        time.sleep(plan.pause)
        for pair in pairs:
            progress(f"{pair.name}: the second half, and reading")
            pair.write_second_half(plan.slow_runs)
            pair.read(plan)
            targets += pair.report()
    print_targets(targets)
