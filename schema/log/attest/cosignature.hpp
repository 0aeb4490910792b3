// A C2SP witness's word that, at some time, a tree was the largest that it had seen of a log, and extended
// all the earlier ones. It says nothing of seals or periods.
#pragma once

#include "schema/base/micros.hpp"
#include "schema/log/attest/note.hpp"

namespace ratchetlog {

class WitnessKey {
 public:
  // Throws Error.
  explicit WitnessKey(std::string_view text);

  const NoteKey& get() const { return key_; }

  [[nodiscard]] bool is_named_by(const SignatureLine& line) const {
    return line.key_id == id_ && line.name == key_.name;
  }

  // When the witness cosigned this head_text(), to the second. Nothing if it did not.
  std::optional<Micros> cosigned(std::string_view head, const SignatureLine& line) const;

 private:
  NoteKey key_;
  std::uint32_t id_;
};

}  // namespace ratchetlog
