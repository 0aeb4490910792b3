#include "daemon/devices/log_scan.hpp"

#include "schema/base/codecs.hpp"
#include "schema/log/format/events.hpp"

namespace ratchetlog {
namespace {

template <typename Read, typename Visit>
void for_each_in_pages(std::optional<RowSpan> span, Read read, Visit visit) {
  while (span) {
    const auto page = read(*span);
    for (const auto& row : page.rows) visit(row);
    span = page.rest;
  }
}

}  // namespace

std::string device_mark(const Digest& hash) { return to_hex(Bytes(hash).first(8)); }

Scan scan_log(Sealer& sealer, const ScanPosition& start) {
  StoreQueries& store = sealer.store().queries();
  Scan scan{.end = {sealer.head().next.number, start.mark},
            .pruned_before = sealer.head().pruned_before.value_or(0)};
  bool saw_redaction = false;

  const auto read_batch = [&](const Seal& seal) {
    for_each_in_pages(
        RowSpan::between(seal.first_seq, seal.end_seq()), [&](RowSpan seqs) { return store.records(seqs); },
        [&](const RecordRow& row) {
          if (!row.sound) return;
          if (event_kind_of(row.record) == kRedactedEvent) saw_redaction = true;
          if (auto device = Device::stated_by(row.seq, row.record))
            scan.found.merge({std::move(*device), {seal.period, row.seq}});
        });
  };
  for_each_in_pages(
      RowSpan::between(start.next_seal, scan.end.next_seal),
      [&](RowSpan numbers) { return store.seals(numbers); },
      [&](const SealRow& row) {
        if (!row.sound) return;
        const Bookmarks& bookmarks = row.seal.extensions.bookmarks;
        const auto mark = bookmarks.find(kDeviceBookmark);
        const bool moved =
            mark != bookmarks.end() && std::exchange(scan.end.mark, mark->second) != mark->second;
        if (moved || row.seal.kind == SealKind::kEvents) read_batch(row.seal);
      });
  if (saw_redaction) {
    for_each_in_pages(
        RowSpan(), [&](RowSpan seqs) { return store.redactions(seqs); },
        [&](const Redaction& redaction) { scan.redacted.insert(redaction.seq); });
  }
  return scan;
}

}  // namespace ratchetlog
