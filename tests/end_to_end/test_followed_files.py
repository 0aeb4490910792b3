"""Files that are followed while they are written, and rotated by hand and by the real logrotate."""

import gzip
import os
import random
import shutil
import threading
import time

import pytest

from harness import raw, run, wait_for


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs"


def append(file, numbers):
    with file.open("a") as out:
        out.writelines(f"line {number}\n" for number in numbers)


def lines_in(log):
    log.flush()
    return [raw(entry).decode() for entry in log.messages()]


def numbers_in(log):
    return [int(line.split()[1]) for line in lines_in(log)]


def complaints(log):
    return [event["message"] for event in log.events() if event["msgid"] in ("input-error", "file-gap")]


def logrotate(peer, file, *directives):
    rules = file.parent.parent / "logrotate.conf"
    rules.write_text("\n".join([f"{file} {{", "rotate 50", *directives, "}\n"]))
    run(peer("logrotate"), "--force", "--state", rules.with_suffix(".state"), rules)


def test_lines_are_sealed_as_they_come_with_their_fields(log, folder):
    file = folder / "auth.log"
    file.write_bytes(
        b"\xef\xbb\xbf2026-03-04T14:00:00+01:00 web1 sshd[42]: first\r\n\r\n\0\0second \xe9\nhalf"
    )
    log.start(f"file://{folder}/*.log")
    first, second = wait_for(
        lambda: found if len(found := log.messages()) == 2 else None, "lines without a flush"
    )
    assert [first[key] for key in ("transport", "peer", "host", "app")] == ["file", str(file), "web1", "sshd"]
    assert (first["message"], first["event_time"]) == ("first", "2026-03-04T13:00:00.000000Z")
    assert raw(second) == b"second \xe9"

    with file.open("ab") as out:
        out.write(b" and whole\n")
    (folder / "later.log").write_text("in a new file\n")
    wait_for(lambda: len(log.messages()) == 4, "more lines without a flush")
    assert sorted(map(raw, log.messages()[2:])) == [b"half and whole", b"in a new file"]
    assert (complaints(log), log.verify()["verdict"]) == ([], "intact")


@pytest.mark.parametrize("pattern", ["app.log", "app.log*"])
@pytest.mark.parametrize("style", ["create", "copytruncate"])
def test_rotation_repeats_and_loses_nothing_whether_or_not_the_daemon_runs(log, folder, peer, style, pattern):
    file = folder / "app.log"
    append(file, range(100))
    url = f"file://{folder}/{pattern}"
    daemon = log.start(url)
    log.flush()
    for start in (100, 200):
        append(file, range(start, start + 100))
        logrotate(peer, file, style)
    append(file, range(300, 400))
    assert numbers_in(log) == list(range(400))
    daemon.stop()

    for start in (400, 500, 600):
        append(file, range(start, start + 100))
        logrotate(peer, file, style)
    append(file, range(700, 2000))
    for _ in range(2):
        log.start(url, settings={"batch.max_records": 7}).kill()
    log.start(url)
    assert numbers_in(log) == list(range(2000))
    assert complaints(log) == []


@pytest.mark.parametrize("seed", range(2))
def test_a_writer_a_rotator_and_kills_all_at_once(log, folder, seed):
    file, url, chance = folder / "app.log", f"file://{folder}/app.log*", random.Random(seed)
    daemon = log.start(url)
    written, done = [0], threading.Event()

    def write_and_rotate():
        for generation in range(300):
            count = chance.choice([0, 1, 5, 300])
            # Long enough that a copy can be told by its start.
            with file.open("a") as out:
                out.writelines(f"line {written[0] + i} {'x' * 1100 * (i == 0)}\n" for i in range(count))
            written[0] += count
            if (step := chance.random()) < 0.15:
                file.rename(f"{file}.{generation}")
            elif step < 0.3:
                shutil.copyfile(file, f"{file}.{generation}")
                os.truncate(file, 0)
            if done.wait(chance.choice([0, 0.001, 0.02])):
                return

    writer = threading.Thread(target=write_and_rotate)
    writer.start()
    for _ in range(3):
        log.flush()
        daemon.kill()
        daemon = log.start(url)
    writer.join(timeout=2)
    done.set()
    writer.join()
    assert sorted(numbers_in(log)) == list(range(written[0]))


