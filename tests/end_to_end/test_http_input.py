"""What http:// and https:// listeners seal, what they answer, and what they refuse."""

import base64
import gzip
import json
import socket
import ssl

import pytest

from harness import PATIENCE, raw, run, send_stream, wait_for
from journals import exported
from posting import (
    ANY_HTTP,
    JSON,
    PROTOBUF,
    any_value,
    field,
    key_values,
    otlp_json,
    post,
    text_attribute,
    time_field,
)
from senders import fingerprint, issue_usual, tls_url

NANOS = 1_772_632_800_123_456_789
TIME = "2026-03-04T14:00:00.123456Z"
TOKEN = "c2VjcmV0LXRva2Vu=="


def fields(entry, *names):
    return tuple(entry[name] for name in names)


def refusals(log):
    log.flush()
    return "\n".join(event["message"] for event in log.events("sender-refused"))


def all_raw(log):
    log.flush()
    return b"\n".join(raw(entry) + (entry["peer"] or "").encode() for entry in log.show())


def test_lines_are_durable_at_the_answer_which_has_their_numbers_and_proofs(log, tmp_path):
    # Periods end within the request, so its records fall into several seals.
    daemon = log.start(ANY_HTTP, settings={"key.threshold": 3, "batch.max_delay": "10s"})
    lines = [f"<11>1 {TIME} web1 shop 7 - - order {number}" for number in range(7)]
    lines.append(json.dumps({"time": TIME, "level": "warn", "host": "web2", "app": "cart", "user": "ann"}))
    assert post(daemon, "/v1/lines", b"first").json()["count"] == 1
    receipt = post(daemon, "/v1/lines?proof", "\r\n".join(lines).encode()).json()
    daemon.kill()

    sealed = log.messages()[1:]
    assert [raw(entry).decode() for entry in sealed] == lines
    assert receipt["seqs"] == [entry["seq"] for entry in sealed]
    assert fields(sealed[0], "host", "app", "severity", "message") == ("web1", "shop", 3, "order 0")
    assert fields(sealed[-1], "host", "app", "severity", "event_time") == ("web2", "cart", 4, TIME)
    for number in (0, 6):
        (tmp_path / "receipt").write_text(receipt["proofs"][number])
        checked = run("ratchetlog", "check", tmp_path / "receipt", "--key", log.public_key)
        assert f"order {number}" in checked.stdout


def test_lines_come_gzipped_in_chunks_or_as_one_json_document(log):
    daemon = log.start(ANY_HTTP)
    packed = gzip.compress(b"one\ntw") + gzip.compress(b"o\n")
    assert post(daemon, "/v1/lines", [packed[:9], packed[9:]], {"Content-Encoding": "gzip"}).status == 200
    for body in (b'[{"a": "]"}, {"b": 2}]', b'{\n "c": 3\n}\n', b'{"d":4}\n{"e":5}\n', b""):
        assert post(daemon, "/v1/lines", body, JSON).status == 200
    expected = [b"one", b"two", b'{"a": "]"}', b'{"b": 2}', b'{\n "c": 3\n}', b'{"d":4}', b'{"e":5}']
    assert [raw(entry) for entry in log.messages()] == expected


