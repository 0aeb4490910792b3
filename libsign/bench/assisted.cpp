#include "libsign/bench/assisted.hpp"

#include "libsign/bench/measure.hpp"
#include "libsign/bench/table.hpp"
#include "ratchetlog/sign/assisted/chained.hpp"
#include "ratchetlog/sign/assisted/client.hpp"
#include "ratchetlog/sign/assisted/sas.hpp"
#include "ratchetlog/sign/assisted/server.hpp"
#include "ratchetlog/sign/keys.hpp"
#include "ratchetlog/sign/registry.hpp"
#include "ratchetlog/sign/sha256.hpp"

namespace ratchetlog::sign::bench {
namespace {

constexpr std::size_t kAssistedMessageSize = 1024;  // The paper's.
constexpr std::uint32_t kAssistedRun = 16;          // Messages in one sample.

// For one message.
struct AssistedCosts {
  double client = 0;  // Once the message is known.
  double ahead = 0;   // The client's, before that.
  double server = 0;
  double receiver = 0;
  std::size_t request_bytes = 0;
  std::size_t all_bytes = 0;
};

void require_step(bool worked) {
  if (!worked) throw Error("a server-assisted signature failed");
}

template <typename Step>
double seconds_each_in_run(Step step) {
  const double seconds = seconds_for([&] {
    for (std::uint32_t i = 0; i < kAssistedRun; ++i) step(i);
  });
  return seconds / kAssistedRun;
}

// Each party's share of a run is timed in one piece, as reading the clock costs more than some steps. So
// clients are twinned: the first makes the run's requests, and the second is timed on the same ones.
class AssistedBench {
 public:
  AssistedBench(const assisted::SubsetParameters& parameters, const std::string& spec)
      : parameters_(parameters),
        key_(random_key(Registry().parse(spec))),
        public_key_(key_.scheme(), key_.public_key()) {}

  AssistedCosts saots() {
    using assisted::SaotsClient;
    Buffer memory(SaotsClient::memory_for(parameters_, message_.size()));
    Buffer twin_memory = memory;
    SaotsClient client = SaotsClient::create(parameters_, memory, {}, "client", seed_).value();
    SaotsClient twin = SaotsClient::create(parameters_, twin_memory, {}, "client", seed_).value();
    assisted::SaotsServer server(parameters_, client.registration(), assisted::Variant::kTransparent, sign_,
                                 [](Bytes) {});

    AssistedCosts costs;
    std::vector<assisted::Precomputed> ahead(kAssistedRun);
    std::vector<Buffer> requests;
    std::vector<Digest> digests;
    for (assisted::Precomputed& each : ahead) {
      costs.ahead += seconds_for([&] { client.precompute(each); }) / kAssistedRun;
      require_step(client.sign(message_));
      requests.emplace_back(client.pending().begin(), client.pending().end());
      digests.push_back(assisted::Request::parse(parameters_, requests.back()).value().digest());
      require_step(client.acknowledge(digests.back()));
    }
    costs.client = seconds_each_in_run([&](std::uint32_t i) {
      require_step(twin.sign(message_, &ahead[i]) && twin.acknowledge(digests[i]));
    });
    Buffer signature;
    costs.server = seconds_each_in_run(
        [&](std::uint32_t i) { signature = server.handle(requests[i]).signature.value(); });
    costs.receiver = seconds_each_in_run([&](std::uint32_t) { require_step(verify_(message_, signature)); });
    costs.request_bytes = requests[0].size();
    costs.all_bytes = costs.request_bytes + message_.size() + signature.size();
    return costs;
  }

