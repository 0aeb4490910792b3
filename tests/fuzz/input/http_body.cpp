// Any body, for any endpoint, is refused or makes well-formed records whose structured data is JSON.
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "daemon/input/http/endpoints.hpp"
#include "daemon/input/http/gzip.hpp"
#include "tests/unit/input/recording_sink.hpp"

namespace {

struct JsonCheckingSink final : ratchetlog::test::RecordingSink {
  void deliver(const ratchetlog::Record& record) override {
    if (!record.sd.empty() && !nlohmann::json::accept(record.sd)) std::abort();
    RecordingSink::deliver(record);
  }
};

}  // namespace

// The first byte chooses the endpoint and gzip.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ratchetlog;
  using namespace ratchetlog::input;
  if (size < 1) return 0;
  constexpr std::size_t kMaxMessage = 400;
  static ListenerPolicy policy({.protocol = Protocol::kHttp, .zone = "UTC"});
  ServerRequest request{.query = {{"source", "fuzz"}},
                        .headers = {{"content-type", "application/json"}},
                        .body = std::string(reinterpret_cast<const char*>(data) + 1, size - 1)};
  StagedRecords records({.transport = Transport::kTcp}, kMaxMessage, 1 << 20);
  try {
    if ((data[0] & 8) != 0) request.body = inflate_body(request.body, 1 << 16);
    decode_body(static_cast<Endpoint>(data[0] % 8), {request, policy, records});
  } catch (const HttpRefusal&) {
    return 0;
  }
  JsonCheckingSink sink;
  records.deliver_to(sink);
  for (const auto& record : sink.records) {
    if (record.raw.size() > kMaxMessage) std::abort();
  }
  return 0;
}
