#include "daemon/cli/device/receipt_folder.hpp"

#include "daemon/cli/device/files.hpp"
#include "schema/base/codecs.hpp"
#include "schema/base/folder_listing.hpp"
#include "schema/base/saved_text.hpp"
#include "schema/base/whole_file.hpp"
#include "schema/files/load.hpp"
#include "schema/log/device/wire.hpp"
#include "schema/proof/proof.hpp"

namespace ratchetlog::device {
namespace {

std::optional<Proof> proof_in(std::string_view text) {
  try {
    return Proof::parse(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Buffer> raw_bytes_in(const std::optional<Proof>& proof) {
  const auto block = proof ? unpack_block(proof->record, 1) : std::nullopt;
  if (!block || block->records.front().transport != Transport::kSaots) return std::nullopt;
  return to_buffer(bytes_of(block->records.front().raw));
}

}  // namespace

ReceiptFolder::ReceiptFolder(const std::filesystem::path& state_folder, std::optional<std::uint64_t> keep)
    : folder_(state_folder / "receipts"), keep_(keep) {
  make_folder(folder_);
  for (const auto& entry : std::filesystem::directory_iterator(state_folder)) {
    if (is_public_key_name(entry.path().filename().string()))
      keys_.push_back(std::make_shared<LogKey>(load_public_key(entry.path()), registry_));
  }
}

std::string ReceiptFolder::objection(std::string_view receipt, const DeviceRequest& request) const {
  const std::optional<Proof> proof = proof_in(receipt);
  const std::optional<Buffer> raw = raw_bytes_in(proof);
  if (!raw) return "it is damaged";
  if (proof->seal.log != request.client.server || !std::ranges::equal(*raw, request.bytes))
    return "it is for another request";
  return keys_.empty() ? "" : check_proof(*proof, keys_, registry_).refusal;
}

std::filesystem::path ReceiptFolder::file_for(std::uint64_t counter, std::string_view ending) const {
  return folder_ / fmt::format("{:010}.{}", counter, ending);
}

void ReceiptFolder::put(const DeviceRequest& request, std::string_view receipt) {
  const std::string_view content = receipt.empty() ? text_of(request.bytes) : receipt;
  const std::string ending = receipt.empty() ? "request" : "receipt";
  std::filesystem::path file = file_for(request.counter, ending);
  // A second receipt for one request shows that the server lost the first, so both are evidence.
  for (int copy = 2; exists(file) && read_small_file(file, DeviceReply::kMaxReceiptSize) != content; ++copy)
    file = file_for(request.counter, fmt::format("{}.{}", copy, ending));
  write_whole_file(file, content, 0644);
  // Only a receipt shows that the server has all that came before.
  if (!receipt.empty() && keep_ && request.counter >= *keep_) discard_before(request.counter + 1 - *keep_);
}

void ReceiptFolder::discard_before(std::uint64_t counter) const {
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    const std::optional<std::int64_t> number = parse_count(name.substr(0, name.find('.')));
    if (number && static_cast<std::uint64_t>(*number) < counter) std::filesystem::remove(entry.path());
  }
}

std::optional<Buffer> ReceiptFolder::request(std::uint64_t counter) const {
  if (const auto file = file_for(counter, "receipt"); exists(file)) return raw_bytes_in(Proof::load(file));
  const auto file = file_for(counter, "request");
  if (!exists(file)) return std::nullopt;
  return to_buffer(bytes_of(read_small_file(file, DeviceReply::kMaxReceiptSize)));
}

}  // namespace ratchetlog::device
