"""What `meson install` leaves: programs, units, man pages and completions. Nothing here is started."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from harness import BUILD, ROOT, run

sys.path.append(str(ROOT / "packaging/manual"))
from interface import read_command, read_option

pytestmark = pytest.mark.repetitive


def install(root):
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    install(folder)
    return folder


@pytest.fixture(scope="module")
def prefix(root):
    return next(root.rglob("bin/ratchetlogd")).parent.parent


@pytest.fixture(scope="module")
def analyze(peer):
    unpacked = ROOT / "build-tools/peers/root"
    for library in unpacked.glob("**/libsystemd-shared-*.so"):
        return ["env", f"LD_LIBRARY_PATH={library.parent}", unpacked / "usr/bin/systemd-analyze"]
    return [peer("systemd-analyze")]


def test_the_units_are_confined_and_run_what_is_installed(root, prefix, analyze):
    services = sorted(prefix.glob("lib/systemd/system/*.service"))
    assert [unit.stem for unit in services] == [
        "ratchetlog-fleet",
        "ratchetlog-index",
        "ratchetlog-mirror",
        "ratchetlog-verify",
        "ratchetlogd-shutdown",
        "ratchetlogd",
    ]
    for unit in services:
        done = run(*analyze, "security", "--offline=true", "--threshold=15", unit)
        assert unit.name not in done.stderr  # It names the file for a line that it cannot read.
        for program in re.findall(r"^Exec\w+=/(\S+)", unit.read_text(), re.M):
            assert os.access(root / program, os.X_OK)


def test_installing_again_keeps_the_configuration(root, prefix):
    config = root / "etc/ratchetlog/ratchetlog.toml"
    assert (
        'listen=["journal://"]'
        in run(str(prefix / "bin/ratchetlogd"), "--check-config", "--config", config).stdout
    )
    config.write_text("# mine\n")
    install(root)
    assert config.read_text() == "# mine\n"


def test_every_setting_is_in_the_manual_and_the_example():
    shown = run("ratchetlogd", "--check-config", "--dir", "x").stdout
    manual, example = (
        (ROOT / name).read_text() for name in ("docs/reference/configuration.md", "packaging/ratchetlog.toml")
    )
    for key in re.findall(r"(?:^| )([a-z_.]+)=", shown):
        assert f"`{key}`" in manual
        assert re.search(rf"^#?([a-z]+\.)?{key.split('.')[-1]} = ", example, re.M), key


def test_every_option_is_in_a_man_page_and_every_example_is_valid(prefix, peer):
    peer("lowdown")
    for path in prefix.glob("bin/*"):
        assert run(str(path), "--version").stdout.startswith(f"{path.name} ")
        [page] = prefix.glob(f"share/man/man?/{path.name}.?")
        shown = run("env", "MANWIDTH=80", "LC_ALL=C.UTF-8", peer("man"), "--warnings", "--local-file", page)
        assert shown.stderr == ""
        program = read_command(path)
        assert program.examples, path.name
        for command in program.walk():
            assert all(name in shown.stdout for option in command.options for name in option.names)

        for words in (shlex.split(example) for command in program.walk() for example in command.examples):
            named = [command for command in program.walk() if words[: len(command.words)] == command.words]
            assert not named[-1].commands, words
            known = {name: option for command in named for option in command.options for name in option.names}
            assert {word for word in words if word.startswith("--")} <= set(known), words
            assert all(set(option.names) & set(words) for option in known.values() if option.required), words


@pytest.mark.parametrize(
    ("column", "value", "default"),
    [
        ("--dir DIR=/var/x", "DIR", "/var/x"),
        ("--dir DIR [/var/x]", "DIR", "/var/x"),
        ("--set KEY=VALUE ...", "KEY=VALUE", ""),
        ("--seq A[..B]", "A[..B]", ""),
        ("-o,--output TEXT:{a,b} [a]", "a|b", "a"),
        ("--json Excludes: --raw", "", ""),
    ],
)
def test_help_is_read_as_old_and_new_cli11_write_it(column, value, default):
    option = read_option(column, "")
    assert (option.value, option.default) == (value, default)


COMPLETIONS = [
    ("ratchetlogctl sna", "snapshot"),
    ("ratchetlogctl status --j", "--json"),
    ("ratchetlogctl status --dir ev", "evfolder"),
    ("ratchetlogctl init --layout pa", "packed"),
    ("ratchetlog verify evi", "evidence.db"),
    ("ratchetlog show evidence.db --compromised-p", "--compromised-period"),
    ("ratchetlogd --check", "--check-config"),
]


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    (tmp_path / "evfolder").mkdir()
    (tmp_path / "evidence.db").touch()
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("workplace")
def test_bash_completes(prefix):
    for typed, expected in COMPLETIONS:
        script = 'source "$0/$1"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); "_$1"; echo "${COMPREPLY[*]}"'
        done = run("bash", "-c", script, prefix / "share/bash-completion/completions", *typed.split())
        assert (done.stdout, done.stderr) == (f"{expected}\n", "")


@pytest.mark.usefixtures("workplace")
def test_zsh_completes(prefix, peer):
    # An interactive zsh gets each line and a tab. Then Ctrl-A turns the line into a command that saves it.
    keys = (
        f"fpath=({prefix}/share/zsh/site-functions $fpath); autoload compinit; compinit -u -D; bindkey -e\n"
    )
    keys += "".join(f"{typed}\t\x01>>lines print -r -- \n" for typed, _ in COMPLETIONS) + "exit\n"
    script = """zmodload zsh/zpty; zpty shell zsh -f -i
        for line in "${(@f)1}"; do zpty -r shell seen $'*\\e\\\\[\\\\?2004h*'; zpty -w shell "$line"; done
        while zpty -r shell seen; do :; done"""
    run("env", "TERM=xterm", peer("zsh"), "-fc", script, "-", keys.rstrip("\n"))
    with open("lines") as lines:
        assert [line.split()[-1].rstrip("/=") for line in lines] == [expected for _, expected in COMPLETIONS]


def test_the_timers_check_follows_the_log_and_keeps_failing_on_a_finding(prefix, log, new_log, tmp_path):
    state = tmp_path / "state"
    state.mkdir()

    def check(folder=log.folder):
        command = [prefix / "libexec/ratchetlog/verify-news", folder, state]
        path = {"PATH": f"{prefix}/bin:/usr/bin:/bin"}
        return subprocess.run(command, env=os.environ | path, check=False).returncode

    def seal(line):
        log.ctl("import", "-", stdin=line)
        return log.messages()[-1]["seq"]

    def shift_time(seq, by):
        log.sql("UPDATE records SET received_at = received_at + ? WHERE seq = ?", by, seq)

    old = seal(b"old")
    assert check() == 0
    new = seal(b"new")
    shift_time(new, 1)
    assert (check(), check()) == (1, 1)
    shift_time(new, -1)
    assert check() == 0
    assert check(new_log("replacement").folder) == 1

    shift_time(old, 1)
    assert check() == 0
    os.utime(state / "checked-in-full", (0, 0))
    assert (check(), check()) == (1, 1)
