// The input is read as a mirror's file of arrival times, and then as its file of clock steps. It must neither
// date a seal that never came, nor hide a later entry, nor make an arrival earlier.
#include <cstdlib>
#include <fstream>

#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/store/mirror/arrival_times.hpp"
#include "tests/rig/scratch_folder.hpp"

using namespace ratchetlog;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const test::ScratchFolder scratch;
  const std::filesystem::path& out = scratch.path();
  const Digest log{1};
  const SealArrival honest{7, Digest{7}, 1000};
  const std::filesystem::path times = arrivals_folder_in(out) / to_hex(log) / "0";
  create_directories(times.parent_path());
  std::filesystem::remove(forward_steps_file_in(out));

  std::ofstream(times, std::ios::binary) << text_of(Bytes(data, size));
  record_arrivals(out, log, std::span(&honest, 1));
  ArrivalTimes found(out);
  if (found.time_of(log, honest.number, honest.hash) != honest.time) std::abort();
  if (found.time_of(log, honest.number, Digest{8})) std::abort();

  std::ofstream(forward_steps_file_in(out), std::ios::binary) << text_of(Bytes(data, size));
  try {
    if (ArrivalTimes(out).time_of(log, honest.number, honest.hash) < honest.time) std::abort();
  } catch (const Error&) {
    // A file of steps that has any other line is refused.
  }
  return 0;
}
