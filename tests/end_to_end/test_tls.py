"""Who may send over TLS, and what a reload changes."""

import contextlib
import signal
import socket
import ssl

import pytest

from harness import PATIENCE, run, wait_for
from senders import fingerprint, issue, issue_usual, tls_url


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = issue_usual(tmp_path_factory.mktemp("pki"))
    issue(folder, "elsewhere", "web1.example.org", ca="ca", alternative="DNS:web1.example.net")
    issue(folder, "common-name", "db.example.org", ca="ca")
    issue(folder, "impostor", "web1.example.org", alternative="DNS:web1.example.org")
    return folder


def connect(daemon, trusted, identity=None, version=ssl.TLSVersion.TLSv1_3, ciphers="DEFAULT"):
    context = ssl.create_default_context(cafile=trusted)
    context.maximum_version = version
    context.set_ciphers(ciphers)
    if identity:
        context.load_cert_chain(f"{identity}.crt", f"{identity}.key")
    connection = socket.create_connection(daemon.address("tls"), timeout=PATIENCE)
    return context.wrap_socket(connection, server_hostname="logs.example.org", suppress_ragged_eofs=False)


def send(daemon, pki, identity, text, version=ssl.TLSVersion.TLSv1_3):
    """Whether the daemon ended with close_notify, rather than with an alert."""
    try:
        with connect(daemon, pki / "ca.crt", identity and pki / identity, version) as connection:
            connection.sendall(f"{len(text) + 4} <13>{text}".encode())
            socket.socket.shutdown(connection, socket.SHUT_WR)
            assert connection.recv(1) == b""
    except ssl.SSLError as error:
        if "ALERT" not in error.reason:
            raise
        return False
    return True


@pytest.mark.parametrize(
    ("rule", "accepted"),
    [
        ("", {None, "sender", "elsewhere", "common-name", "impostor"}),
        ("ca={ca}", {"sender", "elsewhere", "common-name"}),
        ("ca={ca}&names=*.example.org", {"sender", "common-name"}),
        ("fingerprints={sha256}", {"impostor"}),
        ("ca={ca}&names=DB.example.org&fingerprints={sha1}", {"common-name", "impostor"}),
    ],
)
def test_only_authorised_senders_get_in(log, pki, rule, accepted):
    pins = {digest: fingerprint(pki / "impostor.crt", digest) for digest in ("sha1", "sha256")}
    daemon = log.start(tls_url("tls", pki, rule.format(ca=pki / "ca.crt", **pins)))
    for identity in (None, "sender", "elsewhere", "common-name", "impostor"):
        for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
            assert send(daemon, pki, identity, str(identity), version) == (identity in accepted), identity
    daemon.stop()
    assert sorted(entry["message"] for entry in log.messages()) == sorted(2 * list(map(str, accepted)))
    assert len(log.events("sender-refused")) == (1 if rule else 0)


@pytest.mark.parametrize(
    ("rule", "name"),
    [("", "www.example.net"), ("&names=WEB1.example.org", "web1.example.org"), ("&names=*.lan", "web1.lan")],
)
def test_a_sender_is_sealed_under_the_name_that_admitted_it(log, pki, rule, name):
    issue(pki, "many", "many", ca="ca", alternative="DNS:www.example.net,DNS:web1.example.org,DNS:web1.lan")
    daemon = log.start(tls_url("tls", pki, f"ca={pki}/ca.crt{rule}"))
    assert send(daemon, pki, "many", "hello")
    log.flush()
    assert [entry["peer"].split()[1] for entry in log.messages()] == [f"name={name}"]


@pytest.mark.parametrize("usage", ["serverAuth", "clientAuth"])
def test_a_certificate_is_valid_whatever_it_was_issued_for(log, pki, tmp_path, usage):
    def issue_for_usage(stem, ca):
        options = ["req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=web1"]
        options += ["-addext", "basicConstraints=CA:FALSE", "-addext", f"extendedKeyUsage={usage}"]
        options += ["-CA", f"{ca}.crt", "-CAkey", f"{ca}.key"]
        run("openssl", *options, "-keyout", f"{stem}.key", "-out", f"{stem}.crt")
        return stem

    daemon = log.start(tls_url("tls", pki, f"ca={pki}/ca.crt"))
    assert not send(daemon, pki, issue_for_usage(tmp_path / "other", pki / "impostor"), "another CA's")
    with connect(daemon, pki / "ca.crt", issue_for_usage(tmp_path / "web1", pki / "ca")) as connection:
        connection.sendall(b"before\n")
        wait_for(log.messages, "the first message")
        log.ctl("reload")
        connection.sendall(b"after\n")
        log.flush()
        assert log.status()["connections"] == 1
    assert [entry["message"] for entry in log.messages()] == ["before", "after"]


