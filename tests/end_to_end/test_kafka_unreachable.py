"""Kafka settings, and brokers that are not there. None of this needs a real one."""

import socket
import socketserver
import threading
from pathlib import Path

import pytest

from harness import run, wait_for
from kafka_rig import Mirror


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
