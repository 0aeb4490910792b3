#include "daemon/devices/device_service.hpp"

#include "daemon/devices/enrolment_handler.hpp"
#include "daemon/devices/session.hpp"

namespace ratchetlog {
namespace {

class DeviceService final : public Subsystem {
 public:
  DeviceService(const DeviceTracker::Needs& needs, RecordSink& sink, Sealer& sealer, Inputs& inputs)
      : tracker_(needs, sealer),
        requests_(needs.loop, sink, needs.thread, tracker_),
        enrolments_(needs.thread, tracker_, requests_) {
    inputs.serve_devices([this](input::Exchange::Send send) {
      return std::make_shared<DeviceSession>(requests_, std::move(send));
    });
  }

  bool handle(std::string_view verb, const std::string& argument, const Answer& answer) override {
    return enrolments_.handle(verb, argument, answer);
  }

  void describe(std::vector<StatusField>& fields) const override {
    const DeviceTable::Entries& all = tracker_.table().entries();
    if (all.empty()) return;
    const std::int64_t revoked =
        std::ranges::count_if(all, [](const auto& each) { return each.second.device.revoked; });
    const std::int64_t active = std::ssize(all) - revoked;
    fields.push_back(
        {"devices_active", "Devices", active, fmt::format("{} active, {} revoked", active, revoked)});
    fields.push_back({"devices_revoked", "Revoked devices", revoked});
  }

  void follow(const SealingProgress& progress) override { tracker_.follow(progress); }
  void stop() override { requests_.stop(); }
  void finish(Sealer& sealer) override { tracker_.finish(sealer); }

 private:
  DeviceTracker tracker_;
  RequestHandler requests_;
  EnrolmentHandler enrolments_;
};

}  // namespace

std::unique_ptr<Subsystem> make_device_service(const DeviceTracker::Needs& needs, RecordSink& sink,
                                               Sealer& sealer, Inputs& inputs) {
  return std::make_unique<DeviceService>(needs, sink, sealer, inputs);
}

}  // namespace ratchetlog
