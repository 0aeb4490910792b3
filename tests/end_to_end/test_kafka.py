"""Input, output and mirrors, against one real broker that all of pytest's workers share."""

import contextlib
import fcntl
import hashlib
import itertools
import json
import os
import random
import shutil
import subprocess
import threading

import pytest

import kafka_rig
from conftest import unavailable
from harness import PATIENCE, raw, run, wait_for
from kafka_rig import PASSWORD, USER, Broker, Mirror, fleet

QUICK = ["--flush", "100ms", "--grace", "1s"]
STEADY = ["--flush", "100ms", "--grace", "4s"]
# With debug=topic, librdkafka prints this each time that it looks for an offset to commit.
COMMIT_ROUND = "[0]: stored offset"


@contextlib.contextmanager
def locked(path, how):
    with path.open("a") as file:
        fcntl.flock(file, how)
        yield file


@pytest.fixture(scope="module")
def shared_broker(tmp_path_factory):
    """The first worker to need it starts it, and the last to leave ends it."""
    if not kafka_rig.is_installed():
        unavailable("Apache Kafka or kcat is missing; ./dev test gets them")
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "kafka"
    folder.mkdir(exist_ok=True)
    with locked(folder / "members", fcntl.LOCK_SH) as membership:
        with locked(folder / "control", fcntl.LOCK_EX):
            broker = Broker(folder)
        yield broker
        with locked(folder / "control", fcntl.LOCK_EX), contextlib.suppress(BlockingIOError):
            fcntl.flock(membership, fcntl.LOCK_UN)
            fcntl.flock(membership, fcntl.LOCK_EX | fcntl.LOCK_NB)
            broker.kill()


def using(broker, how):
    with locked(broker.folder / "use", how):
        with locked(broker.folder / "control", fcntl.LOCK_EX):
            broker.start()
        yield broker


@pytest.fixture
def broker(shared_broker):
    yield from using(shared_broker, fcntl.LOCK_SH)


@pytest.fixture
def own_broker(shared_broker):
    """For a test that kills it."""
    yield from using(shared_broker, fcntl.LOCK_EX)


@pytest.fixture
def keys(tmp_path):
    (tmp_path / "keys").mkdir()
    return tmp_path / "keys"


def hand_key(log, keys):
    shutil.copy(log.public_key, keys / f"{log.folder.name}.key")


def store_of(log, out, key=None):
    return next(out.glob(f"*-{hashlib.sha256((key or log.public_key).read_bytes()).hexdigest()[:16]}.db"))


def lines(numbers):
    return [f"<13>1 2026-03-04T10:15:02Z web1 app - - - message {number}" for number in numbers]


def numbers_in(entries):
    return [int(entry["message"].removeprefix("message ")) for entry in entries]


def until(probe, what):
    return wait_for(probe, what, pause=0.1)


def until_read(log, count):
    until(lambda: log.status()["kafka_input_messages_total"] >= count, f"{count} messages")


def until_shipped(log):
    log.flush()
    until(lambda: log.status()["kafka_output_waiting"] == 0, "all to be shipped")


def until_mirrored(mirrors, logs):
    seals = sum(log.sql("SELECT max(number) + 1 FROM seals")[0][0] for log in logs)
    until(lambda: sum(mirror.metric("log_seals") for mirror in mirrors) >= seals, "all to be mirrored")


@contextlib.contextmanager
def steady_load(broker, topic):
    """Sends numbered messages until the block ends. The list then holds all that the broker has confirmed."""
    sent, done = [], threading.Event()
    with subprocess.Popen(broker.producer(topic), stdin=subprocess.PIPE) as kcat:

        def send():
            while not done.wait(0.05):
                numbers = range(len(sent), len(sent) + 20)
                kcat.stdin.write("".join(f"{line}\n" for line in lines(numbers)).encode())
                kcat.stdin.flush()
                sent.extend(numbers)

        sender = threading.Thread(target=send)
        sender.start()
        try:
            yield sent
            done.set()
            sender.join()
            kcat.stdin.close()
            assert kcat.wait(PATIENCE) == 0
        finally:
            done.set()
            kcat.kill()
            sender.join()


