#pragma once

// This writes and flushes standard output. It throws if it cannot, so that a full disk is no
// success.

#include <cerrno>
#include <cstdio>
#include <string_view>
#include <system_error>

namespace mobmind::app {

inline void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

}  // namespace mobmind::app
