// The stores of one log, as one place to look up records, seals and parts of the tree. Nothing that it
// returns is authenticated, and all calls throw Error.
#pragma once

#include "schema/source/log_source.hpp"
#include "verifier/rules/request.hpp"

namespace ratchetlog {

class LogStores {
 public:
  explicit LogStores(const Request& request);

  struct WholeBatch {
    SealedBatch batch;
    std::vector<Digest> leaves;  // As its seal signs them.
    std::vector<KeyRow> lineage;
  };

  struct Closing {
    SealRow row;
    Buffer attestations;
    std::vector<KeyRow> lineage;  // Only if it has attestations.
  };

  // One for each store that has the record's batch with its signed leaves, until `take` accepts one.
  [[nodiscard]] bool find_batch(std::int64_t seq, const std::function<bool(const WholeBatch&)>& take);

  // The seal that closes the period. `from` is the number of an earlier seal.
  std::optional<Closing> closing_of(std::int64_t period, std::int64_t from);

  // The nodes that cover the records [begin, end). Nothing if one of them cannot be worked out.
  std::optional<Buffer> nodes_of(std::int64_t begin, std::int64_t end);

 private:
  struct Store {
    std::unique_ptr<LogSource> source;
    RowSpan periods;
    RowSpan seqs;
  };

  std::optional<Digest> node_of(std::int64_t begin, std::int64_t end);

  OpenStores limit_;
  std::vector<Store> stores_;
};

}  // namespace ratchetlog
