"""Real senders of HTTP, and a real proxy: the OpenTelemetry Collector, systemd, syslog-ng and HAProxy."""

import contextlib
import http.client
import re
import socket
import subprocess

import pytest

import manual
from collector import hec_exporter, otlp_exporter
from harness import PATIENCE, raw, run, wait_for
from journals import exported
from posting import ANY_HTTP, JSON, any_value, key_values, otlp_json
from senders import issue_usual, syslog_ng, tls_url

TOKEN = "a-token"
ATTRIBUTES = {"user": "ann", "tries": -3, "ok": True, "share": 0.5, "path": [1, "two"]}


@pytest.fixture
def guarded(log, tmp_path):
    (tmp_path / "tokens").write_text(TOKEN)
    return log.start(f"{ANY_HTTP}?tokens={tmp_path}/tokens")


@pytest.mark.parametrize("kind", ["proto", "json", "hec"])
def test_the_collector(log, guarded, otel_collector, tmp_path, kind):
    url, headers = guarded.url("http"), {"Authorization": f"Bearer {TOKEN}"}
    exporter = (
        hec_exporter(url, TOKEN) if kind == "hec" else otlp_exporter(url, encoding=kind, headers=headers)
    )
    records = [
        {
            "timeUnixNano": "1772632800123000000",
            "severityNumber": 17,
            "severityText": "ERROR",
            "body": any_value(f'entry "{number}"\nand more'),
            "attributes": key_values(ATTRIBUTES),
        }
        for number in range(3)
    ]
    with (
        otel_collector(tmp_path / "collector", "otlp", exporter) as port,
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as client,
    ):
        client.request(
            "POST", "/v1/logs", otlp_json(records, {"host.name": "web1", "service.name": "shop"}), JSON
        )
        assert client.getresponse().status == 200

    entries = log.messages()
    assert [entry["message"] for entry in entries] == [f'entry "{number}"\nand more' for number in range(3)]
    for entry in entries:
        assert (entry["host"], entry["app"], entry["severity"]) == ("web1", "shop", 3)
        assert entry["event_time"] == "2026-03-04T14:00:00.123000Z"
        assert ATTRIBUTES.items() <= entry["sd"]["fields" if kind == "hec" else "attributes"].items()


def test_systemd_journal_upload_with_a_client_certificate(log, peer, tmp_path):
    folder = issue_usual(tmp_path)
    daemon = log.start(tls_url("https", folder, f"ca={folder}/ca.crt"))
    messages = [b"entry %d" % number for number in range(500)] + [b"two\nlines \xff" + b"x" * 40_000]
    entries = [
        exported(number, ("MESSAGE", text), ("_HOSTNAME", b"web1"), ("SYSLOG_IDENTIFIER", b"sshd"))
        for number, text in enumerate(messages)
    ]
    run(peer("systemd-journal-remote"), "--output", folder / "a.journal", "-", stdin=b"".join(entries))
    keys = [f"--key={folder}/sender.key", f"--cert={folder}/sender.crt", f"--trust={folder}/ca.crt"]
    source = [f"--file={folder}/a.journal", "--follow=no"]
    run("env", "no_proxy=*", peer("systemd-journal-upload"), f"--url={daemon.url('https')}", *keys, *source)
    daemon.kill()

    sealed = log.messages()
    assert all(text in raw(entry) for text, entry in zip(messages, sealed, strict=True))
    assert {(entry["host"], entry["app"]) for entry in sealed} == {("web1", "sshd")}
    assert len(log.messages("--field", "SYSLOG_IDENTIFIER=sshd")) == len(messages)


def test_syslog_ng_as_the_manual_has_it(log, guarded, peer, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    text = manual.example("docs/guides/http.md", "destination d_ratchetlog")
    text = text.replace("https://logs.example.org:4318", guarded.url("http")).replace("TOKEN", TOKEN)
    with syslog_ng(peer("syslog-ng"), tmp_path, re.sub(r"tls\(.*\)", "", text)) as relay:
        relay.log(f"message {number}" for number in range(20))
        entries = wait_for(lambda: len(found := log.messages()) >= 20 and found, "syslog-ng's messages")
    assert [entry["message"] for entry in entries] == [f"message {number}" for number in range(20)]
    assert (entries[0]["host"], entries[0]["app"], entries[0]["severity"]) == ("web1", "myapp", 6)


@pytest.mark.parametrize(
    ("version", "scheme"), [("send-proxy", "tcp"), ("send-proxy-v2 proxy-v2-options crc32c", "tls")]
)
def test_haproxy_names_its_client(log, peer, tmp_path, version, scheme):
    rule = "proxy=127.0.0.1&allow=127.0.0.9"
    uses_tls = scheme == "tls"
    daemon = log.start(
        tls_url("tls", issue_usual(tmp_path), rule) if uses_tls else f"tcp://127.0.0.1:0?{rule}"
    )
    with socket.create_server(("127.0.0.1", 0)) as front:
        (tmp_path / "haproxy.cfg").write_text(f"""
            listen logs
              bind fd@{front.fileno()}
              timeout connect 2m
              timeout client 2m
              timeout server 2m
              server daemon 127.0.0.1:{daemon.address(scheme)[1]} {version} {"ssl verify none" * uses_tls}
""")
        command = [peer("haproxy"), "-db", "-n", "10", "-f", tmp_path / "haproxy.cfg"]
        with subprocess.Popen(command, pass_fds=[front.fileno()]) as proxy:
            try:
                with socket.create_connection(front.getsockname(), PATIENCE, ("127.0.0.9", 0)) as sender:
                    sender.sendall(b"hello\n")
                    [entry] = wait_for(log.messages, "the message")
                    assert entry["peer"] == f"127.0.0.9:{sender.getsockname()[1]} proxy=127.0.0.1"
            finally:
                proxy.kill()
    assert raw(entry) == b"hello"
