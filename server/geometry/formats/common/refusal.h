#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace mobmind::formats {

// A fault found by code that does not know which file it reads, and perhaps not which line.
// A caller that does know turns it into an InputError.
class Refusal : public std::runtime_error {
 public:
  explicit Refusal(const std::string& cause, std::size_t line = 0)
      : std::runtime_error(cause), line_(line) {}
  std::size_t line() const { return line_; }

 private:
  std::size_t line_;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) {
  throw Refusal(fmt::format(cause, std::forward<Args>(args)...));
}

// Runs `work`. A refusal gains the part's name, such as `mesh 3`, and its line if it had none.
template <class Work>
decltype(auto) in_part(const std::string& part, std::size_t line, Work&& work) {
  try {
    return work();
  } catch (const Refusal& refusal) {
    throw Refusal(part + ": " + refusal.what(), refusal.line() != 0 ? refusal.line() : line);
  }
}

}  // namespace mobmind::formats
