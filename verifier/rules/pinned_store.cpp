#include "verifier/rules/pinned_store.hpp"

#include "schema/base/escape.hpp"
#include "schema/log/format/tail.hpp"
#include "schema/source/segments_folder.hpp"

namespace ratchetlog {
namespace {

std::int64_t pruned_before_in(const std::optional<SealRow>& row) {
  return row && row->sound ? row->seal.extensions.pruned_before.value_or(0) : 0;
}

// A check holds every source's last seal, and a small segment can unpack to a huge one. No check reads these
// parts from there.
void drop_bulk_of(SealRow& row) {
  const Extensions all = std::move(row.seal.extensions);
  row.seal.extensions = {.successor = all.successor, .pruned_before = all.pruned_before, .step = all.step};
  if (all.discontinuity) row.seal.extensions.discontinuity.emplace();
  row.signature = Buffer();
  row.attachments = SealAttachments();
}

}  // namespace

PinnedStore::PinnedStore(std::unique_ptr<LogSource> source, bool one_of_many, Findings& findings)
    : source_(std::move(source)),
      name_(printable(source_->path().string())),
      one_of_many_(one_of_many),
      findings_(findings),
      readable_(source_->schema().tables_readable),
      is_daemons_store_(source_->is_named_as_daemons_store()) {
  for (const std::string& fault : source_->schema().faults) report({Fault::kSchema, "the file " + fault});
  if (!readable_) return;
  end_ = source_->read_end();
  if (layout() == Layout::kSegment && end_.newest_seal) drop_bulk_of(*end_.newest_seal);
  const auto first = source_->read([](LogQueries& store) { return store.oldest_seal(); });
  follows_damaged_store_ = first && first->seal.follows_damaged_store();
  if (one_of_many) source_->release_idle_readers();
}

bool PinnedStore::is_packed_by_mirror() const {
  return layout() == Layout::kSegment && store_packed_into(source_->path().parent_path());
}

bool PinnedStore::opens_tail_of(const Seal& seal) const {
  return end_.newest_seal && end_.newest_seal->seal.number == seal.number && !end_.opening_secret.empty() &&
         tail_commitment(end_.tail->token, end_.opening_secret.expose()) == seal.tail;
}

void PinnedStore::report(Finding finding) {
  if (one_of_many_) finding.store = name_;
  findings_.add(std::move(finding));
}

std::optional<PublicKeyFile> PinnedStore::claimed_key(std::int64_t period) {
  return source_->read([&](LogQueries& store) { return store.key_for(period); });
}

bool PinnedStore::has_seal_signed_by(LogKey& key) {
  std::vector<SealRow> ends = source_->read([](LogQueries& store) { return store.seals({}, 1).rows; });
  if (std::optional<SealRow> newest = newest_seal_now()) ends.push_back(*std::move(newest));
  return std::ranges::any_of(
      ends, [&](SealRow& row) { return row.sound && key.authenticate(row.seal, row.signature); });
}

std::int64_t PinnedStore::pruned_before() const { return pruned_before_in(end_.newest_seal); }

std::optional<SealRow> PinnedStore::newest_seal_now() {
  return source_->read([](LogQueries& store) { return store.newest_seal(); });
}

bool PinnedStore::follow_end() {
  const auto number_of = [](const std::optional<SealRow>& row) { return row ? row->seal.number : -1; };
  if (number_of(newest_seal_now()) == number_of(end_.newest_seal)) return false;
  end_ = source_->read_end();
  return true;
}

void PinnedStore::follow_prune() {
  if (pruned_before_in(newest_seal_now()) > pruned_before()) end_ = source_->read_end();
}

}  // namespace ratchetlog
