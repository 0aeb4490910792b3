#include "daemon/mirror/metrics.hpp"

#include "schema/base/codecs.hpp"

namespace ratchetlog::mirror {
namespace {

std::string labels_of(const Digest& identity, const WatchedLog& log) {
  return metric_label("log", log.name) + "," + metric_label("fingerprint", to_hex(identity).substr(0, 16));
}

void add_alarms(MetricsPage& page, const Mirror& mirror) {
  std::array<std::int64_t, kAlarmNames.size()> raised{};
  page.begin("alarm", "1 for each alarm that is raised.");
  for (const auto& [identity, log] : mirror.logs()) {
    for (std::size_t kind = 0; kind < raised.size(); ++kind) {
      if (log.alarms.at(kind).empty()) continue;
      page.sample(1, labels_of(identity, log) + "," + metric_label("kind", kAlarmNames.at(kind)));
      ++raised.at(kind);
    }
  }
  page.begin("alarms", "Logs with an alarm of this kind.");
  for (std::size_t kind = 0; kind < raised.size(); ++kind)
    page.sample(raised.at(kind), metric_label("kind", kAlarmNames.at(kind)));
}

void add_logs(MetricsPage& page, const Mirror& mirror) {
  const auto add_each = [&](auto value_of) {
    for (const auto& [identity, log] : mirror.logs()) {
      if (mirror.watches(identity) && log.status)
        page.sample(value_of(*log.status), labels_of(identity, log));
    }
  };
  page.begin("log_seals", "Seals in the log, as far as it has come.");
  add_each([](const MirrorStatus& status) { return status.seals; });
  page.begin("log_records", "Records in the log, as far as it has come.");
  add_each([](const MirrorStatus& status) { return status.records; });
  page.begin("log_stopped", "1 if the log's last seal announces a stop.");
  add_each([](const MirrorStatus& status) { return status.stopped ? 1 : 0; });
  page.begin("log_heard_timestamp_seconds", "When the log's last seal was made; 0 if none has come.");
  add_each([](const MirrorStatus& status) { return status.heard_at.value_or(0) / kSecond; });
}

}  // namespace

void add_metrics(MetricsPage& page, const Mirror& mirror) {
  const Mirror::Counts& counts = mirror.counts();
  page.add("seals_total", "Seals stored.", counts.seals);
  page.add("records_total", "Records stored.", counts.records);
  page.add("discontinuities_total", "Stored seals that mark a discontinuity.", counts.discontinuities);
  page.add("attestations_total", "Times that a seal gained cosignatures or time stamps.",
           counts.attestations);
  page.add("redactions_total", "Stored records that were redacted on an officer's order.", counts.redactions);
  page.add("segments_packed_total", "Segments written.", counts.segments_packed);
  page.add("segments_expired_total", "Segments removed at the end of the retention.",
           counts.segments_expired);
  page.add("packing_failures", "Logs that cannot be packed or expire just now.",
           std::ranges::count_if(mirror.logs(),
                                 [](const auto& entry) { return !entry.second.packing.failure.empty(); }));
  page.add("clock_lead_seconds", "How far ahead arrivals are dated, because the clock has gone back.",
           mirror.clock_lead() / kSecond);
  page.begin("refused_total", "Messages that were not stored.");
  for (std::size_t cause = 0; cause < kRefusalNames.size(); ++cause)
    page.sample(counts.refused.at(cause), metric_label("cause", kRefusalNames.at(cause)));

  add_alarms(page, mirror);
  add_logs(page, mirror);
}

}  // namespace ratchetlog::mirror
