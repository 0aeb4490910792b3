# shellcheck shell=bash
# For the tests of ML-DSA: OpenSSL 3.5 in build-tools/openssl, since Debian 12's lacks the algorithm, and
# dilithium-py, an implementation that shares no code with it, in build-tools/dilithium.

fetch_dilithium() {
  local rig=$PWD/build-tools/dilithium package=dilithium-py==1.5.1
  [[ $(cat "$rig/fetched.txt" 2>/dev/null) != "$package" ]] || return 0
  echo "Fetching dilithium-py into build-tools/dilithium"
  install_packages python3-venv
  quietly /usr/bin/python3 -m venv --clear "$rig"
  quietly "$rig/bin/pip" install --disable-pip-version-check --no-deps --target "$rig/modules" "$package"
  echo "$package" >"$rig/fetched.txt"
}

fetch_from_conda_forge openssl openssl=3.5 "OpenSSL 3.5" "unless the system has it, the tests of ML-DSA will be skipped"
fetch_dilithium
