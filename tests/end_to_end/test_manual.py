"""The manual stays true: its links lead somewhere, its names exist, and its examples run."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys

import pytest

import manual
import senders
from devices import CLIENT
from harness import BUILD, PATIENCE, PROGRAMS, ROOT, SIGNING_TOOL, Log, run
from kafka_rig import lasting_port

sys.path.append(str(ROOT / "packaging/manual"))
from interface import read_command

pytestmark = pytest.mark.repetitive

PATHS = [*PROGRAMS.values(), BUILD / CLIENT, SIGNING_TOOL]


@pytest.fixture(scope="module")
def programs():
    return {path.name: read_command(path) for path in PATHS}


@pytest.fixture(scope="module")
def whole_text():
    return "\n".join(page.read_text() for page in manual.PAGES)


def test_every_link_leads_somewhere():
    dead = []
    for page in manual.PAGES:
        for link in manual.links(page):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in manual.anchors(target)):
                dead.append(f"{page.name}: {link}")
    assert dead == []


def test_the_index_lists_every_page():
    listed = {(manual.INDEX.parent / link).resolve() for link in manual.links(manual.INDEX)}
    assert set(manual.PAGES) - listed == {manual.INDEX}


def test_every_source_file_that_is_named_exists():
    folders = [
        ROOT / name
        for name in ("daemon", "docs", "libsign", "packaging", "schema", "tests", "verifier", ".ci")
    ]
    files = [path.as_posix() for folder in folders for path in folder.rglob("*.*")]
    spans = {span for page in manual.PAGES for span in manual.spans(page)}
    named = {span for span in spans if re.fullmatch(r"(?!\.\./)[\w/.]+\.(cpp|hpp|h|py)", span)}
    assert named
    assert {name for name in named if not any(file.endswith(f"/{name}") for file in files)} == set()


def unknown_names(line, programs):
    name, *words = line.split()
    path = [programs[name]]
    while path[-1].commands and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        word = words.pop(0)
        named = [command for command in path[-1].commands if command.words[-1] == word]
        if not named:
            return [word]
        path += named
    known = {name for command in path for option in command.options for name in option.names}
    return [flag for flag in re.findall(r"(?<=[ \[])--?[A-Za-z][\w-]*", line) if flag not in known]


def test_every_command_line_uses_commands_and_options_that_exist(programs):
    lines = [(page.name, line) for page in manual.PAGES for line in manual.command_lines(page)]
    assert {line.split()[0] for _, line in lines} == set(programs)
    assert [(page, line, names) for page, line in lines if (names := unknown_names(line, programs))] == []


def test_every_command_is_in_the_manual(programs):
    spans = {span for page in manual.PAGES for span in manual.spans(page)}
    lines = {line for page in manual.PAGES for line in manual.command_lines(page)}
    first_words = {word for text in spans | lines for word in text.split()[:3]}
    commands = {command.words[-1] for program in programs.values() for command in program.walk()}
    assert commands - first_words == set()


def test_every_key_of_the_json_is_in_the_manual(log, daemon, whole_text):
    keys = {*log.status(), *log.verify(), *log.show()[0]}
    keys |= {
        *json.loads(
            run("ratchetlog", "seals", log.store, "--key", log.public_key, "--json").stdout.splitlines()[0]
        )
    }
    assert {key for key in keys if f"`{key}`" not in whole_text} == set()


def test_every_configuration_is_valid(tmp_path):
    senders.issue_usual(tmp_path)
    (tmp_path / "kafka-password").write_text("secret\n")
    (tmp_path / "tokens").write_text("secret\n")
    (tmp_path / "s3-credentials").write_text("[default]\n")
    (tmp_path / "splunk-token").write_text("secret\n")
    (tmp_path / "tsa.pem").write_text((tmp_path / "ca.crt").read_text())
    config = tmp_path / "ratchetlog.toml"
    blocks = [block for page in manual.PAGES for block in manual.blocks(page, "toml")]
    assert blocks
    for block in blocks:
        text = block.replace("/etc/ratchetlog", str(tmp_path))
        config.write_text(re.sub(r"sha-256:[\w:]+\.\.\.", senders.fingerprint(tmp_path / "sender.crt"), text))
        run("ratchetlogd", "--check-config", "--config", config)


def shell(script, folder, exits=0):
    """Runs an example in a folder, with the log in its subfolder "log" for the system's own."""
    tools = folder / "tools"
    tools.mkdir(exist_ok=True)
    # A --dir after the command's name prevails.
    control = shlex.join([str(PROGRAMS["ratchetlogctl"]), "--dir", str(folder / "log")])
    for name, body in {"ratchetlogctl": f'exec {control} "$@"', "ssh": 'exec sh -c "$2"'}.items():
        (tools / name).write_text(f"#!/bin/sh\n{body}\n")
        (tools / name).chmod(0o755)
    path = os.pathsep.join([str(tools), *(str(path.parent) for path in PATHS), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-ec", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert done.returncode == exits, done.stdout + done.stderr
    return done.stdout


def shell_with_own_daemon(script, folder):
    """For an example that starts a daemon for "mylog" in the background."""
    script = script.replace("5514", str(lasting_port()))
    # A busy machine may need more than the second that the example waits.
    script = script.replace("sleep 1", "until ratchetlogctl status --dir mylog; do kill -0 $!; done")
    return shell(f"trap 'kill $! || true; wait' EXIT\n{script}", folder)


def on_the_host(script, folder):
    """Points an example at the log that shell() uses, and at whatever fresh key that has."""
    return script.replace("/var/lib/ratchetlog", f"{folder}/log").replace("public-1a2b3c4d", "public-*")


def test_the_readmes_quick_start_runs(tmp_path):
    script = manual.checking_exits(manual.example("README.md", "ratchetlogctl init"))
    output = shell_with_own_daemon(script, tmp_path)
    assert re.search(r"^\[post-compromise\] .*: hello$", output, re.M)
    assert re.search(r"\|hello$", output, re.M)
    assert Log(tmp_path / "mylog").verify()["verdict"] == "intact"


def test_the_tutorial_runs(tmp_path):
    _build, *steps = manual.steps("start/tutorial.md")
    output = shell_with_own_daemon("".join(steps), tmp_path)
    assert re.findall(r"^Verdict: +(\w+)", output, re.M) == [
        "intact",
        "tampered",
        "tampered",
        "intact",
        "tampered",
    ]
    assert re.findall(r"^Finding: +(\w+)", output, re.M) == ["altered", "missing", "rollback"]
    # A warning at the start, as about the file system, changes the record's number.
    assert manual.example("docs/start/tutorial.md", "Finding:") in re.sub(r"record \d+", "record 3", output)
    assert re.search(r"^\[post-compromise\] .*: Accepted password for root$", output, re.M)


def test_a_log_is_restored_from_a_snapshot(log, daemon, tmp_path):
    back_up, *restore = manual.steps("guides/backup.md")
    daemon.send_lines(["before"])
    log.flush()
    shell(back_up.replace("/srv/backup/", "") + "mv web1-*.db web1.db; cp log/public.key web1.key", tmp_path)
    daemon.send_lines(["after"])
    daemon.stop()
    shell("mv log lost\n" + on_the_host("".join(restore), tmp_path), tmp_path)
    shown = shell("ratchetlog show log/log.db --key web1.key --key log/public-*.key", tmp_path)
    assert re.findall(r" (before|after)$", shown, re.M) == ["before"]


def test_a_log_moves_and_its_old_copy_can_fork_it(tmp_path):
    def aimed(step):
        step = re.sub(r"'.*'", lambda remote: remote[0].replace("/var/lib", f"{tmp_path}/old"), step)
        return step.replace("/var/lib", f"{tmp_path}/new")

    fetch, destroy, compare = map(aimed, manual.steps("guides/moving.md"))
    shell("mkdir old new; ratchetlogctl init --dir old/ratchetlog; cp old/*/public.key web1.key", tmp_path)
    shell(fetch + "echo new | ratchetlogctl import --dir new/ratchetlog -", tmp_path)
    shell("echo old | ratchetlogctl import --dir old/ratchetlog -", tmp_path)
    shell("ratchetlogctl snapshot --dir old/ratchetlog old.db", tmp_path)
    assert re.search(r"^Finding: +fork", shell(compare + destroy, tmp_path), re.M)
    assert list((tmp_path / "old").iterdir()) == []
    assert Log(tmp_path / "new/ratchetlog").verify()["verdict"] == "intact"


def test_lost_keys_are_replaced_and_recovered(log, tmp_path):
    rekey, verify, recover = manual.steps("guides/lost-key.md")
    shell("ratchetlogctl snapshot old-snapshot.db; rm log/secret.key*\n" + rekey, tmp_path)
    shell("cd log\n" + on_the_host(verify, tmp_path), tmp_path)
    fingerprint, _ = shell(recover, tmp_path).split()
    assert fingerprint == hashlib.sha256(log.public_key.read_bytes()).hexdigest()


def test_the_steps_after_a_break_in_run(log, tmp_path):
    shell("ratchetlog checkpoint log/log.db > last-night.checkpoint; cp log/public.key .", tmp_path)
    shell("echo intruder | ratchetlogctl import -", tmp_path)
    script = re.sub(r'"2026-03-04 \d\d:00"', "-1h", "".join(manual.steps("guides/break-in.md")))
    output = shell(script, tmp_path)
    assert re.findall(r"^Verdict: +(\w+)", output, re.M) == ["intact", "exposed"]
    assert re.search(r"^\[post-compromise\] .* intruder$", output, re.M)
    assert "Made a fresh key" in output


def test_the_steps_of_an_audit_run(log, daemon, tmp_path):
    script = on_the_host("".join(manual.steps("guides/audit.md")), tmp_path)
    assert "ratchetlogd: started" in shell("cp log/public.key .\n" + script, tmp_path)
    assert "intact" in (tmp_path / "audit.html").read_text()
    assert log.verify("--checkpoint", tmp_path / "next-audit.checkpoint")["verdict"] == "intact"


def test_a_fleet_of_snapshots_is_checked(tmp_path):
    gather = """mkdir stores keys
        for host in web1 web2; do
          ratchetlogctl init --dir $host --name $host; cp $host/public.key keys/$host.key
          ratchetlogctl snapshot --dir $host stores/$host.db
        done
    """
    checks = "\n".join(manual.steps("guides/fleet.md"))
    assert re.findall(r"^intact +(\w+)", shell(gather + checks, tmp_path), re.M) == ["web1", "web2"] * 2


def test_the_steps_with_segments_an_index_and_a_bundle_run(log, tmp_path):
    fill = "echo from 203.0.113.7 and 198.51.100.9 | ratchetlogctl import -\n"
    fill += "ratchetlogctl snapshot log.db; cp log/public.key .\n"
    steps = [
        *(step for name in ("segments", "indexing") for step in manual.steps(f"guides/{name}.md")),
        *manual.steps("guides/evidence.md")[:2],
        manual.example("docs/guides/evidence.md", "ratchetlog check case").splitlines()[0],
    ]
    script = re.sub(r"2026-03-0\d(?!\S)", "yesterday", "".join(steps)).replace("2026-04-01", "+1h")
    output = shell(fill + script, tmp_path)
    assert re.findall(r"^Verdict: +(\w+)", output, re.M) == ["intact"] * 2
    assert output.count("from 203.0.113.7 and") == 2
    assert "Case 2026-114" in output


def test_the_steps_of_a_redaction_run(tmp_path):
    fill = "seq 100 | ratchetlogctl import -; ln -s log/log.db log/public.key .\n"
    script = manual.example("docs/guides/redaction.md", "officer keygen")
    shell(script.replace("ratchetlog prove", f"{fill}ratchetlog prove"), tmp_path)
    assert [each["seq"] for each in Log(tmp_path / "log").verify()["redactions"]] == [42]


def test_the_steps_of_a_dispute_run(log, tmp_path):
    host, port = log.start("saots://127.0.0.1:0").address("saots")
    steps = manual.example("docs/guides/devices.md", "ratchetlog-device init")
    lines = [line.partition("$ ")[2] for line in steps.splitlines() if "ratchetlogd" not in line]
    script = "\n".join(["ln -s log/log.db log/public.key meter/enrolment .", *lines])
    assert "device-bound" in shell(script.replace("logs.example.org", f"{host}:{port}"), tmp_path)


def test_signing_files(tmp_path):
    script = manual.example("docs/libsign/signing-files.md", "ratchetlog-sign generate")
    assert "receipt.txt: valid, signed in period 0" in shell(script, tmp_path)
