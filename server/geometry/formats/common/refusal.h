#pragma once

// The readers refuse a file through these helpers, which name the part that is at fault.

#include <fmt/core.h>

#include <string>
#include <utility>

#include "core/origin.h"

namespace mobmind::formats {

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) {
  throw InputFault(fmt::format(cause, std::forward<Args>(args)...));
}

// This runs `work`. A fault gains the part's name, such as `mesh 3`, and its line if it had none.
template <class Work>
decltype(auto) in_part(const std::string& part, std::size_t line, Work&& work) {
  try {
    return work();
  } catch (const InputFault& refusal) {
    throw InputFault(part + ": " + refusal.what(), refusal.line() != 0 ? refusal.line() : line);
  }
}

}  // namespace mobmind::formats
