# shellcheck shell=bash disable=SC2154
# Builds the programs of release 1.0.0 from this repository's history. ./dev sources this.

release_commit=68e5ff2

# build_release NAME [MESON OPTION...]: into build-tools/release/NAME, unless they are there.
build_release() {
  local source=build-tools/release/source folder=build-tools/release/$1
  [[ ! -f $folder/built ]] || return 0
  if ! git cat-file -e "$release_commit^{commit}" 2>/dev/null; then
    echo "dev: this checkout lacks commit $release_commit, so nothing is compared with release 1.0.0"
    return 0
  fi
  echo "Building release 1.0.0 into $folder"
  rm -rf "$folder"
  mkdir -p $source
  git archive $release_commit | tar --extract --directory $source
  quietly meson setup "$folder" $source -Dtests=disabled -Dkafka=disabled -Dpublish=disabled -Dunity_size=64 "${@:2}"
  quietly ninja -C "$folder" -j "$jobs" "${programs[@]}"
  touch "$folder/built"
} >&2
