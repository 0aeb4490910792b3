"""Checks that includes point one way, that no folders include each other in a circle, that SQL stays in the
store's folder, and that no two types share a name."""

import graphlib
import itertools
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# What the files below a folder may include from the rest of the project. The longest match counts.
MAY_INCLUDE = {
    "libsign": ["libsign"],
    "schema": ["schema"],
    "schema/base": ["schema/base"],
    "schema/log": ["schema/base", "schema/log"],
    "schema/files": ["schema/base", "schema/log", "schema/files"],
    "schema/filter": ["schema/base", "schema/log", "schema/filter"],
    "schema/source": ["schema/base", "schema/log", "schema/source"],
    "verifier": ["schema", "verifier"],
    "verifier/rules": ["schema/base", "schema/log", "schema/source", "verifier/rules"],
    "verifier/serve": ["schema", "verifier", "daemon/net"],
    "daemon": ["schema", "verifier/rules", "daemon"],
    "daemon/net": ["schema/base", "daemon/net"],
    "daemon/mirror": [
        "schema",
        "verifier/rules",
        "daemon/config",
        "daemon/files",
        "daemon/metrics",
        "daemon/mirror",
        "daemon/seal",
    ],
    "daemon/mirror/http": ["schema", "daemon"],
    "daemon/mirror/kafka": ["schema", "daemon"],
}
TOP_FOLDERS = ("libsign", "schema", "verifier", "daemon", "tests")
# The two files of `ratchetlog sql` run the user's query, on a connection that has no store.
MAY_HOLD_SQL = ("schema/store", "tests", "verifier/sql/entries_table.cpp", "verifier/sql/query.cpp")
SQL = re.compile(
    r'"\(?\s*(SELECT|INSERT|UPDATE|DELETE|PRAGMA|BEGIN|COMMIT|ROLLBACK|CREATE|DROP|ALTER|ATTACH|VACUUM)\b'
    r"|\bStatement\b|\bsqlite3_(exec|prepare|backup)"
)


def includes(source: Path) -> list[Path]:
    names = map(Path, re.findall(r'^#include "(.*)"', source.read_text(), re.MULTILINE))
    return [name for name in names if name.parts[0] in TOP_FOLDERS]


def wrong_includes(source: Path) -> Iterator[str]:
    layer = next((str(folder) for folder in source.parents if str(folder) in MAY_INCLUDE), None)
    for included in includes(source) if layer else []:
        if layer and not any(included.is_relative_to(folder) for folder in MAY_INCLUDE[layer]):
            yield f"{source}: {layer} must not include {included}"


def stray_sql(source: Path) -> Iterator[str]:
    if any(source.is_relative_to(folder) for folder in MAY_HOLD_SQL):
        return
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if SQL.search(line) and not line.lstrip().startswith("//"):
            yield f"{source}:{number}: SQL belongs in schema/store"


def folders_of(file: Path) -> tuple[str, ...]:
    """daemon/net lies below both programs, so it counts as a top folder."""
    return ("daemon/net", *file.parent.parts[2:]) if file.is_relative_to("daemon/net") else file.parent.parts


def parting(source: Path, included: Path) -> tuple[Path, Path]:
    """The folders in which the two paths part. A folder's own files count as one more folder inside it."""
    ours, theirs = folders_of(source), folders_of(included)
    depth = len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))
    return Path(*ours[: depth + 1]), Path(*theirs[: depth + 1])


def circles(sources: list[Path]) -> Iterator[str]:
    """Each is given with one include for each of its links."""
    links: dict[Path, dict[Path, str]] = defaultdict(dict)
    for source in sources:
        for included in includes(source):
            ours, theirs = parting(source, included)
            if ours != theirs:
                links[ours].setdefault(theirs, f"{source} includes {included}")
    while True:
        try:
            graphlib.TopologicalSorter(links).prepare()
            return
        except graphlib.CycleError as error:
            folders = error.args[1][::-1]
            causes = [links[ours].pop(theirs) for ours, theirs in itertools.pairwise(folders)]
            yield "\n  ".join([f"a circle: {' -> '.join(map(str, folders))}", *causes])


def types_with_linkage(source: Path) -> Iterator[str]:
    """The linker would silently mix up the inline members of two that have one name."""
    namespaces: list[str] = []
    for line in source.read_text().splitlines():
        if opening := re.match(r"namespace ?([\w:]*) \{", line):
            namespaces.append(opening[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif (found := re.match(r"(?:class|struct|enum class) (\w+)( final)?( :.*)? \{", line)) and all(
            namespaces
        ):
            yield "::".join([*namespaces, found[1]])


def main() -> int:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp", "*.hpp"]
    sources = [Path(name) for name in subprocess.check_output(listing, text=True).splitlines()]
    faults = [fault for source in sources for fault in wrong_includes(source)]
    faults += [fault for source in sources for fault in stray_sql(source)]
    faults += circles(sources)
    homes = defaultdict(list)
    for source in sources:
        for name in types_with_linkage(source):
            homes[name].append(str(source))
    faults += [
        f"{name} is defined in {' and '.join(files)}" for name, files in homes.items() if len(files) > 1
    ]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
