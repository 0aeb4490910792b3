"""A host joins a mirror with a token, over TLS with no certificate authority."""

import base64
import codecs
import fcntl
import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import manual
from harness import PROGRAMS, run, wait_for
from mirrors import ListeningMirror, wait_until_shipped


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="module")
def own_folder(tmp_path_factory):
    """With the certificate that a mirror makes, which takes a while."""
    with ListeningMirror(tmp_path_factory.mktemp("first"), "https") as first:
        return first.keys / ".mirror"


@pytest.fixture
def mirror(tmp_path, own_folder):
    shutil.copytree(own_folder, tmp_path / "mirror/keys/.mirror")
    with ListeningMirror(tmp_path / "mirror", "https") as started:
        yield started


def config_of(log):
    config = log.folder.with_suffix(".etc") / "ratchetlog.toml"
    config.parent.mkdir(exist_ok=True)
    config.write_text(f'dir = "{log.folder}"\n')
    return config


def join(log, token, exits=0):
    token = token if isinstance(token, bytes) else token.encode()
    done = run("ratchetlogctl", "join", "--config", config_of(log), stdin=token, exits=exits)
    return done.stdout + done.stderr


def wait_for_error(log, text):
    wait_for(lambda: text in (log.status()["destinations"][0]["error"] or ""), text, pause=0.05)


def test_the_guides_five_commands_give_a_mirrored_and_checked_log(log, mirror, tmp_path):
    commands = manual.example("docs/guides/shipping.md", "systemctl enable --now ratchetlog-mirror")
    lines = [line.partition(" #")[0].strip() for line in commands.splitlines()]
    install, enable, install_too, joining, check = (line for line in lines if line and line[0] != "#")
    assert all("apt install" in line for line in (install, install_too))
    # The fixtures stand for the two services, whose folders are those of the unit.
    unit = (manual.ROOT / "packaging/systemd" / f"{enable.split()[-1]}.service.in").read_text()
    assert "StateDirectory=ratchetlog-mirror " in unit
    assert "--keys %S/ratchetlog-mirror/keys --out %S/ratchetlog-mirror/stores" in unit
    daemon = log.start("tcp", arguments=["--config", config_of(log)])

    def shell(line):
        line = re.sub(r"sudo |ssh \S+ ", "", line).replace(
            "/var/lib/ratchetlog-mirror", str(mirror.keys.parent)
        )
        line = line.replace("invite", f"invite --keys {mirror.keys}")
        line = line.replace("join", f"join --config {config_of(log)}")
        path = os.pathsep.join(str(program.parent) for program in PROGRAMS.values())
        return run("env", f"PATH={path}", "/bin/sh", "-ec", line).stdout

    assert "The daemon is shipping there" in shell(joining)
    daemon.send_lines(["hello"])
    wait_until_shipped(log)
    assert shell(check).startswith("intact ")
    assert [entry["message"] for entry in log.messages("--partial", store=mirror.store_of(log))] == ["hello"]
    assert log.events("restart-needed") == []

    # A mirror that has lost its stores is still the one that the host has pinned.
    mirror.stop()
    shutil.rmtree(mirror.out)
    mirror.start()
    daemon.send_lines(["again"])
    wait_until_shipped(log)
    assert len(log.messages("--partial", store=mirror.store_of(log))) == 2
    daemon.stop()


def test_a_token_allows_only_what_it_says_and_is_kept_nowhere(new_log, mirror, tmp_path):
    web1, web2, web3, twin = (
        new_log(folder, "--name", name)
        for folder, name in [("web1", "web1"), ("web2", "web2"), ("web3", "web3"), ("twin", "web1")]
    )
    token = mirror.invite("--uses", 2)
    join(web1, token)
    join(web1, token)
    assert "the name is taken" in join(twin, token, exits=1)
    web1.ctl("rekey", "--fresh")
    assert "a fresh key needs a token from" in join(web1, token, exits=1)
    join(web2, token)
    assert "used up" in join(web3, token, exits=1)
    assert "another name" in join(web3, mirror.invite("--renew", "web1"), exits=1)
    assert len(list(mirror.keys.glob("*.key"))) == 2

    for log in (web1, twin):
        join(log, mirror.invite("--renew", "web1"))
    for log in (web1, web2, twin):
        log.start(arguments=["--config", config_of(log)]).stop()
    assert "3 intact" in run("ratchetlog", "fleet", mirror.out, "--keys", mirror.keys).stderr
    search = manual.example("docs/guides/shipping.md", "ratchetlog show")
    run(*search.replace("/var/lib/ratchetlog-mirror", str(mirror.keys.parent)).split())

    secret = base64.b64decode(token.partition(":")[2])[:32]
    for file in (file for file in tmp_path.rglob("*") if file.is_file()):
        held = file.read_bytes()
        assert not any(form in held for form in (secret, secret.hex().encode(), token[:50].encode())), file