def test_otlp_keeps_a_message_as_it_is_and_makes_fields_of_the_rest(log):
    daemon = log.start(ANY_HTTP, settings={"input.max_message": "1KiB"})
    resource = {"host.name": "web1", "service.name": "shop", "process.pid": 7}
    attributes = {"user": 'a"nn', "tries": -(2**63), "ok": False, "share": 0.5, "path": [1, {"x": "y"}]}
    records = [
        {
            "timeUnixNano": str(NANOS),
            "severityNumber": 17,
            "body": any_value('line "one"\n\tline two'),
            "attributes": key_values(attributes),
            "traceId": "5b8efff798038103d269b633813fc60c",
        },
        {
            "observed_time_unix_nano": NANOS,
            "severity_number": "SEVERITY_NUMBER_WARN2",
            "body": any_value({"k": 1}),
        },
        {"body": any_value("half a pair \ud83d, and \U0001f600"), "severityText": "Debug"},
        {"body": any_value("m" * 2000), "attributes": key_values({"filler": "f" * 2000})},
    ]
    answer = post(daemon, "/v1/logs", otlp_json(records, resource, {"name": "lib"}), JSON)
    assert (answer.status, answer.json()) == (200, {})
    binary = field(2, text_attribute(6, "k", b"v"), field(5, field(1, b"\xff\x00")), time_field(1, NANOS))
    body = field(1, field(2, binary), field(1, text_attribute(1, "host.name", b"web2")))
    assert post(daemon, "/v1/logs", body, PROTOBUF).status == 200

    first, second, mended, cut, last = log.messages()
    assert fields(first, "host", "app", "procid", "severity", "event_time") == ("web1", "shop", "7", 3, TIME)
    assert first["message"] == 'line "one"\n\tline two'
    trace = {"trace_id": records[0]["traceId"]}
    assert first["sd"] == {"resource": resource, "trace": trace, "attributes": attributes}
    beside, _ = json.JSONDecoder().raw_decode(raw(first).decode())
    assert beside == {"time_unix_nano": NANOS, "severity_number": 17, "scope_name": "lib", **first["sd"]}
    assert fields(second, "message", "severity", "event_time") == ('{"k":1}', 4, TIME)
    assert fields(mended, "message", "severity") == ("half a pair \ufffd, and \U0001f600", 7)
    assert (cut["host"], cut["message"], cut["full_length"] > 4000) == ("web1", "m" * 512, True)
    assert (last["host"], last["event_time"], raw(last)[-3:]) == ("web2", TIME, b" \xff\x00")
    assert [entry["seq"] for entry in log.messages("--field", 'user=a"nn')] == [first["seq"]]


def test_hec_takes_envelopes_and_raw_lines(log):
    daemon = log.start(ANY_HTTP)
    body = b"""{"time": 1772632800.123456, "host": "web1", "source": "shop", "event": "caf\xe9 }",
                "fields": {"severity": "error", "big": 123456789012345678901234567890}}{"event":
                {"level": "warn"}, "time": "1772632800123", "sourcetype": "cart", "extra": [null]}"""
    assert post(daemon, "/services/collector", body).json() == {"text": "Success", "code": 0}
    assert post(daemon, "/services/collector/raw?host=db1&source=my+sql", b"one\ntwo").status == 200
    assert post(daemon, "/services/collector/health", b"", method="GET").json()["code"] == 17
    assert post(daemon, "/services/collector/event/1.0", b"", method="OPTIONS").status == 200
    for refused, code in ((b"", 5), (b'{"event": "lost"} {"event": ', 6), (b'{"host": "a"}', 12)):
        answer = post(daemon, "/services/collector/event", refused)
        assert (answer.status, answer.json()["code"]) == (400, code)

    entries = log.messages()
    assert [fields(entry, "host", "app", "severity", "event_time", "message") for entry in entries] == [
        ("web1", "shop", 3, TIME, "café }"),
        (None, "cart", 4, "2026-03-04T14:00:00.123000Z", '{"level":"warn"}'),
        ("db1", "my sql", None, None, "one"),
        ("db1", "my sql", None, None, "two"),
    ]
    assert b'"big":123456789012345678901234567890' in raw(entries[0])
    assert b'"extra":[null]' in raw(entries[1])


def test_an_upload_is_sealed_while_it_goes_on_and_may_be_longer_than_any_body(log):
    daemon = log.start(f"{ANY_HTTP}?max_body=1KiB")

    def entries():
        yield exported(0, ("MESSAGE", b"two\nlines"), ("_HOSTNAME", b"web1"), ("PRIORITY", b"3"))
        wait_for(log.messages, "the first entry, while the request is still open")
        yield exported(1, *[(f"F{number}", b"x" * 70_000) for number in range(20)], ("MESSAGE", b"huge"))

    assert post(daemon, "/upload", entries()).status == 202
    assert post(daemon, "/upload", gzip.compress(exported(2)), {"Content-Encoding": "gzip"}).status == 202
    assert post(daemon, "/upload", b"not an entry\n").status == 400
    first, huge, packed = log.messages()
    assert fields(first, "host", "severity", "message", "transport") == ("web1", 3, "two\nlines", "tcp")
    assert (huge["message"], huge["full_length"] > 20 * 70_000) == ("huge", True)
    assert packed["message"] == "entry 2"


