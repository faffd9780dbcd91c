#pragma once

// The guard scans TOML before the parser sees it.

#include <string>
#include <string_view>

namespace mobmind::content {

inline constexpr const char* kBackslashAdvice =
    "a backslash between double quotes starts an escape; write a path with forward slashes, as in "
    "\"levels/town.glb\", and a backslash itself as \\\\";

// This refuses, with an InputError, what would make the parser overflow its stack, run for minutes
// or take too much memory, and the slips of typing that the parser explains badly.
void guard_toml(std::string_view text, const std::string& file);

}  // namespace mobmind::content
