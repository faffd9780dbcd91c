#pragma once

// An Origin says where something was written, so that a later error can name the place.

#include <cstddef>
#include <string>

#include "core/input_error.h"

namespace mobmind {

// The line is 0 when there is none to name.
struct Origin {
  std::string file;
  std::size_t line = 0;

  // The result reads "file:line: text".
  std::string describe(const std::string& text) const {
    return InputError(file, line, text).what();
  }
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(file, line, cause); }
};

}  // namespace mobmind
