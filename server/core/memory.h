#pragma once

// These hints to the kernel and the processor make large arrays quicker to visit.

#include <cstddef>

namespace mobmind {

// This asks for large pages under an array that has not been written yet. With small ones, a tick
// of a large world spends much of its time translating addresses.
void prefer_huge_pages(const void* data, std::size_t bytes);

// This starts loading an object, which may itself be a pointer, into the cache.
template <class T>
void prefetch(const T* object) {
  constexpr std::size_t kLine = 64;
  const auto* bytes = reinterpret_cast<const char*>(object);
  for (std::size_t offset = 0; offset < sizeof(T); offset += kLine)  // NOLINT(bugprone-sizeof*)
    __builtin_prefetch(bytes + offset);
  if constexpr (kLine % sizeof(T) != 0) __builtin_prefetch(bytes + sizeof(T) - 1);  // NOLINT
  // GCC drops the calls to a function that does nothing but prefetch.
  asm volatile("");
}

}  // namespace mobmind
