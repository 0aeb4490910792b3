#include "daemon/output/follow/follower.hpp"

#include "schema/base/codecs.hpp"
#include "schema/base/file_io.hpp"

namespace ratchetlog::output {
namespace {

std::filesystem::path cursor_file_of(const Folder& folder, const Destination::Description& about) {
  return folder.path / (about.key + "-shipped");
}

Cursor cursor_at(std::int64_t next, LogQueries& store) {
  const std::optional<SealRow> previous = store.seal(next - 1);
  return {next, previous ? previous->seal.tail : Digest{}};
}

SendingThread::Marks marks_at(const std::filesystem::path& file, const Cursor& cursor) {
  const auto marks = std::make_shared<AmendmentMarks>();
  if (cursor.next > 0) *marks = AmendmentMarks::load(file);
  marks->forget_from(cursor.next);
  return marks;
}

std::unique_ptr<Destination> attached(std::unique_ptr<Destination> destination, const FollowedStore& store,
                                      const FollowerNeeds& needs) {
  if (std::optional<Event> event = destination->attach(store)) needs.seal_event(std::move(*event));
  return destination;
}

}  // namespace

Follower::Start Follower::Start::of(const Folder& folder, const Destination::Description& about,
                                    Sealer& sealer) {
  const std::filesystem::path file = cursor_file_of(folder, about);
  const std::int64_t seals = sealer.head().next.number;
  if (about.forwarding && about.forwarding->starts_now && !std::filesystem::exists(file)) {
    // Synced, as without the file the next start would pass over all that came between.
    cursor_at(seals, sealer.store().queries()).save(file, about.target);
    sync_path(file);
    sync_path(folder.path);
  }
  return {Cursor::load(file, about.target, sealer), seals, sealer.signer().public_key().name};
}

Follower::Follower(const FollowerNeeds& needs, std::unique_ptr<Destination>&& destination, const Start& start)
    : about_(destination->description()),
      store_{needs.folder.store(), needs.host.sqlite_vfs(), start.seals, start.log_name},
      cursor_file_(cursor_file_of(needs.folder, about_)),
      marks_file_(needs.folder.path / (about_.key + "-amended")),
      clock_(needs.host),
      holds_(needs.holds),
      last_error_(
          {about_.key, about_.has_own_fields ? about_.label : about_.target, "output", about_.error_event},
          needs.host, needs.seal_event),
      cursor_(start.cursor),
      marks_(marks_at(marks_file_, cursor_)),
      sealed_(start.seals),
      thread_(store_.file, store_.vfs, attached(std::move(destination), store_, needs), cursor_, marks_,
              progressed_),
      watch_(needs.loop, progressed_.descriptor(), [this] { take_progress(); }),
      next_save_(needs.loop, [this] { save_cursor(); }) {
  holds_[about_.key] = {cursor_.next, about_.max_hold};
}

void Follower::save_cursor() {
  try {
    if (about_.takes_amendments && marks_ != saved_marks_) marks_->save(marks_file_);
    saved_marks_ = marks_;
    cursor_.save(cursor_file_, about_.target);
  } catch (const Error&) {
    // On a full disk, which the sealer reports. The next start sends some seals again.
  }
}

void Follower::move_to(const Cursor& cursor) {
  if (std::exchange(cursor_, cursor) == cursor) return;
  holds_[about_.key].first_seal = cursor.next;
  if (!next_save_.running()) next_save_.start(kSecond);
}

void Follower::take_progress() {
  progressed_.clear();
  SendingThread::Progress progress = thread_.take_progress();
  move_to(progress.cursor);
  is_failing_ = progress.is_failing;
  if (std::exchange(marks_, progress.marks) != progress.marks && !next_save_.running())
    next_save_.start(kSecond);
  if (progress.error) last_error_.note(std::move(*progress.error));
}

Outcome Follower::send_again(const std::string& from) {
  const std::optional<std::int64_t> first = parse_count(from);
  if (!first || *first > cursor_.next)
    return {false,
            fmt::format("--from: give a seal's number up to {}, which is where shipping is", cursor_.next)};
  Cursor cursor{*first};
  try {
    ReadOnlyStore store(store_.file, store_.vfs);
    cursor = cursor_at(*first, store.queries);
  } catch (const Error&) {
    // Without its `tail`, a restart before the first confirmation goes back further.
  }
  thread_.rewind(cursor);
  move_to(cursor);
  save_cursor();
  return {true, fmt::format("shipping again from seal {} of {} to {} {}", *first, sealed_, about_.target_kind,
                            about_.target)};
}

void Follower::follow(std::int64_t seals) {
  sealed_ = seals;
  thread_.send_before(seals);
}

// The age of the oldest seal that is not confirmed.
Micros Follower::time_behind() const {
  if (cursor_.next >= sealed_) return 0;
  try {
    const std::optional<SealRow> oldest =
        ReadOnlyStore(store_.file, store_.vfs).queries.oldest_seal(cursor_.next);
    return oldest && oldest->sound ? std::max<Micros>(clock_.wall() - oldest->seal.sealed_at, 0) : 0;
  } catch (const Error&) {
    return 0;  // The sending thread reports a store that cannot be read.
  }
}

void Follower::describe(std::vector<StatusField>& fields) const {
  const std::int64_t waiting = std::max<std::int64_t>(sealed_ - cursor_.next, 0);
  const std::int64_t seconds = time_behind() / kSecond;
  const std::string name = about_.has_own_fields ? about_.key + ":" + about_.target : about_.target;
  const std::string line = fmt::format("{} seals shipped to {}, {} waiting{}", cursor_.next, about_.target,
                                       waiting, seconds > 0 ? fmt::format(", {} s behind", seconds) : "");
  std::vector<StatusField> errors;
  last_error_.describe(errors);
  if (about_.has_own_fields) {
    fields.push_back({about_.key + "_output_shipped", about_.label + " out", cursor_.next});
    fields.push_back({about_.key + "_output_waiting", "Seals not yet shipped", waiting});
    for (const StatusField& error : errors) fields.push_back({error.name, error.label, error.value});
  }
  fields.push_back({"seals_shipped", about_.label + " out", cursor_.next, line, name});
  fields.push_back({"seals_behind", "", waiting, "", name});
  fields.push_back({"behind_seconds", "", seconds, "", name});
  fields.push_back({"failing", "", is_failing_, "", name});
  if (about_.forwarding) {
    const std::int64_t refused = *about_.forwarding->refused_records;
    fields.push_back({"records_refused", about_.label + " refused", refused,
                      refused > 0 ? fmt::format("{} records, by {}", refused, about_.target) : "", name});
  }
  fields.push_back({"error", about_.label + " error", errors.at(0).value, errors.at(0).text, name});
  fields.push_back({"error_at", "", errors.at(1).value, "", name});
}

void Follower::finish(std::int64_t seals) {
  follow(seals);
  thread_.finish(3 * kSecond);
  const SendingThread::Progress last = thread_.take_progress();
  cursor_ = last.cursor;
  marks_ = last.marks;
  save_cursor();
  if (seals > cursor_.next) {
    fmt::print(stderr, "ratchetlogd: {} seals have not reached {}, and wait for the next start\n",
               seals - cursor_.next, about_.has_own_fields ? about_.label : about_.target);
  }
}

}  // namespace ratchetlog::output
