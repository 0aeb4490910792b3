#include "daemon/output/follow/follower.hpp"

#include "schema/base/codecs.hpp"

namespace ratchetlog::output {

Follower::Follower(const FollowerNeeds& needs, std::unique_ptr<Destination> destination, Sealer& sealer)
    : about_(destination->description()),
      cursor_file_(needs.folder.path / (about_.key + "-shipped")),
      holds_(needs.holds),
      last_error_({about_.key, about_.label, "output", about_.error_event}, needs.host, needs.seal_event),
      cursor_(Cursor::load(cursor_file_, about_.target, sealer)),
      sealed_(sealer.head().next.number),
      thread_(needs.folder.store(), needs.host.sqlite_vfs(), std::move(destination), cursor_, progressed_),
      watch_(needs.loop, progressed_.descriptor(), [this] { take_progress(); }),
      next_save_(needs.loop, [this] { save_cursor(); }) {
  holds_[about_.key] = {cursor_.next, about_.max_hold};
}

void Follower::save_cursor() {
  try {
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
  if (progress.error) last_error_.note(std::move(*progress.error));
}

Outcome Follower::send_again(const std::string& from) {
  const std::optional<std::int64_t> first = parse_count(from);
  if (!first || *first > cursor_.next)
    return {false,
            fmt::format("--from: give a seal's number up to {}, which is where shipping is", cursor_.next)};
  // Its `tail` is not known, so a restart before the first confirmation goes back further.
  thread_.rewind({*first});
  move_to({*first});
  save_cursor();
  return {true, fmt::format("shipping again from seal {} of {} to {} {}", *first, sealed_, about_.target_kind,
                            about_.target)};
}

void Follower::follow(std::int64_t seals) {
  sealed_ = seals;
  thread_.send_before(seals);
}

void Follower::describe(std::vector<StatusField>& fields) const {
  const std::int64_t waiting = std::max<std::int64_t>(sealed_ - cursor_.next, 0);
  fields.push_back({about_.key + "_output_shipped", about_.label + " out", cursor_.next,
                    fmt::format("{} seals shipped to {}, {} waiting", cursor_.next, about_.target, waiting)});
  fields.push_back({about_.key + "_output_waiting", "Seals not yet shipped", waiting});
  last_error_.describe(fields);
}

void Follower::finish(std::int64_t seals) {
  follow(seals);
  thread_.finish(3 * kSecond);
  cursor_ = thread_.take_progress().cursor;
  save_cursor();
  if (seals > cursor_.next) {
    fmt::print(stderr, "ratchetlogd: {} seals have not reached {}, and wait for the next start\n",
               seals - cursor_.next, about_.label);
  }
}

}  // namespace ratchetlog::output
