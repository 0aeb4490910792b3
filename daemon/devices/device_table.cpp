#include "daemon/devices/device_table.hpp"

namespace ratchetlog {

void DeviceTable::merge(const Entry& statement) {
  const Device& said = statement.device;
  Entry& entry = entries_.try_emplace(said.id, statement).first->second;
  Device& known = entry.device;
  if (said.chain.counter >= known.chain.counter) {
    known.chain = said.chain;
    known.last_seq = said.last_seq;
    known.last_seen = said.last_seen;
    if (said.revoked || !known.revoked) entry.stated = statement.stated;
  }
  known.revoked = known.revoked || said.revoked;
  known.reused = std::max(known.reused, said.reused);
}

void DeviceTable::forget_statements(const std::set<std::int64_t>& seqs) {
  for (auto& [id, entry] : entries_) {
    if (seqs.contains(entry.stated.seq)) entry.stated = {};
  }
}

void DeviceTable::forget_statements() {
  for (auto& [id, entry] : entries_) entry.stated = {};
}

const Device* DeviceTable::find(const Digest& id) const {
  const auto found = entries_.find(id);
  return found != entries_.end() ? &found->second.device : nullptr;
}

const Device* DeviceTable::find_active(std::string_view name) const {
  for (const auto& [id, entry] : entries_) {
    if (!entry.device.revoked && entry.device.name == name) return &entry.device;
  }
  return nullptr;
}

}  // namespace ratchetlog
