#include "daemon/cli/device/message.hpp"

#include <strings.h>

#define SYSLOG_NAMES
#include <syslog.h>

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::device {
namespace {

constexpr int kHighestPri = 191;
constexpr std::size_t kLongestTag = 48;

// Above `most` if there is no such name.
int code_named(const CODE* codes, const std::string& name, int most) {
  for (; codes->c_name != nullptr; ++codes) {
    if (strcasecmp(codes->c_name, name.c_str()) == 0) return codes->c_val;
  }
  return most + 1;
}

int read_priority(std::string_view text) {
  if (const auto number = parse_count(text); number && *number <= kHighestPri)
    return static_cast<int>(*number);
  const std::size_t dot = text.find('.');
  const int facility = dot == std::string_view::npos
                           ? LOG_USER
                           : code_named(facilitynames, std::string(text.substr(0, dot)), LOG_LOCAL7);
  const int level = code_named(prioritynames, std::string(text.substr(dot + 1)), LOG_DEBUG);
  if (facility > LOG_LOCAL7 || level > LOG_DEBUG)
    throw Error("--priority: {:?} is not like user.notice or local0.err", text);
  return facility | level;
}

}  // namespace

Heading::Heading(std::string_view priority, std::string_view tag)
    : priority_(read_priority(priority)), tag_(tag) {
  if (tag.empty() || tag.size() > kLongestTag ||
      !std::ranges::all_of(tag, [](char c) { return c > ' ' && c <= '~'; }))
    throw Error("--tag: must be 1 to {} visible ASCII characters", kLongestTag);
}

std::string Heading::text(std::string_view host, Micros time) const {
  return fmt::format("<{}>1 {} {} {} - - - ", priority_, format_instant(time), host, tag_);
}

}  // namespace ratchetlog::device
