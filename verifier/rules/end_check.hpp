// Whether anything was cut from the end. One store's proof does not stand in for another's: last night's
// snapshot proves its own end, and says nothing of what the live store held this morning.
#pragma once

#include "verifier/rules/exhibit.hpp"

namespace ratchetlog {

// The number of the next seal after `number` with which a store claims to end. A walk must not leap past it.
std::int64_t next_claimed_end(const std::vector<Exhibit*>& exhibits, std::int64_t number);

// `last` is the last authentic seal of all. An end that is not proven is a finding only if `matters`.
void check_ends(const std::vector<Exhibit*>& exhibits, const Seal& last, bool matters, const Request& request,
                Report& report);

}  // namespace ratchetlog
