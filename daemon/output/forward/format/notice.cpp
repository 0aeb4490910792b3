#include "daemon/output/forward/format/notice.hpp"

#include <fmt/core.h>

#include <utility>

#include "daemon/seal/event.hpp"
#include "schema/base/clock.hpp"

namespace ratchetlog::forward {

void append_notice(std::string& out, EventFormat& format, std::int64_t seq, std::string_view kind,
                   std::string text) {
  Arena arena;
  const Event notice = Event::warning(fmt::format("notice-{}", kind), std::move(text));
  format.append(out, seq, notice.to_record(Clock().wall(), arena));
}

}  // namespace ratchetlog::forward
