#include "libsign/core/traces.hpp"

#include <alloca.h>
#include <sodium/utils.h>

#include "ratchetlog/sign/secret.hpp"

namespace ratchetlog::sign {
namespace {

// The calling convention lets any function destroy these registers, so nothing live is in them.
__attribute__((noinline)) void wipe_vector_registers() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512vl")) {  // Where glibc's memcpy works.
    asm volatile(
        ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "vpxord %xmm\\n, %xmm\\n, %xmm\\n\n.endr");
  }
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
  asm volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\npxor %%xmm\\n, %%xmm\\n\n.endr"
               :
               :
               : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",
                 "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
#elif defined(__aarch64__)
  // The caller's halves of v8 to v15 are saved and restored around this, which also clears the other halves.
  asm volatile(
      ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      "movi v\\n\\().16b, #0\n.endr"
      :
      :
      : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15",
        "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29",
        "v30", "v31");
#endif
}

}  // namespace

// AddressSanitizer would put unwiped red zones around the block.
__attribute__((noinline, no_sanitize("address"))) void wipe_traces(std::size_t stack_bytes) {
  wipe_vector_registers();
  sodium_memzero(alloca(stack_bytes), stack_bytes);
}

void wipe_traces() { wipe_traces(kDeepStack); }

}  // namespace ratchetlog::sign
