"""A packed log is written at three paces, and exported as a segment. At 1,000 lines a second it is written in
real time. For one line to a seal, each line is flushed alone and the period is ended after every sixty. A
store's size is its growth, and a segment's is the whole file. The two are verified in turns.
"""

import socket
import time
from collections.abc import Callable

from harness import send_stream
from intake import Costs
from plan import Plan, progress
from receivers.ratchetlogd import Ratchetlogd
from receivers.receiver import LOOPBACK
from tables import Target, figure, print_table, print_targets
from usage import timed
from workload import Workload


def at_full_speed(ours: Ratchetlogd, workload: Workload) -> None:
    send_stream((LOOPBACK, ours.port), [workload.text])


def at_a_thousand_a_second(ours: Ratchetlogd, workload: Workload) -> None:
    with socket.create_connection((LOOPBACK, ours.port)) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        start = time.monotonic()
        for number, line in enumerate(workload.lines(), 1):
            connection.sendall(line + b"\n")
            time.sleep(max(start + number / 1000 - time.monotonic(), 0))


def one_to_a_seal(ours: Ratchetlogd, workload: Workload) -> None:
    for number, line in enumerate(workload.lines(), 1):
        send_stream((LOOPBACK, ours.port), [line + b"\n"])
        ours.ask("flush")
        if number % 60 == 0:
            ours.ask("evolve")


# How the lines are sent, the share of the workload that is, and the most bytes a line in each layout.
PACES: dict[str, tuple[Callable[[Ratchetlogd, Workload], None], int, dict[str, int]]] = {
    "at full speed": (at_full_speed, 1, {}),
    "1,000 lines a second": (at_a_thousand_a_second, 16, {"packed": 70, "segment": 28}),
    "one line to a seal": (one_to_a_seal, 150, {"segment": 280}),
}


def measure(plan: Plan, pace: str) -> tuple[list[list[str]], list[Target]]:
    send, share, most_bytes = PACES[pace]
    workload = plan.workload.part(plan.workload.count // share)
    with plan.scratch(in_memory=True) as folder, Ratchetlogd(folder, plan, "packed") as ours:
        empty = ours.stored_bytes()
        send(ours, workload)
        ours.ask("flush")
        ours.stop()
        files = {"packed": ours.log.store, "segment": folder / "log.seg"}
        exporting, _ = timed(
            "ratchetlog", "export", files["packed"], "--layout", "segment", "--out", files["segment"]
        )
        sizes = {"packed": ours.stored_bytes() - empty, "segment": files["segment"].stat().st_size}
        costs = {layout: Costs(workload.count) for layout in files}
        for layout in plan.runs * list(files):
            cost, _ = timed("ratchetlog", "verify", files[layout], "--key", ours.log.public_key, "--partial")
            costs[layout].runs.append(cost)

    exported = {"packed": "", "segment": figure(workload.count / exporting.seconds)}
    rows = [
        [
            f"{pace}, {layout}",
            figure(sizes[layout] / workload.count),
            *costs[layout].cells(costs["packed"].rate()),
            exported[layout],
        ]
        for layout in files
    ]
    targets = [
        Target(f"{pace}, {layout}: bytes a line", sizes[layout] / workload.count, "at most", most)
        for layout, most in most_bytes.items()
    ]
    ratio = costs["segment"].rate() / costs["packed"].rate()
    return rows, [*targets, Target(f"{pace}: verifying a segment / packed", ratio, "at least", 1)]


def run(plan: Plan) -> None:
    rows, targets = [], []
    for pace in filter(plan.wants, PACES):
        progress(pace)
        more_rows, more_targets = measure(plan, pace)
        rows += more_rows
        targets += more_targets
    print_table(
        ["layout", "bytes a line", "verified/s", "range", "ratio", "CPU µs each", "peak MB", "exported/s"],
        rows,
    )
    print_targets(targets)
