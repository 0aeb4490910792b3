#include "daemon/input/journal/journal_listener.hpp"

#include "schema/base/error.hpp"

namespace ratchetlog::input {
namespace {

constexpr std::uint64_t kJournalBytesPerRead = 64 << 10;

// What a step counts for if it gives no record, so that a run of those also ends its turn.
constexpr std::uint64_t kJournalBytesPerEmptyStep = 256;

// A journal cannot say how much is unread. A drain gives up on reaching its end after this much.
constexpr std::uint64_t kJournalBacklog = 256 << 20;

}  // namespace

JournalListener::JournalListener(InputContext& context, const ListenerConfig& config)
    : context_(context),
      url_(config.url().substr(0, Record::kMaxPeer)),
      journal_(context, config, url_),
      watch_(context.loop, journal_.descriptor(), [this] { context_.scheduler.wake(*this); }),
      look_again_(context.loop, [this] { context_.scheduler.wake(*this); }) {
  look_again_.start(0);
}

// journald announces what it has written up to 250 ms late.
void JournalListener::catch_up(Sources& sources) {
  journal_.list_files();
  at_end_ = false;
  sources.push_back(shared_from_this());
}

// A journal that is kept in memory will not outlast a shutdown. The sink's room bounds the reading.
void JournalListener::retire() {
  try {
    journal_.list_files();
    for (std::uint64_t read = 0; read < kJournalBacklog && context_.sink.has_room();) {
      read += read_some();
      if (at_end_) return;
    }
  } catch (const Error& error) {
    context_.sink.report("input-error", error.what());
  }
}

std::uint64_t JournalListener::backlog() {
  return !at_end_ || has_input(journal_.descriptor()) ? kJournalBacklog : 0;
}

std::uint64_t JournalListener::read_some() {
  std::uint64_t amount = 0;
  try {
    journal_.take_changes();
    const Micros now = context_.sink.now();
    for (at_end_ = false; !at_end_ && amount < kJournalBytesPerRead;) amount += step(now);
  } catch (const Error& error) {
    throw Error("{}: {}; trying again in a minute", url_, error.what());
  }
  if (!at_end_) context_.scheduler.wake(*this);
  return amount;
}

void JournalListener::fail() {
  journal_.list_files();
  watch_.want_input(false);
  look_again_.start(kMinute);
}

std::uint64_t JournalListener::step(Micros now) {
  entry_.reset(context_.limits.max_message);
  const JournalMerger::Step outcome = journal_.step(entry_);
  at_end_ = outcome == JournalMerger::Step::kEnd;
  if (outcome != JournalMerger::Step::kEntry) return at_end_ ? 0 : kJournalBytesPerEmptyStep;

  Record record = entry_.record();
  record.received_at = now;
  record.peer = url_;
  context_.sink.deliver(record);
  return record.raw.size();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is that of every open function.
std::shared_ptr<Listener> open_journal_listener(ListenerParts parts) {
  return std::make_shared<JournalListener>(parts.context, parts.policy->config());
}

}  // namespace ratchetlog::input
