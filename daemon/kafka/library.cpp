#include "daemon/kafka/library.hpp"

#include <dlfcn.h>

#include "schema/base/error.hpp"

namespace ratchetlog::kafka {
namespace {

template <typename Call>
void find_call(void* handle, const char* name, Call& call) {
  call = reinterpret_cast<Call>(dlsym(handle, name));
  if (call == nullptr) throw Error("Kafka needs librdkafka 1.9 or later, and this one lacks {}", name);
}

Library load_library() {
  void* handle = dlopen("librdkafka.so.1", RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw Error("Kafka needs librdkafka (in Debian, librdkafka1): {}", dlerror());
  Library library{};
#define RATCHETLOG_FIND(name) find_call(handle, "rd_kafka_" #name, library.kafka_##name);
  RATCHETLOG_KAFKA_CALLS(RATCHETLOG_FIND)
#undef RATCHETLOG_FIND
  return library;
}

}  // namespace

const Library& rd() {
  static const Library library = load_library();
  return library;
}

}  // namespace ratchetlog::kafka
