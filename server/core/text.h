#pragma once

#include <string>
#include <string_view>

namespace mobmind {

bool is_valid_utf8(std::string_view text);

// Users' text made fit for one line of a log or an error: in quotes, cut after 80 bytes, with
// control characters and broken UTF-8 written as \xNN.
std::string quote(std::string_view text);

}  // namespace mobmind
