#include "schema/proof/key_trail.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/base/codecs.hpp"

namespace ratchetlog {

KeyTrail::KeyTrail(const Digest& log, std::vector<LogKeyPtr> trusted, const sign::Registry& registry)
    : log_(log), trusted_(std::move(trusted)), registry_(registry) {
  std::erase_if(trusted_, [&](const LogKeyPtr& key) { return key->log() != log; });
  if (!trusted_.empty()) succession_.emplace(trusted_, registry_);
}

bool KeyTrail::is_given(const Digest& key) const {
  return std::ranges::count(trusted_, key, &LogKey::identity) > 0;
}

void KeyTrail::follow(const KeyRow& successor) {
  if (!succession_) return;
  if (is_given(successor.file.identity())) {
    succession_.emplace(trusted_, registry_);
    is_broken_ = false;
  } else {
    is_broken_ = is_broken_ || !follow_handover(*succession_, successor);
  }
}

KeyTrail::Signer KeyTrail::authenticate(Seal seal, Bytes signature) const {
  if (!succession_ || seal.log != log_) return {fmt::format("it is of another log, {}", to_hex(seal.log))};
  const LogKeyPtr key = succession_->key_for(seal.period);
  if (key && key->identity() != seal.key && key->file().first_period() > 0 && is_given(key->identity()) &&
      is_given(seal.key)) {
    return {fmt::format("it is signed by key {}, but from period {} on the fresh key {} takes its place",
                        to_hex(seal.key), key->file().first_period(), to_hex(key->identity()))};
  }
  if (is_broken_ || !key || key->identity() != seal.key)
    return {fmt::format("it is signed by key {}, for which no key given vouches", to_hex(seal.key))};
  if (!key->authenticate(seal, signature)) return {"the signature does not match"};
  if (!seal.extensions.understood()) return {"it uses a feature unknown to this version; upgrade ratchetlog"};
  return {"", key};
}

}  // namespace ratchetlog
