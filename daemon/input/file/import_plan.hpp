// What is found out about the files of an import before anything is sealed: whether they can be read, their
// years, their order, and whether their lines are in the log already.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/input/file/content_hasher.hpp"
#include "daemon/input/file/encoding.hpp"
#include "daemon/input/file/rotated_name.hpp"
#include "daemon/parse/file_survey.hpp"

namespace ratchetlog {

struct ImportOptions {
  TimeZone zone = TimeZone::local();
  std::optional<int> year;  // Of the first time without one. Otherwise the file's last change dates them.
  TextOptions text;
  bool oldest_first = false;
  bool skip_imported = false;
};

struct PlannedFile {
  std::string path;  // "-" is standard input.
  RotatedName rotated;
  bool can_be_read_twice = false;
  std::optional<Micros> changed_at;
  bool follows_in_rotation = false;  // An older file of its family comes before it, and no newer one.

  FileFacts facts;
  std::optional<Micros> start;
  std::optional<Repeat> repeat;
  bool is_all_repeat = false;

  // For messages.
  std::string name() const;
};

class ImportPlan {
 public:
  // Checks every file as far as it can without using it up, and throws BadInput if one is missing, damaged or
  // not text.
  ImportPlan(const std::vector<std::string>& paths, ImportOptions options, KnownContents known);

  const ImportOptions& options() const { return options_; }
  const std::vector<PlannedFile>& files() const { return files_; }
  std::optional<std::uint64_t> total_bytes() const { return total_bytes_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Finds out what it can from the start of a pipe. Returns a warning, if there is one.
  std::optional<std::string> examine_pipe(PlannedFile& file, std::unique_ptr<Source> start) const;

 private:
  FileSurvey check(PlannedFile& file, bool is_last);
  void put_in_order(const std::vector<FileSurvey>& surveys);
  std::optional<std::string> repeat_warning(const PlannedFile& file) const;

  ImportOptions options_;
  KnownContents known_;
  std::vector<PlannedFile> files_;
  std::optional<std::uint64_t> total_bytes_ = 0;
  std::vector<std::string> warnings_;
};

// Runs `action`, and puts the file's name before the text of a BadInput.
template <typename Action>
auto naming_file_in_errors(const PlannedFile& file, Action action) {
  try {
    return action();
  } catch (const BadInput& error) {
    throw BadInput("{}: {}", file.name(), error.what());
  }
}

}  // namespace ratchetlog
