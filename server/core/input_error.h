#pragma once

// An InputError says that something a user wrote or saved is wrong. Programs print it and exit with
// 2.

#include <cstddef>
#include <stdexcept>
#include <string>

namespace mobmind {

class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  // The message reads "file:line: cause", or "file: cause" when the line is 0.
  InputError(const std::string& file, std::size_t line, const std::string& cause)
      : std::runtime_error(file + (line > 0 ? ":" + std::to_string(line) : "") + ": " + cause) {}
};

}  // namespace mobmind
