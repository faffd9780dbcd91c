#pragma once

#include <string>
#include <string_view>

namespace mobmind::content {

// Refuses, with an InputError, what would make the TOML parser overflow its stack, run for minutes
// or take too much memory, and the slips of typing that it explains badly.
void guard_toml(std::string_view text, const std::string& file);

}  // namespace mobmind::content
