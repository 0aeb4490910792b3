// The parts of a C2SP signed note that other parties add to a checkpoint. What a store keeps for a closing
// seal is just such lines, so a checkpoint's text followed by them is a note again.
#pragma once

#include <string>
#include <vector>

#include "schema/log/merkle/proof.hpp"

namespace ratchetlog {

// "— NAME base64(key id || signature)"
struct SignatureLine {
  static constexpr std::size_t kMaxPerNote = 100;

  std::string name;
  std::uint32_t key_id = 0;
  Buffer signature;

  // With its newline.
  std::string text() const;

  // Without its newline.
  static std::optional<SignatureLine> parse(std::string_view line);

  // Nothing unless the text is at most kMaxPerNote whole lines.
  static std::optional<std::vector<SignatureLine>> parse_all(std::string_view text);
};

// What witnesses sign: name, size and root, a line each.
std::string head_text(std::string_view log_name, const merkle::TreeHead& head);

// An Ed25519 key as notes name it: "NAME+hex(id)+base64(type || key)".
struct NoteKey {
  enum class Type : std::uint8_t { kEd25519 = 1, kCosignature = 4 };

  std::string name;
  Type type = Type::kEd25519;
  Digest key{};

  std::uint32_t id() const;
  std::string text() const;

  // Throws Error.
  static NoteKey parse(std::string_view text);
};

}  // namespace ratchetlog
