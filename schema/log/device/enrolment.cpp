#include "schema/log/device/enrolment.hpp"

#include <ratchetlog/sign/assisted/request.hpp>

#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/version.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kEnrolmentHeading = "ratchetlog device 1";

std::string_view enrolment_value(const std::vector<std::string>& lines, std::size_t index,
                                 std::string_view label) {
  if (index >= lines.size() || !lines[index].starts_with(label))
    throw Error("the line '{}' is missing", label);
  const std::string_view value = std::string_view(lines[index]).substr(label.size());
  return value.substr(std::min(value.size(), value.find_first_not_of(" \t")));
}

Digest enrolment_digest(const std::vector<std::string>& lines, std::size_t index, std::string_view label) {
  const auto digest = digest_from_hex(enrolment_value(lines, index, label));
  if (!digest) throw Error("'{}' must be followed by 64 hex digits", label);
  return *digest;
}

}  // namespace

bool is_device_name(std::string_view name) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
  };
  return !name.empty() && name.size() <= sign::assisted::kMaxNameSize && is_plain(name.front()) &&
         std::ranges::all_of(
             name, [&](char c) { return is_plain(c) || c == '.' || c == '_' || c == '-' || c == ':'; });
}

Enrolment Enrolment::parse(std::string_view text) {
  const std::vector<std::string> lines = tidy_lines(text);
  if (!lines.empty()) refuse_newer_format(lines.front(), "device");
  if (lines.empty() || lines.front() != kEnrolmentHeading)
    throw Error("not a device's enrolment, which starts with '{}'", kEnrolmentHeading);
  Enrolment enrolment{std::string(enrolment_value(lines, 1, "name:")), enrolment_digest(lines, 2, "log:"),
                      enrolment_digest(lines, 3, "id:")};
  if (!is_device_name(enrolment.name)) throw Error("a device's name is {}", kDeviceNameRule);
  if (lines.size() > 4) throw Error("text follows the line 'id:'; a file holds one enrolment");
  return enrolment;
}

std::string Enrolment::text() const {
  return fmt::format("{}\nname: {}\nlog: {}\nid: {}\n", kEnrolmentHeading, name, to_hex(log), to_hex(id));
}

}  // namespace ratchetlog
