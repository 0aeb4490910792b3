#include "schema/proof/bundle.hpp"

#include "schema/base/armour.hpp"
#include "schema/base/error.hpp"
#include "schema/log/format/leaf.hpp"

namespace ratchetlog {
namespace {

constexpr std::string_view kBundleKind = "bundle";

template <typename Item, typename Write>
void write_list(ByteWriter& out, const std::vector<Item>& items, Write write) {
  out.integer(static_cast<std::uint32_t>(items.size()));
  for (const Item& item : items) write(item);
}

void write_log(ByteWriter& out, const Bundle::Log& log) {
  write_list(out, log.successors,
             [&](const KeyRow& key) { out.counted(bytes_of(key.file.text())).counted(key.handover); });
  write_list(out, log.batches, [&](const Bundle::Batch& batch) {
    out.counted(batch.seal.body()).counted(batch.signature);
    write_list(out, batch.members, [&](const Bundle::Member& member) {
      out.counted(member.nodes_before).integer(member.seq).bytes(member.salt).counted(member.record);
    });
    out.counted(batch.nodes_after);
  });
  write_list(out, log.attested, [&](const Bundle::Attested& each) {
    out.counted(each.seal.body())
        .counted(each.signature)
        .counted(each.bookmarks)
        .counted(bytes_of(each.lines));
    out.integer(each.first_batch);
    write_list(out, each.nodes_before, [&](const Buffer& nodes) { out.counted(nodes); });
    out.counted(each.nodes_after);
  });
}

// Its calls throw Error at the first thing that is wrong.
class BundleReader {
 public:
  explicit BundleReader(Bytes encoded) : in_(encoded) {}

  Bundle bundle() {
    Bundle read{.note = std::string(text_of(in_.counted())), .logs = list([&] { return log(); })};
    require(read.note.size() <= Bundle::kMaxNote && !read.logs.empty() && in_.finished());
    return read;
  }

 private:
  void require(bool holds) const {
    if (!holds || in_.failed()) throw Error("damaged");
  }

  template <typename Read>
  std::vector<std::invoke_result_t<Read>> list(Read read) {
    const auto count = in_.integer<std::uint32_t>();
    require(count <= Bundle::kMaxRecords);
    std::vector<std::invoke_result_t<Read>> items;
    while (items.size() < count) {
      items.push_back(read());
      require(true);
    }
    return items;
  }

  Buffer counted() { return to_buffer(in_.counted()); }

  Seal seal() {
    std::optional<Seal> read = Seal::from_body(in_.counted());
    if (!read) throw Error("damaged");
    return std::move(*read);
  }

  Bundle::Log log() {
    Bundle::Log read{.successors = list([&] {
                       return KeyRow{PublicKeyFile::parse(text_of(in_.counted())), counted()};
                     }),
                     .batches = list([&] { return batch(); }),
                     .attested = list([&] { return attested(); })};
    require(!read.batches.empty());
    return read;
  }

  Bundle::Batch batch() {
    Bundle::Batch read{seal(), counted(), list([&] { return member(); }), counted()};
    require(!read.members.empty());
    return read;
  }

  Bundle::Member member() {
    Bundle::Member read{counted(), in_.integer<std::int64_t>(), to_buffer(in_.bytes(LeafHasher::kSaltSize)),
                        counted()};
    // A compressed block could unpack to far more, and a browser cannot unpack it.
    require(++records_ <= Bundle::kMaxRecords && !read.record.empty() && read.record.front() == 0);
    return read;
  }

  Bundle::Attested attested() {
    return {seal(),
            counted(),
            counted(),
            std::string(text_of(in_.counted())),
            in_.integer<std::uint32_t>(),
            list([&] { return counted(); }),
            counted()};
  }

  ByteReader in_;
  std::size_t records_ = 0;
};

}  // namespace

Buffer Bundle::encode() const {
  ByteWriter out;
  write_list(out.counted(bytes_of(note)), logs, [&](const Log& log) { write_log(out, log); });
  return out.take();
}

std::optional<Bundle> Bundle::decode(Bytes encoded) {
  try {
    Bundle bundle = BundleReader(encoded).bundle();
    return std::ranges::equal(bundle.encode(), encoded) ? std::optional(std::move(bundle)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string Bundle::text() const {
  const Buffer content = encode();
  if (content.size() > kMaxContent)
    throw Error("a bundle holds at most {} MiB; choose fewer records", kMaxContent >> 20);
  return armoured(kBundleKind, content);
}

bool Bundle::is_in(std::string_view text) {
  return read_armoured(kBundleKind, text, [](Bytes) { return true; }) != Unarmoured::kHasNoTitle;
}

std::optional<Bundle> Bundle::parse(std::string_view text) {
  std::optional<Bundle> bundle;
  read_armoured(kBundleKind, text, [&](Bytes content) { return (bundle = decode(content)).has_value(); });
  return bundle;
}

}  // namespace ratchetlog
