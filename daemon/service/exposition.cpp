#include "daemon/service/exposition.hpp"

#include <map>

#include "daemon/metrics/page.hpp"
#include "version.hpp"

namespace ratchetlog {
namespace {

std::string in_seconds(Micros time) { return fmt::format("{:.3f}", static_cast<double>(time) / kSecond); }

// A metric's samples must stand together, so each is gathered from all destinations first.
void add_fields(MetricsPage& page, const std::vector<StatusField>& fields) {
  struct Metric {
    std::string help;
    std::vector<std::pair<std::string, std::string>> samples;  // Each value with its labels.
  };
  std::map<std::string, Metric> metrics;
  for (const StatusField& field : fields) {
    const bool is_shared = field.destination.empty();
    const auto add = [&](const std::string& name, std::string value, const std::string& label = {}) {
      Metric& metric = metrics[is_shared ? name : "destination_" + name];
      metric.help = fmt::format("'{}' of ratchetlogctl status --json.", field.name);
      std::string labels = is_shared ? "" : metric_label("destination", field.destination);
      if (!labels.empty() && !label.empty()) labels += ',';
      metric.samples.emplace_back(std::move(value), labels + label);
    };
    if (const auto* flag = std::get_if<bool>(&field.value)) {
      add(field.name, *flag ? "1" : "0");
    } else if (const auto* number = std::get_if<std::int64_t>(&field.value)) {
      add(field.name, std::to_string(*number));
    } else if (const auto* instant = std::get_if<StatusField::Instant>(&field.value)) {
      const std::size_t suffix = field.name.ends_with("_at") ? 3 : 0;
      add(field.name.substr(0, field.name.size() - suffix) + "_timestamp_seconds", in_seconds(instant->time));
    } else if (const auto* words = std::get_if<std::string>(&field.value)) {
      add(field.name + "_info", "1", metric_label("value", *words));
    }
  }
  for (const auto& [name, metric] : metrics) {
    page.begin(name, metric.help);
    for (const auto& [value, labels] : metric.samples) page.sample(value, labels);
  }
}

}  // namespace

std::string as_metrics(const Status& status) {
  const SealingProgress& sealing = status.sealing;
  MetricsPage page("ratchetlog_");
  page.add("info", "The log, and the daemon's version.", 1,
           fmt::format("{},{},{}", metric_label("log", status.name),
                       metric_label("fingerprint", status.fingerprint),
                       metric_label("version", RATCHETLOG_VERSION)));
  page.add("start_timestamp_seconds", "When the daemon started.", in_seconds(status.started_at));
  page.add("records_total", "Records sealed and on disk since the log began.", sealing.records);
  page.add("seals_total", "Seals made since the log began.", sealing.seals);
  page.add("queued_bytes", "Memory of the batches that wait to be sealed.", sealing.bytes_queued);
  page.add("period", "The open period's number.", sealing.period);
  page.add("periods_left", "Periods until the daemon makes a successor key.", sealing.periods_left);
  page.add("key_time_left_seconds", "Time until the open period's key must be gone; negative if overdue.",
           in_seconds(sealing.deadline - status.now));
  page.add("missed_deadlines_total", "Keys that outlived their deadline.", sealing.missed_deadlines);
  page.add("dropped_messages_total", "Messages that were lost.", status.dropped);
  page.add("refused_connections_total", "Connections that were turned away.", status.refused);
  page.add("intake_paused", "1 while messages cannot be stored.", sealing.problem.empty() ? 0 : 1);
  page.add("reload_refused", "1 if the last reload kept the old configuration.",
           status.reload_problem.empty() ? 0 : 1);
  page.add("listeners", "Open listeners.", status.listeners.size());
  page.add("connections", "Open connections of senders.", status.connections);
  page.add("store_bytes", "The size of the store and its WAL.", status.disk.store);
  if (status.disk.max_size) page.add("store_max_bytes", "The setting store.max_size.", *status.disk.max_size);
  if (status.disk.free) page.add("disk_free_bytes", "Room left on the store's disk.", *status.disk.free);
  page.add("reserve_bytes", "Room held back for closing seals and pruning.", status.disk.reserve);
  page.add("wal_bytes", "The size of the store's WAL.", status.disk.wal);
  page.add("wal_blocked", "1 while a reader makes the WAL grow.", sealing.wal_blocked ? 1 : 0);
  page.add("old_keys_kept", "1 if the key's file system keeps old blocks.",
           status.old_keys_kept.empty() ? 0 : 1);
  add_fields(page, status.fields);
  return page.text();
}

}  // namespace ratchetlog
