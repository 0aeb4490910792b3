# shellcheck shell=bash disable=SC2154
# `./dev package`. ./dev sources this, after chroot.sh and release.sh.

this_release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release 2>/dev/null || true)

# package_folder RELEASE
package_folder() { if [[ $1 == "$this_release" ]]; then echo build-package; else echo "build-package-$1"; fi; }

# make_packages RELEASE FOLDER COMMAND: builds FOLDER/source into FOLDER, and then runs COMMAND there.
make_packages() {
  local root=$chroots/package-$1 settings
  local script="cd source && dpkg-buildpackage --build=binary --no-sign --no-pre-clean && cd .. && $3"
  if [[ $1 == "$this_release" ]]; then
    install_lists build package
    (cd "$2" && sh -c "$script")
    return
  fi
  install_lists chroot
  # shellcheck disable=SC2046
  bootstrap "$root" "$1" build-essential ccache $(listed package)
  as_root rm -rf "$root/build"
  as_root cp -rT "$2" "$root/build"
  mapfile -t settings < <(env | grep ^DEB_)
  in_chroot "$root" DEBIAN_FRONTEND=noninteractive CCACHE_DIR=/var/cache/ccache "${settings[@]}" sh -ec "
    cd /build
    dpkg-checkbuilddeps source/debian/control 2>/dev/null ||
      { apt-get update -qq && apt-get build-dep -qq --no-install-recommends ./source >/dev/null; }
    $script"
  cp "$root"/build/*.deb "$2"
}

# build_package RELEASE: in a copy, since dpkg-buildpackage writes both into the sources and beside them.
build_package() {
  local folder
  folder=$(package_folder "$1")
  rm -rf "$folder"
  mkdir -p "$folder/source"
  project_files | tar --create --null --files-from - | tar --extract -C "$folder/source"
  make_packages "$1" "$folder" 'lintian --allow-root --fail-on error,warning ./*.changes'
} >&2

# build_released_package RELEASE FOLDER: the package of 1.0.0, unless it is there. It is only upgraded from, so it is
# built the quickest way.
build_released_package() {
  [[ ! -f $2/built ]] || return 0
  if ! git cat-file -e "$release_commit^{commit}" 2>/dev/null; then
    echo "dev: the upgrade from release 1.0.0 needs commit $release_commit, which this checkout lacks"
    exit 1
  fi
  echo "Building the package of release 1.0.0 into $2"
  rm -rf "$2"
  mkdir -p "$2/source"
  git archive "$release_commit" | tar --extract -C "$2/source"
  sed -i 's/-Doptimization=2/-Doptimization=0 -Dunity_size=64/' "$2/source/debian/rules"
  DEB_BUILD_OPTIONS='noopt nocheck noautodbgsym' DEB_CXXFLAGS_STRIP='-g -O0' make_packages "$1" "$2" true
  rm -rf "$2/source"
  touch "$2/built"
} >&2
