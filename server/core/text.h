#pragma once

// These functions turn users' bytes into UTF-8, check it, and make it safe to print.

#include <string>
#include <string_view>

namespace mobmind {

// A byte-order mark chooses the encoding and is dropped. Bytes without one are left as they are.
std::string as_utf8(std::string bytes);
bool is_valid_utf8(std::string_view text);

// This returns the first character of a text that is not empty, or its first run of broken bytes.
std::string_view first_character(std::string_view text);

// This makes users' text fit for one line of a log or an error: it is put in quotes and cut after
// 80 bytes, and control characters and broken UTF-8 are written as \xNN.
std::string quote(std::string_view text);

}  // namespace mobmind
