// What a log says of a device. Each request and each device event states where the device's chain stands,
// so the newest of them is enough to carry on from.
#pragma once

#include <ratchetlog/sign/assisted/server.hpp>

#include "schema/base/bytes.hpp"
#include "schema/log/format/record.hpp"

namespace ratchetlog {

using DeviceRequest = sign::assisted::Request;
inline constexpr sign::assisted::SubsetParameters kDeviceKeys = sign::assisted::kSubset256;

// The msgid of each event whose text holds a Device::line().
inline constexpr std::string_view kDeviceEnrolled = "device-enrolled";
inline constexpr std::string_view kDeviceRevoked = "device-revoked";
inline constexpr std::string_view kDeviceRestated = "device-restated";

struct Device {
  std::string name;
  Digest id{};  // Its first one-time public key.
  sign::assisted::ChainState chain;
  std::int64_t last_seq = 0;  // These two are of the last request, if there was one.
  Micros last_seen = 0;
  bool revoked = false;
  std::optional<std::uint64_t> reused;  // The last counter for which it signed two requests.

  static Device enrolled(std::string name, const Digest& id) { return {std::move(name), id, {.key = id}}; }

  std::string_view status() const { return revoked ? "revoked" : "active"; }
  // "device=NAME id=HEX status=active requests=N ..."
  std::string line() const;

  // Passes over words before "device=", and stops at a semicolon.
  static std::optional<Device> parse(std::string_view text);

  // What a record states, if it is a request or one of the events above.
  static std::optional<Device> stated_by(std::int64_t seq, const Record& record);
};

std::optional<DeviceRequest> request_in(const Record& record);

// A request's `peer`. One that reuses a key is kept as evidence, and does not move the chain.
std::string device_peer(const DeviceRequest& request, std::string_view address, bool reuses_key);
bool reuses_key(const Record& request);

}  // namespace ratchetlog
