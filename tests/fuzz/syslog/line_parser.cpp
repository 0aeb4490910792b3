// Any lines, surveyed or not, give well-formed records. One that continues an entry has the time of the one
// before.
#include "daemon/parse/line_parser.hpp"

#include <cstdlib>
#include <vector>

#include "daemon/parse/file_survey.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ratchetlog;
  static const TimeZone zone = TimeZone::named("Europe/Berlin");
  constexpr Micros kChanged = 1'750'000'000 * kSecond;
  if (size > Record::kMaxRaw) return 0;

  std::vector<std::string_view> lines;
  for (Scanner text({reinterpret_cast<const char*>(data), size}); !text.at_end(); text.take('\n')) {
    lines.push_back(text.take_while([](char c) { return c != '\n'; }));
  }
  LineParser parser(zone);
  if (size % 2 == 0) {
    FileSurvey survey(zone);
    for (const std::string_view line : lines) survey.add(line);
    parser.begin_file(survey.facts(kChanged));
  }
  std::optional<Micros> before;
  for (const std::string_view line : lines) {
    Record record{.transport = Transport::kFile, .raw = line};
    parser.parse(record, kChanged);
    if (!record.well_formed() || (parser.continued() && record.event_time != before)) std::abort();
    before = record.event_time;
  }
  return 0;
}
