"""What Kafka removes before any daemon has read it is counted, and nothing else is. The broker is real."""

import re
import signal

import pytest

from kafka_rig import PASSWORD, USER
from test_kafka import broker, lines, numbers_in, shared_broker, until, until_read  # noqa: F401


class Topic:
    """One partition of numbered messages, and a group of the same name."""

    def __init__(self, kafka, name):
        self.broker, self.name, self.sent = kafka, name, 0
        kafka.create_topic(name)

    def send(self, count, *options):
        self.broker.send_lines(self.name, lines(range(self.sent, self.sent + count)), *options)
        self.sent += count

    def lose(self, count):
        self.send(count)
        self.broker.expire(self.name)

    def start(self, log, *properties):
        quick = ["group.instance.id=one", "auto.commit.interval.ms=50", *properties]
        return log.start(settings=self.broker.settings(*quick, input_topics=self.name, input_group=self.name))

    def until_committed(self, offset):
        until(lambda: self.broker.committed(self.name, self.name) == offset, f"offset {offset}")

    def read(self, log, *properties, end=None):
        """Runs a daemon to the partition's end, and returns its count of dropped messages."""
        daemon = self.start(log, *properties)
        self.until_committed(end or self.sent)
        dropped = log.status()["dropped"]
        daemon.stop()
        return dropped


@pytest.fixture
def topic(broker, request):  # noqa: F811
    return Topic(broker, re.sub(r"\W", "-", request.node.name))


def gaps(log):
    """Each as its first offset and its count."""
    found = (
        re.search(r"up to (\d+) .* at offset (\d+)", event["message"]) for event in log.events("kafka-gap")
    )
    return [(int(match[2]), int(match[1])) for match in found]


@pytest.mark.parametrize("properties", [[], ["log_level=3"]], ids=["plain", "quiet"])
def test_removed_messages_are_counted(topic, log, properties):
    topic.send(5)
    assert topic.read(log, *properties) == 0
    topic.lose(100)
    topic.send(1)
    assert topic.read(log, *properties) == 100
    assert gaps(log) == [(5, 100)]
    assert "dropped 100 messages" in log.events("dropped")[0]["message"]
    assert numbers_in(log.messages()) == [*range(5), 105]
    assert not log.events("kafka-error")


@pytest.mark.parametrize("lost", [100, 0])
def test_the_bookmark_stands_in_for_expired_offsets(topic, log, lost):
    topic.send(5)
    topic.read(log)
    topic.lose(lost)
    topic.send(1)
    topic.broker.forget_group(topic.name)
    assert topic.read(log) == lost
    assert gaps(log) == [(5, lost)] * bool(lost)
    assert all("another member" in event["message"] for event in log.events("kafka-gap"))
    assert numbers_in(log.messages()) == [*range(5), 5 + lost]


def test_a_gap_that_no_message_follows_is_counted_once(topic, log):
    topic.send(5)
    topic.read(log)
    topic.lose(100)
    daemon = topic.start(log)
    topic.until_committed(105)
    daemon.kill()
    topic.send(1)
    assert topic.read(log) == 0
    assert gaps(log) == [(5, 100)]


def test_a_daemon_that_falls_behind_counts_what_it_missed(topic, log):
    topic.send(5)
    daemon = topic.start(log, "log_level=3")
    until_read(log, 5)
    daemon.process.send_signal(signal.SIGSTOP)
    topic.send(1)  # Answers the fetch that is under way.
    topic.lose(100)
    topic.send(1)
    daemon.process.send_signal(signal.SIGCONT)
    topic.until_committed(107)
    status = log.status()
    assert status["dropped"] > 0
    assert status["dropped"] + status["kafka_input_messages_total"] == 107


def test_what_another_member_has_sealed_is_no_gap(topic, new_log):
    first, second = new_log("first"), new_log("second")
    topic.lose(3)  # Before the group existed.
    topic.send(2)
    assert topic.read(first) == 0
    topic.send(20)
    assert topic.read(second) == 0
    topic.lose(0)
    topic.send(1)
    assert topic.read(first) == 0
    topic.lose(7)
    topic.send(1)
    assert topic.read(second) == 7
    assert (gaps(first), gaps(second)) == ([], [(26, 7)])


def test_the_markers_of_transactions_are_no_gap(topic, log):
    for _ in range(2):
        topic.send(3, "-Xtransactional.id=gaps")
    assert topic.read(log, end=8) == 0
    topic.lose(0)
    topic.send(1)
    assert topic.read(log, end=9) == 0
    assert numbers_in(log.messages()) == list(range(7))
    assert not gaps(log)


def test_what_a_reset_to_the_end_passes_over_is_counted(topic, log):
    topic.send(5)
    topic.read(log)
    topic.lose(10)
    topic.send(10)
    assert topic.read(log, "auto.offset.reset=latest") == 20


def test_a_new_topic_of_the_old_name_can_have_a_gap_too(topic, log):
    topic.send(50)
    topic.read(log)
    topic.broker.delete_topic(topic.name)
    topic = Topic(topic.broker, topic.name)
    topic.lose(10)
    topic.send(2)
    assert topic.read(log) == 10
    assert gaps(log) == [(0, 10)]
    assert numbers_in(log.messages()) == [*range(50), 10, 11]


def test_a_broker_with_another_hosts_certificate_is_refused(topic, log, tmp_path):
    (tmp_path / "password").write_text(PASSWORD)
    secure = ["security.protocol=SASL_SSL", "sasl.mechanism=PLAIN", f"sasl.username={USER}"]
    secure += [f"ssl.ca.location={topic.broker.certificate}", "broker.address.family=v4"]
    topic.send(1)
    settings = {
        **topic.broker.settings(*secure, input_topics=topic.name, input_group=topic.name),
        "kafka.brokers": topic.broker.secure_address.replace("127.0.0.1", "localhost"),
        "kafka.secret_files": f"sasl.password={tmp_path / 'password'}",
    }
    log.start(settings=settings)
    until(
        lambda: (now := log.status())["kafka_input_error"] or now["kafka_input_messages_total"], "an outcome"
    )
    assert "certificate" in (log.status()["kafka_input_error"] or "")
