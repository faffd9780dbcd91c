#pragma once

// One reader a format. Each throws InputError where it knows the line, and Refusal elsewhere.

#include <string_view>

#include "geometry/formats/level_builder.h"

namespace mobmind::formats {

void read_moving_ai(std::string_view text, LevelBuilder& level);
void read_rows(std::string_view text, std::size_t first_line, LevelBuilder& level);
void read_obj(std::string_view text, LevelBuilder& level);

}  // namespace mobmind::formats
