#include "verifier/serve/run.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>

#include "daemon/net/bind.hpp"
#include "daemon/net/event_loop.hpp"
#include "daemon/net/signals.hpp"
#include "schema/base/calendar.hpp"
#include "verifier/output/result.hpp"
#include "verifier/serve/access.hpp"
#include "verifier/serve/answers.hpp"
#include "verifier/serve/job.hpp"
#include "verifier/web/pages.hpp"

namespace ratchetlog::serve {
namespace {

constexpr std::size_t kMostJobs = 32;

struct Route {
  std::string_view path;
  void (*answer)(const View&);
};

constexpr std::array kJobRoutes{Route{"/entries", answer_entries},   Route{"/summary", answer_summary},
                                Route{"/estimate", answer_estimate}, Route{"/verdict", answer_verdict},
                                Route{"/record", answer_record},     Route{"/download", answer_download}};

// So that "2h" means the same instant for as long as the viewer runs.
Options with_exact_times(Options options) {
  const Micros now = Clock().wall();
  CheckOptions& check = options.logs.check;
  check.compromised_at.clear();
  for (GivenOption& option : options.given) {
    if (option.kind != GivenOption::Kind::kTime) continue;
    option.value = format_instant(read_time(option.name, option.value, now));
    if (option.name == "--compromised-at") check.compromised_at.push_back(option.value);
    if (option.name == "--not-before") check.not_before = option.value;
    if (option.name == "--records-since") check.records_since = option.value;
  }
  return options;
}

// The page POSTs a question to its path, under a name of its own choice in `job`. It collects the rest of the
// answer from /more, or gives up through /cancel.
class Viewer {
 public:
  Viewer(uv_loop_t* loop, Options options) : loop_(loop), options_(std::move(options)), logs_(options_.logs) {
    // What cannot be opened is an error now, and not first in the browser.
    for (const LogSet::Log& log : logs_.members()) {
      for (const auto& store : log.request.stores) log.request.open(store, nullptr);
    }
  }

  void handle(const ServerRequest& request, const HttpServer::Respond& respond) {
    if (request.path == "/" && (request.method == "GET" || request.method == "HEAD"))
      return respond(private_response(200, "text/html", std::string(viewer_page())));
    if (request.method != "POST") return respond(text_response(404, "There is no such page.\n"));
    try {
      answer(request, respond);
    } catch (const std::exception& error) {
      respond(text_response(200, json_line({{"error", error.what()}})));
    }
  }

 private:
  void answer(const ServerRequest& request, const HttpServer::Respond& respond) {
    const auto reply = [&](const Json& message) { respond(text_response(200, json_line(message))); };
    if (request.path == "/setup") return reply({{"setup", setup()}});
    if (request.path == "/view")
      return reply({{"view", settle_view(options_, logs_, Json::parse(request.body))}});

    const std::string name = request.query.contains("job") ? request.query.at("job") : "";
    if (request.path == "/more") {
      if (!jobs_.contains(name))
        throw Error("The search was given up, as the page had stopped asking for it.");
      return jobs_.at(name).collect(respond);
    }
    jobs_.erase(name);
    if (request.path == "/cancel") return respond(text_response(200, ""));

    const auto* route = std::ranges::find(kJobRoutes, request.path, &Route::path);
    if (route == kJobRoutes.end()) return respond(text_response(404, "There is no such question.\n"));
    if (jobs_.size() == kMostJobs)
      throw Error("{} searches are under way. Close some of the viewer's tabs.", kMostJobs);
    const Json question = Json::parse(request.body);
    jobs_
        .try_emplace(
            name, loop_, [&] { route->answer(View(options_, logs_, question)); },
            [this, name] { jobs_.erase(name); })
        .first->second.collect(respond);
  }

  Json setup() const {
    Json filters = Json::array();
    for (const FilterHelp& filter : options_.filters) {
      filters.push_back({{"name", filter.name},
                         {"shortName", filter.short_name},
                         {"value", filter.value},
                         {"help", filter.help}});
    }
    Json names = Json::array();
    for (const LogSet::Log& log : logs_.members()) names.push_back(log.name);
    const std::vector<std::string>& break_ins = options_.logs.check.compromised_at;
    return {{"logs", names},
            {"filters", filters},
            {"hasIndex", options_.logs.index.has_value()},
            {"breakIn", break_ins.empty() ? "" : std::ranges::min(break_ins)}};
  }

  uv_loop_t* loop_;
  const Options options_;
  const LogSet logs_;  // As they were at the start. Each job looks for the stores anew.
  std::map<std::string, Job> jobs_;
};

BoundSocket listen_on_loopback(std::uint16_t port) {
  try {
    return bind_address(resolve("127.0.0.1", port).front(), SOCK_STREAM, false);
  } catch (const Error& error) {
    throw Error("cannot listen on 127.0.0.1:{}: {}", port, error.what());
  }
}

}  // namespace

void run(Options options) {
  const std::uint16_t port = options.port;
  EventLoop loop;
  Viewer viewer(loop.get(), with_exact_times(std::move(options)));
  const Access access;
  HttpServer server(
      loop.get(),
      {.max_connections = 128, .screen = [&](const ServerRequest& head) { return access.refusal_of(head); }},
      [&](const ServerRequest& request, const HttpServer::Respond& respond) {
        viewer.handle(request, respond);
      });
  BoundSocket socket = listen_on_loopback(port);
  server.serve(std::move(socket.descriptor));

  const Signals signals{SIGINT, SIGTERM};
  const Watch stop(loop.get(), signals.descriptor(), [&] { uv_stop(loop.get()); });
  write_result(fmt::format("http://127.0.0.1:{}/?token={}\n", socket.port, access.token()));
  std::fflush(stdout);
  if (isatty(STDERR_FILENO) == 1)
    fmt::print(stderr, "Open that address in a browser. Ctrl-C stops the viewer.\n");
  uv_run(loop.get(), UV_RUN_DEFAULT);
}

}  // namespace ratchetlog::serve
