#pragma once

#include <cstddef>
#include <string>

#include "core/input_error.h"

namespace mobmind {

// Where something was written. The line is 0 when there is none to name.
struct Origin {
  std::string file;
  std::size_t line = 0;

  // "file:line: text"
  std::string describe(const std::string& text) const {
    return InputError(file, line, text).what();
  }
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(file, line, cause); }
};

}  // namespace mobmind