def test_a_record_says_where_it_came_from_and_a_crash_neither_loses_nor_repeats(broker, new_log):
    broker.create_topic("crash")

    # What was read but never sealed must not be committed, even by a commit that comes after it was read.
    unsealed = new_log("unsealed")
    eager = broker.settings("auto.commit.interval.ms=20", "group.instance.id=one", input_topics="crash")
    watched = broker.settings(
        "auto.commit.interval.ms=20", "group.instance.id=one", "debug=topic", input_topics="crash"
    )
    daemon = unsealed.start(settings={**watched, "batch.max_delay": "1h"})
    unsealed.ctl("import", "-", stdin=b"message -1\n")  # What follows a silence would be sealed at once.
    broker.send_lines("crash", [*lines(range(100)), "<13>" + "x" * 300])
    until_read(unsealed, 101)
    rounds = daemon.output().count(COMMIT_ROUND)
    until(lambda: daemon.output().count(COMMIT_ROUND) >= rounds + 2, "a whole round of committing")
    daemon.kill()

    # This one seals, and dies before it commits.
    log = new_log()
    lazy = broker.settings("auto.commit.interval.ms=3600000", "group.instance.id=one", input_topics="crash")
    daemon = log.start(settings={**lazy, "input.max_message": 200})
    until_read(log, 101)
    log.flush()
    daemon.kill()
    broker.send_lines("crash", lines([100]))
    daemon = log.start(settings=lazy)
    until_read(log, 1)
    daemon.stop()

    entries = log.messages()
    assert [entry["peer"] for entry in entries] == [f"topic=crash partition=0 offset={n}" for n in range(102)]
    assert len(raw(entries.pop(100))) == 200
    assert log.sql("SELECT full_length FROM records WHERE full_length") == [(304,)]
    assert numbers_in(entries) == list(range(101))
    assert {(entry["transport"], entry["host"], entry["app"]) for entry in entries} == {
        ("kafka", "web1", "app")
    }

    # The clean stop has committed it all.
    broker.send_lines("crash", lines([101]))
    unsealed.start(settings=eager)
    until_read(unsealed, 1)
    unsealed.flush()
    assert numbers_in(unsealed.messages()) == [-1, 101]


def test_a_daemon_that_was_fenced_joins_again(broker, new_log):
    broker.create_topic("fenced")
    broker.send_lines("fenced", lines(range(3)))
    settings = broker.settings("group.instance.id=same", input_topics="fenced", input_group="fenced")
    log = new_log()
    log.start(settings=settings)
    until_read(log, 3)
    twin = new_log("twin").start(settings=settings)
    until(lambda: "fenced" in (log.status()["kafka_input_error"] or ""), "the fencing")
    twin.kill()

    broker.send_lines("fenced", lines(range(3, 6)))
    until_read(log, 6)
    log.flush()
    assert numbers_in(log.messages()) == list(range(6))


def test_a_new_topic_of_the_old_name_is_read_whole_and_expiry_is_sealed(broker, log):
    def read_through_daemon(count):
        daemon = log.start(settings=broker.settings(input_topics="anew", input_group="anew"))
        until_read(log, count)
        daemon.stop()

    # The second is longer than the first, and the third is shorter.
    for numbers in (range(10), range(10, 30), range(30, 35)):
        if numbers.start > 0:
            broker.delete_topic("anew")
        broker.create_topic("anew")
        broker.send_lines("anew", lines(numbers))
        read_through_daemon(len(numbers))
    assert numbers_in(log.messages()) == list(range(35))
    assert len(log.events("kafka-rewound")) == 2
    assert not log.events("kafka-gap")

    broker.send_lines("anew", lines(range(35, 40)))
    broker.expire("anew")
    broker.send_lines("anew", lines([40]))
    read_through_daemon(1)
    assert "at offset 5" in log.events("kafka-gap")[0]["message"]


