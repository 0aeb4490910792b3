// Feeds a mirror with what hosts send it directly. It takes all requests that are waiting as one round, so
// that they share one flush. It makes no call to the network: command.cpp connects it to a server.
//
// It remembers no position. A host asks where the stores have got to, and sends again whatever failed.
#pragma once

#include <span>

#include "daemon/mirror/http/admission.hpp"
#include "daemon/mirror/mirror.hpp"
#include "schema/store/store_files.hpp"

namespace ratchetlog::mirror {

// For one thread at a time.
class HostFeed final : private Feed {
 public:
  // Throws Error if a folder cannot be used.
  HostFeed(Mirror::Options options, const sign::Registry& registry, const Clock& clock, Admission& admission);

  // Requires exchanges that the Admission has let through. Gives each its response, once what it brought is
  // durable. No input can make it throw.
  void take_round(std::span<Exchange> round);

  // As Mirror's.
  bool is_journaling() const { return mirror_.is_journaling(); }
  std::optional<Micros> commit_some() { return mirror_.commit_some(); }
  void commit_all() { mirror_.commit_all(); }
  std::optional<Micros> check_open_stores(Micros budget) { return mirror_.check_open_stores(budget); }

  // Notices new keys, and updates the alarms. Every request from before `read_until` has been answered.
  void review(Micros read_until);

  // In Prometheus's text format.
  std::string metrics() const;

 private:
  // What is known of a log's host.
  struct Sender {
    Micros heard_at = 0;                   // By the boot-time clock.
    std::optional<StoreFiles> seen_files;  // Its first store, when it last asked for the position.
    bool has_unwritten = false;
    bool has_too_many_forks = false;  // In this round.
    std::string problem;              // Likewise.
  };

  std::optional<Coverage> coverage_of(const Digest& /*log*/) const override { return coverage_; }
  void note_unwritten(const Digest& log, const Arrival& /*arrival*/) override {
    senders_[log].has_unwritten = true;
  }
  bool has_unwritten(const Digest& log) const override;
  void bring_again(const Digest& log) override { senders_[log].has_unwritten = false; }
  void note_refused(const Digest& log, const Arrival& arrival, MirroredLog::Outcome why) override;
  void note_refused_addendum(const wire::Addendum& addendum) override;

  void reload_keys();
  void share_keys();
  void take_join(Exchange& exchange);
  void take_hello(Exchange& exchange);
  void take_shipments(std::span<Exchange*> shipments);
  void take_shipment(const Digest& log, std::span<const Bytes> messages);
  void take_message(const Digest& log, Bytes message);
  void notice_other_writers(const Digest& log);
  HttpServer::Response position_for(const Exchange& exchange, std::size_t room);

  const sign::Registry& registry_;
  const Clock& clock_;
  Admission& admission_;
  Coverage coverage_;
  Mirror mirror_;
  std::map<Digest, Sender> senders_;
};

}  // namespace ratchetlog::mirror
