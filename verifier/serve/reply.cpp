#include "verifier/serve/reply.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "schema/filter/fields.hpp"
#include "verifier/report/data/time_span.hpp"

namespace ratchetlog::serve {
namespace {

constexpr std::size_t kMostBytesListed = 2000;
constexpr std::size_t kMostFindingsOfSearch = 100;

std::string_view cut_between_characters(std::string_view text, std::size_t size) {
  if (text.size() <= size) return text;
  for (int step = 0; step < 3 && (text[size] & 0xc0) == 0x80; ++step) --size;
  return text.substr(0, size);
}

}  // namespace

void send(const Json& message) {
  const std::string line = json_line(message);
  if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size() || std::fflush(stdout) != 0) _exit(1);
}

Json row_of(const FoundEntry& entry, TimeKind time) {
  const Record& record = entry.record;
  const std::string_view message = record.text(record.message);
  const bool is_redacted = entry.redacted != nullptr;
  return {{"log", entry.log},
          {"logIndex", entry.log_index},
          {"seq", std::to_string(entry.seq)},
          {"trust", name_of(entry.trust)},
          {"time", kDrawableTimes.nearest(time_of(record, time))},
          {"transport", is_redacted ? "" : name_of(record.transport)},
          {"severity", record.priority ? Json(*record.priority % 8) : Json()},
          {"host", record.text(record.host)},
          {"address", peer_address_of(record)},
          {"app", record.text(record.app)},
          {"message", cut_between_characters(message, kMostBytesListed)},
          {"isCut", message.size() > kMostBytesListed || record.full_length != 0},
          {"redacted", is_redacted ? Json(entry.redacted->reason) : Json()}};
}

Json finding_of(std::string_view log, const Finding& finding) {
  const std::optional<RowSpan>& seqs = finding.records;
  return {{"log", log},
          {"kind", name_of(finding.fault)},
          {"message", finding.message()},
          {"seqs", seqs && seqs->first >= 0 ? Json(fmt::format("{}..{}", seqs->first, seqs->last)) : Json()}};
}

void send_outcome(const LogSet& logs, Search& search) {
  SearchOutcome outcome(logs);
  search.report_to(outcome);
  send_outcome(logs, outcome);
}

void send_outcome(const LogSet& logs, SearchOutcome& outcome) {
  Json findings = Json::array();
  for (const auto& [log, report] : outcome.reports()) {
    for (const Finding& finding : report.findings.list()) {
      if (findings.size() < kMostFindingsOfSearch)
        findings.push_back(finding_of(logs.members()[log].name, finding));
    }
  }
  send({{"findings", findings}});
  send({{"warnings", outcome.take_warnings()}});
}

bool Throttle::is_due() {
  const Clock::time_point now = Clock::now();
  Clock::time_point due = due_;
  return now >= due && due_.compare_exchange_strong(due, now + interval_);
}

SearchControl Progress::control() {
  const auto begin = [this](std::uint64_t total) -> ProgressSink {
    return [this, total](std::uint64_t reached, std::uint64_t read) {
      update(static_cast<double>(reached) / static_cast<double>(std::max<std::uint64_t>(total, 1)), read);
    };
  };
  // The verdict's own job checks each file's structure.
  return {.begin_progress = begin, .checks_structure = false, .on_rejected = [this](const Record&) {
            count_record();
          }};
}

void Progress::count_record() {
  if (counted_.fetch_add(1, std::memory_order_relaxed) % 1024 == 0) send_if_due();
}

void Progress::update(double share, std::uint64_t read) {
  share_ = std::min(share, 1.0);
  read_ = read;
  send_if_due();
}

void Progress::send_if_due() {
  if (!throttle_.is_due()) return;
  const double share = share_;
  send({{"progress",
         {{"share", share < 0 ? Json() : Json(share)}, {"read", (share < 0 ? counted_ : read_).load()}}}});
}

}  // namespace ratchetlog::serve
