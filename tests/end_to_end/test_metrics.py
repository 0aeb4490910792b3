"""The metrics and the example alerts, as Prometheus's own promtool judges them."""

import contextlib
import json
import re
import signal
import socket
from urllib.parse import urlsplit

import pytest

from harness import PATIENCE, ROOT, run, wait_for

ALERTS = ROOT / "packaging/prometheus/alerts.yml"
ANY_PORT = {"metrics.listen": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def promtool(peer):
    unpacked = ROOT / "build-tools/promtool/promtool"
    return str(unpacked) if unpacked.exists() else peer("promtool")


def connect(log):
    url = urlsplit(log.status()["metrics"])
    return socket.create_connection((url.hostname, url.port), timeout=PATIENCE)


def ask(log, *pieces):
    with connect(log) as connection:
        for piece in pieces:
            connection.sendall(piece)
        head, _, body = connection.makefile("rb").read().decode().partition("\r\n\r\n")
    return int(head.split()[1]), body


def scrape(log):
    code, page = ask(log, b"GET /metrics HTTP/1.1\r\n", b"Host: localhost\r\n\r\n")
    assert code == 200
    return page


def values(page):
    return {name: float(value) for name, value in re.findall(r"^(\w+)(?:\{.*\})? (\S+)$", page, re.M)}


def test_the_metrics_agree_with_status_and_pass_promtool(new_log, promtool):
    log = new_log("log", "--name", 'a"b\\c')
    daemon = log.start("tcp", "udp://127.0.0.1:0?allow=192.0.2.1", settings=ANY_PORT)
    daemon.send_lines(["hello"] * 25)
    daemon.send_datagrams("udp", [b"not allowed"] * 3)
    log.flush()

    page = scrape(log)
    run(promtool, "check", "metrics", stdin=page.encode())
    assert 'log="a\\"b\\\\c"' in page
    metrics = values(page)
    assert metrics["ratchetlog_records_total"] == log.status()["records"] > 25
    assert metrics["ratchetlog_dropped_messages_total"] == 3
    assert metrics["ratchetlog_listeners"] == 2


def test_odd_and_idle_clients_do_not_keep_the_scraper_out(log):
    log.start(settings=ANY_PORT)
    assert ask(log, b"GET / HTTP/1.0\n\n")[0] == 404
    assert ask(log, b"GET /metrics HTTP/1.1\nHost: x\nConnection: close\n\n")[0] == 200
    assert ask(log, b"POST /metrics HTTP/1.1\r\nHost: x\r\n\r\n")[0] == 405
    assert ask(log, b"HEAD /metrics?x=1 HTTP/1.1\r\nHost: x\r\n\r\n") == (200, "")
    assert ask(log, b"GET /metrics HTTP/1.1\r\nHost: ".ljust(16384, b"x"))[0] == 431
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(connect(log)) for _ in range(17)]
        assert "ratchetlog_period" in values(scrape(log))
        assert idle[0].recv(1) == b""


def test_a_reload_opens_and_closes_the_port_or_changes_nothing(log, tmp_path):
    config = tmp_path / "ratchetlog.toml"
    config.write_text("")
    daemon = log.start(arguments=["--config", config])

    def reload(text, until):
        config.write_text(text)
        daemon.process.send_signal(signal.SIGHUP)
        return wait_for(lambda: until(log.status()), "the reload")

    assert log.status()["metrics"] is None
    reload('metrics.listen = "127.0.0.1:0"', lambda status: status["metrics"])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        both = f'listen = "udp://127.0.0.1:0"\nmetrics.listen = "127.0.0.1:{taken.getsockname()[1]}"'
        assert "metrics.listen" in reload(both, lambda status: status["reload_problem"])
    metrics = values(scrape(log))
    assert (metrics["ratchetlog_reload_refused"], metrics["ratchetlog_listeners"]) == (1, 0)
    reload("", lambda status: status["metrics"] is None and status["reload_problem"] is None)


def test_the_alerts_name_metrics_that_exist(log, promtool, tmp_path):
    run(promtool, "check", "rules", ALERTS)
    settings = {**ANY_PORT, "store.max_size": "1GB", "store.retention": "1y", "publish.folder": tmp_path}
    with socket.create_server(("127.0.0.1", 0)) as receiver:
        forwarding = f"tcp://127.0.0.1:{receiver.getsockname()[1]}?confirm_after=0s"
        daemon = log.start(settings={**settings, "forward.to": forwarding})
        page = scrape(log)
        daemon.stop()
    run(promtool, "check", "metrics", stdin=page.encode())
    # The one left out exists only once a witness has answered.
    named = set(re.findall(r"ratchetlog_\w+", ALERTS.read_text())) - {
        "ratchetlog_witnessed_timestamp_seconds"
    }
    assert named <= {sample.partition("{")[0] for sample in values(page)}


