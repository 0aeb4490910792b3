#include "daemon/mirror/keep/packing.hpp"

#include "daemon/mirror/keep/files.hpp"
#include "daemon/mirror/keep/store_packer.hpp"

namespace ratchetlog::mirror {
namespace {

// Then other logs get their turn.
constexpr int kSegmentsInOneJob = 8;

// Expiry comes first, as it needs no room and makes some.
void tend(StorePacker& packer, PackingResult& result) {
  for (int segments = 0; segments < kSegmentsInOneJob; ++segments) {
    packer.expire();
    packer.let_go();
    if (!packer.pack()) return packer.expire();
  }
  result.has_more = true;
}

}  // namespace

PackingResult pack_and_expire(const PackingJob& job, const std::atomic<bool>& stop) {
  PackingResult result;
  std::optional<std::int64_t> first_seal;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const std::exception& error) {
      result.failure = error.what();
    }
  };
  std::error_code absent;
  for (std::size_t branch = 0; !stop && exists(store_file(job.out, job.stem, branch), absent); ++branch) {
    attempt([&] {
      StorePacker packer(job, branch, stop, result);
      tend(packer, result);
      if (job.retention) first_seal = std::min(packer.first_seal(), first_seal.value_or(kMaxOrdinal));
    });
  }
  if (first_seal && result.expired > 0 && result.failure.empty() && !stop)
    attempt([&] { remove_arrivals_before(job.out, job.log, *first_seal); });
  return result;
}

}  // namespace ratchetlog::mirror
