"""Real daemons ship to a real mirror over HTTP, through outages, restores and junk."""

import contextlib
import json
import random
import shutil
import signal
import socket
import struct
import threading
import urllib.request

import pytest

from attesters import OpensslAuthority, Server
from harness import PATIENCE, Log, run, wait_for
from mirrors import ListeningMirror, Recorder, end_and_room, shipment_of, wait_until_shipped


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def mirror(tmp_path):
    with ListeningMirror(tmp_path / "mirror", "http", "--grace", "1s") as started:
        yield started
        print(started.output())


def ship(log, mirror, **settings):
    mirror.trust(log)
    return log.start("tcp", settings={"ship.to": mirror.address, **settings})


def seal(log, daemon, *lines):
    daemon.send_lines(lines)
    wait_until_shipped(log)


def texts(log, store=None):
    return [entry["message"] for entry in log.messages(*(["--partial"] if store else []), store=store)]


def verdicts(mirror, exits=0):
    done = run("ratchetlog", "fleet", mirror.out, "--keys", mirror.keys, "--json", exits=exits)
    return [json.loads(line)["verdict"] for line in done.stdout.splitlines()]


def destination(log):
    [only] = log.status()["destinations"]
    return only


def wait_for_error(log, text):
    wait_for(lambda: text in (destination(log)["error"] or ""), text, pause=0.05)


def test_a_host_that_is_destroyed_in_mid_stream_is_recovered(log, mirror, tmp_path):
    daemon = ship(log, mirror)

    def flood():
        with contextlib.suppress(OSError), socket.create_connection(daemon.address("tcp")) as connection:
            for first in range(0, 10**9, 50):
                connection.sendall(b"".join(b"line %d\n" % number for number in range(first, first + 50)))
                if stopped.wait(0.01):
                    break

    stopped = threading.Event()
    sender = threading.Thread(target=flood)
    sender.start()
    try:
        shipped = wait_for(lambda: (seals := destination(log)["seals_shipped"]) > 15 and seals, "some seals")
        daemon.kill()
    finally:
        stopped.set()
        sender.join()
    store, on_host = mirror.store_of(log), texts(log)
    [(confirmed,)] = log.sql("SELECT sum(count) FROM seals WHERE kind = 'messages' AND number < ?", shipped)
    shutil.rmtree(log.folder)
    mirror.kill()

    assert verdicts(mirror) == ["intact"]
    shown = run(
        "ratchetlog", "show", store, "--key", mirror.keys / "log.key", "--partial", "--output", "json"
    )
    entries = map(json.loads, shown.stdout.splitlines())
    recovered = [entry["message"] for entry in entries if entry["transport"] != "self"]
    assert len(recovered) >= confirmed > 0
    assert recovered == on_host[: len(recovered)]


def test_what_many_hosts_were_acknowledged_outlasts_them_and_a_crash_of_the_mirror(new_log, mirror):
    logs = [new_log(f"host{number}") for number in range(12)]
    daemons = [ship(log, mirror) for log in logs]
    for log in logs:
        wait_until_shipped(log)
    # So that their shipments wait together, which makes the mirror use its journal.
    mirror.process.send_signal(signal.SIGSTOP)
    for log, daemon in zip(logs, daemons, strict=True):
        daemon.send_lines(["last words"])
        log.flush()
    mirror.process.send_signal(signal.SIGCONT)
    for log, daemon in zip(logs, daemons, strict=True):
        wait_until_shipped(log)
        daemon.kill()
    mirror.kill()

    mirror.start()
    wait_for(lambda: not any((mirror.out / ".mirror/journal").iterdir()), "the journal to be emptied")
    mirror.stop()
    assert [texts(log, mirror.store_of(log)) for log in logs] == [["last words"]] * len(logs)


def test_a_host_waits_for_its_key_and_shows_its_lag(log, mirror):
    daemon = log.start("tcp", settings={"ship.to": mirror.url, "metrics.listen": "127.0.0.1:0"})
    large = [f"{number} {number**5:x}" for number in range(3000)]
    daemon.send_lines(large)
    wait_for_error(log, "has no key of the log")
    wait_for(lambda: destination(log)["behind_seconds"] > 0, "some lag", pause=0.1)
    with urllib.request.urlopen(log.status()["metrics"], timeout=PATIENCE) as response:
        page = response.read().decode()
    assert f'ratchetlog_destination_failing{{destination="{mirror.url}"}} 1\n' in page
    assert f'ratchetlog_destination_seals_shipped{{destination="{mirror.url}"}} 0\n' in page
    assert list(mirror.out.glob("*.db")) == []

    mirror.trust(log)
    wait_until_shipped(log)
    assert destination(log)["failing"] is False
    assert texts(log, mirror.store_of(log)) == large


