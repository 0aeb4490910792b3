"""Reads the README and the pages of docs/: their links, headings, code and command lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

from harness import ROOT

INDEX = ROOT / "docs/README.md"
PAGES = [
    ROOT / "README.md",
    *sorted(page for page in INDEX.parent.rglob("*.md") if page.parent.name != "man"),
]

FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
SPAN = re.compile(r"`([^`]+)`")
INVOCATION = re.compile(
    r"(?:^|[$|;&] |sudo )((?:ratchetlog(?:d|ctl|-device|-sign)?|signbench) .*?)(?= [|&>#]|;|$)", re.M
)
FILE_TITLE = re.compile(r"ratchetlog [a-z ]+ (\d+|N)( encrypted)?")  # As in "ratchetlog proof 1".


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text())


def blocks(page: Path, language: str | None = None) -> list[str]:
    return [dedent(text) for _, named, text in FENCE.findall(page.read_text()) if language in (None, named)]


def spans(page: Path) -> list[str]:
    return [" ".join(span.split()) for span in SPAN.findall(prose(page))]


def links(page: Path) -> list[str]:
    """Those that stay within the checkout."""
    targets = re.findall(r"\]\(([^)\s]+)\)", SPAN.sub("", prose(page)))
    return [target for target in targets if "://" not in target]


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def command_lines(page: Path) -> Iterator[str]:
    for code in blocks(page) + spans(page):
        for line in INVOCATION.findall(code.replace("\\\n", " ")):
            if not FILE_TITLE.fullmatch(line):
                yield line


def example(name: str, holding: str) -> str:
    """The one block of code on a page that holds this text."""
    [block] = [block for block in blocks(ROOT / name) if holding in block]
    return block


def checking_exits(script: str) -> str:
    """For `sh -e`: a command whose comment ends in "exits N" must do that, and the script then goes on."""
    return re.sub(r"^.*#.* exits (\d)$", r"code=0; { \g<0>\n} || code=$?; [ $code = \1 ]", script, flags=re.M)


def steps(name: str) -> list[str]:
    """A page's blocks of shell commands, in order."""
    return [checking_exits(block) for block in blocks(ROOT / "docs" / name, "sh")]