def test_a_token_ends_by_time_or_by_revocation(log, mirror):
    brief, revoked = mirror.invite("--expires", "1s"), mirror.invite()
    time.sleep(1)
    assert "has expired" in join(log, brief, exits=1)
    mirror.invite("--revoke-all")
    assert "was revoked" in join(log, revoked, exits=1)
    assert list(mirror.keys.glob("*.key")) == list(config_of(log).parent.glob("conf.d/*")) == []


def test_an_ordinary_token_brings_no_fresh_key_even_for_a_log_that_has_not_joined(log, mirror):
    log.ctl("rekey", "--fresh")
    refusal = join(log, mirror.invite(), exits=1)
    assert list(mirror.keys.glob("*.key")) == []
    join(log, mirror.invite("--renew", re.search(r"--renew (\S+)'", refusal)[1]))
    assert len(list(mirror.keys.glob("*.key"))) == 2


def test_a_join_waits_for_a_revocation_that_is_under_way(log, mirror):
    token = mirror.invite()
    folder = mirror.keys / ".mirror/invitations"
    descriptor = os.open(folder, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    with ThreadPoolExecutor() as pool:
        try:
            joining = pool.submit(join, log, token, exits=1)
            waiter = rf"-> FLOCK .*:{folder.stat().st_ino} "
            wait_for(
                lambda: re.search(waiter, Path("/proc/locks").read_text()), "the mirror to wait", pause=0.05
            )
            next(folder.iterdir()).unlink()
        finally:
            os.close(descriptor)
        assert "was revoked" in joining.result()


def test_revoking_removes_only_invitations(mirror):
    other = mirror.keys / ".mirror/invitations/other"
    other.write_text("two\nlines\n")
    mirror.invite("--revoke-all")
    assert other.exists()


def test_the_services_can_read_what_root_writes_under_a_strict_umask(log, mirror):
    before = os.umask(0o077)
    try:
        token = mirror.invite()
        [invitation] = (mirror.keys / ".mirror/invitations").iterdir()
        assert invitation.stat().st_mode & 0o777 == 0o644
        join(log, token)
    finally:
        os.umask(before)
    [setting] = config_of(log).parent.glob("conf.d/*")
    assert setting.stat().st_mode & 0o777 == 0o644


def test_a_token_is_taken_as_people_save_it(log, mirror):
    token = mirror.invite().strip()
    for saved in (
        codecs.BOM_UTF8 + f"{token}\r\n".encode(),
        f"{token}\r\n".encode("utf-16"),
        f"\n  {token[:60]}\n{token[60:]} \n\n",
        f"Hello,\n\nthe token is '{token}'.\n",
        f"Hello\n{token}\nThanks\nAnn\n",
    ):
        assert "has joined" in join(log, saved)
    assert "damaged" in join(log, token[:-8], exits=1)
    assert "not a token" in join(log, "", exits=1)
    assert "more than one" in join(log, f"{token}\n{token}\n", exits=1)


def test_a_host_sends_nothing_to_a_mirror_that_it_cannot_trust(log, mirror):
    mirror.trust(log)
    for url, advice in [(mirror.url, "?pin="), (f"{mirror.url}?pin={'1' * 64}", "not the pinned one")]:
        daemon = log.start(settings={"ship.to": url})
        wait_for_error(log, advice)
        daemon.kill()
    assert list(mirror.out.glob("*.db")) == []


def test_a_mirror_shows_a_certificate_that_it_is_given(log, own_folder, tmp_path):
    certificate = own_folder / "certificate.pem"
    given = ["--tls-cert", certificate, "--tls-key", own_folder / "tls.key"]
    mirror = ListeningMirror(tmp_path / "mirror", "https", *given)
    mirror.trust(log)
    with mirror:
        assert mirror.address == mirror.url
        daemon = log.start(settings={"ship.to": f"{mirror.url}?ca={certificate}"})
        wait_until_shipped(log)
        daemon.stop()
    assert log.verify("--partial", store=mirror.store_of(log))["verdict"] == "intact"
