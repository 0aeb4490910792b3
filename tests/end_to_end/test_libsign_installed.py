"""libsign by itself: installed, found through pkg-config, and used by programs outside the build."""

import itertools
import json
import shlex
import sys

import pytest

from harness import BUILD, ROOT, SIGNING_TOOL, run

EXAMPLES = ROOT / "libsign/examples"


def compiler():
    """The build's own, with its sanitizers, without which a sanitized library cannot be linked."""
    words = shlex.split(json.loads((BUILD / "compile_commands.json").read_text())[0]["command"])
    program = itertools.takewhile(lambda word: not word.startswith("-"), words)
    return [*program, *(word for word in words if word.startswith("-fsanitize=") and "fuzzer" not in word)]


def is_sanitized():
    return any(word.startswith("-fsanitize=") for word in compiler())


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The library's folder, and pkg-config's options for compiling and for linking."""
    root = tmp_path / "root"
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root, "--tags", "libsign,devel")
    [package] = root.rglob("ratchetlog-sign.pc")
    assert not list(root.rglob("bin"))
    monkeypatch.setenv("PKG_CONFIG_LIBDIR", str(package.parent))
    monkeypatch.setenv("PKG_CONFIG_SYSROOT_DIR", str(root))
    cflags, libs = (
        shlex.split(run("pkg-config", what, "ratchetlog-sign").stdout) for what in ("--cflags", "--libs")
    )
    return package.parent.parent, cflags, libs


def test_the_examples_build_against_an_installed_copy(tmp_path, installed):
    folder, cflags, libs = installed
    example = tmp_path / "example"
    library_path = f"-Wl,-rpath,{folder}"
    cxx = [*compiler(), "-std=c++20", *cflags]
    run(*cxx, EXAMPLES / "sign_and_verify.cpp", *libs, library_path, "-o", example)
    assert run(str(example)).stdout == "signed in period 0: valid\nbackdated to period 0: invalid\n"

    plugin = tmp_path / "ed448.so"
    run(*cxx, "-shared", "-fPIC", EXAMPLES / "ed448_plugin.cpp", "-lcrypto", "-o", plugin)
    assert "mmm(ed448)" in run("signbench", "list", "--plugin", plugin).stdout.split()

    in_c = b"#include <ratchetlog/sign/plugin.h>\n"
    run(
        *compiler(), "-x", "c", "-std=c99", "-Wpedantic", "-Werror", "-fsyntax-only", *cflags, "-", stdin=in_c
    )


def test_the_examples_in_c_and_python(tmp_path, installed):
    folder, cflags, libs = installed
    example = tmp_path / "example"
    cc = [*compiler(), "-x", "c"] if is_sanitized() else ["cc"]
    strictly = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wstrict-prototypes", "-Werror"]
    run(*cc, *strictly, *cflags, EXAMPLES / "sign_and_verify.c", *libs, "-o", example)
    # An interpreter cannot load a library that needs a sanitizer's runtime.
    programs = [[example]] + [[sys.executable, EXAMPLES / "sign_and_verify.py"]] * (not is_sanitized())
    for number, program in enumerate(programs):
        key = tmp_path / f"{number}.key"
        command = ["env", f"LD_LIBRARY_PATH={folder}", *program, key]
        assert run(*command).stdout.splitlines() == [
            "valid, from period 0",
            "refused: it was signed in period 1, and only period 0 can be accepted",
        ]
        assert "File exists" in run(*command, exits=None).stderr
        options = ["--key", key, "--passphrase-file", "/dev/stdin", "--json"]
        assert '"period":1,' in run(str(SIGNING_TOOL), "status", *options, stdin=b"only an example\n").stdout
