"""ratchetlogctl import, on files as people have them."""

import bz2
import gzip
import lzma
import os
import pty
import subprocess
from datetime import UTC, datetime

import pytest

from harness import PATIENCE, PROGRAMS, raw

LINES = ["Mar  4 10:15:02 web1 sshd[5]: Grüße from 192.0.2.4", "no header at all", "12 <13>not a count"]
TEXT = "\n".join(LINES) + "\n"


def zstd(data):
    return subprocess.check_output(["zstd", "--stdout"], input=data)


FORMS = {
    "plain": TEXT.encode(),
    "windows": ("\r\n\r\n".join(LINES)).encode("utf-8-sig"),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode()),
    "zstd": zstd(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode()),
    "utf-16 in gzip": gzip.compress(TEXT.encode("utf-16-be")),
}


def write(path, content):
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("with_daemon", [False, True])
def test_every_form_gives_the_same_records(log, tmp_path, with_daemon):
    if with_daemon:
        log.start("tcp")
    files = [write(tmp_path / name, content) for name, content in FORMS.items()]
    start = datetime.now(UTC)
    done = log.ctl("import", *files, "-", stdin=FORMS["zstd"])
    assert done.stdout == "Imported 27 lines.\n"
    assert done.stderr.count("this was already given in this import") == len(done.stderr.splitlines()) == 8

    entries = log.messages()
    expected = [(str(file), line) for file in [*files, "-"] for line in LINES]
    assert [(entry["peer"], raw(entry).decode()) for entry in entries] == expected
    assert {entry["transport"] for entry in entries} == {"file"}
    assert {entry["host"] for entry in entries[::3]} == {"web1"}
    assert all(
        start <= datetime.fromisoformat(entry["received_at"]) <= datetime.now(UTC) for entry in entries
    )
    assert log.verify()["verdict"] == "intact"


@pytest.mark.parametrize("compress", [gzip.compress, zstd, lzma.compress, bz2.compress])
def test_a_file_of_many_buffers(log, tmp_path, compress):
    lines = [b"%d %b" % (number, os.urandom(50).hex().encode()) for number in range(8000)]
    log.ctl("import", write(tmp_path / "big", compress(b"\n".join(lines))))
    assert [raw(entry) for entry in log.messages()] == lines


def test_years_come_from_the_files_date_or_an_option(log, tmp_path):
    file = write(tmp_path / "old.log", b"Dec 31 23:30:00 web1 app: a\nJan  1 00:30:00 web1 app: b\n")
    changed = datetime(2021, 1, 3, tzinfo=UTC).timestamp()
    os.utime(file, (changed, changed))
    log.ctl("import", "--timezone", "UTC", file)
    log.ctl("import", "--timezone", "America/New_York", "--year", 2015, file)
    times = [entry["event_time"][:16] for entry in log.messages()]
    assert times == ["2020-12-31T23:30", "2021-01-01T00:30", "2016-01-01T04:30", "2016-01-01T05:30"]


def numbered(start, end):
    return b"".join(b"2025-03-04T10:00:00Z web1 app[1]: line %d\n" % number for number in range(start, end))


def test_a_repeat_is_known_by_its_lines(log, new_log, tmp_path):
    def warnings(name, content):
        return log.ctl("import", "--dry-run", write(tmp_path / name, content)).stderr

    assert log.ctl("import", write(tmp_path / "a.log", numbered(0, 30))).stderr == ""
    assert "this was already imported from" in warnings("b.xz", lzma.compress(numbered(0, 30)))
    assert "the first 30 lines were already imported" in warnings("grown", numbered(0, 31))
    assert "at least the first 20 lines were already" in warnings("shorter", numbered(0, 25))
    assert warnings("a.log", numbered(1, 31)) == ""
    assert "already imported" in log.ctl("import", "--dry-run", "-", stdin=numbered(0, 30)).stderr
    assert len(log.messages()) == 30

    other = new_log("other")
    write(other.folder / "imports", (log.folder / "imports").read_bytes())
    assert other.ctl("import", tmp_path / "grown").stderr == ""


def test_skipping_takes_each_whole_line_of_a_growing_file_once(log, tmp_path):
    file = tmp_path / "a.log"
    for content in numbered(0, 3), numbered(0, 3), numbered(0, 5)[:-2], numbered(0, 6):
        done = log.ctl("import", "--skip-imported", write(file, content), file)
        assert done.stderr == ""
    assert done.stdout == "Imported 2 lines, leaving out 10 already imported.\n"
    assert [entry["message"][5:] for entry in log.messages()] == ["0", "1", "2", "3", "", "4", "5"]
    assert "read twice" in log.ctl("import", "--skip-imported", "-", exits=1).stderr


