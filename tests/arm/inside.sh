#!/bin/bash
# inside.sh [TEST...]
# Cross-builds for arm64, unoptimised, and runs tests under qemu. A TEST is a folder of tests/unit, or "golden".
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=packaging/dependencies/install.sh
source packaging/dependencies/install.sh
build="build-arm64"
programs=(daemon/{ratchetlogd,ratchetlogctl,ratchetlog-device,ratchetlog-sign} verifier/ratchetlog)

install_libraries() {
  local package packages=(libcatch2-dev:arm64 pkgconf:arm64)
  ! cmp -s "$lists/build.txt" /etc/installed.txt || return 0
  dpkg --add-architecture arm64
  refresh_package_index
  for package in $(listed build | cut -d '|' -f 1 | grep -e '-dev$'); do
    [[ $(apt-cache show "$package") == *'Architecture: all'* ]] || package+=:arm64
    packages+=("$package")
  done
  install_packages "${packages[@]}"
  cp "$lists/build.txt" /etc/installed.txt
}

# The end-to-end tests start scripts, laid out as a build folder is, which start the emulator.
test_golden_files() {
  local program
  ninja -C $build -k 0 -j "$(nproc)" "${programs[@]}" || return
  for program in "${programs[@]}"; do
    printf '#!/bin/sh\nexec qemu-aarch64 -cpu neoverse-n1 %s "$@"\n' "$PWD/$build/$program" |
      install -D /dev/stdin "$build/emulated/$program"
  done
  RATCHETLOG_BUILD=$build/emulated python3 -m pytest --quiet --numprocesses "$(nproc)" \
    -k 'golden or released' tests/end_to_end/test_{bundles,encrypted_keys,golden,golden_1_1,segments,signing_tool,step_keys}.py
}

install_libraries
[[ -f $build/build.ninja ]] ||
  meson setup $build --cross-file tests/arm/arm64.ini -Dtests=enabled -Dwerror=true -Doptimization=0 -Dunity_size=64
units=()
for test; do [[ $test == golden ]] || units+=("$test"); done
status=0
if [[ $# -eq 0 || " $* " == *' golden '* ]]; then test_golden_files || status=1; fi
if [[ $# -eq 0 || ${#units[@]} -gt 0 ]]; then
  # qemu-user makes up its own /proc/self/smaps, and passes on only the first number of SO_MEMINFO.
  echo "SKIPPED: the tests tagged [native], which ask the kernel what the emulator does not pass on"
  meson test -C $build --print-errorlogs --timeout-multiplier 40 --test-args '~[native]' "${units[@]}" || status=1
fi
exit $status
