// A copy of an entry that outlives the call in which it was handed out.
#pragma once

#include <optional>
#include <vector>

#include "verifier/output/found_entry.hpp"

namespace ratchetlog {

// The log's name is not copied: it lives as long as its LogSet.
class KeptEntry {
 public:
  KeptEntry() = default;
  explicit KeptEntry(const FoundEntry& entry) { assign(entry); }
  KeptEntry(KeptEntry&&) = default;
  KeptEntry& operator=(KeptEntry&&) = default;

  // Uses the same memory again where it can.
  void assign(const FoundEntry& entry);

  // Valid until this is changed or moved.
  FoundEntry view() const {
    return {{seq_, period_, trust_, record_, redaction_.get()}, log_, log_index_, is_context_};
  }

  std::size_t memory() const { return sizeof *this + text_.size(); }

 private:
  std::int64_t seq_ = 0;
  std::optional<std::int64_t> period_;
  Trust trust_ = Trust::kTampered;
  bool is_context_ = false;
  std::vector<char> text_;
  Record record_;  // Points into `text_`.
  std::unique_ptr<const Redaction> redaction_;
  std::string_view log_;
  std::size_t log_index_ = 0;
};

}  // namespace ratchetlog
