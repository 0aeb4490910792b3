// Decides by a request's head whether its body is worth reading. So a stranger gets little memory, and never
// reaches a store. Any thread may call it.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <variant>

#include "daemon/mirror/http/exchange.hpp"
#include "daemon/mirror/http/invitations.hpp"
#include "schema/base/clock.hpp"

namespace ratchetlog::mirror {

class Admission {
 public:
  using Warn = std::function<void(const std::string&)>;

  Admission(InvitationFolder invitations, const Clock& clock, Warn warn)
      : invitations_(std::move(invitations)), clock_(clock), warn_(std::move(warn)) {}

  // What the request asks for, without its body; or the answer to a malformed one.
  static std::variant<Exchange, HttpServer::Response> read_head(const HttpServer::Request& head);

  // A refusal, or nothing.
  std::optional<HttpServer::Response> screen(const HttpServer::Request& head);

  // Whose share of memory a request takes that screen() has let through. Empty if its size is bounded
  // already.
  std::string sender_of(const HttpServer::Request& head) const;

  // The logs that have keys. Hosts of those that are `changed` must say hello again.
  void set_logs(const std::set<Digest>& logs, const std::set<Digest>& changed);

  // Whoever shows this secret is that log's host.
  void admit(const Digest& log, const Digest& secret);

  // Counts a request that is turned away, and warns of one a minute.
  HttpServer::Response turn_away(const std::string& peer, unsigned status, const std::string& why);
  std::int64_t turned_away() const;

 private:
  std::optional<HttpServer::Response> screen(const Exchange& exchange, std::optional<std::uint64_t> length);
  bool is_host(const Exchange& exchange) const;
  bool can_afford_hello(const Digest& payer, std::uint64_t length);

  const InvitationFolder invitations_;
  const Clock& clock_;
  const Warn warn_;

  mutable std::mutex mutex_;
  std::map<Digest, std::deque<Digest>> credentials_;  // For each log with a key, the newest secrets' hashes.
  Micros large_hellos_paid_until_ = 0;
  std::map<Digest, Micros> paid_until_by_payer_;  // Only those who are in debt.
  std::int64_t turned_away_ = 0;
  Micros quiet_until_ = 0;
};

}  // namespace ratchetlog::mirror
