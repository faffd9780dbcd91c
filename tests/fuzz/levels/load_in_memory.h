#pragma once

#include <string_view>

#include "geometry/formats/level_source.h"

namespace mobmind::fuzzing {

// Options that vary with the input's length, so that one corpus tries them all.
SourceSpec spec_for(std::string_view input);

// Loads a level without touching the disk, and aborts if the result breaks a promise of
// LevelSource. Lines of `=====` split the input into the level's own file, any file that it
// names, and any template.
void load_in_memory(const SourceSpec& spec, std::string_view input);

}  // namespace mobmind::fuzzing