def test_a_made_certificate_serves_both_ends(log, tmp_path):
    files = ("--cert", tmp_path / "collector.crt", "--key", tmp_path / "collector.key")
    made = run("ratchetlogctl", "make-cert", "--name", "logs.example.org", *files)
    pin = fingerprint(tmp_path / "collector.crt")
    assert pin in made.stdout
    assert (tmp_path / "collector.key").stat().st_mode & 0o077 == 0

    daemon = log.start(tls_url("tls", tmp_path, f"fingerprints={pin}"))
    required = (ssl.TLSVersion.TLSv1_2, "ECDHE-RSA-AES128-GCM-SHA256")
    text = "x" * 50_000  # Spans several TLS records.
    with connect(daemon, tmp_path / "collector.crt", tmp_path / "collector", *required) as connection:
        connection.sendall(f"{len(text) + 4} <13>{text}".encode())
        port = connection.getsockname()[1]
        connection.unwrap()
    log.flush()
    [entry] = log.messages()
    assert (entry["message"], entry["peer"]) == (
        text,
        f"127.0.0.1:{port} name=logs.example.org fingerprint={pin}",
    )


def test_a_sender_that_writes_and_leaves_loses_nothing_to_a_stop(log, pki):
    daemon = log.start(tls_url("tls", pki))
    with connect(daemon, pki / "ca.crt") as leaving, connect(daemon, pki / "ca.crt") as staying:
        leaving.sendall((b"x" * 999 + b"\n") * 1000)
        leaving.close()
        daemon.stop()
        assert staying.recv(1) == b""  # A close_notify: a bare end would raise.
    assert len(log.messages()) == 1000


def test_plain_text_and_silence_are_turned_away_with_a_reason(log, pki):
    daemon = log.start(tls_url("tls", pki), settings={"input.handshake_timeout": "200ms"})
    for opening in (b"<13>this is not TLS\n", b"", b"\x16\x03\x01"):
        with socket.create_connection(daemon.address("tls"), timeout=PATIENCE) as connection:
            connection.sendall(opening)
            with contextlib.suppress(ConnectionResetError):
                while connection.recv(100):
                    pass
    daemon.stop()
    assert log.messages() == []
    reasons = [event["message"].partition(": ")[2] for event in log.events("sender-refused")]
    assert reasons == ["TLS failed: the sender does not speak TLS", "handshake too slow"]


def test_a_key_that_does_not_fit_is_named(log, pki):
    url = f"tls://127.0.0.1:0?cert={pki}/collector.crt&key={pki}/sender.key"
    done = run("ratchetlogd", "--dir", log.folder, "--listen", url, exits=None)
    assert done.returncode != 0
    assert f"sender.key: not the key of {pki}/collector.crt" in done.stderr


def test_a_reload_changes_the_certificate_and_the_rule(log, pki, tmp_path):
    def configure(stem, names):
        (tmp_path / "r.toml").write_text(f"""
            [[listener]]
            url = "tls://127.0.0.1:0"
            cert = "{stem}.crt"
            key = "{stem}.key"
            ca = "{pki}/ca.crt"
            names = {names}
        """)

    configure(pki / "collector", ["*.example.org"])
    daemon = log.start(arguments=["--config", tmp_path / "r.toml"])
    with (
        connect(daemon, pki / "ca.crt", pki / "sender") as kept,
        connect(daemon, pki / "ca.crt", pki / "common-name") as removed,
    ):
        kept.sendall(b"across ")
        log.flush()
        (tmp_path / "new.crt").write_text("half written")
        (tmp_path / "new.key").write_text("half written")
        configure("new", ["web1.example.org"])
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "new.crt: not a usable certificate" in daemon.output(), "the complaint")
        assert send(daemon, pki, "common-name", "old rule")

        issue(tmp_path, "new", "logs.example.org", alternative="DNS:logs.example.org")
        daemon.process.send_signal(signal.SIGHUP)
        assert removed.recv(1) == b""
        kept.sendall(b"the reload\n")
        connect(daemon, tmp_path / "new.crt", pki / "sender").close()
        log.flush()
    assert [entry["message"] for entry in log.messages()] == ["old rule", "across the reload"]
