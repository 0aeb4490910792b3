// Reads a store that may be hostile, on read-only media, or in use by its daemon, and leaves it and its
// folder exactly as they were. A WAL beside the file is always read with it.
#pragma once

#include <functional>

#include "schema/base/descriptor.hpp"
#include "schema/source/log_source.hpp"
#include "schema/store/side_readers.hpp"

namespace ratchetlog {

// The file does not begin as SQLite's do.
class NotAnSqliteFile : public Error {
  using Error::Error;
};

class UntrustedStore final : public LogSource {
 public:
  // Throws Error if the file cannot be read, is no store, or has a newer format. Damage is not an error.
  explicit UntrustedStore(std::filesystem::path file, OpenStores* among = nullptr);

  const SchemaCheck& schema() const override { return schema_; }
  std::int64_t bytes() const override { return files_when_opened_.bytes(); }
  bool is_named_as_daemons_store() const override { return names_daemons_store(path()); }
  std::vector<std::string> absent_side_files() const override;

  // It stays open while a daemon is writing to it.
  void close_until_read() override;

  // Both take one short transaction; again, if a daemon started or stopped meanwhile.
  void run(const Query& query) override {
    in_transaction([&] { query(connection_->queries()); });
  }
  template <typename Read>
  auto read(Read query) {
    std::optional<std::invoke_result_t<Read, StoreQueries&>> result;
    in_transaction([&] { result.emplace(query(connection_->queries())); });
    return std::move(*result);
  }

  StoreEnd read_end() override { return read_end({}); }

  // `while_pinned` sees the very state that the result describes; it may run more than once.
  StoreEnd read_end(const std::function<void(Database&)>& while_pinned);

  // What SQLite's own check of the file's b-trees finds. A doctored b-tree can show a scan one thing and a
  // lookup another.
  std::optional<std::string> structural_damage() override;

  // They read nothing of a store whose schema is at fault.
  [[nodiscard]] bool try_run_concurrently(const Query& query) override;
  [[nodiscard]] bool try_check_structure_concurrently() override;
  void release_idle_readers() override { side_readers_.close_idle(); }
  void cancel_concurrent_reads() override { side_readers_.switch_to(std::nullopt); }

 private:
  using Access = UntrustedConnection::Access;

  void open();
  void open_as(Access access);
  bool is_in_use();
  void in_transaction(const std::function<void()>& work);
  bool files_are_as_opened() const { return StoreFiles(real_path_) == files_when_opened_; }
  StoreEnd end_of_this_transaction();

  std::filesystem::path real_path_;  // Side files lie beside the file, not beside a link to it.
  bool is_closed_ = false;
  Access access_ = Access::kMainFileOnly;
  StoreFiles files_when_opened_;
  SchemaCheck schema_;
  Descriptor shared_memory_;  // Outlives the connections: closing it drops this process's locks on that file.
  std::optional<UntrustedConnection> connection_;
  SideReaders side_readers_;
};

}  // namespace ratchetlog
