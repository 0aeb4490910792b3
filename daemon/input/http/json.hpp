// What the decoders of JSON bodies share. simdjson does the parsing, and throws simdjson_error.
#pragma once

#include <simdjson.h>

#include <string>
#include <string_view>

namespace ratchetlog::input {

namespace ondemand = simdjson::ondemand;

inline constexpr std::size_t kDeepestJson = 100;

// A body of JSON objects, one after another.
class JsonBody {
 public:
  // Changes `body`, which must outlive this. A stray byte becomes its Latin-1 character and half a surrogate
  // pair U+FFFD, or else whoever could get one into a message would have its whole batch refused.
  explicit JsonBody(std::string& body);

  // Passes over blanks, and the brackets and commas of an array around the objects.
  bool at_end();

  // Valid until the next call. Throws HttpRefusal if something else comes next, or it is nested too deeply.
  ondemand::object next_object();

 private:
  std::string_view rest_;
  ondemand::parser parser_;
  ondemand::document document_;
};

// The length of the object or array that `text` starts with, going only by brackets and quotes; 0 if it does
// not end. Throws HttpRefusal if it is nested too deeply.
std::size_t length_of_json_container(std::string_view text);

// Appends the value without blanks. Numbers keep their digits.
void append_json_value(std::string& out, ondemand::value value);

// A number's digits, or the contents of a string. Valid as long as the object that it is in.
std::string_view json_scalar_text(ondemand::value value);

inline bool has_json_type(ondemand::value& value, ondemand::json_type type) {
  return value.type().value() == type;
}

}  // namespace ratchetlog::input
