"""Each run measures the full rate over TCP, and then sends at half of it, with a key update every second.
A message's time runs from when it was due to be sent, so that a sender who is held up hides nothing, until
another process can read its seal. That process looks about once a millisecond, which is included. A sync is
an append of 4 KiB and an fsync in the same folder.
"""

import itertools
import math
import os
import re
import socket
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import PATIENCE
from intake import our_entrants, over_tcp
from plan import Plan, progress
from receivers.ratchetlogd import Ratchetlogd, name_of
from receivers.receiver import LOOPBACK
from tables import Target, figure, middle, print_table, print_targets, span
from usage import POLL
from workload import Workload

MOST_SAMPLES = 200_000


@dataclass
class Sighting:
    seconds: float  # Since the first message was due.
    durable: int


@dataclass
class Run:
    """Times are in milliseconds."""

    rate: float
    key_updates: int
    median: float
    percentile_99: float
    longest: float
    sync: float
    max_delay: float


def time_a_sync(folder: Path) -> float:
    times = []
    with (folder / "synced").open("wb", buffering=0) as file:
        for _ in range(101):
            start = time.perf_counter()
            file.write(bytes(4096))
            os.fsync(file.fileno())
            times.append(time.perf_counter() - start)
    return median(times)


def max_delay_in_force(ours: Ratchetlogd) -> float:
    """In seconds."""
    settings = ours.log.show("--seq", "0..10", "--grep", "max_delay")[0]["message"]
    found = re.search(r"batch\.max_delay\W+([\d.]+)(us|ms|s)\b", settings)
    assert found, f"batch.max_delay is not under a minute: {settings}"
    return float(found[1]) * {"us": 1e-6, "ms": 1e-3, "s": 1}[found[2]]


def send_what_fits(connection: socket.socket, backlog: deque[memoryview]) -> None:
    while backlog:
        try:
            backlog[0] = backlog[0][connection.send(backlog[0]) :]
        except BlockingIOError:
            return
        if not backlog[0]:
            backlog.popleft()


def send_steadily(
    ours: Ratchetlogd, workload: Workload, rate: float, count: int, durable: Callable[[], int]
) -> list[Sighting]:
    """Message n is due n / rate seconds after the first. `durable` says how many have got through."""
    sightings = [Sighting(0, 0)]
    backlog = deque(workload.stretch(0, 1))  # The first call indexes the lines, so it precedes the clock.
    queued = 1
    with socket.create_connection((LOOPBACK, ours.port)) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setblocking(False)
        start = time.perf_counter()
        while sightings[-1].durable < count:
            now = time.perf_counter() - start
            assert now < sightings[-1].seconds + PATIENCE, "messages have stopped becoming durable"
            due = min(int(now * rate) + 1, count)
            backlog.extend(workload.stretch(queued, due - queued))
            queued = due
            send_what_fits(connection, backlog)
            time.sleep(POLL)
            if (seen := durable()) > sightings[-1].durable:
                sightings.append(Sighting(time.perf_counter() - start, seen))
    return sightings


def delays(sightings: list[Sighting], rate: float, step: int) -> Iterator[float]:
    """Of every message whose number is a multiple of `step`."""
    number = 0
    for sighting in sightings:
        while number < sighting.durable:
            yield sighting.seconds - number / rate
            number += step


def measure(plan: Plan, layout: str, rate: float) -> Run:
    count = math.ceil(rate * plan.seconds)
    with plan.scratch() as folder, Ratchetlogd(folder, plan, layout, settings={"key.interval": "1s"}) as ours:
        sync, max_delay, periods = time_a_sync(folder), max_delay_in_force(ours), ours.periods()
        with ours.durable_count() as durable:
            sightings = send_steadily(ours, plan.workload, rate, count, durable)
        key_updates = ours.periods() - periods
    ordered = sorted(delays(sightings, rate, math.ceil(count / MOST_SAMPLES)))
    longest = max(later.seconds - earlier.durable / rate for earlier, later in itertools.pairwise(sightings))
    times = (median(ordered), ordered[len(ordered) * 99 // 100], longest, sync, max_delay)
    return Run(rate, key_updates, *(1000 * seconds for seconds in times))


def row(name: str, runs: list[Run]) -> list[str]:
    tails = [run.percentile_99 for run in runs]
    return [
        name,
        middle([run.rate for run in runs]),
        str(sum(run.key_updates for run in runs)),
        middle([run.median for run in runs]),
        middle(tails),
        span(tails),
        figure(max(run.longest for run in runs)),
        middle([run.sync for run in runs]),
    ]


def target(name: str, runs: list[Run]) -> Target:
    bound = round(median(run.max_delay + 2 * run.sync for run in runs), 1)
    what = f"{name}: 99% in ms, against `batch.max_delay` and two syncs"
    return Target(what, median(run.percentile_99 for run in runs), "at most", bound)


def half_rates(plan: Plan) -> Iterator[tuple[str, float]]:
    """For each run, each layout with half of the rate that it has just been measured at."""
    at_full_rate = our_entrants(plan, "tcp", plan.workload)
    for number in range(plan.slow_runs):
        progress(f"run {number + 1} of {plan.slow_runs}")
        for layout, entrant in at_full_rate.items():
            entrant.run(plan, over_tcp, with_checks=False)
            yield layout, entrant.intake.rates()[-1] / 2


def run(plan: Plan) -> None:
    results: dict[str, list[Run]] = {}
    for layout, rate in half_rates(plan):
        results.setdefault(name_of(layout), []).append(measure(plan, layout, rate))
    print_table(
        ["until durable", "lines/s", "key updates", "50% ms", "99% ms", "range", "longest ms", "sync ms"],
        [row(name, runs) for name, runs in results.items()],
    )
    print_targets([target(name, runs) for name, runs in results.items()])
