#pragma once

#include <cstdlib>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "daemon/pipeline/record_sink.hpp"

namespace ratchetlog::test {

// An inbox whose room and disk are in the test's hands.
struct RecordingSink : RecordSink {
  struct Received {
    std::string raw;
    std::string peer;
    Transport transport;
    std::uint64_t full_length;
  };

  std::vector<Received> records;
  std::map<std::string, std::uint64_t> dropped, refused;
  std::vector<std::string> reports;
  std::size_t room = SIZE_MAX;  // In records.
  int hurried = 0;
  std::vector<std::function<void()>> awaiting_room, awaiting_disk;

  std::vector<std::string> raws() const {
    std::vector<std::string> all;
    all.reserve(records.size());
    for (const Received& record : records) all.push_back(record.raw);
    return all;
  }
  void make_room(std::size_t total) {
    room = total;
    for (const auto& resume : std::exchange(awaiting_room, {})) resume();
  }
  void commit() {
    for (const auto& done : std::exchange(awaiting_disk, {})) done();
  }

  Micros now() const override { return 1'790'000'000 * kSecond; }
  void deliver(const Record& record) override {
    if (!record.well_formed()) std::abort();
    records.push_back(
        {std::string(record.raw), std::string(record.peer), record.transport, record.full_length});
  }
  bool has_room() const override { return records.size() < room; }
  void when_room(std::function<void()> resume) override { awaiting_room.push_back(std::move(resume)); }
  void when_durable(std::function<void()> done) override { awaiting_disk.push_back(std::move(done)); }
  void when_numbered(std::size_t count, std::function<void(const Seqs&)> done) override {
    Seqs seqs(count);
    std::iota(seqs.begin(), seqs.end(), records.size() - count);
    when_durable([seqs, done] { done(seqs); });
  }
  void prove(Seqs /*seqs*/, std::function<void(const Proofs&)> done) override {
    when_durable([done] { done({.error = "there is no store"}); });
  }
  void hurry() override { ++hurried; }
  void count_dropped(std::string_view cause, std::uint64_t count) override {
    dropped[std::string(cause)] += count;
  }
  void count_refused(std::string_view cause) override { ++refused[std::string(cause)]; }
  void report(std::string_view /*kind*/, std::string text) override { reports.push_back(std::move(text)); }
  void set_bookmark(std::string_view /*name*/, std::string_view /*place*/) override {}
  std::optional<std::string> bookmark(std::string_view /*name*/) const override { return std::nullopt; }
};

}  // namespace ratchetlog::test
