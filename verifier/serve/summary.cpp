#include "schema/base/typed_time.hpp"
#include "schema/filter/fields.hpp"
#include "verifier/serve/answers.hpp"
#include "verifier/serve/reply.hpp"
#include "verifier/serve/time_bins.hpp"
#include "verifier/serve/value_counts.hpp"

namespace ratchetlog::serve {
namespace {

constexpr std::int64_t kEntriesSearchedForFields = 100'000;
constexpr std::size_t kMostFieldNames = 200;
constexpr std::size_t kLongestFieldName = 255;
constexpr std::size_t kMostValuesOfField = 1000;
constexpr std::size_t kMostValuesListed = 200;
constexpr std::size_t kMostFieldValuesListed = 20;

// When the oldest and the newest record of each log were received.
void reach_ends_of_logs(const View& view, TimeBins& bins) {
  const Selection& wanted = view.selection;
  // Trust does not matter here, and a break-in would have every seal read first.
  LogSetOptions options = view.logs.options();
  options.check.compromised_at.clear();
  options.index.reset();
  const LogSet logs(options);
  const std::atomic<bool> is_cancelled = false;
  for (std::size_t index = 0; index < logs.members().size(); ++index) {
    if (!wanted.seqs_by_log.empty() && !wanted.seqs_by_log[index]) continue;
    LogSearch log(logs, index, {}, {.checks_structure = false}, is_cancelled);
    const std::optional<RowSpan> stored = log.verification().seqs();
    if (!stored || !stored->overlaps(wanted.scope.seqs)) continue;
    for (const std::int64_t seq :
         {std::max(stored->first, wanted.scope.seqs.first), std::min(stored->last, wanted.scope.seqs.last)}) {
      log.read_again(RowSpan::only(seq), [&](const FoundEntry& entry) {
        const RowSpan window = wanted.scope.times;
        if (entry.trust != Trust::kTampered)
          bins.reach(std::clamp(entry.record.received_at, window.first, window.last));
      });
    }
  }
}

// With the axis laid out, so that it stands still while the bars grow.
TimeBins empty_bins(const View& view, Micros least_step) {
  TimeBins bins(least_step);
  const bool is_by_receipt = view.selection.time == TimeKind::kReceived;
  const RowSpan window = is_by_receipt ? view.selection.scope.times : view.selection.event_times;
  const bool has_start = window.first != RowSpan().first;
  const bool has_end = window.last != RowSpan().last;
  if (has_start) bins.reach(window.first);
  if (has_end) bins.reach(window.last);
  if (is_by_receipt && !(has_start && has_end)) reach_ends_of_logs(view, bins);
  return bins;
}

class Summary {
 public:
  explicit Summary(const View& view) : time_(view.selection.time), bins_(empty_bins(view, kMillisecond)) {}

  void add(const FoundEntry& entry) {
    const Record& record = entry.record;
    const auto lane = static_cast<std::size_t>(entry.trust);
    // A forged time must not squeeze all else into one bar.
    const Micros time = time_of(record, time_);
    const bool is_held = entry.trust == Trust::kTampered && time_ == TimeKind::kReceived && bins_.span();
    bins_.add(is_held ? bins_.span()->nearest(time) : time, lane);
    logs_.add(entry.log);
    hosts_.add(record.text(record.host));
    apps_.add(record.text(record.app));
    if (record.priority) severities_.add(std::string(1, static_cast<char>('0' + *record.priority % 8)));
    if (++entries_ <= kEntriesSearchedForFields) add_fields(record);
  }

  Json as_json() const {
    Json fields = Json::array();
    for (const auto& [name, values] : fields_)
      fields.push_back({{"name", name}, {"counts", values.as_json(kMostFieldValuesListed)}});
    return {{"entries", entries_},
            {"histogram", bins_.as_json()},
            {"logs", logs_.as_json(kMostValuesListed)},
            {"hosts", hosts_.as_json(kMostValuesListed)},
            {"apps", apps_.as_json(kMostValuesListed)},
            {"severities", severities_.as_json(kMostValuesListed)},
            {"fields", fields},
            {"searchedForFields", std::min(entries_, kEntriesSearchedForFields)}};
  }

 private:
  void add_fields(const Record& record) {
    for_each_field(record, [this](const RecordField& field) {
      auto known = fields_.find(field.name);
      if (known == fields_.end()) {
        if (fields_.size() == kMostFieldNames || field.name.size() > kLongestFieldName || field.value.empty())
          return;
        known = fields_.emplace(field.name, ValueCounts(kMostValuesOfField)).first;
      }
      known->second.add(field.value);
    });
  }

  TimeKind time_;
  TimeBins bins_;
  std::int64_t entries_ = 0;
  ValueCounts logs_;
  ValueCounts hosts_;
  ValueCounts apps_;
  ValueCounts severities_;
  std::map<std::string, ValueCounts, std::less<>> fields_;
};

Counts count_by(const View& view, const CountKey& key) {
  return Search(view.logs, view.selection, {.checks_structure = false}).count({key});
}

void count_into(TimeBins& bins, const View& view, Micros length) {
  const CountKey key{.kind = CountKey::Kind::kTime, .time = view.selection.time, .bucket = length};
  for (const auto& [values, count] : count_by(view, key)) {
    if (!values[0].empty()) bins.add(parse_typed_time(values[0], 0).instant, TimeBins::kUnchecked, count);
  }
}

}  // namespace

void answer_summary(const View& view) {
  Summary summary(view);
  Progress progress;
  Throttle throttle(std::chrono::milliseconds(400));
  Search search(view.logs, view.selection, progress.control());
  search.oldest_first([&](const FoundEntry& entry) {
    progress.count_record();
    summary.add(entry);
    if (throttle.is_due()) send({{"summary", summary.as_json()}});
  });
  send({{"summary", summary.as_json()}});
  send_outcome(view.logs, search);
}

void answer_estimate(const View& view) {
  TimeBins bins = empty_bins(view, kSecond);
  if (view.selection.time == TimeKind::kEvent) {
    TimeBins hours(kHour);
    count_into(hours, view, kHour);
    if (!hours.span()) return;
    const RowSpan window = view.selection.event_times;
    for (const Micros time : {hours.span()->from, hours.span()->to + kHour - 1})
      bins.reach(std::clamp(time, window.first, window.last));
  }
  count_into(bins, view, bins.step());
  Json estimate = {{"histogram", bins.as_json()}};
  send({{"estimate", estimate}});
  for (const auto& [name, kind] :
       {std::pair("hosts", CountKey::Kind::kHost), std::pair("apps", CountKey::Kind::kApp)}) {
    ValueCounts counts;
    for (const auto& [values, count] : count_by(view, {.kind = kind})) counts.add(values[0], count);
    estimate[name] = counts.as_json(kMostValuesListed);
  }
  send({{"estimate", estimate}});
}

}  // namespace ratchetlog::serve
