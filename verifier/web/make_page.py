"""Joins an HTML file, its style sheets and its script's modules into one page that loads nothing else.

Usage: make_page.py SOURCE.html PAGE.html PAGE.cpp DEPFILE FUNCTION

The page's content policy gets the hashes of its style and its script.
PAGE.cpp defines FUNCTION, which returns the page.
"""

import base64
import hashlib
import re
import sys
from pathlib import Path

IMPORT = re.compile(r'^import\s[^;]*?"([^"]+)";\n', re.MULTILINE)
STYLE_SHEET = re.compile(r'<link rel="stylesheet" href="([^"]+)"\s*/?>\s*')
SCRIPT = re.compile(r'<script type="module" src="([^"]+)"></script>')


class Sources:
    def __init__(self) -> None:
        self.files: list[Path] = []

    def read(self, file: Path) -> str:
        self.files.append(file.resolve())
        return file.read_text(encoding="utf-8")

    def script(self, module: Path) -> str:
        """The module after all that it imports. They share one scope, so top-level names must differ."""
        if module.resolve() in self.files:
            return ""
        text = self.read(module)
        imported = "".join(self.script(module.parent / name) for name in IMPORT.findall(text))
        return imported + re.sub(r"^export ", "", IMPORT.sub("", text), flags=re.MULTILINE) + "\n"


def policy_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def joined(source: Path, sources: Sources) -> str:
    page = sources.read(source)
    style = "".join(sources.read(source.parent / name) for name in STYLE_SHEET.findall(page))
    [entry] = SCRIPT.findall(page)
    script = sources.script(source.parent / entry)
    if re.search(r"</script|<!--", script, re.IGNORECASE):
        sys.exit(f"{source}: its script holds text that would end it early")
    page = page.replace("STYLE_HASH", policy_hash(style)).replace("SCRIPT_HASH", policy_hash(script))
    page = STYLE_SHEET.sub("", page).replace("</head>", f"<style>{style}</style>\n</head>")
    return SCRIPT.sub(lambda _: f'<script type="module">{script}</script>', page)


def as_function(name: str, page: str) -> str:
    return (
        '#include "verifier/web/pages.hpp"\n\n'
        '#pragma GCC diagnostic ignored "-Woverlength-strings"\n'
        f'std::string_view ratchetlog::{name}() {{ return R"whole-page({page})whole-page"; }}\n'
    )


def main() -> None:
    source, page_file, code_file, depfile = map(Path, sys.argv[1:5])
    sources = Sources()
    page = joined(source, sources)
    page_file.write_text(page, encoding="utf-8")
    code_file.write_text(as_function(sys.argv[5], page), encoding="utf-8")
    names = " ".join(str(file).replace(" ", "\\ ") for file in sources.files)
    depfile.write_text(f"{page_file}: {names}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
