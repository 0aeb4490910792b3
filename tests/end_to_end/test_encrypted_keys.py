"""The log's keys under a passphrase: turning it on, changing it, losing it, and going back to 1.0.0."""

import gzip
import hashlib
import re
from pathlib import Path

import pytest

import manual
from harness import RELEASE_BUILDS, ROOT, Log, programs_of, run

GOLDEN = ROOT / "tests/golden/encrypted-log"
FIRST, SECOND = (["--passphrase-file", name] for name in ("first", "second"))
KEY_FILES = ("secret.key", "secret.key.next", "secret.key.step", "submission.key")


@pytest.fixture(autouse=True)
def passphrases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("first").write_text("the first\n")
    Path("second").write_text("the second\n")


def start(log, passphrase="first"):
    return log.start("tcp", settings={"key.passphrase_file": passphrase})


def seal(log, daemon, line):
    daemon.send_lines([line])
    log.flush()


def key_files(log):
    return {name: (log.folder / name).read_bytes() for name in KEY_FILES if (log.folder / name).exists()}


def assert_whole(log, messages, *keys):
    assert log.verify(*keys)["verdict"] == "intact"
    assert [entry["message"] for entry in log.messages(*keys)] == messages


def test_a_credential_encrypts_every_key_of_a_crashed_log(log, tmp_path, monkeypatch):
    witnesses_key = log.ctl("submission-key").stdout
    daemon = log.start("tcp")
    seal(log, daemon, "plain")
    daemon.kill()

    (tmp_path / "credentials").mkdir()
    (tmp_path / "credentials/ratchetlog.passphrase").write_bytes(b"\xef\xbb\xbfthe first\r\n")
    with monkeypatch.context() as under_systemd:
        under_systemd.setenv("CREDENTIALS_DIRECTORY", str(tmp_path / "credentials"))
        daemon = log.start("tcp")
    seal(log, daemon, "encrypted")
    log.ctl("rekey", "--scheme", "fmtseq(6,2,3)")  # A running daemon needs no passphrase from the command.
    seal(log, daemon, "with one-time keys")
    daemon.kill()

    files = key_files(log)
    assert files["secret.key"].startswith(b"ratchetlog secret key 2 encrypted\n")
    assert files["submission.key"].startswith(b"ratchetlog submission key 2 encrypted\n")
    assert not any(files["secret.key.next"])
    assert re.fullmatch(rb"(ratchetlog encrypted 1\n.{104})\0+\1", files["secret.key.step"], re.S)

    start(log).stop()
    assert_whole(log, ["plain", "encrypted", "with one-time keys"])
    assert len(log.events("key-encrypted")) == 1
    assert log.ctl("submission-key", *FIRST).stdout == witnesses_key
    assert log.verify("--stolen-key", log.secret_key)["verdict"] != "tampered"


def test_a_wrong_or_missing_passphrase_changes_nothing(tmp_path):
    log = Log(tmp_path / "log").init(*FIRST)
    Path("empty").write_text("\r\n")
    before = key_files(log), log.store.read_bytes()
    causes = {"none": "no passphrase was given", "second": "wrong passphrase"}
    for name, cause in (causes | {"absent": "absent: No such file", "empty": "is empty"}).items():
        setting = f"key.passphrase_file={name}"
        assert cause in run("ratchetlogd", "--init", "--dir", log.folder, "--set", setting, exits=1).stderr
    for command in ("rekey", "evolve", "submission-key", "decrypt-key"):
        assert causes["none"] in log.ctl(command, exits=1).stderr
        assert causes["second"] in log.ctl(command, *SECOND, exits=1).stderr
    assert "--passphrase-file" in log.ctl("rekey", "--fresh", exits=1).stderr
    assert (key_files(log), log.store.read_bytes()) == before


def test_only_the_daemon_encrypts_a_key_unasked(log):
    assert "is not encrypted" in log.ctl("evolve", *FIRST, exits=1).stderr
    assert "is not encrypted" in log.ctl("submission-key", *FIRST, exits=1).stderr
    log.start("tcp")
    assert "stop the daemon" in log.ctl("encrypt-key", "--new-passphrase-file", "first", exits=1).stderr


