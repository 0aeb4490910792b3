// A notice is an event that stands where a record cannot be forwarded, and says why. It has the record's
// number and none of its content. So a receiver can tell what it lacks.
#pragma once

#include <string_view>

#include "daemon/output/forward/format/event_format.hpp"

namespace ratchetlog::forward {

// Its msgid is "notice-" and the kind, and its time is now.
void append_notice(std::string& out, EventFormat& format, std::int64_t seq, std::string_view kind,
                   std::string text);

}  // namespace ratchetlog::forward