def test_a_daemon_that_joins_takes_over_without_a_duplicate(broker, new_log):
    broker.create_topic("joined", 4)
    logs = [new_log("first"), new_log("second")]
    settings = {**broker.settings(input_topics="joined", input_group="joined"), "batch.max_delay": "1h"}
    with steady_load(broker, "joined") as sent:
        for log in logs:
            log.start(settings=settings)
            until_read(log, 20)
    until(
        lambda: sum(log.status()["kafka_input_messages_total"] for log in logs) >= len(sent), "every message"
    )
    for log in logs:
        assert log.status()["kafka_input_partitions"] == 2
        log.flush()
    assert sorted(number for log in logs for number in numbers_in(log.messages())) == sent


def test_large_batches_reach_a_mirror_through_a_small_limit_junk_and_a_late_key(
    broker, new_log, keys, tmp_path
):
    broker.create_topic("small", max_message=40_000)
    log = new_log("log", "--name", '../../a"b')
    daemon = log.start("tcp", settings=broker.settings(output_topic="small"))
    noise = random.Random(1)
    daemon.send_lines(f"<13>{noise.randbytes(size).hex()}" for size in [30_000] * 4 + [100] * 500)
    log.ctl("rekey")
    daemon.send_lines(["<13>under the second key"])
    until_shipped(log)
    assert "smaller messages" in log.status()["kafka_output_error"]

    shipped = broker.read("small")
    junk = [b"junk", *(message[:-1] + bytes([message[-1] ^ 1]) for message in shipped), *reversed(shipped)]
    for number, message in enumerate(junk):
        (tmp_path / f"junk-{number}").write_bytes(message)
    broker.send_files("small", (tmp_path / f"junk-{number}" for number in range(len(junk))))
    daemon.stop()
    token, secret = log.sql("SELECT token, secret FROM tail")[0]
    assert not any(token in message or secret in message for message in broker.read("small"))

    out = tmp_path / "mirror"
    with Mirror(broker.address, "small", keys, out, *STEADY) as mirror:
        until(lambda: mirror.metric("refused_total", "unknown-key"), "the unknown key to be counted")
        hand_key(log, keys)
        until_mirrored([mirror], [log])
        assert mirror.metric("log_stopped", r'log="../../a\"b"') == 1
        mirror.stop()
        assert "alarm" not in mirror.output()
    assert [path.name[:-20] for path in out.glob("*.db*")] == ["_._.._a_b"]
    assert log.show("--partial", store=store_of(log, out)) == log.show()


def test_a_gap_and_a_silent_host_raise_alarms_and_reship_fills_the_gap(broker, new_log, keys, tmp_path):
    broker.create_topic("alarms")
    log = new_log("log", "--name", "web1")
    hand_key(log, keys)
    settings = {**broker.settings(output_topic="alarms"), "key.interval": "1s"}
    daemon = log.start("tcp", settings=settings)
    daemon.send_lines(lines(range(10)))
    until_shipped(log)
    broker.expire("alarms")

    out = tmp_path / "mirror"
    with Mirror(broker.address, "alarms", keys, out, *QUICK) as mirror:
        until(lambda: mirror.metric("alarm", 'kind="gap"'), "the gap's alarm")
        assert "reship --from 0" in mirror.output()
        daemon.kill()
        until(lambda: mirror.metric("alarm", 'kind="quiet"'), "the alarm for silence")
        assert "a closing seal was due by" in mirror.output()
        mirror.stop()
    with Mirror(broker.address, "alarms", keys, out, *QUICK, "--once") as mirror:
        assert mirror.process.wait(PATIENCE) == 1
        assert "alarm: gap: web1-" in mirror.output()
        assert "alarm: quiet: web1-" in mirror.output()

    daemon = log.start(settings=settings)
    log.ctl("reship")
    until_shipped(log)
    daemon.stop()
    with Mirror(broker.address, "alarms", keys, out, *QUICK, "--once") as mirror:
        mirror.wait()
    assert log.show("--partial", store=store_of(log, out)) == log.show()


