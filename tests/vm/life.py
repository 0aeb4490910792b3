"""A service's life, from installing to purging."""

import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

from machine import (
    CONF_D,
    KEPT_KEY,
    LOG,
    PACKAGE,
    SOCKETS,
    await_successor,
    entries,
    new_message,
    send,
    sh,
    socket_units_bring_the_ports,
    steady_datagrams,
    the_log_verifies_with_every_message_once,
    unit,
    wait_for,
)

RECEIVED = Path("/test/received")  # The last checkpoint that receiver.service got.


def installing_starts_sealing_the_journal() -> None:
    send("logger")
    printed = sh(f"dpkg --install {PACKAGE}")
    shutil.copy(LOG / "public.key", KEPT_KEY)
    fingerprint = sh(f"sha256sum {KEPT_KEY}").split()[0]
    assert fingerprint in printed, printed
    send("logger", "systemd-cat")
    assert any(
        fingerprint in (entry["message"] or "") for entry in entries() if entry["transport"] == "journal"
    )
    assert unit("StatusText").startswith("Sealing")
    sh("systemctl is-active rsyslog ratchetlog-verify.timer && grep -q probe-logger /var/log/syslog")
    sh("systemd-analyze security --threshold=15 ratchetlogd.service")


def reloads_and_a_restart_lose_nothing() -> None:
    with steady_datagrams():
        (CONF_D / "more.toml").write_text('key.intervall = "5s"')
        sh("systemctl reload ratchetlogd", fails=True)
        assert "more.toml:1" in sh("ratchetlogctl status")
        assert "nearest valid key" in sh("journalctl --sync && journalctl -u ratchetlogd -p warning")
        (CONF_D / "more.toml").write_text('key.interval = "30s"\nmetrics.listen = "127.0.0.1:9514"')
        sh("systemctl reload ratchetlogd")
        page = sh(
            r"""bash -c 'exec 3<>/dev/tcp/127.0.0.1/9514; printf "GET /metrics HTTP/1.0\n\n" >&3; cat <&3'"""
        )
        assert "ratchetlog_reload_refused 0" in page
        sh("systemctl restart ratchetlogd")
    send()


def a_killed_daemon_comes_back() -> None:
    pid = unit("MainPID")
    sh("ratchetlogctl flush")
    send("logger")
    sh(f"kill -KILL {pid}")
    send()
    await_successor(pid)
    assert [entry["transport"] for entry in entries() if entry["msgid"] == "recovered"] == ["self"]


def the_watchdog_replaces_a_stuck_daemon() -> None:
    drop_in = Path("/run/systemd/system/ratchetlogd.service.d/watchdog.conf")
    drop_in.parent.mkdir()
    drop_in.write_text("[Service]\nWatchdogSec=12s\n")
    sh("systemctl daemon-reload && systemctl restart ratchetlogd")
    pid = unit("MainPID")
    time.sleep(16)
    assert unit("MainPID") == pid
    sh(f"kill -STOP {pid}")
    send()
    await_successor(pid)
    drop_in.unlink()
    sh("systemctl daemon-reload && systemctl restart ratchetlogd")


def readers_get_the_log_but_not_the_key() -> None:
    sh("useradd --groups ratchetlog-readers auditor")
    sh(f"runuser -u auditor -- ratchetlog verify {LOG}/log.db --key {LOG}/public.key")
    for forbidden in (
        f"cat {LOG}/secret.key",
        f"touch {LOG}/log.db",
        f"touch {LOG}/new",
        "ratchetlogctl evolve",
    ):
        assert "Permission denied" in sh(f"runuser -u auditor -- {forbidden}", fails=True)
    sh(f"runuser -u nobody -- cat {LOG}/log.db", fails=True)
    sh("systemctl start ratchetlog-verify")


def root_does_not_lock_the_service_out() -> None:
    sh(f"systemctl stop {SOCKETS} ratchetlogd")
    sh(f"umask 077; echo {new_message('file', 'import')} | ratchetlogctl import -")
    sh("umask 077; ratchetlogctl evolve && ratchetlogctl rekey && ratchetlogctl snapshot /test/snapshot.db")
    with subprocess.Popen(["ratchetlogctl", "import", "-"], stdin=subprocess.PIPE, umask=0o077) as importing:
        assert importing.stdin
        importing.stdin.write(b"a line that may be lost\n" * 4000)
        importing.stdin.flush()
        wait_for((LOG / "control.sock").exists, "the import to start")
        importing.kill()
    assert sh(f"find {LOG} ! -type s ! -user ratchetlog") == ""
    sh("systemctl start ratchetlogd")
    sh(f"runuser -u auditor -- ratchetlog verify {LOG}/log.db --key {LOG}/public.key")
    send()


