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

// An InputFault is found by code that does not know which file it reads, and perhaps not which
// line. A caller that does know turns it into an InputError.
class InputFault : public std::runtime_error {
 public:
  explicit InputFault(const std::string& cause, std::size_t line = 0)
      : std::runtime_error(cause), line_(line) {}
  std::size_t line() const { return line_; }

 private:
  std::size_t line_;
};

}  // namespace mobmind
