#include "verifier/options/arrivals.hpp"

#include <unistd.h>

#include <cerrno>

#include "schema/base/escape.hpp"
#include "schema/store/mirror/arrival_times.hpp"
#include "schema/store/mirror/folder.hpp"

namespace ratchetlog {

void use_arrival_times(const std::string& mirror, Request& request) {
  if (!request.break_in.time)
    throw Error("--arrivals: give the time of the break-in too, with --compromised-at");
  const std::filesystem::path times = arrivals_folder_in(mirror);
  if (mirror.empty() || access(times.c_str(), X_OK) != 0) {
    throw Error("--arrivals: {}: {}; give the folder that is the mirror's --out", times.string(),
                std::generic_category().message(mirror.empty() ? ENOENT : errno));
  }
  request.mirror_name = printable(mirror);
  request.arrival_of = [times = ArrivalTimes(mirror)](const Seal& seal, const Digest& hash) mutable {
    return times.time_of(seal.log, seal.number, hash);
  };
}

void notice_arrival_times(Request& request) {
  if (request.arrival_of || !request.break_in.time) return;
  for (const std::filesystem::path& store : request.stores) {
    const std::filesystem::path folder = mirror_folder_around(store);
    if (access(arrivals_folder_in(folder).c_str(), F_OK) != 0) continue;
    request.mirror_name = printable(folder.string());
    return;
  }
}

}  // namespace ratchetlog
