"""What is off until it is enabled: the mirror and its timers, the HTTP socket, the drop-ins and the library.

The machine is called vault, and is its own mirror.
"""

import json
import re
import shutil
from pathlib import Path

from machine import (
    CONF_D,
    KEPT_KEY,
    LOG,
    await_successor,
    entries,
    new_message,
    sh,
    the_log_verifies_with_every_message_once,
    unit,
    wait_for,
)

MIRROR = Path("/var/lib/ratchetlog-mirror")
SEARCH_MIRROR = f"ratchetlog show {MIRROR}/stores --key {MIRROR}/keys --partial"
DROP_INS = Path("/etc/systemd/system/ratchetlogd.service.d")


def await_shipping() -> str:
    """Logs a message, and returns it once the mirror has it."""
    text = new_message("journal", "shipped")
    sh(f"logger {text}")
    wait_for(lambda: text in sh(f"{SEARCH_MIRROR} --grep {text} || true"), "the mirror's copy")
    return text


def the_library_installs_alone_and_builds_its_example() -> None:
    sh("dpkg --install /test/libratchetlog-sign*.deb")
    example = "/usr/share/doc/libratchetlog-sign-dev/examples/sign_and_verify"
    sh(f"cc -o /test/example {example}.c $(pkg-config --cflags --libs ratchetlog-sign)")
    for command in ("/test/example /test/c.key", f"python3 {example}.py /test/python.key"):
        honest, stolen = sh(command).splitlines()
        assert honest == "valid, from period 0"
        assert stolen.startswith("refused: it was signed in period 1")


def the_signing_tool_needs_only_the_library() -> None:
    sh("dpkg --install /test/ratchetlog-sign_*.deb && test -f /usr/share/man/man1/ratchetlog-sign.1.gz")
    Path("/test/letter").write_text("Dear reader")
    sh("ratchetlog-sign generate --key /test/tool.key")
    sh("ratchetlog-sign sign --key /test/tool.key /test/letter")
    sh("ratchetlog-sign verify --key /test/tool.key.pub /test/letter")
    Path("/test/letter").write_text("Dear leader")
    sh("ratchetlog-sign verify --key /test/tool.key.pub /test/letter", fails=True)


def the_guides_five_commands_set_up_a_mirror() -> None:
    sh("ssh-keygen -q -t ed25519 -N '' -f /root/.ssh/id_ed25519 && systemctl start ssh")
    shutil.copy("/root/.ssh/id_ed25519.pub", "/root/.ssh/authorized_keys")
    Path("/root/.ssh/known_hosts").write_text(
        "vault " + Path("/etc/ssh/ssh_host_ed25519_key.pub").read_text()
    )
    block = Path("/test/shipping.md").read_text().split("```sh\n")[1].split("```")[0]
    *setting_up, checking = [line for line in block.splitlines() if line and not line.startswith("#")]
    assert len(setting_up) == 4
    for command in setting_up:
        sh(f"cd /test && {command}")
    shutil.copy(LOG / "public.key", KEPT_KEY)
    await_shipping()
    assert re.search(r"intact.*vault|vault.*intact", sh(checking))
    sh("systemd-analyze security --threshold=15 ratchetlog-mirror.service")


def the_mirror_keeps_its_secrets_and_writes_its_metrics() -> None:
    sh("useradd --groups ratchetlog-readers auditor")
    assert "probe-shipped" in sh(f"runuser -u auditor -- {SEARCH_MIRROR}")
    keys = sh(f"grep -rl 'PRIVATE KEY' {MIRROR}/keys")
    assert "Permission denied" in sh(f"runuser -u auditor -- cat {keys}", fails=True)
    sh(f"runuser -u nobody -- ls {MIRROR}/stores", fails=True)
    wait_for(Path("/run/ratchetlog-mirror/ratchetlog-mirror.prom").exists, "the mirror's metrics")
    assert "vault" in sh("runuser -u nobody -- cat /run/ratchetlog-mirror/ratchetlog-mirror.prom")


def the_timers_check_and_index_the_mirrors_logs() -> None:
    sh("systemctl enable --now ratchetlog-fleet.timer ratchetlog-index.timer")
    for _ in range(2):  # The second run starts from what the first one left.
        text = await_shipping()
        sh("systemctl start ratchetlog-fleet ratchetlog-index")
    assert "vault" in sh("runuser -u nobody -- cat /var/lib/ratchetlog-fleet/ratchetlog-fleet.prom")
    assert "vault" in sh("runuser -u auditor -- cat /var/lib/ratchetlog-fleet/fleet.html")
    sh("runuser -u nobody -- cat /var/lib/ratchetlog-fleet/fleet.html", fails=True)
    assert text in sh(
        f"runuser -u auditor -- {SEARCH_MIRROR} --index /var/lib/ratchetlog-index --grep {text}"
    )
    assert sh("find /var/lib/ratchetlog-index -type f")
    sh("runuser -u nobody -- ls /var/lib/ratchetlog-index", fails=True)


