"""Checkpoints off the host: litewitness, `openssl ts`, Go's note and tlog, folders and commands."""

import base64
import datetime
import functools
import json
import os
import shutil
import signal
import ssl
import subprocess
import sys
from pathlib import Path

import pytest

from attesters import TOOLS, OpensslAuthority, Server, litewitness, toml_tables
from conftest import unavailable
from harness import run, wait_for


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def witness(tmp_path):
    if not (TOOLS / "built.txt").exists():
        unavailable("litewitness is missing; ./dev test builds it, given Go 1.21 or later")
    with litewitness(tmp_path / "witness", "witness.example") as started:
        yield started


@pytest.fixture
def authority(tmp_path):
    return OpensslAuthority(tmp_path / "tsa")


@pytest.fixture
def serve():
    servers = []
    yield lambda *arguments: servers.append(Server(*arguments)) or servers[-1]
    for server in servers:
        server.close()


@pytest.fixture
def outbox(tmp_path):
    (tmp_path / "outbox").mkdir()
    return tmp_path / "outbox"


def close_period(log, daemon, count=1):
    daemon.send_lines([f"<13>Mar  4 10:15:02 web1 app: line {number}" for number in range(count)])
    log.evolve()


def wait_until_attested(log, lines=1):
    """Until the last closing seal has that many lines beside it."""
    query = "SELECT proofs FROM attestations WHERE seal = (SELECT max(number) FROM seals WHERE count = 0)"
    wait_for(lambda: any(proofs.count(b"\n") == lines for (proofs,) in log.sql(query)), "an attestation")


def wait_for_problem(log, text):
    return wait_for(lambda: text in ((status := log.status())["publish_problem"] or "") and status, text)


def seconds_after(instant, seconds):
    return (datetime.datetime.fromisoformat(instant) + datetime.timedelta(seconds=seconds)).isoformat()


def test_a_real_witness_and_authority_vouch_for_the_log(witness, authority, serve, outbox, log):
    witness.register(log)
    settings = {
        **witness.setting(),
        **authority.setting(serve(authority.answer).url),
        "publish.folder": outbox,
    }
    daemon = log.start("tcp", settings=settings)
    close_period(log, daemon, 3)
    wait_until_attested(log, 2)
    status = log.status()
    assert (status["publish_failing"], status["publish_fork"]) == (0, False)
    assert status["witnessed_at"] and status["stamped_at"]
    assert "(witness witness.example)" in log.ctl("status").stdout

    parties = ["--witness", witness.key, "--tsa-root", authority.root]
    snapshot = log.snapshot()
    report = log.verify(*parties, store=snapshot)
    assert report["verdict"] == "intact"
    assert report["attested"]["quorum"] == 2
    assert report["attested"]["records"] == report["records"]

    after = ["--compromised-at", seconds_after(report["attested"]["until"], 3600)]
    assert log.verify(*parties, *after, store=snapshot)["counts"]["trusted"] == report["records"]
    before = ["--compromised-at", seconds_after(report["begins_at"], 1)]
    assert log.verify(*parties, *before, store=snapshot)["counts"]["trusted"] == 0

    segment = snapshot.with_suffix(".seg")
    run("ratchetlog", "export", snapshot, "--layout", "segment", "--out", segment)
    assert log.verify(*parties, "--partial", store=segment)["attested"] == report["attested"]

    # An intruder removes the attestations, but the folder has them too.
    log.sql("DELETE FROM attestations", store=snapshot)
    assert log.verify(*parties, *after, store=snapshot)["counts"]["trusted"] == 0

    def copies_with_both():
        close_period(log, daemon)
        return [path for path in outbox.glob("*.checkpoint") if path.read_text().count("\n") == 7]

    whole = wait_for(copies_with_both, "a copy with both attestations", pause=1)
    again = log.snapshot("again.db")
    log.sql("DELETE FROM attestations", store=again)
    given = log.verify(*parties, *after, "--checkpoint", whole[0], store=again)
    assert given["counts"]["trusted"] == int(whole[0].read_text().split("\n")[1])


def test_the_last_checkpoint_is_published_at_shutdown(outbox, log, witness):
    witness.register(log)
    log.start(settings={**witness.setting(), "publish.folder": outbox}).stop()
    last = run("ratchetlog", "checkpoint", log.store).stdout
    assert max(outbox.iterdir()).read_text().startswith(last)
    assert not Path(f"{log.store}-wal").exists()
    report = log.verify("--witness", witness.key)
    assert report["attested"]["records"] == report["records"]


