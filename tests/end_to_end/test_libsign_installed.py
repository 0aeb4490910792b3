"""libsign by itself: installed, found through pkg-config, and used by programs outside the build."""

import itertools
import json
import shlex

from harness import BUILD, ROOT, run

EXAMPLES = ROOT / "libsign/examples"


def compiler():
    """The build's own, with its sanitizers, without which a sanitized library cannot be linked."""
    words = shlex.split(json.loads((BUILD / "compile_commands.json").read_text())[0]["command"])
    program = itertools.takewhile(lambda word: not word.startswith("-"), words)
    return [*program, *(word for word in words if word.startswith("-fsanitize=") and "fuzzer" not in word)]


def test_the_examples_build_against_an_installed_copy(tmp_path, monkeypatch):
    root = tmp_path / "root"
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root, "--tags", "libsign,devel")
    [package] = root.rglob("ratchetlog-sign.pc")
    assert not list(root.rglob("bin"))
    monkeypatch.setenv("PKG_CONFIG_LIBDIR", str(package.parent))
    monkeypatch.setenv("PKG_CONFIG_SYSROOT_DIR", str(root))
    cflags, libs = (
        shlex.split(run("pkg-config", what, "ratchetlog-sign").stdout) for what in ("--cflags", "--libs")
    )

    example = tmp_path / "example"
    library_path = f"-Wl,-rpath,{package.parent.parent}"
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
