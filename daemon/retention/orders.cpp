#include "daemon/retention/orders.hpp"

#include "daemon/files/whole_file.hpp"
#include "daemon/retention/pruner.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/log/format/events.hpp"
#include "schema/store/removal.hpp"
#include "schema/store/store_files.hpp"

namespace ratchetlog {
namespace {

std::string finish_redaction(StoreWriter& store, const Redaction& order, bool is_new) {
  if (!clear_traces(store, order.seq)) {
    throw Error(
        "record {} is redacted, but a reader of the store keeps its text in the files; run this again",
        order.seq);
  }
  return fmt::format("record {} {}", order.seq, is_new ? "is redacted" : "was redacted already");
}

Redaction permitted_order(const SubsystemContext& context, const std::string& in_base64) {
  auto order = Redaction::decode(from_base64(in_base64).value_or(Buffer()));
  if (!order) throw Error("the redaction order is damaged");
  if (const auto reason = legal_hold_of(context.folder)) throw Error("a legal hold is in force: {}", *reason);
  return *std::move(order);
}

}  // namespace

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

std::string place_legal_hold(Pacer& pacer, const SubsystemContext& context, const std::string& reason) {
  const std::optional<std::string> earlier = legal_hold_of(context.folder);
  pacer.write(
      [&] { replace_whole(context.host, legal_hold_file(context.folder), reason + "\n", kGroupMayRead); });
  pacer.sealer().note({"hold-placed", "legal hold placed: " + reason});
  pacer.do_what_is_due();
  return "nothing will be pruned or redacted until 'ratchetlogctl release'" +
         (earlier ? ", which also ends the hold that this one replaces: " + *earlier : "");
}

std::string release_legal_hold(Pacer& pacer, const SubsystemContext& context, const std::string& /*reason*/) {
  const std::optional<std::string> reason = legal_hold_of(context.folder);
  if (!reason) return "there is no legal hold";
  pacer.sealer().note({"hold-released", "legal hold released: " + *reason});
  pacer.do_what_is_due();
  std::filesystem::remove(legal_hold_file(context.folder));
  context.host.sync(context.folder.path);
  return "released the legal hold: " + *reason;
}

std::string carry_out_redaction(Pacer& pacer, const SubsystemContext& context, const std::string& order) {
  const Redaction decoded = permitted_order(context, order);
  Sealer& sealer = pacer.sealer();
  bool is_new = false;
  pacer.write([&] { is_new = redact(sealer.store(), decoded, sealer.signer().public_key()); });
  if (is_new)
    sealer.note(
        {std::string(kRedactedEvent), fmt::format("redacted record {}: {}", decoded.seq, decoded.reason)});
  pacer.do_what_is_due();
  std::string answer;
  pacer.space().write_and_checkpoint([&] { answer = finish_redaction(sealer.store(), decoded, is_new); });
  return answer;
}

std::string permit_redaction_of_copy(Pacer& pacer, const SubsystemContext& context,
                                     const std::string& argument) {
  const std::size_t space = std::min(argument.find(' '), argument.size());
  const Redaction order = permitted_order(context, argument.substr(0, space));
  const std::string event =
      fmt::format("redacted record {} in{}: {}", order.seq, argument.substr(space), order.reason);
  pacer.seal_now(std::array{Event{std::string(kRedactedEvent), event}}, {});
  return {};
}

std::string redact_in_copy(const std::filesystem::path& store, const Redaction& order,
                           const PublicKeyFile& key, const std::function<void()>& ask_permission) {
  if (std::filesystem::exists(tail_file_of(store)))
    throw Error("{}: is a daemon's own store; use --dir", store.string());
  StoreWriter writer(store, nullptr, Journal::kAsItIs);
  return finish_redaction(writer, order, redact(writer, order, key, ask_permission));
}

}  // namespace ratchetlog
