#pragma once

// Pieces of SVG text.

#include <string>
#include <string_view>
#include <vector>

#include "core/math.h"

namespace mobmind::svg {

// Any bytes as character data.
std::string escaped(std::string_view text);

// Attributes.
std::string fill(const char* colour);
std::string stroke(const char* colour, float width);

std::string circle(Vec2 at, float radius);

// Many shapes on a lattice of whole numbers, where those that look alike are drawn once.
class PathData {
 public:
  void add(std::vector<glm::ivec2> points);
  std::string elements();

 private:
  std::vector<std::string> shapes_;
};

}  // namespace mobmind::svg
