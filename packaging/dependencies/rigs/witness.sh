# shellcheck shell=bash
# Builds litewitness, a real C2SP witness, and tests/end_to_end/tlog_judge. Both need Go 1.24, which any Go
# from 1.21 on fetches by itself. Without one, their tests are skipped.

witness_tools=$PWD/build-tools/witness
witness_version=v0.9.0
witness_judge=tests/end_to_end/tlog_judge

build_witness_tools() {
  echo "Building litewitness $witness_version into $witness_tools"
  export GOBIN=$witness_tools GOTOOLCHAIN=auto CGO_ENABLED=0
  go install filippo.io/torchwood/cmd/{litewitness,witnessctl}@$witness_version &&
    go -C $witness_judge install -buildvcs=false .
}

witness_stamp=$({ echo $witness_version && cat $witness_judge/*; } | sha256sum)
if [[ $(cat "$witness_tools/built.txt" 2>/dev/null) != "$witness_stamp" ]]; then
  if find_go && (build_witness_tools); then
    echo "$witness_stamp" >"$witness_tools/built.txt"
  else
    echo "dev: could not build litewitness, which takes Go 1.21 or later on PATH; its tests will be skipped"
  fi
fi
# litewitness keeps its key in an ssh-agent.
install_packages openssh-client
