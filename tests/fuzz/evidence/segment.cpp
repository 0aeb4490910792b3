// The input is a list of changes to an honest segment: to what its frames hold, with checksums to match, or
// to the file itself. The verifier must come to an end, vouch only for what was sealed, and pass only a
// segment that lacks nothing between its first entry and its last.
#include <cstdlib>

#include "schema/base/version.hpp"
#include "schema/proof/proof.hpp"
#include "tests/rig/sample_log.hpp"
#include "tests/rig/segments.hpp"

using namespace ratchetlog;
using namespace ratchetlog::test;

namespace {

enum class Part { kSeals, kRecords, kIndex, kFile };

// Four bytes each: the part and the kind of change, the place, and a value.
void change(Buffer& bytes, Part part, ByteReader changes) {
  while (changes.rest().size() >= 4 && !bytes.empty()) {
    const auto kind = changes.integer<std::uint8_t>();
    const auto place = bytes.begin() + changes.integer<std::uint16_t>() % std::ssize(bytes);
    const auto value = changes.integer<std::uint8_t>();
    if (kind % 4 != static_cast<int>(part)) continue;
    if (kind / 4 == 1) {
      bytes.insert(place, value);
    } else if (kind / 4 == 2) {
      bytes.erase(place, place + std::min<std::ptrdiff_t>(value, bytes.end() - place));
    } else {
      *place = value;
    }
  }
}

// So large a batch has its hashes stored, while those of the sample are left out.
struct BusyLog : TestLog {
  BusyLog() {
    start();
    send_numbered(150);
    stop();
  }
};

struct Original {
  const TestLog& log;
  std::vector<SeenEntry> entries = log.check().entries;
  OpenedSegment opened{segment_of(log)};
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const SampleLog quiet;
  static const BusyLog busy;
  static const std::array<Original, 2> originals{{{quiet}, {busy}}};
  ByteReader changes({data, size});
  const Original& original = originals.at(changes.integer<std::uint8_t>() % 2);

  OpenedSegment opened = original.opened;
  change(opened.seals, Part::kSeals, changes);
  change(opened.records, Part::kRecords, changes);
  Buffer file = opened.packed([&](Buffer& index) { change(index, Part::kIndex, changes); });
  change(file, Part::kFile, changes);

  try {
    const Checked checked = original.log.check(request_for_segments(original.log, {file}));
    for (const SeenEntry& entry : checked.entries) {
      if (entry.trust == Trust::kTrusted && std::ranges::count(original.entries, entry) != 1) std::abort();
    }
    const std::vector<SeenEntry>& all = original.entries;
    const bool is_unbroken =
        std::search(all.begin(), all.end(), checked.entries.begin(), checked.entries.end()) != all.end();
    if (checked.report.verdict() == Verdict::kIntact && !is_unbroken) std::abort();
  } catch (const NewerFormat&) {
    return 0;
  }
  try {
    SegmentSource("doctored", SegmentBytes::in_memory(file)).read([](LogQueries& store) {
      return Proof::of(store, 9);
    });
  } catch (const Error&) {
    return 0;  // Damage may keep a record from being proved.
  }
  return 0;
}
