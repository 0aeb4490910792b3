#include "schema/store/open_source.hpp"

#include "schema/store/untrusted_store.hpp"

namespace ratchetlog {

std::unique_ptr<LogSource> open_source(const std::filesystem::path& file, OpenStores* among) {
  return std::make_unique<UntrustedStore>(file, among);
}

}  // namespace ratchetlog
