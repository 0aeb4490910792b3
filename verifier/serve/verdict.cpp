#include <deque>

#include "verifier/fleet/silences.hpp"
#include "verifier/index/coverage.hpp"
#include "verifier/output/summary.hpp"
#include "verifier/report/data/seal_times.hpp"
#include "verifier/serve/answers.hpp"
#include "verifier/serve/reply.hpp"

namespace ratchetlog::serve {
namespace {

constexpr std::size_t kMostMarksOfKind = 200;

Json mark(std::string_view kind, TimeSpan times, std::string_view text) {
  return {{"kind", kind},
          {"from", kDrawableTimes.nearest(times.from)},
          {"to", kDrawableTimes.nearest(times.to)},
          {"text", text}};
}

std::string_view sentence_about(SilenceCause cause) {
  switch (cause) {
    case SilenceCause::kStop: return "The daemon was stopped";
    case SilenceCause::kCrash: return "The daemon was down after a crash";
    case SilenceCause::kLateSeal: return "A seal came late";
    case SilenceCause::kDiscontinuity: break;
  }
  return "The log breaks off";
}

// What happened to one log, and when.
class Timeline {
 public:
  void add(const Seal& seal) {
    const Micros time = kDrawableTimes.nearest(seal.sealed_at);
    seal_times_.add(seal,
                    {seal.closes() ? time : std::min(kDrawableTimes.nearest(seal.earliest), time), time});
    silences_.add(seal);
  }

  void add(const Entry& entry) {
    if (entry.trust == Trust::kTampered) return seal_times_.pin();
    if (entry.record.transport != Transport::kSelf) return;
    const std::string_view event = entry.record.text(entry.record.msgid);
    if (event == "recovered") silences_.add_crash();
    if (event != "started") return;
    starts_.push_back(entry.record.received_at);
    if (starts_.size() > kMostMarksOfKind) starts_.pop_front();
  }

  Json marks(const Report& report) {
    Json marks = Json::array();
    for (const Finding& finding : report.findings.list()) {
      const std::optional<TimeSpan> times = seal_times_.times_of(finding);
      if (times) marks.push_back(mark("finding", *times, finding.message()));
      if (marks.size() == kMostMarksOfKind) break;
    }
    for (const Silence& silence : silences_.finish().longest)
      marks.push_back(
          mark("silence", TimeSpan::between(silence.from, silence.to), sentence_about(silence.cause)));
    for (const Micros time : starts_) marks.push_back(mark("restart", {time, time}, "The daemon started"));
    const std::size_t prunes = report.prunes.size();
    for (std::size_t place = prunes - std::min(prunes, kMostMarksOfKind); place < prunes; ++place) {
      const Prune& prune = report.prunes[place];
      marks.push_back(mark("prune", {prune.sealed_at, prune.sealed_at},
                           fmt::format("Periods before {} were pruned", prune.before_period)));
    }
    return marks;
  }

 private:
  SealTimes seal_times_;
  SilenceCounter silences_;
  std::deque<Micros> starts_;  // The newest.
};

Json verdict_on(std::string_view log, const Report& report, Json marks) {
  Json findings = Json::array();
  for (const Finding& finding : report.findings.list()) {
    if (findings.size() < kMostMarksOfKind) findings.push_back(finding_of(log, finding));
  }
  Json counts = Json::array();
  for (const Trust trust : kTrustLevels) counts.push_back(report.tally(trust).count);
  const Tally& trusted = report.tally(Trust::kTrusted);
  return {{"log", log},
          {"verdict", name_of(report.verdict())},
          {"isComplete", report.complete()},
          {"mayBeCutShort", report.may_be_cut_short()},
          {"warnings", warnings_of(report).size()},
          {"counts", counts},
          {"lastTrusted", trusted.count > 0 ? Json(kDrawableTimes.nearest(trusted.latest)) : Json()},
          {"findings", findings},
          {"findingCount", report.findings.list().size()},
          {"marks", std::move(marks)},
          {"text", summary_for_people(report)}};
}

// The check reads every record itself, but only the index knows how far the log once went.
void compare_with_index(const std::string& index, Verification& verification) {
  using namespace indexing;
  const Coverage coverage =
      find_coverage(read_log_index(index, verification.log()), verification, Losses::kIgnored);
  if (coverage.conflict) verification.add_finding(*coverage.conflict);
}

}  // namespace

void answer_verdict(const View& view) {
  const std::vector<LogSet::Log>& logs = view.logs.members();
  Progress progress;
  std::uint64_t read_before = 0;
  for (std::size_t index = 0; index < logs.size(); ++index) {
    Request request = logs[index].request;
    request.jobs = view.logs.options().check.jobs.value_or(usable_cores());  // The logs take turns.
    request.begin_progress = [&](std::uint64_t total) -> ProgressSink {
      return [&, total](std::uint64_t reached, std::uint64_t read) {
        const double share =
            static_cast<double>(reached) / static_cast<double>(std::max<std::uint64_t>(total, 1));
        progress.update((static_cast<double>(index) + share) / static_cast<double>(logs.size()),
                        read_before + read);
      };
    };
    Timeline timeline;
    Verification verification(request, view.logs.registry());
    if (view.logs.options().index) compare_with_index(*view.logs.options().index, verification);
    verification.check(
        {}, [&](const Entry& entry) { timeline.add(entry); }, [&](const Seal& seal) { timeline.add(seal); },
        [](const Record& record) { return record.transport == Transport::kSelf; });
    const Report report = verification.report();
    read_before += static_cast<std::uint64_t>(report.records());
    send({{"verdict", verdict_on(logs[index].name, report, timeline.marks(report))}});
  }
}

}  // namespace ratchetlog::serve
