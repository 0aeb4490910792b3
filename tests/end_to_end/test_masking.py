"""Secrets that are overwritten before the seal."""

import json

import pytest

from harness import raw, run
from journals import Journal, exported
from posting import ANY_HTTP, JSON, any_value, key_values, otlp_json, post

MASKS = {"input.mask": json.dumps([r'password="?([^\s"]+)', r"sk-\w+"]), "input.mask_cards": "true"}


def sealed(log, *lines, settings=MASKS):
    log.start("tcp", settings=settings).send_lines(lines)
    log.flush()
    return log.messages()


def test_no_trace_of_a_secret_reaches_the_folder(log, tmp_path, peer):
    journal = Journal(tmp_path / "journal", peer)
    journal.write(exported(0, ("MESSAGE", "é\npassword=hunter2\nend".encode())))
    (tmp_path / "followed.log").write_text("key sk-hunter2\n")
    daemon = log.start("tcp", journal.url, f"file://{tmp_path}/followed.log", settings=MASKS)
    daemon.send_lines(
        [rb'<14>1 - web1 app - - [a@1 password="hunter2" n="2" q="x\]sk-hunter2"] password=hunter2 ok']
    )
    log.ctl("import", "-", stdin=b"imported password=hunter2\n")
    log.flush()

    by_peer = {entry["peer"][:4]: entry for entry in log.messages()}
    assert by_peer["127."]["message"] == "password=******* ok"
    assert by_peer["127."]["sd"] == {"a@1": {"password": "*******", "n": "2", "q": "*" * 12}}
    assert by_peer["jour"]["message"] == "é\npassword=*******\nend"
    assert raw(by_peer[str(tmp_path)[:4]]) == b"key **********"
    assert raw(by_peer["-"]) == b"imported password=*******"
    assert log.verify()["verdict"] == "intact"
    assert not any(b"hunter2" in file.read_bytes() for file in log.folder.glob("log.db*"))


def test_card_numbers_keep_their_last_four_digits(log):
    cards = {
        "4111111111111111": "************1111",
        "pan=5555 5555 5555 4444 12 27;": "pan=***************4444 12 27;",
        "3782-822463-10005": "*************0005",
        "2026 4111-1111-1111-1111.": "2026 ***************1111.",
        r'{"m":"a\n6011111111111117"}': r'{"m":"a\n************1117"}',
        r"a%204111111111111111&b\u003d4111111111111111": r"a%20************1111&b\u003d************1111",
    }
    others = [
        "4111111111111112",  # Its check digit is wrong.
        "1772632800000008",  # A time in microseconds that passes the check.
        "a4111111111111111",
        "41111111111111110000",
        "41 11 11 11 11 11 11 11",
    ]
    assert [raw(entry).decode() for entry in sealed(log, *cards, *others)] == [*cards.values(), *others]


def test_a_mask_in_a_json_string_spares_the_fields_after_it(log):
    lines = {
        '{"url":"/?password=abc","user":"ann"}': '{"url":"/?password=***","user":"ann"}',
        '{"url":"/?password=","user":"ann"}': '{"url":"/?password=","user":"ann"}',
        r'{"a":["password=a\"b","password=c"]}': '{"a":["password=****","password=*"]}',
        '<14>1 - - - - - - {"a":"password=a","b":1}': '<14>1 - - - - - - {"a":"password=*","b":1}',
        '{"a":"password=a"} password=b"c': '{"a":"password=*"} password=***',
        'stdout F {"a":"password=a","b":1}': 'stdout F {"a":"password=*","b":1}',
        '{"token":"abc","user":"ann"}': '{"token":"***","user":"ann"}',
        '{"name":"pin","value":"123"}': '{"name":"pin","value":"***"}',
        # Neither is JSON, so a quote may be part of the secret.
        '"GET /?password=a"b" 200': '"GET /?password=**** 200',
        '{"a":"password=a"b"}': '{"a":"password=*****',
    }
    masks = [r"password=(\S+)", '"token":"([^"]*)"', r'pin","value":"(\d+)']
    entries = sealed(log, *lines, settings={"input.mask": json.dumps(masks)})
    assert [raw(entry).decode() for entry in entries] == list(lines.values())


def sealed_by_otlp(log, pattern, attributes):
    daemon = log.start(ANY_HTTP, settings={"input.mask": json.dumps([pattern]), "input.mask_cards": "true"})
    record = {"body": any_value("paid"), "attributes": key_values(attributes)}
    assert post(daemon, "/v1/logs", otlp_json([record], {"host.name": "web1"}), JSON).status == 200
    [entry] = log.messages()
    return entry


def test_masking_one_attribute_leaves_the_others_as_they_came(log):
    sent = {"url": "/?password=hunter2", "card": 4111111111111111, "user": "ann", "path": "C:\\temp"}
    entry = sealed_by_otlp(log, r"password=(\S+)", sent)
    attributes = sent | {"url": "/?password=*******", "card": "**********1111"}
    expected = json.dumps(
        {"resource": {"host.name": "web1"}, "attributes": attributes}, separators=(",", ":")
    )
    # Only if the two are alike does each attribute count as one field.
    assert json.dumps(entry["sd"], separators=(",", ":")) == expected
    assert raw(entry).decode() == expected + " paid"


def test_a_mask_over_the_quotes_of_an_attribute_leaves_valid_structured_data(log):
    entry = sealed_by_otlp(log, r'"pin":"\w+"', {"pin": "hunter2", "user": "ann"})
    assert entry["sd"]["attributes"] == {"***": "*******", "user": "ann"}
    assert b"hunter2" not in raw(entry)


def test_a_pattern_that_gives_up_loses_no_message_and_says_so(log):
    line = "a" * 40_000 + "!b"
    [entry] = sealed(log, line, settings={"input.mask": json.dumps([r"^(?:a+a?)+\d*b"])})
    assert raw(entry).decode() == line
    assert len(log.events("mask-failed")) == 1


def test_a_reload_changes_the_masks(log, tmp_path):
    config = tmp_path / "ratchetlog.toml"
    config.write_text("")
    daemon = log.start("tcp", arguments=["--config", config])
    config.write_text("[input]\nmask = ['pin=(\\d+)']\nmask_cards = true\n")
    log.ctl("reload")
    daemon.send_lines(["pin=1234 4111111111111111"])
    log.flush()
    assert raw(log.messages()[0]) == b"pin=**** ************1111"


@pytest.mark.parametrize(
    ("setting", "cause"), [("input.mask=(", "input.mask: "), ("input.mask_cards=1", "true or false")]
)
def test_mistakes_are_named(log, setting, cause):
    assert (
        cause in run("ratchetlogd", "--dir", log.folder, "--set", setting, "--check-config", exits=1).stderr
    )
