#include "daemon/parse/line_parser.hpp"

#include <map>
#include <sstream>

#include "daemon/parse/file_survey.hpp"
#include "tests/unit/syslog/cases.hpp"

namespace ratchetlog {
namespace {

// One file of files.txt.
struct SampleFile {
  std::map<std::string, std::string> options{{"zone", "UTC"}, {"changed", "2025-06-01T12:00:00"}};
  std::vector<std::string> lines;
  std::vector<std::string> expected;
};

std::vector<SampleFile> sample_files() {
  std::vector<SampleFile> files(1);
  for (std::string line : test::lines_of(RATCHETLOG_SOURCE_DIR "/tests/unit/syslog/files.txt")) {
    if (line.empty()) files.emplace_back();
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with('@')) {
      std::istringstream words(line.substr(1));
      for (std::string name, value; words >> name >> value;) files.back().options[name] = value;
      continue;
    }
    for (std::size_t at = 0; (at = line.find("\\t")) != std::string::npos;) line.replace(at, 2, "\t");
    const std::size_t bar = line.find(" | ");
    files.back().expected.push_back(line.substr(0, bar));
    files.back().lines.push_back(line.substr(bar + 3));
  }
  return files;
}

std::string described(const Record& record) {
  std::string text = "-";
  if (record.event_time) {
    text = format_instant(*record.event_time);
    text.erase(text.find_last_not_of("0Z") + 1);
    if (text.ends_with('.')) text.pop_back();
  }
  if (!record.host.empty()) text.append(" host=").append(record.text(record.host));
  if (!record.app.empty()) text.append(" app=").append(record.text(record.app));
  if (record.priority) text += " severity=" + std::to_string(*record.priority % 8);
  return text;
}

void check_file(const SampleFile& file) {
  const TimeZone zone = TimeZone::named(file.options.at("zone"));
  const Micros changed = to_instant(timestamp_in(file.options.at("changed")).value().shown).value();
  LineParser parser(zone);
  if (!file.options.contains("survey")) {
    FileSurvey survey(zone);
    for (const std::string& line : file.lines) survey.add(line);
    parser.begin_file(survey.facts(changed));
  }
  if (file.options.contains("year")) {
    parser.begin_file({.first_year = std::stoi(file.options.at("year")), .year_is_stated = true});
  }
  for (std::size_t i = 0; i < file.lines.size(); ++i) {
    Record record{.transport = Transport::kFile, .raw = file.lines[i]};
    parser.parse(record, changed);
    CAPTURE(record.raw);
    CHECK(record.well_formed());
    CHECK(described(record) == file.expected[i]);
  }
}

TEST_CASE("each line of each sample file gives exactly the listed fields") {
  for (const SampleFile& file : sample_files()) {
    if (!file.options.contains("each")) {
      check_file(file);
      continue;
    }
    for (std::size_t i = 0; i < file.lines.size(); ++i) {
      check_file({file.options, {file.lines[i]}, {file.expected[i]}});
    }
  }
}

TEST_CASE("a line says whether it continues an entry") {
  LineParser parser(TimeZone::named("UTC"));
  const auto continues = [&](std::string_view line) {
    Record record{.transport = Transport::kFile, .raw = line};
    parser.parse(record, 0);
    return parser.continued();
  };
  CHECK_FALSE(continues("a heading"));
  CHECK_FALSE(continues("2025-05-20 08:00:01 ERROR failed"));
  CHECK(continues("java.io.IOException: disk gone"));
  CHECK_FALSE(continues("2025-05-20 08:00:02 INFO retrying"));
}

TEST_CASE("Loghub's Linux and Mac logs stay in one year, and have their host") {
  const auto path = test::shared_data(GENERATE("data/loghub/Linux_2k.log", "data/loghub/Mac_2k.log"));
  if (!path) return;
  const auto lines = test::lines_of(*path);
  const Micros changed = to_instant({2025, 6, 1}).value();
  FileSurvey survey(TimeZone::named("UTC"));
  for (const std::string& line : lines) survey.add(line);
  LineParser parser(TimeZone::named("UTC"));
  parser.begin_file(survey.facts(changed));
  for (const std::string& line : lines) {
    Record record{.transport = Transport::kFile, .raw = line};
    parser.parse(record, changed);
    CAPTURE(line);
    CHECK(to_civil(record.event_time.value_or(0)).year == 2024);
    CHECK_FALSE(record.host.empty());
  }
}

}  // namespace
}  // namespace ratchetlog
