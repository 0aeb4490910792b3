// Splits a listener's URL into its address and its options. listener.hpp gives the options their meaning.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "daemon/config/assignment.hpp"
#include "daemon/config/input_config.hpp"

namespace ratchetlog {

struct ListenerUrl {
  ListenerConfig address;           // Protocol, and host and port or path.
  std::vector<Assignment> options;  // From the query; values with commas are lists.
};

// Throws Error.
ListenerUrl read_url(const Assignment& url);

// Reads "HOST:PORT", the part of `url` after its scheme. Without a port, the listener keeps its own.
void read_host_and_port(const Assignment& url, std::string_view rest, ListenerConfig& listener);

// A URL alone, or a table that has one among its options. `example` goes into the Error if it has none.
std::pair<Assignment, std::vector<Assignment>> url_and_members(const Assignment& item,
                                                               std::string_view example);

// The options in what follows the URL's "?".
std::vector<Assignment> read_query(const Assignment& url, std::string_view query);

std::string percent_decode(std::string_view text);

// Escapes what has a meaning in a URL, and control characters.
std::string percent_encode(std::string_view text);

}  // namespace ratchetlog
