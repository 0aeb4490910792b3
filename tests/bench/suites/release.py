"""What this build costs beside release 1.0.0, which is built from the repository's history with the same
compiler. The two take turns. Intake is as in the TCP suite, and the sizes as in the quiet one. Each release
verifies the quiet log that it wrote itself.
"""

import contextlib
from statistics import median

from harness import BUILD, RELEASE_BUILDS, programs_of
from intake import our_entrants, over_tcp
from plan import Plan, progress
from receivers.ratchetlogd import name_of
from suites.quiet import bytes_an_idle_day, quiet_log
from tables import MB, Target, figure, print_table, print_targets

RELEASE = RELEASE_BUILDS / "bench"
BUILDS = (RELEASE, BUILD)


def intake_rates(plan: Plan, layout: str) -> list[float]:
    entrants = [our_entrants(plan, "tcp", plan.workload)[layout] for _ in BUILDS]
    for _ in range(plan.runs):
        for build, entrant in zip(BUILDS, entrants, strict=True):
            with programs_of(build):
                entrant.run(plan, over_tcp, with_checks=False)
    return [entrant.intake.rate() for entrant in entrants]


def quiet_costs(plan: Plan, layout: str) -> tuple[list[float], list[float]]:
    """The bytes of a record, and the milliseconds of verifying."""
    logs, sizes = [], []
    times: list[list[float]] = [[] for _ in BUILDS]
    with contextlib.ExitStack() as stack:
        for build in BUILDS:
            with programs_of(build):
                log, size = stack.enter_context(quiet_log(plan, layout))
            logs.append(log)
            sizes.append(size)
        for _ in range(plan.runs):
            for build, log, taken in zip(BUILDS, logs, times, strict=True):
                with programs_of(build):
                    taken.append(1000 * log.verify().seconds)
    return sizes, [median(taken) for taken in times]


def idle_growth(plan: Plan, layout: str) -> list[float]:
    growth = []
    for build in BUILDS:
        with programs_of(build):
            growth.append(bytes_an_idle_day(plan, layout) / MB)
    return growth


def run(plan: Plan) -> None:
    if not (RELEASE / "built").exists():
        raise SystemExit("bench: release 1.0.0 is not built; ./dev bench release builds it")
    rows, targets = [], []
    for layout in plan.layouts():
        name = name_of(layout)
        progress(name)
        rates, (sizes, times), idle = (
            intake_rates(plan, layout),
            quiet_costs(plan, layout),
            idle_growth(plan, layout),
        )
        measured = {
            "lines/s": rates,
            "bytes a quiet record": sizes,
            "ms to verify a quiet log": times,
            "MB an idle day": idle,
        }
        rows += [[f"{name}: {what}", *map(figure, pair)] for what, pair in measured.items()]
        targets += [
            Target(f"{name}: intake, as a ratio", rates[1] / rates[0], "at least", 0.95),
            Target(f"{name}: more bytes a quiet record", sizes[1] - sizes[0], "at most", 110),
            Target(f"{name}: time to verify a quiet log, as a ratio", times[1] / times[0], "at most", 1.5),
            Target(f"{name}: more MB an idle day", idle[1] - idle[0], "at most", 0),
        ]
    print_table(["beside 1.0.0", "1.0.0", "this build"], rows)
    print_targets(targets)
