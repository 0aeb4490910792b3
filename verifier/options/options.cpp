#include "verifier/options/options.hpp"

#include <ratchetlog/sign/error.hpp>

#include "schema/base/calendar.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/error.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/typed_time.hpp"
#include "schema/cli/progress_bar.hpp"
#include "schema/files/load.hpp"
#include "schema/log/format/secret_key.hpp"
#include "schema/store/open_source.hpp"
#include "verifier/options/arrivals.hpp"
#include "verifier/options/shipped_copy.hpp"
#include "verifier/rules/workers.hpp"

namespace ratchetlog {
namespace {

RowSpan read_seqs(std::string_view text) {
  const std::size_t dots = text.find("..");
  const auto first = parse_count(text.substr(0, dots));
  auto last = first;
  if (dots != std::string_view::npos)
    last = text.ends_with("..") ? RowSpan().last : parse_count(text.substr(dots + 2));
  if (!first || last < first)
    throw Error("--seq: '{}' is not a record's number or a range such as 10..20", text);
  return {*first, *last};
}

template <typename Value>
void keep_earliest(std::optional<Value>& earliest, Value value) {
  earliest = std::min(value, earliest.value_or(value));
}

void read_break_in(const CheckOptions& options, Request& request) {
  for (const std::string& text : options.compromised_at) {
    keep_earliest(request.break_in.time, read_time("--compromised-at", text, request.now));
  }
  for (const std::string& text : options.compromised_periods) {
    keep_earliest(request.break_in.period, read_period("--compromised-period", text));
  }
  for (const std::string& path : options.stolen_keys) {
    const SecretKeyFile file = load_secret_key(path);
    const auto is_its_log = [&](const LogKeyPtr& key) { return key->log() == file.public_key.log(); };
    if (std::ranges::none_of(request.keys, is_its_log)) throw Error("{}: this key is of another log", path);
    if (!request.stolen_key || file.period < request.stolen_key->period) {
      request.stolen_key = {file.public_key.log(), file.period};
    }
  }
}

ProgressSink draw_progress(std::uint64_t total) {
  return [bar = std::make_shared<ProgressBar>(total, "records", std::chrono::milliseconds(300))](
             std::uint64_t reached, std::uint64_t count) { bar->update(reached, count); };
}

}  // namespace

std::int64_t read_period(std::string_view option, const std::string& text) {
  const auto period = parse_count(text);
  if (!period) throw Error("{}: '{}' is not a period's number", option, text);
  return *period;
}

Micros read_time(std::string_view option, const std::string& text, Micros now) {
  try {
    const TypedTime time = parse_typed_time(text, now);
    if (!time.assumed_zone.empty()) {
      fmt::print(stderr, "ratchetlog: {} '{}' was read in the local zone ({}), as {}\n", option,
                 printable(text), time.assumed_zone, format_for_people(time.instant));
    } else if (time.assumes_year) {
      fmt::print(stderr, "ratchetlog: {} '{}' was read as {}\n", option, printable(text),
                 format_for_people(time.instant));
    }
    return time.instant;
  } catch (const Error& error) {
    throw Error("{}: {}", option, error.what());
  }
}

LogKeyPtr load_key(const std::string& path, const sign::Registry& registry) {
  try {
    return std::make_shared<LogKey>(load_public_key(path), registry);
  } catch (const sign::Error& error) {
    throw Error("{}: {}", path, error.what());
  }
}

Scope scope_of(const RangeOptions& options) {
  const Micros now = Clock().wall();
  Scope scope;
  if (options.seqs) scope.seqs = read_seqs(*options.seqs);
  if (options.since) scope.times.first = read_time("--since", *options.since, now);
  if (options.until) scope.times.last = read_time("--until", *options.until, now);
  if (scope.times.first > scope.times.last) throw Error("--since is later than --until");
  return scope;
}

sign::Registry registry_of(const CheckOptions& options) {
#ifdef RATCHETLOG_STATIC
  if (!options.plugins.empty())
    throw Error("--plugin: this static ratchetlog cannot load plugins; use the one from the package");
#endif
  sign::Registry registry;
  for (const std::string& path : options.plugins) registry.load_plugin(path);
  return registry;
}

std::set<Digest> accepted_seals_of(const CheckOptions& options) {
  std::set<Digest> hashes;
  for (const std::string& text : options.accepted) {
    const auto hash = digest_from_hex(text);
    if (!hash) throw Error("--accept: '{}' is not a seal's hash of 64 hex digits", text);
    hashes.insert(*hash);
  }
  return hashes;
}

Request request_of(const CheckOptions& options, const sign::Registry& registry) {
  static const Clock clock;
  Request request{.stores = expand_folders(options.stores),
                  .open = open_source,
                  .partial = options.partial,
                  .now = clock.wall(),
                  .clock = &clock};
  for (const std::string& path : options.keys) request.keys.push_back(load_key(path, registry));
  allow_for_shipped_segments(options.stores, request);
  request.attesters = load_attesters(options.attest, options.checkpoints);
  for (const std::string& path : options.checkpoints) {
    if (!is_witness_copy(request.attesters.get(), path)) request.checkpoints.push_back(load_checkpoint(path));
  }
  request.accepted = accepted_seals_of(options);
  if (options.not_before) request.not_before = read_time("--not-before", *options.not_before, request.now);
  if (options.records_since)
    request.records_since = read_time("--records-since", *options.records_since, request.now);
  if (options.min_retention) {
    const auto duration = parse_duration(*options.min_retention);
    if (!duration)
      throw Error("--min-retention: '{}' is not a duration, such as 90d or 1y", *options.min_retention);
    request.min_retention = *duration;
  }
  read_break_in(options, request);
  if (options.arrivals) use_arrival_times(*options.arrivals, request);
  notice_arrival_times(request);
  request.requires_vouching = options.attest.requires_vouching;
  request.begin_progress = draw_progress;
  request.jobs = options.jobs.value_or(usable_cores());
  return request;
}

}  // namespace ratchetlog
