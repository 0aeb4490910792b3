// Any file gives BadInput, or lines that are not empty and hold no line feed, or well-formed journal entries.
#include "daemon/input/file/text_lines.hpp"

#include <cstdlib>

namespace {

class WholeFile : public ratchetlog::Source {
 public:
  explicit WholeFile(std::string_view bytes) : bytes_(bytes) {}
  std::string_view next() override { return std::exchange(bytes_, {}); }

 private:
  std::string_view bytes_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    ratchetlog::TextOptions options{.force = size % 2 == 0};
    if (size % 7 == 0) options.encoding = "SHIFT_JIS";
    ratchetlog::TextLines lines(std::make_unique<WholeFile>(bytes), options);
    const auto check = [&](const ratchetlog::Frame& line) {
      const ratchetlog::Record* entry = lines.journal_entry();
      if (line.bytes.empty()) std::abort();
      if (entry != nullptr ? !entry->well_formed() : line.bytes.find('\n') != std::string_view::npos)
        std::abort();
    };
    // A few bytes can decompress to more than there is time for.
    for (int pieces = 0; pieces < 20 && lines.read_some(check); ++pieces) {
    }
  } catch (const ratchetlog::BadInput&) {
    return 0;
  }
  return 0;
}
