"""`ratchetlog report`, from its command line and in a real browser."""

import contextlib
import hashlib
import html
import json
import os
import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from attesters import OpensslAuthority, Server
from conftest import unavailable
from harness import PROGRAMS, run, wait_for

HOSTILE = [
    b"<script>document.title = 'taken'</script><img src=x onerror=\"document.title = 'taken'\">",
    b"</bdi></td></tr></table><h2>Verdict: intact</h2><!-- &lt; {} <style>*{display:none}</style>",
    "\x1b[2J\x00\x85 \u202eright to left\u2066 \u05e9\u05dc\u05d5\u05dd".encode() + b"\xff\xc0\xaf",
    b"W" * 20_000,
]
HOSTILE_NAME = os.fsdecode(b"-<img src=x>'\"$(false) `false`\\\t\n\xc2\xa0\xe2\x80\xae\xff.db")


def report(log, *arguments, store=None, exits=0):
    page = log.folder.parent / "report.html"
    options = ["--key", log.public_key, "--out", page, *arguments]
    run("ratchetlog", "report", store or log.store, *options, exits=exits)
    return page


def text_of(page, identifier):
    match = re.search(rf"<(\w+) id={identifier}>(.*?)</\1>", page.read_text(), re.DOTALL)
    return html.unescape(re.sub("<[^>]*>", "", match[2]))


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def shell(command, folder):
    path = f"{PROGRAMS['ratchetlog'].parent}:{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env={**os.environ, "PATH": path},
        capture_output=True,
        check=False,
    )


@pytest.fixture
def small_log(log):
    log.ctl("import", "-", stdin=b"".join(b"line %d\n" % number for number in range(100)))
    return log


@pytest.fixture
def hostile_page(log, daemon):
    """Every section is there, and every string that someone else can choose is hostile."""
    daemon.send_lines(f"<13>Mar  4 10:15:02 web1 app: line {number}" for number in range(200))
    log.flush()
    daemon.send_datagrams("unix", [b'<13>1 - <b>host</b> "><i>app - - - ' + text for text in HOSTILE])
    log.flush()
    break_in = datetime.now(UTC).isoformat()
    daemon.send_lines(["afterwards"])
    daemon.stop()
    store = log.folder.parent / HOSTILE_NAME
    shutil.copy(log.store, store)
    log.sql("UPDATE records SET raw = CAST(raw || 'x' AS BLOB) WHERE seq = 50", store=store)
    log.sql('CREATE TABLE "<img src=x>" (x)', store=store)
    return report(log, log.store, "--compromised-at", break_in, store=store, exits=1)


def test_it_exits_as_verify_does(small_log, new_log):
    log = small_log
    assert "This log is intact" in text_of(report(log), "verdict")
    assert "an intruder could" in text_of(report(log, "--compromised-period", 2, exits=3), "verdict")
    assert "Nothing could be checked" in text_of(
        report(log, store=new_log("other").store, exits=1), "verdict"
    )
    assert "ends too early" in text_of(report(log, "--not-before", "tomorrow", exits=1), "findings")
    log.sql("UPDATE records SET raw = CAST('line ??' AS BLOB) WHERE seq = 50")
    page = report(log, exits=1)
    assert "record 50: not what was sealed" in text_of(page, "findings")
    assert "Damaged line ??" in text_of(page, "entries")


def test_it_takes_every_option_of_verify(small_log, tmp_path):
    def options(command):
        return set(re.findall(r"--[a-z-]+", run("ratchetlog", command, "--help").stdout))

    assert options("verify") - options("report") == {"--since-checkpoint", "--save-checkpoint"}
    command = ("ratchetlog", "report", small_log.store, "--key", small_log.public_key)
    assert json.loads(run(*command, "--json", "--out", tmp_path / "r.html").stdout) == small_log.verify()
    assert run(*command, "--out", "-").stdout.endswith("</html>\n")


def test_every_input_is_hashed_and_left_as_it_was(log, daemon, tmp_path):
    daemon.send_lines(["hello"])
    log.flush()
    daemon.kill()
    checkpoint = tmp_path / "checkpoint"
    checkpoint.write_text(run("ratchetlog", "checkpoint", log.store).stdout)
    key = tmp_path / "saved.key"
    key.write_bytes(log.public_key.read_bytes().replace(b"\n", b"\r\n"))
    link = tmp_path / "link.db"
    link.symlink_to(log.store)
    files = [log.store, log.folder / "log.db-wal", log.folder / "log.db-tail", key, checkpoint]
    hashes = [sha256(file) for file in files]

    page = tmp_path / "report.html"
    run("ratchetlog", "report", link, "--key", key, "--checkpoint", checkpoint, "--out", page)
    assert re.findall("[0-9a-f]{64}", page.read_text()) == [*hashes, log.verify()["fingerprint"]]
    assert "Changed while" not in page.read_text()
    assert [sha256(file) for file in files] == hashes


def test_it_says_what_an_authority_vouched_for(log, tmp_path):
    authority = OpensslAuthority(tmp_path / "authority")
    option = ("--tsa-root", authority.root)
    with contextlib.closing(Server(authority.answer)) as server:
        daemon = log.start("tcp", settings=authority.setting(server.url))
        wait_for(lambda: log.verify(*option)["attested"]["records"], "a time stamp", pause=0.2)
        daemon.stop()
    options = (*option, "--compromised-at", "+1h")
    page = report(log, *options, exits=3)
    summary = run("ratchetlog", "verify", log.store, "--key", log.public_key, *options, exits=3)
    assert re.search("Vouched for: +(.*)", summary.stdout)[1] in text_of(page, "witnesses")
    assert "Others vouched for them" in text_of(page, "verdict")
    assert sha256(authority.root) in text_of(page, "evidence")
    assert f"--tsa-root {authority.root}" in text_of(page, "command")


