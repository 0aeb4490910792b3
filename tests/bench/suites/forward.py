"""Forwards a `rows` log to rsyslog, which writes a plain file. The clock stops when the last line is in that
file. For a backlog, which is already sealed, it starts with the daemon. Live, it starts with the first byte
sent to the daemon, so sealing, forwarding and rsyslog share the cores. A receiver that only counts shows
the daemon's own limit. The same events, sent from memory, show rsyslog's. Ratios are to intake with nothing
forwarded. CPU and memory are the daemon's, or rsyslog's where it runs alone.
"""

import functools
import time
from collections.abc import Callable

from harness import Daemon, peak_memory, send_stream
from intake import Costs, Entrant, over_tcp
from plan import Plan, progress
from receivers.counter import Counter
from receivers.ratchetlogd import Ratchetlogd
from receivers.receiver import LOOPBACK
from receivers.rsyslog import Rsyslog
from tables import Target, print_table, print_targets
from usage import Cost, cpu_seconds

LEAST_RATIO = 0.8


def until_received(plan: Plan, siem: Rsyslog | Counter, pid: int, start: float, cpu: float) -> Cost:
    siem.wait_until_stored(plan.workload.count)
    cost = Cost(time.perf_counter() - start, cpu_seconds(pid) - cpu, peak_memory(pid))
    # The daemon's own events come too.
    assert siem.stored_lines() >= plan.workload.count
    return cost


def backlog(plan: Plan, scheme: str, counter: Callable[[], Counter] | None = None) -> Cost:
    with (
        plan.scratch() as folder,
        counter() if counter else Rsyslog(folder, scheme) as siem,
        Ratchetlogd(folder, plan, "rows") as ours,
    ):
        send_stream((LOOPBACK, ours.port), [plan.workload.text])
        ours.stop()
        start = time.perf_counter()
        daemon = Daemon(ours.log, ["--set", f"forward.to={scheme}://{LOOPBACK}:{siem.port}"])
        try:
            return until_received(plan, siem, daemon.process.pid, start, 0)
        finally:
            daemon.kill()


def live(plan: Plan, scheme: str, counter: Callable[[], Counter] | None = None) -> Cost:
    with plan.scratch() as folder, counter() if counter else Rsyslog(folder, scheme) as siem:
        settings = {"forward.to": f"{scheme}://{LOOPBACK}:{siem.port}"}
        with Ratchetlogd(folder, plan, "rows", settings=settings) as ours:
            cpu, start = cpu_seconds(ours.process.pid), time.perf_counter()
            send_stream((LOOPBACK, ours.port), [plan.workload.text])
            return until_received(plan, siem, ours.process.pid, start, cpu)


def rsyslog_alone(plan: Plan, events: list[bytes]) -> Cost:
    """Fills `events` the first time."""
    if not events:
        backlog(plan, "tcp", functools.partial(Counter, copy=events))
    with plan.scratch() as folder, Rsyslog(folder) as siem:
        cpu, start = cpu_seconds(siem.process.pid), time.perf_counter()
        send_stream((LOOPBACK, siem.port), events)
        return until_received(plan, siem, siem.process.pid, start, cpu)


def run(plan: Plan) -> None:
    alone = Entrant("intake alone", functools.partial(Ratchetlogd, plan=plan, layout="rows"), plan.workload)
    ways: dict[str, Callable[[], Cost]] = {
        "rsyslog alone, given the same events": functools.partial(rsyslog_alone, plan, [])
    }
    for way in (backlog, live):
        ways[f"{way.__name__}, tcp"] = functools.partial(way, plan, "tcp")
        ways[f"{way.__name__}, relp"] = functools.partial(way, plan, "relp")
        ways[f"{way.__name__}, to a receiver that only counts"] = functools.partial(way, plan, "tcp", Counter)
    costs = {name: Costs(plan.workload.count) for name in ways if plan.wants(name)}
    for number in range(plan.runs):
        progress(f"run {number + 1} of {plan.runs}")
        alone.run(plan, over_tcp, with_checks=False)
        for name, each in costs.items():
            each.runs.append(ways[name]())

    intake = alone.intake.rate()
    rows = {alone.name: alone.intake} | costs
    print_table(
        ["forwarding", "lines/s", "range", "ratio", "CPU µs each", "peak MB"],
        [[name, *each.cells(intake)] for name, each in rows.items()],
    )
    print_targets(
        [
            Target(f"{name}: ratio to intake", each.rate() / intake, "at least", LEAST_RATIO)
            for name, each in costs.items()
            if name.endswith("tcp")
        ]
    )