def test_go_opens_our_checkpoints_and_checks_our_proofs(witness, serve, log, tmp_path):
    witness.register(log)
    relay = serve(witness.answer)
    daemon = log.start("tcp", settings={**witness.setting(relay.url), "batch.max_records": 300})
    wait_until_attested(log)
    for count in (1, 4, 0, 2500, 37):
        close_period(log, daemon, count)
        wait_until_attested(log)
    daemon.stop()

    # After a restart the daemon learns the witness's size from a 409.
    log.ctl("import", "-", stdin=b"while the witness heard nothing\n" * 1500)
    log.start(settings=witness.setting(relay.url))
    wait_until_attested(log)
    files = []
    for number, request in enumerate(relay.requests):
        files.append(tmp_path / f"request{number}")
        files[-1].write_bytes(request)
    judge = [str(TOOLS / "tlog-judge"), log.ctl("submission-key").stdout.strip()]
    verdicts = [line.split() for line in run(*judge, *files).stdout.splitlines()]
    assert [old == "0" for old, *_ in verdicts] == [True, *[False] * 6, True, False]
    assert int(verdicts[-1][2]) > 8

    # With the forward-secure line and the cosignature, it is still a note.
    head, submitted = relay.requests[-1].decode().split("\n\n")[1:]
    sealed = run("ratchetlog", "checkpoint", log.store).stdout
    assert sealed.startswith(head)
    cosigned = log.sql("SELECT proofs FROM attestations ORDER BY seal DESC")[0][0].decode()
    files[0].write_text(sealed + submitted + cosigned)
    assert run(*judge, files[0]).stdout.split()[-1] == "2"

    header, first, second, rest = relay.requests[-1].split(b"\n", 3)
    files[-1].write_bytes(b"\n".join([header, second, first, rest]))
    assert "invalid transparency proof" in run(*judge, *files, exits=1).stderr


def test_openssl_accepts_a_stored_stamp(authority, serve, log, tmp_path):
    log.start(settings=authority.setting(serve(authority.answer).url))
    wait_until_attested(log)
    (tmp_path / "checkpoint").write_text(run("ratchetlog", "checkpoint", log.store).stdout)
    line = log.sql("SELECT proofs FROM attestations")[0][0]
    (tmp_path / "token").write_bytes(base64.b64decode(line.split()[2])[4:])
    files = ["-data", tmp_path / "checkpoint", "-in", tmp_path / "token", "-CAfile", authority.root]
    run("openssl", "ts", "-verify", "-token_in", *files)


def test_an_answer_that_is_lost_is_recovered_from(witness, serve, log):
    witness.register(log)
    relay = serve(witness.answer)
    daemon = log.start("tcp", settings=witness.setting(relay.url))
    wait_until_attested(log)
    relay.answer = lambda body: (witness.answer(body), (502, b"bad gateway"))[1]
    close_period(log, daemon)
    assert not wait_for_problem(log, "HTTP 502 bad gateway")["publish_fork"]
    close_period(log, daemon)
    relay.answer = witness.answer
    wait_until_attested(log)
    daemon.stop()
    kinds = [event["msgid"] for event in log.events()]
    assert [kind for kind in kinds if kind.startswith("publish")] == ["publish-failed", "publish-resumed"]


@pytest.mark.parametrize(("count", "cause"), [(0, "but this log has"), (50, "are not this log's")])
def test_a_log_that_was_put_back_raises_the_alarm(witness, log, tmp_path, count, cause):
    witness.register(log)
    shutil.copytree(log.folder, tmp_path / "copy")
    daemon = log.start("tcp", settings=witness.setting())
    close_period(log, daemon, 20)
    wait_until_attested(log)
    lines = log.sql("SELECT proofs FROM attestations ORDER BY seal DESC")[0][0].decode()
    head = run("ratchetlog", "checkpoint", log.store).stdout.split("\n\n")[0]
    (tmp_path / "seen").write_text(f"{head}\n\n{lines}")
    daemon.stop()

    shutil.rmtree(log.folder)
    shutil.copytree(tmp_path / "copy", log.folder)
    log.ctl("import", "-", stdin=b"another history\n" * count)
    log.start(settings=witness.setting())
    assert wait_for_problem(log, cause)["publish_fork"]
    assert "ALARM" in log.ctl("status").stdout
    log.flush()
    assert len(log.events("witness-fork")) == 1
    report = log.verify("--witness", witness.key, "--checkpoint", tmp_path / "seen")
    assert [finding["kind"] for finding in report["findings"]] == ["fork" if count else "rollback"]


