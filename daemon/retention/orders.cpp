#include "daemon/retention/orders.hpp"

#include "daemon/retention/pruner.hpp"
#include "daemon/seal/host.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/log/format/events.hpp"
#include "schema/store/removal.hpp"
#include "schema/store/segment/redact.hpp"
#include "schema/store/store_files.hpp"

namespace ratchetlog {
namespace {

void finish_redaction(StoreWriter& store, const Redaction& order) {
  if (!clear_traces(store, order.seq)) {
    throw Error(
        "record {} is redacted, but a reader of the store keeps its text in the files; run this again",
        order.seq);
  }
}

Redaction permitted_order(const Folder& folder, const std::string& in_base64) {
  auto order = Redaction::decode(from_base64(in_base64).value_or(Buffer()));
  if (!order) throw Error("the redaction order is damaged");
  if (const auto reason = legal_hold_of(folder)) throw Error("a legal hold is in force: {}", *reason);
  return *std::move(order);
}

}  // namespace

std::string RedactionResult::text() const {
  return fmt::format("record {} {}", seq, is_new ? "is redacted" : "was redacted already");
}

std::optional<std::string> legal_hold_of(const Folder& folder) {
  std::error_code absent;
  if (!std::filesystem::exists(legal_hold_file(folder), absent)) return std::nullopt;
  try {
    const std::vector<std::string> lines = tidy_lines(read_small_file(legal_hold_file(folder), 1 << 16));
    return lines.empty() ? "no reason is given" : lines.front();
  } catch (const Error& error) {
    return error.what();
  }
}

std::optional<std::string> place_legal_hold(Pacer& pacer, const Folder& folder, Host& host,
                                            const std::string& reason) {
  std::optional<std::string> earlier = legal_hold_of(folder);
  pacer.write([&] { host.write_whole(legal_hold_file(folder), reason + "\n", kGroupMayRead); });
  pacer.sealer().note({"hold-placed", "legal hold placed: " + reason});
  pacer.do_what_is_due();
  return earlier;
}

std::optional<std::string> release_legal_hold(Pacer& pacer, const Folder& folder, Host& host) {
  std::optional<std::string> reason = legal_hold_of(folder);
  if (!reason) return std::nullopt;
  pacer.sealer().note({"hold-released", "legal hold released: " + *reason});
  pacer.do_what_is_due();
  std::filesystem::remove(legal_hold_file(folder));
  host.sync(folder.path);
  return reason;
}

RedactionResult carry_out_redaction(Pacer& pacer, const Folder& folder, const std::string& order) {
  const Redaction decoded = permitted_order(folder, order);
  Sealer& sealer = pacer.sealer();
  bool is_new = false;
  pacer.write([&] { is_new = redact(sealer.store(), decoded, sealer.signer().public_key()); });
  if (is_new)
    sealer.note(
        {std::string(kRedactedEvent), fmt::format("redacted record {}: {}", decoded.seq, decoded.reason)});
  pacer.do_what_is_due();
  pacer.space().write_and_checkpoint([&] { finish_redaction(sealer.store(), decoded); });
  return {decoded.seq, is_new};
}

void permit_redaction_of_copy(Pacer& pacer, const Folder& folder, const std::string& argument) {
  const std::size_t space = std::min(argument.find(' '), argument.size());
  const Redaction order = permitted_order(folder, argument.substr(0, space));
  const std::string event =
      fmt::format("redacted record {} in{}: {}", order.seq, argument.substr(space), order.reason);
  pacer.seal_now(std::array{Event{std::string(kRedactedEvent), event}}, {});
}

RedactionResult redact_in_copy(const std::filesystem::path& store, const Redaction& order,
                               const PublicKeyFile& key, const std::function<void()>& ask_permission) {
  if (std::filesystem::exists(tail_file_of(store)))
    throw Error("{}: is a daemon's own store; use --dir", store.string());
  if (SegmentBytes::in_file(store).have_title())
    return {order.seq, redact_segment_file(store, order, key, ask_permission)};
  StoreWriter writer(store, nullptr, Journal::kAsItIs);
  const bool is_new = redact(writer, order, key, ask_permission);
  finish_redaction(writer, order);
  return {order.seq, is_new};
}

}  // namespace ratchetlog
