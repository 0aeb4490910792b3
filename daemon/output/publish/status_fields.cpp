#include "daemon/output/publish/status_fields.hpp"

#include "schema/base/calendar.hpp"
#include "schema/base/duration.hpp"

namespace ratchetlog::publish {
namespace {

// Beyond this, either clock is wrong enough to mislead whoever gives a break-in's time.
constexpr Micros kTolerableClockLead = kMinute;

void describe_kind(const std::vector<Route>& routes, Route::Kind kind, StatusField field,
                   std::vector<StatusField>& fields) {
  if (std::ranges::count(routes, kind, &Route::kind) == 0) return;
  std::optional<Micros> latest;
  for (const Route& route : routes) {
    if (route.kind != kind) continue;
    latest = std::max(latest, route.vouched_at);
    field.text +=
        fmt::format("{}{} ({})", field.text.empty() ? "" : ", ",
                    route.vouched_at ? format_for_people(*route.vouched_at) : "not yet", route.name);
  }
  if (latest) field.value = StatusField::Instant{*latest};
  fields.push_back(std::move(field));
}

}  // namespace

void describe_routes(const std::vector<Route>& routes, const std::string& store_problem,
                     std::vector<StatusField>& fields) {
  if (routes.empty()) return;
  describe_kind(routes, Route::Kind::kPlain, {"published_at", "Published"}, fields);
  describe_kind(routes, Route::Kind::kWitness, {"witnessed_at", "Witnessed"}, fields);
  describe_kind(routes, Route::Kind::kAuthority, {"stamped_at", "Stamped"}, fields);

  std::int64_t failing = 0;
  std::string problems;
  const auto add_problem = [&](const std::string& text) {
    ++failing;
    problems += (problems.empty() ? "" : "; ") + text;
  };
  for (const Route& route : routes) {
    if (!route.problem.empty()) {
      add_problem(route.problem);
    } else if (std::abs(route.clock_lead) > kTolerableClockLead) {
      add_problem(fmt::format("{}: its clock is {} {} this host's", route.name,
                              format_duration(std::abs(route.clock_lead) / kMinute * kMinute),
                              route.clock_lead > 0 ? "ahead of" : "behind"));
    }
  }
  if (!store_problem.empty()) add_problem("checkpoints: " + store_problem);

  const bool fork = std::ranges::any_of(routes, &Route::fork);
  fields.push_back({"publish_failing", "Destinations of checkpoints that fail", failing});
  fields.push_back(
      {"publish_fork", "ALARM", fork, fork ? "a witness has seen another history of this log" : ""});
  fields.push_back({.name = "publish_problem", .label = "Warning", .text = problems});
  if (!problems.empty()) fields.back().value = problems;
}

std::optional<std::int64_t> seal_to_hold(const std::vector<Route>& routes, Micros now, Micros longest) {
  std::optional<std::int64_t> oldest;
  for (const Route& route : routes) {
    if (route.kind != Route::Kind::kWitness || longest == 0) continue;
    if (!route.has_reported) return 0;
    if (!route.last_cosigned) continue;
    // A witness that is up to date is not away, however long a period lasts.
    if (route.problem.empty() || std::abs(now - route.last_cosigned->sealed_at) < longest)
      oldest = std::min(route.last_cosigned->seal, oldest.value_or(route.last_cosigned->seal));
  }
  return oldest;
}

}  // namespace ratchetlog::publish
