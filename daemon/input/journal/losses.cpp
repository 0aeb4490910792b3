#include "daemon/input/journal/losses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/base/calendar.hpp"

namespace ratchetlog::input {
namespace {

// A damaged file may hold any time.
std::string format_realtime(std::uint64_t realtime) {
  constexpr std::uint64_t kEndOfYear9999 = 253'402'300'799'999'999;
  return format_instant(static_cast<Micros>(std::min(realtime, kEndOfYear9999)));
}

std::string format_loss_span(JournalLosses::Span span) {
  if (span.from != 0 && span.to != 0)
    return fmt::format(", between {} and {}", format_realtime(span.from), format_realtime(span.to));
  if (span.from != 0) return ", after " + format_realtime(span.from);
  return span.to != 0 ? ", up to " + format_realtime(span.to) : "";
}

}  // namespace

void JournalLosses::report_gap(std::string_view text, Span span, std::string_view ending) {
  context_.sink.report("journal-gap", fmt::format("{}: {}{}{}", url_, text, format_loss_span(span), ending));
}

void JournalLosses::missing(std::uint64_t writer, std::uint64_t count, Span span, bool perhaps_damaged,
                            std::string_view ending) {
  report_gap(fmt::format("{} entries were removed from the journal unread{}", count,
                         perhaps_damaged ? " or are damaged" : ""),
             span, ending);
  context_.sink.count_dropped(cause::kJournalGap, count);
  if (perhaps_damaged) counted_as_missing_[writer] += count;
}

void JournalLosses::unreadable(const JournalFile& file, std::uint64_t count, Span span,
                               std::string_view reason) {
  std::uint64_t& counted = counted_as_missing_[file.writer];
  const std::uint64_t again =
      reason.empty() && !file.header->has_every_number() ? std::min(counted, count) : 0;
  counted -= again;
  report_gap(fmt::format("{} entries of {} cannot be read, as {}", count, file.path.string(),
                         reason.empty() ? "it is damaged" : reason),
             span, again > 0 ? fmt::format("; {} of them are counted in earlier events", again) : "");
  context_.sink.count_dropped(cause::kJournalUnreadable, count - again);
}

void JournalLosses::vanished(std::uint64_t known, Span span) {
  report_gap(known > 0 ? fmt::format("{} entries or more were removed from the journal unread", known)
                       : "entries may have been removed from the journal unread",
             span);
  context_.sink.count_dropped(cause::kJournalGap, known);
}

void JournalLosses::destroyed_header(const JournalFile& file) {
  report_gap(fmt::format("{} cannot be read, and its header is too damaged to count its entries",
                         file.path.string()),
             {});
}

void JournalLosses::replaced(const JournalFile& file, Span span) {
  report_gap(
      fmt::format("{} was replaced by another version, so entries may have been lost", file.path.string()),
      span);
}

// Entries share their fields, so one damaged field may be in all of a file's entries.
void JournalLosses::damaged_fields(const JournalFile& file, std::uint64_t realtime) {
  context_.sink.count_dropped(cause::kJournalDamage, 1);
  Micros& quiet_until = quiet_until_[file.writer];
  if (loop_time(context_.loop) < quiet_until) return;
  quiet_until = loop_time(context_.loop) + kMinute;
  report_gap(fmt::format("the entry of {} in {} is damaged; what is left of it is sealed, with __DAMAGED=1",
                         format_realtime(realtime), file.path.string()),
             {});
}

void JournalLosses::obstacle(std::string_view text) {
  context_.sink.report("input-error", fmt::format("{}: {}", url_, text));
}

}  // namespace ratchetlog::input
