// Writes keys and certificates in PEM form, without leaving a copy of a secret on the heap.
#pragma once

#include <openssl/bio.h>

#include <memory>

#include "schema/base/error.hpp"
#include "schema/base/new_file.hpp"

namespace ratchetlog {

// `write` calls one of OpenSSL's PEM_write_bio functions. The text passes through memory that is wiped.
template <typename Write>
void append_pem(NewFile& file, Write write) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> output(BIO_new(BIO_s_secmem()), BIO_free);
  if (!output || write(output.get()) != 1) throw Error("OpenSSL could not write PEM");
  char* text = nullptr;
  const long size = BIO_get_mem_data(output.get(), &text);
  file.append({text, static_cast<std::size_t>(size)});
}

}  // namespace ratchetlog
