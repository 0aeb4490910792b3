"""Prints "N passed, N failed" for the results in build folders.

A Catch2 test case, a pytest case, a fuzz target and a check of the model each count once, however many
builds ran them, and pass only if they passed in all.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree


class Result(NamedTuple):
    name: str
    passed: int
    failed: int


def unit_results(log: Path) -> Iterator[Result]:
    for line in log.read_text().splitlines():
        test = json.loads(line)
        name, output = test["name"], test.get("stdout", "")
        if test["result"] == "SKIP":
            continue
        # A sanitizer can fail the program after its last case has passed.
        failed = int(test["result"] not in ("OK", "EXPECTEDFAIL"))
        if match := re.search(r"^All tests passed \(.* in (\d+) test case", output, re.MULTILINE):
            yield Result(name, int(match[1]), failed)
        elif match := re.search(r"^test cases:.*", output, re.MULTILINE):
            counts = {word: int(n) for n, word in re.findall(r"(\d+) (passed|failed)(?! as)", match[0])}
            yield Result(name, counts.get("passed", 0), max(failed, counts.get("failed", 0)))
        else:
            yield Result(name, 1 - failed, failed)


def end_to_end_results(report: Path) -> Iterator[Result]:
    for case in ElementTree.parse(report).iter("testcase"):
        outcomes = {child.tag for child in case}
        failed = int(bool(outcomes & {"failure", "error"}))
        if failed or "skipped" not in outcomes:
            yield Result(f"{case.get('classname')}.{case.get('name')}", 1 - failed, failed)


def named_results(report: Path) -> Iterator[Result]:
    for name, passed in json.loads(report.read_text()).items():
        yield Result(name, int(passed), int(not passed))


READERS = {
    "meson-logs/testlog.json": unit_results,
    "end-to-end.xml": end_to_end_results,
    "fuzz.json": named_results,
    "model.json": named_results,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--failed-stages", type=int, default=0, help="report at least this many failures")
    arguments = parser.parse_args()

    worst: dict[str, Result] = {}
    for folder in arguments.folders:
        for name, read in READERS.items():
            for result in read(folder / name) if (folder / name).exists() else ():
                if result.name not in worst or result.failed > worst[result.name].failed:
                    worst[result.name] = result

    for result in worst.values():
        if result.failed:
            print(f"failed: {result.name}")
    passed = sum(result.passed for result in worst.values())
    failed = max(sum(result.failed for result in worst.values()), arguments.failed_stages)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
