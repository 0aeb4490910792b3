#include "daemon/cli/device/commands.hpp"

#include <poll.h>

#include <cstring>

#include "daemon/cli/device/files.hpp"
#include "daemon/cli/device/message.hpp"
#include "daemon/cli/device/request_sender.hpp"
#include "daemon/cli/device/state.hpp"
#include "schema/base/clock.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/duration.hpp"
#include "schema/base/escape.hpp"
#include "schema/base/whole_file.hpp"
#include "schema/files/load.hpp"

namespace ratchetlog::device {
namespace {

// Leaves room for any heading.
constexpr std::size_t kLongestText = sign::assisted::kMaxMessageSize - 256;

Micros read_timeout(const std::string& text) {
  const std::optional<Micros> timeout = parse_duration(text == "forever" ? "36500d" : text);
  if (timeout.value_or(0) <= 0) throw Error("--timeout: {:?} is not like 30s, 5min or forever", text);
  return *timeout;
}

std::optional<std::uint64_t> read_keep(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  const std::int64_t count = parse_count(*text).value_or(0);
  if (count == 0) throw Error("--keep: {:?} is not a number from 1 up", *text);
  return count;
}

// The next line without its ending, or as much of it as fits a message. Nothing at the end of the input.
std::optional<std::string> read_input_line() {
  std::string line;
  int byte = 0;
  while (line.size() < kLongestText && (byte = std::getchar()) != EOF && byte != '\n')
    line += static_cast<char>(byte);
  if (std::ferror(stdin) != 0) throw Error("standard input: {}", std::strerror(errno));
  if (byte == '\n' && line.ends_with('\r')) line.pop_back();
  return byte == EOF && line.empty() ? std::nullopt : std::optional(line);
}

class Sender {
 public:
  explicit Sender(const Options& options)
      : state_(options.state, read_timeout(options.timeout)),
        sender_(ServerConnection(options.server), ReceiptFolder(options.state, read_keep(options.keep)),
                read_timeout(options.timeout)) {}

  std::string name() const { return state_.enrolment().name; }

  // The acknowledgement is saved with the next request, or by settle(). Losing it only costs a duplicate.
  void deliver_pending() {
    const std::optional<DeviceRequest> request = DeviceRequest::parse(kDeviceKeys, state_.client().pending());
    if (!request) return;
    sender_.deliver(*request);
    unsaved_ = state_.client().acknowledge(request->digest());
  }

  void sign(std::string_view message) {
    if (!state_.client().sign(bytes_of(message))) throw Error("this device has used up its keys");
    state_.save();
  }

  void settle() {
    if (std::exchange(unsaved_, false)) state_.save();
  }

  int exit_code() const { return sender_.went_unproven() ? kExitUnproven : 0; }

 private:
  State state_;
  RequestSender sender_;
  bool unsaved_ = false;
};

// Returns the exit code.
int deliver_or_leave(Sender& sender, const std::string& which) {
  try {
    sender.deliver_pending();
    return 0;
  } catch (const Error& error) {
    fmt::print(stderr, "ratchetlog-device: {}; {} is kept, and goes first next time\n",
               printable(error.what()), which);
    return dynamic_cast<const Refusal*>(&error) != nullptr ? kExitRefused : kExitPending;
  }
}

}  // namespace

void run_init(const Options& options) {
  if (!is_device_name(options.name)) throw Error("--name: a device's name is {}", kDeviceNameRule);
  if (!options.key && !options.log)
    throw Error("give the log's public key with --key, or its fingerprint with --log");
  std::optional<LogKey> key;
  if (options.key) key.emplace(load_public_key(*options.key), sign::Registry());
  const std::optional<Digest> log = key ? key->log() : digest_from_hex(*options.log);
  if (!log) throw Error("--log: {:?} is not a fingerprint of 64 hex digits", *options.log);

  const std::filesystem::path folder = options.state;
  if (State::exists(folder)) throw Error("{}: holds a device already", options.state);
  make_folder(folder);
  if (key) write_whole_file(folder / "public.key", key->file().text(), 0644);
  write_whole_file(folder / "enrolment", State::create(folder, *log, options.name).text(), 0644);
  fmt::print("{}\n", (folder / "enrolment").string());
  fmt::print(stderr, "Take that file to the log's host, and run 'ratchetlogctl device enrol FILE' there.\n");
}

void run_status(const Options& options) {
  State state(options.state, std::nullopt);
  const Enrolment me = state.enrolment();
  const std::uint64_t requests = state.client().signed_requests();
  const bool pending = !state.client().pending().empty();
  if (options.json) {
    return fmt::print(R"({{"name":"{}","log":"{}","id":"{}","requests":{},"pending":{}}})"
                      "\n",
                      me.name, to_hex(me.log), to_hex(me.id), requests, pending);
  }
  fmt::print("Name      {}\nLog       {}\nId        {}\nRequests  {} signed{}\n", me.name, to_hex(me.log),
             to_hex(me.id), requests, pending ? "; the last awaits its receipt" : "");
}

int run_flush(const Options& options) {
  Sender sender(options);
  if (const int failure = deliver_or_leave(sender, "the request")) return failure;
  sender.settle();
  return sender.exit_code();
}

int run_send(const Options& options) {
  const Heading heading(options.priority, options.tag);
  std::optional<std::string> given;
  for (const std::string& word : options.words) given = given ? *given + " " + word : word;
  if (given && given->size() > kLongestText) throw Error("a message holds at most {} bytes", kLongestText);
  const bool from_input = !given;

  Sender sender(options);
  try {
    sender.deliver_pending();
  } catch (const Error& error) {
    throw Error("{}; an earlier request is still waiting, so nothing new was taken", error.what());
  }
  std::uint64_t lines = 0;
  while (const auto text = from_input ? read_input_line() : std::exchange(given, std::nullopt)) {
    const std::uint64_t line = text->size() < kLongestText ? ++lines : lines + 1;
    if (from_input && text->empty()) continue;
    sender.sign(options.raw ? *text : heading.text(sender.name(), Clock().wall()) + *text);
    const std::string which = from_input ? fmt::format("line {}, the last one taken,", line) : "the message";
    if (const int failure = deliver_or_leave(sender, which)) return failure;
    if (pollfd input{STDIN_FILENO, POLLIN, 0}; poll(&input, 1, 0) == 0) sender.settle();
  }
  sender.settle();
  return sender.exit_code();
}

}  // namespace ratchetlog::device
