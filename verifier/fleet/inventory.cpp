#include "verifier/fleet/inventory.hpp"

#include <set>

#include "schema/base/folder_listing.hpp"
#include "schema/files/load.hpp"
#include "schema/store/mirror/folder.hpp"
#include "schema/store/open_source.hpp"

namespace ratchetlog {
namespace {

namespace fs = std::filesystem;

PublicKeyFile claimed_key_of(const fs::path& store) {
  const auto source = open_source(store);
  std::optional<PublicKeyFile> key;
  if (source->schema().tables_readable)
    key = source->read([](LogQueries& queries) { return queries.key_for(0); });
  if (!key) throw Error("{}: too damaged to say which log it is of", store.string());
  return std::move(*key);
}

std::set<fs::path> lasting_stores_in(const fs::path& folder) {
  std::set<fs::path> stores = stores_in(folder);
  while (lock_against_removal(std::vector(stores.begin(), stores.end()))) stores = stores_in(folder);
  return stores;
}

}  // namespace

std::vector<FleetMember> find_fleet_members(const fs::path& keys, const std::vector<std::string>& folders) {
  std::map<Digest, FleetMember> logs;
  std::vector<FleetMember> members;
  const auto member_for = [&](const PublicKeyFile& key) -> FleetMember& {
    return logs.try_emplace(key.log(), FleetMember{key.name, key.log()}).first->second;
  };

  for (const fs::path& file : key_files_in(keys)) {
    try {
      const PublicKeyFile key = load_public_key(file);
      member_for(key).keys.push_back(key);
    } catch (const Error& error) {
      members.push_back({.name = file.filename(), .problem = error.what()});
    }
  }
  if (logs.empty())
    throw Error("{}", members.empty() ? keys.string() + ": holds no public key" : members[0].problem);

  std::set<fs::path> seen;
  for (const std::string& folder : folders) {
    for (const fs::path& store : lasting_stores_in(folder)) {
      try {
        if (seen.insert(fs::weakly_canonical(store)).second)
          member_for(claimed_key_of(store)).stores.push_back(store);
      } catch (const Error& error) {
        members.push_back({.name = store.filename(), .stores = {store}, .problem = error.what()});
      }
    }
  }

  for (auto& [identity, member] : logs) {
    if (member.keys.empty())
      member.problem = fmt::format("{}: its key is not in {}", member.stores.front().string(), keys.string());
    members.push_back(std::move(member));
  }
  std::ranges::stable_sort(members, {}, &FleetMember::name);
  return members;
}

}  // namespace ratchetlog