def test_pruning_waits_for_the_broker_and_the_mirror_keeps_what_is_pruned(broker, new_log, keys, tmp_path):
    log = new_log("log", "--min-retention", "1s")
    hand_key(log, keys)
    settings = {**broker.settings(output_topic="pruned"), "store.retention": "1s"}

    def is_pruned():
        log.evolve()
        log.ctl("prune", exits=None)
        return not log.messages()

    def is_held_back():
        log.evolve()
        return "has not been sent off the host yet" in log.ctl("prune", exits=None).stderr

    # There is no such topic yet.
    daemon = log.start("tcp", settings=settings)
    daemon.send_lines(lines(range(10)))
    log.flush()
    until(is_held_back, "pruning to wait for the broker")
    assert numbers_in(log.messages()) == list(range(10))
    broker.create_topic("pruned")
    until(is_pruned, "the prune")
    until_shipped(log)
    daemon.stop()

    with Mirror(broker.address, "pruned", keys, tmp_path / "mirror", "--once") as mirror:
        mirror.wait()
    store = store_of(log, mirror.out)
    assert log.verify("--partial", store=store)["prunes"]
    assert numbers_in(log.messages("--partial", store=store)) == list(range(10))


def test_tls_and_sasl_work_and_the_password_shows_nowhere(broker, new_log, keys, tmp_path):
    broker.create_topic("secure-in")
    broker.create_topic("secure-out")
    broker.send_lines("secure-in", lines(range(3)))
    secure = [
        "security.protocol=SASL_SSL",
        "sasl.mechanism=PLAIN",
        f"sasl.username={USER}",
        "debug=conf,security",
    ]
    secure += [f"ssl.ca.location={broker.certificate}"]
    password = tmp_path / "password"
    settings = {
        **broker.settings(*secure, input_topics="secure-in", input_group="secure", output_topic="secure-out"),
        "kafka.brokers": broker.secure_address,
        "kafka.secret_files": f"sasl.password={password}",
    }
    log = new_log()
    hand_key(log, keys)

    password.write_text(f"not {PASSWORD}\n")
    daemon = log.start(settings=settings)
    until(lambda: "Authentication failed" in (log.status()["kafka_input_error"] or ""), "the refusal")
    assert log.status()["kafka_output_shipped"] == 0
    said = log.ctl("status").stdout
    daemon.stop()

    password.write_text(f"{PASSWORD}\r\n", encoding="utf-16")
    daemon = log.start(settings=settings)
    until_read(log, 3)
    until_shipped(log)
    daemon.stop()

    options = [f"--secret-file=sasl.password={password}", *(f"--property={each}" for each in secure)]
    with Mirror(broker.secure_address, "secure-out", keys, tmp_path / "mirror", *options, "--once") as mirror:
        mirror.wait()
    assert numbers_in(log.messages("--partial", store=store_of(log, mirror.out))) == [0, 1, 2]
    said += mirror.output() + json.dumps(log.show()) + "".join(daemon.output() for daemon in log.daemons)
    assert "sasl.password" in said
    assert PASSWORD not in said


