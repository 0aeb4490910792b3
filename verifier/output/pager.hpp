// Sends long output through a pager, as journalctl and git do.
#pragma once

#include <cstdio>

#include "schema/base/descriptor.hpp"

namespace ratchetlog {

// While it lives, standard output goes to $RATCHETLOG_PAGER, $PAGER or less. An empty setting, or a program
// that is not there, means none. Destruction waits until the reader has quit.
class Pager {
 public:
  explicit Pager(bool is_wanted);
  Pager(const Pager&) = delete;
  Pager& operator=(const Pager&) = delete;
  ~Pager();

 private:
  std::FILE* pipe_ = nullptr;
  Descriptor terminal_;
};

}  // namespace ratchetlog
