#include "daemon/cli/device/state.hpp"

#include <fcntl.h>

#include "daemon/cli/device/files.hpp"
#include "schema/base/error.hpp"
#include "schema/base/file_io.hpp"
#include "schema/base/version.hpp"

namespace ratchetlog::device {
namespace {

using sign::assisted::SaotsClient;

constexpr std::array kStateFiles{"state.next", "state"};  // In the order of writing.
constexpr std::string_view kStateTitle = "ratchetlog device state 1\n";
constexpr std::size_t kStateMemory =
    kStateTitle.size() + SaotsClient::memory_for(kDeviceKeys, sign::assisted::kMaxMessageSize);

// The memory is laid out as the file is: the title, and then what the client works in.
std::span<std::uint8_t> after_title(sign::Secret& memory) {
  return memory.expose_for_writing().subspan(kStateTitle.size());
}

Bytes state_file_of(const sign::Secret& memory, SaotsClient& client) {
  return memory.expose().first(kStateTitle.size() + client.state().size());
}

void write_state(const std::filesystem::path& folder, Bytes content) {
  for (const char* name : kStateFiles) overwrite_durably(folder / name, content, 0600);
  sign::wipe_traces();
}

// Zeros if it is missing. No other failure may pass for a torn write, or the older state would sign again.
sign::Secret read_state(const std::filesystem::path& file) {
  sign::Secret memory(kStateMemory);
  const Descriptor descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!descriptor && errno == ENOENT) return memory;
  for (std::span<std::uint8_t> rest = memory.expose_for_writing();;) {
    const ssize_t size = descriptor ? read(descriptor.get(), rest.data(), rest.size()) : -1;
    if (size < 0) fail_on(file);
    if (size == 0) return memory;
    rest = rest.subspan(static_cast<std::size_t>(size));
  }
}

Enrolment enrolment_of(const SaotsClient& client) {
  const sign::assisted::Registration registration = client.registration();
  return {std::string(registration.name), registration.server, registration.first_key};
}

auto progress_of(const SaotsClient& client) {
  return std::pair(client.signed_requests(), client.pending().empty());
}

}  // namespace

bool State::exists(const std::filesystem::path& folder) {
  return std::ranges::any_of(kStateFiles,
                             [&](const char* name) { return access((folder / name).c_str(), F_OK) == 0; });
}

Enrolment State::create(const std::filesystem::path& folder, const Digest& log, const std::string& name) {
  // Making the first file is what claims the folder.
  const std::filesystem::path first = folder / kStateFiles.front();
  if (!Descriptor(open(first.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600))) fail_on(first);
  sign::Secret memory(kStateMemory);
  std::ranges::copy(bytes_of(kStateTitle), memory.expose_for_writing().begin());
  SaotsClient client = SaotsClient::create(kDeviceKeys, after_title(memory), log, name,
                                           sign::Secret::random(sizeof(Digest)).expose())
                           .value();
  write_state(folder, state_file_of(memory, client));
  return enrolment_of(client);
}

State::State(std::filesystem::path folder, std::optional<Micros> timeout) : folder_(std::move(folder)) {
  if (!exists(folder_)) {
    if (errno != ENOENT) fail_on(folder_);
    throw Error("{0}: no device here; make one with 'ratchetlog-device init --state {0}'", folder_.string());
  }
  if (timeout) lock(*timeout);
  std::size_t newest = 0;
  for (std::size_t i = 0; i < kStateFiles.size(); ++i) {
    sign::Secret memory = read_state(folder_ / kStateFiles[i]);
    refuse_newer_format(text_of(memory.expose()), "device state", folder_ / kStateFiles[i]);
    if (!text_of(memory.expose()).starts_with(kStateTitle)) continue;
    const auto client = SaotsClient::resume(kDeviceKeys, after_title(memory));
    if (!client || (client_ && progress_of(*client) <= progress_of(*client_))) continue;
    client_ = client;
    memory_ = std::move(memory);
    newest = i;
  }
  if (!client_)
    throw Error("{}: both copies of the state are damaged; revoke the device, and enrol a new one",
                folder_.string());
  if (!timeout) return;
  // After a crash, the newest may not have reached the disk, and the other may be torn or hold a used key.
  // Writing the same bytes over the newest cannot tear it.
  for (const std::size_t i : {newest, 1 - newest})
    overwrite_durably(folder_ / kStateFiles[i], state_file_of(memory_, *client_), 0600);
}

void State::lock(Micros timeout) {
  lock_ = Descriptor(open(folder_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!lock_) fail_on(folder_);
  if (!lock_within(timeout, lock_, folder_))
    throw Error("{}: in use by another ratchetlog-device", folder_.string());
}

Enrolment State::enrolment() const { return enrolment_of(*client_); }

void State::save() { write_state(folder_, state_file_of(memory_, *client_)); }

}  // namespace ratchetlog::device
