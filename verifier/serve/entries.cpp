#include <algorithm>
#include <thread>

#include "verifier/query/hints.hpp"
#include "verifier/serve/answers.hpp"
#include "verifier/serve/reply.hpp"

namespace ratchetlog::serve {
namespace {

constexpr std::int64_t kEntriesInPage = 200;
constexpr std::chrono::milliseconds kFollowPause(200);

Selection rest_of_selection(const View& view, bool is_oldest_first) {
  Selection rest = view.selection;
  for (const Json& last : view.question.value("after", Json::array())) {
    const std::int64_t seq = std::clamp(seq_from(last.at("seq")), RowSpan().first + 1, RowSpan().last - 1);
    view.narrow(rest, last.at("logIndex"),
                is_oldest_first ? RowSpan{.first = seq + 1} : RowSpan{.last = seq - 1});
  }
  return rest;
}

// Of a flood only the newest are sent, as the page keeps no more than those.
void follow(const View& view, Search& search) {
  std::vector<std::size_t> told(view.logs.members().size());
  for (bool can_go_on = true; can_go_on; std::this_thread::sleep_for(kFollowPause)) {
    can_go_on = false;
    std::deque<KeptEntry> newest;
    bool has_gap = false;
    for (LogSearch& log : search.logs()) {
      can_go_on |= log.read_news([&](const FoundEntry& entry) {
        newest.emplace_back(entry);
        if (std::ssize(newest) <= kEntriesInPage) return;
        newest.pop_front();
        has_gap = true;
      });
      const std::vector<Finding>& findings = log.verification().findings().list();
      for (std::size_t& place = told[log.log_index()]; place < findings.size(); ++place)
        send({{"findings",
               Json::array({finding_of(view.logs.members()[log.log_index()].name, findings[place])})}});
    }
    Json rows = Json::array();
    for (const KeptEntry& entry : newest) rows.push_back(row_of(entry.view(), view.selection.time));
    if (!rows.empty()) send({{"news", {{"rows", rows}, {"hasGap", has_gap}}}});
  }
  throw Error("There is no authentic seal to follow the log from.");
}

}  // namespace

void answer_entries(const View& view) {
  const bool is_oldest_first = view.question.value("isOldestFirst", false);
  const bool follows = view.question.value("follows", false) && !is_oldest_first;
  Progress progress;
  OtherSpellings spellings(view.selection.filter);
  SearchControl control = progress.control();
  control.on_rejected = [&](const Record& record) {
    progress.count_record();
    if (spellings.is_needed()) spellings.consider(record);
  };
  Search search(view.logs, rest_of_selection(view, is_oldest_first), control);
  if (follows) std::ranges::for_each(search.logs(), &LogSearch::mark_end);

  std::int64_t found = 0;
  const FoundSink take = [&](const FoundEntry& entry) {
    if (++found <= kEntriesInPage) return send({{"row", row_of(entry, view.selection.time)}});
    if (is_oldest_first) search.cancel();
  };
  is_oldest_first ? search.oldest_first(take) : search.newest_first(kEntriesInPage + 1, take);
  send_outcome(view.logs, search);

  std::vector<std::string> hints = spellings.hints();
  if (found == 0 && hints.empty()) hints = hints_for_empty_result(view.logs, view.selection);
  send({{"page", {{"hasMore", found > kEntriesInPage}, {"hints", hints}}}});
  if (follows) follow(view, search);
}

}  // namespace ratchetlog::serve