  AssistedCosts chained() {
    AssistedCosts costs;
    const auto signer = [&] { return assisted::ChainSigner(parameters_, {}, "client", seed_, kAssistedRun); };
    costs.ahead = seconds_for(signer) / kAssistedRun;
    assisted::ChainSigner first = signer();
    assisted::ChainedClient twin(signer(), verify_, {});
    assisted::ChainedServer server(parameters_, twin.registration(), sign_, [](Bytes) {});

    std::vector<Buffer> requests(kAssistedRun);
    std::vector<Buffer> signatures(kAssistedRun);
    for (std::uint32_t i = 0; i < kAssistedRun; ++i) {
      requests[i] = first.sign(kAssistedRun - 1 - i, message_);
      requests[i].insert(requests[i].end(), message_.begin(), message_.end());
    }
    costs.server =
        seconds_each_in_run([&](std::uint32_t i) { signatures[i] = server.handle(requests[i]).value(); });
    costs.client = seconds_each_in_run([&](std::uint32_t i) {
      twin.sign(message_);
      require_step(twin.accept(signatures[i], [](const assisted::ChainedReceipt&) {}));
    });
    costs.receiver = seconds_each_in_run([&](std::uint32_t i) {
      require_step(verify_(assisted::chained_statement(twin.registration(), requests[i]), signatures[i]));
    });
    costs.request_bytes = requests[0].size();
    costs.all_bytes = 2 * costs.request_bytes + 2 * signatures[0].size();
    return costs;
  }

  AssistedCosts sas() {
    AssistedCosts costs;
    const auto client = [&](const assisted::Verify& verify) {
      return assisted::SasClient({}, "client", seed_, kAssistedRun + 1, {}, verify, {},
                                 parameters_.value_size);
    };
    const auto forget = [](const auto&) {};
    costs.ahead = seconds_for([&] { client(verify_); }) / kAssistedRun;
    assisted::SasClient first = client([](Bytes, Bytes) { return true; });
    assisted::SasClient twin = client(verify_);
    assisted::SasServer server(twin.registration(), {}, sign_, forget);
    assisted::SasReceiver receiver(twin.registration(), verify_);

    std::vector<assisted::SasSignature> made(kAssistedRun);
    for (assisted::SasSignature& each : made) {
      first.request(message_);
      each = first.finish({}, forget).value();
    }
    costs.server = seconds_each_in_run(
        [&](std::uint32_t i) { made[i].server_signature = server.handle(made[i].request).value(); });
    costs.client = seconds_each_in_run([&](std::uint32_t i) {
      twin.request(message_);
      require_step(twin.finish(made[i].server_signature, forget).has_value());
    });
    costs.receiver = seconds_each_in_run([&](std::uint32_t i) { require_step(receiver.accepts(made[i])); });
    const std::size_t statement = sizeof(std::uint32_t) + parameters_.value_size + message_.size();
    costs.request_bytes = statement + sizeof(Digest);
    costs.all_bytes =
        costs.request_bytes + 2 * (statement + made[0].server_signature.size()) + parameters_.value_size;
    return costs;
  }

