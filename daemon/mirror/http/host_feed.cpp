#include "daemon/mirror/http/host_feed.hpp"

#include <thread>

#include "daemon/mirror/http/joining.hpp"
#include "daemon/mirror/metrics.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/parallel.hpp"
#include "schema/base/version.hpp"
#include "schema/log/format/block.hpp"
#include "schema/log/format/events.hpp"
#include "schema/proof/proof.hpp"
#include "schema/wire/piece.hpp"

namespace ratchetlog::mirror {
namespace {

// Hosts that are catching up share this much of a round, so that they do not delay the others for long.
constexpr std::size_t kRoomInRound = 8 << 20;
constexpr std::size_t kLeastRoom = 64 << 10;
constexpr std::size_t kMostRoom = 2 << 20;

// An idle host asks for the position several times as often.
constexpr Micros kConnectedFor = 30 * kSecond;

// Why the hello does not show that its sender is the log's host.
std::optional<std::string> fault_of_hello(const Exchange& hello, const WatchedLog& log,
                                          const sign::Registry& registry) {
  const std::optional<Proof> proof = Proof::decode(bytes_of(hello.body));
  if (!proof) return "the hello is malformed";
  // Anyone with a copy of one seal could otherwise have megabytes unpacked for each small request.
  if (plain_size_of(proof->record) > proof->record.size()) return "the hello's record is compressed";
  std::vector<LogKeyPtr> keys;
  keys.reserve(log.trusted_keys.size());
  for (const auto& [identity, key] : log.trusted_keys) keys.push_back(key);
  const CheckedProof checked = check_proof(*proof, keys, registry);
  if (!checked.key) return "the credential is refused: " + checked.refusal;
  const bool states_secret = proof->seal.kind == SealKind::kEvents &&
                             event_kind_of(checked.record) == wire::kCredentialEvent &&
                             checked.record.raw.ends_with(wire::credential_statement(hello.secret));
  if (!states_secret) return "the credential is not the one that was sealed";
  return std::nullopt;
}

// The key remembers the good ones, so the mirror's one thread need not check them.
void check_signatures_ahead(const WatchedLog& log, std::span<const Bytes> messages) {
  for (const Bytes message : messages.first(std::min<std::size_t>(messages.size(), 512))) {
    std::optional<wire::Piece> piece = wire::Piece::decode(message);
    const auto key = piece && piece->seal ? log.trusted_keys.find(piece->seal->key) : log.trusted_keys.end();
    if (key != log.trusted_keys.end())
      static_cast<void>(key->second->authenticate(*piece->seal, piece->signature));
  }
}

}  // namespace

HostFeed::HostFeed(Mirror::Options options, const sign::Registry& registry, const Clock& clock,
                   Admission& admission)
    : registry_(registry),
      clock_(clock),
      admission_(admission),
      coverage_{clock.wall(), clock.wall()},
      mirror_(std::move(options), registry, clock, *this) {
  share_keys();
}

bool HostFeed::has_unwritten(const Digest& log) const {
  const auto sender = senders_.find(log);
  return sender != senders_.end() && sender->second.has_unwritten;
}

void HostFeed::note_refused(const Digest& log, const Arrival& arrival, MirroredLog::Outcome why) {
  Sender& sender = senders_[log];
  sender.has_too_many_forks = sender.has_too_many_forks || why == MirroredLog::Outcome::kTooManyForks;
  sender.problem =
      fmt::format("the records of seal {} are not those that it covers", arrival.parcel.seal().number);
}

void HostFeed::note_refused_addendum(const wire::Addendum& addendum) {
  const auto* order = std::get_if<Redaction>(&addendum.content);
  senders_[addendum.log].problem =
      order != nullptr
          ? fmt::format("record {} is not redacted, as no key on the mirror lets the order's officer do that",
                        order->seq)
          : fmt::format("an attestation of seal {} does not fit it, or is one too many",
                        std::get<wire::SealAttestations>(addendum.content).number);
}

void HostFeed::reload_keys() {
  if (mirror_.reload_keys()) share_keys();
}

// A new key may be what a log's earlier seals were refused for, and a hello has those sent again.
void HostFeed::share_keys() {
  std::set<Digest> logs;
  std::set<Digest> changed;
  for (const auto& [identity, log] : mirror_.logs()) {
    logs.insert(identity);
    if (log.has_new_keys) changed.insert(identity);
  }
  admission_.set_logs(logs, changed);
  std::erase_if(senders_, [&](const auto& entry) { return !logs.contains(entry.first); });
}

void HostFeed::take_round(std::span<Exchange> round) {
  for (Exchange& exchange : round) {
    if (exchange.kind == Exchange::Kind::kJoin) take_join(exchange);
  }
  std::vector<Exchange*> shipments;
  std::size_t catching_up = 0;
  for (Exchange& exchange : round) {
    if (exchange.response) continue;
    if (!mirror_.logs().contains(exchange.log)) {
      exchange.response = refusal(403, "the log's key has been removed from the mirror");
    } else if (exchange.kind == Exchange::Kind::kHello) {
      take_hello(exchange);
    } else {
      shipments.push_back(&exchange);
      if (exchange.body.size() >= kLeastRoom) ++catching_up;
    }
  }
  take_shipments(shipments);
  mirror_.flush();

  const std::size_t room =
      std::clamp(kRoomInRound / std::max<std::size_t>(catching_up, 1), kLeastRoom, kMostRoom);
  for (Exchange& exchange : round) {
    if (!exchange.response)
      exchange.response = position_for(exchange, exchange.body.size() >= kLeastRoom ? room : kLeastRoom);
    std::string().swap(exchange.body);
  }
  for (const Exchange* shipment : shipments) {
    Sender& sender = senders_[shipment->log];
    sender.has_too_many_forks = false;
    sender.problem.clear();
  }
}

void HostFeed::take_join(Exchange& exchange) {
  try {
    const auto files =
        join_mirror(mirror_, registry_, exchange.secret, bytes_of(exchange.body), clock_.wall());
    for (const std::filesystem::path& file : files)
      mirror_.options().warn(fmt::format("{} has joined with a token: {}", exchange.peer, file.string()));
    reload_keys();
    exchange.response = {200};
  } catch (const JoinRefused& refused) {
    exchange.response = admission_.turn_away(exchange.peer, 403, refused.what());
  } catch (const std::exception& error) {
    exchange.response = admission_.turn_away(exchange.peer, 503, error.what());
  }
}

void HostFeed::take_hello(Exchange& exchange) {
  std::optional<std::string> fault;
  try {
    fault = fault_of_hello(exchange, mirror_.logs().at(exchange.log), registry_);
  } catch (const std::exception& error) {
    fault = error.what();
  }
  if (fault) {
    exchange.response = admission_.turn_away(exchange.peer, 403, *fault);
    return;
  }
  admission_.admit(exchange.log, exchange.secret);
  notice_other_writers(exchange.log);
}

// The operator may have restored or removed the store while the mirror runs.
void HostFeed::notice_other_writers(const Digest& log) {
  const WatchedLog& watched = mirror_.logs().at(log);
  if (watched.open) return;
  const StoreFiles files(mirror_.options().out / (watched.file_stem + ".db"));
  if (std::exchange(senders_[log].seen_files, files) != files) mirror_.look_again(log);
}

void HostFeed::take_shipments(std::span<Exchange*> shipments) {
  std::map<Digest, std::vector<Exchange*>> by_log;
  for (Exchange* shipment : shipments) by_log[shipment->log].push_back(shipment);
  std::vector<std::pair<Digest, std::vector<Exchange*>>> groups(by_log.begin(), by_log.end());
  std::vector<std::vector<Bytes>> messages(groups.size());

  // A key is for one thread at a time, so each log is one piece of work.
  static const std::size_t processors = std::thread::hardware_concurrency();
  const std::size_t threads = std::min(processors, groups.size() / 8);
  for_each_index(groups.size(), threads, [&](std::size_t index) {
    for (Exchange* shipment : groups[index].second) {
      if (const auto decoded = wire::Shipment::decode(bytes_of(shipment->body))) {
        messages[index].insert(messages[index].end(), decoded->begin(), decoded->end());
      } else {
        shipment->response =
            admission_.turn_away(shipment->peer, 400, "the shipment is malformed, or was changed on its way");
      }
    }
    if (threads > 1) check_signatures_ahead(mirror_.logs().at(groups[index].first), messages[index]);
  });
  for (std::size_t index = 0; index < groups.size(); ++index)
    take_shipment(groups[index].first, messages[index]);
}

void HostFeed::take_shipment(const Digest& log, std::span<const Bytes> messages) {
  if (messages.empty()) return notice_other_writers(log);
  // The host begins again with whatever was not written.
  senders_[log].has_unwritten = false;
  for (const Bytes message : messages) {
    if (has_unwritten(log)) return;
    take_message(log, message);
    if (mirror_.is_full()) mirror_.flush();
  }
}

// A host speaks only for its own log.
void HostFeed::take_message(const Digest& log, Bytes message) {
  std::string& problem = senders_[log].problem;
  if (std::optional<wire::Addendum> addendum = wire::Addendum::decode(message);
      addendum && addendum->log == log)
    return mirror_.add(*std::move(addendum), /*is_from_host=*/true);

  const std::optional<wire::Piece> piece = wire::Piece::decode(message);
  if (!piece || !piece->seal || piece->next || piece->seal->log != log) {
    const std::optional<std::string> newer = newer_format_in(text_of(message), "piece");
    problem = newer.value_or("a message is malformed, or of another log");
    return mirror_.refuse(newer ? Refusal::kNewerFormat : Refusal::kMalformed);
  }
  const Seal& seal = *piece->seal;
  Arrival arrival;
  if (message.size() <= Arrival::kMostJournaled) arrival.piece = to_buffer(message);
  const Mirror::Authentication result = mirror_.authenticate(arrival, seal, piece->signature);
  if (result == Mirror::Authentication::kUnknownKey) {
    problem = fmt::format("seal {} needs the key {}, which the mirror lacks", seal.number, to_hex(seal.key));
    return;
  }
  const auto refused_before = mirror_.counts().refused;
  if (result == Mirror::Authentication::kAuthentic) mirror_.add(std::move(arrival), piece->contents);
  if (result == Mirror::Authentication::kForged || mirror_.counts().refused != refused_before)
    problem = fmt::format("seal {} does not match its signature or its records", seal.number);
}

HttpServer::Response HostFeed::position_for(const Exchange& exchange, std::size_t room) {
  const WatchedLog& log = mirror_.logs().at(exchange.log);
  Sender& sender = senders_[exchange.log];
  sender.heard_at = clock_.since_boot();
  const bool is_hello = exchange.kind == Exchange::Kind::kHello;
  const auto marks = is_hello ? mirror_.marks_of(exchange.log) : std::vector<wire::SealMark>();
  if (!marks || !log.status || (!is_hello && sender.has_unwritten))
    return refusal(503,
                   "the mirror cannot write: " + (log.stall ? log.stall->cause : "its store has failed"));
  if (sender.has_too_many_forks)
    return refusal(409, fmt::format("the mirror has {} other histories of this log already",
                                    MirroredLog::kMaxForks + 1));

  const wire::Position position{log.status->seals, log.status->verdict.missing_seals,
                                static_cast<std::uint32_t>(room), *marks, sender.problem};
  return {200, {{"Content-Type", "application/octet-stream"}}, std::string(text_of(position.encode()))};
}

void HostFeed::review(Micros read_until) {
  std::error_code raises_an_alarm;
  std::filesystem::create_directories(mirror_notes_in(mirror_.options().out), raises_an_alarm);
  coverage_.read_until = read_until;
  coverage_.reachable_since = std::min(coverage_.reachable_since, read_until);  // The clock may step back.
  reload_keys();
  mirror_.flush();
  mirror_.retry_failed_stores();
  mirror_.update_alarms();
  mirror_.pack_and_expire();
}

std::string HostFeed::metrics() const {
  MetricsPage page("ratchetlog_mirror_");
  const auto is_connected = [now = clock_.since_boot()](const auto& entry) {
    return entry.second.heard_at > 0 && now - entry.second.heard_at < kConnectedFor;
  };
  page.add("hosts_connected", "Logs whose host has asked for the position in the last 30 s.",
           std::ranges::count_if(senders_, is_connected));
  page.add("turned_away_total", "Requests that were malformed, or not a known host's.",
           admission_.turned_away());
  page.add("read_until_timestamp_seconds", "All that had come by this time has been answered.",
           coverage_.read_until / kSecond);
  add_metrics(page, mirror_);
  return page.text();
}

}  // namespace ratchetlog::mirror
