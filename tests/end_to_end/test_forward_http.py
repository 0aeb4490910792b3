"""Forwarding by HTTP: to the real OpenTelemetry Collector, and to a server that refuses and fails."""

import json
import ssl
import time

import pytest

import senders
from collector import otlp_exporter
from harness import run, wait_for
from journals import Journal, exported
from siems import (
    ACCEPTED,
    HttpReceiver,
    destination_of,
    forwarding_to,
    wait_for_error,
    wait_until_forwarded,
)

MESSAGES = [
    b'<35>1 2026-03-04T14:00:00.25Z web1 sshd 311 ID7 [ratchetlog seq="1" x="a" x="b"] one\n{"two": "\xff"}',
    b"<14>1 - web1 empty - - -",
]


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def log(new_log):
    return new_log("log", "--name", "logs.example.org")


@pytest.fixture
def siem():
    receiver = HttpReceiver()
    yield receiver
    receiver.close()


def start(log, siem, options="", **settings):
    return log.start("tcp", settings={**forwarding_to(f"{siem.url}?format=json{options}"), **settings})


def import_lines(log, lines):
    log.ctl("import", "-", stdin="".join(f"{line}\n" for line in lines).encode())


def texts(siem):
    return [event["message"] for event in siem.events()]


def plain(value):
    [(kind, content)] = value.items()
    return [plain(each) for each in content["values"]] if kind == "arrayValue" else content


def otlp_events(siem):
    """What the Collector passed on as OTLP's JSON, with the attributes as members."""
    return [
        event
        | {
            each["key"]: plain(each["value"])
            for each in [*logs["resource"]["attributes"], *event["attributes"]]
        }
        for request in siem.events()
        for logs in request["resourceLogs"]
        for scope in logs["scopeLogs"]
        for event in scope["logRecords"]
    ]


@pytest.mark.parametrize("kind", ["otlp", "hec"])
def test_the_collector_reads_every_record_with_its_fields(log, siem, otel_collector, tmp_path, kind):
    exporter = otlp_exporter(siem.url, encoding="json", compression="none")
    with otel_collector(tmp_path / "collector", kind, exporter) as port:
        daemon = log.start("tcp", settings=forwarding_to(f"http://127.0.0.1:{port}?format={kind}"))
        daemon.send_stream(*(b"%d %s" % (len(message), message) for message in MESSAGES))
        daemon.stop()
    # The Collector groups the events of one HEC request by host and source.
    events = sorted(otlp_events(siem), key=lambda event: kind == "hec" and int(event["ratchetlog.seq"]))
    assert [int(event["ratchetlog.seq"]) for event in events] == [entry["seq"] for entry in log.show()]
    sealed = log.messages()[0]
    wanted = {
        "ratchetlog.log": "logs.example.org",
        "ratchetlog.peer": sealed["peer"],
        "host.name": "web1",
        "body": {"stringValue": 'one\n{"two": "\ufffd"}'},
        "syslog.facility": "4",
        "syslog.procid": "311",
        "syslog.msgid": "ID7",
        "fields.ratchetlog.seq": "1",
        "fields.ratchetlog.x": ["a", "b"],
    }
    if kind == "otlp":
        wanted |= {"service.name": "sshd", "severityNumber": 17, "severityText": "err"}
    else:
        wanted |= {"com.splunk.source": "sshd", "severity": "err"}
    event = events[sealed["seq"]]
    assert {name: event.get(name) for name in wanted} == wanted
    assert int(event["timeUnixNano"]) == pytest.approx(1_772_632_800_250_000_000, abs=1000)


def test_an_event_leads_back_to_a_proof_and_keeps_the_journals_fields(log, siem, peer, tmp_path):
    journal = Journal(tmp_path / "journal", peer)
    journal.write(
        exported(0, ("MESSAGE", b"hello"), ("_HOSTNAME", b"db1"), ("_SYSTEMD_UNIT", b"a\xff.service"))
    )
    log.start(
        journal.url, settings=forwarding_to(f"{siem.url}/in?format=json&transport=journal&query=a=1%26b=2")
    )
    [event] = wait_for(siem.events, "the event")
    assert siem.path == "/in?a=1&b=2"
    assert (event["log"], event["host"]) == ("logs.example.org", "db1")
    assert event["fields"]["_SYSTEMD_UNIT"] == "a\ufffd.service"
    proof = tmp_path / "event.proof"
    proof.write_text(run("ratchetlog", "prove", log.store, "--seq", event["seq"]).stdout)
    assert "hello" in run("ratchetlog", "check", proof, "--key", log.public_key).stdout


