#include "daemon/output/forward/send/relp_client.hpp"

#include "schema/base/decimal.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::forward {
namespace {

// They run from 1 to 999,999,999, and then start again.
std::uint64_t transaction_number(std::uint64_t commands_before) { return commands_before % 999'999'999 + 1; }

}  // namespace

void RelpClient::append_command(std::string& out, std::string_view command, std::string_view data) {
  append_decimal(out, "", transaction_number(commands_++));
  append_decimal((out += ' ') += command, " ", data.size());
  if (!data.empty()) (out += ' ') += data;
  out += '\n';
}

void RelpClient::feed(std::string_view bytes, const std::function<void(std::string_view)>& take_reply) {
  while (const std::optional<input::RelpFrame> frame = framer_.next(bytes)) {
    if (frame->number == 0) {
      server_closes_ = server_closes_ || frame->command == "serverclose";
      continue;
    }
    if (frame->command != "rsp" || unanswered() == 0 || frame->number != transaction_number(replies_))
      throw Error("the receiver's RELP frame {} is not the reply that was due", frame->number);
    ++replies_;
    take_reply(frame->data.bytes.substr(0, frame->data.bytes.find('\n')));
  }
  if (!framer_.fault().empty()) throw Error("the receiver does not speak RELP");
}

}  // namespace ratchetlog::forward
