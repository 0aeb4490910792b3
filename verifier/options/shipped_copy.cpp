#include "verifier/options/shipped_copy.hpp"

#include <algorithm>
#include <set>

#include "schema/base/plural.hpp"
#include "schema/store/segment/shipped_name.hpp"

namespace ratchetlog {
namespace {

// There an intruder could put segments in the store's place, to be rid of the proof of its end.
bool names_daemons_folder(const std::filesystem::path& argument) {
  std::error_code absent;
  return std::filesystem::equivalent(argument, "/var/lib/ratchetlog", absent) ||
         std::filesystem::exists(argument / "secret.key", absent);
}

}  // namespace

void allow_for_shipped_segments(std::span<const std::string> arguments, Request& request) {
  if (std::ranges::any_of(arguments, names_daemons_folder)) return;
  std::set<std::string> wanted;
  for (const LogKeyPtr& key : request.keys) wanted.insert(ShippedName::log_part(key->log()));

  const std::set<std::filesystem::path> typed(arguments.begin(), arguments.end());
  std::vector<std::filesystem::path> kept;
  std::set<std::string> other_logs;
  bool all_are_shipped = true;
  for (const std::filesystem::path& store : request.stores) {
    const std::optional<ShippedName> name =
        typed.contains(store) ? std::nullopt : ShippedName::parse(store.filename().string());
    all_are_shipped = all_are_shipped && name;
    if (name && !wanted.contains(name->log)) {
      other_logs.insert(name->log);
    } else {
      kept.push_back(store);
    }
  }
  // With none of this log's, the check reports the wrong key.
  if (kept.empty()) return;
  request.stores = std::move(kept);
  request.is_shipped_copy = all_are_shipped;
  if (other_logs.empty()) return;
  fmt::print(stderr, "ratchetlog: the segments of {} were not checked; 'ratchetlog fleet' checks every log\n",
             counted(other_logs.size(), "other log"));
}

}  // namespace ratchetlog
