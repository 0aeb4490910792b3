#include "verifier/fleet/state.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/whole_file.hpp"
#include "schema/files/load.hpp"
#include "verifier/output/json.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kCheckpointEnding = ".checkpoint";
constexpr std::string_view kHistoryEnding = ".json";
constexpr std::string_view kFailureEnding = ".failed";
constexpr int kHistoryFormat = 1;
constexpr std::size_t kMaxHistorySize = 16 << 20;
constexpr mode_t kStateFileMode = 0644;

Json pair_of(RowSpan span) { return Json::array({span.first, span.last}); }
RowSpan span_in(const Json& pair) { return {pair.at(0).get<std::int64_t>(), pair.at(1).get<std::int64_t>()}; }

std::string checksum_of(const Json& json) {
  return to_hex(sign::Sha256().update(bytes_of(json_line(json))).finish());
}

std::string encode_history(const LogHistory& history) {
  const RetainedRecords& retained = history.retained;
  const Silences& silences = history.silences;
  Json json = {{"checkpoint", history.checkpoint.text()},
               {"checked_at", history.checked_at},
               {"checked_in_full_at", history.checked_in_full_at},
               {"terms", to_hex(history.terms)},
               {"stores_begin_at", history.spans ? Json(history.spans->first_seq) : Json()},
               {"gaps", Json::array()},
               {"first_seq", retained.first_seq},
               {"oldest_at", retained.oldest_at},
               {"holes", Json::array()},
               {"samples", Json::array()},
               {"lacks_beginning", retained.lacks_beginning},
               {"min_retention", retained.min_retention},
               {"silences", silences.count},
               {"silent_seconds", silences.seconds},
               {"longest", Json::array()},
               {"seals", pair_of(silences.seals.value_or(RowSpan()))},
               {"deadline", or_null(silences.deadline)}};
  if (history.spans) {
    for (const RowSpan gap : history.spans->gaps) json["gaps"].push_back(pair_of(gap));
  }
  for (const AbsentRecords& hole : retained.holes)
    json["holes"].push_back(Json::array({pair_of(hole.records), pair_of(hole.times)}));
  for (const DatedRecord& each : retained.samples)
    json["samples"].push_back(Json::array({each.seq, each.received_at}));
  for (const Silence& each : silences.longest)
    json["longest"].push_back(
        Json::array({static_cast<int>(each.cause), each.from, each.to, each.is_upper_bound}));
  return json_line({{"format", kHistoryFormat}, {"sha256", checksum_of(json)}, {"history", json}});
}

LogHistory history_in(const Json& json) {
  const auto number = [&](const char* name) { return json.at(name).get<std::int64_t>(); };
  LogHistory history{.checkpoint = Checkpoint::parse(json.at("checkpoint").get<std::string>()),
                     .checked_at = number("checked_at"),
                     .checked_in_full_at = number("checked_in_full_at"),
                     .terms = digest_from_hex(json.at("terms").get<std::string>()).value_or(Digest{}),
                     .retained = {.first_seq = number("first_seq"),
                                  .oldest_at = number("oldest_at"),
                                  .lacks_beginning = json.at("lacks_beginning").get<bool>(),
                                  .min_retention = number("min_retention")},
                     .silences = {.count = number("silences"),
                                  .seconds = number("silent_seconds"),
                                  .seals = span_in(json.at("seals"))}};
  if (!json.at("deadline").is_null()) history.silences.deadline = number("deadline");
  if (!json.at("stores_begin_at").is_null()) {
    StoreSpans spans{.first_seq = number("stores_begin_at")};
    for (const Json& gap : json.at("gaps")) spans.gaps.push_back(span_in(gap));
    history.spans = std::move(spans);
  }
  for (const Json& hole : json.at("holes"))
    history.retained.holes.push_back({span_in(hole.at(0)), span_in(hole.at(1))});
  for (const Json& each : json.at("samples"))
    history.retained.samples.push_back({each.at(0).get<std::int64_t>(), each.at(1).get<Micros>()});
  for (const Json& each : json.at("longest")) {
    history.silences.longest.push_back({static_cast<SilenceCause>(each.at(0).get<int>()),
                                        each.at(1).get<Micros>(), each.at(2).get<Micros>(),
                                        each.at(3).get<bool>()});
  }
  return history;
}