@pytest.mark.parametrize("mishap", ["restored", "emptied while it runs"])
def test_a_mirror_that_went_back_is_refilled_by_an_idle_host(new_log, mirror, officer, tmp_path, mishap):
    log = new_log("log", "--officer-key", officer.public)
    authority = OpensslAuthority(tmp_path / "tsa")
    may_answer = threading.Event()
    server = Server(lambda query: may_answer.wait(PATIENCE) and authority.answer(query))
    stamping = {**authority.setting(server.url), "publish.timeout": "1min"}
    with contextlib.closing(server):
        daemon = ship(log, mirror, **stamping, **{"key.interval": "1h"})
        seal(log, daemon, "kept", "hunter2")
        mirror.stop()
        backup = shutil.copytree(mirror.out, tmp_path / "backup")

        # Both are made during the outage, for seals that the backup has.
        log.ctl("redact", officer.order(log, log.messages()[1]["seq"]))
        may_answer.set()
        stamps = wait_for(lambda: log.sql("SELECT * FROM attestations"), "a time stamp")
        daemon.send_lines(["later"])
        mirror.start()
        wait_until_shipped(log)

        def is_whole():
            stores = list(mirror.out.glob("*.db"))
            return (
                stores
                and log.sql("SELECT * FROM attestations", store=stores[0]) == stamps
                and log.sql("SELECT count(*) FROM redactions", store=stores[0]) == [(1,)]
                and "later" in texts(log, stores[0])
            )

        wait_for(is_whole, "the amendments", pause=0.2)
        if mishap == "restored":
            mirror.stop()
            shutil.rmtree(mirror.out)
            backup.rename(mirror.out)
            mirror.start()
        else:
            mirror.out.rename(tmp_path / "lost")
        wait_for(is_whole, "the refill", pause=0.2)
        daemon.stop()
    assert "hunter2" not in texts(log, mirror.store_of(log))
    query = "SELECT * FROM attestations"
    assert log.sql(query, store=mirror.store_of(log)) == log.sql(query)
    assert verdicts(mirror) == ["intact"]


def test_a_host_that_was_put_back_is_a_fork_and_both_histories_are_kept(log, mirror, tmp_path):
    ship(log, mirror).stop()
    with Log(shutil.copytree(log.folder, tmp_path / "old")) as old:
        daemon = ship(log, mirror)
        for number in range(8):
            seal(log, daemon, f"first {number}")
        daemon.stop()
        for line in ("second", "third"):
            daemon = old.start("tcp", settings={"ship.to": mirror.address})
            seal(old, daemon, line)
            daemon.stop()
    wait_for(lambda: mirror.metric('alarms{kind="fork"') == 1, "the alarm")
    assert texts(log, mirror.store_of(log)) == texts(log)
    assert texts(log, mirror.store_of(log, ".fork-1")) == ["second", "third"]
    assert len(list(mirror.out.glob("*.db"))) == 2
    assert verdicts(mirror, exits=1) == ["tampered"]


def test_a_new_mirror_takes_a_log_that_was_rekeyed_and_pruned(new_log, mirror):
    log = new_log("log", "--min-retention", "0s")
    log.ctl("import", "-", stdin=b"pruned\n")
    log.ctl("rekey")
    daemon = log.start(settings={"store.retention": "0s"})
    log.ctl("prune")
    daemon.stop()
    seal(log, ship(log, mirror), "kept")
    assert texts(log, mirror.store_of(log)) == ["kept"]
    assert verdicts(mirror) == ["intact"]
    assert "alarm" not in mirror.output()


def test_a_fresh_key_counts_only_once_it_is_in_the_folder_and_an_old_one_fills_the_hole(log, mirror):
    log.ctl("import", "-", stdin=b"before\n")
    log.ctl("rekey", "--fresh")
    [fresh] = log.folder.glob("public-*.key")
    daemon = ship(log, mirror)
    wait_for_error(log, "no key given vouches")

    (mirror.keys / "log.key").unlink()
    shutil.copy(fresh, mirror.keys)
    seal(log, daemon, "after")
    assert "which the mirror lacks" in destination(log)["error"]

    def shown():
        keys = ["--key", log.public_key, "--key", fresh]
        return run("ratchetlog", "show", mirror.store_of(log), *keys, "--partial", exits=None).stdout

    assert " after\n" in shown()
    assert " before\n" not in shown()
    mirror.trust(log)
    wait_for(lambda: " before\n" in shown(), "the hole to be filled", pause=0.2)
    daemon.stop()
    assert verdicts(mirror) == ["intact"]