def test_what_is_too_large_too_deep_or_broken_is_refused_whole(log):
    daemon = log.start(f"{ANY_HTTP}?max_body=1MiB")
    gzipped = {"Content-Encoding": "gzip"}
    deep = field(1, b"x")
    for _ in range(21):
        deep = field(5, field(1, deep))
    good = field(2, field(5, field(1, b"good")))
    shared = field(1, text_attribute(1, "k", b"v" * 50_000))
    for path, body, headers, status, words in [
        ("/v1/lines", b"x" * (3 << 20), {}, 413, "over 1048576 bytes"),
        ("/v1/lines", [b"x\n" * 300_000] * 2, {}, 413, "over 1048576 bytes"),
        ("/v1/lines", gzip.compress(bytes(8 << 20)), gzipped, 413, "unpacks to more"),
        ("/v1/lines", gzip.compress(b"good\n")[:-3], gzipped, 400, "gzip"),
        ("/v1/lines", b"x", {"Content-Encoding": "br"}, 415, "gzip"),
        ("/v1/lines?proof=1", b"x\n" * 101, {}, 413, "at most 100 lines"),
        ("/v1/lines", b"x", {"Origin": "https://example.org"}, 403, "web page"),
        ("/v1/logs", field(1, shared, field(2, field(2) * 1000)), PROTOBUF, 413, "add up to more"),
        ("/v1/logs", field(1, field(2, good, field(2, field(5, deep)))), PROTOBUF, 400, "nested"),
        ("/v1/logs", field(1, field(2, good)) + b"\x0a\x7f", PROTOBUF, 400, "not valid protobuf"),
        ("/v1/logs", b'{"resourceLogs":' + b"[" * 100_000, JSON, 400, "nested"),
        ("/v1/logs", b'{"resourceLogs":[1]}', JSON, 400, "not OTLP"),
        ("/v1/logs", b'{"message":"hello"}', JSON, 400, "/v1/lines"),
        ("/v1/traces", b"x", {}, 404, "/v1/logs"),
    ]:
        answer = post(daemon, path, body, headers)
        assert (answer.status, words.encode() in answer.body) == (status, True), answer
    assert post(daemon, "/v1/lines", b"", method="GET").status == 405
    assert "HTTP request refused: the body is over" in refusals(log)
    assert log.messages() == []


def test_tokens_are_required_reloaded_and_never_sealed(log, tmp_path):
    tokens = tmp_path / "tokens"
    tokens.write_bytes(f"# Who may send\r\nshop: {TOKEN}\r\n nameless-token \r\n".encode("utf-16"))
    daemon = log.start(f"{ANY_HTTP}?tokens={tokens}")
    basic = base64.b64encode(f"anyone:{TOKEN}".encode()).decode()
    for credentials in (f"Bearer {TOKEN}", f"splunk {TOKEN}", f"Basic {basic}", "Bearer nameless-token"):
        headers = {"Authorization": credentials, "X-Other": "private-header"}
        assert post(daemon, "/v1/lines", b"hello", headers).status == 200
    assert [entry["peer"].partition(" ")[2] for entry in log.messages()] == [*["sender=shop"] * 3, ""]
    wrong = {"Authorization": "Splunk wrong-token"}
    assert post(daemon, "/v1/lines?token=wrong-token", b"x", wrong).status == 401
    assert post(daemon, "/v1/logs", b"{}").status == 401
    assert post(daemon, "/services/collector", b"{}", wrong).json()["code"] == 4

    def upload():
        yield exported(0)
        wait_for(lambda: len(log.messages()) == 5, "the upload to begin")
        tokens.write_text("another-token")
        log.ctl("reload")
        yield exported(1)

    assert post(daemon, "/upload", upload(), {"Authorization": f"Bearer {TOKEN}"}).status == 401
    for text, words in (
        (f"{TOKEN} shop", "line 1: must be TOKEN"),
        ("# none", "holds no token"),
        (f"shop:{TOKEN}", "put a blank after"),
        (f'shop: "{TOKEN}"', "without quotes"),
    ):
        tokens.write_text(text)
        assert words in log.ctl("reload", exits=1).stderr
    assert "no valid token" in refusals(log)
    assert len(log.messages()) == 5
    sealed = all_raw(log) + daemon.output().encode()
    assert not [secret for secret in (TOKEN, basic, "-token", "private-header") if secret.encode() in sealed]