def test_a_copy_waits_for_the_truncation_and_may_lack_the_last_lines(log, folder):
    file = folder / "app.log"
    append(file, range(200))
    log.start(f"file://{folder}/app*")
    log.flush()
    shutil.copyfile(file, folder / "app.log.1")
    append(file, range(200, 210))
    assert numbers_in(log) == list(range(210))
    # A program that does not append goes on at its old offset, after a hole.
    with file.open("r+b") as out:
        out.truncate(0)
        out.seek(200_000)
        out.write(b"line 210\n")
    assert numbers_in(log) == list(range(211))
    assert complaints(log) == []


def test_a_program_may_write_on_to_a_file_that_was_moved_or_deleted(log, folder, tmp_path):
    file = folder / "app.log"
    with file.open("wb", buffering=0) as out:
        out.write(b"line 0\n")
        log.start(f"file://{file}")
        log.flush()
        file.rename(tmp_path / "elsewhere")
        out.write(b"line 1\n")
        assert numbers_in(log) == [0, 1]
        (tmp_path / "elsewhere").unlink()
        out.write(b"line 2\nline 3")
    wait_for(lambda: numbers_in(log) == [0, 1, 2, 3], "the line that has no end")
    assert {entry["peer"] for entry in log.messages()} == {str(file)}


def test_files_that_say_the_same_are_each_sealed(log, folder):
    log.start(f"file://{folder}/*.log")
    for name in ("a.log", "b.log"):
        (folder / name).write_text("started\n")
    log.flush()
    (folder / "a.log").unlink()
    (folder / "a.log").write_text("started\n")
    assert lines_in(log) == ["started"] * 3


def test_what_may_be_lost_is_said(log, folder, peer):
    file = folder / "app.log"
    append(file, range(10))
    daemon = log.start(f"file://{file}*")
    log.flush()
    file.write_text("line 10\n")
    assert numbers_in(log) == list(range(11))
    daemon.stop()

    append(file, [99])
    logrotate(peer, file, "create", "compress")
    append(file, [11])
    log.start(f"file://{file}*")
    assert numbers_in(log) == list(range(12))
    truncated, compressed, _ = complaints(log)
    assert f"{file} was sealed up to byte 70, and then truncated or rewritten" in truncated
    assert f"{file} was sealed up to byte 8, and then deleted, compressed or moved" in compressed


def test_a_file_that_came_and_was_compressed_while_the_daemon_was_down_is_a_gap(log, folder, peer):
    file = folder / "app.log"
    append(file, [0])
    daemon = log.start(f"file://{file}")
    log.flush()
    logrotate(peer, file, "create", "compress")
    log.flush()
    daemon.stop()
    append(file, [1])
    os.utime(file, (time.time() + 1,) * 2)  # File times lag the clock by a tick.
    logrotate(peer, file, "create", "compress")
    log.start(f"file://{file}")
    assert numbers_in(log) == [0]
    assert [each.split()[0] for each in complaints(log) if "written and compressed" in each] == [
        f"{file}.1.gz"
    ]


def test_a_file_that_is_mounted_late_is_not_sealed_again(log, folder, tmp_path):
    append(folder / "app.log", range(3))
    daemon = log.start(f"file://{folder}/*.log")
    log.flush()
    daemon.stop()
    (folder / "app.log").rename(tmp_path / "unmounted")
    log.start(f"file://{folder}/*.log")
    log.flush()
    append(tmp_path / "unmounted", [3])
    (tmp_path / "unmounted").rename(folder / "app.log")
    assert numbers_in(log) == [0, 1, 2, 3]


def test_an_unrelated_file_that_begins_alike_is_not_taken_for_a_copy(log, folder):
    (folder / "app.log").write_text("# header\n")
    (folder / "private.txt").write_text("# header\nsecret\n")
    log.start(f"file://{folder}/app.log")
    log.flush()
    os.truncate(folder / "app.log", 0)
    assert lines_in(log) == ["# header"]
    assert "truncated or rewritten" in complaints(log)[0]


def test_what_is_not_read_is_said_once(log, folder, tmp_path):
    log.start(f"file://{folder}/*")
    log.flush()
    (folder / "wtmp").write_bytes(bytes(range(32)) * 20)
    (folder / "windows.log").write_text("text\r\n", encoding="utf-16")
    (folder / "app.log.2.gz").write_bytes(gzip.compress(b"was read before\n"))
    (folder / "key.log").symlink_to(log.secret_key)
    os.mkfifo(folder / "pipe")
    log.flush()
    assert lines_in(log) == []
    said = complaints(log)
    for cause in (
        "no file matches",
        "wtmp is not followed",
        "windows.log is not followed",
        "log's own folder",
    ):
        assert sum(cause in each for each in said) == 1, said
    assert len(said) == 4


