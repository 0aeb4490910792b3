// A mark is a short hash of some bytes of a file, by which the file is recognised under any name. Marks go
// into seals, so they are keyed: otherwise they would let a reader test guesses at masked or redacted text.
#pragma once

#include <array>
#include <filesystem>
#include <string_view>

#include "schema/base/micros.hpp"

namespace ratchetlog::input {

// One listener's key, which it keeps in the log's folder together with the time at which it first ran.
class ContentMarks {
 public:
  // Makes the key if there is none. Throws Error.
  ContentMarks(const std::filesystem::path& log_folder, const std::string& url, Micros now);

  std::uint64_t of(std::string_view bytes) const;

  std::uint32_t listener() const { return listener_; }
  std::uint16_t key_id() const { return static_cast<std::uint16_t>(of("")); }
  bool is_new() const { return is_new_; }
  Micros made_at() const { return made_at_; }

 private:
  std::uint32_t listener_;
  std::array<std::uint8_t, 16> key_{};
  Micros made_at_;
  bool is_new_ = false;
};

}  // namespace ratchetlog::input
