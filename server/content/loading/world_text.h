#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/reflect.h"

namespace mobmind {

// A world file as it was when it was read. A bare level has a path and no text.
struct WorldText {
  // Absolute.
  std::string path;
  std::string text;
  MOBMIND_FIELDS(path, text)
};

// The file itself, then those that it includes.
using WorldTexts = std::vector<WorldText>;

// Wherever they were.
inline bool say_the_same(const WorldTexts& a, const WorldTexts& b) {
  return std::ranges::equal(a, b, {}, &WorldText::text, &WorldText::text);
}

}  // namespace mobmind
