#include "daemon/mirror/http/command.hpp"

#include <malloc.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "daemon/files/note_file.hpp"
#include "daemon/mirror/http/endpoint.hpp"
#include "daemon/mirror/http/feed_thread.hpp"
#include "daemon/net/event_loop.hpp"
#include "daemon/net/signals.hpp"

namespace ratchetlog::mirror {
namespace {

// Each takes about a fifth of a megabyte, and a descriptor for its lock and for each of its three files.
constexpr std::size_t kMostOpenLogs = 1200;
constexpr std::size_t kDescriptorsPerLog = 4;

// For the stores that are being written or checked, and whatever else.
constexpr std::size_t kSpareDescriptors = 384;

// What is left for the other hosts while one is sending all that it may.
constexpr std::size_t kSpareBodyBytes = 64 << 20;

// How the limit on open files is shared out.
struct DescriptorPlan {
  std::size_t connections = 0;
  std::size_t open_logs = 0;

  static DescriptorPlan raising_limit(std::size_t connections) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlimit raised{limit.rlim_max, limit.rlim_max};
    const auto all =
        static_cast<std::size_t>(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur);
    const std::size_t usable = all - std::min(kSpareDescriptors, all / 2);
    if (usable < connections)
      warn_on_stderr(fmt::format("the limit of {} open files allows only {} connections", all, usable));
    connections = std::min(connections, usable);
    return {connections, std::min(kMostOpenLogs, (usable - connections) / kDescriptorsPerLog)};
  }
};

Mirror::Options with_open_logs(Mirror::Options options, std::size_t most) {
  options.most_open_logs = most;
  return options;
}

class ListeningMirror {
 public:
  ListeningMirror(const Arguments& common, const ListenArguments& arguments)
      : metrics_file_(common.metrics_file),
        registry_(common.registry()),
        plan_(DescriptorPlan::raising_limit(
            typed("--max-connections", arguments.max_connections).count(1, 1'000'000))),
        options_(with_open_logs(common.options(), plan_.open_logs)),
        endpoint_(MirrorEndpoint::open(arguments, folder_)) {
    if (!metrics_file_.empty()) write_note(metrics_file_, feed_.metrics());
    prepare_for_invitations();
    for (Descriptor& socket : endpoint_.sockets) server_.serve(std::move(socket));
  }

  void run() {
    const Micros review_interval = std::clamp(options_.thresholds.grace / 4, 100 * kMillisecond, kSecond);
    thread_.emplace(
        feed_, clock_, review_interval, [this] { write_metrics(); }, answered_);
    fmt::print("listening; hosts ship to {}\n", endpoint_.address.text());
    std::fflush(stdout);
    sd_notify(0, "READY=1");
    uv_run(loop_.get(), UV_RUN_DEFAULT);
    thread_.reset();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // A folder of keys that only the operator may write is in order, and then there are no tokens.
  void prepare_for_invitations() {
    if (access(options_.keys.c_str(), W_OK) != 0) return;
    try {
      folder_.create();
      folder_.save_address(endpoint_.address);
    } catch (const Error& error) {
      warn_on_stderr(fmt::format("no host can be invited: {}", error.what()));
    }
  }

  HttpServer::Options server_options() {
    return {.max_connections = plan_.connections,
            .max_head = 4 << 10,
            .max_body = wire::Shipment::kMaxSize,
            .max_buffered = wire::Shipment::kMaxSize + kSpareBodyBytes,
            .tls = endpoint_.tls,
            .screen = [this](const HttpServer::Request& head) { return admission_.screen(head); },
            .sender_of = [this](const HttpServer::Request& head) { return admission_.sender_of(head); },
            .on_fault =
                [this](const SocketAddress& peer, std::string_view fault) {
                  std::string who;
                  peer.write_to(who);
                  admission_.turn_away(who, 400, std::string(fault));
                }};
  }

  void submit(HttpServer::Request request, HttpServer::Respond respond) {
    Exchange exchange = std::get<Exchange>(Admission::read_head(request));
    exchange.body = std::move(request.body);
    exchange.respond = std::move(respond);
    thread_->submit(std::move(exchange));
  }

  void send_answers() {
    answered_.clear();
    try {
      for (Exchange& exchange : thread_->take_answered())
        exchange.respond(std::move(exchange.response).value());
    } catch (const std::exception&) {
      failure_ = std::current_exception();
      uv_stop(loop_.get());
    }
  }

  // On the feed's thread.
  void write_metrics() {
    std::string problem;
    try {
      if (!metrics_file_.empty()) write_note(metrics_file_, feed_.metrics());
    } catch (const Error& error) {
      problem = error.what();
    }
    if (std::exchange(metrics_problem_, problem) != problem && !problem.empty()) warn_on_stderr(problem);
  }

  Signals signals_{SIGTERM, SIGINT};
  Clock clock_;
  const std::string metrics_file_;
  std::string metrics_problem_;
  const sign::Registry registry_;
  const DescriptorPlan plan_;
  const Mirror::Options options_;
  const InvitationFolder folder_{options_.keys};
  Admission admission_{folder_, clock_, options_.warn};
  HostFeed feed_{options_, registry_, clock_, admission_};
  MirrorEndpoint endpoint_;
  Wakeup answered_;
  EventLoop loop_;
  HttpServer server_{loop_.get(), server_options(),
                     [this](auto request, auto respond) { submit(std::move(request), std::move(respond)); }};
  Watch answer_watch_{loop_.get(), answered_.descriptor(), [this] { send_answers(); }};
  Watch signal_watch_{loop_.get(), signals_.descriptor(), [this] { uv_stop(loop_.get()); }};
  std::exception_ptr failure_;
  std::optional<FeedThread> thread_;
};

}  // namespace

void run_listening_mirror(const Arguments& common, const ListenArguments& arguments) {
  mallopt(M_ARENA_MAX, 1);  // A log moves from thread to thread, and each arena would keep its own peak.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  ListeningMirror(common, arguments).run();
}

}  // namespace ratchetlog::mirror
