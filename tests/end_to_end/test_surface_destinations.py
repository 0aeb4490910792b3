"""The released names that other systems meet: URLs and their options, HTTP routes, and forwarded events."""

import contextlib
import json
import re
import socket
import urllib.request

import pytest

from harness import PATIENCE, run, wait_for
from mirrors import ListeningMirror
from posting import ANY_HTTP, post
from siems import HttpReceiver, forwarding_to, wait_until_forwarded
from surface import assert_kept, assert_subject_kept, members_of, released, series_and_labels

pytestmark = pytest.mark.repetitive

MESSAGE = b'<35>1 2026-03-04T14:00:00Z web1 sshd 311 ID7 [origin ip="192.0.2.1"] with every field'
TOO_LONG = MESSAGE + b"." * 5000  # For the daemon, and then for the receiver.


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_the_urls_of_destinations(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("ratchetlogctl", "make-cert", "--name", "127.0.0.1", "--cert", "cert.pem", "--key", "key.pem")
    (tmp_path / "secret").write_text("Name: value")
    for setting, urls in released("destinations").items():
        run("ratchetlogd", "--check-config", "--dir", "x", "--set", f"{setting}={json.dumps(sorted(urls))}")


def test_the_routes_of_a_listener(log):
    daemon = log.start(ANY_HTTP)
    for route in released("routes")["ratchetlogd"]:
        method, path = route.split(":")
        assert post(daemon, path, b"", method=method).status not in (404, 405), route
    assert post(daemon, "/v1/unknown", b"").status == 404
    assert_subject_kept("members", "/v1/lines", members_of(post(daemon, "/v1/lines?proof", b"a line").json()))


def test_the_routes_and_metrics_of_a_mirror_that_listens(log, tmp_path):
    with ListeningMirror(tmp_path / "mirror") as mirror:
        mirror.trust(log)
        for route in released("routes")["mirror"]:
            assert mirror.post(route.removeprefix("POST:"), {}, b"")[0] != 404, route
        assert mirror.post("/v1/unknown", {}, b"")[0] == 404
        log.start(settings={"ship.to": mirror.url})
        wait_for(lambda: mirror.metrics_file.exists() and mirror.metric("log_seals"), "a seal")
        assert_kept("mirror-metrics", {"listening": series_and_labels(mirror.metrics_file.read_text())})
    assert log.events("ship-credential")


def test_forwarded_events_and_the_status_of_destinations(log):
    with contextlib.ExitStack() as cleanup:
        receivers = {
            name: cleanup.enter_context(contextlib.closing(HttpReceiver()))
            for name in ("json", "hec", "otlp")
        }
        syslog = cleanup.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        syslog.bind(("127.0.0.1", 0))
        syslog.settimeout(PATIENCE)
        urls = [f"{each.url}?format={name}" for name, each in receivers.items()]
        urls += [f"udp://127.0.0.1:{syslog.getsockname()[1]}?details=true&confirm_after=0s"]
        settings = forwarding_to(*(f"{url}&app=sshd&max_size=2KiB" for url in urls))
        daemon = log.start(
            "tcp", settings={**settings, "input.max_message": "4KiB", "metrics.listen": "127.0.0.1:0"}
        )
        daemon.send_lines([TOO_LONG, MESSAGE])
        wait_until_forwarded(log)
        parameters = re.findall(r' (\w+)="', syslog.recv(4096).decode().partition("]")[0])
        status = log.status()
        with urllib.request.urlopen(status["metrics"], timeout=PATIENCE) as response:
            page = response.read().decode()
        daemon.kill()

    for name in ("json", "hec"):
        assert_subject_kept("members", f"forward {name}", members_of(receivers[name].events()))
    assert_subject_kept("words", "forward syslog", parameters)
    # In protobuf, an attribute's name is field 1, after its length.
    body = b"".join(receivers["otlp"].bodies)
    names = released("words")["forward otlp"]
    assert {name for name in names if bytes([10, len(name)]) + name.encode() not in body} == set()
    assert_subject_kept("json", "status destinations", status["destinations"][0])
    assert_kept("destination-metrics", {"ratchetlogd": series_and_labels(page)})