LogHistory decode_history(std::string_view saved) {
  // Copying or printing JSON recurses as deep as it is nested.
  const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
    if (depth > 8) throw Error("damaged: it is nested too deeply");
    return true;
  };
  try {
    const Json file = Json::parse(as_utf8(saved).value_or(""), limit_depth);
    if (file.at("format").get<int>() != kHistoryFormat)
      throw Error("of a format that this version does not know; upgrade ratchetlog");
    if (file.at("sha256").get<std::string>() != checksum_of(file.at("history")))
      throw Error("damaged: its checksum does not match");
    return history_in(file.at("history"));
  } catch (const Json::exception&) {
    throw Error("damaged: it is not the JSON that fleet writes");
  }
}

// A file that cannot be looked at counts as present, so that reading it says why.
bool may_exist(const std::filesystem::path& file) {
  std::error_code error;
  return std::filesystem::symlink_status(file, error).type() != std::filesystem::file_type::not_found;
}

void require_of_log(const Checkpoint& checkpoint, const Digest& log, const std::filesystem::path& file) {
  if (checkpoint.seal.log != log) throw Error("{}: is of another log, '{}'", file.string(), checkpoint.name);
}

}  // namespace

FleetState::FleetState(std::filesystem::path folder) : folder_(std::move(folder)) {
  bool is_in_use = false;
  try {
    require_io(mkdir(folder_.c_str(), 0755) == 0 || errno == EEXIST, folder_);
    lock_ = Descriptor(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!lock_) fail_on(folder_);
    is_in_use = !lock_within(0, lock_, folder_);
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
      const std::string ending = entry.path().extension();
      const std::optional<Digest> log = digest_from_hex(entry.path().stem().string());
      if (log && (ending == kCheckpointEnding || ending == kHistoryEnding)) logs_.insert(*log);
    }
  } catch (const std::runtime_error& error) {
    problem_ = error.what();
  }
  if (is_in_use) throw Error("{}: another run of fleet is using this state", folder_.string());
}

std::filesystem::path FleetState::file_of(const Digest& log, std::string_view ending) const {
  return folder_ / to_hex(log).append(ending);
}

std::filesystem::path FleetState::checkpoint_file(const Digest& log) const {
  return file_of(log, kCheckpointEnding);
}

RememberedLog FleetState::load(const Digest& log) const {
  if (!problem_.empty()) return {.problem = problem_};
  RememberedLog remembered{.failed_last_check = may_exist(file_of(log, kFailureEnding))};
  const auto read = [&](std::string_view ending, const auto& take) {
    try {
      if (const auto file = file_of(log, ending); may_exist(file)) take(file);
    } catch (const Error& error) {
      remembered.problem += fmt::format("{}{}", remembered.problem.empty() ? "" : "; ", error.what());
    }
  };
  read(kCheckpointEnding, [&](const std::filesystem::path& file) {
    Checkpoint checkpoint = load_checkpoint(file);
    require_of_log(checkpoint, log, file);
    remembered.checkpoint = std::move(checkpoint);
  });
  read(kHistoryEnding, [&](const std::filesystem::path& file) {
    LogHistory history = parse_small_file(file, kMaxHistorySize, decode_history);
    require_of_log(history.checkpoint, log, file);
    remembered.history = std::move(history);
  });
  return remembered;
}

void FleetState::save(const LogHistory& history) const {
  const Digest& log = history.checkpoint.seal.log;
  write_whole_file(checkpoint_file(log), history.checkpoint.text(), kStateFileMode);
  write_whole_file(file_of(log, kHistoryEnding), encode_history(history), kStateFileMode);
  const std::filesystem::path failure = file_of(log, kFailureEnding);
  require_io(unlink(failure.c_str()) == 0 || errno == ENOENT, failure);
}

// The file is empty, so that a full disk has room for it.
void FleetState::note_failure(const Digest& log) const {
  if (!logs_.contains(log)) return;
  write_file(file_of(log, kFailureEnding), {}, kStateFileMode);
  sync_path(folder_);
}

}  // namespace ratchetlog
