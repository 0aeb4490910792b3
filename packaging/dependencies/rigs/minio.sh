# shellcheck shell=bash
# MinIO in build-tools/minio, as a real S3 server with Object Lock. Debian has none, so it comes from conda-forge.

fetch_minio() {
  local rig=$PWD/build-tools/minio package=minio-server=2025.01.20.14.49.07
  [[ $(cat "$rig/fetched.txt" 2>/dev/null) != "$package" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "dev: fetching MinIO takes micromamba on PATH; the tests of buckets will be skipped"
    return 0
  fi
  echo "Fetching MinIO into build-tools/minio"
  rm -rf "$rig"
  quietly micromamba create --yes --prefix "$rig" --override-channels --channel conda-forge "$package"
  echo "$package" >"$rig/fetched.txt"
}

fetch_minio
