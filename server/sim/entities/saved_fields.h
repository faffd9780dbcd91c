#pragma once

// Lists the members of a struct that is part of a world's exact state. The list stands below the
// struct, and stops compiling when the struct gains or loses a member.

#include <tuple>

#define MOBMIND_SAVED(Type, ...)          \
  inline auto saved_fields(Type& saved) { \
    auto& [__VA_ARGS__] = saved;          \
    return std::tie(__VA_ARGS__);         \
  }
