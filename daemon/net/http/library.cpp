#include "daemon/net/http/library.hpp"

#include <dlfcn.h>

#include "schema/base/error.hpp"

namespace ratchetlog {
namespace {

Microhttpd load_microhttpd() {
  void* handle = dlopen("libmicrohttpd.so.12", RTLD_NOW | RTLD_LOCAL);
  const auto find = [handle]<typename Call>(const char* name, Call& call) {
    call = handle != nullptr ? reinterpret_cast<Call>(dlsym(handle, name)) : nullptr;
    if (call == nullptr) throw Error("serving HTTP needs libmicrohttpd: {}", dlerror());
  };
  Microhttpd library{};
#define RATCHETLOG_FIND(name) find("MHD_" #name, library.name);
  RATCHETLOG_MHD_CALLS(RATCHETLOG_FIND)
#undef RATCHETLOG_FIND
  return library;
}

}  // namespace

const Microhttpd& mhd() {
  static const Microhttpd library = load_microhttpd();
  return library;
}

}  // namespace ratchetlog
