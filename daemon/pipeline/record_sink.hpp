// Where inputs put what they receive. Everything here, callbacks included, runs on the event loop.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/log/format/record.hpp"

namespace ratchetlog {

class RecordSink {
 public:
  using Seqs = std::vector<std::int64_t>;

  struct Proofs {
    std::vector<std::string> texts;
    std::string error;  // Why there are none.
  };

  virtual ~RecordSink() = default;

  // The wall clock, for `received_at`. Once per read from a socket is often enough.
  virtual Micros now() const = 0;

  // Copies a well-formed record into the open batch. It never refuses, so an input may finish the
  // buffer that it has read, and must then consult has_room() before it reads another.
  virtual void deliver(const Record& record) = 0;

  // False while the queue or the disk is full. Stop reading, so that senders feel it.
  virtual bool has_room() const = 0;

  // Calls `resume` once, from a later turn of the loop, when there is room again.
  virtual void when_room(std::function<void()> resume) = 0;

  // Calls `done` once, from a later turn of the loop, when all delivered so far is sealed and on disk.
  // Callbacks run in the order given. Those still waiting at shutdown are dropped.
  virtual void when_durable(std::function<void()> done) = 0;

  // Likewise, with the numbers of the last `count` records. They must have been delivered in this turn.
  virtual void when_numbered(std::size_t count, std::function<void(const Seqs&)> done) = 0;

  // Calls `done`, from a later turn, with a proof of each of these sealed records.
  virtual void prove(Seqs seqs, std::function<void(const Proofs&)> done) = 0;

  // Seals the open batch as soon as the sealer is free, without waiting for batch.max_delay.
  virtual void hurry() = 0;

  // Messages that were lost, and connections that were turned away. Both are totalled by `cause`, a
  // short phrase from a fixed set, and sealed in an event at a limited rate.
  virtual void count_dropped(std::string_view cause, std::uint64_t messages) = 0;
  virtual void count_refused(std::string_view cause) = 0;

  // Seals an event of the daemon's own. `kind` becomes its msgid, such as "journal-gap".
  virtual void report(std::string_view kind, std::string text) = 0;

  // An input's place in its source, committed with the record that is delivered next.
  virtual void set_bookmark(std::string_view name, std::string_view place) = 0;
  virtual std::optional<std::string> bookmark(std::string_view name) const = 0;
};

}  // namespace ratchetlog
