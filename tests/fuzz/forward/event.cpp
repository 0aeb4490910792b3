// Any message, with any structured data, becomes one valid event that has the record's own number.
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "daemon/output/forward/format/event_format.hpp"
#include "daemon/parse/parser.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ratchetlog;
  using forward::Format;
  static SyslogParser sealing{TimeZone::named("UTC")};
  static SyslogParser receiving{TimeZone::named("UTC")};
  // What follows a form feed replaces the structured data.
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  Record record{.raw = input.substr(0, input.find('\f'))};
  sealing.parse(record);
  if (record.raw.size() < size) record.sd = input.substr(record.raw.size() + 1);
  const auto event_in = [&](Format format) {
    std::string event;
    forward::make_format({.format = format, .max_size = 2048, .escapes_newlines = true}, "log")
        ->append(event, 7, record);
    return event;
  };

  const std::string line = event_in(Format::kSyslog);
  Record received{.raw = line};
  receiving.parse(received);
  if (line.size() > 2048 || line.find('\n') != std::string::npos ||
      !received.sd.starts_with(R"({"ratchetlog@32473":{"log":"log","seq":"7")") ||
      nlohmann::json::parse(event_in(Format::kJson)).at("seq") != 7 ||
      nlohmann::json::parse(event_in(Format::kHec)).at("fields").at("ratchetlog.seq") != "7" ||
      event_in(Format::kOtlp).empty()) {
    std::abort();
  }
  return 0;
}
