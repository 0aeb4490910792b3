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

// Added to a record's priority. Its header's first dot was followed by the microseconds of its event time,
// which are random, and are stored anyway.
constexpr std::uint64_t kOmitsFraction = 256;
constexpr std::size_t kFractionDigits = 6;

std::uint8_t* put_fraction(std::uint8_t* to, Micros time) {
  const auto fraction = static_cast<std::uint32_t>(static_cast<std::uint64_t>(time) % kSecond);
  for (const std::uint32_t pair : {fraction / 10000, fraction / 100 % 100, fraction % 100}) {
    *to++ = static_cast<std::uint8_t>('0' + pair / 10);
    *to++ = static_cast<std::uint8_t>('0' + pair % 10);
  }
  return to;
}

// 0 if the header does not spell the fraction out.
std::size_t place_of_fraction(std::string_view header, std::optional<Micros> event_time) {
  const std::size_t place = header.find('.') + 1;
  std::array<std::uint8_t, kFractionDigits> digits{};
  put_fraction(digits.data(), event_time.value_or(0));
  return event_time && header.substr(place).starts_with(text_of(digits)) ? place : 0;
}

// A stream of a frame. Most of its numbers have one byte, for which this is much quicker than a ByteReader.
class StreamReader {
 public:
  StreamReader() = default;
  explicit StreamReader(Bytes bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  [[gnu::always_inline]] std::uint64_t varint() {
    if (next_ != end_ && *next_ < 0x80) [[likely]]
      return *next_++;
    // Two bytes, of which the second is not zero: only the shortest spelling counts.
    if (left() < 2 || next_[1] == 0 || next_[1] >= 0x80) return long_varint();
    next_ += 2;
    return (next_[-2] & 0x7fU) | std::uint64_t{next_[-1]} << 7;
  }

  std::string_view take(std::uint64_t size) {
    if (size > left()) return fail();
    return text_of({std::exchange(next_, next_ + size), static_cast<std::size_t>(size)});
  }

  // Text ends at a newline, which compresses better than a length. So many newlines are its own.
  std::string_view take_lines(std::uint64_t own) {
    const std::string_view rest = text_of({next_, left()});
    std::size_t end = rest.find('\n');
    for (; own > 0 && end != std::string_view::npos; --own) end = rest.find('\n', end + 1);
    if (end == std::string_view::npos) return fail();
    next_ += end + 1;
    return {rest.data(), end};
  }

  std::size_t left() const { return static_cast<std::size_t>(end_ - next_); }
  [[nodiscard]] bool finished() const { return !has_failed_ && next_ == end_; }

 private:
  [[gnu::noinline]] std::uint64_t long_varint() {
    ByteReader in({next_, left()});
    const std::uint64_t value = in.varint();
    next_ = end_ - in.rest().size();
    has_failed_ = has_failed_ || in.failed();
    return value;
  }

  std::string_view fail() {
    has_failed_ = true;
    next_ = end_;
    return {};
  }

  const std::uint8_t* next_ = nullptr;
  const std::uint8_t* end_ = nullptr;
  bool has_failed_ = false;
};

// Reads the streams side by side, a record at a time.
class RecordParser {
 public:
  explicit RecordParser(ByteReader in) {
    const std::array streams{&arrivals_, &events_, &numbers_, &labels_, &headers_, &bodies_};
    std::array<std::uint64_t, streams.size()> sizes{};
    for (std::uint64_t& size : sizes) size = in.varint();
    for (std::size_t index = 0; index < streams.size(); ++index)
      *streams[index] = StreamReader(in.bytes(sizes[index]));
    fits_ = in.finished();
  }

  std::size_t most_text(std::size_t records) const {
    return labels_.left() + headers_.left() + bodies_.left() + records * kFractionDigits;
  }