def test_the_manuals_changes_of_passphrase_keep_the_log_going(log):
    witnesses_key = log.ctl("submission-key").stdout
    commands = manual.example("docs/reference/keys.md", "ratchetlogctl encrypt-key").splitlines()
    for passphrase, command in zip(("none", "first", "second"), commands, strict=True):
        daemon = start(log, passphrase)
        seal(log, daemon, passphrase)
        daemon.kill()
        log.ctl(*command.split()[1:])
    assert log.ctl("submission-key").stdout == witnesses_key
    log.start("tcp").stop()
    assert_whole(log, ["none", "first", "second"])
    assert not log.events("submission-key-failed")


def test_a_change_that_stopped_between_the_two_keys_is_repeated(tmp_path):
    log = Log(tmp_path / "log").init(*FIRST)
    witnesses_key = log.ctl("submission-key", *FIRST).stdout
    log.ctl("encrypt-key", *FIRST, "--new-passphrase-file", "second")
    halfway = key_files(log)["submission.key"]
    log.ctl("encrypt-key", *SECOND, "--new-passphrase-file", "first")
    (log.folder / "submission.key").write_bytes(halfway)
    log.ctl("encrypt-key", *FIRST, "--new-passphrase-file", "second")
    assert log.ctl("submission-key", *SECOND).stdout == witnesses_key


def test_a_fresh_key_carries_on_after_a_lost_passphrase(tmp_path):
    with Log(tmp_path / "log").init(*FIRST) as log:
        log.ctl("submission-key", *FIRST)
        daemon = start(log)
        seal(log, daemon, "before")
        daemon.kill()
        log.ctl("rekey", "--fresh", *SECOND)
        daemon = start(log, "second")
        seal(log, daemon, "after")
        daemon.stop()
        assert "delete it to get a new key" in daemon.output()
        fresh = ["--key", *log.folder.glob("public-*.key")]
        assert_whole(log, ["before", "after"], *fresh)
        assert "submission-key-failed" in {entry["msgid"] for entry in log.show(*fresh)}


def test_the_fresh_key_for_a_lost_encrypted_one_is_not_left_unencrypted(tmp_path):
    with Log(tmp_path / "log").init(*FIRST) as log:
        start(log).stop()
        (log.folder / "secret.key").unlink()
        assert "--passphrase-file" in log.ctl("rekey", "--fresh", exits=1).stderr
        assert "is encrypted" in log.ctl("rekey", "--fresh", *SECOND).stdout


def test_release_1_0_0_leaves_an_encrypted_key_alone_and_takes_a_decrypted_one(tmp_path):
    if not (RELEASE_BUILDS / "tests/built").exists():
        pytest.skip("release 1.0.0 is not built; ./dev test builds it if the checkout has its commit")
    log = Log(tmp_path / "log").init(*FIRST)
    witnesses_key = log.ctl("submission-key", *FIRST).stdout
    before = key_files(log)
    with programs_of(RELEASE_BUILDS / "tests"):
        assert "upgrade" in log.ctl("rekey", exits=1).stderr
    assert key_files(log) == before
    log.ctl("decrypt-key", *FIRST)
    with programs_of(RELEASE_BUILDS / "tests"):
        log.evolve()
        assert log.ctl("submission-key").stdout == witnesses_key
    log.evolve()
    assert_whole(log, [])


def test_the_released_log_goes_on(tmp_path):
    files = sorted(GOLDEN.iterdir())
    assert (
        hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
        == "e0281a5ef35e2040e0c142ca8e18e691825929ee4afbe82110c5b283f67620c1"
    )
    with Log(tmp_path / "log") as log:
        log.folder.mkdir()
        for file in files:
            content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
            (log.folder / file.name.removesuffix(".gz")).write_bytes(content)
        passphrase = log.folder / "passphrase"
        start(log, passphrase).stop()
        assert_whole(log, ["sealed with an encrypted key"])
        printed = log.ctl("submission-key", "--passphrase-file", passphrase).stdout
        assert printed == (log.folder / "submission.txt").read_text()
