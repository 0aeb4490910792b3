#include "daemon/output/mirror/mirror_session.hpp"

#include "schema/base/escape.hpp"
#include "schema/wire/addendum.hpp"
#include "schema/wire/piece.hpp"

namespace ratchetlog::output {
namespace {

constexpr Micros kBetweenIdleShipments = 3 * kSecond;

// Whatever the mirror offers.
constexpr std::size_t kLeastShipment = 1 << 10;
constexpr std::size_t kLargestShipment = 8 << 20;

// The first seal after the newest that both have. A mirror of another history has none after the fork.
std::int64_t first_seal_to_send(const std::vector<wire::SealMark>& marks, LogQueries& store) {
  std::int64_t first = 0;
  for (const wire::SealMark& mark : marks) {
    const std::optional<SealRow> ours = store.oldest_seal(mark.number);
    const bool was_pruned = ours && ours->seal.number > mark.number;
    if (was_pruned || (ours && ours->seal.tail == mark.tail)) first = std::max(first, mark.number + 1);
  }
  return first;
}

}  // namespace

wire::ParcelReader& MirrorSession::reader() {
  return reader_ ? *reader_ : reader_.emplace(store_.file, store_.vfs);
}

bool MirrorSession::has_room() const {
  return greeting_ && !start_ && gathered_bytes_ < room_ && gathered_.size() < wire::Shipment::kMaxMessages;
}

void MirrorSession::gather(Buffer message) {
  gathered_bytes_ += message.size();
  gathered_.push_back(std::move(message));
}

void MirrorSession::send(const wire::Parcel& parcel) {
  const std::int64_t number = parcel.seal().number;
  if (!held_after_hole_ || !held_after_hole_->contains(number))
    gather(std::move(wire::cut_into_pieces(parcel, SIZE_MAX).front()));
  handed_ = {handed_.parcels + 1, number + 1};
}

void MirrorSession::amend(const Amendment& amendment) {
  for (const wire::Addendum& addendum : wire::addenda_of(amendment.parcel, amendment.attestations))
    gather(addendum.encode());
  ++handed_.parcels;
}

std::optional<Micros> MirrorSession::poll_within() const {
  if (call_.is_started() || !greeting_) return std::nullopt;
  return std::max<Micros>(ask_at_ - clock_.since_boot(), 0);
}

std::optional<std::string> MirrorSession::poll() {
  std::optional<std::string> problem;
  if (call_.is_over()) {
    const std::optional<wire::Position> position = wire::Position::decode(bytes_of(call_.take()));
    if (!position) throw Error("the answer is not that of a ratchetlog mirror");
    greeting_ ? take_receipt(*position) : take_greeting(*position);
    room_ = std::clamp<std::size_t>(position->room, kLeastShipment, kLargestShipment);
    ask_at_ = clock_.since_boot() + kBetweenIdleShipments;
    if (!position->problem.empty())
      problem = "the mirror has passed over a part: " + printable(position->problem.substr(0, 400));
  }
  if (call_.is_started()) return problem;
  if (!greeting_) {
    if (credential_.find_proof(reader().store())) post(wire::kHelloPath, credential_.proof());
  } else if (handed_.parcels > confirmed_ || clock_.since_boot() >= ask_at_) {
    post_shipment();
  }
  return problem;
}

void MirrorSession::post(std::string_view path, Buffer body) {
  call_.start([this, path, body = std::move(body)](const std::atomic<bool>& cancelled) {
    return client_.post(path, credential_.log(), credential_.secret(), body, cancelled);
  });
}

// One seal can have more redactions than a shipment has messages.
void MirrorSession::post_shipment() {
  const auto end =
      gathered_.begin() + std::min<std::ptrdiff_t>(std::ssize(gathered_), wire::Shipment::kMaxMessages);
  post(wire::kShipPath,
       wire::Shipment::encode({std::make_move_iterator(gathered_.begin()), std::make_move_iterator(end)}));
  gathered_.erase(gathered_.begin(), end);
  if (!gathered_.empty()) return;
  gathered_bytes_ = 0;
  under_way_ = handed_;
}

// Not with seals that are pruned or damaged here.
bool MirrorSession::can_fill(RowSpan hole) {
  const std::optional<wire::Parcel> parcel = reader().first_from(hole.first);
  return parcel && parcel->seal().number <= hole.last && parcel->is_complete();
}

void MirrorSession::take_greeting(const wire::Position& position) {
  greeting_ = position;
  const std::int64_t first = first_seal_to_send(position.marks, reader().store().queries);
  start_ = first;
  under_way_.end = handed_.end = first;
  if (position.hole && position.hole->first < first && can_fill(*position.hole)) {
    start_ = position.hole->first;
    held_after_hole_ = RowSpan::between(position.hole->last + 1, first);
  }
}

void MirrorSession::take_receipt(const wire::Position& position) {
  // What it has passed over does not show in its position.
  if (!position.problem.empty()) under_way_.end = handed_.end = std::min(under_way_.end, position.end);
  if (position.end < under_way_.end) throw HelloNeeded("the mirror has gone back to seal {}", position.end);
  confirmed_ = under_way_.parcels;
  const std::optional<RowSpan>& hole = position.hole;
  const bool is_new = hole && !(greeting_->hole && greeting_->hole->contains(hole->first));
  if (is_new && hole->first < under_way_.end && can_fill(*hole))
    throw HelloNeeded("the mirror lacks seals {} to {}", hole->first, hole->last);
}

}  // namespace ratchetlog::output
