#include "daemon/devices/commands.hpp"

#include <nlohmann/json.hpp>

#include <sstream>

#include "daemon/control/client.hpp"
#include "daemon/devices/enrolment_handler.hpp"
#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"

namespace ratchetlog {
namespace {

constexpr std::size_t kLongestReason = 1000;

std::vector<Device> ask_for_devices(const Folder& folder) {
  std::vector<Device> devices;
  for (std::size_t known = 0;; known = devices.size()) {
    std::istringstream page(
        ask_daemon(folder, fmt::format("{} {}", kListVerb, known > 0 ? to_hex(devices.back().id) : "")));
    for (std::string line; std::getline(page, line);) {
      std::optional<Device> device = Device::parse(line);
      if (!device) throw Error("the daemon's list of devices is malformed; is it another version?");
      devices.push_back(std::move(*device));
    }
    if (devices.size() == known) break;
  }
  std::ranges::sort(devices, {},
                    [](const Device& each) { return std::tie(each.name, each.revoked, each.last_seq); });
  return devices;
}

void print_devices_as_json(const std::vector<Device>& devices) {
  using DeviceJson = nlohmann::ordered_json;
  DeviceJson items = DeviceJson::array();
  for (const Device& device : devices) {
    items.push_back({{"name", device.name},
                     {"id", to_hex(device.id)},
                     {"status", device.status()},
                     {"requests", device.chain.counter},
                     {"last_seen",
                      device.chain.counter > 0 ? DeviceJson(format_instant(device.last_seen)) : DeviceJson()},
                     {"reused_key", device.reused ? DeviceJson(*device.reused) : DeviceJson()}});
  }
  fmt::print("{}\n", items.dump());
}

void print_devices(const std::vector<Device>& devices) {
  if (devices.empty()) return fmt::print(stderr, "No device is enrolled.\n");
  std::size_t width = 4;
  for (const Device& device : devices) width = std::max(width, device.name.size());
  fmt::print("{:{}}  {:16}  {:7}  {:>8}  LAST SEEN\n", "NAME", width, "ID", "STATUS", "REQUESTS");
  for (const Device& device : devices) {
    fmt::print("{:{}}  {:.16}  {:7}  {:8}  {}{}\n", device.name, width, to_hex(device.id), device.status(),
               device.chain.counter, device.chain.counter > 0 ? format_for_people(device.last_seen) : "never",
               device.reused ? fmt::format("  (signed twice with key {})", *device.reused) : "");
  }
}

}  // namespace

void enrol_devices(const Folder& folder, const std::vector<Enrolment>& enrolments) {
  for (const Enrolment& each : enrolments)
    fmt::print("{}\n", ask_daemon(folder, fmt::format("{} {} {} {}", kEnrolVerb, to_hex(each.log),
                                                      to_hex(each.id), each.name)));
}

void revoke_device(const Folder& folder, const std::string& name, const std::string& reason) {
  if (!is_device_name(name)) throw Error("no device is named {:?}", name);
  const std::string one_line = printable(reason);
  if (one_line.size() > kLongestReason) throw Error("--reason: at most {} bytes", kLongestReason);
  fmt::print("{}\n", ask_daemon(folder, fmt::format("{} {} {}", kRevokeVerb, name, one_line)));
}

void list_devices(const Folder& folder, bool as_json) {
  const std::vector<Device> devices = ask_for_devices(folder);
  as_json ? print_devices_as_json(devices) : print_devices(devices);
}

}  // namespace ratchetlog