def test_a_gap_of_over_a_day_shows_until_a_person_vouches_for_the_clock(new_log):
    log = new_log("log", "--min-retention", "1d")
    settings = {**ANY_PORT, "store.retention": "30d"}
    daemon = log.start(settings=settings)
    assert values(scrape(log))["ratchetlog_pruning_doubts_clock"] == 0
    daemon.stop()

    # To the pruner, this looks like a log that was made two days before its first start.
    for file in log.folder.glob("prune-*"):
        file.unlink()
    log.sql("UPDATE seals SET sealed_at = sealed_at - ? WHERE number = 1", 2 * 86400 * 10**6)
    log.start(settings=settings)
    wait_for(lambda: values(scrape(log))["ratchetlog_pruning_doubts_clock"], "the metric")
    assert "ratchetlogctl prune" in log.status()["pruning_problem"]
    log.ctl("prune")
    assert (log.status()["pruning_doubts_clock"], log.status()["pruning_problem"]) == (False, None)


def test_each_alert_fires_on_its_trouble_and_none_on_a_healthy_log(promtool, tmp_path):
    # A value every five minutes, for two hours: healthy, and then in trouble.
    cases = [
        ("Down", "up", "1x24", "0x24"),
        ("IntakePaused", "ratchetlog_intake_paused", "0x24", "1x24"),
        ("KeyOverdue", "ratchetlog_key_time_left_seconds", "30x24", "30-300x24"),
        ("KeyOverdue", "ratchetlog_missed_deadlines_total", "1x24", "0x20 1x3"),
        ("Shrank", "ratchetlog_records_total", "9+9x24", "900x20 5x3"),
        ("WitnessSawFork", "ratchetlog_publish_fork", "0x24", "1x24"),
        ("Dropping", "ratchetlog_dropped_messages_total", "7x24", "0+1x24"),
        ("DiskFilling", "ratchetlog_disk_free_bytes", "9000-1x24", "9000-100x24"),
        ("WalBlocked", "ratchetlog_wal_blocked", "0x24", "1x24"),
        ("OldKeysKept", "ratchetlog_old_keys_kept", "0x24", "1x24"),
        ("NotWitnessed", "ratchetlog_witnessed_timestamp_seconds", "0+300x24", "0x24"),
        ("DestinationBehind", "ratchetlog_destination_behind_seconds", "5x24", "0+300x24"),
        ("DestinationFailing", "ratchetlog_destination_failing", "0x24", "1x24"),
        ("RecordsRefused", "ratchetlog_destination_records_refused", "7x24", "0+1x24"),
        ("PruningWaits", "ratchetlog_pruning_waits", "0x24", "1x24"),
        ("PruningDoubtsClock", "ratchetlog_pruning_doubts_clock", "0x24", "1x24"),
        ("ReloadRefused", "ratchetlog_reload_refused", "0x24", "1x24"),
        ("Restarting", "ratchetlog_start_timestamp_seconds", "5x24", "0+300x24"),
    ]
    check_alerts(promtool, tmp_path, ALERTS, cases)


def test_each_alert_of_a_mirror_fires_on_its_trouble_and_none_on_a_healthy_one(promtool, tmp_path):
    cases = [
        ("MirrorFinding", 'ratchetlog_mirror_alarm{kind="fork"}', "0x24", "1x24"),
        ("MirrorFinding", 'ratchetlog_mirror_alarm{kind="tampered"}', "0x24", "1x24"),
        ("MirrorIncomplete", 'ratchetlog_mirror_alarm{kind="gap"}', "0x24", "1x24"),
        ("MirrorStalled", "ratchetlog_mirror_read_until_timestamp_seconds", "0+300x24", "0x24"),
        ("MirrorStalled", "ratchetlog_mirror_read_until_timestamp_seconds", "0+300x24", "0+300x12"),
        ("MirrorCannotPack", "ratchetlog_mirror_packing_failures", "1x20 0x3", "1x24"),
        ("MirrorClockWentBack", "ratchetlog_mirror_clock_lead_seconds", "5x24", "3600x24"),
    ]
    running = {"ratchetlog_mirror_read_until_timestamp_seconds": "0+300x24"}
    check_alerts(promtool, tmp_path, ALERTS.with_name("mirror-alerts.yml"), cases, running)


def check_alerts(promtool, tmp_path, rules, cases, background=None):
    assert {case[0] for case in cases} == set(re.findall(r"alert: Ratchetlog(\w+)", rules.read_text()))

    def expect(metric, series, alerts):
        samples = [{"labels": f'{{alertname="Ratchetlog{alert}"}}', "value": 1} for alert in alerts]
        firing = 'count by (alertname) (ALERTS{alertstate="firing"})'
        return {
            "interval": "5m",
            "input_series": [
                {"series": name if "{" in name else f'{name}{{job="ratchetlog"}}', "values": values}
                for name, values in {**(background or {}), metric: series}.items()
            ],
            "promql_expr_test": [{"expr": firing, "eval_time": "2h", "exp_samples": samples}],
        }

    tests = [expect(metric, healthy, []) for _, metric, healthy, _ in cases]
    tests += [expect(metric, troubled, [alert]) for alert, metric, _, troubled in cases]
    plan = tmp_path / "plan.json"
    plan.write_text(json.dumps({"rule_files": [str(rules)], "evaluation_interval": "5m", "tests": tests}))
    run(promtool, "test", "rules", plan)
