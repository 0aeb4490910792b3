"""Prints figures as Markdown tables that are aligned for a terminal."""

import math
import operator
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

MB = 1e6
Relation = Literal["at least", "at most", "under"]
RELATIONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


def figure(value: float) -> str:
    """To three significant digits, and at most three decimals."""
    if value == 0:
        return "0"
    decimals = min(2 - math.floor(math.log10(abs(value))), 3)
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def middle(values: Sequence[float]) -> str:
    return figure(median(values))


def span(values: Sequence[float]) -> str:
    return f"{figure(min(values))} to {figure(max(values))}"


def print_text(text: str) -> None:
    print(textwrap.fill(" ".join(text.split()), 110, break_on_hyphens=False), end="\n\n", flush=True)


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The first column names the row, and the others are set to the right."""
    if not rows:
        return
    widths = [max(3, *map(len, column)) for column in zip(heading, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    for name, *cells in (heading, rule, *rows):
        print("|", " | ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]), "|")
    print(flush=True)


@dataclass
class Target:
    what: str
    measured: float
    relation: Relation
    bound: float

    def row(self) -> list[str]:
        met = RELATIONS[self.relation](self.measured, self.bound)
        return [self.what, figure(self.measured), f"{self.relation} {self.bound:g}", "yes" if met else "NO"]


def print_targets(targets: Sequence[Target]) -> None:
    print_table(["target", "measured", "wanted", "met"], [target.row() for target in targets])
