# shellcheck shell=bash
# Builds the OpenTelemetry Collector from tests/end_to_end/otel_collector, to send and receive OTLP and Splunk HEC.
# Without Go, its tests are skipped.

collector_tools=$PWD/build-tools/collector
collector_source=tests/end_to_end/otel_collector

# Optimising its hundreds of packages would take longer than all the tests that use it.
build_collector() {
  echo "Building the OpenTelemetry Collector into $collector_tools"
  GOBIN=$collector_tools GOTOOLCHAIN=auto CGO_ENABLED=0 quietly nice go -C $collector_source install \
    -buildvcs=false -gcflags='all=-N -l -dwarf=false' -gcflags=std= -ldflags='-s -w' .
}

collector_stamp=$(cat $collector_source/* | sha256sum)
if [[ $(cat "$collector_tools/built.txt" 2>/dev/null) != "$collector_stamp" ]]; then
  if find_go && build_collector; then
    echo "$collector_stamp" >"$collector_tools/built.txt"
  else
    echo "dev: could not build the Collector, which takes Go 1.21 or later on PATH; its tests will be skipped"
  fi
fi
