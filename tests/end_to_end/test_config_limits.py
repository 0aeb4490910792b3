"""No configuration file can crash the daemon or exhaust it, at a start or at a reload."""

import signal

import pytest

from harness import run, wait_for

PARTS, NESTING = "at most 16 dotted parts", "nest at most 16 deep"
LONG = "a." * 100_000 + "a"

EXCESSES = {
    "dotted key": (f"{LONG} = 1", PARTS),
    "spaced key": ("a . " * 100_000 + "a = 1", PARTS),
    "quoted key": ("'='.\",\".'#'." * 30_000 + "a = 1", PARTS),
    "section": (f"[{LONG}]", PARTS),
    "list of sections": (f"[[{LONG}]]", PARTS),
    "key in a table": (f"listen = {{{LONG} = 1}}", PARTS),
    "key after a backslash": (f"listen = {{a = '\\', b = \"\\\\\", {LONG} = 1}}", PARTS),
    "key after four quotes": (f'listen = {{a = """x"""", b = \'\'\'y\'\'\'\'\', c = "", {LONG} = 1}}', PARTS),
    "lists": ("listen = " + "[" * 100_000, NESTING),
    "tables": ("listen = " + "{a=" * 100_000, NESTING),
    "lists, tables and parts": ("listen = " + ("[{" + "a." * 15 + "a=") * 100, NESTING),
    "long key of a list": ("a" * 30_000 + " = [" + "1," * 30_000 + "]", "at most 256 bytes"),
    "long section": (
        "[" + "a" * 30_000 + "]\n" + "".join(f"k{n}=1\n" for n in range(30_000)),
        "at most 256 bytes",
    ),
    "many listeners": (
        f"listen = {[f'udp://127.0.0.1:{n}' for n in range(1, 1026)]}",
        "at most 1024 listeners",
    ),
    "many values": ("plugins = [" + "1," * 70_000 + "]", "at most 65536 values"),
}


def check(tmp_path, text, exits):
    (tmp_path / "ratchetlog.toml").write_text(text)
    return run("ratchetlogd", "--check-config", "--config", tmp_path / "ratchetlog.toml", exits=exits)


@pytest.mark.parametrize("name", EXCESSES)
def test_an_excess_is_named_with_its_line(tmp_path, name):
    text, cause = EXCESSES[name]
    [line] = check(tmp_path, f"# first\n{text}", 1).stderr.splitlines()
    assert "ratchetlog.toml:2: " in line
    assert cause in line
    assert len(line) < 300


def test_the_command_line_has_the_same_limits():
    done = run(
        "ratchetlogd", "--check-config", "--dir", "x", "--set", f"listen={{{LONG[-100_001:]}=1}}", exits=1
    )
    assert PARTS in done.stderr


def test_strings_and_comments_may_hold_anything(tmp_path):
    busy = ".[{" * 40
    strings = [
        f'"{busy}\\"{busy}"',
        f"'{busy}\\'",
        f'"""\n{busy}""\\"""{busy}"""""',
        f"'''{busy}\n''{busy}''''",
    ]
    text = f"# it's {busy}\nkey.urgent = [ # {busy}\n" + ",\n".join(strings * 20) + "]\n"
    text += "".join(f'[[listener]]\nurl = "udp://127.0.0.1:{port}"\n' for port in range(1, 100))
    assert check(tmp_path, text, 0).stdout.count(busy) == 140


def test_a_running_daemon_refuses_each_and_logs_on(log, tmp_path):
    config = tmp_path / "ratchetlog.toml"
    config.write_text("")
    daemon = log.start("tcp", arguments=["--config", config])
    for line, (text, cause) in enumerate(EXCESSES.values(), 1):
        config.write_text("\n" * (line - 1) + text)
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda at=f".toml:{line}: ": at in (log.status()["reload_problem"] or ""), "the refusal")
        assert cause in log.status()["reload_problem"]
    daemon.send_lines(["still here"])
    log.flush()
    assert len(log.messages()) == 1
