#include "verifier/output/entries.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "schema/base/calendar.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/escape.hpp"
#include "verifier/output/csv.hpp"

namespace ratchetlog {
namespace {

constexpr const char* kRed = "\033[1;31m";
constexpr const char* kYellow = "\033[1;33m";
constexpr const char* kCyan = "\033[36m";
constexpr const char* kOnRed = "\033[1;37;41m";
constexpr const char* kOnYellow = "\033[30;43m";

void append_painted(std::string& out, const char* colour, std::string_view text) {
  if (colour != nullptr) out += colour;
  out += text;
  if (colour != nullptr) out += "\033[0m";
}

// Marks come first on the line, where no sender's text can stand.
void append_marks(std::string& out, const Entry& entry, bool in_colour) {
  const auto mark = [&](std::string_view name, const char* colour) {
    append_painted(out, in_colour ? colour : nullptr, "[" + std::string(name) + "]");
    out += ' ';
  };
  if (entry.trust != Trust::kTrusted)
    mark(name_of(entry.trust), entry.trust == Trust::kSuspect ? kOnYellow : kOnRed);
  if (entry.redacted != nullptr) mark("redacted", kCyan);
  if (entry.redacted == nullptr && entry.record.transport == Transport::kFile) mark("imported", kCyan);
}

// An event has no host. Its place, which never looks empty for a sender, tells the two apart.
std::string host_of_sender(const Record& record) {
  const std::string_view host = record.text(record.host);
  if (host.empty()) return "-";
  const bool starts_visibly = host.front() > ' ' && host.front() <= '~';
  return starts_visibly ? printable(host) : '"' + printable(host) + '"';
}

const char* colour_of(const Record& record) {
  const int severity = record.priority.value_or(7) % 8;
  return severity <= 3                          ? kRed
         : severity == 4                        ? kYellow
         : record.transport == Transport::kSelf ? kCyan
                                                : nullptr;
}

// Written by hand, because building a tree of values for each of millions of entries is too slow.
class JsonLine {
 public:
  explicit JsonLine(std::string& out) : out_(out) {}

  void number(std::string_view name, std::optional<std::int64_t> value) {
    member(name) += value ? std::to_string(*value) : "null";
  }

  void text(std::string_view name, std::string_view value) { append_json_string(member(name), value); }

  void text_or_null(std::string_view name, std::string_view value) {
    if (value.empty()) return number(name, std::nullopt);
    text(name, value);
  }

  // A tampered row can hold anything here; then it is shown as a string.
  void object(std::string_view name, std::string_view json) {
    if (!json.starts_with('{') || json.find('\0') != std::string_view::npos ||
        !nlohmann::json::accept(json)) {
      return text_or_null(name, json);
    }
    append_json_text(member(name), json);
  }

  void end() { out_ += "}\n"; }

 private:
  std::string& member(std::string_view name) {
    return out_.append(std::exchange(separator_, ",")).append("\"").append(name).append("\":");
  }

  std::string& out_;
  const char* separator_ = "{";
};

template <bool kInColour>
void append_short(std::string& out, const Entry& entry) {
  const Record& record = entry.record;
  append_marks(out, entry, kInColour);
  if (entry.redacted != nullptr) {
    out += fmt::format("{} by an order of {}: {}\n", entry.seq, format_instant(entry.redacted->ordered_at),
                       printable(entry.redacted->reason));
    return;
  }
  out.append(std::to_string(entry.seq)).append(" ").append(format_instant(record.received_at)).append(" ");
  if (record.transport != Transport::kSelf) out += host_of_sender(record);
  out += ' ';
  if (!record.app.empty()) {
    out += printable(record.text(record.app));
    if (!record.procid.empty()) out.append("[").append(printable(record.text(record.procid))).append("]");
    out += ": ";
  }
  append_painted(out, kInColour ? colour_of(record) : nullptr, printable(record.text(record.message)));
  if (record.full_length != 0)
    out.append(" [cut from ").append(std::to_string(record.full_length)).append(" bytes]");
  out += '\n';
}

void append_json(std::string& out, const Entry& entry) {
  const Record& record = entry.record;
  const auto if_prioritised = [&](int value) {
    return record.priority ? std::optional<std::int64_t>(value) : std::nullopt;
  };
  JsonLine line(out);
  line.number("seq", entry.seq);
  line.number("period", entry.period);
  line.text("trust", name_of(entry.trust));
  const auto unless_redacted = [&](std::string_view name, std::string_view value) {
    entry.redacted != nullptr ? line.number(name, std::nullopt) : line.text(name, value);
  };
  unless_redacted("received_at", format_instant(record.received_at));
  unless_redacted("transport", name_of(record.transport));
  line.text_or_null("peer", record.peer);
  line.number("facility", if_prioritised(record.priority.value_or(0) / 8));
  line.number("severity", if_prioritised(record.priority.value_or(0) % 8));
  line.text_or_null("host", record.text(record.host));
  line.text_or_null("app", record.text(record.app));
  line.text_or_null("procid", record.text(record.procid));
  line.text_or_null("msgid", record.text(record.msgid));
  line.text_or_null("event_time", record.event_time ? format_instant(*record.event_time) : "");
  line.object("sd", record.sd);
  unless_redacted("message", record.text(record.message));
  line.number("full_length",
              record.full_length != 0 ? std::optional<std::int64_t>(record.full_length) : std::nullopt);
  unless_redacted("raw_b64", to_base64(bytes_of(record.raw)));
  entry.redacted != nullptr ? line.text("redacted", entry.redacted->reason)
                            : line.number("redacted", std::nullopt);
  line.end();
}

void append_raw(std::string& out, const Entry& entry) {
  if (entry.redacted == nullptr) out.append(entry.record.raw).append("\n");
}

template <bool kInColour>
void append_raw_for_terminal(std::string& out, const Entry& entry) {
  append_marks(out, entry, kInColour);
  out.append(printable(entry.record.raw)).append("\n");
}

}  // namespace

EntryWriter writer_for(std::string_view form, bool on_terminal, bool in_colour) {
  if (form == "json") return {"", append_json};
  if (form == "csv") return {kCsvHeading, append_csv};
  if (form == "short") return {"", in_colour ? append_short<true> : append_short<false>};
  if (!on_terminal) return {"", append_raw};
  return {"", in_colour ? append_raw_for_terminal<true> : append_raw_for_terminal<false>};
}

bool wants_colour(std::string_view choice) {
  if (choice != "auto") return choice == "always";
  const auto setting = [](const char* name) {
    return std::string_view(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  return isatty(STDOUT_FILENO) == 1 && setting("NO_COLOR").empty() && setting("TERM") != "dumb";
}

}  // namespace ratchetlog
