#include "schema/log/device/wire.hpp"

#include <utility>

namespace ratchetlog {
namespace {

constexpr std::string_view kReplyMagic = "SAOTS/1!";

}  // namespace

std::string DeviceReply::encode() const {
  ByteWriter out;
  out.bytes(bytes_of(kReplyMagic))
      .integer(static_cast<std::uint8_t>(status))
      .integer(expected)
      .bytes(request);
  return std::string(text_of(out.counted(bytes_of(receipt)).view()));
}

std::optional<std::size_t> DeviceReply::announced_size(Bytes start) {
  if (start.size() < kHeaderSize || !text_of(start).starts_with(kReplyMagic)) return std::nullopt;
  const std::size_t size = ByteReader(start.subspan(kHeaderSize - 4)).integer<std::uint32_t>();
  return size <= kMaxReceiptSize ? std::optional(kHeaderSize + size) : std::nullopt;
}

std::optional<DeviceReply> DeviceReply::decode(Bytes bytes) {
  if (announced_size(bytes) != bytes.size()) return std::nullopt;
  ByteReader in(bytes.subspan(kReplyMagic.size()));
  DeviceReply reply{static_cast<ReplyStatus>(in.integer<std::uint8_t>()), in.integer<std::uint64_t>(),
                    in.digest(), std::string(text_of(in.counted()))};
  const bool sound = reply.status <= ReplyStatus::kRevoked &&
                     (reply.status == ReplyStatus::kReceipt) != reply.receipt.empty();
  return sound ? std::optional(std::move(reply)) : std::nullopt;
}

void RequestFramer::release() {
  if (std::exchange(is_whole_, false)) std::string().swap(buffer_);
}

std::optional<DeviceRequest> RequestFramer::take(std::string_view& input) {
  using sign::assisted::kRequestMagic;
  release();
  const auto fill = [&](std::size_t size) {
    const std::string_view part = input.substr(0, size - std::min(size, buffer_.size()));
    buffer_ += part;
    input.remove_prefix(part.size());
    return buffer_.size() >= size;
  };
  if (broken_) return std::nullopt;
  if (!fill(sign::assisted::kRequestPrefixSize)) {
    broken_ = !kRequestMagic.starts_with(std::string_view(buffer_).substr(0, kRequestMagic.size()));
    return std::nullopt;
  }
  const std::optional<std::size_t> size = sign::assisted::announced_size(kDeviceKeys, bytes_of(buffer_));
  if (size && !fill(*size)) return std::nullopt;
  const std::optional<DeviceRequest> request = DeviceRequest::parse(kDeviceKeys, bytes_of(buffer_));
  is_whole_ = true;
  broken_ = !request;
  return request;
}

}  // namespace ratchetlog
