// What a place that the log is sent to must implement. The Follower does the rest: it reads the store, keeps
// the cursor, retries with back-off, holds back pruning, and reports in `status` and the metrics.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/config/destination_config.hpp"
#include "daemon/net/wakeup.hpp"
#include "daemon/seal/event.hpp"
#include "schema/wire/parcel.hpp"

namespace ratchetlog::output {

// A seal that was sent before, by this session or an earlier one, and has since been attested or had a record
// redacted. A receiver may get the same amendment twice.
struct Amendment {
  wire::Parcel parcel;  // Complete, as it is now: with all its redactions.
  Buffer attestations;  // All that it has; may be empty.
};

// The log that a destination is sent.
struct FollowedStore {
  std::filesystem::path file;
  const char* vfs = nullptr;
  std::int64_t seals = 0;  // How many it had when following began.
  std::string log_name;
};

// Why some seals cannot be sent.
enum class Gap { kPruned, kDamaged };

// One attempt to send parcels in order, such as one connection. No call may block for long. Once a call has
// thrown, the session is dropped, and the next one starts at the first parcel that was not confirmed. So a
// receiver may get a parcel twice, but misses none.
class Session {
 public:
  virtual ~Session() = default;

  // False while enough is unconfirmed. The store is the queue, so a session needs little memory.
  virtual bool has_room() const = 0;

  // The parcel is complete.
  virtual void send(const wire::Parcel& parcel) = 0;

  // Seals are left out before the next parcel. The follower reports that too.
  virtual void pass_over(Gap /*gap*/) {}

  // Only if the destination `takes_amendments`. For has_room() and confirmed() it counts as a parcel.
  virtual void amend(const Amendment& /*amendment*/) {}

  // Takes in what the receiver has answered. Returns a problem that does not end the session, if there is
  // one.
  virtual std::optional<std::string> poll() = 0;

  // How many of this session's parcels, from the first on, the receiver has made durable. Must not throw.
  virtual std::size_t confirmed() const = 0;

  // For a receiver that says where it has got to: the first seal that it wants, once, after the poll() that
  // learnt it. Until then the session has no room.
  virtual std::optional<std::int64_t> take_start() { return std::nullopt; }

  // How soon poll() is due even if nothing happens.
  virtual std::optional<Micros> poll_within() const { return std::nullopt; }

  // The daemon is stopping, and all has been handed over: hold nothing back. It comes before each poll().
  virtual void hurry() {}
};

// It and its sessions are used by one thread at a time.
class Destination {
 public:
  // Of a receiver that takes the records alone. `reship` leaves it out unless it is named.
  struct Forwarding {
    bool starts_now = false;  // If it has no cursor yet, it gets only what is sealed from now on.
    std::shared_ptr<const std::atomic<std::int64_t>> refused_records;
  };

  struct Description {
    std::string key;          // Unique. It starts the names of its cursor's files.
    std::string label;        // Its kind for people, such as "Mirror".
    std::string error_event;  // The kind of event that reports its errors.
    std::string target_kind;  // What `target` is, such as "topic".
    std::string target;       // One line without secrets. When it changes, the log is sent from its start.
    // How much longer than the retention says unsent records are kept, while the disk has room. None keeps
    // them all.
    std::optional<Micros> max_hold;
    bool takes_amendments = false;
    bool has_own_fields = false;  // `status` also has fields whose names start with `key`.
    Micros longest_back_off = 30 * kSecond;
    std::optional<Forwarding> forwarding;

    // For a destination of `ship.to` or `forward.to`. It reads the option `hold`. `kind` is in lower case.
    static Description of_url(std::string_view kind, std::string label, std::string error_event,
                              const DestinationUrl& url);
  };

  virtual ~Destination() = default;

  virtual Description description() const = 0;

  // Called once, before the first open(). It may return an event to be sealed.
  virtual std::optional<Event> attach(const FollowedStore& /*store*/) { return std::nullopt; }

  // The session must notify `wakeup` whenever poll() has something to do. It need not be connected yet. If
  // the first call throws, the daemon does not start, so an outage should show only in send() or poll().
  virtual std::unique_ptr<Session> open(const Wakeup& wakeup) = 0;

  // Called after each failure. If the destination has changed something that should cure it, this says what,
  // and the next attempt is made without a back-off. Empty words mean that there is nothing to report.
  virtual std::optional<std::string> adapt_to(const std::exception& /*failure*/) { return std::nullopt; }
};

using Destinations = std::vector<std::unique_ptr<Destination>>;

}  // namespace ratchetlog::output
