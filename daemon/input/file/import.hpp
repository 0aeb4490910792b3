// Text logs to records, one a line.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "daemon/input/file/import_plan.hpp"
#include "daemon/parse/line_parser.hpp"
#include "schema/cli/progress_bar.hpp"

namespace ratchetlog {

class Import {
 public:
  struct Totals {
    std::uint64_t lines = 0;
    std::uint64_t cut = 0;      // Lines that were longer than a record can hold.
    std::uint64_t skipped = 0;  // Lines that were imported before.
    std::vector<KnownContent> contents;
  };

  struct Sink {
    std::function<void(const Record&)> add;
    std::function<void(const std::string&)> warn;  // About a pipe, before its first record.
  };

  Import(const ImportPlan& plan, Sink sink) : plan_(plan), sink_(std::move(sink)) {}

  // Shows its progress on a terminal. If it throws, totals() says how far it came.
  void run();

  const Totals& totals() const { return totals_; }

 private:
  std::unique_ptr<Source> open(PlannedFile& file);
  LineParser& parser_for(const PlannedFile& file);
  void import_file(PlannedFile& file, ProgressBar& progress);

  const ImportPlan& plan_;
  Sink sink_;
  std::map<std::string, LineParser> parsers_;  // By family.
  std::uint64_t bytes_read_ = 0;
  Micros now_ = 0;
  Totals totals_;
};

}  // namespace ratchetlog
