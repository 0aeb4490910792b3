#include "schema/store/side_readers.hpp"

namespace ratchetlog {
namespace {

// All connections draw on one limit of SQLite's memory. These are above any record or block.
constexpr int kLargestValueInRows = Record::kMaxStructuredData;
constexpr int kLargestValueIfPacked = Block::kMaxPlainSize;

}  // namespace

void SideReaders::switch_to(std::optional<Source> source) {
  is_switching_ = true;
  const std::unique_lock no_reads(source_mutex_);
  close_idle();
  source_ = std::move(source);
  is_switching_ = false;
}

void SideReaders::close_idle() {
  const std::lock_guard lock(idle_mutex_);
  idle_.clear();
}

bool SideReaders::is_undisturbed() const {
  const StoreFiles now(source_->path);
  return source_->access == UntrustedConnection::Access::kShared ? now.are_the_same_files_as(source_->files)
                                                                 : now == source_->files;
}

std::unique_ptr<UntrustedConnection> SideReaders::borrow() {
  if (const std::lock_guard lock(idle_mutex_); !idle_.empty()) {
    std::unique_ptr<UntrustedConnection> connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }
  if (!is_undisturbed()) return nullptr;
  auto connection = std::make_unique<UntrustedConnection>(source_->path, source_->access, &is_switching_);
  connection->allow_one_pass(source_->files);
  if (!connection->read_schema().faults.empty()) return nullptr;
  sqlite3_limit(
      connection->database().get(), SQLITE_LIMIT_LENGTH,
      connection->queries().layout() == Layout::kRows ? kLargestValueInRows : kLargestValueIfPacked);
  return connection;
}

bool SideReaders::read(const Query& query) {
  if (is_switching_) return false;
  const std::shared_lock reading(source_mutex_);
  if (!source_) return false;
  try {
    std::unique_ptr<UntrustedConnection> connection = borrow();
    if (!connection) return false;
    connection->allow_one_pass(StoreFiles(source_->path));
    {
      const Transaction transaction(connection->database(), "BEGIN");
      query(*connection);
    }
    if (is_switching_ || !is_undisturbed()) return false;
    const std::lock_guard lock(idle_mutex_);
    idle_.push_back(std::move(connection));
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace ratchetlog
