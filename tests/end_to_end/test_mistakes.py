"""Slips at the command line are named, and do nothing that their maker did not expect."""

import pytest

from harness import run


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["device"], "give a command: enrol list revoke"),
        (["device", "lst"], "'lst' is not one of the commands: enrol list revoke"),
        (["officer"], "give a command: keygen sign"),
        (["officer", "keygen"], "--key is required"),
        (["redact", "42.order", "--log-key", "public.key"], "--log-key requires --store"),
    ],
)
def test_bad_usage_says_what_is_lacking(tmp_path, words, complaint):
    assert complaint in run("ratchetlogctl", "--dir", tmp_path, *words, exits=2).stderr


def test_a_dash_makes_no_file_of_that_name(log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for done in (
        log.ctl("snapshot", "-", exits=1),
        run("ratchetlog", "export", log.store, "--out", "-", exits=2),
        run("ratchetlog", "verify", log.store, "--key", log.public_key, "--save-checkpoint", "-", exits=2),
    ):
        assert "cannot go to standard output" in done.stderr
    assert list(tmp_path.iterdir()) == [log.folder]


def test_a_second_legal_hold_names_the_one_that_it_replaces(log):
    assert "replaces" not in log.ctl("hold", "case 1").stdout
    assert log.ctl("hold", "case 2").stdout.endswith("the hold that this one replaces: case 1\n")


def test_a_fresh_key_shows_that_it_has_the_first_keys_policy_unless_told(log):
    assert "Retention:   at least 400d\n" in log.ctl("rekey", "--fresh", "--min-retention", "400d").stdout
    printed = log.ctl("rekey", "--fresh").stdout
    assert "Scheme:      mmm(ed25519)\nRetention:   at least 90d\nOfficer:     none\n" in printed