def test_mirrors_that_share_a_folder_hand_over_without_reading_again(broker, new_log, keys, tmp_path):
    broker.create_topic("one-folder", 2)
    logs = [new_log(name, "--name", name) for name in ("a", "b", "c")]
    for log in logs:
        hand_key(log, keys)
        log.start("tcp", settings=broker.settings(output_topic="one-folder"))
    out = tmp_path / "mirror"
    with Mirror(broker.address, "one-folder", keys, out, *STEADY) as first:
        until_mirrored([first], logs)
        with Mirror(broker.address, "one-folder", keys, out, *STEADY) as second:
            until(lambda: second.metric("read_until_timestamp_seconds"), "the second mirror's share")
            for log in logs:
                log.daemons[0].send_lines(lines(range(5)))
                log.daemons[0].stop()
            first.stop()
            until_mirrored([second], logs)
            assert second.metric("refused_total") == 0
            assert "alarm" not in first.output() + second.output()
    assert {name: line["records"] for name, line in fleet(keys, out).items()} == {
        log.folder.name: log.verify()["records"] for log in logs
    }


@pytest.mark.repetitive
def test_a_fleet_survives_losing_a_daemon_a_mirror_the_broker_and_a_host(own_broker, new_log, keys, tmp_path):
    broker = own_broker
    broker.create_topic("syslog", 6)
    broker.create_topic("sealed", 4)
    logs = [new_log(name, "--name", name) for name in ("sealer1", "sealer2", "sealer3")]
    settings = broker.settings(input_topics="syslog", input_group="fleet", output_topic="sealed")
    settings["key.interval"] = "2s"

    def until_each_reads(readers):
        def have_all_partitions():
            shares = [log.status()["kafka_input_partitions"] for log in readers]
            return shares == [6 // len(readers)] * len(readers)

        until(have_all_partitions, "the group to settle")
        for log, before in [(log, log.status()["kafka_input_messages_total"]) for log in readers]:
            until_read(log, before + 100)

    with contextlib.ExitStack() as running:
        for log in logs:
            hand_key(log, keys)
            log.start(settings=settings)
        # One group, but a folder each: the survivor must make up for all that the other had.
        mirrors = [
            running.enter_context(Mirror(broker.address, "sealed", keys, tmp_path / name, "--flush", "200ms"))
            for name in ("mirror1", "mirror2")
        ]
        with steady_load(broker, "syslog") as sent:
            until_each_reads(logs)
            until(
                lambda: all(mirror.metric("read_until_timestamp_seconds") for mirror in mirrors),
                "both mirrors",
            )
            victim = until(
                lambda: next((each for each in mirrors if each.metric("seals_total")), None), "a seal"
            )
            (survivor,) = (mirror for mirror in mirrors if mirror is not victim)
            logs[0].daemons[0].kill()
            victim.kill()
            until_each_reads(logs[1:])

            broker.kill()
            logs[0].start(settings=settings)
            broker.start()
            until_each_reads(logs)

        def all_are_sealed():
            return {number for log in logs for number in numbers_in(log.messages())} == set(sent)

        wait_for(all_are_sealed, "every message", pause=1)
        for log in logs:
            until_shipped(log)
            log.daemons[-1].stop()
        until_mirrored([survivor], logs)
        survivor.stop()
        revived = running.enter_context(Mirror(broker.address, "sealed", keys, victim.out, "--once"))
        revived.wait()
        assert "alarm" not in victim.output() + survivor.output() + revived.output()

    records = {log.folder.name: ("intact", log.verify()["records"]) for log in logs}
    for mirror in mirrors:
        found = fleet(keys, mirror.out)
        assert {name: (line["verdict"], line["records"]) for name, line in found.items()} == records

    # No log holds a message twice, and one that two logs hold is known by its offset.
    mirrored = [log.messages("--partial", store=store_of(log, survivor.out)) for log in logs]
    assert all(len({entry["peer"] for entry in entries}) == len(entries) for entries in mirrored)
    by_offset = {entry["peer"]: entry for entry in itertools.chain(*mirrored)}
    assert sorted(numbers_in(by_offset.values())) == sent

    history = logs[0].show()
    shutil.rmtree(logs[0].folder)
    key = keys / "sealer1.key"
    store = store_of(logs[0], survivor.out, key)
    shown = run("ratchetlog", "show", store, "--key", key, "--partial", "--output", "json").stdout
    assert [json.loads(line) for line in shown.splitlines()] == history
