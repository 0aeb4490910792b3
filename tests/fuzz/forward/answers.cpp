// Whatever a receiver answers is read within bounds, and confirms no more than was sent.
#include <cstdlib>

#include "daemon/output/forward/send/http_answers.hpp"
#include "daemon/output/forward/send/relp_client.hpp"
#include "schema/base/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ratchetlog;
  const std::string answer(reinterpret_cast<const char*>(data), size);
  const Micros delay = forward::read_retry_after(answer, 20'000 * kDay);
  if (delay < 0 || delay > kHour || forward::read_partial_success(answer).rejected < 0) std::abort();

  forward::RelpClient client;
  std::string frames;
  for (const char* command : {"open", "syslog"}) client.append_command(frames, command, "x");
  std::size_t replies = 0;
  try {
    client.feed(answer, [&](std::string_view) { ++replies; });
  } catch (const Error&) {
  }
  if (replies > 2 || replies + client.unanswered() != 2) std::abort();
  return 0;
}