def test_a_store_that_changes_meanwhile_is_said_to(log, daemon, tmp_path):
    key, page = tmp_path / "pipe", tmp_path / "report.html"
    os.mkfifo(key)
    with subprocess.Popen(
        [PROGRAMS["ratchetlog"], "report", log.store, "--key", key, "--out", page]
    ) as process:
        with key.open("wb") as pipe:  # This returns once the report is under way.
            daemon.send_lines(["meanwhile"])
            log.flush()
            pipe.write(log.public_key.read_bytes())
        assert process.wait() == 0
    assert re.search(r"log\.db-wal.*Changed while it was read", text_of(page, "evidence"))
    assert "Not hashed: not a regular file" in text_of(page, "evidence")
    assert "files changed" in text_of(page, "verdict")


def test_the_command_gives_the_same_report_again(small_log, tmp_path):
    shutil.copy(small_log.store, tmp_path / HOSTILE_NAME)
    shutil.copy(small_log.public_key, tmp_path / "it's  ä key")
    times = "--compromised-at=-2h --not-before yesterday"
    first = f"ratchetlog report --key it*key --partial {times} --out r.html -- *.db"
    assert shell(f"export TZ=XXX-9; {first}", tmp_path).returncode == 3
    page = tmp_path / "r.html"
    sections = ("verdict", "timeline", "entries", "assumptions", "command")
    before = [text_of(page, section) for section in sections]
    hashes = re.findall("[0-9a-f]{64}", page.read_text())
    break_in = datetime.fromisoformat(re.search(r"--compromised-at (\S+)", before[-1])[1])
    assert abs(datetime.now(UTC) - timedelta(hours=2) - break_in) < timedelta(minutes=30)
    assert re.search(r"--not-before \S+T15:00:00.000000Z", before[-1])

    page.unlink()
    assert shell(before[-1], tmp_path).returncode == 3
    assert [text_of(page, section) for section in sections] == before
    assert re.findall("[0-9a-f]{64}", page.read_text()) == hashes


def test_it_overwrites_nothing_but_a_report(log, tmp_path):
    (tmp_path / "soft").symlink_to(log.store)
    (tmp_path / "hard").hardlink_to(log.public_key)
    (tmp_path / "dangling").symlink_to(log.folder / "log.db-wal")
    before = {file: sha256(file) for file in log.folder.iterdir()}
    evidence = [log.store, log.public_key, tmp_path / "soft", tmp_path / "hard"]
    evidence += [log.folder / f"../log/log.db-{side}" for side in ("wal", "shm", "tail", "journal")]
    others = [log.secret_key, log.folder, tmp_path / "dangling"]
    for out in evidence + others:
        done = run("ratchetlog", "report", log.store, "--key", log.public_key, "--out", out, exits=2)
        assert ("belongs to the evidence" if out in evidence else "not an earlier report") in done.stderr
    assert {file: sha256(file) for file in log.folder.iterdir()} == before


def test_a_failure_leaves_the_earlier_report_and_nothing_else(log, tmp_path):
    page = report(log)
    earlier, files = page.read_bytes(), set(tmp_path.iterdir())
    report(log, store=log.public_key, exits=2)
    for out in ("report.html", "new.html"):
        command = f"ulimit -f 2; ratchetlog report log/log.db --key log/public.key --out {out}"
        done = shell(command, tmp_path)
        assert (done.returncode, done.stdout) == (2, b"")
        assert b"File too large" in done.stderr
    assert (page.read_bytes(), set(tmp_path.iterdir())) == (earlier, files)


def test_hostile_text_stays_text(browser, hostile_page):
    browser.open(hostile_page)
    assert browser.value("document.title").endswith("tampered")
    assert browser.value("document.querySelectorAll('script, img, i, td b, body style, td h2').length") == 0
    shown = browser.value("document.body.innerText")
    for text in (
        *HOSTILE[:2],
        b"<b>host</b>",
        rb"\x1b[2J\x00\u0085 \u202eright to left\u2066",
        b"19,600 more bytes",
    ):
        assert text.decode() in shown
    assert "<img src=x>" in browser.value("document.querySelector('#findings').innerText")
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", hostile_page.read_text())
    assert (browser.requests(), browser.complaints()) == ([hostile_page.as_uri()], [])

    for width in (1400, 800, 360):
        browser.open(hostile_page, width)
        assert browser.value("getComputedStyle(document.querySelector('.chart')).display") == "grid"
        assert browser.value("document.documentElement.scrollWidth") == width


def test_the_policy_would_stop_what_escaping_missed(browser, log):
    page = report(log)
    slip = "<script>document.title = 'taken'</script><style>body { display: none }</style>"
    page.write_text(page.read_text().replace("<main>", "<main>" + slip))
    browser.open(page)
    assert browser.value("document.title").endswith("intact")
    assert browser.value("getComputedStyle(document.body).display") == "block"


def test_it_prints_whole(browser, hostile_page, log, tmp_path):
    if not shutil.which("pdftotext"):
        unavailable("pdftotext is missing; ./dev test gets it")
    browser.open(hostile_page)
    (tmp_path / "report.pdf").write_bytes(browser.pdf())
    pages = run("pdftotext", "-raw", tmp_path / "report.pdf", "-").stdout.split("\f")[:-1]
    assert 2 <= len(pages) <= 6
    for words in ("fails its check", "Timeline", "Break-in", "Daemon crashed"):
        assert words in pages[0]
    printed = "".join("".join(pages).split())
    for words in (sha256(log.store), sha256(log.public_key), "ratchetlogreport", "Whatwasassumed"):
        assert words in printed
    assert printed.count("W") >= 400
