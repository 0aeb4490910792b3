// The start of a pipe, held in memory so that it can be examined before it is imported.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/input/file/input_file.hpp"

namespace ratchetlog {

class PipeStart : public Source {
 public:
  // Waits for the first bytes, and then takes what comes within a second, up to 16 MiB.
  explicit PipeStart(std::unique_ptr<InputFile> pipe);

  // Gives only the start, and throws BadInput after it if the pipe has not ended. Only before next().
  std::unique_ptr<Source> copy() const;

  // The start, and then the rest.
  std::string_view next() override;

 private:
  std::unique_ptr<InputFile> pipe_;
  std::vector<std::string> pieces_;
  std::size_t pieces_given_ = 0;
  bool ended_ = false;
};

}  // namespace ratchetlog