def test_links_are_followed_unless_they_lead_to_another_users_file(log, folder, tmp_path):
    pod = tmp_path / "0.log"
    append(pod, range(3))
    (folder / "web.log").symlink_to(pod)
    daemon = log.start(f"file://{folder}/*.log")
    log.flush()
    daemon.stop()
    for number in (3, 4):
        append(pod, [number])
        pod.rename(f"{pod}.20260304-14000{number}")
    append(pod, [5])
    log.start(f"file://{folder}/*.log")
    assert sorted(numbers_in(log)) == list(range(6))

    if os.geteuid() != 0:
        pytest.skip("only root can give a link to another user")
    append(tmp_path / "private", [6])
    (folder / "draft").symlink_to(tmp_path / "private")
    os.lchown(folder / "draft", 4321, 4321)
    (folder / "roots.log").symlink_to("../logs/draft")
    assert sorted(numbers_in(log)) == list(range(6))
    assert "link of user 4321" in complaints(log)[0]


def test_lines_are_joined_into_entries(log, folder):
    trace = "2026-03-04 14:00:00 ERROR failed\nTraceback:\n  one\n\n  two"
    (folder / "app.log").write_text(
        f"  orphan\n{trace}\n\n2026-03-04 14:00:01 INFO ok\n" + f"  {'x' * 58}\n" * 3
    )
    log.start(f"file://{folder}/app.log?multiline=^\\d{{4}}-", settings={"input.max_message": 128})
    wait_for(lambda: len(log.messages()) == 4, "the last entry, which no line follows")
    more = f"  {'x' * 58}"
    assert lines_in(log) == ["  orphan", trace, f"2026-03-04 14:00:01 INFO ok\n{more}", f"{more}\n{more}"]


def test_a_long_line_is_cut_and_the_next_is_whole(log, folder):
    (folder / "app.log").write_text("x" * 300_000 + "\nnext\n")
    log.start(f"file://{folder}/app.log")
    assert lines_in(log) == ["x" * 65536, "next"]
    assert log.messages()[0]["full_length"] == 300_000


def test_it_can_start_at_the_end_once(log, folder):
    file, url = folder / "app.log", f"file://{folder}/*.log?start=now"
    file.write_text("line 0\nline ")
    log.start(url).stop()
    daemon = log.start(url)
    with file.open("a") as out:
        out.write("1\n")
    log.flush()
    daemon.stop()
    append(file, [2])
    append(folder / "other.log", [3])
    log.start(url)
    assert sorted(numbers_in(log)) == [1, 2, 3]


def test_positions_outlast_the_loss_of_the_key_of_their_marks(log, folder):
    file, url = folder / "app.log", f"file://{folder}/app.log"
    append(file, range(3))
    daemon = log.start(url)
    log.flush()
    daemon.stop()
    [marks] = log.folder.glob("file-marks-*")
    marks.unlink()
    append(file, [3])
    log.start(url)
    assert numbers_in(log) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("file://", "needs a file or a pattern"),
        ("file:///tmp", "needs a file or a pattern"),
        ("file:///var/log/**/*.log", "one * for each level"),
        ("file:///a.log?multiline=(", "multiline: "),
        ("file:///a.log?multiline=a{1,2}", "%2C"),
    ],
)
def test_mistakes_are_named(log, url, cause):
    assert cause in run("ratchetlogd", "--dir", log.folder, "--listen", url, "--check-config", exits=1).stderr


def test_lines_are_dated_by_their_order_and_the_files_own_time(log, folder):
    file = folder / "app.log"
    file.write_text("Dec 31 23:59:58 web1 app: old\n\tat its trace\nJan  1 00:00:01 web1 app: new\n")
    os.utime(file, (1_704_067_300, 1_704_067_300))
    log.start(f"file://{file}?timezone=UTC")
    log.flush()
    times = [entry["event_time"][:19] for entry in log.messages()]
    assert times == ["2023-12-31T23:59:58", "2023-12-31T23:59:58", "2024-01-01T00:00:01"]
