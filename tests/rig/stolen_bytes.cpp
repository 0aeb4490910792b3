#include "tests/rig/stolen_bytes.hpp"

#include <bitset>
#include <fstream>

namespace ratchetlog::test {
namespace {

void add_random_runs(Bytes bytes, std::set<Digest>& runs) {
  // Random bytes have fewer values than this less than once in a million times.
  constexpr std::size_t kLeastValues = 20;
  for (; bytes.size() >= sizeof(Digest); bytes = bytes.subspan(1)) {
    if (bytes[0] == 0 && bytes[1] == 0 && bytes[2] == 0) continue;
    const Digest run = ByteReader(bytes).digest();
    std::bitset<256> values;
    for (const std::uint8_t byte : run) values.set(byte);
    if (values.count() >= kLeastValues) runs.insert(run);
  }
}

std::vector<std::string> locked_memory() {
  std::vector<std::string> regions;
  std::ifstream maps("/proc/self/smaps");
  std::ifstream memory("/proc/self/mem", std::ios::binary);
  std::string range;
  for (std::string line; std::getline(maps, line);) {
    if (line.find('-') < line.find(':')) range = line;
    if (!line.starts_with("VmFlags:") || line.find(" lo") == std::string::npos) continue;
    const std::int64_t start = std::stoll(range, nullptr, 16);
    const std::int64_t size = std::stoll(range.substr(range.find('-') + 1), nullptr, 16) - start;
    memory.clear();
    memory.seekg(start).read(regions.emplace_back(static_cast<std::size_t>(size), '\0').data(), size);
  }
  return regions;
}

}  // namespace

std::set<Digest> possible_secrets(const TestLog& log) {
  std::set<Digest> runs;
  for (const auto& file : log.image()) add_random_runs(bytes_of(file.second), runs);
  for (const std::string& region : locked_memory()) add_random_runs(bytes_of(region), runs);
  return runs;
}

}  // namespace ratchetlog::test
