// The key=value pairs in a line of text, as logfmt, PAM, sudo, Postfix, netfilter, CEF and auditd write them.
#pragma once

#include "schema/filter/field.hpp"

namespace ratchetlog {

// auditd writes a value in hex, without quotes, if it holds a space or an unusual byte.
enum class PairDialect { kPlain, kAudit };

void for_each_pair(std::string_view text, PairDialect dialect, const FieldVisitor& visit);

}  // namespace ratchetlog
