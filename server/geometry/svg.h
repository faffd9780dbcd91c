#pragma once

// These helpers write pieces of SVG text.

#include <string>
#include <string_view>
#include <vector>

#include "core/math.h"

namespace mobmind::svg {

// This makes character data of any bytes.
std::string escaped(std::string_view text);

// These return attributes.
std::string fill(const char* colour);
std::string stroke(const char* colour, float width);

std::string circle(Vec2 at, float radius);

// PathData holds many shapes on a lattice of whole numbers, and draws those that look alike once.
class PathData {
 public:
  void add(std::vector<glm::ivec2> points);
  std::string elements();

 private:
  std::vector<std::string> shapes_;
};

}  // namespace mobmind::svg