def test_each_destination_has_its_own_filter_and_cursor(log, siem):
    away = HttpReceiver()
    away.answer = lambda _: (503, {}, b"")
    urls = [
        f"{siem.url}?format=json&name=auth&app=ssh*,sudo&priority=warning&exclude=ignored",
        f"{away.url}?format=json&word=root",
    ]
    daemon = log.start("tcp", settings=forwarding_to(*urls))
    lines = [
        "<35>sshd: root failed",
        "<38>sshd: mild",
        "<35>cron: root ran",
        "<35>sudo: ignored",
        "<35>sudo: end",
    ]
    daemon.send_lines(lines)
    wait_for(lambda: "end" in texts(siem), "the first destination")
    away.answer = lambda _: ACCEPTED
    wait_until_forwarded(log)
    assert texts(siem) == ["root failed", "end"]
    assert [text for text in texts(away) if text.startswith("root")] == ["root failed", "root ran"]
    away.close()


def test_https_takes_certificates_and_a_renewed_token_and_seals_no_secret(log, tmp_path):
    senders.issue_usual(tmp_path)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=tmp_path / "ca.crt")
    context.load_cert_chain(tmp_path / "collector.crt", tmp_path / "collector.key")
    context.verify_mode = ssl.CERT_REQUIRED
    siem = HttpReceiver(context)
    siem.answer = lambda _: (
        ACCEPTED if siem.headers["Authorization"] == "Splunk hunter3" else (500, {}, b"hunter1? hunter2? no")
    )
    (tmp_path / "token").write_bytes("hunter2\r\n".encode("utf-16"))
    (tmp_path / "headers").write_text("X-Key: hunter1\n")
    files = {
        "ca": "ca.crt",
        "cert": "sender.crt",
        "key": "sender.key",
        "token_file": "token",
        "header_file": "headers",
    }
    options = "".join(f"&{option}={tmp_path / name}" for option, name in files.items())
    daemon = log.start(settings=forwarding_to(f"{siem.url}?format=hec&index=main{options}"))
    assert "hunter" not in wait_for_error(log, "HTTP 500")
    (tmp_path / "token").write_text("hunter3")
    wait_until_forwarded(log)
    assert (siem.path, siem.headers["X-Key"]) == ("/services/collector/event", "hunter1")
    assert siem.events()[0]["index"] == "main"
    daemon.stop()
    assert log.events("forward-error")
    assert "hunter" not in json.dumps([entry["message"] for entry in log.show()]) + daemon.output()
    siem.close()

    (tmp_path / "token").write_text("Splunk hunter3")
    setting = f"forward.to={siem.url}?format=hec{options}"
    said = run("ratchetlogd", "--dir", log.folder, "--set", setting, exits=1).stderr
    assert "must hold one token" in said
    assert "hunter" not in said
    (tmp_path / "token").write_text('"hunter3"')
    assert "without quotes" in run("ratchetlogd", "--dir", log.folder, "--set", setting, exits=1).stderr


def test_refused_records_give_way_to_notices_and_the_rest_arrive_once_in_order(log, siem):
    lines = [f"line {number}" for number in range(300)]
    lines[7], lines[200] = "poison", "x" * 20_000
    import_lines(log, lines)
    siem.answer = lambda body: (
        (413, {}, b"") if len(body) > 10_000 else (400, {}, b"bad: poison") if b"poison" in body else ACCEPTED
    )
    start(log, siem)
    wait_for(lambda: log.events("forward-error"), "the event")
    wait_until_forwarded(log)
    events = siem.events()
    assert [event["seq"] for event in events] == list(range(len(events)))
    notices = {event["seq"]: event["message"] for event in events if event.get("msgid") == "notice-refused"}
    sealed = log.messages()
    assert "HTTP 400" in notices.pop(sealed[7]["seq"])
    assert "HTTP 413" in notices.pop(sealed[200]["seq"])
    # The event that quotes the answer may be refused too, and that leads to no further one.
    [report] = log.events("forward-error")
    assert set(notices) <= {report["seq"]}
    assert destination_of(log)["records_refused"] == 2 + len(notices)


