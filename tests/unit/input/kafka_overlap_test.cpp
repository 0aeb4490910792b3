#include "daemon/input/kafka/overlap.hpp"

#include "tests/unit/test.hpp"

namespace ratchetlog::kafka {
namespace {

using Step = Overlap::Step;

TEST_CASE("messages are skipped only if the bookmarked one follows them") {
  Overlap overlap(bookmark_of(12, 1000, 80));
  SECTION("the group is ahead of this log") { CHECK(overlap.at_message(13, 1001, 80) == Step::kSeal); }
  SECTION("nothing was skipped before the end") { CHECK_FALSE(overlap.at_end()); }
  SECTION("the group lags") {
    CHECK(overlap.at_message(10, 990, 70) == Step::kSkip);
    CHECK(overlap.at_message(11, 995, 70) == Step::kSkip);
    SECTION("in the same topic") {
      CHECK(overlap.at_message(12, 1000, 80) == Step::kSkipLast);
      CHECK_FALSE(overlap.at_end());
    }
    SECTION("another message has that offset") { CHECK(overlap.at_message(12, 2000, 80) == Step::kGoBack); }
    SECTION("none has") { CHECK(overlap.at_message(14, 1000, 80) == Step::kGoBack); }
    SECTION("the partition ends first") { CHECK(overlap.at_end()); }
    CHECK(overlap.first_skipped() == 10);
  }
  CHECK(overlap.at_message(10, 990, 70) == Step::kSeal);
}

}  // namespace
}  // namespace ratchetlog::kafka
