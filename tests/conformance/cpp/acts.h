#pragma once

#include <string_view>
#include <vector>

#include "mobmind/commands.h"

namespace mobmind::conformance {

inline constexpr client::EntityId kBig = 1ULL << 53U;
inline constexpr client::EntityId kHero = kBig + 1;
inline constexpr client::EntityId kWolf = (1ULL << 63U) + 5;
inline constexpr client::EntityId kGuard = 1;

std::vector<client::Command> commands_of(std::string_view act);

}  // namespace mobmind::conformance
