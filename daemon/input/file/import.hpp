// Text logs to records, one a line.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "daemon/input/file/source.hpp"
#include "daemon/parse/parser.hpp"

namespace ratchetlog {

struct ImportOptions {
  TimeZone zone = TimeZone::local();
  std::optional<int> year;  // For times without one. Otherwise they are dated from the file's last change.
  bool force = false;       // Take files that do not look like text.
};

class Import {
 public:
  struct Totals {
    std::uint64_t lines = 0;
    std::uint64_t cut = 0;  // Lines that were longer than a record can hold.
  };

  // Nothing can be taken out of a log again, so this first checks every file as far as it can without
  // using it up, and throws BadInput if one is missing, damaged or not text. "-" is standard input.
  Import(const std::vector<std::string>& paths, ImportOptions options);

  // Shows its progress on a terminal. If it throws, totals() says how far it came.
  void run(const std::function<void(const Record&)>& add);

  const Totals& totals() const { return totals_; }

 private:
  struct File {
    std::string path;
    std::optional<Micros> changed_at;
  };

  void check(const std::string& path);
  Micros reference_time(const File& file, Micros now) const;

  ImportOptions options_;
  std::vector<File> files_;
  std::optional<std::uint64_t> total_bytes_ = 0;
  Totals totals_;
};

}  // namespace ratchetlog
