#pragma once

#include "ratchetlog/sign/plugin.h"
#include "ratchetlog/sign/scheme.hpp"

namespace ratchetlog::sign {

// Throws Error if the description is of another version, incomplete or beyond the limits.
SchemePtr plugin_scheme(const ratchetlog_sign_scheme* plugin);

// Throws Error, with the cause, if a few keys and signatures show that it breaks the contract of plugin.h.
// Requires a description that plugin_scheme() has accepted.
void try_plugin(const ratchetlog_sign_scheme& plugin);

}  // namespace ratchetlog::sign
