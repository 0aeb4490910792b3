"""One order for a whole search result: in a live log, in stores and in segments."""

import json

import pytest

from conftest import unavailable
from harness import RELEASE_BUILDS, programs_of, run

SECRETS = ["password=one", "password=two", "password=three"]


@pytest.fixture
def log(new_log, officer):
    log = new_log("log", "--officer-key", officer.public)
    log.ctl("import", "-", stdin=b"password=one\nharmless\npassword=two\n")
    log.ctl("import", "-", stdin=b"password=three\n")
    return log


def search(log, *filters):
    return run("ratchetlog", "show", log.store, "--key", log.public_key, "--output", "json", *filters).stdout


def sign(log, officer, result, exits=0):
    options = [
        "--store",
        log.store,
        "--key",
        officer.key,
        "--log-key",
        log.public_key,
        "--reason",
        "passwords",
    ]
    return run("ratchetlogctl", "officer", "sign", "-", *options, stdin=result, exits=exits)


@pytest.fixture
def order(log, officer, tmp_path):
    done = sign(
        log, officer, search(log, "--grep", "password=|started").replace("\n", "\r\n").encode("utf-16")
    )
    assert all(text in done.stderr for text in [*SECRETS, "events of the daemon", "removes 3 records"])
    (tmp_path / "order").write_text(done.stdout.replace("\n", "\r\n"), "utf-8-sig")
    return tmp_path / "order"


def assert_redacted(log, store):
    assert log.verify("--partial", store=store)["redacted"] == 3
    assert [
        entry["message"] for entry in log.messages("--partial", store=store) if not entry["redacted"]
    ] == ["harmless"]


def test_a_live_log_takes_the_list_and_the_release_verifies_it(log, order):
    daemon = log.start()
    assert log.ctl("redact", order).stdout.count("is redacted") == 3
    assert log.ctl("redact", order).stdout.count("redacted already") == 3
    daemon.stop()
    assert_redacted(log, log.store)
    assert b"password=" not in log.store.read_bytes()
    if not (RELEASE_BUILDS / "tests/verifier/ratchetlog").exists():
        unavailable("release 1.0.0 is missing; ./dev test builds it")
    with programs_of(RELEASE_BUILDS / "tests"):
        assert log.verify()["verdict"] == "intact"


def test_each_copy_in_a_folder_takes_its_share(log, order, new_log, tmp_path):
    copies = tmp_path / "copies"
    copies.mkdir()
    last = log.messages()[-1]
    for name, layout, cut in (
        ("all.seg", "segment", []),
        ("all.db", "packed", []),
        ("end.seg", "segment", ["--since", last["received_at"]]),
    ):
        run("ratchetlog", "export", log.store, "--layout", layout, "--out", copies / name, *cut)
    other = new_log("other")
    other.ctl("import", "-", stdin=b"line\n" * 20)
    other.ctl("snapshot", copies / "other.db")

    applying = ["redact", order, "--log-key", log.public_key, "--store"]
    assert "lacks 2 records of the list" in log.ctl(*applying, copies / "end.seg").stderr
    assert "none of the records" in log.ctl(*applying, copies / "other.db", exits=1).stderr
    log.ctl(*applying, copies)
    assert_redacted(log, copies / "all.seg")
    assert_redacted(log, copies / "all.db")


def test_nothing_is_signed_for_a_result_that_the_log_does_not_bear_out(log, officer):
    first, harmless, *_ = log.messages()
    for result, cause in [
        (json.dumps(first | {"seq": harmless["seq"]}), "not the record that the search found"),
        (json.dumps(first) + "\n" + json.dumps(first | {"seq": 999}), "record 999 cannot be proved"),
        (json.dumps(first) + "\n" + json.dumps(first)[:-9], "line 2: not an entry"),
        ("", "no record that can be redacted"),
    ]:
        done = sign(log, officer, result.encode(), exits=1)
        assert (cause in done.stderr, done.stdout) == (True, "")


def test_a_list_that_is_cut_short_redacts_nothing(log, order):
    order.write_bytes(b"".join(order.read_bytes().splitlines(keepends=True)[:-1]))
    assert "is damaged" in log.ctl("redact", order, exits=1).stderr
    assert log.verify()["redacted"] == 0