def test_a_store_that_cannot_be_written_is_not_acknowledged_and_heals(log, mirror):
    ship(log, mirror).stop()
    mirror.stop()
    store = mirror.store_of(log)
    sound = store.read_bytes()
    store.write_bytes(b"damaged" + sound[7:])
    mirror.start()
    daemon = ship(log, mirror)
    daemon.send_lines(["meanwhile"])
    wait_for_error(log, "the mirror cannot write")
    wait_for(lambda: mirror.metric('alarms{kind="unwritable"') == 1, "the alarm")
    store.write_bytes(sound)
    wait_until_shipped(log)
    assert texts(log, store) == ["meanwhile"]
    wait_for(lambda: mirror.metric('alarms{kind="unwritable"') == 0, "the alarm to clear")


def test_a_full_disk_on_the_mirror_loses_nothing(log, new_disk, tmp_path):
    new_disk("disk", 4)
    with ListeningMirror(tmp_path / "mirror") as mirror:
        mirror.stop()
        shutil.rmtree(mirror.out)
        mirror.out.symlink_to(tmp_path / "disk")
        mirror.start()
        daemon = ship(log, mirror)
        seal(log, daemon, "before")
        filler = tmp_path / "disk/filler"
        with contextlib.suppress(OSError):
            filler.write_bytes(bytes(4 << 20))
        lines = [random.Random(number).randbytes(200).hex() for number in range(1000)]
        daemon.send_lines(lines)
        wait_for_error(log, "the mirror cannot write")
        filler.unlink()
        wait_until_shipped(log)
        daemon.stop()
        assert texts(log, mirror.store_of(log)) == ["before", *lines]


def record(log):
    with Recorder() as recorder:
        daemon = log.start("tcp", settings={"ship.to": recorder.url})
        seal(log, daemon, "one")
        daemon.stop()
    return recorder


def with_changed_signature(piece):
    seal_at = len("ratchetlog piece 1\n") + 32
    signature_at = seal_at + 4 + int.from_bytes(piece[seal_at : seal_at + 4])
    last = signature_at + 3 + int.from_bytes(piece[signature_at : signature_at + 4])
    return piece[: last - 8] + bytes([piece[last - 8] ^ 1]) + piece[last - 7 :]


def test_junk_and_strangers_change_nothing(log, new_log, mirror):
    other = new_log("other")
    host, neighbour = record(log), record(other)
    mirror.trust(log)
    mirror.trust(other)
    for each in (host, neighbour):
        wait_for(lambda each=each: mirror.post("/v1/hello", each.headers, each.hello)[0] == 200, "the keys")

    # A stranger has all that the store holds: the seals, and the proof of the credential's event.
    stranger = host.headers | {"Authorization": "Bearer " + "5" * 64}
    whole = shipment_of(host.messages)
    assert mirror.post("/v1/hello", stranger, host.hello)[0] == 403
    assert mirror.post("/v1/hello", stranger, b"junk")[0] == 403
    assert mirror.post("/v1/hello", stranger | {"Content-Length": "50000000"}, b"")[0] == 413
    assert mirror.post("/v1/ship", stranger, whole)[0] == 401
    assert mirror.post("/v1/ship", {}, whole)[0] == 401
    assert mirror.post("/v1/join", stranger, b"junk")[0] == 403
    # Nor does one host speak for another.
    borrowed = neighbour.headers | {"Ratchetlog-Log": host.headers["Ratchetlog-Log"]}
    assert mirror.post("/v1/hello", borrowed, neighbour.hello)[0] == 403
    assert mirror.post("/v1/ship", borrowed, whole)[0] == 401
    assert b"of another log" in mirror.post("/v1/ship", neighbour.headers, whole)[1]

    chance = random.Random(1)
    for _ in range(20):
        at = chance.randrange(len(whole))
        changed = whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
        assert mirror.post("/v1/ship", host.headers, changed)[0] == 400
        with socket.create_connection(("127.0.0.1", mirror.port)) as connection:
            connection.sendall(chance.randbytes(500))
    # Cut short, each has its good signature checked. That must not vouch for a changed one.
    cut = [message[:-1] for message in host.messages]
    junk = shipment_of([b"", b"junk", *cut, *map(with_changed_signature, host.messages)])
    assert end_and_room(mirror.post("/v1/ship", host.headers, junk)[1])[0] == 0
    assert list(mirror.out.glob("*.db")) == []

    assert end_and_room(mirror.post("/v1/ship", host.headers, whole)[1])[0] == len(host.messages)
    assert texts(log, mirror.store_of(log)) == ["one"]


