#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace mobmind::formats {

// A fault in a file, found by code that does not know where it stands. A caller that does know
// turns it into an InputError.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) {
  throw Refusal(fmt::format(cause, std::forward<Args>(args)...));
}

// Runs `work`, and starts the cause of any refusal with `part`, such as `mesh 3`.
template <class Work>
auto in_part(const std::string& part, Work&& work) {
  try {
    return work();
  } catch (const Refusal& refusal) {
    throw Refusal(part + ": " + refusal.what());
  }
}

}  // namespace mobmind::formats
