"""What scripts and programs rely on stays: every word of tests/golden/surface.txt must still be offered.

The names that programs print only in some state are in test_surface_output.py, and those that other systems
meet in test_surface_destinations.py.
"""

import json
import re
import socket
import sys
import urllib.request
from pathlib import Path

import pytest

from attesters import toml_tables
from devices import CLIENT, Device, listed
from golden import GOLDEN
from harness import BUILD, PATIENCE, PROGRAMS, ROOT, SIGNING_TOOL, run, wait_for
from surface import assert_kept, assert_kept_and_listed, assert_subject_kept, released, series_and_labels

sys.path.append(str(ROOT / "packaging/manual"))
from interface import read_command

pytestmark = pytest.mark.repetitive


def spellings(option):
    """`--flag`, `--option=` and `--option=choice`; `*` marks what may be repeated, `!` what is required."""
    for name in option.names if option.names[0].startswith("-") else ["ARGUMENT"]:
        yield name + "=" * bool(option.value and name != "ARGUMENT") + "!" * option.required
        yield from (f"{name}={choice}" for choice in option.choices)
        if option.repeats:
            yield f"{name}*"


def test_commands_and_options():
    offered = {
        " ".join(command.words): {
            word for option in command.options + command.positionals for word in spellings(option)
        }
        for program in (*PROGRAMS.values(), Path(CLIENT), SIGNING_TOOL)
        for command in read_command(program).walk()
    }
    assert_kept_and_listed("command", offered)


def test_settings():
    shown = run("ratchetlogd", "--check-config", "--dir", "x").stdout
    assert_kept_and_listed("settings", {"ratchetlogd": set(re.findall(r"(?:^| )([a-z_.]+)=", shown))})


@pytest.mark.parametrize("line", sorted(released("values")["ratchetlogd"]))
def test_a_setting_takes_its_value(line):
    """Each word is `KEY=GIVEN=>SHOWN`, or just `KEY=VALUE` if it is shown as it is given."""
    given, _, shown = line.partition("=>")
    key, value = given.split("=", 1)
    needs = (
        ["--set", "kafka.brokers=b.example:9092", "--set", "kafka.output.topic=t"]
        if key.startswith("kafka.")
        else []
    )
    checking = ["--check-config", "--dir", "x"]
    expected = f"{key}={shown or value}"
    assert expected in run("ratchetlogd", *checking, *needs, "--set", given).stdout.split()
    assert expected not in run("ratchetlogd", *checking).stdout.split()


def test_listeners(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("ratchetlogctl", "make-cert", "--name", "127.0.0.1", "--cert", "cert.pem", "--key", "key.pem")
    (tmp_path / "tokens").write_text("a-token")
    for url in released("listeners")["ratchetlogd"]:
        run("ratchetlogd", "--check-config", "--dir", "x", "--listen", url)


def test_status_and_metrics(log, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    device = Device(log)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        nobody = f"127.0.0.1:{deaf.getsockname()[1]}"
        witness = (GOLDEN / "attested/witness.txt").read_text().strip()
        settings = {
            "metrics.listen": "127.0.0.1:0",
            "store.max_size": "1GB",
            "publish.folder": tmp_path,
            "publish.witnesses": toml_tables({"url": f"http://{nobody}", "key": witness}),
            "publish.authorities": toml_tables(
                {"url": f"http://{nobody}", "roots": GOLDEN / "attested/tsa.pem"}
            ),
            "kafka.brokers": nobody,
            "kafka.input.topics": "in",
            "kafka.output.topic": "out",
        }
        daemon = log.start("tcp", settings=settings)
        awaited = ("published_at", "publish_problem", "kafka_input_error", "kafka_output_error")
        status = wait_for(
            lambda: all(map((now := log.status()).get, awaited)) and now, "each duty's news", pause=0.2
        )
        with urllib.request.urlopen(status["metrics"], timeout=PATIENCE) as response:
            page = response.read().decode()
        members = {
            "status": set(status),
            "device list": set(listed(log)["meter"]),
            "ratchetlog-device status": set(device.status()),
        }
        daemon.kill()
    for subject, names in members.items():
        assert_subject_kept("json", subject, names)
    assert_kept("metrics", {"ratchetlogd": series_and_labels(page)})


def test_signbenchs_json():
    def members(*arguments):
        printed = run("signbench", *arguments, "--json", "--seconds", "0.005").stdout
        return set(re.findall(r'"(\w+)":', printed))

    workload = ["--messages-per-day", 10, "--key-interval", "1h", "--lifetime", "1d", "--base", "ed25519"]
    assert_kept("signbench", {"run": members("run", "ed25519"), "advise": members("advise", *workload)})


def test_the_columns_of_csv(log):
    heading = run("ratchetlog", "show", log.store, "--key", log.public_key, "--output", "csv").stdout.split()[
        0
    ]
    columns = heading.removeprefix("\ufeff").split(",")
    assert_kept("columns", {"show": {f"{number}:{name}" for number, name in enumerate(columns, 1)}})


def test_installed_units():
    installed = json.loads((BUILD / "meson-info/intro-installed.json").read_text()).values()
    names = {Path(file).name for file in installed}
    assert_kept("units", {"systemd": names})
    assert_kept("installed", {"files": names})


def test_the_variables_of_units():
    units = {file.stem: file.read_text() for file in (ROOT / "packaging/systemd").glob("*.service.in")}
    assert_kept("variables", {name: set(re.findall(r"\$\{?(\w+)", text)) for name, text in units.items()})


def test_what_libsigns_headers_declare():
    include = ROOT / "libsign/include/ratchetlog/sign"
    offered = {
        str(header.relative_to(include)): set(
            re.findall(r"\w+", re.sub(r"//.*|/\*[\s\S]*?\*/", "", header.read_text()))
        )
        for header in include.rglob("*.h*")
    }
    assert_kept("header", offered)


@pytest.mark.skipif(sys.maxsize < 2**32, reason="the symbols are those of 64-bit systems")
def test_what_libsign_exports():
    library = BUILD / "libsign/libratchetlog-sign.so.1"
    symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).stdout.split()
    assert_kept("symbols", {library.name: set(symbols)})
