#include "daemon/input/socket/connection_pool.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>

#include "daemon/input/socket/connection.hpp"

namespace ratchetlog::input {
namespace {

// When every place is taken, a connection that has been silent this long gives way to a new one.
constexpr Micros kIdleGivesWay = 5 * kMinute;

// For a key update, a request on the control socket, the journal and a sender that is being turned away.
constexpr std::size_t kLeastFreeDescriptors = 6;

std::size_t raise_limit_on_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

bool is_still_welcome(const ConnectionPool::Member& member, const ListenerPolicy& policy) {
  if (!member.proxy) return policy.admits(member.host) && !policy.is_proxy(member.host);
  return policy.is_proxy(*member.proxy) && (!member.is_readmitted || policy.admits(member.host));
}

}  // namespace

ConnectionPool::ConnectionPool(InputContext& context)
    : context_(context), most_files_(raise_limit_on_open_files()) {}

void ConnectionPool::admit(Descriptor socket, const SocketAddress& sender, const Listener& listener,
                           const std::shared_ptr<ListenerPolicy>& policy) {
  std::string peer;
  sender.write_to(peer);
  const IpAddress host = sender.ip();
  const std::optional<IpAddress> proxy = policy->is_proxy(host) ? std::optional(host) : std::nullopt;
  if (const auto refusal = proxy ? std::nullopt : refusal_of(host, *policy))
    return context_.refuse(*refusal, peer);
  if (!make_place(socket)) {
    const bool short_of_files = size() < context_.limits.max_connections;
    return context_.refuse(cause::kConnectionLimit, peer,
                           short_of_files ? "the limit on open files is too low" : "");
  }

  auto connection = std::make_shared<Connection>(context_, *this, std::move(socket), std::move(peer), policy);
  members_.push_back({connection, &listener, host, loop_time(context_.loop), proxy});
  ++per_host_[host];
  connection->start(std::prev(members_.end()));
}

std::optional<std::string_view> ConnectionPool::refusal_of(const IpAddress& host,
                                                           const ListenerPolicy& policy) const {
  if (!policy.admits(host)) return cause::kNotAllowed;
  const auto found = per_host_.find(host);
  if (found != per_host_.end() && found->second >= context_.limits.max_connections_per_host)
    return cause::kHostLimit;
  return std::nullopt;
}

std::optional<std::string_view> ConnectionPool::readmit(Place place, const IpAddress& client,
                                                        const ListenerPolicy& policy) {
  if (--per_host_[place->host] == 0) per_host_.erase(place->host);
  const auto refusal = refusal_of(client, policy);
  ++per_host_[place->host = client];
  place->is_readmitted = true;
  return refusal;
}

// Senders must never take the descriptors that the store, the key and the journal need. The kernel hands out
// the lowest free number, so keeping connections off the highest leaves those free, whatever else is open.
bool ConnectionPool::has_place(const Descriptor& socket) const {
  const std::size_t for_others = std::min<std::size_t>(most_files_ / 2, 512);
  const std::size_t kept_free = std::max(for_others / 4, kLeastFreeDescriptors);
  return size() < std::min(context_.limits.max_connections, most_files_ - for_others) &&
         static_cast<std::size_t>(socket.get()) + kept_free < most_files_;
}

bool ConnectionPool::make_place(Descriptor& socket) {
  if (has_place(socket)) return true;
  if (members_.empty()) return false;
  const Member& idlest = members_.front();
  if (loop_time(context_.loop) - idlest.last_active < kIdleGivesWay || idlest.connection->backlog() != 0)
    return false;
  std::shared_ptr(idlest.connection)->expel(cause::kIdle);
  if (Descriptor lower(fcntl(socket.get(), F_DUPFD_CLOEXEC, 0)); lower) socket = std::move(lower);
  return has_place(socket);
}

void ConnectionPool::reconsider(const Listener& listener, const std::shared_ptr<ListenerPolicy>& policy) {
  for (Member& member : members_) {
    if (member.listener != &listener) continue;
    if (!policy) member.listener = nullptr;
    if (!policy || !is_still_welcome(member, *policy) || !member.connection->adopt(policy)) {
      member.connection->dismiss();
    }
  }
}

void ConnectionPool::cut_off() {
  when_empty_ = nullptr;
  while (!members_.empty()) std::shared_ptr(members_.front().connection)->close();
}

void ConnectionPool::when_empty(std::function<void()> callback) {
  when_empty_ = std::move(callback);
  if (members_.empty()) when_empty_();
}

void ConnectionPool::add_to(Sources& sources) const {
  for (const Member& member : members_) sources.push_back(member.connection);
}

void ConnectionPool::note_input(Place place, std::size_t buffered) {
  const Micros now = loop_time(context_.loop);
  place->last_active = now;
  members_.splice(members_.end(), members_, place);
  note_buffered(place, buffered);

  // Whoever has sat longest on the most goes first, which spares a sender that is busy with a long message.
  const auto hoard = [&](const Member& member) {
    return static_cast<double>(member.buffered) *
           static_cast<double>(now - member.last_active + kMillisecond);
  };
  while (buffered_ > context_.limits.max_buffered) {
    std::shared_ptr(std::ranges::max_element(members_, {}, hoard)->connection)->expel(cause::kBufferLimit);
  }
}

void ConnectionPool::note_buffered(Place place, std::size_t buffered) {
  buffered_ = buffered_ - place->buffered + buffered;
  place->buffered = buffered;
}

void ConnectionPool::remove(Place place) {
  buffered_ -= place->buffered;
  if (--per_host_[place->host] == 0) per_host_.erase(place->host);
  members_.erase(place);
  if (members_.empty() && when_empty_) when_empty_();
}

}  // namespace ratchetlog::input