@pytest.mark.parametrize("layout", ["rows", "packed"])
def test_an_export_is_vouched_for_from_its_first_record(witness, new_log, tmp_path, layout):
    log = new_log("log", "--layout", layout)
    witness.register(log)
    daemon = log.start("tcp", settings=witness.setting())
    daemon.send_lines(["left out"] * 3)
    log.flush()
    close_period(log, daemon, 4)
    wait_until_attested(log)
    daemon.stop()
    run("ratchetlog", "export", log.store, "--out", tmp_path / "slice.db", "--seq", "6..")
    options = ["--partial", "--witness", witness.key, "--compromised-at", "+1h"]
    entries = log.show(*options, store=tmp_path / "slice.db", exits=3)
    assert [(entry["seq"], entry["trust"]) for entry in entries][:4] == [(n, "trusted") for n in range(6, 10)]


@pytest.mark.parametrize("hold", ["1d", "0s"])
def test_pruning_waits_for_a_witness_that_is_away(witness, serve, new_log, hold):
    log = new_log("log", "--min-retention", "0s")
    witness.register(log)
    relay = serve(witness.answer)
    log.start(settings=witness.setting(relay.url))
    wait_until_attested(log)
    log.daemons[-1].stop()

    # The hold outlasts a restart.
    relay.answer = lambda _: (503, b"")
    settings = {**witness.setting(relay.url), "store.retention": "1ms", "publish.prune_hold": hold}
    daemon = log.start("tcp", settings=settings)
    wait_for_problem(log, "HTTP 503")
    close_period(log, daemon, 20)
    log.evolve()
    log.ctl("prune", exits=None)
    assert log.verify()["prunes"]
    assert len(log.messages()) == (20 if hold == "1d" else 0)

    relay.answer = witness.answer
    daemon.stop()
    log.start(settings=witness.setting(relay.url))
    if hold == "1d":
        wait_until_attested(log)
    else:
        assert not wait_for_problem(log, "pruned or damaged")["publish_fork"]


def test_a_witness_that_does_not_know_the_log_gives_advice(witness, log):
    log.start(settings=witness.setting())
    wait_for_problem(log, "submission-key")


def test_a_server_that_hangs_delays_neither_sealing_nor_the_stop(witness, serve, outbox, log):
    server = serve(None)
    server.answer = server.hang
    settings = {**witness.setting(server.url), "publish.timeout": "1h", "publish.folder": outbox}
    daemon = log.start("tcp", settings=settings)
    wait_for(lambda: server.requests, "the request")
    for _ in range(3):
        close_period(log, daemon)
    assert len(log.messages()) == 3
    daemon.stop()
    assert len(server.requests) == 1
    assert "witness witness.example did not take the last checkpoint" in daemon.output()
    assert max(outbox.iterdir()).read_text() == run("ratchetlog", "checkpoint", log.store).stdout


def test_nothing_that_a_lying_server_says_is_stored(witness, authority, serve, log, tmp_path):
    witness.register(log)
    impostor = OpensslAuthority(tmp_path / "impostor")

    def altered(body):
        status, line = witness.answer(body)
        if status != 200:
            return status, line
        start, encoded = line.rsplit(b" ", 1)
        signature = bytearray(base64.b64decode(encoded))
        signature[11] ^= 1  # The time's last byte.
        return status, b"%s %s\n" % (start, base64.b64encode(signature))

    def restamp(query):
        return authority.answer(query[:-4] + bytes([query[-4] ^ 1]) + query[-3:])

    lies = {
        "no valid cosignature": (witness, altered),
        "longer than": (witness, lambda _: (200, b"x" * (8 << 20))),
        "keeps naming another size": (witness, lambda _: (409, b"1\n")),
        "a conflict with no size": (witness, lambda _: (409, b"-1\n")),
        "HTTP 500 \\x1b[2J": (witness, lambda _: (500, b"\x1b[2J")),
        "does not verify under": (authority, impostor.answer),
        "answers another request": (authority, restamp),
        "refused with status 2": (authority, lambda _: authority.answer(b"?")),
        "not a time-stamp response": (authority, lambda _: (200, b"<html>")),
    }
    for cause, (party, answer) in lies.items():
        daemon = log.start(settings=party.setting(serve(answer).url))
        assert not wait_for_problem(log, cause)["publish_fork"]
        daemon.stop()
    server = serve(None)
    server.answer = server.hang
    log.start(settings={**witness.setting(server.url), "publish.timeout": "300ms"})
    wait_for(lambda: log.status()["publish_failing"], "the time-out")
    assert log.sql("SELECT * FROM attestations") == []


