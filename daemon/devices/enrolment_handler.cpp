#include "daemon/devices/enrolment_handler.hpp"

#include <sstream>

#include "schema/base/codecs.hpp"
#include "schema/log/device/enrolment.hpp"

namespace ratchetlog {
namespace {

// An answer must fit the control socket's buffer.
constexpr std::size_t kListPageSize = 32 << 10;

}  // namespace

bool EnrolmentHandler::handle(std::string_view verb, const std::string& argument, const Answer& answer) {
  if (verb == kListVerb) {
    list(argument, answer);
    return true;
  }
  if (verb != kEnrolVerb && verb != kRevokeVerb) return false;
  changes_.push_back(
      {verb == kEnrolVerb ? &EnrolmentHandler::enrol : &EnrolmentHandler::revoke, argument, answer});
  if (changes_.size() == 1) make_next_change();
  return true;
}

void EnrolmentHandler::make_next_change() {
  const Change change = changes_.front();
  (this->*change.make)(change.argument, [this, answer = change.answer](const Outcome& outcome) {
    answer(outcome);
    changes_.pop_front();
    if (!changes_.empty()) make_next_change();
  });
}

void EnrolmentHandler::enrol(const std::string& argument, const Answer& answer) {
  std::string log;
  std::string id_text;
  std::string name;
  std::istringstream(argument) >> log >> id_text >> name;
  const std::optional<Digest> id = digest_from_hex(id_text);
  if (!id || !is_device_name(name)) return answer({false, "the enrolment is malformed"});
  if (digest_from_hex(log) != tracker_.log()) {
    return answer({false, fmt::format("device {} was set up for log {:.16}, but this is log {:.16}", name,
                                      log, to_hex(tracker_.log()))});
  }
  if (const Device* known = tracker_.table().find(*id)) {
    if (known->revoked)
      return answer(
          {false, fmt::format("this key of device {} was revoked for good; give the device a new state",
                              known->name)});
    if (known->name != name)
      return answer({false, fmt::format("this key belongs to device {}", known->name)});
    return answer({true, fmt::format("{} was enrolled already", name)});
  }
  if (tracker_.table().find_active(name) != nullptr)
    return answer({false, fmt::format("another device is named {}; revoke it first", name)});

  tracker_.seal({{std::string(kDeviceEnrolled), "enrolled " + Device::enrolled(name, *id).line()}},
                [=](const Outcome& outcome) {
                  answer(outcome.ok ? Outcome{true, "enrolled " + name} : outcome);
                });
}

void EnrolmentHandler::revoke(const std::string& argument, const Answer& answer) {
  const std::string name = argument.substr(0, argument.find(' '));
  const Device* active = tracker_.table().find_active(name);
  if (active == nullptr) {
    const bool known = std::ranges::any_of(tracker_.table().entries(),
                                           [&](const auto& each) { return each.second.device.name == name; });
    return answer({known, known ? name + " was revoked already" : "no device is named " + name});
  }
  Device device = *active;
  device.revoked = true;
  const std::string reason = argument.size() > name.size() + 1 ? ";" + argument.substr(name.size()) : "";
  requests_.suspend(device.id);
  tracker_.seal({{std::string(kDeviceRevoked), "revoked " + device.line() + reason}},
                [=, this](const Outcome& outcome) {
                  requests_.suspend(std::nullopt);
                  answer(outcome.ok ? Outcome{true, "revoked " + name} : outcome);
                });
}

void EnrolmentHandler::list(const std::string& after, const Answer& answer) {
  const DeviceTable::Entries& entries = tracker_.table().entries();
  const std::optional<Digest> last = digest_from_hex(after);
  std::string page;
  for (auto each = last ? entries.upper_bound(*last) : entries.begin();
       each != entries.end() && page.size() < kListPageSize; ++each)
    page += each->second.device.line() + "\n";
  if (last) return answer({true, page});

  const Event listed{"devices-listed", fmt::format("listed {} devices", entries.size())};
  thread_.run_task([=](Pacer& pacer) { pacer.seal_now({&listed, 1}, {}); }, answer_when_done(answer, page));
}

}  // namespace ratchetlog
