// Reads a store that may be hostile, on read-only media, or in use by its daemon, and leaves it and its
// folder exactly as they were. A WAL beside the file is always read with it.
#pragma once

#include <functional>

#include "schema/base/descriptor.hpp"
#include "schema/store/open_stores.hpp"
#include "schema/store/side_readers.hpp"

namespace ratchetlog {

// Where a store ended at one moment. A live store grows past this.
struct StoreEnd {
  Layout layout = Layout::kRows;
  std::optional<SealRow> newest_seal;
  std::optional<std::int64_t> last_seq;
  std::optional<TailRow> tail;
  sign::Secret opening_secret;  // Empty if nothing opens the newest seal's tail commitment.
};

class UntrustedStore {
 public:
  // Throws Error if the file cannot be read, is no store, or has a newer format. Damage is not an error.
  explicit UntrustedStore(std::filesystem::path path, OpenStores* among = nullptr);
  UntrustedStore(const UntrustedStore&) = delete;
  UntrustedStore& operator=(const UntrustedStore&) = delete;
  ~UntrustedStore();

  // Gives up its open files and its cache, unless a daemon is writing to it.
  void close_until_read();

  const std::filesystem::path& path() const { return path_; }
  const SchemaCheck& schema() const { return schema_; }
  std::int64_t bytes() const { return files_when_opened_.bytes(); }

  // They read nothing of a store whose schema is at fault.
  SideReaders& side_readers() { return side_readers_; }

  // Throws Error unless schema().tables_readable.
  void require_tables() const {
    if (!schema_.tables_readable) throw Error("{}: {}", path_.string(), schema_.faults.back());
  }

  // The names of the side files that a live store has, and this one lacks.
  std::vector<std::string> absent_side_files() const;

  // Runs `query` in one short transaction; again, if a daemon started or stopped meanwhile.
  // This and what follows require schema().tables_readable.
  template <typename Query>
  auto read(Query query) {
    std::optional<decltype(query(connection_->queries()))> result;
    in_transaction([&] { result.emplace(query(connection_->queries())); });
    return std::move(*result);
  }

  // `while_pinned` sees the very state that the result describes; it may run more than once.
  StoreEnd read_end(const std::function<void(Database&)>& while_pinned = {});

  // What SQLite's own check of the file's b-trees finds, if anything. A doctored b-tree can show a scan
  // one thing and a lookup another. This reads the whole file.
  std::optional<std::string> structural_damage();

 private:
  using Access = UntrustedConnection::Access;

  void open();
  void open_as(Access access);
  bool is_in_use();
  void in_transaction(const std::function<void()>& work);
  bool files_are_as_opened() const { return StoreFiles(real_path_) == files_when_opened_; }
  StoreEnd end_of_this_transaction();

  std::filesystem::path path_;
  std::filesystem::path real_path_;  // Side files lie beside the file, not beside a link to it.
  OpenStores* among_;
  bool is_closed_ = false;
  Access access_ = Access::kMainFileOnly;
  StoreFiles files_when_opened_;
  SchemaCheck schema_;
  Descriptor shared_memory_;  // Outlives the connections: closing it drops this process's locks on that file.
  std::optional<UntrustedConnection> connection_;
  SideReaders side_readers_;
};

}  // namespace ratchetlog
