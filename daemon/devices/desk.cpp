#include "daemon/devices/desk.hpp"

#include "daemon/devices/registrar.hpp"
#include "daemon/devices/session.hpp"

namespace ratchetlog {
namespace {

class DeviceDesk final : public Duty {
 public:
  DeviceDesk(const DutyContext& context, Sealer& sealer)
      : ledger_(context, sealer),
        requests_(context, ledger_),
        registrar_(context.thread, ledger_, requests_) {
    context.inputs.serve_devices([this](input::Exchange::Send send) {
      return std::make_shared<DeviceSession>(requests_, std::move(send));
    });
  }

  bool handle(std::string_view verb, const std::string& argument, const Answer& answer) override {
    return registrar_.handle(verb, argument, answer);
  }

  void describe(std::vector<Reading>& readings) const override {
    const Roster::Entries& all = ledger_.roster().entries();
    if (all.empty()) return;
    const std::int64_t revoked =
        std::ranges::count_if(all, [](const auto& each) { return each.second.device.revoked; });
    const std::int64_t active = std::ssize(all) - revoked;
    readings.push_back(
        {"devices_active", "Devices", active, fmt::format("{} active, {} revoked", active, revoked)});
    readings.push_back({"devices_revoked", "Revoked devices", revoked});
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

std::unique_ptr<Duty> make_device_desk(const DutyContext& context, Sealer& sealer) {
  return std::make_unique<DeviceDesk>(context, sealer);
}

}  // namespace ratchetlog
