// Recognises lines that were imported before. It hashes the lines and not the file, so a new name,
// compression or line ending makes no difference, and it finds an earlier file at the start of one that has
// grown.
#pragma once

#include <sodium/crypto_generichash.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/bytes.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog {

// Some lines from the start of a file.
struct KnownContent {
  std::uint64_t size = 0;             // Of the lines, with an LF between each two.
  Digest digest{};                    // BLAKE2b-256 of those bytes.
  bool is_whole = true;               // Otherwise more lines followed.
  std::string name;                   // Printable.
  std::optional<Micros> imported_at;  // Nothing if the file is part of the present import.
};

using KnownContents = std::multimap<std::uint64_t, KnownContent>;  // By size.

struct Repeat {
  KnownContent of;
  std::uint64_t lines = 0;  // How many lines are the same, from the first on.
};

class ContentHasher {
 public:
  // `known` must stay as it is while lines are added.
  explicit ContentHasher(const KnownContents& known);

  void add(std::string_view line);

  std::uint64_t lines() const { return lines_; }

  // Whether more lines could lengthen the repeat.
  bool wants_more() const { return next_known_ != known_.end(); }

  // The longest known content with which the lines begin.
  const std::optional<Repeat>& repeat() const { return repeat_; }

  // What to remember of the lines so far: all of them, and the first few, by which a shorter copy is known.
  std::vector<KnownContent> contents(const std::string& name) const;

 private:
  void hash(std::string_view bytes);
  Digest digest() const;

  crypto_generichash_state state_{};
  const KnownContents& known_;
  KnownContents::const_iterator next_known_;
  std::uint64_t size_ = 0;
  std::uint64_t lines_ = 0;
  std::optional<KnownContent> first_lines_;
  std::optional<Repeat> repeat_;
};

}  // namespace ratchetlog
