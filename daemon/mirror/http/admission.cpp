#include "daemon/mirror/http/admission.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"
#include "schema/wire/shipment.hpp"

namespace ratchetlog::mirror {
namespace {

// Each start of a daemon makes one. A host that was cloned has several at once.
constexpr std::size_t kCredentialsPerLog = 8;

// Anyone who knows a log's fingerprint can send a hello. Most are small, but some schemes have large keys and
// signatures. Bytes beyond the usual size are taken only at this rate, after a first burst. One log gets a
// part of both, so that hellos in its name cannot shut out those of the others.
constexpr std::uint64_t kUsualHello = 16 << 10;
constexpr std::uint64_t kLargestHello = 4 << 20;
constexpr Micros kTimePerHelloByte = 60;
constexpr Micros kHelloBurst = 10 * kMinute;
constexpr Micros kTimePerHelloByteOfLog = 4 * kTimePerHelloByte;
constexpr Micros kHelloBurstOfLog = 2 * kHelloBurst;

Digest hash_of_secret(const Digest& secret) { return sign::Sha256().update(secret).finish(); }

}  // namespace

std::variant<Exchange, HttpServer::Response> Admission::read_head(const HttpServer::Request& head) {
  Exchange exchange;
  if (head.path == wire::kHelloPath) {
    exchange.kind = Exchange::Kind::kHello;
  } else if (head.path == wire::kJoinPath) {
    exchange.kind = Exchange::Kind::kJoin;
  } else if (head.path != wire::kShipPath) {
    return refusal(404, "this is a ratchetlog mirror, which speaks version 1 of shipping");
  }
  if (head.method != "POST") return HttpServer::Response{405, {{"Allow", "POST"}}};

  constexpr std::string_view kBearer = "Bearer ";
  const std::string_view authorization = head.header("authorization");
  const auto secret = authorization.starts_with(kBearer)
                          ? digest_from_hex(authorization.substr(kBearer.size()))
                          : std::nullopt;
  const auto log = digest_from_hex(head.header(wire::kLogHeader));
  if (!secret || !log) return refusal(401, "the request lacks a credential or a log");
  exchange.secret = *secret;
  exchange.log = *log;
  head.peer.write_to(exchange.peer);
  return exchange;
}

std::optional<HttpServer::Response> Admission::screen(const HttpServer::Request& head) {
  auto read = read_head(head);
  if (const auto* exchange = std::get_if<Exchange>(&read)) return screen(*exchange, head.length);
  const std::lock_guard lock(mutex_);
  ++turned_away_;
  return std::get<HttpServer::Response>(std::move(read));
}

std::optional<HttpServer::Response> Admission::screen(const Exchange& exchange,
                                                      std::optional<std::uint64_t> length) {
  if (exchange.kind == Exchange::Kind::kJoin) {
    const std::optional<Invitation> invitation = invitations_.find(exchange.secret, clock_.wall());
    if (!invitation)
      return turn_away(exchange.peer, 403, "the token has expired, was revoked, or is another mirror's");
    // A host may repeat its join, but a spent token buys no more memory than a hello.
    if (invitation->uses_left > 0 ||
        (length && can_afford_hello(hash_of_secret(exchange.secret), std::min(*length, 2 * kLargestHello))))
      return std::nullopt;
    return turn_away(exchange.peer, 403, "the token is used up");
  }

  std::unique_lock lock(mutex_);
  const bool has_key = credentials_.contains(exchange.log);
  lock.unlock();
  if (!has_key)
    return turn_away(exchange.peer, 403,
                     fmt::format("the mirror has no key of the log {}", to_hex(exchange.log)));
  const bool is_known = is_host(exchange);
  // Every host gets this once after the mirror restarts, so it is no cause for a warning.
  if (exchange.kind == Exchange::Kind::kShip)
    return is_known ? std::nullopt : std::optional(refusal(401, "say hello first"));
  if (!length) return turn_away(exchange.peer, 411, "a hello needs a Content-Length");
  if (*length > kLargestHello)
    return turn_away(exchange.peer, 413, fmt::format("a hello has at most {} bytes", kLargestHello));
  if (!is_known && !can_afford_hello(exchange.log, *length))
    return turn_away(exchange.peer, 429, "too many large hellos have come");
  return std::nullopt;
}

bool Admission::is_host(const Exchange& exchange) const {
  const std::lock_guard lock(mutex_);
  const auto known = credentials_.find(exchange.log);
  return known != credentials_.end() &&
         std::ranges::count(known->second, hash_of_secret(exchange.secret)) > 0;
}

std::string Admission::sender_of(const HttpServer::Request& head) const {
  const Exchange exchange = std::get<Exchange>(read_head(head));
  if (exchange.kind == Exchange::Kind::kJoin)
    return head.length && *head.length <= kUsualHello ? "" : "joins";
  return exchange.kind == Exchange::Kind::kShip || is_host(exchange) ? to_hex(exchange.log) : "";
}

bool Admission::can_afford_hello(const Digest& payer, std::uint64_t length) {
  if (length <= kUsualHello) return true;
  const auto excess = static_cast<Micros>(length - kUsualHello);
  const std::lock_guard lock(mutex_);
  const Micros now = clock_.since_boot();
  std::erase_if(paid_until_by_payer_, [&](const auto& entry) { return entry.second <= now; });
  Micros& own = paid_until_by_payer_.try_emplace(payer, now).first->second;
  const Micros own_after = own + excess * kTimePerHelloByteOfLog;
  const Micros all_after = std::max(large_hellos_paid_until_, now) + excess * kTimePerHelloByte;
  if (own_after > now + kHelloBurstOfLog || all_after > now + kHelloBurst) return false;
  own = own_after;
  large_hellos_paid_until_ = all_after;
  return true;
}

void Admission::set_logs(const std::set<Digest>& logs, const std::set<Digest>& changed) {
  const std::lock_guard lock(mutex_);
  std::erase_if(credentials_, [&](const auto& entry) {
    return !logs.contains(entry.first) || changed.contains(entry.first);
  });
  for (const Digest& log : logs) credentials_.try_emplace(log);
}

void Admission::admit(const Digest& log, const Digest& secret) {
  const std::lock_guard lock(mutex_);
  std::deque<Digest>& hashes = credentials_[log];
  std::erase(hashes, hash_of_secret(secret));
  hashes.push_back(hash_of_secret(secret));
  if (hashes.size() > kCredentialsPerLog) hashes.pop_front();
}

HttpServer::Response Admission::turn_away(const std::string& peer, unsigned status, const std::string& why) {
  const std::lock_guard lock(mutex_);
  ++turned_away_;
  if (clock_.since_boot() >= quiet_until_) {
    quiet_until_ = clock_.since_boot() + kMinute;
    warn_(fmt::format("turning away {}: {}", peer, why));
  }
  return refusal(status, why);
}

std::int64_t Admission::turned_away() const {
  const std::lock_guard lock(mutex_);
  return turned_away_;
}

}  // namespace ratchetlog::mirror
