// A mark is a short hash of some bytes of a file, by which the file is recognised under any name. Marks go
// into seals, so they are keyed: otherwise they would let a reader test guesses at masked or redacted text.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "schema/base/micros.hpp"

namespace ratchetlog::input {

// One listener's key. It keeps that in a file of the log's folder, with the times at which it ran.
class ContentMarks {
 public:
  // Makes a key if there is none, which lasts only once it is saved. Throws Error.
  ContentMarks(const std::filesystem::path& log_folder, const std::string& url, Micros now);

  // Bookmarks last only from the next record on, so where `start=now` began is saved here. Throws Error.
  void save(const std::vector<std::string>& first_places);
  const std::vector<std::string>& first_places() const { return first_places_; }

  // When all files were last read to their ends. It is noted once a minute, or if `for_sure`, and not synced.
  Micros caught_up_at() const { return caught_up_at_; }
  void note_caught_up(Micros time, bool for_sure);

  std::uint64_t of(std::string_view bytes) const;

  std::uint32_t listener() const { return listener_; }
  std::uint16_t key_id() const { return static_cast<std::uint16_t>(of("")); }
  bool is_new() const { return is_new_; }
  Micros made_at() const { return made_at_; }

 private:
  std::uint32_t listener_;
  std::filesystem::path file_;
  std::array<std::uint8_t, 16> key_{};
  std::vector<std::string> first_places_;
  Micros made_at_;
  Micros caught_up_at_;
  Micros noted_at_ = 0;
  bool is_new_ = false;
};

}  // namespace ratchetlog::input
