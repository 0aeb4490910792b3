// Secrets are locked while they live, and gone from the whole process afterwards.
#include <alloca.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <sodium/crypto_hash_sha512.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "libsign/hashbased/address.hpp"
#include "libsign/numbers/primes.hpp"
#include "tests/unit/libsign/specimens.hpp"

namespace ratchetlog::sign {
namespace {

// The line of /proc/self/smaps that lists the flags of the mapping around an address.
std::string mapping_flags(const void* address) {
  std::ifstream mappings("/proc/self/smaps");
  bool inside = false;
  for (std::string line; std::getline(mappings, line);) {
    void* start = nullptr;
    void* end = nullptr;
    if (std::sscanf(line.c_str(), "%p-%p", &start, &end) == 2) inside = start <= address && address < end;
    if (inside && line.starts_with("VmFlags:")) return line;
  }
  return {};
}

// Sixteen bytes of each secret, in both byte orders, inverted so as not to find themselves.
class Needles {
 public:
  void add(Bytes secret, std::size_t start = 4) {
    Needle needle;
    std::ranges::transform(secret.subspan(start, needle.size()), needle.begin(),
                           [](std::uint8_t byte) { return static_cast<std::uint8_t>(~byte); });
    needles_.push_back(needle);
    std::ranges::reverse(needle);
    needles_.push_back(needle);
  }

  bool any_in_memory() const {
    std::ifstream mappings("/proc/self/maps");
    const int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    bool found = false;
    for (std::string line; std::getline(mappings, line);) {
      std::size_t start = 0;
      std::size_t end = 0;
      std::array<char, 5> access{};
      std::sscanf(line.c_str(), "%zx-%zx %4s", &start, &end, access.data());
      if (access[1] != 'w') continue;
      Buffer copy(end - start);
      if (pread(memory, copy.data(), copy.size(), static_cast<off_t>(start)) > 0)
        found = found || any_in(copy);
      sodium_memzero(copy.data(), copy.size());
    }
    close(memory);
    return found;
  }

 private:
  using Needle = std::array<std::uint8_t, 16>;

  bool any_in(const Buffer& memory) const {
    const std::uint8_t* last = memory.data() + memory.size() - Needle().size();
    for (const Needle& needle : needles_) {
      const std::uint8_t* at = memory.data();
      while ((at = static_cast<const std::uint8_t*>(
                  std::memchr(at, needle[0] ^ 0xff, static_cast<std::size_t>(last - at)))) != nullptr) {
        if (std::equal(needle.begin(), needle.end(), at++, [](int a, int b) { return (a ^ b) == 0xff; }))
          return true;
      }
    }
    return false;
  }

  std::vector<Needle> needles_;
};

// The seeds of the first period's two keys, and secrets of the second, which is prepared and never signs.
void add_first_one_time_secrets(Needles& needles, const Secret& seed) {
  Secret chain = left_seed(seed.expose());
  TreeId tree;
  std::ranges::copy(Bytes(tagged_hash("tree", chain.expose())).first(tree.size()), tree.begin());
  needles.add(chain.expose());
  evolve_seed(chain, tree, 0);
  needles.add(chain.expose());
  for (const std::size_t part : {0U, 135U})
    needles.add(addressed_hash(address_of(HashUse::kSecret, tree, 1, part), chain.expose()), 0);
  needles.add(addressed_hash(address_of(HashUse::kDigestKey, tree, 1), chain.expose()), 0);
}

// FIPS 204 expands the seed of ML-DSA-65 into the public rho, then rho', which gives the secret vectors, and
// K.
void add_mldsa_secrets(Needles& needles, const Secret& seed) {
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> hash(EVP_MD_CTX_new());
  const Buffer dimensions{6, 5};
  Secret expanded(128);
  must(EVP_DigestInit_ex(hash.get(), EVP_shake256(), nullptr));
  for (const Bytes part : {seed.expose(), Bytes(dimensions)})
    must(EVP_DigestUpdate(hash.get(), part.data(), part.size()));
  must(EVP_DigestFinalXOF(hash.get(), expanded.expose_for_writing().data(), expanded.size()));
  for (const std::size_t start : {32U, 96U}) needles.add(expanded.expose().subspan(start));
}

// What a key from this seed must have forgotten after one update.
__attribute__((noinline)) void add_first_secrets(Needles& needles, const std::string& spec,
                                                 const Secret& seed) {
  needles.add(seed.expose());
  if (spec == "careless") return;
  if (spec.starts_with("fmtseq")) return add_first_one_time_secrets(needles, seed);
  if (spec == "mldsa65") return add_mldsa_secrets(needles, seed);
  if (spec.starts_with("mmm")) {
    const Secret first_certifier = [&] {
      Secret node = left_seed(seed.expose());
      for (int height = 0; height < 5; ++height) node = left_seed(node.expose());
      return node;
    }();
    for (const Secret& leaf :
         {Secret::copy_of(first_certifier.expose()), left_seed(right_seed(seed.expose()).expose())}) {
      Secret scalar_and_prefix(crypto_hash_sha512_BYTES);
      crypto_hash_sha512(scalar_and_prefix.expose_for_writing().data(), leaf.expose().data(), leaf.size());
      for (const Bytes secret :
           {leaf.expose(), scalar_and_prefix.expose(), scalar_and_prefix.expose().last(32)})
        needles.add(secret);
    }
    return;
  }
  const SigningKey key = SigningKey::generate(test_registry().parse(spec), seed);
  const Secret state = key.serialise();
  const bool factoring = key.scheme()->periods() > 1;
  // A base's secret comes first. In ar's and gq's states it follows the public key.
  needles.add(
      state.expose().subspan(16 + (factoring || spec.starts_with("gq") ? key.public_key().size() : 0)));
  if (!factoring) return;
  Expander expander(seed.expose());
  Meter unwatched;
  for (int factor = 0; factor < 2; ++factor) {
    needles.add(draw_prime(expander, 256, PrimeKind::kSafe, unwatched).secret(32).expose());
  }
}

// So that one operation's frames do not happen to overwrite what another left behind.
__attribute__((noinline)) void on_own_stretch_of_stack(std::size_t stretch,
                                                       const std::function<void()>& operation) {
  *static_cast<volatile char*>(alloca(stretch << 17)) = 0;
  operation();
}

// Leaves a copy of its secret in a dead frame whenever it can.
struct Careless : Scheme {
  struct Key : Signer {
    explicit Key(Bytes seed) : secret(Secret::copy_of(seed)) { spill(); }
    Bytes public_key() const override { return {}; }
    void sign(std::uint64_t /*period*/, Bytes /*message*/, Signature& /*out*/) override { spill(); }
    void save(StateWriter& state) const override {
      state.put(secret);
      spill();
    }
    void update(std::uint64_t /*period*/) override {
      spill();
      secret = Secret(kSeedSize);
    }
    __attribute__((noinline)) void spill() const {
      std::ranges::copy(secret.expose(), static_cast<volatile std::uint8_t*>(alloca(8192)));
    }

