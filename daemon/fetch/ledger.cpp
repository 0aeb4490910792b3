#include "daemon/fetch/ledger.hpp"

#include <fcntl.h>

#include <fstream>
#include <ratchetlog/sign/sha256.hpp>
#include <sstream>

#include "daemon/seal/folder.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog::fetch {
namespace {

// It ends each line, so that one which a crash has cut short does not count.
constexpr std::string_view kEndOfEntry = " ;";

std::string short_hash_of(Bytes bytes) { return to_hex(sign::Sha256().update(bytes).finish()).substr(0, 32); }

}  // namespace

std::string identity_of(const s3::Version& version) {
  ByteWriter fields;
  for (const std::string* field : {&version.key, &version.id, &version.etag})
    fields.counted(bytes_of(*field));
  return short_hash_of(fields.view());
}

Ledger::Ledger(const std::filesystem::path& folder, const std::string& url)
    : path_(folder / fmt::format(".fetched-{:.16}", short_hash_of(bytes_of(url)))),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, kGroupMayRead)) {
  if (!file_) fail_on(path_);
  if (!lock_within(0, file_, path_)) throw Error("{}: another fetch is filling it", folder.string());
  std::ifstream saved(path_);
  if (!saved) fail_on(path_);
  for (std::string line; std::getline(saved, line);) {
    if (!line.ends_with(kEndOfEntry)) continue;
    std::istringstream fields(line.substr(0, line.size() - kEndOfEntry.size()));
    std::string identity;
    FetchedVersion fetched;
    if (!(fields >> identity >> fetched.is_signed >> fetched.fits_its_name >> fetched.file)) continue;
    if (fetched.file == "-") fetched.file.clear();
    std::getline(fields >> std::ws, fetched.why);
    versions_[identity] = std::move(fetched);
  }
}

const FetchedVersion* Ledger::look_up(const s3::Version& version) {
  const auto found = versions_.find(identity_of(version));
  if (found == versions_.end()) return nullptr;
  found->second.is_listed = true;
  return &found->second;
}

const FetchedVersion& Ledger::add(const s3::Version& version, FetchedVersion fetched) {
  const std::string identity = identity_of(version);
  const std::string line =
      fmt::format("\n{} {:d} {:d} {} {}{}", identity, fetched.is_signed, fetched.fits_its_name,
                  fetched.file.empty() ? "-" : fetched.file, fetched.why, kEndOfEntry);
  write_all(file_, bytes_of(line), path_);
  fetched.is_listed = true;
  return versions_[identity] = std::move(fetched);
}

}  // namespace ratchetlog::fetch
