// Finds what looks like the number of a payment card.
#pragma once

#include <functional>
#include <string_view>

namespace ratchetlog {

// A card number has an issuer's prefix and length, and a valid Luhn check digit. Single spaces or dashes may
// group its digits, and it is not part of a longer word or number. `visit` gets views into `text`.
void for_each_card_number(std::string_view text, const std::function<void(std::string_view)>& visit);

}  // namespace ratchetlog