 private:
  assisted::SubsetParameters parameters_;
  SigningKey key_;
  VerifyingKey public_key_;
  const Buffer message_ = Buffer(kAssistedMessageSize, 'm');
  const Digest seed_{1};
  const assisted::Sign sign_ = [this](Bytes text) { return key_.sign(text).bytes; };
  const assisted::Verify verify_ = [this](Bytes text, Bytes signature) {
    return public_key_.accepts(0, text, signature);
  };
};

AssistedCosts median_costs(const std::vector<AssistedCosts>& samples) {
  AssistedCosts costs = samples.front();
  for (const auto part :
       {&AssistedCosts::client, &AssistedCosts::ahead, &AssistedCosts::server, &AssistedCosts::receiver}) {
    std::vector<double> values(samples.size());
    std::ranges::transform(samples, values.begin(), part);
    costs.*part = median(values);
  }
  return costs;
}

void add_assisted_row(Table& table, const std::string& setting, const char* protocol, int rounds,
                      const AssistedCosts& costs, const AssistedCosts& sas) {
  table.push_back(
      {setting, protocol, format_seconds(costs.client), costs.ahead > 0 ? format_seconds(costs.ahead) : "-",
       format_seconds(costs.server), format_seconds(costs.receiver), std::to_string(costs.request_bytes),
       std::to_string(costs.all_bytes), std::to_string(rounds),
       fmt::format("{:.1f}", sas.client / costs.client), fmt::format("{:.2f}", costs.server / sas.server)});
}

void add_assisted_setting(Table& table, const assisted::SubsetParameters& parameters, const std::string& spec,
                          double seconds_each) {
  const std::string setting = fmt::format("{} bits, {}", parameters.digest_bits, spec);
  show_activity(setting);
  AssistedBench bench(parameters, spec);
  std::array<std::vector<AssistedCosts>, 3> samples;
  for (double spent = 0; samples[0].size() < 3 || spent < 3 * seconds_each;) {
    spent += seconds_for([&] {
      samples[0].push_back(bench.sas());
      samples[1].push_back(bench.saots());
      samples[2].push_back(bench.chained());
    });
  }
  const AssistedCosts sas = median_costs(samples[0]);
  add_assisted_row(table, setting, "SAS", 3, sas, sas);
  add_assisted_row(table, setting, "SAOTS", 2, median_costs(samples[1]), sas);
  add_assisted_row(table, setting, "SAOTS, chains", 2, median_costs(samples[2]), sas);
}

// What the two clients' times are made of, beside the paper's table 3.
void print_client_steps(double seconds_each) {
  const Buffer message(kAssistedMessageSize, 'm');
  Digest digest = Sha256().update(message).finish();
  // The branches of a mapping depend on its digest, so each gets another.
  std::vector<Digest> digests(1024);
  for (Digest& each : digests) each = digest = Sha256().update(digest).finish();
  std::size_t next = 0;
  const auto map_with = [&](const assisted::SubsetParameters& parameters) {
    return [&, parameters] { assisted::subset_of(parameters, digests[next++ % digests.size()]); };
  };
  SigningKey key = random_key(Registry().parse("rsa-1024"));
  VerifyingKey verifier(key.scheme(), key.public_key());
  const Buffer signature = key.sign({}).bytes;
  const std::vector<double> seconds = time_in_turns(
      {[&] { Sha256().update(message).finish(); }, [&] { require_step(verifier.accepts(0, {}, signature)); },
       map_with(assisted::kSubset80), map_with(assisted::kSubset256)},
      seconds_each);
  Table table{{"a client's step, in hashes of the message", "paper", "here"}};
  add_comparison(table, "verifying rsa-1024", 13.893 / 0.156, seconds[1] / seconds[0]);
  add_comparison(table, "choosing the subset, 80 bits", 0.1 / 0.156, seconds[2] / seconds[0]);
  add_comparison(table, "choosing the subset, 256 bits", {}, seconds[3] / seconds[0]);
  fmt::print("\n");
  print_table(table);
}

}  // namespace

void print_assisted(double seconds_each) {
  Table table{{"setting", "protocol", "client", "ahead", "server", "receiver", "request", "all bytes",
               "rounds", "SAS/client", "server/SAS"}};
  // The paper's table 4, and its table 2 for m = 1024, h = 10, s = 128 and n = 84.
  constexpr AssistedCosts kPaperSas{14.049e-3, 0, 9.482e-3, 14.205e-3, 1034, 1034 + 1162 + 1172};
  constexpr AssistedCosts kPaperSaots{0.256e-3, 0, 10.633e-3, 14.049e-3, 1874, 1874 + 1152};
  add_assisted_row(table, "the paper", "SAS", 3, kPaperSas, kPaperSas);
  add_assisted_row(table, "the paper", "SAOTS", 2, kPaperSaots, kPaperSas);
  add_assisted_setting(table, assisted::kSubset80, "rsa-1024", seconds_each);
  add_assisted_setting(table, assisted::kSubset256, "rsa-3072", seconds_each);
  add_assisted_setting(table, assisted::kSubset256, "ed25519", seconds_each);
  add_assisted_setting(table, assisted::kSubset256, "dsa-3072", seconds_each);
  print_table(table, 2);
  fmt::print(
      "\nFor a message of {} bytes. 'client' is its work once the message is known, and 'ahead' its work "
      "before.\n"
      "The paper used 80 bits and rsa-1024, a 200 MHz client and receiver, and an 800 MHz server.\n",
      kAssistedMessageSize);
  print_client_steps(seconds_each);
}

}  // namespace ratchetlog::sign::bench