    Secret secret;
  };

  Careless() : Scheme({.spec = "careless", .periods = 2, .max_state_size = kSeedSize}) {}
  std::unique_ptr<Signer> generate(Bytes seed, Meter& /*meter*/) const override {
    return std::make_unique<Key>(seed);
  }
  std::unique_ptr<Signer> load(StateReader& state, std::uint64_t /*period*/) const override {
    return std::make_unique<Key>(state.take(kSeedSize));
  }
  std::unique_ptr<Verifier> verifier(Bytes /*public_key*/) const override { return nullptr; }
};

bool under_sanitizer() { return holds(bytes_of(RATCHETLOG_SANITIZERS), bytes_of("address")); }

}  // namespace

TEST_CASE("a secret starts as zeros, even in a block that was used before") {
  const std::size_t size = GENERATE(as<std::size_t>(), 0, 1, 32, 33, 4096, 8192, 8193, 100000);
  Secret first = Secret::random(size);
  const Secret copy = Secret::copy_of(first.expose());
  CHECK(same_bytes(copy.expose(), first.expose()));
  first = Secret();
  CHECK(same_bytes(Secret(size).expose(), Buffer(size)));
}

TEST_CASE("secrets are locked and left out of core dumps", "[native]") {
  const Secret secret = Secret::random(GENERATE(as<std::size_t>(), 32, 20000));
  const std::string flags = mapping_flags(secret.expose().data());
  CHECK_THAT(flags, mentions(" dd"));
  if (secrets_are_locked() && !under_sanitizer()) CHECK_THAT(flags, mentions(" lo"));
}

TEST_CASE("threads never share a secret's block") {
  std::array<bool, 4> undisturbed{};
  std::vector<std::thread> threads;
  for (std::size_t id = 0; id < undisturbed.size(); ++id) {
    threads.emplace_back([&undisturbed, id] {
      const Buffer mark(32, static_cast<std::uint8_t>(id));
      std::vector<Secret> held(64);
      for (std::size_t i = 0; i < 20000; ++i) {
        Secret& slot = held[i % held.size()];
        if (!slot.empty() && !same_bytes(slot.expose(), mark)) return;
        slot = Secret::copy_of(mark);
      }
      undisturbed[id] = true;
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(std::ranges::count(undisturbed, true) == 4);
}

TEST_CASE("a finished hash keeps nothing of its input") {
  Sha256 hash;
  const Bytes input = bytes_of("abc");
  CHECK(hex(hash.update(input).finish()) ==
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const Sha256 unused;
  CHECK(std::memcmp(static_cast<const void*>(&hash), static_cast<const void*>(&unused), sizeof hash) == 0);
}

TEST_CASE("after an update no old secret is anywhere in the process", "[every-scheme]") {
  if (under_sanitizer()) {
    WARN("SKIPPED: AddressSanitizer maps terabytes");
    return;
  }
  static const std::vector<std::string> specs = to_run_here(
      {"careless", "mmm(ed25519)", "ecdsa-p256", "ecdsa-p521", "rsa-1024", "dsa-1024", "ed448", "mldsa65",
       "gq(512,64)", "fast-ar(2,512,64)", "fmtseq(3,3,1,1)", "fmtseq-tcr(3,1,1,1)", "fmtseq-short(3,1,1,1)"});
  const std::string spec = GENERATE(from_range(specs));
  CAPTURE(spec);
  Secret seed = Secret::random(kSeedSize);
  Needles needles;
  add_first_secrets(needles, spec, seed);
  REQUIRE(needles.any_in_memory());  // The seed, so the search works.
  wipe_traces();

  Registry registry = test_registry();
  registry.add(std::make_shared<Careless>());
  std::optional<SigningKey> key;
  Secret state;
  on_own_stretch_of_stack(6, [&] { key = SigningKey::generate(registry.parse(spec), seed); });
  on_own_stretch_of_stack(5, [&] { state = key->serialise(); });
  on_own_stretch_of_stack(4, [&] { key = SigningKey::load(key->scheme(), state.expose()); });
  on_own_stretch_of_stack(3, [&] { key->sign(kTestMessage); });
  on_own_stretch_of_stack(2, [&] { key->prepare(); });
  on_own_stretch_of_stack(1, [&] { key->update(); });
  seed = {};
  state = {};
  CHECK_FALSE(needles.any_in_memory());
}

}  // namespace ratchetlog::sign
