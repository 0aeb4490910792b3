#include "daemon/config/config.hpp"
#include "schema/base/duration.hpp"

namespace ratchetlog {

std::span<const Setting> retention_settings() {
  static constexpr std::array<Setting, 3> kRows{{
      {"store.retention",
       [](Config& c, const Assignment& a) {
         c.retention.age = a.is_unlimited() ? std::nullopt : std::optional(a.duration(0, 36525 * kDay));
       },
       [](const Config& c) { return c.retention.age ? format_duration(*c.retention.age) : "forever"; }},
      {"store.archive",
       [](Config& c, const Assignment& a) {
         c.retention.archive = a.is_unlimited() ? std::nullopt : std::optional(a.path());
       },
       [](const Config& c) {
         return c.retention.archive ? fmt::format("{:?}", c.retention.archive->string()) : "none";
       }},
      {"store.archive_layout",
       [](Config& c, const Assignment& a) {
         if (a.text() != "packed" && a.text() != "segment") a.reject("give packed or segment");
         c.retention.archive_layout = layout_named(a.text());
       },
       [](const Config& c) -> std::string {
         return c.retention.archive_layout == Layout::kSegment ? "segment" : "packed";
       }},
  }};
  return kRows;
}

}  // namespace ratchetlog
