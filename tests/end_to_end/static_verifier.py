"""The static verifier, in a chroot that holds nothing but itself and the evidence.

`./dev static` runs this file. Its name keeps it out of the other runs, which have no such build.
"""

import json
import shutil
import subprocess
import urllib.request
from pathlib import Path

import pytest

import test_golden
from golden import CASES, GOLDEN, json_lines
from harness import PATIENCE, PROGRAMS, ROOT, run
from test_golden import golden  # noqa: F401

STATIC = ROOT / "build-static/ratchetlog"
LOG = ["log/log.db", "--key", "log/public.key"]
on_a_log = pytest.mark.parametrize("case", ["crashed"])
pytestmark = pytest.mark.usefixtures("golden")


@pytest.fixture(autouse=True)
def empty_chroot(tmp_path, tmp_path_factory, monkeypatch):
    shutil.copy(STATIC, tmp_path)
    script = tmp_path_factory.mktemp("outside") / "ratchetlog"
    script.write_text(f'#!/bin/sh\nexec unshare --map-root-user --root {tmp_path} /ratchetlog "$@"\n')
    script.chmod(0o755)
    monkeypatch.setitem(PROGRAMS, "ratchetlog", script)
    monkeypatch.delenv("TZ", raising=False)


@on_a_log
def test_it_needs_no_library_and_no_loader():
    headers = run("readelf", "--dynamic", "--program-headers", STATIC).stdout
    assert "LOAD" in headers
    assert "NEEDED" not in headers
    assert "INTERP" not in headers


@pytest.mark.parametrize("case", CASES)
def test_each_command_answers_as_the_release_did(tmp_path):
    test_golden.test_each_command_answers_as_it_did(None, tmp_path)


@pytest.mark.parametrize("case", ["packed"])
def test_it_reads_segments_and_bundles():
    shutil.copy(GOLDEN.parent / "segments/packed.seg", ".")
    keys = [word for key in Path("log").glob("public*.key") for word in ("--key", key)]
    assert json.loads(run("ratchetlog", "verify", "packed.seg", *keys, "--partial", "--json").stdout)[
        "records"
    ]
    run("ratchetlog", "bundle", "log/log.db", *keys, "--out", "all.bundle", "--since", "2000-01-01T00:00Z")
    run("ratchetlog", "check", "all.bundle", *keys)


@on_a_log
def test_it_searches_and_reports():
    entries = json_lines(run("ratchetlog", "show", *LOG, "--output", "json").stdout)
    assert str(len(entries)) in run("ratchetlog", "sql", *LOG, "SELECT count(*) FROM entries").stdout
    run("ratchetlog", "report", *LOG, "--out", "report.html")
    assert "</html>" in Path("report.html").read_text()


@on_a_log
def test_it_serves_the_viewer():
    with subprocess.Popen(
        [PROGRAMS["ratchetlog"], "serve", *LOG], stdout=subprocess.PIPE, text=True
    ) as viewer:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"</html>" in direct.open(viewer.stdout.readline().strip(), timeout=PATIENCE).read()
        finally:
            viewer.terminate()


@on_a_log
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_it_reads_a_key_that_windows_saved(encoding):
    Path("saved.key").write_text("\ufeff" + Path("log/public.key").read_text(), encoding)
    run("ratchetlog", "verify", "log/log.db", "--key", "saved.key")


@on_a_log
def test_it_says_that_it_loads_no_plugin():
    assert "cannot load plugins" in run("ratchetlog", "verify", *LOG, "--plugin", "a.so", exits=2).stderr


@on_a_log
def test_a_zones_name_needs_tzdata(monkeypatch):
    def break_in(time, exits):
        return run("ratchetlog", "verify", *LOG, "--json", "--compromised-at", time, exits=exits)

    expected = break_in("2020-07-01T12:00+02:00", 3).stdout
    assert "install tzdata" in break_in("2020-07-01 12:00 Europe/Berlin", 2).stderr
    monkeypatch.setenv("TZ", "Europe/Berlin")
    assert "install tzdata" in break_in("2020-07-01 12:00", 2).stderr

    shutil.copytree("/usr/share/zoneinfo/Europe", "usr/share/zoneinfo/Europe")
    assert "2020-07-01T10:00" in expected
    assert "2020-07-01T10:00" in break_in("2020-07-01 12:00 Europe/Berlin", 3).stdout
    assert "2020-07-01T10:00" in break_in("2020-07-01 12:00", 3).stdout
