#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "geometry/formats/level_source.h"
#include "support/files.h"

namespace mobmind::testing {

// Writes level files into a fresh folder and loads them with `spec`.
class LevelFixture : public ::testing::Test {
 protected:
  LevelSource load(const std::string& name, std::string_view bytes);
  // Whether loading fails with an error that contains `words`.
  ::testing::AssertionResult refuses(const std::string& name, std::string_view bytes,
                                     std::string_view words);
  // The same, for whatever `spec` names.
  ::testing::AssertionResult refuses(std::string_view words) const;

  // This loads one of the files in the folder `files`.
  LevelSource load_kept(const std::string& name);

  TempDir dir;
  SourceSpec spec;
};

std::string kept_bytes(const std::string& name);

// With its first `from`, which must be there, changed to `to`.
std::string replaced(std::string text, std::string_view from, std::string_view to);

// These three try every triangle.
// The layer of a triangle that the segment touches, or empty for none.
std::string layer_hit(const LevelSource& level, Vec3 from, Vec3 to);
// Of the walkable triangles, seen from above. One that faces down counts as negative.
double floor_area(const LevelSource& level);
// One character a cell, with a slash after each row: . floor, # wall, space neither.
std::string picture(const LevelSource& level);

::testing::AssertionResult near(Vec3 actual, Vec3 expected, float tolerance = 1e-3F);
::testing::AssertionResult near(const Box& actual, Vec3 min, Vec3 max, float tolerance = 1e-3F);
bool same_mesh(const LevelSource& a, const LevelSource& b);

}  // namespace mobmind::testing
