// Masking keeps a record's length, hides what a pattern names, and leaves structured data that is an object.
#include "daemon/pipeline/masker.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>

namespace {

ratchetlog::MaskConfig some_masks() {
  ratchetlog::MaskConfig masks{.cards = true};
  for (const char* source : {R"(pw=(\S+))", R"("pin":(\S{1,9}))", R"(\d{3})", R"(sk-.{1,9})"})
    masks.patterns.emplace_back(source, ratchetlog::Pattern(source));
  return masks;
}

}  // namespace

// What comes before the first line feed is structured data, and the record repeats it as one of OTLP does.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ratchetlog;
  static const MaskConfig masks = some_masks();
  std::string raw(reinterpret_cast<const char*>(data), size);
  Record record;
  const std::size_t end = raw.find('\n');
  const std::string sd = raw.substr(0, end);
  if (end != std::string::npos && sd.starts_with('{') && nlohmann::json::accept(sd)) {
    raw[end] = ' ';
    record.sd = sd;
    record.message = {static_cast<std::uint32_t>(end + 1), static_cast<std::uint32_t>(size - end - 1)};
  }
  record.raw = raw;

  Masker masker(masks);
  const Record& masked = masker.masked(record);
  if (masked.raw.size() != size || masked.raw.find("pw=x") != std::string_view::npos) std::abort();
  if (!masked.sd.empty() && !nlohmann::json::parse(masked.sd, nullptr, false).is_object()) std::abort();
  return 0;
}
