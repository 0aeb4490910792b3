#include "schema/store/key_paths.hpp"

namespace ratchetlog {
namespace {

// These bound the work of reading one path from a hostile store.
constexpr std::size_t kMaxChainRows = 64;
constexpr std::size_t kMaxChainBytes = 2 << 20;

}  // namespace

Bytes KeyPathWriter::write(Database& database, std::int64_t period, Bytes path) {
  if (period_ == period) return path_;
  if (period_ > period) chain_.clear();

  auto keep = static_cast<std::size_t>(std::ranges::mismatch(path, path_).in1 - path.begin());
  while (!chain_.empty() && chain_.back().keep >= keep) chain_.pop_back();
  if (chain_.size() == kMaxChainRows ||
      (!chain_.empty() && chain_.back().bytes_in_chain + path.size() > kMaxChainBytes)) {
    chain_.clear();
  }
  if (chain_.empty()) keep = 0;
  const Link parent = chain_.empty() ? Link{} : chain_.back();

  Statement insert(database, "INSERT OR IGNORE INTO key_paths VALUES (?, ?, ?, ?)");
  insert.bind(period).bind_if(keep > 0, parent.period).bind(static_cast<std::int64_t>(keep));
  insert.bind(path.subspan(keep)).run();

  period_ = period;
  path_.assign(path.begin(), path.end());
  chain_.push_back({period, keep, parent.bytes_in_chain + path.size() - keep});
  // After a crash the row is there already, and its chain is not ours.
  if (sqlite3_changes(database.get()) == 0) {
    chain_.clear();
    path_ = KeyPathReader(database).read(period).value_or(path_);
  }
  return path_;
}

KeyPathReader::KeyPathReader(Database& database)
    : select_(database, "SELECT parent, keep, bytes FROM key_paths WHERE period = ?") {}

const std::optional<Buffer>& KeyPathReader::read(std::int64_t period) {
  if (period_ != period) {
    path_ = assemble(period);
    period_ = period;
  }
  return path_;
}

// Fills the path from its end: each row gives the bytes from its own `keep` up to its child's.
std::optional<Buffer> KeyPathReader::assemble(std::int64_t period) {
  Buffer path;
  std::size_t unfilled = 0;
  std::size_t bytes_read = 0;
  for (std::size_t rows = 0; rows < kMaxChainRows; ++rows) {
    if (!select_.bind(period).step()) return std::nullopt;
    Row row(select_);
    const bool has_parent = !row.skip_null();
    if (has_parent) period = row.integer(0, std::max<std::int64_t>(period, 1) - 1);
    const auto keep = static_cast<std::size_t>(row.integer(0, kMaxChainBytes));
    const Bytes own = row.blob();
    bytes_read += own.size();
    row.expect(has_parent == (keep > 0) && bytes_read <= kMaxChainBytes);
    row.expect(rows == 0 || (keep < unfilled && unfilled <= keep + own.size()));
    if (row.sound()) {
      if (rows == 0) path.resize(unfilled = keep + own.size());
      put_bytes(path.data() + keep, own.first(unfilled - keep));
      unfilled = keep;
    }
    select_.reset();
    if (!row.sound()) return std::nullopt;
    if (!has_parent) return path;
  }
  return std::nullopt;
}

}  // namespace ratchetlog
