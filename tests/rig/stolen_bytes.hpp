// All that an intruder can read of a running log: its files, the WAL among them, and the memory in which
// this process keeps secrets.
#pragma once

#include "tests/rig/test_log.hpp"

namespace ratchetlog::test {

// Every run of 32 bytes in there that looks random, wherever it starts.
std::set<Digest> possible_secrets(const TestLog& log);

}  // namespace ratchetlog::test
