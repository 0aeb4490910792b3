// Keeps keys out of core dumps, debuggers and swap.
#pragma once

namespace ratchetlog {

// No core dump, and no debugger of the same user.
void forbid_memory_dumps();

// Keeps out of swap the stack that this thread's later calls will use, where keys pass while they sign.
// False if the system refuses.
bool lock_stack();

}  // namespace ratchetlog
