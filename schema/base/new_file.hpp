// A command's output file, which is built up under a draft's name, and appears whole or not at all.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string_view>

#include "schema/base/descriptor.hpp"
#include "schema/base/whole_file.hpp"

namespace ratchetlog {

// Its calls throw Error, naming the file.
class NewFile {
 public:
  // Makes an empty draft beside `path`, which is removed unless it is published, also if SIGINT, SIGTERM or
  // SIGHUP ends the process. It removes the drafts for `path` that killed processes have left.
  explicit NewFile(std::filesystem::path path, mode_t mode = 0640, IfPresent if_present = IfPresent::kRefuse);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  const std::filesystem::path& draft() const { return draft_; }
  void append(std::string_view text);

  // Syncs the draft and gives it its name.
  void publish();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  IfPresent if_present_;
  Descriptor lock_;  // Shows that the draft is in use.
};

// Removes each draft in the folder whose name starts with `prefix` and that no process is writing, with the
// side files that SQLite gave it.
void remove_abandoned_drafts(const std::filesystem::path& folder, std::string_view prefix);

}  // namespace ratchetlog
