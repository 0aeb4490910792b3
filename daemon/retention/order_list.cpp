#include "daemon/retention/order_list.hpp"

#include "schema/base/armour.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/store/open_source.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kOrderListKind = "redaction list";
constexpr std::size_t kMaxOrderListFile = 32 << 20;

bool decode_order_list(Bytes encoded, std::vector<Redaction>& orders) {
  orders.clear();
  ByteReader in(encoded);
  const auto count = in.integer<std::uint32_t>();
  if (count == 0 || count > OrderList::kMaxOrders) return false;
  while (orders.size() < count) {
    std::optional<Redaction> order = Redaction::decode(in.counted());
    if (!order) return false;
    orders.push_back(std::move(*order));
  }
  return in.finished();
}

}  // namespace

std::string OrderList::text() const {
  ByteWriter out;
  out.integer(static_cast<std::uint32_t>(orders.size()));
  for (const Redaction& order : orders) out.counted(order.encode());
  return armoured(kOrderListKind, out.view());
}

OrderList OrderList::parse(std::string_view text) {
  OrderList list;
  const Unarmoured outcome = read_armoured(
      kOrderListKind, text, [&](Bytes content) { return decode_order_list(content, list.orders); });
  if (outcome == Unarmoured::kHasNoTitle) return {{Redaction::parse(text)}, true};
  if (outcome == Unarmoured::kDamaged) throw Error("the list of redaction orders is damaged");
  return list;
}

OrderList OrderList::load(const std::filesystem::path& file) {
  return parse_small_file(file, kMaxOrderListFile, parse);
}

std::vector<Redaction> orders_for_store(const std::filesystem::path& store, const Digest& log,
                                        std::span<const Redaction> orders) {
  const auto source = open_source(store);
  source->require_tables();
  const auto key = source->read([](LogQueries& queries) { return queries.key_for(0); });
  std::vector<Redaction> held;
  if (key && key->log() != log) return held;
  for (const Redaction& order : orders) {
    const auto holds_it = [&](LogQueries& queries) {
      // That spares unpacking most segments.
      if (queries.layout() == Layout::kSegment &&
          !(queries.first_seq() <= order.seq && order.seq <= queries.last_seq()))
        return false;
      return queries.seal_holding(order.seq).has_value();
    };
    if (source->read(holds_it)) held.push_back(order);
  }
  return held;
}

}  // namespace ratchetlog