def the_timers_work_while_the_mirror_is_stopped() -> None:
    sh("systemctl stop ratchetlog-mirror && systemctl start ratchetlog-fleet ratchetlog-index")
    sh("systemctl start ratchetlog-mirror")


def an_upgrade_restarts_the_mirror() -> None:
    pid = unit("MainPID", "ratchetlog-mirror")
    sh("dpkg --install /test/next.deb")
    await_successor(pid, "ratchetlog-mirror")
    await_shipping()
    sh("systemctl is-active ratchetlog-fleet.timer && systemctl is-active ratchetlog-index.timer")


def the_http_socket_holds_a_request_through_a_stop() -> None:
    sh("install -m 0640 -g ratchetlog /dev/null /etc/ratchetlog/tokens")
    token = "0123456789abcdef" * 3
    Path("/etc/ratchetlog/tokens").write_text(f"shop: {token}\n")
    (CONF_D / "http.toml").write_text('listen = ["http://*:4318?tokens=/etc/ratchetlog/tokens"]')
    sh("systemctl enable ratchetlogd-http.socket && systemctl restart ratchetlogd")
    post = "curl --silent --show-error --fail http://127.0.0.1:4318/v1/lines --data-binary"
    assert "401" in sh(f"{post} refused", fails=True)
    sh("systemctl stop ratchetlogd")
    answer = sh(f"{post} {new_message('tcp', 'http')} --oauth2-bearer {token}")
    assert json.loads(answer)["count"] == 1


def follow(file: Path, mode: str, drop_in: str) -> None:
    """The service cannot read the file until it has that drop-in."""
    sh(f"install -D -m {mode} -g adm /dev/null {file}")
    text = new_message("file", drop_in)
    file.write_text(text + "\n")
    (CONF_D / "files.toml").write_text(f'listen = ["file://{file}"]')
    sh("systemctl reload ratchetlogd")

    def is_sealed(words: str) -> bool:
        return any(
            words in (entry["message"] or "") for entry in entries() if entry["transport"] != "journal"
        )

    wait_for(lambda: is_sealed(f"{file}: Permission denied"), "a complaint")
    assert not is_sealed(text)
    sh(f"install -Dt {DROP_INS} /usr/share/ratchetlog/{drop_in}.conf")
    sh("systemctl daemon-reload && systemctl restart ratchetlogd")
    wait_for(lambda: is_sealed(text), f"the line of {file}")


def a_drop_in_opens_the_files_of_adm() -> None:
    follow(Path("/var/log/shop/shop.log"), "0640", "read-var-log")


def a_drop_in_opens_roots_files_but_not_the_passwords() -> None:
    follow(Path("/var/log/pods/pod.log"), "0600", "read-any-file")
    view = f"/proc/{unit('MainPID')}/root"
    assert sh(f"cat {view}/etc/shadow && ls {view}/etc/ssh") == ""


def a_credential_keeps_the_key_encrypted() -> None:
    sh(
        "head -c 32 /dev/urandom | base64 |"
        " systemd-creds encrypt --name=ratchetlog.passphrase - /etc/ratchetlog/passphrase.cred"
    )
    sh(f"install -D -m 644 -t {DROP_INS} /usr/share/ratchetlog/encrypted-key.conf")
    sh("systemctl daemon-reload && systemctl restart ratchetlogd && ratchetlogctl evolve")
    sh("systemctl stop ratchetlogd")
    assert "passphrase" in sh("ratchetlogctl evolve", fails=True)
    sh("systemctl start ratchetlogd")
    assert [entry["transport"] for entry in entries() if entry["msgid"] == "key-encrypted"] == ["self"]
    await_shipping()


def removing_stops_every_unit() -> None:
    sh("dpkg --purge ratchetlog")
    active = sh("systemctl list-units --state=active --no-legend 'ratchetlog*'")
    assert not active, active
    assert list((MIRROR / "stores").glob("*.db"))


BOOTS = [
    [
        the_library_installs_alone_and_builds_its_example,
        the_signing_tool_needs_only_the_library,
        the_guides_five_commands_set_up_a_mirror,
        the_mirror_keeps_its_secrets_and_writes_its_metrics,
        the_timers_check_and_index_the_mirrors_logs,
        the_timers_work_while_the_mirror_is_stopped,
        an_upgrade_restarts_the_mirror,
        the_http_socket_holds_a_request_through_a_stop,
        a_drop_in_opens_the_files_of_adm,
        a_drop_in_opens_roots_files_but_not_the_passwords,
        a_credential_keeps_the_key_encrypted,
        the_log_verifies_with_every_message_once,
        removing_stops_every_unit,
    ]
]
