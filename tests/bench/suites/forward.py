"""Forwards a `rows` log to rsyslog, which writes a plain file. The clock stops when the last line is in that
file. For a backlog, which is already sealed, it starts with the daemon. Live, it starts with the first byte
sent to the daemon, so sealing, forwarding and rsyslog share the cores. Ratios are to intake with nothing
forwarded, and CPU and memory are the daemon's.
"""

import functools
import time
from collections.abc import Callable

from harness import Daemon, peak_memory, send_stream
from intake import Costs, Entrant, over_tcp
from plan import Plan, progress
from receivers.ratchetlogd import Ratchetlogd
from receivers.receiver import LOOPBACK
from receivers.rsyslog import Rsyslog
from tables import Target, print_table, print_targets
from usage import Cost, cpu_seconds

LEAST_RATIO = 0.8


def until_received(plan: Plan, siem: Rsyslog, pid: int, start: float, cpu: float) -> Cost:
    siem.wait_until_stored(plan.workload.count)
    cost = Cost(time.perf_counter() - start, cpu_seconds(pid) - cpu, peak_memory(pid))
    # The daemon's own events come too.
    assert siem.stored_lines() >= plan.workload.count
    return cost


def backlog(plan: Plan, scheme: str) -> Cost:
    with plan.scratch() as folder, Rsyslog(folder, scheme) as siem, Ratchetlogd(folder, plan, "rows") as ours:
        send_stream((LOOPBACK, ours.port), [plan.workload.text])
        ours.stop()
        start = time.perf_counter()
        daemon = Daemon(ours.log, ["--set", f"forward.to={scheme}://{LOOPBACK}:{siem.port}"])
        try:
            return until_received(plan, siem, daemon.process.pid, start, 0)
        finally:
            daemon.kill()


def live(plan: Plan, scheme: str) -> Cost:
    with plan.scratch() as folder, Rsyslog(folder, scheme) as siem:
        settings = {"forward.to": f"{scheme}://{LOOPBACK}:{siem.port}"}
        with Ratchetlogd(folder, plan, "rows", settings=settings) as ours:
            cpu, start = cpu_seconds(ours.process.pid), time.perf_counter()
            send_stream((LOOPBACK, ours.port), [plan.workload.text])
            return until_received(plan, siem, ours.process.pid, start, cpu)


def run(plan: Plan) -> None:
    alone = [
        Entrant("intake alone", functools.partial(Ratchetlogd, plan=plan, layout="rows"), plan.workload),
        Entrant("rsyslog alone, its own CPU and memory", Rsyslog, plan.workload),
    ]
    ways: dict[str, Callable[[], Cost]] = {
        f"{way.__name__}, {scheme}": functools.partial(way, plan, scheme)
        for scheme in ("tcp", "relp")
        for way in (backlog, live)
    }
    costs = {name: Costs(plan.workload.count) for name in ways if plan.wants(name)}
    for number in range(plan.runs):
        progress(f"run {number + 1} of {plan.runs}")
        for entrant in alone:
            entrant.run(plan, over_tcp, with_checks=False)
        for name, each in costs.items():
            each.runs.append(ways[name]())

    intake = alone[0].intake.rate()
    rows = {entrant.name: entrant.intake for entrant in alone} | costs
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
