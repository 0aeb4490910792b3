// Ships every seal to Kafka, remembers how far it has got, and keeps pruning away from the rest.
#pragma once

#include "daemon/kafka/last_error.hpp"
#include "daemon/output/kafka/shipping_thread.hpp"

namespace ratchetlog::kafka {

class Shipper : public Subsystem {
 public:
  Shipper(const SubsystemContext& context, const ClientSettings& settings, Sealer& sealer);

  bool handle(std::string_view verb, const std::string& argument, const Answer& answer) override;
  void follow(const SealingProgress& progress) override;
  void describe(std::vector<StatusField>& fields) const override;
  void finish(Sealer& sealer) override;

 private:
  Shipped load_place(Sealer& sealer) const;
  void save_place();
  void move_to(const Shipped& place);
  void take_news();

  const SubsystemContext& context_;
  const std::string topic_;
  const std::filesystem::path place_file_;
  LastError last_error_;
  Shipped shipped_;
  std::int64_t sealed_;
  Wakeup bell_;
  ShippingThread thread_;
  input::Watch watch_;
  input::Timer next_save_;
};

}  // namespace ratchetlog::kafka
