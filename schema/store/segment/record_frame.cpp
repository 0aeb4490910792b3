#include "schema/store/segment/record_frame.hpp"

#include <array>
#include <utility>

#include "schema/log/format/seal.hpp"
#include "schema/log/format/steps.hpp"

namespace ratchetlog::segment {
namespace {

constexpr std::size_t kLeastBytesPerRecord = 15;

std::uint64_t newlines_in(std::string_view text) {
  return static_cast<std::uint64_t>(std::ranges::count(text, '\n'));
}

// Reads the streams side by side, a record at a time.
class RecordParser {
 public:
  explicit RecordParser(ByteReader in) {
    const std::array streams{&arrivals_, &events_, &numbers_, &labels_, &headers_, &bodies_};
    std::array<std::uint64_t, streams.size()> sizes{};
    for (std::uint64_t& size : sizes) size = in.varint();
    for (std::size_t index = 0; index < streams.size(); ++index)
      *streams[index] = ByteReader(in.bytes(sizes[index]));
    fits_ = in.finished();
  }

  std::size_t most_text() const {
    return labels_.rest().size() + headers_.rest().size() + bodies_.rest().size();
  }

  // Copies the record's strings to `text`, and moves that past them.
  [[nodiscard]] bool read(Record& record, std::uint8_t*& text) {
    const auto keep = [&](Bytes bytes) {
      return text_of({std::exchange(text, put_bytes(text, bytes)), bytes.size()});
    };
    record.received_at = received_at_ = take_step(received_at_, arrivals_.varint());
    const std::uint64_t kind = at_most(0xff, numbers_.varint());
    record.transport = static_cast<Transport>(kind / 2);
    if (kind % 2 == 1) record.event_time = event_time_ = take_step(event_time_, events_.varint());
    record.full_length = numbers_.varint();
    if (const std::uint64_t size = numbers_.varint(); size > 0) peer_ = keep(labels_.bytes(size - 1));
    record.peer = peer_;
    record.sd = keep(labels_.bytes(numbers_.varint()));

    if (const std::uint64_t priority = at_most(0xff, headers_.varint()); priority > 0)
      record.priority = static_cast<std::uint8_t>(priority - 1);
    const std::string_view header = keep(read_lines(headers_));
    const std::string_view body = keep(read_lines(bodies_));
    record.raw = {header.data(), header.size() + body.size()};
    const std::uint64_t trim = at_most(body.size(), numbers_.varint());
    record.message = {static_cast<std::uint32_t>(header.size()),
                      static_cast<std::uint32_t>(body.size() - trim)};
    for (Slice* name : {&record.host, &record.app, &record.procid, &record.msgid}) {
      name->length = static_cast<std::uint32_t>(at_most(Record::kMaxName, headers_.varint()));
      if (name->empty()) continue;
      const auto start = static_cast<std::uint64_t>(take_step(record.message.start, headers_.varint()));
      name->start = static_cast<std::uint32_t>(at_most(Record::kMaxRaw, start));
    }
    return fits_ && record.well_formed();
  }

  [[nodiscard]] bool finished() const {
    return fits_ && std::ranges::all_of(std::array{arrivals_, events_, numbers_, labels_, headers_, bodies_},
                                        &ByteReader::finished);
  }

 private:
  std::uint64_t at_most(std::uint64_t most, std::uint64_t value) {
    fits_ = fits_ && value <= most;
    return value;
  }

  // Text ends at a newline, which compresses better than a length. `numbers_` says how many are its own.
  Bytes read_lines(ByteReader& stream) {
    const std::string_view rest = text_of(stream.rest());
    std::size_t end = rest.find('\n');
    for (std::uint64_t own = numbers_.varint(); own > 0 && end != std::string_view::npos; --own)
      end = rest.find('\n', end + 1);
    if (end != std::string_view::npos) return stream.bytes(end + 1).first(end);
    fits_ = false;
    return {};
  }

  ByteReader arrivals_{Bytes()};
  ByteReader events_{Bytes()};
  ByteReader numbers_{Bytes()};
  ByteReader labels_{Bytes()};
  ByteReader headers_{Bytes()};
  ByteReader bodies_{Bytes()};
  Micros received_at_ = 0;
  Micros event_time_ = 0;
  std::string_view peer_;
  bool fits_ = false;
};

}  // namespace

void RecordFrameWriter::add(const Record& record) {
  ++count_;
  arrivals_.varint(step_between(std::exchange(received_at_, record.received_at), record.received_at));
  if (record.event_time)
    events_.varint(step_between(std::exchange(event_time_, *record.event_time), *record.event_time));

  const std::string_view header = record.raw.substr(0, record.message.start);
  const std::string_view body = record.raw.substr(record.message.start);
  const bool is_new_peer = record.peer != peer_;
  numbers_.varint(2 * static_cast<std::uint64_t>(record.transport) + (record.event_time ? 1 : 0));
  numbers_.varint(record.full_length)
      .varint(is_new_peer ? record.peer.size() + 1 : 0)
      .varint(record.sd.size());
  numbers_.varint(newlines_in(header)).varint(newlines_in(body)).varint(body.size() - record.message.length);
  if (is_new_peer) labels_.bytes(bytes_of(peer_ = record.peer));
  labels_.bytes(bytes_of(record.sd));

  headers_.varint(record.priority ? *record.priority + 1U : 0).bytes(bytes_of(header)).integer('\n');
  for (const Slice name : {record.host, record.app, record.procid, record.msgid}) {
    headers_.varint(name.length);
    if (!name.empty()) headers_.varint(step_between(record.message.start, name.start));
  }
  bodies_.bytes(bytes_of(body)).integer('\n');
}

Buffer RecordFrameWriter::pack(int level) const {
  if (count_ == 0) return {};
  std::array parts{Bytes(),        arrivals_.view(), events_.view(), numbers_.view(),
                   labels_.view(), headers_.view(),  bodies_.view()};
  ByteWriter sizes;
  sizes.varint(count_);
  for (const Bytes stream : std::span(parts).subspan(1)) sizes.varint(stream.size());
  parts.front() = sizes.view();
  return pack_frame(parts, level);
}

std::optional<RecordFrame> RecordFrame::parse(Bytes content) {
  ByteReader in(content);
  const std::uint64_t count = in.varint();
  if (count == 0 || count > std::min<std::uint64_t>(Seal::kMaxCount, content.size() / kLeastBytesPerRecord))
    return std::nullopt;
  RecordParser parser(in);
  RecordFrame frame{.text = std::make_unique_for_overwrite<std::uint8_t[]>(parser.most_text()),
                    .memory = parser.most_text() + count * sizeof(Record)};
  frame.records.reserve(count);
  for (std::uint8_t* text = frame.text.get(); frame.records.size() < count;) {
    if (!parser.read(frame.records.emplace_back(), text)) return std::nullopt;
  }
  return parser.finished() ? std::optional(std::move(frame)) : std::nullopt;
}

}  // namespace ratchetlog::segment
