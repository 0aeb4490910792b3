// A stored log, or a stretch of one, that may be hostile. The rules of verification see stores and segments
// only through this, so they neither know nor care whether the bytes are on a disk or in memory.
#pragma once

#include <ratchetlog/sign/secret.hpp>

#include <filesystem>
#include <memory>

#include "schema/base/error.hpp"
#include "schema/source/log_queries.hpp"
#include "schema/source/open_stores.hpp"

namespace ratchetlog {

struct TailRow {
  Digest token{};
  bool has_secret = false;
};

// Where a store ended at one moment. A live store grows past this.
struct StoreEnd {
  Layout layout = Layout::kRows;
  std::optional<SealRow> newest_seal;
  std::optional<std::int64_t> last_seq;
  std::optional<TailRow> tail;
  sign::Secret opening_secret;  // Empty if nothing opens the newest seal's tail commitment.
};

struct SchemaCheck {
  std::vector<std::string> faults;  // Each finishes a sentence about the file.
  bool tables_readable = true;      // Every table is as expected, whatever else is not.
};

// One thread, its owner, uses it. Only the calls that say so are for other threads.
class LogSource {
 public:
  using Query = std::function<void(LogQueries&)>;

  LogSource(const LogSource&) = delete;
  LogSource& operator=(const LogSource&) = delete;
  virtual ~LogSource() {
    if (among_ != nullptr) among_->forget(*this);
  }

  // As it was given. It need not name a file.
  const std::filesystem::path& path() const { return path_; }

  // What is wrong with it as a whole.
  virtual const SchemaCheck& schema() const = 0;
  virtual std::int64_t bytes() const = 0;

  // Whether its name or its surroundings say that a daemon logs into it, whatever it holds.
  virtual bool is_named_as_daemons_store() const = 0;

  // The names of the side files that a live store has, and this one lacks.
  virtual std::vector<std::string> absent_side_files() const { return {}; }

  // Gives up its open files and its cache, if it can have them back later.
  virtual void close_until_read() = 0;

  // Throws Error unless schema().tables_readable, which all that follows requires.
  void require_tables() const {
    if (!schema().tables_readable) throw Error("{}: {}", path_.string(), schema().faults.back());
  }

  // Runs `query` on one state of the source; again, if that changed meanwhile.
  virtual void run(const Query& query) = 0;

  template <typename Read>
  auto read(Read query) {
    std::optional<std::invoke_result_t<Read, LogQueries&>> result;
    run([&](LogQueries& queries) { result.emplace(query(queries)); });
    return std::move(*result);
  }

  virtual StoreEnd read_end() = 0;

  // Damage that lookups would not show, if there is any. It may read the whole source.
  virtual std::optional<std::string> structural_damage() = 0;

  // These three are for any thread. The first two never try again and never explain: after false, what was
  // seen counts for nothing, and the owner has to read it himself.
  [[nodiscard]] virtual bool try_run_concurrently(const Query& query) = 0;
  [[nodiscard]] virtual bool try_check_structure_concurrently() = 0;
  virtual void release_idle_readers() = 0;

  // Cuts short what other threads are reading. Their later tries may fail.
  virtual void cancel_concurrent_reads() = 0;

 protected:
  LogSource(std::filesystem::path path, OpenStores* among) : path_(std::move(path)), among_(among) {}

  // The owner's reads begin with this, which may close another source.
  void note_use() {
    if (among_ != nullptr) among_->note_use(*this);
  }

 private:
  std::filesystem::path path_;
  OpenStores* among_;
};

// Throws Error if the source cannot be read at all. Damage is not an error.
using SourceOpener =
    std::function<std::unique_ptr<LogSource>(const std::filesystem::path& name, OpenStores* among)>;

}  // namespace ratchetlog
