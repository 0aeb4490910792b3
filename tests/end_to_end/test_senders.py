"""Real senders, configured as docs/guides/senders.md says."""

import contextlib
import logging
import logging.handlers
import os
import socket

import pytest

import manual
import senders
from harness import PATIENCE, run, wait_for


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return senders.issue_usual(tmp_path_factory.mktemp("certificates"))


def recipe(heading, port, certificates=None):
    """What the manual says to paste. rsyslog's actions all need its template."""
    template = manual.example("docs/guides/senders.md", "template(name=") if "rsyslog" in heading else ""
    return template + senders.from_manual(heading, port, certificates)


def stored_count(log):
    return log.sql(
        "SELECT count(DISTINCT message) FROM entries WHERE app = 'myapp' AND message LIKE '%line %'"
    )[0][0]


@pytest.mark.parametrize(
    ("heading", "scheme", "change"),
    [
        ("rsyslog over UDP", "udp", None),
        ("rsyslog over TCP", "tcp", None),
        ("rsyslog over TCP", "tcp", ("octet-counted", "traditional")),
        ("rsyslog over TLS", "tls", None),
        ("rsyslog over TLS", "tls", ("ossl", "gtls")),
        ("rsyslog over RELP", "relp", None),
        ("rsyslog over RELP and TLS", "relp+tls", None),
        ("rsyslog over RELP and TLS", "relp+tls", ("openssl", "gnutls")),
        ("syslog-ng over UDP", "udp", None),
        ("syslog-ng over TCP", "tcp", None),
        ("syslog-ng over TLS", "tls", None),
    ],
)
def test_a_syslog_daemon_forwards_every_line(log, peer, tmp_path, certificates, heading, scheme, change):
    rule = f"ca={certificates}/ca.crt&names=*.example.org"
    daemon = log.start(senders.tls_url(scheme, certificates, rule) if "tls" in scheme else scheme)
    forwarding = recipe(heading, daemon.address(scheme)[1], certificates)
    if change:
        assert change[0] in forwarding
        forwarding = forwarding.replace(*change)
    program, start = (
        ("rsyslogd", senders.rsyslog) if "rsyslog" in heading else ("syslog-ng", senders.syslog_ng)
    )

    lines = [f"line {number} of Zoë's" for number in range(100)]
    with start(peer(program), tmp_path, forwarding) as relay:
        relay.log(lines)
        wait_for(lambda: stored_count(log) == len(lines), "every line")

    entries = log.messages()
    assert [entry["message"] for entry in entries] == lines
    fields = {
        tuple(e[key] for key in ("transport", "host", "app", "procid", "facility", "severity"))
        for e in entries
    }
    assert fields == {(scheme.removesuffix("+tls"), "web1", "myapp", "77", 4, 6)}
    if "tls" in scheme:
        identity = f" name=web1.example.org fingerprint={senders.fingerprint(certificates / 'sender.crt')}"
        assert all(entry["peer"].endswith(identity) for entry in entries)


def test_a_collector_that_is_set_up_as_its_guide_says_knows_its_sender(log, peer, tmp_path):
    for line in manual.example("docs/guides/collector.md", "make-cert").splitlines():
        run(*(tmp_path / word if word.endswith((".crt", ".key")) else word for word in line.split()))
    (tmp_path / "ca.crt").write_bytes((tmp_path / "collector.crt").read_bytes())
    fingerprint = senders.fingerprint(tmp_path / "sender.crt")
    daemon = log.start(senders.tls_url("relp+tls", tmp_path, f"fingerprints={fingerprint}"))
    forwarding = recipe("rsyslog over RELP and TLS", daemon.address("relp+tls")[1], tmp_path)
    with senders.rsyslog(peer("rsyslogd"), tmp_path, forwarding) as relay:
        relay.log(["hello"])
        [entry] = wait_for(log.messages, "the message")
    assert entry["peer"].endswith(f" name=web1.example.org fingerprint={fingerprint}")