  // Copies the record's strings to `text`, and moves that past them.
  [[nodiscard]] bool read(Record& record, std::uint8_t*& text) {
    const auto keep = [&](std::string_view part) {
      return text_of({std::exchange(text, put_bytes(text, bytes_of(part))), part.size()});
    };
    const std::uint64_t opening = at_most(2 * kOmitsFraction - 1, headers_.varint());
    const bool omits_fraction = opening >= kOmitsFraction;
    if (const std::uint64_t priority = opening % kOmitsFraction; priority > 0)
      record.priority = static_cast<std::uint8_t>(priority - 1);

    record.received_at = received_at_ = take_step(received_at_, arrivals_.varint());
    const std::uint64_t kind = at_most(0xff, numbers_.varint());
    record.transport = static_cast<Transport>(kind / 2);
    Micros& event_time = event_times_[omits_fraction ? 1 : 0];
    if (kind % 2 == 1) record.event_time = event_time = take_step(event_time, events_.varint());
    record.full_length = numbers_.varint();
    if (const std::uint64_t size = numbers_.varint(); size > 0) peer_ = keep(labels_.take(size - 1));
    record.peer = peer_;
    if (const std::uint64_t size = numbers_.varint(); size > 0) record.sd = keep(labels_.take(size));

    const std::uint8_t* const raw = text;
    std::string_view header = headers_.take_lines(numbers_.varint());
    if (omits_fraction) {
      const std::size_t place = header.find('.') + 1;
      if (place == 0 || !record.event_time) return false;
      keep(header.substr(0, place));
      text = put_fraction(text, event_time);
      header.remove_prefix(place);
    }
    keep(header);
    record.message.start = static_cast<std::uint32_t>(text - raw);
    const std::string_view body = keep(bodies_.take_lines(numbers_.varint()));
    record.raw = text_of({raw, static_cast<std::size_t>(text - raw)});
    record.message.length = static_cast<std::uint32_t>(body.size() - at_most(body.size(), numbers_.varint()));
    read_name(record.host, record.message.start);
    read_name(record.app, record.message.start);
    read_name(record.procid, record.message.start);
    read_name(record.msgid, record.message.start);
    return fits_ && record.well_formed();
  }

  [[nodiscard]] bool finished() const {
    return fits_ && std::ranges::all_of(std::array{arrivals_, events_, numbers_, labels_, headers_, bodies_},
                                        &StreamReader::finished);
  }

 private:
  std::uint64_t at_most(std::uint64_t most, std::uint64_t value) {
    if (value > most) fits_ = false;
    return value;
  }

  [[gnu::always_inline]] void read_name(Slice& name, std::uint32_t message_start) {
    name.length = static_cast<std::uint32_t>(at_most(Record::kMaxName, headers_.varint()));
    if (name.empty()) return;
    const auto start = static_cast<std::uint64_t>(take_step(message_start, headers_.varint()));
    name.start = static_cast<std::uint32_t>(at_most(Record::kMaxRaw, start));
  }

  StreamReader arrivals_;
  StreamReader events_;
  StreamReader numbers_;
  StreamReader labels_;
  StreamReader headers_;
  StreamReader bodies_;
  Micros received_at_ = 0;
  std::array<Micros, 2> event_times_{};
  std::string_view peer_;
  bool fits_ = false;
};

}  // namespace

void RecordFrameWriter::add(const Record& record) {
  ++count_;
  arrivals_.varint(step_between(std::exchange(received_at_, record.received_at), record.received_at));
  const std::string_view header = record.raw.substr(0, record.message.start);
  const std::string_view body = record.raw.substr(record.message.start);
  const std::size_t fraction = place_of_fraction(header, record.event_time);
  if (record.event_time) {
    Micros& last = event_times_[fraction > 0 ? 1 : 0];
    events_.varint(step_between(std::exchange(last, *record.event_time), *record.event_time));
  }

  const bool is_new_peer = record.peer != peer_;
  numbers_.varint(2 * static_cast<std::uint64_t>(record.transport) + (record.event_time ? 1 : 0));
  numbers_.varint(record.full_length)
      .varint(is_new_peer ? record.peer.size() + 1 : 0)
      .varint(record.sd.size());
  numbers_.varint(newlines_in(header)).varint(newlines_in(body)).varint(body.size() - record.message.length);
  if (is_new_peer) labels_.bytes(bytes_of(peer_ = record.peer));
  labels_.bytes(bytes_of(record.sd));

  headers_.varint((record.priority ? *record.priority + 1U : 0) + (fraction > 0 ? kOmitsFraction : 0));
  headers_.bytes(bytes_of(header.substr(0, fraction)));
  headers_.bytes(bytes_of(header.substr(fraction > 0 ? fraction + kFractionDigits : 0))).integer('\n');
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
  RecordFrame frame{.text = std::make_unique_for_overwrite<std::uint8_t[]>(parser.most_text(count)),
                    .memory = parser.most_text(count) + count * sizeof(Record)};
  frame.records.reserve(count);
  for (std::uint8_t* text = frame.text.get(); frame.records.size() < count;) {
    if (!parser.read(frame.records.emplace_back(), text)) return std::nullopt;
  }
  return parser.finished() ? std::optional(std::move(frame)) : std::nullopt;
}

}  // namespace ratchetlog::segment
