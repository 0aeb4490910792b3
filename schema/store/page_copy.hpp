// Copies a store page by page, as of one moment, so that the copy is the same evidence, damage and all.
#pragma once

#include "schema/store/untrusted_store.hpp"

namespace ratchetlog {

// `path` is an empty file. The copy gains the secret that proves the store's end; false if there is none to
// be had. Throws Error.
[[nodiscard]] bool copy_store_pages(UntrustedStore& store, const std::filesystem::path& path);

}  // namespace ratchetlog
