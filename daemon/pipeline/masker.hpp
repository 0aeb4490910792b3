// Overwrites secrets in a message with asterisks before it is sealed. Each byte becomes one asterisk and line
// feeds stay, so the record's fields keep their places, and a journal entry keeps its form.
#pragma once

#include "daemon/config/input_config.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

class Masker {
 public:
  // `settings` are read as they stand at each use.
  explicit Masker(const MaskConfig& settings) : settings_(settings) {}

  // The result may point into this object until the next call.
  const Record& masked(const Record& record);

  // Whether a pattern was too costly for the last record, which may then still hold what it would match.
  bool gave_up() const { return gave_up_; }

 private:
  void mask_matches(const Pattern& pattern, std::string_view raw);
  void hide(std::string_view raw, std::size_t start, std::size_t end);
  void mask_structured_data(const Record& original);
  std::string structured_data_like_message(const Record& original) const;

  const MaskConfig& settings_;
  Record record_;
  std::string raw_;  // Empty until something is masked.
  std::string structured_data_;
  bool gave_up_ = false;
};

}  // namespace ratchetlog
