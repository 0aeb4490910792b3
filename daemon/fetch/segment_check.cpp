#include "daemon/fetch/segment_check.hpp"

#include <ratchetlog/sign/error.hpp>

#include "daemon/files/shipped_path.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/version.hpp"
#include "schema/store/segment/source.hpp"
#include "verifier/rules/verify.hpp"

namespace ratchetlog::fetch {
namespace {

// Each but the first stands for a lost key.
constexpr std::size_t kMaxRootKeys = 64;

// Such a finding is evidence against the log, and must reach whoever verifies it.
bool takes_a_key(const Finding& finding) {
  switch (finding.fault) {
    case Fault::kFork:
    case Fault::kPeriodGap:
    case Fault::kDiscontinuity:
    case Fault::kBadPrune:
    case Fault::kStepKey: return true;
    case Fault::kBadSeal: return finding.why.starts_with("signed, but");
    default: return false;
  }
}

SegmentVerdict junk_because(std::string_view why) { return {SegmentVerdict::Kind::kJunk, printable(why)}; }

SegmentVerdict judge_segment(Bytes segment, const sign::Registry& registry) {
  const SegmentBytes bytes{segment.size(), [segment](std::uint64_t offset, std::size_t count) {
                             return to_buffer(segment.subspan(offset, count));
                           }};
  if (!bytes.have_title()) return junk_because("it is not a segment");
  SegmentSource source("it", bytes);
  if (!source.schema().tables_readable) return junk_because("it " + source.schema().faults.front());
  const std::vector<PublicKeyFile> roots = source.read(root_keys_of);
  if (roots.empty() || roots.size() > kMaxRootKeys) return junk_because("its keys are not those of a log");

  Request request{
      .stores = {"it"},
      .open = [&](const std::filesystem::path& name,
                  OpenStores* among) { return std::make_unique<SegmentSource>(name, bytes, among); },
      .partial = true,
      .accepts_discontinuities = true,
      .now = Clock().wall()};
  for (const PublicKeyFile& key : roots) request.keys.push_back(std::make_shared<LogKey>(key, registry));
  const Report report = verify(request, registry);
  for (const Finding& finding : report.findings.list()) {
    if (!takes_a_key(finding)) return junk_because(finding.message());
  }
  return {SegmentVerdict::Kind::kSigned,
          source.read([&](LogQueries& queries) { return shipped_path_of(queries, segment); })};
}

}  // namespace

SegmentVerdict check_segment(Bytes segment, const sign::Registry& registry) {
  try {
    return judge_segment(segment, registry);
  } catch (const NewerFormat& error) {
    return {SegmentVerdict::Kind::kUnknown, printable(error.what())};
  } catch (const sign::Error& error) {
    return {SegmentVerdict::Kind::kUnknown, printable(error.what())};
  } catch (const Error& error) {
    return junk_because(error.what());
  }
}

}  // namespace ratchetlog::fetch
