#include "daemon/service/status.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "schema/base/calendar.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog {
namespace {

using StatusJson = nlohmann::ordered_json;

struct FieldAsJson {
  StatusJson operator()(std::monostate) const { return nullptr; }
  StatusJson operator()(StatusField::Instant value) const { return format_instant(value.time); }
  StatusJson operator()(const auto& value) const { return value; }
};

StatusJson text_or_null(const std::string& text) { return text.empty() ? StatusJson() : StatusJson(text); }

StatusJson count_or_null(std::optional<std::uint64_t> count) {
  return count ? StatusJson(*count) : StatusJson();
}

std::string rounded_size(std::uint64_t bytes) {
  auto amount = static_cast<double>(bytes) / 1024;
  const char* unit = "KiB";
  for (const char* larger : {"MiB", "GiB", "TiB"}) {
    if (amount < 1024) break;
    amount /= 1024;
    unit = larger;
  }
  return fmt::format("{:.1f} {}", amount, unit);
}

std::string rounded_span(Micros span) {
  for (const auto& [unit, length] : {std::pair{"days", kDay}, {"hours", kHour}, {"minutes", kMinute}}) {
    if (span >= 2 * length) return fmt::format("{} {}", span / length, unit);
  }
  return fmt::format("{} s", (span + kSecond - 1) / kSecond);
}

}  // namespace

DiskUse DiskUse::of(const Folder& folder, std::optional<std::uint64_t> max_size) {
  const std::uint64_t wal = size_of_file(folder.wal());
  DiskUse use{.store = size_of_file(folder.store()) + wal,
              .wal = wal,
              .reserve = size_of_file(folder.reserve()),
              .max_size = max_size};
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(folder.path, unknown);
  if (!unknown) use.free = space.available;
  return use;
}

std::string Status::as_json() const {
  StatusJson object{
      {"name", name},
      {"fingerprint", fingerprint},
      {"started_at", format_instant(started_at)},
      {"records", sealing.records},
      {"rate", std::round(rate * 100) / 100},
      {"period", sealing.period},
      {"periods_left", sealing.periods_left},
      {"deadline", format_instant(sealing.deadline)},
      {"missed_deadlines", sealing.missed_deadlines},
      {"dropped", dropped},
      {"refused", refused},
      {"paused", !sealing.problem.empty()},
      {"problem", text_or_null(sealing.problem)},
      {"store_bytes", disk.store},
      {"store_max_bytes", count_or_null(disk.max_size)},
      {"disk_free_bytes", count_or_null(disk.free)},
      {"reserve_bytes", disk.reserve},
      {"wal_bytes", disk.wal},
      {"wal_blocked", sealing.wal_blocked},
      {"old_keys_kept", !old_keys_kept.empty()},
      {"reload_problem", text_or_null(reload_problem)},
      {"connections", connections},
      {"listeners", listeners},
      {"metrics", text_or_null(metrics_url)},
  };
  StatusJson destinations = StatusJson::array();
  for (const StatusField& each : fields) {
    const bool is_shared = each.destination.empty();
    if (!is_shared && (destinations.empty() || destinations.back()["destination"] != each.destination))
      destinations.push_back({{"destination", each.destination}});
    (is_shared ? object : destinations.back())[each.name] = std::visit(FieldAsJson(), each.value);
  }
  object["destinations"] = std::move(destinations);
  std::string out;
  append_json_text(out, object.dump(-1, ' ', false, StatusJson::error_handler_t::replace));
  return out;
}

std::string Status::for_people() const {
  std::string out;
  const auto add = [&](const std::string& label, std::string_view text) {
    out += fmt::format("{}{:<12} {}", out.empty() ? "" : "\n", label + ":", printable(text));
  };
  add("Log", name);
  add("Fingerprint", fingerprint);
  add("State", sealing.problem.empty() ? "sealing" : "intake paused: " + sealing.problem);
  if (!reload_problem.empty()) add("Reload", "refused: " + reload_problem);
  if (!old_keys_kept.empty()) add("Warning", old_keys_kept);
  if (sealing.wal_blocked)
    add("Warning",
        "a reader of the store keeps the WAL from being emptied; it has " + rounded_size(disk.wal));
  add("Records", fmt::format("{} durable, {:.1f} a second in the last minute", sealing.records, rate));
  add("Period", fmt::format("{}, with {} left to this key", sealing.period, sealing.periods_left));
  add("Next key",
      fmt::format("{} {}, by {}", now <= sealing.deadline ? "within" : "OVERDUE for",
                  rounded_span(std::abs(sealing.deadline - now)), format_for_people(sealing.deadline)));
  add("Started", format_for_people(started_at));
  add("Since start", fmt::format("{} messages dropped, {} connections refused, {} deadlines missed", dropped,
                                 refused, sealing.missed_deadlines));
  add("Disk",
      fmt::format("{} stored{}{}, {} in reserve", rounded_size(disk.store),
                  disk.max_size ? " of at most " + rounded_size(*disk.max_size) : "",
                  disk.free ? ", " + rounded_size(*disk.free) + " free" : "", rounded_size(disk.reserve)));
  for (const std::string& url : listeners) add("Listening", url);
  if (listeners.empty()) add("Listening", "nowhere");
  add("Connections", std::to_string(connections));
  if (!metrics_url.empty()) add("Metrics", metrics_url);
  for (const StatusField& each : fields) {
    if (!each.text.empty()) add(each.label, each.text);
  }
  return out;
}

}  // namespace ratchetlog