def test_a_token_that_is_revoked_during_a_request_seals_nothing(log, tmp_path):
    tokens = tmp_path / "tokens"
    tokens.write_text(TOKEN)
    daemon = log.start(f"{ANY_HTTP}?tokens={tokens}")
    head = f"POST /v1/lines HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nExpect: 100-continue\r\n"
    with socket.create_connection(daemon.address("http"), timeout=PATIENCE) as sender:
        sender.sendall(f"{head}Content-Length: 4\r\n\r\n".encode())
        assert sender.recv(100).startswith(b"HTTP/1.1 100")
        tokens.write_text("another-token")
        log.ctl("reload")
        sender.sendall(b"late")
        assert sender.recv(100).startswith(b"HTTP/1.1 401")
    assert log.messages() == []


def test_beyond_loopback_a_listener_must_say_who_may_send():
    check = ["--check-config", "--dir", "unused", "--listen"]
    assert "say who may send" in run("ratchetlogd", *check, "http://*:4318", exits=None).stderr
    run("ratchetlogd", *check, "http://*:4318?allow=10.0.0.0/8", "--listen", "http://[::1]")


def test_https_records_the_certificate_and_refuses_a_client_without_one(log, tmp_path):
    folder = issue_usual(tmp_path)
    daemon = log.start(tls_url("https", folder, f"ca={folder}/ca.crt"))
    tls = ssl.create_default_context(cafile=folder / "ca.crt")
    with pytest.raises(OSError):  # An alert or a reset, whichever comes first.
        post(daemon, "/v1/lines", b"nobody", tls=tls)
    tls.load_cert_chain(folder / "sender.crt", folder / "sender.key")
    assert post(daemon, "/v1/lines", b"hello", tls=tls).status == 200
    [entry] = log.messages()
    assert entry["peer"].endswith(f" name=web1.example.org fingerprint={fingerprint(folder / 'sender.crt')}")
    assert entry["transport"] == "tls"


def test_masks_reach_attributes(log):
    daemon = log.start(ANY_HTTP, settings={"input.mask_cards": "true"})
    record = {"body": any_value("paid"), "attributes": key_values({"card": "4111111111111111"})}
    assert post(daemon, "/v1/logs", otlp_json([record], {}), JSON).status == 200
    [entry] = log.messages()
    assert entry["sd"] == {"attributes": {"card": "************1111"}}
    assert b"41111" not in raw(entry)


def test_a_full_disk_is_answered_with_503_and_no_success(new_disk, new_log):
    disk = new_disk("disk", 16)
    log = new_log("disk/log")
    daemon = log.start(ANY_HTTP, "tcp")
    disk.fill()
    with socket.create_connection(daemon.address("tcp"), timeout=PATIENCE) as sender:
        wait_for(lambda: sender.sendall(b"x" * 60_000 + b"\n") or log.status()["paused"], "intake to pause")
    answer = post(daemon, "/v1/lines", b"too early")
    assert (answer.status, answer.headers["Retry-After"]) == (503, "1")
    assert post(daemon, "/services/collector/health", b"", method="GET").status == 503
    disk.free()
    wait_for(lambda: post(daemon, "/v1/lines", b"in time").status == 200, "intake to resume")
    assert [entry["message"] for entry in log.messages() if "x" not in entry["message"]] == ["in time"]


@pytest.mark.parametrize("scheme", ["tcp", "relp"])
def test_http_on_a_syslog_port_is_refused_and_explained(log, scheme):
    daemon = log.start(scheme)
    daemon.listeners.append(daemon.url(scheme).replace(scheme, "http"))
    answer = post(daemon, "/v1/logs", b"body\n", {"Authorization": f"Bearer {TOKEN}"})
    assert (answer.status, answer.body) == (400, b"This port takes syslog, not HTTP.\n")
    assert "HTTP sent to a syslog port" in refusals(log)
    assert log.messages() == []
    assert TOKEN.encode() not in all_raw(log)


@pytest.mark.parametrize(
    "start", ["\r\nPOST /", "\n\nPOST /", "POST /?" + "q" * 9000], ids=["crlf", "lf", "long"]
)
def test_http_on_a_syslog_port_is_known_after_empty_lines_and_with_a_long_path(log, start):
    daemon = log.start("tcp")
    with socket.create_connection(daemon.address("tcp"), timeout=PATIENCE) as connection:
        connection.sendall(f"{start} HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 400")
    send_stream(daemon.address("tcp"), [b"\n\nGET /a plain message\n"])
    assert "HTTP sent to a syslog port" in refusals(log)
    wait_for(log.messages, "the message to be sealed")
    assert [entry["message"] for entry in log.messages()] == ["GET /a plain message"]
