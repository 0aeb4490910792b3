"""The search index, through the commands, and with all that can happen to it and to the log behind it."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest
import zstandard

from harness import PROGRAMS, run

SECRET = "zq8vk2phunter"
SEARCHES = [
    ("--word", "198.51.100.7"),
    ("--grep", "q8vk2"),
    ("--word", "filler", "--count"),
    ("--count-by", "host,hour"),
    ("--app", "sshd", "-n", 2),
]


def write_lines(log, fillers=30, name="web1"):
    daemon = log.start("tcp")
    daemon.send_lines([f"<13>Mar  4 10:15:02 {name} sshd[7]: password {SECRET} from 198.51.100.7"])
    daemon.send_lines(f"<14>Mar  4 11:15:02 host{each % 3} app: filler {each}" for each in range(fillers))
    log.evolve()
    daemon.stop()


class Index:
    def __init__(self, folder, *stores_and_keys):
        self.folder, self.arguments = folder, list(stores_and_keys)

    def update(self, *arguments, exits=0):
        return run("ratchetlog", "index", *self.arguments, "--index", self.folder, *arguments, exits=exits)

    def show(self, *arguments, exits=0):
        return run("ratchetlog", "show", *self.arguments, "--index", self.folder, *arguments, exits=exits)

    def require_same_answers(self, exits=0, exits_without=0, searches=SEARCHES):
        """Returns what the searches with the index said on standard error."""
        said = []
        for search in searches:
            scanned = run("ratchetlog", "show", *self.arguments, *search, exits=exits_without)
            indexed = self.show(*search, exits=exits)
            assert indexed.stdout == scanned.stdout
            said.append(indexed.stderr)
        return said

    def files(self):
        return sorted(self.folder.glob("*/*.idx"), key=lambda file: file.stat().st_size)

    def text(self):
        """Of every frame. A word is kept without the start that it shares with the one before."""
        text = b""
        for content in (file.read_bytes() for file in self.files()):
            for start in re.finditer(rb"\x28\xb5\x2f\xfd", content):
                text += zstandard.ZstdDecompressor().decompressobj().decompress(content[start.start() :])
        return text.decode("latin-1")


@pytest.fixture
def index_of(tmp_path):
    return lambda log: Index(tmp_path / "index", log.store, "--key", log.public_key)


@pytest.mark.parametrize("layout", ["rows", "packed"])
def test_an_index_spares_reading_and_what_it_lacks_is_scanned(new_log, index_of, layout):
    log = new_log("log", "--layout", layout)
    write_lines(log, 9000)
    index = index_of(log)
    records = log.verify()["records"]
    assert f"read {records} records; the index covers {records} in" in index.update().stdout
    assert "read 0 records" in index.update().stdout
    said = index.require_same_answers(searches=SEARCHES[:1] + SEARCHES[3:4])
    assert "The index ruled out" in said[0]
    assert re.search(r"The index alone gave the count for \d+ records, last checked at 2\d\d\d-", said[1])
    assert "does not cover" not in "".join(said)

    write_lines(log)
    assert all("does not cover" in each for each in index.require_same_answers(searches=SEARCHES[:3]))
    assert int(re.search(r"read (\d+)", index.update().stdout)[1]) < 4300
    assert len(index.show("--word", SECRET.upper()).stdout.splitlines()) == 2


def test_sql_uses_it(log, index_of):
    write_lines(log)
    index = index_of(log)
    index.update()

    def ask(query):
        done = run("ratchetlog", "sql", *index.arguments, "--index", index.folder, "--output", "json", query)
        return [json.loads(line) for line in done.stdout.splitlines()], done.stderr

    assert ask("SELECT host FROM entries WHERE app = 'sshd'")[0] == [{"host": "web1"}]
    rows, said = ask("SELECT seq FROM entries WHERE host = 'nowhere'")
    assert (rows, "The index ruled out" in said) == ([], True)


@pytest.mark.parametrize("damage", ["title", "page", "header", "cut", "deleted", "absent", "newer"])
def test_a_damaged_index_changes_no_answer_and_is_mended(log, index_of, damage):
    write_lines(log)
    index = index_of(log)
    index.update()
    file = index.files()[-1]
    content = bytearray(file.read_bytes())
    if damage == "deleted":
        file.unlink()
    elif damage == "absent":
        shutil.rmtree(index.folder)
    elif damage == "cut":
        file.write_bytes(content[:-1])
    else:
        content[{"title": 3, "page": 40, "header": -30, "newer": 17}[damage]] ^= 2
        file.write_bytes(content)

    assert all("scanned" in each for each in index.require_same_answers(searches=SEARCHES[1:4]))
    if damage == "newer":
        assert "--rebuild" in index.update(exits=2).stderr
        assert file.read_bytes() == content
    index.update(*["--rebuild"] * (damage == "newer"))
    assert "scanned" not in index.show("--word", SECRET).stderr


def test_an_update_leaves_unchanged_files_unread_until_it_merges_them(log, index_of):
    write_lines(log, 5000)
    index = index_of(log)
    index.update()
    files = index.files()
    for file in files:
        content = bytearray(file.read_bytes())
        content[40] ^= 2
        file.write_bytes(content)
    # As if the disk had decayed, which changes no file's time.
    os.utime(files[0].with_name("lock"), (time.time() + 60,) * 2)
    assert (index.update().stderr, index.files()) == ("", files)
    assert "until that file is deleted" in index.require_same_answers(searches=SEARCHES[:1])[0]

    write_lines(log, 9000)
    assert "damaged, and was removed" in index.update().stderr
    index.update()
    said = "".join(index.require_same_answers(searches=SEARCHES[:1]))
    assert ("scanned" in said, "does not cover" in said) == (False, False)


def test_the_index_of_another_log_is_not_used(new_log, index_of):
    ours, other = new_log("ours"), new_log("other")
    write_lines(ours)
    index_of(other).update()
    index = index_of(ours)
    assert "holds no index of this log" in index.require_same_answers(searches=SEARCHES[:1])[0]

    (foreign,) = index.files()
    index.update()
    own = next(file for file in index.files() if file != foreign)
    shutil.copy(foreign, own)
    assert "of another log" in index.require_same_answers(searches=SEARCHES[:1])[0]


def test_a_store_that_was_put_back_or_went_another_way_is_a_finding(log, index_of, tmp_path):
    write_lines(log)
    shutil.copytree(log.folder, tmp_path / "earlier")
    write_lines(log)
    index = index_of(log)
    index.update()
    files = index.files()
    shutil.rmtree(log.folder)
    shutil.copytree(tmp_path / "earlier", log.folder)

    assert all("rollback" in each for each in index.require_same_answers(1, searches=SEARCHES[:3]))
    assert "not indexed" in index.update(exits=1).stdout
    assert SECRET in index.show("--partial", "--word", SECRET).stdout

    write_lines(log, name="other")
    write_lines(log, name="other")
    assert all("fork" in each for each in index.require_same_answers(1, searches=SEARCHES[:3]))
    assert "fork" in index.update(exits=1).stderr
    assert index.files() == files
    index.update("--rebuild")
    index.require_same_answers(searches=SEARCHES[:3])


def test_tampering_shows_whether_it_came_before_or_after_the_index(log, index_of):
    write_lines(log, 5000)
    index = index_of(log)
    index.update()
    log.sql("UPDATE records SET raw = replace(raw, '100.7', '100.8') WHERE instr(raw, '100.7')")
    assert "altered" in index.show("--word", "198.51.100.7", exits=1).stderr

    assert "altered" in index.update("--rebuild", exits=1).stderr
    index.require_same_answers(1, 1, [("--word", "198.51.100.8"), ("--word", "absent")])


def test_a_redaction_reaches_it(new_log, index_of, officer, tmp_path):
    log = new_log("log", "--officer-key", officer.public)
    write_lines(log)
    write_lines(log, 5000, "web2")
    index, unredacted = index_of(log), log.snapshot()
    index.update()
    for entry in log.messages("--word", SECRET):
        log.ctl("redact", officer.order(log, entry["seq"]))
    assert SECRET[2:] in index.text()
    index.require_same_answers(searches=[("--word", SECRET, "--count"), ("--word", SECRET)])
    # A redacted record is empty, so it matches this, as no record of its block did before.
    of_no_host = ("--exclude-host", "?*", "--exclude-app", "?*")
    assert "redacted" in index.show(*of_no_host).stdout
    assert index.show("--transport", "udp", exits=None).stdout == ""
    index.require_same_answers(searches=[of_no_host, (*of_no_host, "--time", "event", "--since", "1d")])

    index.update()
    assert SECRET[2:] not in index.text()
    assert "Some of them are redacted" in index.show("--word", SECRET).stderr
    assert "does not cover" not in index.require_same_answers(searches=SEARCHES[3:4])[0]
    # The index lacks the word, but this copy has it.
    older = Index(index.folder, unredacted, "--key", log.public_key, "--partial")
    assert len(older.show("--word", SECRET).stdout.splitlines()) == 2


def test_a_prune_reaches_it_and_archives_fill_the_hole(new_log, index_of, tmp_path):
    log = new_log("log", "--min-retention", "0s")
    for _ in range(3):
        write_lines(log)
    index, archive = index_of(log), tmp_path / "archive"
    index.update()
    daemon = log.start(
        settings={"store.retention": "0s", "store.archive": archive, "store.archive_layout": "segment"}
    )
    log.ctl("prune")
    daemon.stop()
    index.require_same_answers()

    index.update()
    assert SECRET[2:] not in index.text()
    assert "absent: " in index.require_same_answers()[0]
    index.arguments.append(archive)
    index.require_same_answers()
    index.update()
    assert "does not cover" not in "".join(index.require_same_answers())
    assert len(index.show("--word", SECRET).stdout.splitlines()) == 3


def test_one_command_keeps_the_indexes_of_a_folder_of_logs(new_log, tmp_path):
    for name in ("mirror", "keys"):
        (tmp_path / name).mkdir()
    for name in ("one", "two"):
        log = new_log(name, "--name", name)
        write_lines(log, name=name)
        shutil.copy(log.public_key, tmp_path / f"keys/{name}.key")
        run("ratchetlog", "export", log.store, "--out", tmp_path / f"mirror/{name}.db")
    index = Index(tmp_path / "index", tmp_path / "mirror", "--key", tmp_path / "keys", "--partial")
    assert [line.split(":")[0] for line in index.update().stdout.splitlines()] == ["one", "two"]
    said = index.require_same_answers(searches=[*SEARCHES, ("--count-by", "log")])[-1]
    assert "one: The index alone" in said
    assert "two: The index alone" in said


def test_updates_at_once_and_what_a_crash_leaves(log, index_of, tmp_path):
    write_lines(log)
    index = index_of(log)
    index.update()
    replaced = shutil.copytree(index.folder, tmp_path / "replaced")
    write_lines(log)
    command = [PROGRAMS["ratchetlog"], "index", *index.arguments, "--index", index.folder]
    updates = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert sum("read 0 records" in each.communicate()[0] for each in updates) == 2
    files = index.files()

    # Before an update has removed the parts that it replaced, and while it writes another.
    shutil.copytree(replaced, index.folder, dirs_exist_ok=True)
    draft = files[0].with_name("0123456789abcdef.idx.01234567.partial")
    draft.write_bytes(files[0].read_bytes()[:50])
    assert "scanned" not in "".join(index.require_same_answers())
    index.update()
    assert (index.files(), draft.exists()) == (files, False)


def test_a_full_disk_leaves_it_as_it_was(log, new_disk):
    disk = new_disk("disk", 1)
    index = Index(disk.folder / "index", log.store, "--key", log.public_key)
    write_lines(log)
    index.update()
    files = index.files()
    write_lines(log)
    disk.fill()
    assert "No space" in index.update(exits=2).stderr
    assert index.files() == files
    index.require_same_answers(searches=SEARCHES[:3])
    disk.free()
    index.update()
