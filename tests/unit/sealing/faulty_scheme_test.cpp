// A scheme whose signatures stop verifying, as a plugin's might, must not spoil the log.
#include "libsign/core/signer.hpp"
#include "tests/rig/test_log.hpp"
#include "tests/unit/test.hpp"

namespace ratchetlog::test {
namespace {

class FaultyScheme : public sign::Scheme {
 public:
  FaultyScheme() : Scheme(renamed(real().traits())) {}

  std::unique_ptr<sign::Signer> generate(Bytes seed, sign::Meter& meter) const override {
    return std::make_unique<Key>(*this, real().generate(seed, meter));
  }
  std::unique_ptr<sign::Signer> load(sign::StateReader& state, std::uint64_t period) const override {
    return std::make_unique<Key>(*this, real().load(state, period));
  }
  std::unique_ptr<sign::Verifier> verifier(Bytes key) const override { return real().verifier(key); }

  std::uint64_t first_faulty_period = 0;

 private:
  struct Key : sign::Signer {
    Key(const FaultyScheme& of, std::unique_ptr<sign::Signer> key) : scheme(of), inner(std::move(key)) {}
    Bytes public_key() const override { return inner->public_key(); }
    void update(std::uint64_t period) override { inner->update(period); }
    void save(sign::StateWriter& state) const override { inner->save(state); }
    void sign(std::uint64_t period, Bytes message, sign::Signature& out) override {
      inner->sign(period, message, out);
      if (period >= scheme.first_faulty_period) out.bytes.back() ^= 1;
    }

    const FaultyScheme& scheme;
    std::unique_ptr<sign::Signer> inner;
  };

  static const Scheme& real() {
    static const sign::SchemePtr scheme = sign::Registry().parse("isum(ed25519,3)");
    return *scheme;
  }
  static Traits renamed(Traits traits) {
    traits.spec = "faulty";
    return traits;
  }
};

}  // namespace

TEST_CASE("no key takes over, and no period is committed, whose first signature does not verify") {
  const auto scheme = std::make_shared<FaultyScheme>();
  TestLog log;
  log.registry.add(scheme);
  log.start();
  CHECK_THROWS_WITH(log.rekey("faulty"), mentions("does not verify") && mentions("stays as it was"));
  log.send({"with the old key"});

  scheme->first_faulty_period = 1;
  log.rekey("faulty");
  log.send({"in the good period"});
  log.pacer->close_period();
  CHECK_THROWS_WITH(log.send({"in the faulty period"}), mentions("does not verify"));
  CHECK_THROWS_WITH(log.pacer->close_period(), mentions("does not verify"));
  CHECK(log.check().outcome() == "intact");
  CHECK(log.check().messages().size() == 2);

  scheme->first_faulty_period = 8;
  log.send({"once it is mended"});
  log.stop();
  CHECK(log.check().outcome() == "intact");
  CHECK(log.check().messages() == log.sent);
}

}  // namespace ratchetlog::test
