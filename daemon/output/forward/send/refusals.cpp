#include "daemon/output/forward/send/refusals.hpp"

#include <fmt/core.h>

#include "daemon/output/forward/format/notice.hpp"

namespace ratchetlog::forward {

std::string Refusals::notice_for(std::int64_t seq, std::string_view status) {
  std::string notice;
  append_notice(
      notice, *format_, seq, "refused",
      fmt::format("record {} was refused by this receiver with {}, and is only in the log", seq, status));
  return notice;
}

void Refusals::pass_over(std::int64_t seq, std::string_view answer, Outbox& outbox) {
  ++count_;
  outbox.report(fmt::format("record {} was refused, and a notice was sent in its place: {}", seq, answer));
  outbox.confirm_before(seq + 1);
}

}  // namespace ratchetlog::forward
