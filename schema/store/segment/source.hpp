// A segment as the rules of verification see it. It never changes, and holds no proof of where its log ends.
#pragma once

#include "schema/source/log_source.hpp"
#include "schema/store/segment/queries.hpp"

namespace ratchetlog {

class SegmentSource final : public LogSource {
 public:
  // Throws Error if the bytes cannot be had, or are of a newer format. Damage is not an error.
  SegmentSource(std::filesystem::path name, SegmentBytes bytes, OpenStores* among = nullptr,
                bool is_named_as_daemons_store = false)
      : LogSource(std::move(name), among),
        chunks_(std::move(bytes), path()),
        is_named_as_daemons_store_(is_named_as_daemons_store) {
    if (chunks_.fault()) schema_ = {{*chunks_.fault()}, false};
  }

  const SchemaCheck& schema() const override { return schema_; }
  std::int64_t bytes() const override { return static_cast<std::int64_t>(chunks_.bytes().size); }
  bool is_named_as_daemons_store() const override { return is_named_as_daemons_store_; }
  void close_until_read() override { chunks_.forget_chunks(); }

  // A question that the index answers takes no memory, and so closes no other source.
  void run(const Query& query) override {
    query(queries_);
    if (chunks_.holds_chunks()) note_use();
  }

  StoreEnd read_end() override {
    return {
        .layout = Layout::kSegment, .newest_seal = queries_.newest_seal(), .last_seq = queries_.last_seq()};
  }

  // Opening it has accounted for every byte, and the rest shows when each chunk is read.
  std::optional<std::string> structural_damage() override { return std::nullopt; }
  [[nodiscard]] bool try_check_structure_concurrently() override { return true; }

  [[nodiscard]] bool try_run_concurrently(const Query& query) override {
    try {
      query(queries_);
      return true;
    } catch (const Error&) {
      return false;
    }
  }
  void release_idle_readers() override { chunks_.forget_chunks(); }
  void cancel_concurrent_reads() override {}

 private:
  segment::ChunkReader chunks_;
  SegmentQueries queries_{chunks_};
  SchemaCheck schema_;
  bool is_named_as_daemons_store_;
};

}  // namespace ratchetlog
