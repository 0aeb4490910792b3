// The tokens that an HTTP listener accepts. Only their hashes are kept, so the time of a look-up gives none
// of them away.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "schema/base/bytes.hpp"

namespace ratchetlog::input {

class TokenList {
 public:
  TokenList() = default;

  // Each line is TOKEN, "NAME: TOKEN" or a comment. Throws Error, which never quotes a line.
  explicit TokenList(const std::filesystem::path& file);

  bool empty() const { return names_.empty(); }

  // Null if it is not listed, and empty if it has no name.
  const std::string* name_of(std::string_view token) const;

 private:
  void add(std::string_view line);

  std::map<Digest, std::string> names_;
};

}  // namespace ratchetlog::input