def test_a_receiver_that_refuses_everything_is_an_outage(log, siem):
    import_lines(log, ["kept"])
    siem.answer = lambda _: (400, {}, b"Incorrect index")
    start(log, siem, "&transport=file")
    wait_for_error(log, "refuses every event: HTTP 400 Incorrect index")
    siem.answer = lambda body: ACCEPTED if b"notice" not in body else (400, {}, b"")
    wait_until_forwarded(log)
    assert texts(siem) == ["kept"]


def test_retry_after_is_honoured_and_a_seal_is_resumed_in_its_middle(log, siem):
    lines = [f"line {number}" for number in range(30)]
    import_lines(log, lines)
    times = []

    def answer(_):
        times.append(time.monotonic())
        return (429, {"Retry-After": "1"}, b"") if len(times) == 3 else ACCEPTED

    siem.answer = answer
    start(log, siem, "&transport=file&max_request=1KiB")
    wait_until_forwarded(log)
    assert times[3] - times[2] >= 1
    assert texts(siem) == lines


def test_records_that_otlp_rejects_within_a_success_are_counted(log, siem):
    import_lines(log, ["a", "b", "c"])
    siem.answer = lambda _: (200, {}, b"\x0a\x0b\x08\x02\x12\x07too old")
    log.start(settings=forwarding_to(f"{siem.url}?format=otlp&transport=file"))
    assert "2 of the records" in wait_for_error(log, "too old")
    assert destination_of(log)["records_refused"] == 2


def test_start_now_counts_once_and_reship_goes_back_only_when_asked_by_name(log, siem):
    import_lines(log, ["old"])
    options = "&transport=file&start=now&name=siem"
    start(log, siem, options).kill()
    import_lines(log, ["new"])
    start(log, siem, options)
    wait_until_forwarded(log)
    assert texts(siem) == ["new"]
    assert "ships nothing" in log.ctl("reship", exits=1).stderr
    log.ctl("reship", "--to", "siem")
    wait_until_forwarded(log)
    assert texts(siem) == ["new", "old", "new"]


def test_pruned_redacted_and_damaged_records_leave_notices(new_log, siem, officer):
    log = new_log("log", "--min-retention", "0s", "--officer-key", officer.public)
    for _ in range(2):
        import_lines(log, ["pruned"])
    daemon = log.start(settings={"store.retention": "0s"})
    log.ctl("prune")
    daemon.stop()
    import_lines(log, ["before", "a secret", "after"])
    import_lines(log, ["damaged"])
    _, secret, _, damaged = (entry["seq"] for entry in log.messages())
    log.ctl("redact", officer.order(log, secret))
    first = log.show()[0]["seq"]
    log.sql("DELETE FROM records WHERE seq = ?", damaged)
    start(log, siem)
    wait_until_forwarded(log)

    events = siem.events()
    assert [event["seq"] for event in events] == list(range(first - 1, first - 1 + len(events)))
    notices = {
        event["seq"]: event["msgid"] for event in events if event.get("msgid", "").startswith("notice")
    }
    assert notices == {first - 1: "notice-pruned", secret: "notice-redacted", damaged: "notice-damaged"}
    assert "a secret" not in texts(siem)


@pytest.mark.parametrize(("hold", "arrives"), [("1h", True), ("0s", False)])
def test_pruning_waits_for_a_receiver_only_as_long_as_its_hold(new_log, siem, hold, arrives):
    log = new_log("log", "--min-retention", "0s")
    import_lines(log, ["old"])
    siem.answer = lambda _: (503, {}, b"")
    daemon = start(log, siem, f"&hold={hold}", **{"store.retention": "0s"})
    log.ctl("prune", exits=None)
    daemon.kill()
    siem.answer = lambda _: ACCEPTED
    start(log, siem)
    wait_until_forwarded(log)
    assert ("old" in texts(siem)) == arrives
    assert any(event.get("msgid") == "notice-pruned" for event in siem.events()) != arrives
