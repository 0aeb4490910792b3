// A Report as text for people, or as JSON. Both are safe to print, whatever a store held.
#pragma once

#include <string>

#include "verifier/rules/report.hpp"

namespace ratchetlog {

// A few lines for a person.
std::string summary_for_people(const Report& report);

// One JSON object.
std::string summary_as_json(const Report& report);

// What a reader must be told even of an intact log: which records are absent, and which checks could not
// apply.
std::vector<std::string> warnings_of(const Report& report);

// What witnesses and time-stamp authorities vouch for. Each line finishes "Vouched for ...".
std::vector<std::string> sentences_of(const Attested& attested);

// Such as "records 4-9 (2026-03-04 08:00 to ...) were pruned, and are in none of the stores; ...".
std::string hole_sentence(const Hole& hole);

}  // namespace ratchetlog
