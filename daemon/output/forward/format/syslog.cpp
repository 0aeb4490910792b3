// RFC 5424. The first element of the structured data is ours, and says where the event is in the log.
// A receiver spends time on every byte, so by default it says little else.
#include <optional>

#include "daemon/output/forward/format/event_format.hpp"
#include "daemon/output/forward/format/sd_writer.hpp"
#include "daemon/output/forward/format/text.hpp"
#include "schema/base/decimal.hpp"

namespace ratchetlog::forward {
namespace {

constexpr std::uint8_t kUserNotice = 13;  // What RFC 3164 has a relay assume.

// rsyslog reads no header past a time that it refuses, and files the event under the host that forwarded it.
Micros time_for_header(const Record& record) {
  constexpr Micros kYear2100 = 4'102'444'800 * kSecond;
  const Micros time = record.event_time.value_or(-1);
  return time >= 0 && time < kYear2100 ? time : record.received_at;
}

class SyslogFormat final : public EventFormat {
 public:
  SyslogFormat(const Settings& settings, const std::string& log_name)
      : max_size_(settings.max_size),
        escapes_newlines_(settings.escapes_newlines),
        has_details_(settings.has_details),
        log_name_(log_name),
        writer_(settings.escapes_newlines) {
    writer_.append_parameter(before_seq_.append(" [").append(kOwnElement), "log", log_name);
    before_seq_ += " seq=\"";
  }

  void append(std::string& out, std::int64_t seq, const Record& record) override {
    const std::size_t limit = out.size() + max_size_;
    append_header(out, record);
    append_own_parameters(out, seq, record);
    const std::size_t own_end = out.size();
    out += ']';
    const bool fields_fit = writer_.append_fields(out, record, limit - out.size());
    const std::size_t fields_end = out.size();
    append_message(out, record);
    if (fields_fit && out.size() <= limit) return;

    // The message matters more, so the fields stay only if they leave it half of the room.
    if (fields_end - own_end > (limit - own_end) / 2) out.erase(own_end + 1, fields_end - own_end - 1);
    out.insert(own_end, " cut=\"true\"");
    out.resize(cut_text(out, limit).size());
  }

 private:
  void append_header(std::string& out, const Record& record) {
    append_decimal(out, "<", record.priority.value_or(kUserNotice));
    event_time_.append(out += ">1 ", time_for_header(record));
    if (constexpr std::string_view kNoFraction = ".000000Z"; out.ends_with(kNoFraction))
      out.replace(out.size() - kNoFraction.size(), kNoFraction.size(), 1, 'Z');
    append_header_field(out += ' ', origin_of(record, log_name_), 255);
    append_header_field(out += ' ', record.text(record.app), 48);
    append_header_field(out += ' ', record.text(record.procid), 128);
    append_header_field(out += ' ', record.text(record.msgid), 32);
  }

  void append_own_parameters(std::string& out, std::int64_t seq, const Record& record) {
    append_decimal(out, before_seq_, static_cast<std::uint64_t>(seq));
    out += '"';
    if (has_details_) {
      received_at_.append(out += " received_at=\"", record.received_at);
      out += '"';
    }
    // Runs of records come from one sender.
    if (record.peer != peer_ || record.transport != transport_) {
      peer_ = record.peer;
      transport_ = record.transport;
      source_text_.clear();
      if (has_details_ || transport_ == Transport::kSelf)
        writer_.append_parameter(source_text_, "transport", name_of(record.transport));
      if (!peer_.empty()) writer_.append_parameter(source_text_, "peer", cut_text(peer_, max_size_ / 12));
    }
    out += source_text_;
    if (record.full_length != 0)
      writer_.append_parameter(out, "full_length", std::to_string(record.full_length));
  }

  void append_message(std::string& out, const Record& record) const {
    if (record.message.empty()) return;
    out += ' ';
    if (escapes_newlines_) return append_on_one_line(out, record.text(record.message));
    out += record.text(record.message);
  }

  const std::size_t max_size_;
  const bool escapes_newlines_;
  const bool has_details_;
  const std::string log_name_;
  SdWriter writer_;
  InstantWriter event_time_;
  InstantWriter received_at_;
  std::string before_seq_;
  std::string peer_;
  std::optional<Transport> transport_;
  std::string source_text_;  // The parameters for those two.
};

}  // namespace

std::unique_ptr<EventFormat> make_syslog_format(const Settings& settings, const std::string& log_name) {
  return std::make_unique<SyslogFormat>(settings, log_name);
}

}  // namespace ratchetlog::forward
