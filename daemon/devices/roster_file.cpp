#include "daemon/devices/roster_file.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include <fstream>
#include <sstream>

#include "daemon/files/whole_file.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/base/version.hpp"

namespace ratchetlog {
namespace {

std::filesystem::path roster_file(const Folder& folder) { return folder.path / "devices"; }

std::string roster_heading(const Digest& log) { return "ratchetlog devices 1 " + to_hex(log); }

}  // namespace

// A heading, the position, a line for each device, and the hash of all that.
std::string roster_text(const Digest& log, const Roster& roster, const ScanPosition& position) {
  std::string text = fmt::format("{}\n{} {}\n", roster_heading(log), position.next_seal, position.mark);
  for (const auto& [id, entry] : roster.entries())
    text += fmt::format("{} {} {}\n", entry.stated.period, entry.stated.seq, entry.device.line());
  return text + to_hex(sign::Sha256().update(bytes_of(text)).finish()) + "\n";
}

void save_roster(const Folder& folder, Host& host, std::string_view text) {
  replace_whole(host, roster_file(folder), text, kGroupMayRead);
}

std::optional<SavedRoster> load_roster(const Folder& folder, const Digest& log) {
  std::ifstream file(roster_file(folder));
  sign::Sha256 hash;
  std::string line;
  const auto next_line = [&] {
    if (!line.empty()) hash.update(bytes_of(line + "\n"));
    return static_cast<bool>(std::getline(file, line));
  };
  if (next_line()) refuse_newer_format(line, "devices", roster_file(folder));
  if (line != roster_heading(log) || !next_line()) return std::nullopt;

  SavedRoster saved;
  std::istringstream(line) >> saved.position.next_seal >> saved.position.mark;
  while (next_line()) {
    std::optional<Device> device = Device::parse(line);
    if (!device) return line == to_hex(hash.finish()) ? std::optional(std::move(saved)) : std::nullopt;
    Roster::Entry entry{std::move(*device)};
    std::istringstream(line) >> entry.stated.period >> entry.stated.seq;
    saved.roster.merge(entry);
  }
  return std::nullopt;
}

}  // namespace ratchetlog
