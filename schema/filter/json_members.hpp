// The members of a JSON object, read without building a tree. Unlike a strict parser it takes bytes that are
// not UTF-8, and gives what it can of an object that was cut short.
#pragma once

#include <cstddef>

#include "schema/filter/field.hpp"

namespace ratchetlog {

// Visits each string, number, true and false in the object that `text` starts with. An array's items share
// its name. Returns how many bytes it read.
std::size_t for_each_json_member(std::string_view text, const FieldVisitor& visit);

// The length of the JSON string that `text` starts with, quotes included.
std::size_t json_string_length(std::string_view text);

}  // namespace ratchetlog
