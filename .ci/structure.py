"""Checks that includes point one way, and that no two types share a name."""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

MAY_INCLUDE = {
    "libsign": {"libsign"},
    "schema": {"schema"},
    "daemon": {"daemon", "schema", "verifier/rules"},
    "verifier": {"verifier", "schema"},
}


def wrong_includes(source: Path) -> Iterator[str]:
    allowed = MAY_INCLUDE.get(source.parts[0])
    for part, folder in re.findall(r'^#include "(\w+)/(\w+)', source.read_text(), re.MULTILINE):
        if allowed and part in {*MAY_INCLUDE, "tests"} - allowed and f"{part}/{folder}" not in allowed:
            yield f"{source}: {source.parts[0]} must not include from {part}"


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
