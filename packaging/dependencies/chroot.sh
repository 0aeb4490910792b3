# shellcheck shell=bash disable=SC2154
# Copies of the sources, and Debian systems in folders. ./dev sources this, after install.sh.

chroots=${RATCHETLOG_CHROOTS:-build-tools/chroots}

# The project's files, with those not yet committed, or all that a source archive has.
project_files() {
  if [[ -e .git ]]; then
    git ls-files -z --cached --others --exclude-standard | xargs -0 sh -c 'find "$@" -prune -print0 2>/dev/null; true' -
  else
    find . \( -path ./build -o -path './build-*' \) -prune -o -type f -print0
  fi
}

# forbid_services FOLDER: installing a package there starts nothing.
forbid_services() {
  printf '#!/bin/sh\nexit 101\n' | as_root tee "$1/usr/sbin/policy-rc.d" >/dev/null
  as_root chmod +x "$1/usr/sbin/policy-rc.d"
}

# bootstrap FOLDER RELEASE PACKAGE...: makes a Debian system there, unless that was done before.
bootstrap() {
  local root=$1 release=$2
  shift 2
  [[ ! -f $root/etc/bootstrapped ]] || return 0
  echo "Making a Debian $release system in $root"
  as_root rm -rf --one-file-system "$root"
  mkdir -p "$(dirname "$root")"
  as_root mmdebstrap --quiet --variant=apt --include="mount $*" "$release" "$root" ${RATCHETLOG_MIRROR:+"$RATCHETLOG_MIRROR"}
  forbid_services "$root"
  as_root touch "$root/etc/bootstrapped"
}

# in_chroot FOLDER COMMAND...: its mounts are private, and go when the command ends.
in_chroot() {
  as_root cp --dereference --remove-destination /etc/resolv.conf /etc/hosts "$1/etc/"
  # shellcheck disable=SC2016
  as_root unshare --mount --propagation private sh -ec '
    root=$1 shared=$2
    shift 2
    mount --bind "$root" "$root"
    mount -t proc proc "$root/proc"
    mount --rbind /sys "$root/sys"
    mount --rbind /dev "$root/dev"
    mkdir -p "$root/src/shared" "$root/mnt"
    [ ! -d "$shared" ] || mount --bind -o ro "$shared" "$root/src/shared"
    # Under a plain chroot, the tests could make no namespaces of their own.
    cd "$root"
    pivot_root . mnt
    umount --lazy /mnt
    exec env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin "$@"
  ' - "$(readlink -f "$1")" "$(readlink -f ..)/shared" "${@:2}"
}

# share_with FOLDER CHECKOUT: the certificates that this host's admin added, and rigs that run on any release.
share_with() {
  local added=/usr/local/share/ca-certificates rig
  if [[ -d $added ]] && ! diff -rq "$added" "$1$added" >/dev/null 2>&1; then
    as_root cp -rLT "$added" "$1$added"
    in_chroot "$1" update-ca-certificates >/dev/null
  fi
  as_root mkdir -p "$1$2/build-tools"
  for rig in build-tools/{collector,kafka,witness}; do
    [[ ! -d $rig || -d $1$2/$rig ]] || as_root cp -rL "$rig" "$1$2/$rig"
  done
}

# copy_sources FOLDER: the files keep their times and build-* stays, so a second run builds only what changed.
copy_sources() {
  as_root mkdir -p "$1"
  as_root find "$1" -mindepth 1 -maxdepth 1 ! -name 'build-*' -exec rm -rf {} +
  project_files | tar --create --null --files-from - | as_root tar --extract --no-same-owner -C "$1"
}

# test_on RELEASE [COMPILER [DEV ARGUMENT...]]
test_on() {
  local release=${1:?name a Debian release, such as trixie} compiler=${2:-g++} packages
  local root=$chroots/$release checkout=/src/ratchetlog
  if [[ $compiler != g++ && $compiler != clang++ ]]; then
    echo "dev: the compiler is g++ or clang++, not \"$compiler\"" >&2
    exit 2
  fi
  shift $(($# < 2 ? $# : 2))
  [[ $# -gt 0 ]] || set -- test
  install_lists chroot
  # Of a choice such as A|B, ./dev installs the one that it finds inside.
  mapfile -t packages < <(listed build | grep -v '|' && listed test)
  bootstrap "$root" "$release" ca-certificates ccache clang git "${packages[@]}"

  copy_sources "$root$checkout"
  as_root mkdir -p "$root$checkout/build-$compiler"
  as_root ln -s "build-$compiler" "$root$checkout/build"
  share_with "$root" "$checkout"
  in_chroot "$root" CXX="ccache $compiler" ${CI:+CI="$CI"} \
    RATCHETLOG_MESON_OPTIONS="-Dwerror=true ${RATCHETLOG_MESON_OPTIONS:-}" "$checkout/dev" "$@"
}
