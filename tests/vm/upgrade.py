"""From the package of release 1.0.0 to this one, while messages arrive."""

import shutil

from machine import (
    KEPT_KEY,
    LOG,
    PACKAGE,
    await_successor,
    entries,
    send,
    sh,
    socket_units_bring_the_ports,
    steady_datagrams,
    the_log_verifies_with_every_message_once,
    unit,
)


def the_release_seals_and_checks_a_log() -> None:
    sh("dpkg --install /test/released.deb")
    assert sh("ratchetlogd --version") == "ratchetlogd 1.0.0"
    shutil.copy(LOG / "public.key", KEPT_KEY)
    send("logger", "systemd-cat")
    sh("ratchetlogctl evolve && systemctl start ratchetlog-verify")


def the_upgrade_starts_the_new_program() -> None:
    before, pid = entries(), unit("MainPID")
    with steady_datagrams():
        sh(f"apt install {PACKAGE}")
        await_successor(pid)
    version = sh(f"dpkg-deb --field {PACKAGE} Version")
    assert sh(f"/proc/{unit('MainPID')}/exe --version") == f"ratchetlogd {version}"
    after = entries()
    assert [entry["raw_b64"] for entry in after[: len(before)]] == [entry["raw_b64"] for entry in before]
    starts = [entry["message"] for entry in after if entry["msgid"] == "started"]
    assert "version 1.0.0" in starts[-2], starts
    assert f"version {version}" in starts[-1], starts
    assert not [entry for entry in after if entry["msgid"] == "recovered"]
    send()


def the_timer_goes_on_from_the_releases_checkpoint() -> None:
    sh("test -s /var/lib/ratchetlog-verify/checkpoint && systemctl start ratchetlog-verify")


def new_units_wait_to_be_enabled() -> None:
    sh("systemctl is-active ratchetlogd-shutdown")
    for name in (
        "ratchetlog-mirror",
        "ratchetlog-fleet.timer",
        "ratchetlog-index.timer",
        "ratchetlogd-http.socket",
    ):
        assert (unit("UnitFileState", name), unit("ActiveState", name)) == ("disabled", "inactive"), name
    sh("id ratchetlog-mirror && id ratchetlog-fleet")


BOOTS = [
    [
        the_release_seals_and_checks_a_log,
        socket_units_bring_the_ports,
        the_upgrade_starts_the_new_program,
        the_timer_goes_on_from_the_releases_checkpoint,
        new_units_wait_to_be_enabled,
        the_log_verifies_with_every_message_once,
    ]
]
