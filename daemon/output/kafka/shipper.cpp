#include "daemon/output/kafka/shipper.hpp"

#include "daemon/files/note_file.hpp"
#include "schema/base/codecs.hpp"

namespace ratchetlog::kafka {

Shipper::Shipper(const SubsystemContext& context, const ClientSettings& settings, Sealer& sealer)
    : context_(context),
      topic_(context.config.kafka.output_topic),
      place_file_(context.folder.path / "kafka-shipped"),
      last_error_(context, "output"),
      shipped_(load_place(sealer)),
      sealed_(sealer.head().next.number),
      thread_({context.folder.store(), context.host.sqlite_vfs(), topic_,
               context.config.kafka.output_max_message},
              settings, shipped_, bell_),
      watch_(context.loop, bell_.descriptor(), [this] { take_news(); }),
      next_save_(context.loop, [this] { save_place(); }) {
  context_.holds["kafka"] = shipped_.next;
}

// When in doubt it starts at the beginning: mirrors pass over what they have, and see where histories part.
Shipped Shipper::load_place(Sealer& sealer) const {
  const std::vector<std::string> lines = read_note(place_file_);
  if (lines.size() != 3 || lines[0] != topic_) return {};
  const Shipped place{parse_count(lines[1]).value_or(0), digest_from_hex(lines[2]).value_or(Digest{})};
  const std::optional<SealRow> row = sealer.store().queries().oldest_seal(place.next - 1);
  if (!row) return {};
  const bool was_pruned = row->seal.number >= place.next && row->seal.period < sealer.head().pruned_before;
  return was_pruned || row->seal.tail == place.tail ? place : Shipped();
}

void Shipper::save_place() {
  try {
    write_note(place_file_, fmt::format("{}\n{}\n{}\n", topic_, shipped_.next, to_hex(shipped_.tail)));
  } catch (const Error&) {
    // On a full disk, which the sealer reports. The next start ships some seals again.
  }
}

void Shipper::move_to(const Shipped& place) {
  if (std::exchange(shipped_, place) == place) return;
  context_.holds["kafka"] = place.next;
  if (!next_save_.running()) next_save_.start(kSecond);
}

void Shipper::take_news() {
  bell_.answer();
  ShippingThread::News news = thread_.take_news();
  move_to(news.shipped);
  if (news.last_error) last_error_.note(std::move(*news.last_error));
}

bool Shipper::handle(std::string_view verb, const std::string& argument, const Answer& answer) {
  if (verb != "reship") return false;
  const std::optional<std::int64_t> from = parse_count(argument);
  if (!from || *from > shipped_.next) {
    answer({false,
            fmt::format("--from: give a seal's number up to {}, which is where shipping is", shipped_.next)});
    return true;
  }
  // Its `tail` is not known, so a restart before the first confirmation goes back further.
  thread_.go_back({*from});
  move_to({*from});
  save_place();
  answer({true, fmt::format("shipping again from seal {} of {} to topic {}", *from, sealed_, topic_)});
  return true;
}

void Shipper::follow(const SealingProgress& progress) {
  sealed_ = progress.seals;
  thread_.ship_before(sealed_);
}

void Shipper::describe(std::vector<StatusField>& fields) const {
  const std::int64_t waiting = std::max<std::int64_t>(sealed_ - shipped_.next, 0);
  fields.push_back({"kafka_output_shipped", "Kafka out", shipped_.next,
                    fmt::format("{} seals shipped to {}, {} waiting", shipped_.next, topic_, waiting)});
  fields.push_back({"kafka_output_waiting", "Seals not yet shipped", waiting});
  last_error_.describe(fields);
}

void Shipper::finish(Sealer& sealer) {
  thread_.ship_before(sealer.head().next.number);
  thread_.finish(3 * kSecond);
  shipped_ = thread_.take_news().shipped;
  save_place();
  if (const std::int64_t waiting = sealer.head().next.number - shipped_.next; waiting > 0)
    fmt::print(stderr, "ratchetlogd: {} seals have not reached Kafka, and wait for the next start\n",
               waiting);
}

}  // namespace ratchetlog::kafka
