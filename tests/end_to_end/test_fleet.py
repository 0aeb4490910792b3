"""`ratchetlog fleet`."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import signal

import pytest

from browser import Browser, find_chromium
from conftest import unavailable
from golden import unpack
from harness import ROOT, Log, run, wait_for
from kafka_rig import fleet
from surface import assert_subject_kept

ALERTS = ROOT / "packaging/prometheus/fleet-alerts.yml"


@pytest.fixture
def hosts(new_log, tmp_path):
    """Three logs, with their keys in tmp_path/keys and a snapshot of each in tmp_path/stores."""
    logs = [new_log(name, "--name", name) for name in ("db1", "web1", "web2")]
    for folder in ("keys", "stores"):
        (tmp_path / folder).mkdir()
    for log in logs:
        log.ctl("import", "-", stdin=b"one\ntwo\n")
        log.snapshot(f"stores/{log.folder.name}.db")
        shutil.copy(log.public_key, tmp_path / "keys" / f"{log.folder.name}.key")
    return logs


def verdicts(folder, *arguments, exits):
    found = fleet(folder / "keys", folder / "stores", *arguments, exits=exits)
    return {name: line["verdict"] for name, line in found.items()}


def test_each_host_gets_a_line_and_the_worst_sets_the_exit_code(hosts, tmp_path):
    stores = tmp_path / "stores"
    done = run("ratchetlog", "fleet", stores, "--keys", tmp_path / "keys", "--complete")
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [
        ["intact", log.folder.name] for log in hosts
    ]
    assert done.stderr == "ratchetlog: 3 intact\n"
    assert set(verdicts(tmp_path, "--compromised-at=-1h", exits=3).values()) == {"exposed"}
    assert set(verdicts(tmp_path, "--not-before=2999-01-01T00:00:00Z", exits=1).values()) == {"tampered"}

    (stores / "junk\x1b[2J.db").write_text("not a store" * 100)
    assert verdicts(tmp_path, "--compromised-at=-1h", exits=2)["junk\x1b[2J.db"] == "unchecked"
    assert "\x1b" not in run("ratchetlog", "fleet", stores, "--keys", tmp_path / "keys", exits=2).stdout

    hosts[1].sql(
        "UPDATE records SET raw = CAST('owt' AS BLOB) WHERE raw = ?", b"two", store=stores / "web1.db"
    )
    for jobs in (1, 4):
        found = verdicts(tmp_path, "--jobs", jobs, exits=1)
        assert [found[log.folder.name] for log in hosts] == ["intact", "tampered", "intact"]


def test_no_store_can_vanish_or_stand_in_for_another(hosts, new_log, tmp_path):
    stores = tmp_path / "stores"
    shutil.copy(stores / "web1.db", stores / "web2.db")
    assert verdicts(tmp_path, exits=1) == {"db1": "intact", "web1": "intact", "web2": "missing"}

    (stores / "web2.db").unlink()
    new_log("impostor", "--name", "web2").snapshot("stores/web2.db")
    done = run("ratchetlog", "fleet", stores, "--keys", tmp_path / "keys", exits=1)
    assert sorted(line.split()[0] for line in done.stdout.splitlines() if " web2 " in line) == [
        "missing",
        "unchecked",
    ]


def test_whole_state_folders_serve_as_keys_and_stores(hosts, tmp_path):
    assert {line["verdict"] for line in fleet(tmp_path, tmp_path, "--complete").values()} == {"intact"}


def test_a_folder_without_keys_is_an_error(tmp_path):
    assert "holds no public key" in run("ratchetlog", "fleet", tmp_path, "--keys", tmp_path, exits=2).stderr
    assert "No such file" in run("ratchetlog", "fleet", tmp_path, "--keys", tmp_path / "no", exits=2).stderr


class Watched:
    """One log, a folder for copies of it, and the state of its checks."""

    def __init__(self, log, folder):
        self.log = log
        self.keys, self.stores, self.state = (folder / name for name in ("keys", "stores", "state"))
        self.keys.mkdir()
        self.stores.mkdir()
        self.copy = self.stores / "copy.db"
        shutil.copy(log.public_key, self.keys)

    def gather(self):
        self.copy.unlink(missing_ok=True)
        self.log.ctl("snapshot", self.copy)
        return self

    def add(self, text):
        self.log.ctl("import", "-", stdin=text + b"\n")
        return self.gather()

    def run(self, *arguments, exits=0):
        options = ["--keys", self.keys, "--state", self.state, *arguments]
        return run("ratchetlog", "fleet", self.stores, *options, exits=exits)

    def check(self, *arguments, exits=0):
        return json.loads(self.run("--json", *arguments, exits=exits).stdout)

    def afresh(self):
        """What a run without any state finds."""
        [line] = fleet(self.keys, self.stores, "--metrics-file", self.keys.parent / "afresh.prom").values()
        return line

    def remembered(self):
        return {file.name: file.read_bytes() for file in self.state.iterdir() if file.suffix != ".failed"}

    def file(self, suffix):
        [found] = self.state.glob(f"*{suffix}")
        return found


@pytest.fixture
def watched(new_log, tmp_path):
    return Watched(new_log("log", "--name", "web1", "--min-retention", "0s"), tmp_path).add(b"one")


@pytest.fixture(scope="module")
def promtool(peer):
    unpacked = ROOT / "build-tools/promtool/promtool"
    return str(unpacked) if unpacked.exists() else peer("promtool")


def kinds(line):
    return {finding["kind"] for finding in line["findings"]}


def test_a_rollback_and_a_fork_fail_until_the_true_log_is_back(watched, tmp_path):
    old = watched.copy.read_bytes()
    twin = Log(shutil.copytree(watched.log.folder, tmp_path / "twin"))
    assert "seen for the first time" in watched.add(b"two").run().stdout
    before = watched.remembered()

    watched.copy.write_bytes(old)
    assert watched.afresh()["verdict"] == "intact"
    for _ in range(2):
        assert "rollback" in kinds(watched.check(exits=1))

    for text in (b"other\n", b"longer\n"):
        twin.ctl("import", "-", stdin=text)
    watched.copy.unlink()
    twin.ctl("snapshot", watched.copy)
    assert "fork" in kinds(watched.check(exits=1))
    assert watched.remembered() == before
    assert "fork" in kinds(twin.verify("--checkpoint", watched.file(".checkpoint")))

    watched.gather()
    assert [watched.check()["checked"] for _ in range(2)] == ["full", "new"]


def test_a_log_that_vanishes_with_its_key_is_missing(hosts, tmp_path):
    state = ["--state", tmp_path / "state"]
    verdicts(tmp_path, *state, exits=0)
    (tmp_path / "keys/web2.key").unlink()
    (tmp_path / "stores/web2.db").unlink()
    assert verdicts(tmp_path, *state, exits=1) == {"db1": "intact", "web1": "intact", "web2": "missing"}


@pytest.mark.parametrize("request_for_full", [["--full"], ["--full-every", "1ms"]])
def test_only_what_is_new_is_read_and_a_full_checks_finding_lasts(watched, request_for_full):
    first = watched.check()
    watched.add(b"two")
    change = "UPDATE records SET raw = CAST('eno' AS BLOB) WHERE raw = ?"
    watched.log.sql(change, b"one", store=watched.copy)
    second = watched.check("--full-every", "7d")
    assert (first["checked"], second["checked"]) == ("full", "new")
    assert second["checked_in_full_at"] == first["checked_in_full_at"]
    assert first["records"] + second["records"] == second["retention"]["records"]

    assert kinds(watched.check(*request_for_full, exits=1)) == {"altered"}
    assert kinds(watched.check(exits=1)) == {"altered"}
    assert watched.gather().check()["checked_in_full_at"] > first["checked_in_full_at"]

    watched.add(b"three").log.sql(change, b"three", store=watched.copy)
    assert kinds(watched.check(exits=1)) == {"altered"}


def test_a_break_in_moves_no_checkpoint(watched):
    watched.run()
    before = watched.remembered()
    assert watched.add(b"two").check("--compromised-at=-1h", exits=3)["checked"] == "full"
    assert watched.remembered() == before


def test_a_full_check_that_is_dated_in_the_future_is_done_again(watched):
    watched.run()
    saved = json.loads(watched.file(".json").read_text())
    saved["history"]["checked_in_full_at"] += 86_400_000_000
    line = json.dumps(saved["history"], separators=(",", ":")) + "\n"
    watched.file(".json").write_text(
        json.dumps({**saved, "sha256": hashlib.sha256(line.encode()).hexdigest()})
    )
    assert [watched.check()["checked"] for _ in range(2)] == ["full", "new"]


def test_silences_add_up_as_one_full_check_would_count_them(watched):
    log = watched.log
    watched.run()
    daemon = log.start("tcp")
    watched.gather().run()
    daemon.kill()
    daemon = log.start("tcp")
    watched.gather().run()
    daemon.stop()
    watched.gather().run()
    line = watched.add(b"two").check()
    assert line["checked"] == "new"
    assert [each["cause"] for each in line["silences"]["longest"]] == ["stop", "crash", "stop"]
    members = {*line, *line["retention"], *line["silences"], *line["silences"]["longest"][0]}
    assert_subject_kept("words", "fleet json", members)
    for other in (watched.afresh(), watched.check(), watched.check("--full")):
        assert (other["silences"], other["retention"]) == (line["silences"], line["retention"])


def test_an_overdue_end_shows_in_every_run_and_becomes_a_silence(watched, tmp_path):
    log = watched.log
    daemon = log.start("tcp", settings={"key.interval": "2s"})
    for number in range(6):
        daemon.send_lines([f"line {number}"])
        log.flush()
    watched.gather()
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        wait_for(lambda: log.verify()["overdue"], "the deadline", pause=0.5)
        lines = [watched.check() for _ in range(2)]
        assert [(line["checked"], line["may_be_cut_short"]) for line in lines] == [
            ("full", True),
            ("new", True),
        ]
        done = watched.run("--html", tmp_path / "page.html", "--metrics-file", tmp_path / "m.prom")
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    assert "unproven and overdue" in done.stdout
    assert "Its end is unproven and overdue" in (tmp_path / "page.html").read_text()
    assert re.search(r"^ratchetlog_fleet_log_may_be_cut_short\S+ 1$", (tmp_path / "m.prom").read_text(), re.M)

    daemon.stop()
    line = watched.gather().check()
    assert "late" in [each["cause"] for each in line["silences"]["longest"]]
    assert (line["silences"], line["may_be_cut_short"]) == (watched.afresh()["silences"], False)


def prune(log, **settings):
    daemon = log.start(settings={"store.retention": "0s", **settings})
    log.ctl("prune")
    daemon.stop()


def test_retention_follows_a_prune_and_silences_outlast_it(watched):
    before = watched.add(b"two").check()
    prune(watched.log)
    line = watched.gather().check()
    assert (line["checked"], line["retention"]) == ("new", watched.afresh()["retention"])
    assert line["retention"]["first_seq"] >= before["retention"]["records"]
    assert line["silences"]["longest"][:1] == before["silences"]["longest"]
    assert watched.check("--full")["silences"] == line["silences"]
    assert "missing" in kinds(watched.check("--records-since=-1h", exits=1))


def test_records_that_leave_the_front_without_a_prune_are_a_finding(watched):
    watched.add(b"two").run()
    watched.log.sql("DELETE FROM records WHERE seq < 2", store=watched.copy)
    assert "missing" in kinds(watched.check(exits=1))


def test_retention_follows_archives_that_come_and_go(watched, tmp_path):
    archive = watched.stores / "archive"
    for text in (b"two", b"three"):
        prune(watched.log, **{"store.archive": archive})
        watched.add(text).run()
    whole = watched.check("--records-since=-1h")
    assert (whole["checked"], whole["retention"]["first_seq"]) == ("new", 0)
    assert "only to what follows the checkpoint" in whole["not_checked"][0]

    oldest, *_, newest = sorted(archive.glob("*.db"))
    for file, has_hole in ((newest, True), (oldest, False)):
        file.rename(tmp_path / "aside")
        retention = watched.check()["retention"]
        assert retention == watched.check()["retention"] == watched.afresh()["retention"]
        assert (bool(retention["holes"]), retention["first_seq"] == 0) == (has_hole, has_hole)
        (tmp_path / "aside").rename(file)
        assert watched.check()["retention"] == whole["retention"]


def test_stores_that_begin_after_the_checkpoint_do_not_replace_it(watched):
    watched.run()
    before = watched.remembered()
    watched.add(b"two").add(b"three").copy.unlink()
    last = watched.log.messages()[-1]
    run("ratchetlog", "export", watched.log.store, "--since", last["received_at"], "--out", watched.copy)
    assert watched.afresh()["retention"]["lacks_beginning"]
    assert "begin after the remembered checkpoint" in watched.check(exits=2)["message"]
    assert watched.remembered() == before


def test_a_slice_cannot_stand_in_for_records_that_are_too_young_to_go(watched):
    watched.add(b"two").run("--min-retention=1d")
    watched.copy.unlink()
    last = watched.log.messages()[-1]
    run("ratchetlog", "export", watched.log.store, "--since", last["received_at"], "--out", watched.copy)
    assert kinds(watched.check("--min-retention=1d", exits=1)) == {"missing"}
    assert watched.check()["retention"]["lacks_beginning"]  # Its key pins no retention.


def test_a_mirrors_folder_is_remembered(tmp_path):
    unpack("shipped", tmp_path)
    arguments = (tmp_path / "keys", tmp_path / "mirror", "--state", tmp_path / "state")
    first, second = (fleet(*arguments)["shipped.example"] for _ in range(2))
    assert (second["checked"], second["records"], second["may_be_cut_short"]) == ("new", 0, False)
    assert second["retention"]["records"] == first["records"]
    for name in ("silences", "retention", "overdue", "next_seal_due"):
        assert second[name] == first[name]


def test_a_store_may_be_packed_into_a_segment_between_runs(watched):
    watched.run()
    run(
        "ratchetlog",
        "export",
        watched.add(b"two").copy,
        "--layout",
        "segment",
        "--out",
        watched.stores / "1.seg",
    )
    watched.copy.unlink()
    line = watched.check()
    assert (line["checked"], line["retention"]) == ("new", watched.afresh()["retention"])
    assert line["silences"] == watched.afresh()["silences"]


def test_a_fresh_key_counts_once_it_is_given(watched):
    watched.run()
    watched.log.ctl("rekey", "--fresh")
    assert "wrong-key" in kinds(watched.add(b"two").check(exits=1))
    [fresh] = watched.log.folder.glob("public-*.key")
    shutil.copy(fresh, watched.keys)
    assert [watched.check()["checked"] for _ in range(2)] == ["full", "new"]
    (watched.keys / fresh.name).unlink()
    assert "wrong-key" in kinds(watched.check(exits=1))


def with_another_signature(checkpoint):
    return checkpoint[:-9] + (b"A" if checkpoint[-9:-8] != b"A" else b"B") + checkpoint[-8:]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        (".checkpoint", lambda _: b""),
        (".checkpoint", with_another_signature),
        (".json", lambda text: text.replace(b'"first_seq":0', b'"first_seq":1')),
        (".json", lambda text: text.replace(b'"format":1', b'"format":2')),
        (".json", lambda _: b"[" * 100_000),
    ],
)
def test_a_damaged_state_file_is_named_and_kept_and_the_other_catches_a_rollback(watched, suffix, damage):
    old = watched.copy.read_bytes()
    watched.add(b"two").run()
    file = watched.file(suffix)
    file.write_bytes(damage(file.read_bytes()))
    before = watched.remembered()
    assert str(file) in watched.add(b"three").run(exits=2).stderr
    watched.copy.write_bytes(old)
    assert "rollback" in kinds(watched.check(exits=1))
    assert watched.remembered() == before
    file.unlink()
    assert watched.gather().check()["remembered"]


def test_a_state_that_is_unusable_or_in_use_passes_nothing(watched):
    watched.run()
    folder = os.open(watched.state, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    assert "another run" in watched.run(exits=2).stderr
    os.close(folder)

    for file in watched.state.iterdir():
        file.write_text("junk")
    assert watched.check(exits=2)["verdict"] == "unchecked"
    assert set(watched.remembered().values()) == {b"junk"}
    watched.state = watched.copy
    assert "Not a directory" in watched.check(exits=2)["state_problem"]
    watched.state = watched.keys
    assert "for keys only" in watched.run(exits=2).stderr


def test_a_full_disk_loses_neither_the_state_nor_the_last_page(new_disk, new_log, tmp_path):
    disk = new_disk("disk", 1)
    watched = Watched(new_log(), tmp_path).add(b"one")
    watched.state, page = disk.folder / "state", disk.folder / "page.html"
    watched.run("--html", page)
    before = watched.remembered(), page.read_bytes()
    disk.fill()
    done = watched.add(b"two").run("--html", page, exits=2)
    assert done.stdout.startswith("intact")
    assert done.stderr.count("No space left") == 2
    assert (watched.remembered(), page.read_bytes()) == before
    disk.free()
    assert watched.check()["checked"] == "new"


def test_an_output_replaces_no_other_file(watched):
    store = watched.copy.read_bytes()
    for option in ("--html", "--metrics-file"):
        assert "is not from an earlier run" in watched.run(option, watched.copy, exits=2).stderr
    assert watched.copy.read_bytes() == store


def test_names_stay_text_in_the_page_the_metrics_and_the_terminal(new_log, tmp_path, promtool):
    name, junk = '<img/src="x">\\&', "<script>\n\x1b[2J\udcff.db"
    watched = Watched(new_log("log", "--name", name), tmp_path).add(b"one")
    (watched.stores / "below").mkdir()
    for folder in (watched.stores, watched.stores / "below"):
        (folder / junk).write_text("not a store" * 100)
    page, metrics = tmp_path / "fleet.html", tmp_path / "fleet.prom"
    for _ in range(2):
        done = watched.run("--html", page, "--metrics-file", metrics, exits=2)
    assert len(done.stdout.splitlines()) == 3
    assert "\x1b" not in done.stdout + done.stderr

    text = metrics.read_text()
    run(promtool, "check", "metrics", stdin=text.encode())
    assert f"log={json.dumps(name)}," in text
    assert 'ratchetlog_fleet_logs{verdict="unchecked"} 2\n' in text
    offered = set(re.findall(r"^ratchetlog_fleet_(\w+)", text, re.M))
    assert set(re.findall(r"ratchetlog_fleet_(\w+)", ALERTS.read_text())) <= offered
    assert_subject_kept("words", "fleet metrics", offered)
    assert offered <= set(re.findall(r"`(\w+)", (ROOT / "docs/reference/fleet.md").read_text()))

    chromium = find_chromium() or unavailable("chromium is missing; ./dev test gets it on Debian")
    with Browser(chromium, tmp_path / "profile") as browser:
        for width in (1100, 380):
            browser.open(page, width)
            assert (browser.requests(), browser.complaints()) == ([page.as_uri()], [])
            assert browser.value("document.documentElement.scrollWidth") <= width
        assert browser.value("document.querySelectorAll('script, img').length") == 0
        shown = browser.value("[...document.querySelectorAll('.logs a')].map(each => each.textContent)")
        assert shown == [r"<script>\n\x1b[2J\xff.db"] * 2 + [name]


def test_each_alert_fires_on_its_trouble_and_none_on_a_healthy_fleet(promtool, tmp_path):
    # A value every five minutes, for an hour: healthy, and then in trouble.
    cases = [
        ("Finding", 'log_verdict{verdict="missing"}', "0x12", "1x12"),
        ("Unchecked", 'logs{verdict="unchecked"}', "0x12", "1x12"),
        ("StateProblem", "state_problems", "0x12", "1x12"),
        ("NotChecked", "run_timestamp_seconds", "-80000x12", "-100000x12"),
        ("NotChecked", "run_timestamp_seconds", "0x12", "_x12"),
        ("LogBehind", "log_lag_seconds", "80000x12", "100000x12"),
        ("ClockWrong", "log_lag_seconds", "-5x12", "-600x12"),
        ("EndOverdue", "log_overdue_seconds", "600x12", "9000x12"),
        ("FullCheckOld", "log_full_check_timestamp_seconds", "-600000x12", "-900000x12"),
        ("RecordsGone", "log_lacks_beginning", "1x12", "0x6 1x5"),
        ("RecordsGone", "log_holes", "1x12", "1x6 2x5"),
    ]

    def expect(metric, values, alerts):
        series = {"run_timestamp_seconds": "0x12", metric: values}
        firing = [{"labels": f'{{alertname="RatchetlogFleet{alert}"}}', "value": 1} for alert in alerts]
        query = 'count by (alertname) (ALERTS{alertstate="firing"})'
        return {
            "interval": "5m",
            "input_series": [{"series": f"ratchetlog_fleet_{k}", "values": v} for k, v in series.items()],
            "promql_expr_test": [{"expr": query, "eval_time": "1h", "exp_samples": firing}],
        }

    tests = [expect(metric, healthy, []) for _, metric, healthy, _ in cases]
    tests += [expect(metric, troubled, [alert]) for alert, metric, _, troubled in cases]
    plan = tmp_path / "plan.json"
    plan.write_text(json.dumps({"rule_files": [str(ALERTS)], "evaluation_interval": "5m", "tests": tests}))
    run(promtool, "test", "rules", plan)