def begin_request(mirror, path, headers, length):
    """Returns the connection, and the status with which the mirror takes or refuses the head."""
    fields = headers | {"Content-Length": length, "Expect": "100-continue"}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    connection = socket.create_connection(("127.0.0.1", mirror.port), PATIENCE)
    connection.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\n".encode())
    return connection, int(connection.recv(4096).split()[1])


def with_compressed_record(hello):
    """The record becomes a Zstandard frame that unpacks to a megabyte of zeros."""

    def after_counted(at):
        return at + 4 + int.from_bytes(hello[at : at + 4])

    begins = after_counted(after_counted(4)) + 8 + 16
    runs = b"".join(((1 << 20) | 2 | (each == 7)).to_bytes(3, "little") + b"\0" for each in range(8))
    block = b"\x01" + struct.pack("<IBI", 0xFD2FB528, 0xA0, 1 << 20) + runs
    return hello[:begins] + struct.pack(">I", len(block)) + block + hello[after_counted(begins) :]


def test_one_host_cannot_use_up_the_room_of_the_others(log, new_log, mirror):
    other = new_log("other")
    greedy, neighbour = record(log), record(other)
    mirror.trust(log)
    mirror.trust(other)
    for each in (greedy, neighbour):
        wait_for(lambda each=each: mirror.post("/v1/hello", each.headers, each.hello)[0] == 200, "the keys")
    empty = shipment_of([])

    with contextlib.ExitStack() as held:

        def begin(path, headers, length):
            connection, status = begin_request(mirror, path, headers, length)
            held.enter_context(connection)
            return status

        assert [begin("/v1/ship", greedy.headers, 100) for _ in range(17)] == [100] * 16 + [503]
        assert mirror.post("/v1/ship", neighbour.headers, empty)[0] == 200

        unknown = {"Authorization": "Bearer " + "5" * 64}
        assert [begin("/v1/hello", greedy.headers | unknown, 4 << 20) for _ in range(2)] == [100, 429]
        assert begin("/v1/hello", neighbour.headers | unknown, 4 << 20) == 100
    wait_for(lambda: mirror.post("/v1/ship", greedy.headers, empty)[0] == 200, "its share to be free")
    assert (
        b"is compressed" in mirror.post("/v1/hello", greedy.headers, with_compressed_record(greedy.hello))[1]
    )

    connection, _ = begin_request(mirror, "/v1/ship", greedy.headers, 96 << 20)
    with connection:
        connection.sendall(bytes((96 << 20) - 1))

        def is_full():
            probe, status = begin_request(mirror, "/v1/ship", greedy.headers, 2)
            probe.close()
            return status == 503

        wait_for(is_full, "its share to be full", pause=0.1)
        assert mirror.post("/v1/ship", neighbour.headers, empty)[0] == 200


def test_asking_for_the_position_does_not_quiet_an_alarm(log, tmp_path):
    host = record(log)
    mirror = ListeningMirror(tmp_path / "mirror", "http", "--grace", "0s", "--max-silence", "1s")
    mirror.trust(log)
    with mirror:

        def is_called_quiet():
            assert mirror.post("/v1/hello", host.headers, host.hello)[0] == 200
            assert mirror.post("/v1/ship", host.headers, shipment_of(host.messages))[0] == 200
            return mirror.metric('alarms{kind="quiet"') == 1

        wait_for(is_called_quiet, "the alarm", pause=0.2)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("https://a.example:1?pin=12", "64 hex digits"),
        ("http://a.example:1?pin=" + "1" * 64, "pin"),
        ("https://a.example:99999", "port"),
        ("https://:8514", "needs the mirror's host and port"),
        ("https://a.example?hold=soon", "hold"),
    ],
)
def test_a_bad_destination_is_named(url, cause):
    assert (
        cause in run("ratchetlogd", "--check-config", "--dir", "x", "--set", f"ship.to={url}", exits=1).stderr
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "give --listen, or --brokers and --topic"),
        (["--listen", "tcp://127.0.0.1:0"], "neither https://HOST:PORT nor"),
        (["--listen", "http://127.0.0.1:0", "--once"], "--once does not go with --listen"),
    ],
)
def test_a_bad_command_line_is_named(tmp_path, options, cause):
    folders = ["--keys", tmp_path, "--out", tmp_path / "out"]
    assert cause in run("ratchetlogctl", "mirror", *folders, *options, exits=1).stderr
