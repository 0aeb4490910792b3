// Presents a plugin's C functions as a Scheme.
#include "ratchetlog/sign/plugin.h"

#include <dlfcn.h>

#include "libsign/core/signer.hpp"
#include "libsign/core/traces.hpp"
#include "libsign/registry/plugin.hpp"
#include "ratchetlog/sign/registry.hpp"

namespace ratchetlog::sign {
namespace {

using Plugin = ratchetlog_sign_scheme;

void expect_plugin_success(const Plugin& plugin, int result, const char* operation) {
  if (result != 1) throw Error(std::string("the plugin scheme ") + plugin.name + " failed to " + operation);
}

class PluginSigner : public Signer {
 public:
  PluginSigner(const Plugin& plugin, Secret state, Buffer public_key, std::uint64_t signed_in_period)
      : plugin_(plugin),
        state_(std::move(state)),
        public_key_(std::move(public_key)),
        signed_(signed_in_period) {}

  Bytes public_key() const override { return public_key_; }

  void sign(std::uint64_t period, Bytes message, Signature& out) override {
    // Counted first: a one-time key that failed halfway must not be tried again.
    const std::uint64_t index = plugin_.signatures_per_period == 0 ? 0 : signed_++;
    const std::span signature = extend(out.bytes, plugin_.signature_size);
    const int result = without_traces(kDeepStack, [&] {
      return plugin_.sign(state_.expose_for_writing().data(), period, index, message.data(), message.size(),
                          signature.data());
    });
    expect_plugin_success(plugin_, result, "sign");
  }

  std::uint64_t signatures_left() const override {
    return plugin_.signatures_per_period == 0 ? kUnlimited : plugin_.signatures_per_period - signed_;
  }

  void update(std::uint64_t period) override {
    expect_plugin_success(plugin_, plugin_.update(state_.expose_for_writing().data(), period),
                          "update its key");
    signed_ = 0;
  }

  void save(StateWriter& state) const override {
    state.put(state_);
    state.put(public_key_);
    state.put(signed_);
  }

 private:
  const Plugin& plugin_;
  Secret state_;
  Buffer public_key_;
  std::uint64_t signed_;
};

class PluginVerifier : public Verifier {
 public:
  PluginVerifier(const Plugin& plugin, Bytes public_key)
      : plugin_(plugin), public_key_(to_buffer(public_key)) {}

  bool accepts(std::uint64_t period, Bytes message, Bytes signature) override {
    return plugin_.verify(public_key_.data(), period, message.data(), message.size(), signature.data()) == 1;
  }

 private:
  const Plugin& plugin_;
  Buffer public_key_;
};

class PluginScheme : public Scheme {
 public:
  explicit PluginScheme(const Plugin& plugin)
      : Scheme({.spec = plugin.name,
                .periods = plugin.periods,
                .security_bits = plugin.security_bits,
                .public_key_size = plugin.public_key_size,
                .max_signature_size = plugin.signature_size,
                .max_state_size = plugin.state_size + plugin.public_key_size + 8,
                .signatures_per_period =
                    plugin.signatures_per_period == 0 ? kUnlimited : plugin.signatures_per_period}),
        plugin_(plugin) {}

  std::unique_ptr<Signer> generate(Bytes seed, Meter& meter) const override {
    Secret state(plugin_.state_size);
    Buffer public_key(plugin_.public_key_size);
    expect_plugin_success(plugin_,
                          plugin_.generate(seed.data(), state.expose_for_writing().data(), public_key.data()),
                          "generate a key");
    meter.add(1);
    return std::make_unique<PluginSigner>(plugin_, std::move(state), std::move(public_key), 0);
  }

  std::unique_ptr<Signer> load(StateReader& state, std::uint64_t /*period*/) const override {
    Secret secret = state.secret(plugin_.state_size);
    Buffer public_key = state.buffer(plugin_.public_key_size);
    const std::uint64_t signed_in_period = state.number();
    expect_sound_state(signed_in_period <= plugin_.signatures_per_period);
    return std::make_unique<PluginSigner>(plugin_, std::move(secret), std::move(public_key),
                                          signed_in_period);
  }

  std::unique_ptr<Verifier> verifier(Bytes public_key) const override {
    return std::make_unique<PluginVerifier>(plugin_, public_key);
  }

 private:
  Plugin plugin_;
};

const Plugin* open_plugin(const std::filesystem::path& file) {
  // An absolute path, or dlopen would search the library path. It is never closed, as keys may outlive us.
  const std::string path = std::filesystem::absolute(file);
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const std::string reason = dlerror();
    throw Error(reason.starts_with(path + ": ") ? reason.substr(path.size() + 2) : reason);
  }
  void* entry = dlsym(library, "ratchetlog_sign_plugin");
  if (entry == nullptr) throw Error("it does not export ratchetlog_sign_plugin");
  return reinterpret_cast<decltype(&ratchetlog_sign_plugin)>(entry)();
}

}  // namespace

SchemePtr plugin_scheme(const Plugin* plugin) {
  if (plugin == nullptr) throw Error("it offers no scheme");
  if (plugin->version != RATCHETLOG_SIGN_PLUGIN_VERSION) {
    throw Error("it has interface version " + std::to_string(plugin->version) + ", and this library has " +
                std::to_string(RATCHETLOG_SIGN_PLUGIN_VERSION));
  }
  if (plugin->name == nullptr || plugin->generate == nullptr || plugin->sign == nullptr ||
      plugin->verify == nullptr || (plugin->periods > 1 && plugin->update == nullptr)) {
    throw Error("its scheme lacks a name or a function");
  }
  if (plugin->periods == 0 || plugin->public_key_size == 0 || plugin->signature_size == 0 ||
      plugin->state_size == 0 || plugin->state_size > kMaxKeySize) {
    throw Error("its scheme declares an impossible size or number of periods");
  }
  return std::make_shared<PluginScheme>(*plugin);
}

void Registry::load_plugin(const std::filesystem::path& file) {
  try {
    if (file.empty()) throw Error("the file name is empty");
    const Plugin* plugin = open_plugin(file);
    SchemePtr scheme = plugin_scheme(plugin);
    try_plugin(*plugin);
    add(std::move(scheme));
  } catch (const Error& error) {
    throw Error("plugin " + file.string() + ": " + error.what());
  }
}

}  // namespace ratchetlog::sign
