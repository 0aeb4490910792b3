"""Fixtures for tests that run the programs in the folder that RATCHETLOG_BUILD names (default: build)."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("golden", "harness", "surface")

import collector  # noqa: E402
from browser import Browser, find_chromium  # noqa: E402
from disks import Disk  # noqa: E402
from harness import BUILD, PRIVATE_MOUNTS, SHARED, Log, find_peer  # noqa: E402
from officer import Officer  # noqa: E402


def pytest_runtest_setup(item):
    if (
        "RATCHETLOG_HURRY" in os.environ
        and "sanitized" in BUILD.name
        and item.get_closest_marker("repetitive")
    ):
        pytest.skip("too slow under sanitizers for CI, which runs it in the ordinary build")


def pytest_pyfunc_call(pyfuncitem):
    """A test that uses `new_disk` runs in a pytest of its own, whose mounts nobody else sees."""
    if "new_disk" not in pyfuncitem.fixturenames or "RATCHETLOG_OWN_MOUNTS" in os.environ:
        return None
    inner = ["-m", "pytest", "-qs", "-rsf", f"--basetemp={pyfuncitem.funcargs['tmp_path']}/inner"]
    done = subprocess.run(
        [*PRIVATE_MOUNTS, sys.executable, *inner, f"{pyfuncitem.path}::{pyfuncitem.name}"],
        env={**os.environ, "RATCHETLOG_OWN_MOUNTS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        pytest.fail(done.stdout, pytrace=False)
    if "SKIPPED" in done.stdout:
        pytest.skip(done.stdout.split("SKIPPED")[1].splitlines()[0])
    return True


def unavailable(reason):
    if "CI" in os.environ:
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared():
    """shared("data/loghub") is a path in the outside data beside the checkout."""

    def find(relative):
        if not (SHARED / relative).exists():
            unavailable(f"{SHARED / relative} is missing")
        return SHARED / relative

    return find


@pytest.fixture(scope="session")
def peer():
    """peer("rsyslogd") is the path of another project's program."""
    return lambda name: find_peer(name) or unavailable(f"{name} is missing; ./dev test gets it")


@pytest.fixture(scope="session")
def otel_collector():
    """`with otel_collector(folder, "otlp", hec_exporter(url, token)) as port` runs the real Collector."""
    return collector.collector if collector.PROGRAM.exists() else unavailable(collector.MISSING)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = find_chromium() or unavailable("chromium is missing; ./dev test gets it on Debian")
    with Browser(chromium, tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture(scope="session")
def private_mounts():

    if subprocess.run([*PRIVATE_MOUNTS, "true"], capture_output=True, check=False).returncode != 0:
        unavailable("this system allows no private mount namespace")
    return PRIVATE_MOUNTS


@pytest.fixture
def new_disk(tmp_path, private_mounts, peer):
    """new_disk("disk", 32) mounts a tmpfs of 32 MiB, on which new_log("disk/log") makes a log."""

    def mount(name, mebibytes, kind="tmpfs", options=""):
        if kind == "tmpfs":
            return Disk.in_memory(tmp_path / name, mebibytes)
        if os.geteuid() != 0 or not os.access("/dev/loop-control", os.W_OK):
            pytest.skip("mounting an image takes root and a loop device")
        if kind not in Path("/proc/filesystems").read_text().split():
            pytest.skip(f"the kernel has not loaded {kind}")
        return Disk.in_image(tmp_path / name, mebibytes, peer(f"mkfs.{kind}"), options)

    return mount


@pytest.fixture(scope="session", autouse=True)
def sanitizer_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sanitizer")
    with pytest.MonkeyPatch.context() as patch:
        # The default exit status, 1, would read as "tampered".
        for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
            patch.setenv(variable, f"log_path={folder}/report:exitcode=86", prepend=":")
        yield folder


@pytest.fixture(autouse=True)
def _no_sanitizer_report(sanitizer_folder):
    """A report from any child fails the test, even if nobody looked at that child's exit status."""
    yield
    reports = ""
    for path in sanitizer_folder.iterdir():
        reports += path.read_text(errors="replace")
        path.unlink()
    if reports:
        pytest.fail(reports, pytrace=False)


@pytest.fixture
def new_log(tmp_path):
    """new_log("name", "--scheme", ...) runs `init`. Daemons still running at the end must stop cleanly."""
    logs = []
    with contextlib.ExitStack() as cleanup:

        def create(name="log", *arguments):
            logs.append(cleanup.enter_context(Log(tmp_path / name)))
            return logs[-1].init(*arguments)

        yield create
        for daemon in (daemon for log in logs for daemon in log.daemons):
            print(daemon.output(), end="")
            if daemon.process.returncode is None:
                daemon.stop()


@pytest.fixture
def log(new_log):
    return new_log()


@pytest.fixture
def daemon(log):
    """The daemon of `log`, listening on TCP, UDP and a Unix socket."""
    return log.start("tcp", "udp", "unix")


@pytest.fixture
def officer(tmp_path):
    return Officer(tmp_path)
