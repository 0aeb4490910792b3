// The input is read as a file of a mirror's journal. No entry may stay readable when a byte of it changes.
#include "daemon/mirror/journal.hpp"

#include <cstdlib>

using namespace ratchetlog;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (ByteReader in({data, size});;) {
    const Bytes start = in.rest();
    if (!mirror::read_journal_entry(in)) return 0;
    Buffer changed = to_buffer(start.first(start.size() - in.rest().size()));
    changed[size % changed.size()] ^= 1;
    if (ByteReader again(changed); mirror::read_journal_entry(again)) std::abort();
  }
}
