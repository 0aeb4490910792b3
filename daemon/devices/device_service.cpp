#include "daemon/devices/device_service.hpp"

#include "daemon/devices/registrar.hpp"
#include "daemon/devices/session.hpp"

namespace ratchetlog {
namespace {

class DeviceService final : public Subsystem {
 public:
  DeviceService(const SubsystemContext& context, Sealer& sealer, Inputs& inputs)
      : ledger_(context, sealer),
        requests_(context, ledger_),
        registrar_(context.thread, ledger_, requests_) {
    inputs.serve_devices([this](input::Exchange::Send send) {
      return std::make_shared<DeviceSession>(requests_, std::move(send));
    });
  }

  bool handle(std::string_view verb, const std::string& argument, const Answer& answer) override {
    return registrar_.handle(verb, argument, answer);
  }

  void describe(std::vector<StatusField>& fields) const override {
    const Roster::Entries& all = ledger_.roster().entries();
    if (all.empty()) return;
    const std::int64_t revoked =
        std::ranges::count_if(all, [](const auto& each) { return each.second.device.revoked; });
    const std::int64_t active = std::ssize(all) - revoked;
    fields.push_back(
        {"devices_active", "Devices", active, fmt::format("{} active, {} revoked", active, revoked)});
    fields.push_back({"devices_revoked", "Revoked devices", revoked});
  }

  void follow(const SealingProgress& progress) override { ledger_.follow(progress); }
  void stop() override { requests_.stop(); }
  void finish(Sealer& sealer) override { ledger_.finish(sealer); }

 private:
  DeviceLedger ledger_;
  RequestHandler requests_;
  Registrar registrar_;
};

}  // namespace

std::unique_ptr<Subsystem> make_device_service(const SubsystemContext& context, Sealer& sealer,
                                               Inputs& inputs) {
  return std::make_unique<DeviceService>(context, sealer, inputs);
}

}  // namespace ratchetlog
