#include <map>
#include <set>
#include <utility>

#include "verifier/bundle/maker.hpp"
#include "verifier/output/entries.hpp"
#include "verifier/serve/answers.hpp"
#include "verifier/serve/reply.hpp"

namespace ratchetlog::serve {
namespace {

constexpr std::size_t kBytesInPiece = 256 << 10;
constexpr std::size_t kMostBytesDownloaded = 256 << 20;

// The ticked records, whatever the filters now are. If none is ticked, what the filters match.
class ChosenRecords {
 public:
  explicit ChosenRecords(const View& view) : selection_(view.selection) {
    for (const Json& record : view.question.value("ticked", Json::array()))
      ticked_[record.at("logIndex")].insert(seq_from(record.at("seq")));
    if (ticked_.empty()) return;
    selection_ = {.time = view.selection.time};
    selection_.seqs_by_log.resize(view.logs.members().size());
    for (const auto& [log, seqs] : ticked_)
      selection_.seqs_by_log.at(log) = RowSpan{*seqs.begin(), *seqs.rbegin()};
  }

  const Selection& selection() const { return selection_; }
  bool has(const FoundEntry& entry) const {
    return ticked_.empty() || ticked_.at(entry.log_index).contains(entry.seq);
  }

 private:
  Selection selection_;
  std::map<std::size_t, std::set<std::int64_t>> ticked_;  // By log.
};

void send_bundle(const View& view, const ChosenRecords& chosen, Progress& progress) {
  const BundleChoices choices{.note = view.question.value("note", ""),
                              .is_wanted = [&](const FoundEntry& entry) { return chosen.has(entry); }};
  SearchOutcome outcome(view.logs);
  const MadeBundle made = make_bundle(view.logs, chosen.selection(), choices, outcome, progress.control());
  send_outcome(view.logs, outcome);
  if (made.records > 0) send({{"piece", made.bundle.text()}});
  send({{"saved", {{"records", made.records}, {"remarks", made.remarks}}}});
}

void send_entries(const View& view, const ChosenRecords& chosen, Progress& progress,
                  const std::string& form) {
  const EntryWriter writer({.form = form});
  std::string piece = writer.heading();
  std::size_t bytes_sent = 0;
  std::int64_t records = 0;
  Search search(view.logs, chosen.selection(), progress.control());
  search.oldest_first([&](const FoundEntry& entry) {
    progress.count_record();
    if (!chosen.has(entry)) return;
    ++records;
    writer.append(piece, entry);
    if (piece.size() < kBytesInPiece) return;
    if ((bytes_sent += piece.size()) > kMostBytesDownloaded) {
      throw Error("That is over {} MiB. Narrow the search, or run its command with --output {}.",
                  kMostBytesDownloaded >> 20, form);
    }
    send({{"piece", std::exchange(piece, {})}});
  });
  send({{"piece", piece}});
  send_outcome(view.logs, search);
  send({{"saved", {{"records", records}, {"remarks", Json::array()}}}});
}

}  // namespace

void answer_download(const View& view) {
  const ChosenRecords chosen(view);
  Progress progress;
  const std::string form = view.question.at("form");
  if (form == "bundle") return send_bundle(view, chosen, progress);
  if (form != "csv" && form != "json") throw Error("'{}' is not bundle, csv or json", form);
  send_entries(view, chosen, progress, form);
}

}  // namespace ratchetlog::serve