@pytest.mark.parametrize("scheme", ["relp", "tcp", "udp"])
def test_an_rsyslog_relay_keeps_the_first_senders_address_and_text(log, peer, tmp_path, scheme):
    daemon = log.start(scheme)
    port_file, config = tmp_path / "in", tmp_path / "rsyslog.conf"
    config.write_text(f"""
        global(workDirectory="{tmp_path}" processInternalMessages="on")
        module(load="imtcp")
        input(type="imtcp" address="127.0.0.1" port="0" listenPortFileName="{port_file}")
        if $inputname != "imtcp" then stop
        {recipe(f"rsyslog over {scheme.upper()}", daemon.address(scheme)[1])}
    """)
    bsd, modern = "<38>Mar  4 14:00:00 fw1 sshd[7]:", "<38>1 2026-03-04T14:00:00Z fw1 sshd 7 -"
    origin = {"origin": {"ip": "127.0.0.7"}}
    cases = [
        (f"{bsd} Failed password for Zoë", "Failed password for Zoë", origin),
        (f"{bsd}Failed without a space", "Failed without a space", origin),
        (f"{bsd}   indented", "  indented", origin),
        (f"{modern} - Failed publickey", "Failed publickey", origin),
        (f'{modern} [a b="c"]  indented', " indented", origin | {"a": {"b": "c"}}),
        (f'{modern} [origin ip="10.0.0.1"] far', "far", {"origin": {"ip": ["127.0.0.7", "10.0.0.1"]}}),
    ]

    with senders.running([peer("rsyslogd"), "-n", "-i", tmp_path / "pid", "-f", config], tmp_path):
        relay = ("127.0.0.1", int(wait_for(port_file.read_text, "the relay's port")))

        def connect():
            with contextlib.suppress(ConnectionRefusedError):  # It names the port before it listens.
                return socket.create_connection(relay, PATIENCE, source_address=("127.0.0.7", 0))

        with wait_for(connect, "the relay to listen") as sender:
            sender.sendall("".join(f"{line}\n" for line, _, _ in cases).encode())
        wait_for(lambda: len(log.messages()) == len(cases), "every line")

    entries = log.messages()
    assert [(entry["message"], entry["sd"]) for entry in entries] == [case[1:] for case in cases]
    assert {(entry["host"], entry["peer"].partition(":")[0]) for entry in entries} == {("fw1", "127.0.0.1")}
    assert len(log.messages("-g", "^Failed")) == 3


def test_over_relp_every_line_survives_repeated_kills(log, peer, tmp_path):
    daemon = log.start("relp")
    url, port = daemon.url("relp"), daemon.address("relp")[1]
    lines = [f"line {number}" for number in range(12_000)]
    with senders.rsyslog(peer("rsyslogd"), tmp_path, recipe("rsyslog over RELP", port)) as relay:
        for start in range(0, len(lines), 3000):
            relay.log(lines[start : start + 1500])
            wait_for(lambda start=start: stored_count(log) > start, "the sender to be under way")
            relay.log(lines[start + 1500 : start + 2900])
            daemon.kill()
            daemon = log.start(url)
            relay.log(lines[start + 2900 : start + 3000])

        def all_arrived():
            relay.log(["tick"])  # librelp notices a lost connection only when it next sends.
            return stored_count(log) == len(lines)

        wait_for(all_arrived, "every line")

    daemon.stop()
    assert {entry["message"] for entry in log.messages()} - {"tick"} == set(lines)
    assert log.verify()["verdict"] == "intact"


def test_logger_is_known_by_its_credentials(log, daemon):
    run("logger", "--socket", daemon.socket_path(), "--id", "--tag", "myapp", "hello")
    log.flush()
    [entry] = log.messages()
    assert (entry["app"], entry["message"]) == ("myapp", "hello")
    assert entry["peer"] == f"pid={entry['procid']} uid={os.getuid()} gid={os.getgid()}"


@pytest.mark.parametrize("scheme", ["udp", "tcp", "unix"])
def test_pythons_handler(log, daemon, scheme):
    address = daemon.socket_path() if scheme == "unix" else daemon.address(scheme)
    handler = logging.handlers.SysLogHandler(
        address, socktype=socket.SOCK_STREAM if scheme == "tcp" else None
    )
    handler.ident = "myapp: "
    texts = ["first", "second" if scheme == "tcp" else "Traceback:\n  second"]
    for text in texts:
        handler.emit(logging.makeLogRecord({"msg": text, "levelname": "ERROR"}))
    log.flush()
    handler.close()
    assert [(e["app"], e["severity"], e["message"]) for e in log.messages()] == [
        ("myapp", 3, t) for t in texts
    ]