def checkpoints_go_over_a_network() -> None:
    Path("/etc/network/interfaces").write_text(
        "auto wire\niface wire inet static\n  address 192.0.2.1/24\n"
        "  pre-up ip link add wire type veth peer name far-end && ip link set far-end up\n"
    )
    sh("systemctl restart networking && systemctl enable --now network-manager && systemctl start receiver")
    (CONF_D / "publish.toml").write_text(
        'publish.command = ["bash", "-c", "exec 3<>/dev/tcp/192.0.2.1/9000 && (cat; echo .) >&3 && cat <&3"]'
    )
    sh("systemctl reload ratchetlogd && ratchetlogctl evolve")
    wait_for(RECEIVED.exists, "a checkpoint")


def an_ordinary_service_prepares_its_last_words() -> None:
    words = new_message("udp", "farewell")
    farewell = f'sh -c "sleep 3; logger --server 127.0.0.1 --port 514 --udp {words}"'
    sh(f"systemd-run --property RemainAfterExit=yes --property 'ExecStop={farewell}' true")


def it_stopped_late_and_started_early() -> None:
    started = int(unit("ActiveEnterTimestampMonotonic"))
    assert 0 < started <= int(unit("ActiveEnterTimestampMonotonic", "basic.target"))
    assert "ordering cycle" not in sh("journalctl -p notice")
    log = entries()
    [farewell] = [entry for entry in log if entry["transport"] == "udp" and "farewell" in entry["message"]]
    assert any(entry["msgid"] == "stopped" for entry in log if entry["seq"] > farewell["seq"])
    send()


def the_last_checkpoint_found_the_network() -> None:
    (CONF_D / "publish.toml").unlink()
    sh("systemctl reload ratchetlogd && systemctl is-active network-manager ratchetlogd-shutdown")
    stopped = [entry["seq"] for entry in entries() if entry["msgid"] == "stopped"][-1]
    published = int(RECEIVED.read_text().splitlines()[1])
    assert published == stopped + 1, f"{published} of {stopped + 1} records were published"
    pid = unit("MainPID")
    sh("systemctl restart ratchetlogd-shutdown")
    assert unit("MainPID") == pid


def an_upgrade_loses_nothing() -> None:
    pid = unit("MainPID")
    with steady_datagrams():
        sh("dpkg --install /test/next.deb")
        await_successor(pid)
    send()
    sh("systemctl start ratchetlog-verify")


def purging_keeps_the_log_and_the_key() -> None:
    sh("dpkg --remove ratchetlog")
    sh(f"systemctl is-active ratchetlogd {SOCKETS}", fails=True)
    before = sh(f"cd {LOG} && sha256sum log.db public.key secret.key")
    sh("dpkg --purge ratchetlog")
    assert sh(f"cd {LOG} && sha256sum log.db public.key secret.key") == before
    send("logger")
    (CONF_D / "ports.toml").unlink()
    sh(f"dpkg --install {PACKAGE}")


def the_timers_check_fails_on_an_edit() -> None:
    sh("systemctl start ratchetlog-verify")
    send("logger")
    seq = next(entry["seq"] for entry in reversed(entries()) if entry["transport"] == "journal")
    sh("systemctl stop ratchetlogd")
    sqlite3.connect(LOG / "log.db", isolation_level=None).execute(
        "UPDATE records SET received_at = received_at + 1 WHERE seq = ?", (seq,)
    )
    for _ in range(2):
        sh("systemctl start ratchetlog-verify", fails=True)
    assert "ratchetlog-verify.service" in sh("systemctl --failed")
    assert str(seq) in sh("journalctl --sync && journalctl -o cat -t ratchetlog-verify")


BEFORE_REBOOT = [
    installing_starts_sealing_the_journal,
    socket_units_bring_the_ports,
    reloads_and_a_restart_lose_nothing,
    a_killed_daemon_comes_back,
    the_watchdog_replaces_a_stuck_daemon,
    readers_get_the_log_but_not_the_key,
    root_does_not_lock_the_service_out,
    checkpoints_go_over_a_network,
    an_ordinary_service_prepares_its_last_words,
]
AFTER_REBOOT = [
    it_stopped_late_and_started_early,
    the_last_checkpoint_found_the_network,
    an_upgrade_loses_nothing,
    purging_keeps_the_log_and_the_key,
    the_log_verifies_with_every_message_once,
    the_timers_check_fails_on_an_edit,
]
BOOTS = [BEFORE_REBOOT, AFTER_REBOOT]
