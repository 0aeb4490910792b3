#include "schema/wire/piece.hpp"

#include <ratchetlog/sign/sha256.hpp>

#include "schema/base/codecs.hpp"
#include "schema/base/error.hpp"

namespace ratchetlog::wire {
namespace {

constexpr std::string_view kPiecePrefix = "ratchetlog piece 1\n";
constexpr std::size_t kPieceOverhead = kPiecePrefix.size() + sizeof(Digest) + 2 * sizeof(std::uint32_t);

}  // namespace

std::optional<Piece> Piece::decode(Bytes message) {
  ByteReader in(message);
  if (text_of(in.bytes(kPiecePrefix.size())) != kPiecePrefix) return std::nullopt;
  Piece piece;
  if (const Digest next = in.digest(); next != Digest{}) piece.next = next;
  const Bytes seal = in.counted();
  piece.signature = in.counted();
  piece.contents = in.rest();
  if (in.failed() || seal.empty() != piece.signature.empty()) return std::nullopt;
  if (seal.empty()) return piece;
  piece.seal = Seal::decode(seal);
  return piece.seal ? std::optional(std::move(piece)) : std::nullopt;
}

Digest hash_of_piece(Bytes message) { return sign::Sha256().update(message).finish(); }

std::vector<Buffer> cut_into_pieces(const Parcel& parcel, std::size_t max_size) {
  const Buffer seal = parcel.seal().encode();
  const Bytes signature = parcel.batch.row.signature;
  const std::size_t opening = kPieceOverhead + seal.size() + signature.size();
  if (opening > max_size) {
    throw SealTooLarge("seal {} and its signature need a message of {} bytes, and only {} fit",
                       parcel.seal().number, opening, max_size);
  }

  const Buffer contents = parcel.pack_contents();
  std::vector<Bytes> parts;
  for (Bytes rest = contents; !rest.empty(); rest = rest.subspan(parts.back().size()))
    parts.push_back(rest.first(std::min(rest.size(), max_size - (parts.empty() ? opening : kPieceOverhead))));

  std::vector<Buffer> pieces(parts.size());
  Digest next{};
  for (std::size_t index = pieces.size(); index-- > 0;) {
    ByteWriter out;
    out.bytes(bytes_of(kPiecePrefix)).bytes(next);
    out.counted(index == 0 ? Bytes(seal) : Bytes()).counted(index == 0 ? signature : Bytes());
    pieces[index] = out.bytes(parts[index]).take();
    if (index > 0) next = hash_of_piece(pieces[index]);
  }
  return pieces;
}

std::string message_key(const Digest& log) { return to_hex(log); }

}  // namespace ratchetlog::wire
