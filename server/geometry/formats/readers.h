#pragma once

// Each format has one reader, which throws InputError where it knows the line, and InputFault
// elsewhere.

#include <string_view>

#include "geometry/formats/common/level_builder.h"
#include "geometry/formats/common/level_files.h"

namespace mobmind::formats {

void read_moving_ai(std::string_view text, LevelBuilder& level);
void read_rows(std::string_view text, std::size_t first_line, LevelBuilder& level);
void read_obj(std::string_view text, LevelBuilder& level);

// `file` is where the bytes came from: other files are found beside it. Each of these two tells
// its binary, XML and JSON forms apart by their content.
void read_gltf(std::string bytes, const std::filesystem::path& file, LevelFiles& files,
               LevelBuilder& level);
void read_tiled(std::string bytes, const std::filesystem::path& file, LevelFiles& files,
                LevelBuilder& level);

// This says what to export from LDtk instead of its own files.
[[noreturn]] void refuse_ldtk();

}  // namespace mobmind::formats
