#include "verifier/query/context.hpp"

#include <algorithm>
#include <utility>

#include "schema/filter/fields.hpp"

namespace ratchetlog {
namespace {

// Longer than any name, so that no sender can join the daemon's own events.
const std::string kGroupOfEvents(Record::kMaxPeer + 1, ' ');

}  // namespace

ContextSearch::ContextSearch(const LogSet& logs, ContextSize size, SearchOutcome& outcome)
    : logs_(logs), size_(size), outcome_(outcome), wanted_(logs.members().size()) {}

std::string_view ContextSearch::group_of(const Record& record) const {
  if (size_.is_of_any_sender) return {};
  if (record.transport == Transport::kSelf) return kGroupOfEvents;
  const std::string_view sender = sender_of(record);
  return sender.empty() && record.transport == Transport::kFile ? record.peer : sender;
}

void ContextSearch::add_match(const FoundEntry& match) {
  Wanted& wanted = wanted_.at(match.log_index);
  wanted.matches.push_back(match.seq);
  wanted.groups.emplace(group_of(match.record));
}

Selection ContextSearch::groups_in(std::size_t log, RowSpan seqs) const {
  Selection selection{.predicate = [this, log](const Record& record) {
    return wanted_[log].groups.contains(group_of(record));
  }};
  selection.seqs_by_log.resize(wanted_.size());
  selection.seqs_by_log[log] = seqs;
  return selection;
}

ContextSearch::Shortfalls ContextSearch::look_from_first_match(std::size_t log) {
  struct Group {
    std::deque<std::int64_t> recent;  // Since the last one that is wanted.
    std::int64_t still_wanted = 0;
    bool has_matched = false;
  };
  Wanted& wanted = wanted_[log];
  std::map<std::string, Group, std::less<>> groups;
  for (const std::string& name : wanted.groups) groups[name];
  Shortfalls shortfalls;
  std::size_t unfinished_groups = 0;

  Search search(logs_, groups_in(log, {wanted.matches.front(),
                                       size_.after == 0 ? wanted.matches.back() : RowSpan().last}));
  search.oldest_first([&](const FoundEntry& entry) {
    auto& [name, group] = *groups.find(group_of(entry.record));
    unfinished_groups -= group.still_wanted > 0 ? 1U : 0U;
    if (std::ranges::binary_search(wanted.matches, entry.seq)) {
      if (!std::exchange(group.has_matched, true) && std::ssize(group.recent) < size_.before) {
        shortfalls[name] = size_.before - std::ssize(group.recent);
      }
      wanted.neighbours.insert(wanted.neighbours.end(), group.recent.begin(), group.recent.end());
      group.recent.clear();
      group.still_wanted = size_.after;
    } else if (group.still_wanted > 0) {
      wanted.neighbours.push_back(entry.seq);
      --group.still_wanted;
    } else {
      group.recent.push_back(entry.seq);
      if (std::ssize(group.recent) > size_.before) group.recent.pop_front();
    }
    unfinished_groups += group.still_wanted > 0 ? 1U : 0U;
    if (entry.seq >= wanted.matches.back() && unfinished_groups == 0) search.cancel();
  });
  search.report_to(outcome_);
  return shortfalls;
}

void ContextSearch::look_before_first_match(std::size_t log, Shortfalls shortfalls) {
  Wanted& wanted = wanted_[log];
  if (shortfalls.empty() || wanted.matches.front() <= 0) return;
  Search search(logs_, groups_in(log, {0, wanted.matches.front() - 1}));
  search.newest_first(std::nullopt, [&](const FoundEntry& entry) {
    const auto shortfall = shortfalls.find(group_of(entry.record));
    if (shortfall == shortfalls.end()) return;
    wanted.neighbours.push_back(entry.seq);
    if (--shortfall->second == 0) shortfalls.erase(shortfall);
    if (shortfalls.empty()) search.cancel();
  });
  search.report_to(outcome_);
}

void ContextSearch::read(TimeKind time, bool is_newest_first, const FoundSink& sink) {
  Selection all{.time = time};
  all.seqs_by_log.resize(wanted_.size());
  for (std::size_t log = 0; log < wanted_.size(); ++log) {
    Wanted& wanted = wanted_[log];
    if (wanted.matches.empty()) continue;
    std::ranges::sort(wanted.matches);
    look_before_first_match(log, look_from_first_match(log));
    wanted.neighbours.insert(wanted.neighbours.end(), {wanted.matches.front(), wanted.matches.back()});
    std::ranges::sort(wanted.neighbours);
    all.seqs_by_log[log] = RowSpan{wanted.neighbours.front(), wanted.neighbours.back()};
  }

  Search search(logs_, all);
  const FoundSink if_wanted = [&](const FoundEntry& entry) {
    const Wanted& wanted = wanted_[entry.log_index];
    FoundEntry marked = entry;
    marked.is_context = !std::ranges::binary_search(wanted.matches, entry.seq);
    if (!marked.is_context || std::ranges::binary_search(wanted.neighbours, entry.seq)) sink(marked);
  };
  try {
    is_newest_first ? search.newest_first(std::nullopt, if_wanted) : search.oldest_first(if_wanted);
  } catch (const Error&) {
    search.report_to(outcome_);
    throw;
  }
  search.report_to(outcome_);
}

}  // namespace ratchetlog
