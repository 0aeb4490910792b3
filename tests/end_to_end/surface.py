"""The released names in tests/golden/surface.txt, and how tests compare them with what the programs offer."""

import re

from harness import ROOT

SURFACE = ROOT / "tests/golden/surface.txt"


def released(kind):
    """Each subject's words. A line is `KIND SUBJECT | WORD...`, and a subject may have several."""
    subjects = {}
    for line in SURFACE.read_text().splitlines():
        if line.startswith(f"{kind} "):
            subject, words = line.removeprefix(f"{kind} ").split(" |")
            subjects.setdefault(subject, set()).update(words.split())
    assert subjects
    return subjects


def lacking(wanted, had):
    return {
        name: words - had.get(name, set()) for name, words in wanted.items() if words - had.get(name, set())
    }


def assert_kept(kind, offered):
    assert not lacking(released(kind), offered), "this was released, and must stay"


def assert_kept_and_listed(kind, offered):
    # What was required may become optional.
    assert_kept(kind, {name: words | {f"{word}!" for word in words} for name, words in offered.items()})
    assert not lacking(offered, released(kind)), f"add what is new to {SURFACE}"


def assert_subject_kept(kind, subject, offered):
    missing = released(kind)[subject] - set(offered)
    assert not missing, f"{kind} {subject}: this was released, and must stay"


def members_of(value, path=""):
    """Such as `findings[].kind:str`. One that is null or an empty list is just its path."""
    if isinstance(value, dict):
        return {
            word for name, each in value.items() for word in members_of(each, f"{path}.{name}".lstrip("."))
        }
    if isinstance(value, list) and value:
        return {word for each in value for word in members_of(each, f"{path}[]" * bool(path))}
    return {path if value in (None, []) else f"{path}:{type(value).__name__}"}


def series_and_labels(page):
    """Of a page of metrics: each `NAME`, and `NAME.LABEL`, without `ratchetlog_`."""
    series = re.findall(r"^ratchetlog_(\w+)(\{.*\})? ", page, re.M)
    labels = {f"{name}.{label}" for name, text in series for label in re.findall(r'[{,](\w+)="', text)}
    return {name for name, _ in series} | labels
