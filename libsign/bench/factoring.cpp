// The factoring-based schemes, beside the figures of Kim and Oh: K = 2048 and L = 160.
#include "libsign/bench/comparisons.hpp"
#include "libsign/bench/measure.hpp"
#include "libsign/bench/table.hpp"
#include "libsign/factoring/pebbles.hpp"
#include "libsign/numbers/modulus.hpp"
#include "libsign/numbers/primes.hpp"

namespace ratchetlog::sign::bench {
namespace {

constexpr unsigned kKimOhModulusBits = 2048;
constexpr unsigned kKimOhChallengeBits = 160;
constexpr unsigned kKimOhDepth = 17;  // Their longest key has 100,000 periods.

// The arithmetic of signing and updating, in forms that libsign does not use. Its time does not depend on the
// modulus's factors, so any odd number serves, which saves generating a key of 2^17 periods.
class BareArithmetic {
 public:
  BareArithmetic() {
    for (Pebble& pebble : pebbles_) pebble.value = unit_.secret(n_.size());
    // The schedule's first periods are not typical of it.
    while (period_ < kPeriods / 3) kPebbling.enter(pebbles_, ++period_, [](Secret&, std::int64_t) {});
  }

  // g^e, X^e and S^c, and then L squarings.
  void fast_ar_without_tables() const {
    for (const Number* exponent : {&nonce_, &nonce_, &short_exponent_}) n_.power(unit_, *exponent);
    n_.squared(unit_, kKimOhChallengeBits);
  }

  void full_power() const { n_.power(unit_, nonce_); }
  void find_prime() { exponent_of(++searches_ % kPeriods); }

  // R^e and s^c, and then the next period's pebbles, with each exponent either at hand or searched for.
  void pebbled_ir(bool searching) {
    for (int i = 0; i < 2; ++i) n_.power(unit_, short_exponent_);
    if (period_ + 1 == kPeriods) throw Error("that is too many --seconds for this comparison");
    ++updates_;
    kPebbling.enter(pebbles_, ++period_, [&](Secret& value, std::int64_t shed) {
      ++raises_;
      n_.power(Number(value.expose()), searching ? exponent_of(shed) : Number(short_exponent_))
          .write(value.expose_for_writing());
    });
  }

  double raises_per_update() const { return raises_ / updates_; }

 private:
  static constexpr std::int64_t kPeriods = std::int64_t{1} << kKimOhDepth;

  static Number exponent_of(std::int64_t period) {
    return prime_from(Number(static_cast<std::uint64_t>(kPeriods + period))
                      << (kKimOhChallengeBits - kKimOhDepth));
  }

  Expander expander_{Digest{}};
  Modulus n_{(Number(1) << (kKimOhModulusBits - 1)) + (expander_.bytes(kKimOhModulusBits / 8 - 1) << 1) + 1};
  Number unit_ = expander_.below(n_.value());
  Number nonce_ = expander_.below(n_.value() >> 1);
  Number short_exponent_ = exponent_of(0);
  Pebbles pebbles_ = kPebbling.plan(kPeriods);
  std::int64_t period_ = 0;
  std::int64_t searches_ = 0;
  double updates_ = 0;
  double raises_ = 0;
};

double sign_and_update(const Measurement& each) { return each.sign + each.mean_update; }

// The paper's Fast-AR signs in 25 ms, which is two full exponentiations, and its IROpt in 200 ms. IR's setup
// takes 1000 s for 100,000 primes.
void add_prime_searches(Table& table, const Measurement& fast_ar, double seconds_each) {
  show_activity("searching for primes");
  BareArithmetic stored;
  BareArithmetic searching;
  enum Figure : std::size_t { kUntabled, kPower, kPrime, kStored, kSearching };
  const std::vector<double> seconds = time_in_turns(
      {[&] { stored.fast_ar_without_tables(); }, [&] { stored.full_power(); }, [&] { stored.find_prime(); },
       [&] { stored.pebbled_ir(false); }, [&] { searching.pebbled_ir(true); }},
      seconds_each);
  add_comparison(table, "fast-ar without its tables / with them", {},
                 seconds[kUntabled] / sign_and_update(fast_ar));
  add_comparison(table, "2^17 periods: ir-opt / fast-ar without tables", 8,
                 seconds[kStored] / seconds[kUntabled]);
  add_comparison(table, "  if each update searches for its primes", 8,
                 seconds[kSearching] / seconds[kUntabled]);
  add_comparison(table, "  primes in an update", {}, searching.raises_per_update());
  add_comparison(table, "  finding one / a full exponentiation", 10 / 12.5,
                 seconds[kPrime] / seconds[kPower]);
}

// In period 0 of about the paper's 10,000.
void add_long_squaring(Table& table, double seconds_each) {
  show_activity("signing with many periods to come");
  SigningKey ar = random_key(Registry().parse("ar(13,2048,160)"));
  SigningKey bm = random_key(Registry().parse("bm(13,2048,160)"));
  const auto seconds = time_in_turns({[&] { ar.sign(kMessage); }, [&] { bm.sign(kMessage); }}, seconds_each);
  add_comparison(table, "ar / bm, sign, with 8192 periods to come", 160, seconds[0] / seconds[1]);
}

}  // namespace

// Halfway through 1024 periods, unless a row says otherwise.
void print_factoring_ratios(double seconds_each) {
  const auto all =
      measure(parse_all(Registry(), {"bm(10,2048,160)", "ar(10,2048,160)", "fast-ar(10,2048,160)",
                                     "ir-opt(10,2048,160)", "mmm-gq(32,2048,160)"}),
              {.periods = 1024, .seconds = seconds_each, .whole_walk = true});
  const auto [bm, ar, fast_ar, ir, mmm] = std::tie(all[0], all[1], all[2], all[3], all[4]);
  Table table{{"ratio", "paper", "here"}};
  add_comparison(table, "ir-opt / fast-ar, sign + update", 200.0 / 25,
                 sign_and_update(ir) / sign_and_update(fast_ar));
  add_prime_searches(table, fast_ar, seconds_each);
  add_comparison(table, "ar / bm, sign", 160, ar.sign / bm.sign);
  add_long_squaring(table, seconds_each);
  add_comparison(table, "fast-ar / ar, verify", 2, fast_ar.verify / ar.verify);
  // Their table 1: (log L + log t + 2) L + 4K bits against K + L, in period t.
  add_comparison(table, "mmm-gq / fast-ar, signature size", ((7.3 + 9 + 2) * 160 + 4 * 2048) / (2048 + 160),
                 static_cast<double>(mmm.signature_size) / static_cast<double>(fast_ar.signature_size));
  print_measurements(all);
  fmt::print("\n");
  print_table(table);
}

}  // namespace ratchetlog::sign::bench
