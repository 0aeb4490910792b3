// A real log and a real mirror, with the test in the place of the broker.
#pragma once

#include "daemon/mirror/kafka/topic_feed.hpp"
#include "schema/wire/parcel_reader.hpp"
#include "tests/rig/test_log.hpp"

namespace ratchetlog::test {

using Messages = std::vector<Buffer>;

// What the log's daemon would send for these seals.
inline Messages shipment(TestLog& log, std::int64_t from = 0, std::int64_t end = kMaxOrdinal,
                         std::size_t max_size = 1 << 20) {
  wire::ParcelReader reader(log.folder.store(), log.host.sqlite_vfs());
  Messages messages;
  for (auto parcel = reader.first_from(from); parcel && parcel->seal().number < end;
       parcel = reader.first_from(parcel->seal().number + 1)) {
    for (Buffer& piece : wire::cut_into_pieces(*parcel, max_size)) messages.push_back(std::move(piece));
  }
  return messages;
}

class MirrorBench {
 public:
  explicit MirrorBench(TestLog& log) : log_(log) {
    std::filesystem::create_directory(keys);
    std::filesystem::copy_file(log.folder.public_key(), keys / "host.key");
    restart();
  }

  // The log's home is partition 0.
  void restart() {
    reader.emplace(
        "sealed",
        mirror::Mirror::Options{
            keys, out, {kMinute, kDay}, 64 << 20, [this](const std::string& line) { said += line + "\n"; }},
        log_.registry, log_.host);
    reader->set_homes([](std::string_view) { return 0; });
    for (const std::int32_t partition : {0, 1}) read_[partition] = reader->gain(partition).value_or(0);
  }

  void write(const Messages& messages, std::int32_t partition = 0) {
    topic_[partition].insert(topic_[partition].end(), messages.begin(), messages.end());
  }

  // Asks for the ends, reads at most this many messages of each partition, flushes and reviews.
  void turn(std::int64_t most = kMaxOrdinal) {
    reader->note_ends({{{0, std::ssize(topic_[0])}, {1, std::ssize(topic_[1])}}}, log_.host.wall());
    for (const std::int32_t partition : {0, 1}) {
      const Messages& messages = topic_[partition];
      const std::int64_t end = std::min(read_[partition] + most, std::ssize(messages));
      for (std::int64_t offset = std::exchange(read_[partition], end); offset < end; ++offset)
        reader->take(partition, offset, messages[static_cast<std::size_t>(offset)]);
    }
    reader->flush();
    for (const auto& [partition, offset] : reader->review()) read_[partition] = offset;
  }

  void feed(const Messages& messages, std::int32_t partition = 0) {
    write(messages, partition);
    turn();
  }

  // Such as "fork quiet".
  std::string alarms() const {
    std::string raised;
    for (std::size_t kind = 0; kind < mirror::kAlarmNames.size(); ++kind) {
      if (!watched().alarms.at(kind).empty())
        raised += (raised.empty() ? "" : " ") + std::string(mirror::kAlarmNames.at(kind));
    }
    return raised;
  }

  std::int64_t refused(mirror::Refusal why) const {
    return reader->core().counts().refused.at(static_cast<std::size_t>(why));
  }

  std::filesystem::path store(const std::string& ending = ".db") const {
    return out / (watched().file_stem + ending);
  }

  Checked check(const std::string& ending = ".db") const {
    Request request = log_.request();
    request.stores = {store(ending)};
    request.partial = true;
    for (const auto& file : std::filesystem::directory_iterator(keys))
      request.keys.push_back(log_.load_key(file));
    return log_.check(request);
  }

  ScratchFolder scratch;
  std::filesystem::path keys = scratch / "keys";
  std::filesystem::path out = scratch / "out";
  std::optional<kafka::TopicFeed> reader;
  std::string said;

 private:
  const mirror::WatchedLog& watched() const { return reader->core().logs().begin()->second; }

  TestLog& log_;
  std::map<std::int32_t, Messages> topic_;
  std::map<std::int32_t, std::int64_t> read_;
};

}  // namespace ratchetlog::test
