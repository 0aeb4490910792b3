#include "verifier/fleet/metrics.hpp"

#include <array>

#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

using Sample = std::optional<std::int64_t>;

struct LogMetric {
  const char* name;
  const char* help;
  Sample (*read)(const LogOutcome&);
};

struct HistoryMetric {
  const char* name;
  const char* help;
  std::int64_t (*read)(const LogHistory&);
};

Sample overdue_seconds(const LogOutcome& outcome) {
  if (!outcome.report || !outcome.report->extent) return std::nullopt;
  const Extent& extent = *outcome.report->extent;
  const Micros now = outcome.finished_at;
  return extent.is_overdue ? (now - std::max<Micros>(extent.next_due.value_or(now), 0)) / kSecond : 0;
}

constexpr std::array kLogMetrics{
    LogMetric{"log_lag_seconds", "The age of the log's last seal at the time of the run.",
              [](const LogOutcome& outcome) { return outcome.lag_seconds(); }},
    LogMetric{"log_overdue_seconds", "How long ago the next seal was due, or 0.", overdue_seconds},
    LogMetric{"log_may_be_cut_short", "1 if the log's end is unproven and overdue.",
              [](const LogOutcome& outcome) { return Sample(outcome.may_be_cut_short() ? 1 : 0); }},
    LogMetric{"log_checks_not_applied", "How many checks could not apply.",
              [](const LogOutcome& outcome) {
                return outcome.report ? Sample(std::ssize(outcome.report->not_checked)) : std::nullopt;
              }},
};

constexpr std::array kHistoryMetrics{
    HistoryMetric{"log_full_check_timestamp_seconds", "When the log last passed a check of all its records.",
                  [](const LogHistory& history) { return history.checked_in_full_at / kSecond; }},
    HistoryMetric{
        "log_records", "How many records the stores hold.",
        [](const LogHistory& history) { return history.retained.count(history.checkpoint.seal.end_seq()); }},
    HistoryMetric{"log_oldest_record_timestamp_seconds", "When the first of those was received.",
                  [](const LogHistory& history) { return history.retained.oldest_at / kSecond; }},
    HistoryMetric{
        "log_holes", "How many ranges of pruned records are absent after it.",
        [](const LogHistory& history) -> std::int64_t { return std::ssize(history.retained.holes); }},
    HistoryMetric{
        "log_lacks_beginning", "1 if earlier records are absent, and no prune accounts for them.",
        [](const LogHistory& history) -> std::int64_t { return history.retained.lacks_beginning ? 1 : 0; }},
    HistoryMetric{"log_silences", "How often the log recorded nothing for a time.",
                  [](const LogHistory& history) { return history.silences.count; }},
    HistoryMetric{"log_silent_seconds", "The length of all its silences.",
                  [](const LogHistory& history) { return history.silences.seconds; }},
};

std::string label_value(std::string_view bytes) {
  std::string value;
  for (const char each : printable(bytes)) {
    if (each == '\\' || each == '"') value += '\\';
    value += each;
  }
  return value;
}

}  // namespace

std::string fleet_metrics(const FleetResults& results) {
  std::string text;
  std::string_view metric;
  const auto begin = [&](std::string_view name, std::string_view help) {
    metric = name;
    text += fmt::format("{0}{1} {2}\n# TYPE ratchetlog_fleet_{1} gauge\n", kFleetMetricsOpening, name, help);
  };
  const auto add = [&](const std::string& labels, Sample value) {
    if (!value) return;
    text +=
        fmt::format("ratchetlog_fleet_{}{} {}\n", metric, labels.empty() ? "" : "{" + labels + "}", *value);
  };
  // A file that is of no log is only counted: its name need not be unique, as a series must be.
  std::vector<std::pair<std::string, const LogOutcome*>> logs;
  for (std::size_t index = 0; index < results.members.size(); ++index) {
    const FleetMember& member = results.members[index];
    if (!member.log) continue;
    logs.emplace_back(
        fmt::format(R"(log="{}",fingerprint="{}")", label_value(member.name), to_hex(*member.log)),
        &results.outcomes[index]);
  }

  begin("run_timestamp_seconds", "When the run began.");
  add("", results.now / kSecond);
  begin("state_problems", "For how many logs the state is damaged, or could not be written.");
  add("", results.state_problems());
  begin("logs", "How many logs, and files that are of no log, have each verdict.");
  for (const FleetVerdict verdict : kFleetVerdicts)
    add(fmt::format(R"(verdict="{}")", name_of(verdict)), results.count(verdict));
  begin("log_verdict", "1 for the log's verdict, and 0 for the others.");
  for (const auto& [labels, outcome] : logs) {
    for (const FleetVerdict verdict : kFleetVerdicts)
      add(fmt::format(R"({},verdict="{}")", labels, name_of(verdict)), outcome->verdict == verdict ? 1 : 0);
  }
  for (const LogMetric& each : kLogMetrics) {
    begin(each.name, each.help);
    for (const auto& [labels, outcome] : logs) add(labels, each.read(*outcome));
  }
  for (const HistoryMetric& each : kHistoryMetrics) {
    begin(each.name, each.help);
    for (const auto& [labels, outcome] : logs) {
      if (const std::optional<LogHistory>& history = outcome->history) add(labels, each.read(*history));
    }
  }
  return text;
}

}  // namespace ratchetlog
