# shellcheck shell=bash
# Gets what the lists in this folder name, if it is missing. ./dev sources this, at the top of the checkout.

lists=packaging/dependencies
venv=build-tools/venv
web_tools=$PWD/build-tools/web
peers=build-tools/peers
install_log=build-tools/install.log
package_index_is_fresh=false

listed() { sed -e 's/#.*//' -e '/^ *$/d' "$lists/$1.txt"; }

as_root() {
  if [[ $EUID -eq 0 ]]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "dev: there is no sudo, so run this as root and try again: $*" >&2
    exit 1
  fi
}

# quietly COMMAND...: the output goes to a log, whose end is shown if the command fails.
quietly() {
  mkdir -p "$(dirname "$install_log")"
  "$@" >>"$install_log" 2>&1 && return 0
  tail --lines 20 "$install_log"
  echo "dev: that failed; all of its output is in $install_log"
  return 1
}

refresh_package_index() {
  # One unreachable source makes this fail, though the others may have all that is needed.
  $package_index_is_fresh || as_root apt-get update -qq || true
  package_index_is_fresh=true
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]; }

install_packages() {
  local package missing=()
  for package; do
    if is_installed "${package%|*}" || is_installed "${package#*|}"; then
      continue
    elif [[ $package == *'|'* ]]; then
      refresh_package_index
      [[ -n $(apt-cache madison "${package%|*}") ]] && package=${package%|*} || package=${package#*|}
    fi
    missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  echo "Installing ${missing[*]}"
  refresh_package_index
  # Nothing is removed to make room, and no running service is restarted.
  quietly as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
    apt-get install -qq -o DPkg::Lock::Timeout=300 --no-install-recommends --no-remove "${missing[@]}"
}

# in_peers NAME: the path of an unpacked file, from the top of what was unpacked.
in_peers() { find "$peers/root" -name "$1" -type f ! -path '*/share/*' ! -path '*/etc/*' -printf '%P' -quit; }

# wrap_peer NAME [ARGUMENT...]: a command in $peers/bin that finds its libraries and modules in $root.
wrap_peer() {
  local systemd
  systemd=$(dirname "$(in_peers 'libsystemd-shared-*.so')")
  cat >"$peers/bin/$1" <<END
#!/bin/sh
root=\$(dirname "\$(readlink -f "\$0")")/../root
export LD_LIBRARY_PATH="\$root/usr/lib/syslog-ng:\$root/$syslog_ng_modules:\$root/$systemd"
exec "\$root/$(in_peers "$1")" ${*:2} "\$@"
END
  chmod +x "$peers/bin/$1"
}

unpack_peers() {
  local archive names libraries program syslog_ng_modules
  mapfile -t names < <(listed peers)
  if ! cmp -s "$lists/peers.txt" "$peers/unpacked.txt"; then
    echo "Unpacking ${names[*]} into $peers"
    rm -rf "$peers"
    mkdir -p "$peers"/{archives,bin}
    (cd "$peers/archives" && apt-get download -qq "${names[@]}" 2>/dev/null) || {
      refresh_package_index
      (cd "$peers/archives" && apt-get download -qq "${names[@]}")
    }
    for archive in "$peers"/archives/*.deb; do
      dpkg-deb --extract "$archive" "$peers/root"
      dpkg-deb --field "$archive" Depends | tr , '\n' | awk '$1 ~ /^lib/ { print $1 }' >>"$peers/libraries.txt"
    done
    syslog_ng_modules=$(dirname "$(in_peers libafsocket.so)")
    wrap_peer rsyslogd "-M \"\$root/$(dirname "$(in_peers imtcp.so)")\""
    wrap_peer syslog-ng "--module-path \"\$root/$syslog_ng_modules\""
    for program in haproxy logrotate slogkey slogverify journalctl systemd-journal{d,-remote,-upload}; do
      wrap_peer "$program"
    done
    cp "$lists/peers.txt" "$peers/unpacked.txt"
  fi
  mapfile -t libraries < <(sort -u "$peers/libraries.txt")
  install_packages "${libraries[@]}"
}

go_is_new_enough() { [[ $(go env GOVERSION 2>/dev/null) =~ ^go1\.([0-9]+) && ${BASH_REMATCH[1]} -ge 21 ]]; }

# fetch_from_conda_forge FOLDER PACKAGE NAME WHAT_HAPPENS_WITHOUT_IT: into build-tools/FOLDER, unless it is there.
fetch_from_conda_forge() {
  local rig=$PWD/build-tools/$1 package=$2
  [[ $(cat "$rig/fetched.txt" 2>/dev/null) != "$package" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "dev: fetching $3 takes micromamba on PATH; $4"
    return 0
  fi
  echo "Fetching $3 into build-tools/$1"
  rm -rf "$rig"
  quietly micromamba create --yes --prefix "$rig" --override-channels --channel conda-forge "$package"
  echo "$package" >"$rig/fetched.txt"
}

# Some rigs are written in Go. From 1.21 on, Go fetches a later version of itself when a module needs one.
find_go() {
  go_is_new_enough && return 0
  refresh_package_index
  local offered
  offered=$(apt-cache policy golang-go | sed -n 's/ *Candidate: \([0-9]\)/\1/p')
  dpkg --compare-versions "${offered:-0}" ge 2:1.21~ && install_packages golang-go && go_is_new_enough
}

# Each script fetches one real server or judge into build-tools, unless it is there.
set_up_rigs() {
  local script
  for script in "$lists"/rigs/*.sh; do
    # shellcheck source=/dev/null
    [[ ! -f $script ]] || source "$script"
  done
}

install_python_linters() {
  cmp -s "$lists/python-linters.txt" "$venv/installed.txt" && return 0
  /usr/bin/python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$lists/python-linters.txt"
  cp "$lists/python-linters.txt" "$venv/installed.txt"
}

install_web_linters() {
  local names
  cmp -s "$lists/web-linters.txt" "$web_tools/installed.txt" && return 0
  command -v npm >/dev/null || install_packages npm
  mapfile -t names < <(listed web-linters)
  quietly npm install --prefix "$web_tools" --no-audit --no-fund --ignore-scripts "${names[@]}"
  cp "$lists/web-linters.txt" "$web_tools/installed.txt"
}

install_lists() {
  local list packages
  for list; do
    if [[ ! -f $lists/$list.txt ]]; then
      echo "dev: there is no list $lists/$list.txt" >&2
      exit 2
    elif ! command -v apt-get >/dev/null; then
      echo "dev: there is no apt here; assuming that you have what $lists/$list.txt names"
    elif [[ $list == peers ]]; then
      unpack_peers
      set_up_rigs
    else
      mapfile -t packages < <(listed "$list")
      install_packages "${packages[@]}"
    fi
    [[ $list != lint ]] || { install_python_linters && install_web_linters; }
  done
} >&2
