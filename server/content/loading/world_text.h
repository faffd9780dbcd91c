#pragma once

// A recording keeps the text of its world files in these types, so that it needs no file later.

#include <algorithm>
#include <string>
#include <vector>

#include "core/reflect.h"

namespace mobmind {

// A WorldText is a world file as it was when it was read. A bare level has a path and no text.
struct WorldText {
  // The path is absolute.
  std::string path;
  std::string text;
  MOBMIND_FIELDS(path, text)
};

// The file itself comes first, and those that it includes follow.
using WorldTexts = std::vector<WorldText>;

// This compares the texts and ignores their paths.
inline bool say_the_same(const WorldTexts& a, const WorldTexts& b) {
  return std::ranges::equal(a, b, {}, &WorldText::text, &WorldText::text);
}

}  // namespace mobmind
