// A file, a pipe or standard input, as the bytes that it holds.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "daemon/input/file/source.hpp"
#include "schema/base/descriptor.hpp"
#include "schema/base/micros.hpp"

namespace ratchetlog {

// Throws BadInput unless `path` ("-" for standard input) can be read. Does not open it, which for a
// named pipe would be noticed.
struct stat examine_input(const std::string& path);

class InputFile : public Source {
 public:
  // `on_read` is told the size of each piece.
  InputFile(const std::string& path, std::function<void(std::uint64_t)> on_read);

  std::string_view next() override;

  // Whether next() will return without waiting, after a wait of at most `timeout`.
  bool is_ready_within(Micros timeout) const;

 private:
  std::function<void(std::uint64_t)> on_read_;
  std::vector<char> buffer_;
  Descriptor descriptor_;
  bool ended_ = false;  // A terminal would otherwise be read again after its end of input.
};

}  // namespace ratchetlog
