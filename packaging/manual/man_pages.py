"""Man pages. An outline in docs/man names the pages of the manual that it takes in, and lowdown sets it."""

import os
import re
import subprocess
from pathlib import Path

from interface import Command, Option

DOCS = Path(__file__).resolve().parents[2] / "docs"
UNWANTED_SYNTAX = ("autolink", "intraemph", "metadata", "strike", "super")


def literal(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>])", r"\\\1", text)


def definition(term: str, text: str) -> str:
    return f"{term}\n: {text}\n"


def describe_option(option: Option) -> str:
    term = ", ".join(f"**{literal(name)}**" for name in option.names)
    term += f" *{literal(option.value)}*" if option.value else ""
    sentences = [option.text.rstrip(".")]
    sentences += [f"The default is {option.default}"] * bool(option.default)
    sentences += ["Required"] * option.required + ["May be repeated"] * option.repeats
    return definition(term, literal(". ".join(filter(None, sentences))) + ".")


def describe_command(command: Command) -> list[str]:
    options = [each for each in command.options if "--help" not in each.names or len(command.words) == 1]
    parts = [describe_option(option) for option in command.positionals + options]
    parts += [literal(note) + "\n" for note in command.notes]
    return parts + ["Examples:\n\n```\n" + "\n".join(command.examples) + "\n```\n"] * bool(command.examples)


def reference(program: Command) -> str:
    """The synopsis, the options and the commands."""
    parts = [f"# SYNOPSIS\n\n`{program.usage}`\n", f"# DESCRIPTION\n\n{literal(program.summary)}\n"]
    parts += ["# OPTIONS\n", *describe_command(program)] + ["# COMMANDS\n"] * bool(program.commands)
    for command in list(program.walk())[1:]:
        parts += [f"## {' '.join(command.words[1:])}\n", f"`{command.usage}`\n"]
        parts += [literal(command.summary.rstrip(".")) + ".\n", *describe_command(command)]
    return "\n".join(parts)


def table_as_list(table: re.Match[str]) -> str:
    """Wide tables do not fit a terminal, so each row becomes a term and its explanation."""
    header, _, *body = (
        [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in table[0].splitlines()
    )
    labels = [f"*{title}:* " if title and len(header) > 2 else "" for title in header[1:]]
    entries = []
    for term, *cells in body:
        lines = (label + cell for label, cell in zip(labels, cells, strict=False) if cell)
        entries.append(definition(term, "  \n    ".join(lines)))
    return "\n".join(entries)


def link_as_text(link: re.Match[str], folder: Path) -> str:
    """A link on a page in `folder` is spelt out as a path from the top of the manual."""
    target = link[2].partition("#")[0]
    if target and "://" not in target:
        target = os.path.normpath(folder / target).removeprefix("../")
    return link[1] if target in ("", link[1]) else f"{link[1]} ({target})"


def chapter(name: str) -> str:
    pieces = re.split(r"(^```.*?^```\n)", (DOCS / name).read_text(encoding="utf-8"), flags=re.M | re.S)
    for place in range(0, len(pieces), 2):
        prose = re.sub(r"!\[.*?\]\(.*?\)", "", pieces[place])
        prose = re.sub(
            r"\[([^\[\]]+)\]\(([^)\s]+)\)", lambda link: link_as_text(link, Path(name).parent), prose
        )
        prose = re.sub(r"(?:^\|.*\n)+", table_as_list, prose, flags=re.M)
        prose = re.sub(r"^###+ ", "## ", prose, flags=re.M)
        pieces[place] = re.sub(r"^# .*", lambda title: title[0].upper(), prose, flags=re.M)
    return "".join(pieces)


def man_page(outline: Path, program: Command | None, version: str, date: str) -> str:
    """`outline` is NAME.SECTION.md, in which a line @reference or @PAGE.md stands for that text."""

    def expand(line: re.Match[str]) -> str:
        return reference(program) if program and line[1] == "reference" else chapter(line[1])

    name, _, section = outline.stem.rpartition(".")
    command = ["lowdown", "-Tman", "--out-no-smarty", *(f"--parse-no-{each}" for each in UNWANTED_SYNTAX)]
    text = re.sub(r"^@(\S+)$", expand, outline.read_text(encoding="utf-8"), flags=re.M)
    roff = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True).stdout
    # Options and paths must survive being copied: not hyphenated, nor set with typographic dashes.
    roff = re.sub(r"^[^.'\n].*", lambda line: re.sub(r"(?<!\\)-", r"\\-", line[0]), roff, flags=re.M)
    # A terminal has no typewriter font, so code is set in bold.
    roff = re.sub(r"\\f\[C[RBI]*\]", r"\\fB", roff)
    roff = re.sub(r"^\.ft CR\n", "", roff, flags=re.M)
    title = f'.TH "{name.upper()}" {section} {date} "ratchetlog {version}"'
    return f"{title}\n.nr HY 0\n.nh\n.ds AD l\n.ad l\n{roff}"
