// A real log and a mirror's core, with the test handing over whole parcels and addenda.
#pragma once

#include "daemon/mirror/mirror.hpp"
#include "schema/base/folder_listing.hpp"
#include "schema/wire/parcel_reader.hpp"
#include "schema/wire/piece.hpp"
#include "tests/rig/test_log.hpp"

namespace ratchetlog::test {

// The mirror's own clock, which starts out right.
struct MirrorClock final : Clock {
  explicit MirrorClock(const Clock& truth) : truth(truth) {}
  Micros wall() const override { return truth.since_boot() + offset; }
  Micros since_boot() const override { return truth.since_boot(); }

  const Clock& truth;
  Micros offset = truth.wall() - truth.since_boot();
};

class DirectFeed final : public mirror::Feed {
 public:
  explicit DirectFeed(TestLog& log) : clock(log.host), log_(log) {
    std::filesystem::create_directory(options.keys);
    std::filesystem::copy_file(log.folder.public_key(), options.keys / "host.key");
    restart();
  }

  void restart() { core.emplace(options, log_.registry, clock, *this); }

  static wire::ParcelReader reader_of(TestLog& log) { return {log.folder.store(), log.host.sqlite_vfs()}; }

  void add(const wire::Parcel& parcel) {
    mirror::Arrival arrival{.piece = wire::cut_into_pieces(parcel, SIZE_MAX).front()};
    if (core->authenticate(arrival, parcel.seal(), parcel.batch.row.signature) ==
        mirror::Mirror::Authentication::kAuthentic)
      core->add(std::move(arrival), parcel.pack_contents());
  }

  void ship(TestLog& log, std::int64_t from, std::int64_t end = kMaxOrdinal) {
    wire::ParcelReader reader = reader_of(log);
    for (auto parcel = reader.first_from(from); parcel && parcel->seal().number < end;
         parcel = reader.first_from(parcel->seal().number + 1)) {
      add(*parcel);
    }
    core->flush();
    core->update_alarms();
  }

  // What the mirror lacks.
  void ship() { ship(log_, watched().status ? watched().status->seals : 0); }

  void send(const wire::Addendum& addendum, bool is_from_host = true) {
    core->add(wire::Addendum::decode(addendum.encode()).value(), is_from_host);
    core->flush();
  }

  const mirror::WatchedLog& watched() const { return core->logs().begin()->second; }
  std::filesystem::path store() const { return options.out / (watched().file_stem + ".db"); }
  std::int64_t refused(mirror::Refusal why) const {
    return core->counts().refused.at(static_cast<std::size_t>(why));
  }

  // For all of the mirror's folder.
  Request request() const {
    Request request = log_.request();
    const std::set<std::filesystem::path> files = stores_and_segments_below(options.out);
    request.stores.assign(files.begin(), files.end());
    for (const auto& file : std::filesystem::directory_iterator(options.keys))
      request.keys.push_back(log_.load_key(file));
    request.partial = request.is_up_to_date = true;
    return request;
  }
  Checked check() const { return log_.check(request()); }

  std::optional<mirror::Coverage> coverage_of(const Digest& /*log*/) const override {
    return mirror::Coverage();
  }
  void note_unwritten(const Digest& /*log*/, const mirror::Arrival& /*arrival*/) override { ++unwritten; }
  void note_refused_addendum(const wire::Addendum& /*addendum*/) override { ++refused_addenda; }
  bool has_unwritten(const Digest& /*log*/) const override { return unwritten > 0; }
  void bring_again(const Digest& /*log*/) override { unwritten = 0; }

  ScratchFolder scratch;
  MirrorClock clock;
  std::string said;
  int unwritten = 0;
  int refused_addenda = 0;
  mirror::Mirror::Options options{.keys = scratch / "keys",
                                  .out = scratch / "out",
                                  .thresholds = {.looks_once = true},
                                  .warn = [this](const std::string& line) { said += line + "\n"; }};
  std::optional<mirror::Mirror> core;

 private:
  TestLog& log_;
};

}  // namespace ratchetlog::test
