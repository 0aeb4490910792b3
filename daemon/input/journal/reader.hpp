// One journal file, read through sd-journal. Given several files, sd-journal keeps one position for all, and
// passes over entries that sort before it.
//
// Damage ends a step as the file's end does. Only the header's count tells the two apart.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/input/journal/cursor.hpp"
#include "daemon/input/journal/entry.hpp"
#include "daemon/input/journal/file.hpp"
#include "schema/base/error.hpp"

struct sd_journal;

namespace ratchetlog::input {

// The file that was listed is no longer at its path. List the folders again.
class JournalFileMoved : public Error {
 public:
  using Error::Error;
};

class JournalReader {
 public:
  // `file` has a header. This and each seek throw JournalFileMoved or Error, but not for damage.
  explicit JournalReader(const JournalFile& file);

  // Why sd-journal refuses the file, which then seems empty. Empty if it does not.
  const std::string& refusal() const { return refusal_; }

  // Each of these lands on the entry that it returns.
  std::optional<Cursor> oldest();
  std::optional<Cursor> newest();
  std::optional<Cursor> step();
  std::optional<Cursor> step_back();
  std::optional<Cursor> at_or_after(const std::string& cursor);
  std::optional<Cursor> at_or_before(const std::string& cursor);
  std::optional<Cursor> at_number(std::uint64_t number);

  // The first readable entry whose number is above `after` and at most `last`.
  std::optional<Cursor> next_in(std::uint64_t after, std::uint64_t last);

  // Adds the fields of the entry that was landed on. False if some are damaged or missing.
  [[nodiscard]] bool read(const Cursor& cursor, JournalEntry& entry);

 private:
  void open_journal();
  sd_journal* for_seeking();
  std::optional<Cursor> land(int status);
  std::optional<Cursor> at_or_after_number(std::uint64_t number);

  JournalFile file_;
  std::unique_ptr<sd_journal, void (*)(sd_journal*)> journal_;
  std::string refusal_;
  std::uint64_t landed_on_ = 0;  // The entry's number.
  bool has_failed_ = false;      // After an error, sd-journal has let go of the file.
  bool walk_was_futile_ = false;
  std::string scratch_;
  std::vector<std::uint64_t> field_hashes_;
};

}  // namespace ratchetlog::input
