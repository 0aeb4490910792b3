#include "schema/log/device/device.hpp"

#include <fmt/core.h>

#include <map>

#include "schema/base/codecs.hpp"
#include "schema/log/device/enrolment.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kReusedKeyMark = " reused-key";

// The NAME=VALUE words of a line. A value that is absent or malformed spoils it.
class DeviceWords {
 public:
  explicit DeviceWords(std::string_view text) {
    for (text = text.substr(0, text.find(';')); !text.empty();) {
      const std::string_view word = text.substr(0, text.find(' '));
      text.remove_prefix(std::min(text.size(), word.size() + 1));
      if (const std::size_t sign = word.find('='); sign != std::string_view::npos)
        values_.emplace(word.substr(0, sign), word.substr(sign + 1));
    }
  }

  std::string_view text(std::string_view name) { return values_[name]; }
  Digest digest(std::string_view name) { return required(digest_from_hex(text(name))); }
  std::int64_t count(std::string_view name) { return required(parse_count(text(name))); }
  bool sound() const { return sound_; }

 private:
  template <typename Value>
  Value required(const std::optional<Value>& value) {
    sound_ = sound_ && value;
    return value.value_or(Value{});
  }

  std::map<std::string_view, std::string_view> values_;
  bool sound_ = true;
};

}  // namespace

std::string Device::line() const {
  std::string line =
      fmt::format("device={} id={} status={} requests={}", name, to_hex(id), status(), chain.counter);
  if (chain.counter > 0) {
    line += fmt::format(" next-key={} last-key={} last-digest={} last-seq={} last-seen={}", to_hex(chain.key),
                        to_hex(chain.previous_key), to_hex(chain.previous_digest), last_seq,
                        std::max<Micros>(last_seen, 0));
  }
  return reused ? fmt::format("{} reused={}", line, *reused) : line;
}

std::optional<Device> Device::parse(std::string_view text) {
  DeviceWords words(text);
  Device device = enrolled(std::string(words.text("device")), words.digest("id"));
  device.revoked = words.text("status") != "active";
  if (const auto counter = static_cast<std::uint64_t>(words.count("requests")); counter > 0) {
    device.chain = {counter, words.digest("next-key"), words.digest("last-key"), words.digest("last-digest")};
    device.last_seq = words.count("last-seq");
    device.last_seen = words.count("last-seen");
  }
  if (!words.text("reused").empty()) device.reused = static_cast<std::uint64_t>(words.count("reused"));
  return words.sound() && is_device_name(device.name) ? std::optional(device) : std::nullopt;
}

std::optional<Device> Device::stated_by(std::int64_t seq, const Record& record) {
  if (record.transport == Transport::kSelf) {
    const std::string_view kind = record.text(record.msgid);
    const bool states = kind == kDeviceEnrolled || kind == kDeviceRevoked || kind == kDeviceRestated;
    return states ? parse(record.text(record.message)) : std::nullopt;
  }
  const std::optional<DeviceRequest> request = request_in(record);
  if (!request || !is_device_name(request->client.name)) return std::nullopt;
  Device device = enrolled(std::string(request->client.name), request->client.first_key);
  if (reuses_key(record)) {
    device.reused = request->counter;
  } else {
    device.chain = {request->counter + 1, request->next_key, request->signing_key(), request->digest()};
    device.last_seq = seq;
    device.last_seen = record.received_at;
  }
  return device;
}

std::optional<DeviceRequest> request_in(const Record& record) {
  if (record.transport != Transport::kSaots) return std::nullopt;
  return DeviceRequest::parse(kDeviceKeys, bytes_of(record.raw));
}

std::string device_peer(const DeviceRequest& request, std::string_view address, bool reuses_key) {
  return fmt::format("{} device={} request={}{}", address, request.client.name, request.counter,
                     reuses_key ? kReusedKeyMark : "");
}

bool reuses_key(const Record& request) { return request.peer.ends_with(kReusedKeyMark); }

}  // namespace ratchetlog
