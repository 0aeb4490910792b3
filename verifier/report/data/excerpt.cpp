#include "verifier/report/data/excerpt.hpp"

namespace ratchetlog {
namespace {

// For each cause. More are kept than shown, since a hole may turn out to be a prune.
constexpr std::ptrdiff_t kScenesKept = 16;
constexpr int kScenesShown = 3;

bool concerns_the_end(const Finding& finding) {
  return finding.fault == Fault::kTruncated || finding.fault == Fault::kRollback;
}

}  // namespace

std::string_view first_bytes(std::string_view text, std::size_t most) {
  if (text.size() <= most) return text;
  for (int backed = 0; backed < 3 && most > 0 && (text[most] & 0xc0) == 0x80; ++backed) --most;
  return text.substr(0, most);
}

// Into strings that are there already, so that ten million entries need no allocation.
void Quote::copy_from(const Entry& entry) {
  const Record& record = entry.record;
  seq = entry.seq;
  trust = entry.trust;
  received_at = record.received_at;
  is_own_event = trust != Trust::kTampered && record.transport == Transport::kSelf;
  is_imported = trust != Trust::kTampered && record.transport == Transport::kFile;
  is_redacted = entry.redacted != nullptr;
  host = first_bytes(record.text(record.host), kMaxName);
  app = first_bytes(record.text(record.app), kMaxName);
  procid = first_bytes(record.text(record.procid), kMaxName);
  message = first_bytes(record.text(record.message), kMaxMessage);
  bytes_left_out = record.message.length - message.size();
}

void Excerpt::add(const Seal& seal) {
  if (seal.extensions.discontinuity) open({.cause = kDamage, .place = entries_, .seal = seal.number});
}

bool Excerpt::add(const Entry& entry) {
  const std::int64_t place = entries_++;
  const bool is_damaged = entry.trust == Trust::kTampered;
  const bool changes_trust = !is_damaged && std::exchange(last_sound_trust_, entry.trust) != entry.trust;

  Quote& quote = recent_.at(static_cast<std::size_t>(place % kRecent));
  quote.place = place;
  quote.copy_from(entry);
  quote.is_first_after_break_in = changes_trust && entry.trust == Trust::kPostCompromise;
  quote.absent_before = entry.seq > last_seq_ ? RowSpan::between(last_seq_ + 1, entry.seq) : std::nullopt;
  last_seq_ = std::max(last_seq_, entry.seq);

  if (quote.is_first_after_break_in) open({kBreakIn, place});
  if (changes_trust && entry.trust == Trust::kSuspect) open({kDoubt, place});
  if (quote.absent_before) open({kDamage, place, quote.absent_before});
  if (!std::exchange(last_was_damaged_, is_damaged) && is_damaged) open({kDamage, place});
  if (place < keep_until_) kept_[place] = quote;
  return is_damaged || quote.absent_before;
}

void Excerpt::open(const Scene& scene) {
  if (std::ranges::count(scenes_, scene.cause, &Scene::cause) == kScenesKept) return;
  scenes_.push_back(scene);
  copy_recent(kRecent, kept_);
  keep_until_ = std::max(keep_until_, scene.place + kEntriesEachSide.at(scene.cause) + 1);
}

void Excerpt::copy_recent(std::int64_t count, std::map<std::int64_t, Quote>& into) const {
  for (std::int64_t place = std::max<std::int64_t>(entries_ - count, 0); place < entries_; ++place) {
    into[place] = recent_.at(static_cast<std::size_t>(place % kRecent));
  }
}

bool Excerpt::Scene::is_borne_out(const Report& report) const {
  if (!hole && !seal) return true;
  return std::ranges::any_of(report.findings.list(), [&](const Finding& finding) {
    if (seal) return finding.seals && finding.seals->contains(*seal);
    return finding.records && finding.records->overlaps(*hole);
  });
}

std::vector<Quote> Excerpt::quotes(const Report& report) const {
  std::map<std::int64_t, Quote> chosen;
  std::array<int, kCauses> shown{};
  for (const Scene& scene : scenes_) {
    if (!scene.is_borne_out(report) || shown.at(scene.cause)++ >= kScenesShown) continue;
    const std::int64_t reach = kEntriesEachSide.at(scene.cause);
    chosen.insert(kept_.lower_bound(scene.place - reach), kept_.upper_bound(scene.place + reach));
  }

  // What happened after the last entry has no entry to open a scene.
  const bool ends_before_break_in = report.exposed && shown[kBreakIn] == 0;
  const bool ends_badly = std::ranges::any_of(report.findings.list(), [&](const Finding& finding) {
    return concerns_the_end(finding) || (finding.records && finding.records->last > last_seq_);
  });
  if (ends_before_break_in || ends_badly) copy_recent(kEntriesEachSide[kBreakIn], chosen);

  std::vector<Quote> quotes;
  quotes.reserve(chosen.size());
  for (auto& each : chosen) quotes.push_back(std::move(each.second));
  return quotes;
}

}  // namespace ratchetlog
