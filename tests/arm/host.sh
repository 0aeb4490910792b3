# shellcheck shell=bash disable=SC2154
# `./dev test-arm`: runs inside.sh in a Debian 13 system that has the arm64 libraries. ./dev sources this.

# test_arm [TEST...]
test_arm() {
  local root=$chroots/arm-trixie checkout=/src/ratchetlog
  install_lists chroot
  bootstrap "$root" trixie ccache g++ g++-aarch64-linux-gnu meson openssl pkgconf python3-cryptography python3-pytest \
    python3-pytest-xdist python3-zstandard qemu-user sqlite3 tzdata zstd
  copy_sources "$root$checkout"
  in_chroot "$root" "$checkout/tests/arm/inside.sh" "$@"
}
