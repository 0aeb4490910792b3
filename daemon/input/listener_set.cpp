#include "daemon/input/listener_set.hpp"

#include <algorithm>

#include "daemon/input/passed_sockets.hpp"
#include "daemon/net/bind.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::input {
namespace {

#define RATCHETLOG_OPEN(protocol, scheme, socket, port, tls, transport, open) &(open),
constexpr std::array kOpenFunctions{RATCHETLOG_PROTOCOLS(RATCHETLOG_OPEN)};
#undef RATCHETLOG_OPEN

auto open_function_of(const ListenerConfig& config) {
  return kOpenFunctions.at(static_cast<std::size_t>(config.protocol));
}

}  // namespace

bool ListenerSet::Entry::same_place(const Entry& other) const {
  const ListenerConfig& mine = policy->config();
  const ListenerConfig& theirs = other.policy->config();
  // Protocols that are opened alike can take over one another's socket.
  const bool same_kind =
      mine.socket() == theirs.socket() && open_function_of(mine) == open_function_of(theirs);
  if (passed != nullptr || other.passed != nullptr) return passed == other.passed;
  return same_kind && mine.path == theirs.path && address == other.address && ipv6_only == other.ipv6_only;
}

std::string ListenerSet::Entry::url() const {
  const ListenerConfig& config = policy->config();
  if (config.uses_path()) return config.url();
  return ListenerConfig{.protocol = config.protocol,
                        .host = format_address(address.ip()),
                        .port = listener ? bound_port : config.port}
      .url();
}

std::vector<ListenerSet::Entry> ListenerSet::plan(const std::vector<ListenerConfig>& configs) {
  std::vector<Entry> entries;
  for (const ListenerConfig& config : configs) {
    try {
      const auto policy = std::make_shared<ListenerPolicy>(config);
      const std::vector<const PassedSocket*> passed = passed_sockets_for(config);
      for (const PassedSocket* socket : passed) {
        if (std::ranges::count(entries, socket, &Entry::passed) > 0) {
          throw Error("another listener has taken the socket {} from systemd", socket->url());
        }
        entries.push_back({policy, socket->address, socket});
      }
      if (!passed.empty()) continue;
      const auto addresses =
          config.uses_path() ? std::vector<SocketAddress>(1) : resolve(config.host, config.port);
      for (const SocketAddress& address : addresses) entries.push_back({policy, address});
    } catch (const Error& error) {
      throw Error("{}: {}", config.url(), error.what());
    }
  }
  // [::] takes IPv4 too, unless another listener wants that port for IPv4.
  for (Entry& entry : entries) {
    entry.ipv6_only =
        entry.address.is_ipv6_wildcard() && std::ranges::any_of(entries, [&](const Entry& other) {
          return other.address.family() == AF_INET && other.address.port() == entry.address.port() &&
                 other.policy->config().is_stream() == entry.policy->config().is_stream();
        });
  }
  return entries;
}

void ListenerSet::require_use_of_passed_sockets(const std::vector<ListenerConfig>& configs) {
  for (const PassedSocket& socket : passed_sockets()) {
    if (std::ranges::any_of(configs, [&](const ListenerConfig& config) { return socket.serves(config); }))
      continue;
    throw Error(
        "systemd has passed a socket that no listener reads: add \"{}\" to 'listen', or stop its unit",
        socket.url());
  }
}

BoundSocket ListenerSet::Entry::bind() const {
  const ListenerConfig& config = policy->config();
  if (config.socket() == SocketKind::kNone) return {Descriptor()};
  if (passed != nullptr) return passed->duplicate();
  if (config.socket() == SocketKind::kUnix) return bind_path(config.path);
  return bind_address(address, config.is_stream() ? SOCK_STREAM : SOCK_DGRAM, ipv6_only);
}

void ListenerSet::open(Entry& entry) {
  BoundSocket socket = entry.bind();
  entry.bound_port = socket.port;
  entry.listener =
      open_function_of(entry.policy->config())({context_, pool_, std::move(socket), entry.policy});
}

void ListenerSet::replace(const std::vector<ListenerConfig>& configs) {
  std::vector<Entry> wanted = plan(configs);
  std::vector<Entry> leaving = entries_;
  for (Entry& entry : wanted) {
    // Several listeners may have asked for port 0, so one of the same protocol is the better match.
    auto old = std::ranges::find_if(leaving, [&](const Entry& each) {
      return each.same_place(entry) &&
             (entry.address.port() != 0 || each.policy->config().protocol == entry.policy->config().protocol);
    });
    if (old == leaving.end()) continue;
    entry.listener = old->listener;
    entry.bound_port = old->bound_port;
    leaving.erase(old);
  }
  for (Entry& entry : wanted) {
    try {
      if (!entry.listener) open(entry);
    } catch (const Error& error) {
      const bool moved = entry.address.port() != 0 &&
                         std::ranges::count(leaving, entry.address.port(), &Entry::bound_port) > 0;
      throw Error("cannot listen on {}: {}{}", entry.url(), error.what(),
                  moved ? "; moving a port to an overlapping address takes a restart" : "");
    }
  }

  entries_ = std::move(wanted);
  for (const Entry& entry : leaving) entry.listener->retire();
  for (const Entry& entry : entries_) entry.listener->reconfigure(entry.policy);
}

void ListenerSet::catch_up(Sources& sources) {
  for (const Entry& entry : entries_) entry.listener->catch_up(sources);
}

std::vector<std::string> ListenerSet::urls() const {
  std::vector<std::string> result(entries_.size());
  std::ranges::transform(entries_, result.begin(), &Entry::url);
  return result;
}

}  // namespace ratchetlog::input
