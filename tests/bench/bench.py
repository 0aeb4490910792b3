"""Measures ratchetlog beside other syslog daemons, and says which of the project's targets this run met."""

import argparse
import math
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

import hardware
import workload
from harness import BUILD
from plan import Plan, progress
from suites import (
    forward,
    http_input,
    kafka,
    latency,
    mirror,
    quiet,
    release,
    relp,
    scale,
    search,
    segments,
    tcp,
    unix,
    viewer,
    window,
)
from tables import print_text

SUITES = {
    "tcp": ("Intake over TCP", tcp),
    "unix": ("Unix datagrams", unix),
    "latency": ("Latency", latency),
    "quiet": ("A quiet log", quiet),
    "scale": ("A large log", scale),
    "window": ("Until a message is protected", window),
    "segments": ("Segments", segments),
    "search": ("Searching", search),
    "viewer": ("The viewer", viewer),
    "relp": ("RELP", relp),
    "http": ("Intake over HTTP", http_input),
    "forward": ("Forwarding", forward),
    "mirror": ("A mirror", mirror),
    "kafka": ("Kafka", kafka),
    "release": ("Beside release 1.0.0", release),
}
GROUPS = {"targets": ["tcp", "unix", "latency", "quiet", "scale", "window"], "all": list(SUITES)}


def at_least(least: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"{text} is not {least} or more")
        return kind(text)

    return number


def setting(text: str) -> tuple[str, str]:
    key, value = text.split("=", 1)
    return key, value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    names = [*SUITES, *GROUPS]
    choices = f"{', '.join(SUITES)}; targets, which is the first six; or all (default: tcp)"
    parser.add_argument("suites", nargs="*", default=["tcp"], metavar="SUITE", help=choices)
    for option, kind, default, meaning in (
        ("--lines", at_least(100), 1_000_000, "of the workload, which the suites' sizes follow"),
        ("--runs", at_least(1), 5, "of each receiver; at most three of what is slow"),
        ("--seconds", at_least(0.01, float), 5, "latency, window: the length of a run"),
        ("--idle", at_least(0.01, float), 60, "quiet: the seconds for which idle daemons are watched"),
        ("--periods", at_least(10), 10_000, "scale: of the smaller log; quiet: the most to make"),
        ("--pause", at_least(0, float), 11, "scale: the seconds of silence after the marked minute"),
        ("--search-lines", at_least(500), 5_000_000, "search, viewer: of the logs"),
        ("--hosts", at_least(1), 100, "kafka: of the fleet"),
        ("--mirror-hosts", at_least(1), 1000, "mirror: how many are connected"),
    ):
        parser.add_argument(option, type=kind, default=default, help=f"{meaning} (default: {default})")
    leave_out = (
        "leave out receivers, and logs of scale, that have this in their name, such as syslog-ng or rows"
    )
    parser.add_argument("--skip", action="append", default=[], metavar="TEXT", help=leave_out)
    parser.add_argument("--scheme", help="for ratchetlogctl init")
    parser.add_argument(
        "--set", type=setting, action="append", default=[], metavar="KEY=VALUE", help="for ratchetlogd"
    )
    parser.add_argument("--folder", type=Path, default=BUILD, help="on the disk to measure (default: build)")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="search, viewer: keep the logs here for the next run"
    )
    arguments = parser.parse_args()
    for name in arguments.suites:
        if name not in names:
            parser.error(f'there is no suite "{name}"; choose from {", ".join(names)}')
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder")
    return arguments


def main() -> None:
    # Unwinding ends the daemons, and removes their folders.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("bench: terminated"))
    options = vars(parse_arguments())
    chosen = [name for group in options.pop("suites") for name in GROUPS.get(group, [group])]
    lines, settings = workload.generate(options.pop("lines")), dict(options.pop("set"))
    plan = Plan(workload=lines, settings=settings, **options)

    changes = [f"`{key}={value}`" for key, value in {**settings, "scheme": plan.scheme}.items() if value]
    print_text(hardware.describe(plan.folder))
    print_text(f"""
        The workload is {lines.count:,} lines of {len(lines.text) / lines.count:.0f} bytes. Settings:
        {", ".join(changes) or "the defaults"}. Figures are medians of {plan.runs} interleaved runs, or of
        {plan.slow_runs} where those are slow, and peak memory is the highest of them. MB is a million bytes.
    """)
    for name in chosen:
        title, suite = SUITES[name]
        start = time.monotonic()
        print_text(f"## {title}")
        print_text(suite.__doc__ or "")
        suite.run(plan)
        progress(f"{name} took {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
