// What a place that the log is sent to must implement. The Follower does the rest: it reads the store, keeps
// the cursor, retries with back-off, holds back pruning, and reports in `status` and the metrics.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/net/wakeup.hpp"
#include "schema/wire/parcel.hpp"

namespace ratchetlog::output {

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

  // Takes in what the receiver has answered. Returns a problem that does not end the session, if there is
  // one.
  virtual std::optional<std::string> poll() = 0;

  // How many of this session's parcels, from the first on, the receiver has made durable. Must not throw.
  virtual std::size_t confirmed() const = 0;
};

// It and its sessions are used by one thread at a time.
class Destination {
 public:
  struct Description {
    std::string key;                 // Unique. It starts the names of its cursor file and status fields.
    std::string label;               // The same for people.
    std::string error_event;         // The kind of event that reports its errors.
    std::string target_kind;         // What `target` is, such as "topic".
    std::string target;              // One line. When it changes, the log is sent from its start again.
    std::optional<Micros> max_hold;  // Unsent records this old may be pruned. None keeps them all.
  };

  virtual ~Destination() = default;

  virtual Description description() const = 0;

  // The session must notify `wakeup` whenever poll() has something to do. It need not be connected yet. If
  // the first call throws, the daemon does not start, so an outage should show only in send() or poll().
  virtual std::unique_ptr<Session> open(const Wakeup& wakeup) = 0;

  // Called after each failure. If the destination has changed something that should cure it, this says what,
  // and the next attempt is made without a back-off.
  virtual std::optional<std::string> adapt_to(const std::exception& /*failure*/) { return std::nullopt; }
};

using Destinations = std::vector<std::unique_ptr<Destination>>;

}  // namespace ratchetlog::output
