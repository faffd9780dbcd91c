#pragma once

#include <cstdio>
#include <cstdlib>

// A finding, whatever NDEBUG says.
inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", rule);
  std::abort();
}
