"""What release 1.1.0 added to the stored files must open, whole, in this one, and be carried on from."""

import base64
import contextlib
import hashlib
import json
import re
import shutil
import struct
from pathlib import Path

import pytest

from golden import GOLDEN, assert_answers_as_recorded, assert_unchanged, json_lines, recorded_entries, unpack
from harness import run, wait_for
from mirrors import ListeningMirror, end_and_room, messages_in, wait_until_shipped
from siems import HttpReceiver

pytestmark = pytest.mark.repetitive

RELEASE = GOLDEN.with_name("release-1.1.0")
HASH_OF_HASHES = "003f6708f6ef6a717d780280869418104766eeb090624949e8df945a52f3f8b0"
HERE = "file:///proc/self/cwd"  # Positions and cursors belong to a path, and this one is the same anywhere.
WHOLE_LOG = ["log/log.db", "archive", "--key", "log/public.key"]


@pytest.fixture(autouse=True)
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    with unpack(RELEASE.name, tmp_path, RELEASE.parent) as unpacked:
        yield unpacked


def new_texts(log):
    return [entry["message"] for entry in log.messages("--seq", f"{len(recorded_entries())}..")]


def test_the_files_are_those_of_the_release():
    assert_unchanged(RELEASE, HASH_OF_HASHES)


def test_each_command_answers_as_it_did(tmp_path):
    assert_answers_as_recorded(tmp_path, json.loads(Path("checks.json").read_text()))


def test_a_daemon_carries_on_from_its_step_key_its_positions_and_its_cursors(log):
    protected, segments = log.verify()["protected"], set(Path("shipped").rglob("*.seg"))
    # The file is a copy, so only its marks can show how far it was read.
    with Path("app.log").open("a") as followed:
        followed.write("one more line\n")
    with contextlib.closing(HttpReceiver()) as siem:
        settings = {"ship.to": f"{HERE}/shipped", "forward.to": f"{siem.url}?format=json&name=siem"}
        daemon = log.start(f"{HERE}/app.log", settings={**settings, "ship.interval": "50ms"})
        wait_until_shipped(log)
        daemon.stop()

    assert new_texts(log) == ["one more line"]
    report = log.verify()
    assert (report["verdict"], report["protected"]["first_seq"]) == ("intact", protected["first_seq"])
    assert report["protected"]["last_seq"] > protected["last_seq"]
    assert siem.events()[0]["seq"] == len(recorded_entries())
    firsts, lasts = (
        [int(file.name.split("-")[part]) for file in files]
        for part, files in ((1, set(Path("shipped").rglob("*.seg")) - segments), (2, segments))
    )
    assert min(firsts) == max(lasts) + 1
    assert log.verify(store=Path("shipped"))["records"] == log.verify("archive")["records"]


def test_an_import_remembers_and_a_list_of_orders_is_carried_out(log):
    with Path("auth.log.1").open("a") as imported:
        imported.write("one more line\n")
    log.ctl("import", "--skip-imported", "auth.log.1")
    assert new_texts(log) == ["one more line"]
    log.ctl("redact", "pending.order")
    assert log.verify()["redacted"] == 4
    log.ctl("redact", "done.order", "pending.order", "--store", "shipped", "--log-key", log.public_key)
    assert log.messages("--grep", "password=", store=Path("shipped")) == []


def test_the_index_is_used_and_carried_on(log):
    def search():
        return run("ratchetlog", "show", *WHOLE_LOG, "--index", "index", "--word", "newcomer")

    assert "The index ruled out" in search().stderr
    assert "read 0 records" in run("ratchetlog", "index", *WHOLE_LOG, "--index", "index").stdout
    log.ctl("import", "-", stdin=b"a newcomer\n")
    run("ratchetlog", "index", *WHOLE_LOG, "--index", "index")
    assert "a newcomer" in search().stdout


def test_a_fleet_remembers_the_log(log):
    def check(exits):
        options = ["--keys", "mirror/keys", "--state", "state", "--json"]
        return json.loads(run("ratchetlog", "fleet", "log", "archive", *options, exits=exits).stdout)

    log.ctl("import", "-", stdin=b"one more line\n")
    report = check(exits=0)
    assert (report["checked"], report["remembered"], report["state_problem"]) == ("new", True, None)
    assert [each["cause"] for each in report["silences"]["longest"]].count("stop") > 1
    shutil.rmtree("log")
    Path("log").mkdir()
    shutil.copy("older.db", "log")
    assert [finding["kind"] for finding in check(exits=1)["findings"]] == ["rollback"]


def readdressed(token, url):
    """As the specification gives it. The mirror's secret and pin stay."""
    title, encoded = token.split(":")
    content = base64.b64decode(encoded)
    assert hashlib.sha256(content[:-4]).digest()[:4] == content[-4:]
    content = content[:64] + struct.pack(">I", len(url)) + url.encode()
    return f"{title}:{base64.b64encode(content + hashlib.sha256(content).digest()[:4]).decode()}"


def test_a_mirror_carries_on_with_its_certificate_its_invitation_and_its_copy(log, new_log, tmp_path):
    newcomer, config = new_log("newcomer"), tmp_path / "ratchetlog.toml"
    config.write_text(f'dir = "{newcomer.folder}"\n')
    # No invitation lasts over a year, so a digit goes before the time in its first line.
    [invitation] = Path("mirror/keys/.mirror/invitations").iterdir()
    invitation.write_text("1" + invitation.read_text())
    with ListeningMirror(tmp_path / "mirror", "https") as mirror:
        token = readdressed(Path("token").read_text(), mirror.url)
        run("ratchetlogctl", "join", "--config", config, stdin=token.encode())
        daemon = log.start(settings={"ship.to": f"{mirror.url}?pin={Path('mirror-pin').read_text().strip()}"})
        wait_until_shipped(log)
        daemon.stop()
    assert not re.search(r"\b(fork|gap|tampered|unwritable)\b", mirror.output())
    assert log.show("--partial", store=mirror.store_of(log)) == log.show("archive")


def texts_of_db1(mirror):
    shown = run(
        "ratchetlog", "show", mirror.out, "--key", "shipment/db1.key", "--partial", "-t", "sshd", "-o", "json"
    )
    return [entry["message"] for entry in json_lines(shown.stdout)]


@pytest.fixture
def empty_mirror(tmp_path):
    mirror = ListeningMirror(tmp_path / "empty")
    shutil.copy("shipment/db1.key", mirror.keys)
    return mirror


def test_a_mirror_takes_a_recorded_shipment(empty_mirror):
    headers = json.loads(Path("shipment/headers.json").read_text())
    hello, shipment = (Path("shipment", name).read_bytes() for name in ("hello", "shipment"))
    with empty_mirror as mirror:
        wait_for(lambda: mirror.post("/v1/hello", headers, hello)[0] == 200, "the key")
        status, position = mirror.post("/v1/ship", headers, shipment)
    assert (status, end_and_room(position)[0]) == (200, len(messages_in(shipment)))
    assert texts_of_db1(mirror) == ["checkpoint complete"]


def test_a_mirror_empties_a_journal_that_it_finds(empty_mirror):
    (journal := empty_mirror.out / ".mirror/journal").mkdir(parents=True)
    shutil.copy("shipment/journal", journal / "1")
    with empty_mirror:
        wait_for(lambda: not (journal / "1").exists(), "the journal to be emptied")
    assert texts_of_db1(empty_mirror) == ["checkpoint complete"]