def test_https_is_checked_and_a_password_is_kept_out_of_the_log(authority, serve, log, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    run("ratchetlogctl", "make-cert", "--name", "127.0.0.1", "--cert", cert, "--key", key)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(cert, key)
    url = serve(authority.answer, tls).url.replace("//", "//me:hunter2@") + "/?token=hunter2"
    daemon = log.start(settings=authority.setting(url))
    wait_for_problem(log, "certificate")
    daemon.stop()
    log.start(
        settings={"publish.authorities": toml_tables({"url": url, "roots": authority.root, "ca": cert})}
    )
    wait_until_attested(log)
    assert "hunter2" not in json.dumps([log.show(), log.status()]) + daemon.output()


def test_a_command_gets_the_checkpoint_and_nothing_else(outbox, log, monkeypatch):
    monkeypatch.setenv("DAEMONS_SECRET", "1")
    script = outbox / "take.py"
    script.write_text(
        "import json, os, signal, sys\n"
        "seen = {'open': [n for n in range(3, 256) if os.path.exists(f'/proc/self/fd/{n}')],\n"
        "        'blocked': len(signal.pthread_sigmask(signal.SIG_BLOCK, [])),\n"
        "        'environment': dict(os.environ), 'input': sys.stdin.read()}\n"
        "json.dump(seen, open(sys.argv[1] + os.environ['RATCHETLOG_PERIOD'], 'w'))\n"
    )
    # The daemon itself inherits a descriptor, as it does from systemd.
    with script.open() as inherited, monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", functools.partial(subprocess.Popen, pass_fds=[inherited.fileno()]))
        log.start(
            "tcp", settings={"publish.command": json.dumps([sys.executable, str(script), f"{outbox}/"])}
        )
    wait_for(lambda: log.status()["published_at"], "the command")
    seen = json.loads((outbox / "1").read_text())
    assert seen["input"] == run("ratchetlog", "checkpoint", log.store).stdout
    assert (seen["open"], seen["blocked"]) == ([], 0)
    assert "DAEMONS_SECRET" not in seen["environment"]


def test_a_command_that_fails_or_hangs_is_reported(log, tmp_path):
    daemon = log.start(settings={"publish.command": "echo no route >&2; exit 7"})
    wait_for_problem(log, "exited with status 7: no route")
    daemon.stop()

    # The pipe ends only when the command's own child is gone too.
    os.mkfifo(pipe := tmp_path / "pipe")
    log.start(settings={"publish.command": f"sleep 1000 >{pipe} & wait", "publish.timeout": "1s"})
    assert run("cat", pipe).stdout == ""
    wait_for(lambda: log.status()["publish_failing"], "the time-out")


def test_a_reload_starts_publishing_and_a_missing_folder_is_waited_for(log, tmp_path):
    config = tmp_path / "ratchetlog.toml"
    config.write_text("")
    daemon = log.start(arguments=["--config", config])
    assert "publish_problem" not in log.status()
    config.write_text('[publish]\nfolder = "mount"\n')
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: "No such file" in (log.status().get("publish_problem") or ""), "the warning")
    (tmp_path / "mount").mkdir()
    wait_for(lambda: log.status()["published_at"], "the retry")
    assert log.verify("--checkpoint", next((tmp_path / "mount").iterdir()))["verdict"] == "intact"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("publish.witnesses=http://127.0.0.1", "needs a url and its key"),
        ('publish.witnesses=[{url="file:///x", key="k"}]', "starts with https://"),
        ('publish.witnesses=[{url="http://127.0.0.1", key="k"}]', "NAME+ID+BASE64"),
        ('publish.authorities=[{url="http://127.0.0.1", root="x"}]', 'nearest valid key is "roots"'),
        ('publish.authorities=[{url="http://127.0.0.1", roots="/dev/null"}]', "holds no certificate"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, setting, cause):
    done = run("ratchetlogd", "--dir", tmp_path, "--set", setting, "--check-config", exits=None)
    assert done.returncode != 0
    assert cause in done.stderr


@pytest.mark.parametrize("layout", ["rows", "packed"])
def test_attestations_that_were_deleted_do_not_pass_in_silence(witness, new_log, layout):
    log = new_log("log", "--layout", layout)
    witness.register(log)
    daemon = log.start("tcp", settings=witness.setting())
    close_period(log, daemon)
    wait_until_attested(log)
    daemon.stop()
    wait_until_attested(log)
    believed = ["--witness", witness.key]
    report = log.verify(*believed, "--require-vouched")
    assert (report["verdict"], report["not_checked"]) == ("intact", [])

    log.sql("DELETE FROM attestations WHERE seal = (SELECT max(seal) FROM attestations)")
    assert [finding["kind"] for finding in log.verify(*believed, "--require-vouched")["findings"]] == [
        "unvouched"
    ]
    log.sql("DELETE FROM attestations")
    assert "witness.example" in log.verify(*believed)["not_checked"][0]
    assert "not checked" in run("ratchetlog", "show", log.store, "--key", log.public_key, *believed).stderr
    assert (
        "needs --witness"
        in run(
            "ratchetlog", "verify", log.store, "--key", log.public_key, "--require-vouched", exits=2
        ).stderr
    )
