#include "daemon/control/protocol.hpp"

#include <fcntl.h>

#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog {

std::optional<Outcome> decode_answer(std::string_view answer) {
  if (answer.starts_with("ok ")) return Outcome{true, std::string(answer.substr(3))};
  if (answer.starts_with("error ")) return Outcome{false, std::string(answer.substr(6))};
  return std::nullopt;
}

void encode_uploaded(ByteWriter& out, const Record& record) {
  constexpr std::size_t kFixedSize = 8 + 1 + 1 + 8 + 5 * 8 + 3 * 4;
  out.integer(
      static_cast<std::uint32_t>(kFixedSize + record.peer.size() + record.sd.size() + record.raw.size()));
  out.integer(record.full_length).integer(record.priority.value_or(0xff));
  out.integer(record.event_time.has_value()).integer(record.event_time.value_or(0));
  for (const Slice slice : {record.host, record.app, record.procid, record.msgid, record.message}) {
    out.integer(slice.start).integer(slice.length);
  }
  out.counted(bytes_of(record.peer)).counted(bytes_of(record.sd)).counted(bytes_of(record.raw));
}

std::optional<Record> decode_uploaded(Bytes encoded) {
  ByteReader in(encoded);
  Record record{.transport = Transport::kFile, .full_length = in.integer<std::uint64_t>()};
  if (const auto priority = in.integer<std::uint8_t>(); priority != 0xff) record.priority = priority;
  const bool has_event_time = in.integer<bool>();
  if (const auto event_time = in.integer<Micros>(); has_event_time) record.event_time = event_time;
  for (Slice* slice : {&record.host, &record.app, &record.procid, &record.msgid, &record.message}) {
    *slice = {in.integer<std::uint32_t>(), in.integer<std::uint32_t>()};
  }
  for (std::string_view* text : {&record.peer, &record.sd, &record.raw}) *text = text_of(in.counted());
  return in.finished() && record.well_formed() ? std::optional(record) : std::nullopt;
}

ControlAddress::ControlAddress(const Folder& folder) {
  std::string path = folder.control_socket();
  if (path.size() >= sizeof address_.sun_path) {
    folder_ = Descriptor(open(folder.path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!folder_) fail_on(folder.path);
    path = fmt::format("/proc/self/fd/{}/{}", folder_.get(), folder.control_socket().filename().string());
  }
  address_.sun_family = AF_UNIX;
  path.copy(address_.sun_path, path.size());
}

}  // namespace ratchetlog
