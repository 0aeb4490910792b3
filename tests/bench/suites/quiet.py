"""Sizes come from a log that is hurried, with the default settings. For one message a second, each message is
flushed alone and the period is ended after every sixty. For an idle day, periods are ended with nothing in
them, and the growth is scaled to the 1,446 that a day has. Memory and wake-ups are watched in real time, in
new daemons and in ones that have just taken the workload. A wake-up is a context switch of any thread that is
alive at the end, which leaves out the brief one that makes each key.
"""

import contextlib
import socket
import time
from collections.abc import Iterator

from harness import send_stream
from plan import Plan, progress
from receivers.ratchetlogd import Ratchetlogd, name_of
from receivers.receiver import LOOPBACK
from tables import MB, Target, figure, print_table, print_targets
from usage import context_switches, cpu_seconds, resident_memory

PERIODS_A_DAY = 86400 / 59.75  # A period closes a quarter of a second before its deadline.
SETTLING = 0.05  # The share of --idle that passes before wake-ups are counted.


@contextlib.contextmanager
def quiet_log(plan: Plan, layout: str) -> Iterator[tuple[Ratchetlogd, float]]:
    """A log of one message a second, and the bytes that it takes for each."""
    lines = plan.workload.part(plan.workload.count // 150).lines()
    with (
        plan.scratch(in_memory=True) as folder,
        Ratchetlogd(folder, plan, layout) as ours,
        socket.create_connection((LOOPBACK, ours.port)) as connection,
        ours.durable_count() as durable,
    ):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        before = ours.stored_bytes()
        for number, line in enumerate(lines, 1):
            connection.sendall(line + b"\n")
            while durable() < number:
                ours.ask("flush")
            if number % 60 == 0:
                ours.ask("evolve")
        yield ours, (ours.stored_bytes() - before) / len(lines)


def bytes_a_record(plan: Plan, layout: str) -> float:
    with quiet_log(plan, layout) as (_, each):
        return each


def bytes_an_idle_day(plan: Plan, layout: str) -> float:
    periods = min(round(PERIODS_A_DAY), plan.periods)
    with plan.scratch(in_memory=True) as folder, Ratchetlogd(folder, plan, layout) as ours:
        before = ours.stored_bytes()
        for _ in range(periods):
            ours.ask("evolve")
        return (ours.stored_bytes() - before) / periods * PERIODS_A_DAY


def report_sizes(plan: Plan) -> list[Target]:
    rows, targets = [], []
    for layout in plan.layouts():
        name, each, day = name_of(layout), bytes_a_record(plan, layout), bytes_an_idle_day(plan, layout) / MB
        rows.append([name, figure(each), figure(day)])
        targets.append(Target(f"{name}: bytes a record, at one a second", each, "at most", 710))
        targets.append(Target(f"{name}: MB an idle day", day, "at most", 1))
    print_table(["quiet", "bytes a record, at one a second", "MB an idle day"], rows)
    return targets


def report_idling(plan: Plan) -> list[Target]:
    rows, targets, pids = [], [], {}
    with contextlib.ExitStack() as stack:
        for layout in plan.layouts():
            for state in ("new", "after a burst"):
                ours = stack.enter_context(Ratchetlogd(stack.enter_context(plan.scratch()), plan, layout))
                if state != "new":
                    send_stream((LOOPBACK, ours.port), [plan.workload.text])
                    ours.ask("flush")
                pids[f"{name_of(layout)}, {state}"] = ours.process.pid

        progress(f"idling for {plan.idle:g} s")
        time.sleep(plan.idle * SETTLING)
        before = {pid: (context_switches(pid), cpu_seconds(pid)) for pid in pids.values()}
        time.sleep(plan.idle)
        for name, pid in pids.items():
            switches, cpu = before[pid]
            woken = sum(count - switches.get(thread, 0) for thread, count in context_switches(pid).items())
            a_minute, memory = 60 / plan.idle, resident_memory(pid) / MB
            busy = 1000 * (cpu_seconds(pid) - cpu)
            rows.append([name, figure(memory), figure(woken * a_minute), figure(busy * a_minute)])
            targets.append(Target(f"{name}: idle MB", memory, "under", 15))
            targets.append(Target(f"{name}: wake-ups a minute", woken * a_minute, "under", 60))
    print_table([f"idle for {plan.idle:g} s", "resident MB", "wake-ups a minute", "CPU ms a minute"], rows)
    return targets


def run(plan: Plan) -> None:
    print_targets([*report_sizes(plan), *report_idling(plan)])
