// Bodies of text or JSON, a record to a line.
#include <algorithm>

#include "daemon/input/http/decoders.hpp"
#include "daemon/input/http/json.hpp"

namespace ratchetlog::input {
namespace {

void stage_line(const DecodeJob& job, const Frame& line) {
  Record record = job.records.blank();
  record.raw = line.bytes;
  record.full_length = line.full_length;
  job.policy.parse_within(record, record.raw);
  job.records.add(record);
}

std::string_view without_json_blanks(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
}

// Visits the body if it is one object, or its items if it is an array of objects. False if it is neither,
// which may show only after some visits.
bool for_each_json_object(std::string_view body, const std::function<void(std::string_view)>& visit) {
  body = without_json_blanks(body);
  const bool is_array = body.starts_with('[');
  if (is_array) body = without_json_blanks(body.substr(1));
  while (body.starts_with('{')) {
    const std::size_t size = length_of_json_container(body);
    if (size == 0) return false;
    visit(body.substr(0, size));
    body = without_json_blanks(body.substr(size));
    if (!is_array) return body.empty();
    if (!body.starts_with(',')) break;
    body = without_json_blanks(body.substr(1));
  }
  return is_array && body.starts_with(']') && without_json_blanks(body.substr(1)).empty();
}

}  // namespace

void decode_lines(const DecodeJob& job) {
  std::string_view body = job.request.body;
  if (body.starts_with("\xef\xbb\xbf")) body.remove_prefix(3);
  const std::size_t max_message = job.records.max_message();
  if (job.request.media_type() == "application/json" && for_each_json_object(body, [](auto) {})) {
    for_each_json_object(body, [&](std::string_view object) {
      stage_line(job, {object.substr(0, max_message), object.size() > max_message ? object.size() : 0});
    });
    return;
  }
  const Framer::OnFrame on_line = [&](const Frame& line) { stage_line(job, line); };
  Framer framer(max_message, Framer::Rules::kLines);
  framer.feed(body, on_line);
  framer.finish(on_line);
}

}  // namespace ratchetlog::input
