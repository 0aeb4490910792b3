"""Secrets that are overwritten before the seal."""

import json

import pytest

from harness import raw, run
from journals import Journal, exported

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
