#include "daemon/devices/table_file.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include <fstream>
#include <sstream>

#include "daemon/seal/host.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/base/version.hpp"

namespace ratchetlog {
namespace {

std::filesystem::path device_table_file(const Folder& folder) { return folder.path / "devices"; }

std::string roster_heading(const Digest& log) { return "ratchetlog devices 1 " + to_hex(log); }

}  // namespace

// A heading, the position, a line for each device, and the hash of all that.
std::string device_table_text(const Digest& log, const DeviceTable& table, const ScanPosition& position) {
  std::string text = fmt::format("{}\n{} {}\n", roster_heading(log), position.next_seal, position.mark);
  for (const auto& [id, entry] : table.entries())
    text += fmt::format("{} {} {}\n", entry.stated.period, entry.stated.seq, entry.device.line());
  return text + to_hex(sign::Sha256().update(bytes_of(text)).finish()) + "\n";
}

void save_device_table(const Folder& folder, Host& host, std::string_view text) {
  host.write_whole(device_table_file(folder), text, kGroupMayRead);
}

std::optional<SavedDeviceTable> load_device_table(const Folder& folder, const Digest& log) {
  std::ifstream file(device_table_file(folder));
  sign::Sha256 hash;
  std::string line;
  const auto next_line = [&] {
    if (!line.empty()) hash.update(bytes_of(line + "\n"));
    return static_cast<bool>(std::getline(file, line));
  };
  if (next_line()) refuse_newer_format(line, "devices", device_table_file(folder));
  if (line != roster_heading(log) || !next_line()) return std::nullopt;

  SavedDeviceTable saved;
  std::istringstream(line) >> saved.position.next_seal >> saved.position.mark;
  while (next_line()) {
    std::optional<Device> device = Device::parse(line);
    if (!device) return line == to_hex(hash.finish()) ? std::optional(std::move(saved)) : std::nullopt;
    DeviceTable::Entry entry{std::move(*device)};
    std::istringstream(line) >> entry.stated.period >> entry.stated.seq;
    saved.table.merge(entry);
  }
  return std::nullopt;
}

}  // namespace ratchetlog