def test_a_history_that_cannot_be_written_does_not_stop_an_import(log, tmp_path):
    (log.folder / "imports").symlink_to(write(tmp_path / "other", b""))
    done = log.ctl("import", write(tmp_path / "a.log", numbered(0, 1)))
    assert "later imports will not know of this one" in done.stderr
    assert (len(log.messages()), (tmp_path / "other").read_bytes()) == (1, b"")


@pytest.mark.parametrize("year", [[], ["--year", "2019"]])
def test_copies_of_rotated_files_are_sorted_and_dated_together(log, tmp_path, year):
    days = {"auth.log": "Jan  4", "auth.log.1": "Dec 31", "auth.log.10": "Dec  1", "auth.log.2": "Dec 20"}
    files = [write(tmp_path / name, f"{day} 10:00:00 web1 app: x\n".encode()) for name, day in days.items()]
    copied = datetime(2020, 12, 25, tzinfo=UTC).timestamp()
    for file in files:
        os.utime(file, (copied, copied))
    assert "--oldest-first" in log.ctl("import", "--dry-run", *files).stderr
    assert log.ctl("import", "--dry-run", *(files[i] for i in (2, 3, 1, 0))).stderr == ""
    assert log.ctl("import", "--timezone", "UTC", "--oldest-first", *year, *files).stderr == ""
    dates = [entry["event_time"][:10] for entry in log.messages()]
    assert dates == ["2019-12-01", "2019-12-20", "2019-12-31", "2020-01-04"]


def test_a_terminal_gets_time_to_interrupt(log, tmp_path):
    file = write(tmp_path / "a.log", numbered(0, 1))
    screen, terminal = pty.openpty()
    command = [PROGRAMS["ratchetlogctl"], "import", "--dir", log.folder, file, file]
    with subprocess.Popen(command, stderr=terminal) as importer, open(screen, "rb") as output:
        os.close(terminal)
        assert b"already" in output.readline()
        assert b"Ctrl-C" in output.readline()
        importer.terminate()


def test_the_end_of_a_pipe_dates_its_start(log):
    log.ctl("import", "-", stdin=b"".join(b"%b 10:00:00 x\n" % day for day in [b"Mar 1", b"Sep 1"] * 2))
    years = [int(entry["event_time"][:4]) for entry in log.messages()]
    assert years == [years[0], years[0], years[0] + 1, years[0] + 1]


def test_audit_log(log):
    line = "type=USER_LOGIN msg=audit(1747728001.250:88): pid=7 res=success\x1dUID=root"
    log.ctl("import", "-", stdin=f"{line}\n".encode() * 50)
    fields = {(e["app"], e["msgid"], e["event_time"], e["message"]) for e in log.messages()}
    assert fields == {("audit", "USER_LOGIN", "2025-05-20T08:00:01.250000Z", line)}


def test_a_line_too_long_for_a_record_is_cut_and_reported(log):
    done = log.ctl("import", "-", stdin=b"x" * (2**20 + 5) + b"\nnext\n")
    assert "1 line longer than 1 MiB" in done.stderr
    assert [len(raw(entry)) for entry in log.messages()] == [2**20, 4]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (FORMS["gzip"][:-3], "the gzip data is cut short"),
        (FORMS["zstd"][:-1] + bytes([FORMS["zstd"][-1] ^ 1]), "the zstd data is damaged"),
        (bytes(range(256)), "this does not look like text"),
    ],
    ids=["missing", "cut", "damaged", "binary"],
)
def test_one_bad_file_means_that_nothing_is_imported(log, tmp_path, content, cause):
    bad = write(tmp_path / "bad", content) if content else tmp_path / "bad"
    done = log.ctl("import", write(tmp_path / "good", FORMS["plain"]), bad, exits=None)
    assert done.returncode != 0
    [complaint] = done.stderr.splitlines()
    assert f"{bad}: {cause}" in complaint
    assert log.messages() == []


def test_a_pipe_that_breaks_keeps_the_lines_before_and_says_so(log):
    done = log.ctl("import", "-", stdin=FORMS["gzip"][:-3], exits=None)
    assert done.returncode != 0
    assert "standard input: the gzip data is cut short; imported the 3 lines before" in done.stderr
    assert [raw(entry).decode() for entry in log.messages()] == LINES


def test_a_terminal_shows_progress(log, tmp_path):
    screen, terminal = pty.openpty()
    command = [PROGRAMS["ratchetlogctl"], "import", "--dir", log.folder, write(tmp_path / "a", FORMS["gzip"])]
    subprocess.run(command, stderr=terminal, timeout=PATIENCE, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as output:
        assert b"####] 100%  3 lines" in output.read(4096)
