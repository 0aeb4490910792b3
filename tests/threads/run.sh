# shellcheck shell=bash disable=SC2154
# `./dev races`: the tests that use threads, under ThreadSanitizer. ./dev sources this.

races_folder=build-races

# Unoptimised and only what is run, as building takes longer than the tests.
build_for_races() {
  install_lists build test sanitize peers
  CXX=clang++ CXX_LD=mold configure $races_folder -Dtests=enabled -Doptimization=0 -Dunity_size=64 \
    -Db_sanitize=thread -Db_lundef=false -Dcpp_args=-gline-tables-only
  ninja -C $races_folder -j "$jobs" "${programs[@]}" tests/unit/{libsign/libsign,verifier/verifier}_tests
  clang -shared -fPIC -Wall -Werror -o $races_folder/c11_threads.so tests/threads/c11_threads.c
}

# races [PYTEST ARGUMENT...]
races() {
  local reports=$PWD/$races_folder/reports status=0 tests
  build_for_races
  rm -rf "$reports" $races_folder/end-to-end.xml
  mkdir "$reports"
  # Reports go to files, as some daemons are killed and nobody reads their exit status. The sanitizer cannot see how
  # the system's libraries order their own memory, so it judges only ours.
  export TSAN_OPTIONS="log_path=$reports/report:exitcode=86:ignore_noninstrumented_modules=1"
  # It reads this too, and the tests would name a folder there that does not last.
  export UBSAN_OPTIONS="log_path=$reports/report"
  if [[ $# -eq 0 ]]; then
    $races_folder/tests/unit/libsign/libsign_tests '*thread*' || status=1
    $races_folder/tests/unit/verifier/verifier_tests '*thread*' || status=1
    mapfile -t tests < <(sed -n 's|^test_|tests/end_to_end/&|p' tests/threads/end_to_end.txt)
    set -- --numprocesses "$((jobs < 4 ? 2 * jobs : 8))" "${tests[@]}"
  fi
  LD_PRELOAD=$PWD/$races_folder/c11_threads.so RATCHETLOG_BUILD=$races_folder \
    "$python" -m pytest --quiet --junitxml $races_folder/end-to-end.xml "$@" || status=1
  if compgen -G "$reports/*" >/dev/null; then
    head --lines 150 "$reports"/*
    echo "dev: ThreadSanitizer's reports are in $races_folder/reports" >&2
    status=1
  fi
  return "$status"
}
