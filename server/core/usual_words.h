#pragma once

// Designers bring words from other games and engines, which no spelling leads from to ours.

#include <optional>
#include <span>
#include <string_view>

namespace mobmind {

// This returns what a world file calls the word, such as "sight.radius" for "aggro_radius". Its
// first part is always one of the known words.
std::optional<std::string_view> usual_meaning(std::string_view word,
                                              std::span<const std::string_view> known);

}  // namespace mobmind
