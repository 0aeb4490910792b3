// Any bytes give a well-formed record, whose structured data is JSON and whose names are single words.
#include "daemon/parse/parser.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ratchetlog;
  static SyslogParser parser(TimeZone::named("Europe/Berlin"));
  if (size > Record::kMaxRaw) return 0;

  Record record{.received_at = 1'750'000'000 * kSecond,
                .transport = size % 4 == 0 ? Transport::kUnix : Transport::kUdp,
                .raw = {reinterpret_cast<const char*>(data), size}};
  parser.parse(record);
  if (!record.well_formed()) std::abort();
  if (!record.sd.empty() && !nlohmann::json::accept(record.sd)) std::abort();
  for (const Slice name : {record.host, record.app, record.procid, record.msgid}) {
    for (const char c : record.text(name)) {
      if (static_cast<unsigned char>(c) <= ' ') std::abort();
    }
  }
  return 0;
}
