// One connection to a store that may be hostile. It changes no file, and does a bounded amount of work.
#pragma once

#include <atomic>

#include "schema/store/queries.hpp"
#include "schema/store/schema_check.hpp"
#include "schema/store/store_files.hpp"

namespace ratchetlog {

class UntrustedConnection {
 public:
  // With no daemon to share with, no lock is taken: the caller must notice one that starts.
  enum class Access { kShared, kPrivateWal, kMainFileOnly };

  // Reads nothing yet. While `stop` is set, long queries fail as if the file were damaged.
  UntrustedConnection(const std::filesystem::path& path, Access access,
                      const std::atomic<bool>* stop = nullptr);
  UntrustedConnection(const UntrustedConnection&) = delete;
  UntrustedConnection& operator=(const UntrustedConnection&) = delete;

  // Lets the queries that follow take as many steps as one pass over these files can need.
  void allow_one_pass(const StoreFiles& files);

  // Call it once, before any other read. A file that is cut short is read as far as it goes.
  SchemaCheck read_schema();

  Database& database() { return database_; }
  bool has_tables() const { return queries_.has_value(); }

  // Requires has_tables().
  StoreQueries& queries() { return *queries_; }

  // What SQLite's own check of the file's b-trees finds, if anything.
  std::optional<std::string> structural_damage();

 private:
  SchemaCheck read_tables();

  Access access_;
  const std::atomic<bool>* stop_;
  std::int64_t work_left_ = 0;
  Database database_;
  std::optional<StoreQueries> queries_;
};

}  // namespace ratchetlog
