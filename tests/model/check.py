"""Checks the model with spin: every promise holds, and one breaks when any mechanism is switched off."""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cases import NEEDS, SEARCHES, SITUATIONS

PROMISE_OF = {mechanism: promise for promise, mechanisms in NEEDS.items() for mechanism in mechanisms}
NUMBERS = {name: number for number, name in enumerate([*NEEDS, *PROMISE_OF, *SITUATIONS], start=1)}
MEGABYTES = 1024
TRAIL = "model.pml.trail"


class Result(NamedTuple):
    name: str
    passed: bool
    detail: str


class Search(NamedTuple):
    output: str
    counterexample: str | None

    @property
    def is_complete(self) -> bool:
        gave_up = re.search("Search not completed|depth too small|out of memory|MEMLIM", self.output)
        return "errors: 0" in self.output and not gave_up

    @property
    def states(self) -> str:
        return "".join(re.findall(r"(\S+) states, stored", self.output))

    @property
    def reached(self) -> set[int]:
        return set(map(int, re.findall(r"^reached (\d+)", self.output, re.MULTILINE)))


def run(command: list[str], folder: Path, environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=900, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def build(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for source in Path(__file__).parent.glob("*.pml"):
        shutil.copy(source, folder)
    (folder / "names.h").write_text("".join(f"#define {name} {number}\n" for name, number in NUMBERS.items()))
    # -o2 keeps variables that only C code reads or writes.
    run(["spin", "-o2", "-a", "model.pml"], folder)
    options = ["-O1", "-w", "-DSAFETY", "-DNOREDUCE", "-DNOFAIR", f"-DMEMLIM={MEGABYTES}"]
    run(["gcc", *options, "-o", "pan", "pan.c"], folder)


def search(folder: Path, name: str, switched_off: str | None = None) -> Search:
    """With a mechanism switched off, only the promise that needs it is checked."""
    settings = SEARCHES[name]._asdict() | {
        "switched_off": NUMBERS[switched_off] if switched_off else 0,
        "checked": NUMBERS[PROMISE_OF[switched_off]] if switched_off else 0,
    }
    environment = {f"MODEL_{key.upper()}": str(int(value)) for key, value in settings.items()}
    (folder / TRAIL).unlink(missing_ok=True)
    output = run(["./pan", "-n", "-E", "-m1000", "-w22"], folder, environment)
    if not (folder / TRAIL).exists():
        return Search(output, None)
    replay = run(["./pan", "-r", "-S"], folder, environment)
    return Search(output, re.sub(r"^reached \d+\n", "", replay, flags=re.MULTILINE).partition("pan:")[0])


def check_promises(folder: Path) -> Iterator[Result]:
    reached: set[int] = set()
    for name in SEARCHES:
        found = search(folder, name)
        reached |= found.reached
        detail = (
            f"{found.states} states" if found.is_complete else f"\n{found.counterexample or found.output}"
        )
        yield Result(f"the promises hold in the search '{name}'", found.is_complete, detail)
    for name in SITUATIONS:
        yield Result(f"{name} comes up", NUMBERS[name] in reached, "")


def check_mechanism(folder: Path, mechanism: str, tells_how: bool) -> Result:
    promise = PROMISE_OF[mechanism]
    found = search(folder, NEEDS[promise][mechanism], mechanism)
    is_broken = f"broken: {promise}\n" in (found.counterexample or "")
    is_brief = is_broken and not tells_how
    detail = f"{found.states} states" if is_brief else f"\n{found.counterexample or found.output}"
    return Result(f"{promise} breaks without {mechanism}", is_broken, detail)


def check_all(folder: Path) -> Iterator[Result]:
    yield from check_promises(folder)
    for mechanism in PROMISE_OF:
        yield check_mechanism(folder, mechanism, tells_how=False)


def show(result: Result) -> bool:
    print(f"{'ok' if result.passed else 'FAILED':6} {result.name:72} {result.detail}".rstrip(), flush=True)
    return result.passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev model", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument(
        "mechanism",
        nargs="?",
        choices=PROMISE_OF,
        metavar="MECHANISM",
        help="only print the counterexample without this one",
    )
    arguments = parser.parse_args()

    build(arguments.build)
    if arguments.mechanism:
        return 0 if show(check_mechanism(arguments.build, arguments.mechanism, tells_how=True)) else 1
    results = {f"model: {result.name}": show(result) for result in check_all(arguments.build)}
    (arguments.build / "model.json").write_text(json.dumps(results))
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
