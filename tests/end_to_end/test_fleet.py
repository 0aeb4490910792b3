"""`ratchetlog fleet`, and the Kafka settings, none of which needs a broker."""

import shutil
import socket
import socketserver
import threading
from pathlib import Path

import pytest

from harness import run, wait_for
from kafka_rig import Mirror, fleet


@pytest.fixture
def hosts(new_log, tmp_path):
    """Three logs, with their keys in tmp_path/keys and a snapshot of each in tmp_path/stores."""
    logs = [new_log(name, "--name", name) for name in ("db1", "web1", "web2")]
    for folder in ("keys", "stores"):
        (tmp_path / folder).mkdir()
    for log in logs:
        log.ctl("import", "-", stdin=b"one\ntwo\n")
        log.snapshot(f"stores/{log.folder.name}.db")
        shutil.copy(log.public_key, tmp_path / "keys" / f"{log.folder.name}.key")
    return logs


@pytest.fixture
def nobody():
    """An address on loopback that refuses connections."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unheard.getsockname()[1]}"


@pytest.fixture
def curt():
    """An address on loopback that hangs up at the first request, as a broker that expects TLS does."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), lambda peer, *_: peer.recv(4096)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def verdicts(folder, *arguments, exits):
    found = fleet(folder / "keys", folder / "stores", *arguments, exits=exits)
    return {name: line["verdict"] for name, line in found.items()}


def test_each_host_gets_a_line_and_the_worst_sets_the_exit_code(hosts, tmp_path):
    stores = tmp_path / "stores"
    done = run("ratchetlog", "fleet", stores, "--keys", tmp_path / "keys", "--complete")
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [
        ["intact", log.folder.name] for log in hosts
    ]
    assert done.stderr == "ratchetlog: 3 intact\n"
    assert set(verdicts(tmp_path, "--compromised-at=-1h", exits=3).values()) == {"exposed"}
    assert set(verdicts(tmp_path, "--not-before=2999-01-01T00:00:00Z", exits=1).values()) == {"tampered"}

    (stores / "junk\x1b[2J.db").write_text("not a store" * 100)
    assert verdicts(tmp_path, "--compromised-at=-1h", exits=2)["junk\x1b[2J.db"] == "unchecked"
    assert "\x1b" not in run("ratchetlog", "fleet", stores, "--keys", tmp_path / "keys", exits=2).stdout

    hosts[1].sql(
        "UPDATE records SET raw = CAST('owt' AS BLOB) WHERE raw = ?", b"two", store=stores / "web1.db"
    )
    for jobs in (1, 4):
        found = verdicts(tmp_path, "--jobs", jobs, exits=1)
        assert [found[log.folder.name] for log in hosts] == ["intact", "tampered", "intact"]


def test_no_store_can_vanish_or_stand_in_for_another(hosts, new_log, tmp_path):
    stores = tmp_path / "stores"
    shutil.copy(stores / "web1.db", stores / "web2.db")
    assert verdicts(tmp_path, exits=1) == {"db1": "intact", "web1": "intact", "web2": "missing"}

    (stores / "web2.db").unlink()
    new_log("impostor", "--name", "web2").snapshot("stores/web2.db")
    done = run("ratchetlog", "fleet", stores, "--keys", tmp_path / "keys", exits=1)
    assert sorted(line.split()[0] for line in done.stdout.splitlines() if " web2 " in line) == [
        "missing",
        "unchecked",
    ]


def test_whole_state_folders_serve_as_keys_and_stores(hosts, tmp_path):
    assert {line["verdict"] for line in fleet(tmp_path, tmp_path, "--complete").values()} == {"intact"}


def test_a_folder_without_keys_is_an_error(tmp_path):
    assert "holds no public key" in run("ratchetlog", "fleet", tmp_path, "--keys", tmp_path, exits=2).stderr
    assert "No such file" in run("ratchetlog", "fleet", tmp_path, "--keys", tmp_path / "no", exits=2).stderr


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("kafka.brokers=[]", "but not kafka.brokers"),
        ("kafka.brokers=me:hunter2@127.0.0.1:1", "HOST:PORT"),
        ("kafka.input.topics=sealed", "would seal its own seals"),
        ("kafka.input.topics=a b", "is not a topic's name"),
        ("kafka.input.timezone=Mars/Olympus", "kafka.input.timezone"),
        ("kafka.properties=sasl.password=hunter2", "is a secret"),
        ("kafka.properties=sasl.pasword=hunter2", "No such configuration property"),
        ("kafka.properties=hunter2", "NAME=VALUE"),
        ("kafka.properties=acks=0", "ratchetlog sets it"),
        ("kafka.secret_files=sasl.password=hunter2", "No such file"),
    ],
)
def test_bad_kafka_settings_stop_the_start_and_quote_no_secret(log, nobody, setting, cause):
    sets = [f"--set=kafka.brokers={nobody}", "--set=kafka.output.topic=sealed", f"--set={setting}"]
    done = run("ratchetlogd", "--dir", log.folder, *sets, exits=1)
    assert cause in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


def test_a_dead_broker_delays_neither_sealing_nor_the_stop(log, nobody):
    settings = {"kafka.brokers": nobody, "kafka.input.topics": "syslog", "kafka.output.topic": "sealed"}
    daemon = log.start("tcp", settings=settings)
    daemon.send_lines(["<13>hello"])
    log.flush()
    assert log.status()["kafka_output_waiting"] > 0
    daemon.stop()
    assert "have not reached Kafka" in daemon.output()
    assert "Connection refused" in log.events("kafka-error")[0]["message"]
    assert log.verify()["verdict"] == "intact"


def test_a_broker_that_hangs_up_is_reported_by_daemon_and_mirror(log, curt, tmp_path):
    log.start(settings={"kafka.brokers": curt, "kafka.input.topics": "in", "kafka.output.topic": "out"})
    for key in ("kafka_input_error", "kafka_output_error"):
        assert "security.protocol" in wait_for(lambda key=key: log.status()[key], key)
    with Mirror(curt, "out", tmp_path, tmp_path / "mirror") as mirror:
        wait_for(lambda: "security.protocol" in mirror.output(), "the mirror's complaint")


def test_a_daemon_without_kafka_does_not_load_its_library(log, daemon):
    assert "this daemon ships nothing" in log.ctl("reship", exits=1).stderr
    maps = Path(f"/proc/{daemon.process.pid}/maps")
    try:
        assert "librdkafka" not in maps.read_text()
    except PermissionError:
        assert "librdkafka" not in run("ldd", daemon.process.args[0]).stdout
