// The input is changes to an honest block, plain or compressed, or else a block by itself.
#include "schema/log/format/block.hpp"

#include <cstdlib>

using namespace ratchetlog;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Record record{.peer = "peer",
                      .raw = "web1 sshd: some text, some text",
                      .priority = 38,
                      .event_time = 5,
                      .host = {0, 4},
                      .message = {11, 20},
                      .sd = "{}"};
  std::array blocks{Block{1, uncompressed_block(record)}, pack_blocks(std::vector(5, record)).at(0),
                    Block{1, {data, data + size}}};
  for (Block& block : std::span(blocks).first(2)) {
    for (std::size_t index = 0; index + 1 < size; index += 2)
      block.bytes[data[index] % block.bytes.size()] = data[index + 1];
  }
  for (const Block& block : blocks) {
    const auto unpacked = unpack_block(block.bytes, block.count);
    if (!unpacked) continue;
    if (unpacked->records.size() != block.count ||
        !std::ranges::all_of(unpacked->records, &Record::well_formed))
      std::abort();
    if (!unpack_block(uncompressed_block(unpacked->records.back()), 1)) std::abort();
  }
  return 0;
}
