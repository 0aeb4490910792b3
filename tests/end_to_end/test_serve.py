"""The server of `ratchetlog serve`: whom it answers, and what becomes of its jobs."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from harness import run, wait_for
from viewers import MORE_TO_COME, serving


@pytest.fixture
def server(log):
    log.ctl("import", "-", stdin=b"one secret line\n")
    with serving(log.store, "--key", log.public_key) as started:
        yield started


def test_it_answers_only_its_own_page_with_the_token(server):
    port = int(server.host.split(":")[1])
    sockets = [line.split() for name in ("tcp", "tcp6") for line in lines_of(Path("/proc/net", name))]
    listening = [fields[1] for fields in sockets if fields[3] == "0A" and fields[1].endswith(f":{port:04X}")]
    assert listening == [f"0100007F:{port:04X}"]

    good = server.token_query
    for method, path in (("GET", "/"), ("POST", "/entries")):
        for query, headers in [
            ("", {}),
            ("token=", {}),
            (good[:-1], {}),
            (good[:-1] + "x", {}),
            (good, {"Host": f"evil.example:{port}"}),
            (good, {"Host": f"127.0.0.1.evil.example:{port}"}),
            (good, {"Origin": "http://evil.example"}),
            (good, {"Origin": "http://127.0.0.1:1"}),
            (good, {"Origin": "null"}),
        ]:
            response, text = server.request(method, f"{path}?{query}", "{}", **headers)
            assert (response.status, "secret" in text) == (403, False), (query, headers)

    forwarded = {"Host": "localhost:9", "Origin": "http://localhost:9"}
    response, text = server.request("GET", f"/?{good}", **forwarded)
    assert response.status == 200
    assert "default-src 'none'" in text
    assert response.getheader("Content-Security-Policy") == "frame-ancestors 'none'"
    assert server.request("GET", f"/entries?{good}")[0].status == 404


def lines_of(file):
    return file.read_text().splitlines()[1:] if file.exists() else []


def test_each_run_has_its_own_token_and_a_bad_start_is_an_error(log, server, tmp_path):
    with serving(log.store, "--key", log.public_key) as other:
        assert other.token_query != server.token_query
    port = server.host.split(":")[1]
    for arguments, cause in [
        ([tmp_path / "absent.db"], "absent.db"),
        ([log.store, "--port", port], "in use"),
        ([log.store, "--compromised-at", "whenever"], "--compromised-at"),
    ]:
        done = run("ratchetlog", "serve", *arguments, "--key", log.public_key, exits=2)
        assert (done.stdout, cause in done.stderr) == ("", True)


def test_a_bad_question_gets_an_error_and_can_name_no_file(log, server):
    for path, question in [
        ("view", {"filters": [["--key", str(log.public_key)]]}),
        ("entries", {"filters": [["--plugin", "plugin.so"]]}),
        ("entries", {"filters": [[str(log.store)]]}),
        ("view", {"filters": [[]]}),
        ("view", {"filters": 7}),
        ("entries", {"log": "another"}),
        ("entries", {"after": [{"logIndex": 5, "seq": "1"}]}),
        ("record", {"record": {"logIndex": 0, "seq": "99999"}}),
        ("record", {"record": {"logIndex": -1, "seq": "1"}}),
        ("download", {"form": "pdf"}),
    ]:
        assert "error" in server.ask(path, **question), question
    assert "error" in json.loads(server.post("view", "{")[1])
    assert server.ask("entries", filters=[["--word", "secret"]])["row"]["message"] == "one secret line"


def test_a_job_ends_when_cancelled_and_its_death_is_reported(server):
    following = json.dumps({"follows": True})
    assert server.post("entries", following)[0] == MORE_TO_COME
    assert len(server.jobs()) == 1
    server.post("cancel")
    assert server.jobs() == []

    messages = server.messages("entries", {"follows": True})
    next(messages)
    os.kill(server.jobs()[0], signal.SIGKILL)
    assert "Killed" in dict(messages)["error"]
    assert server.ask("verdict")["verdict"]["verdict"] == "intact"


def test_no_job_outlives_the_server(log):
    with serving(log.store, "--key", log.public_key) as server:
        server.post("entries", json.dumps({"follows": True}))
        [job] = server.jobs()
    wait_for(lambda: not Path(f"/proc/{job}").exists(), "the job to end")


def test_the_verdict_knows_from_an_index_that_the_log_was_longer(log, tmp_path):
    log.ctl("import", "-", stdin=b"first\n")
    earlier = shutil.copytree(log.folder, tmp_path / "earlier") / log.store.name
    log.ctl("import", "-", stdin=b"second\n")
    options = ("--key", log.public_key, "--index", tmp_path / "index")
    run("ratchetlog", "index", log.store, *options)
    with serving(earlier, *options) as server:
        verdict = server.ask("verdict")["verdict"]
    assert (verdict["verdict"], [each["kind"] for each in verdict["findings"]]) == ("tampered", ["rollback"])


def test_no_verdict_is_given_once_a_log_has_gone_or_come(new_log, tmp_path):
    stores, keys = tmp_path / "stores", []
    stores.mkdir()
    for name in ("one", "two"):
        log = new_log(name, "--name", name)
        run("ratchetlog", "export", log.store, "--out", stores / f"{name}.db")
        keys += ["--key", log.public_key]
    with serving(stores, *keys, "--partial") as server:
        assert server.ask("verdict")["verdict"]["verdict"] == "intact"
        (stores / "one.db").rename(tmp_path / "one.db")
        assert "'one' has lost its stores" in server.ask("verdict")["error"]
    with serving(stores, *keys, "--partial") as server:
        (tmp_path / "one.db").rename(stores / "one.db")
        assert "'one' has appeared" in server.ask("entries")["error"]


def test_marks_and_holes_of_a_log_that_crashed_and_was_pruned(new_log):
    log = new_log("log", "--min-retention", "0s")
    log.ctl("import", "-", stdin=b"old\n")
    daemon = log.start(settings={"store.retention": "0s"})
    log.ctl("prune")
    daemon.kill()
    log.start().stop()
    with serving(log.store, "--key", log.public_key) as server:
        verdict = server.ask("verdict")["verdict"]
        assert verdict["verdict"] == "intact"
        assert {mark["kind"] for mark in verdict["marks"]} == {"prune", "restart", "silence"}
        assert any("crash" in mark["text"] for mark in verdict["marks"])
        assert "pruned" in server.ask("entries")["warnings"]
        assert server.ask("summary")["summary"]["entries"] == len(log.show())
