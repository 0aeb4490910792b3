"""A message's window runs from when it is sent until the step key that signed its seal is gone from the log's
folder, as another process sees it. Until then an intruder could take the message back. The disk has the new
key one sync later. When quiet, each message follows a silence longer than `batch.max_delay`. Half load is as
in the latency suite, but with the default settings.
"""

import math
import socket
import time
from statistics import median

from harness import wait_for
from plan import Plan
from receivers.ratchetlogd import Ratchetlogd, name_of
from receivers.receiver import LOOPBACK
from suites.latency import MOST_SAMPLES, delays, half_rates, max_delay_in_force, send_steadily, time_a_sync
from tables import Target, figure, print_table, print_targets

QUIET_POLL = 0.0001
QUIET_AIM_MS = 15
PROMISE_MS = 250


def when_quiet(plan: Plan, layout: str) -> list[float]:
    windows: list[float] = []
    with (
        plan.scratch() as folder,
        Ratchetlogd(folder, plan, layout) as ours,
        socket.create_connection((LOOPBACK, ours.port)) as connection,
        ours.protected_count() as protected,
    ):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        silence = 1.1 * max_delay_in_force(ours)
        for line in plan.workload.part(math.ceil(plan.seconds / silence)).lines():
            time.sleep(silence)
            start = time.perf_counter()
            connection.sendall(line + b"\n")
            wait_for(lambda: protected() > len(windows), "the step key to move", pause=QUIET_POLL)
            windows.append(time.perf_counter() - start)
    return windows


def under_load(plan: Plan, layout: str, rate: float) -> list[float]:
    count = math.ceil(rate * plan.seconds)
    with (
        plan.scratch() as folder,
        Ratchetlogd(folder, plan, layout) as ours,
        ours.protected_count() as protected,
    ):
        sightings = send_steadily(ours, plan.workload, rate, count, protected)
    return list(delays(sightings, rate, math.ceil(count / MOST_SAMPLES)))


def run(plan: Plan) -> None:
    windows: dict[str, list[float]] = {}
    for layout, rate in half_rates(plan):
        windows.setdefault(f"{name_of(layout)}, quiet", []).extend(when_quiet(plan, layout))
        windows.setdefault(f"{name_of(layout)}, half load", []).extend(under_load(plan, layout, rate))
    with plan.scratch() as folder:
        sync = time_a_sync(folder)

    rows, targets = [], []
    for name, seconds in windows.items():
        ordered = sorted(1000 * each for each in seconds)
        tail = ordered[len(ordered) * 99 // 100]
        rows.append(
            [name, f"{len(ordered):,}", *map(figure, (median(ordered), tail, ordered[-1], 1000 * sync))]
        )
        targets.append(
            Target(
                f"{name}: 99% in ms", tail, "at most", QUIET_AIM_MS if name.endswith("quiet") else PROMISE_MS
            )
        )
    print_table(["window", "messages", "50% ms", "99% ms", "longest ms", "sync ms"], rows)
    print_targets(targets)
