#pragma once

// These helpers read and hold the bytes of frames.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace mobmind::net {

using Bytes = std::span<const std::uint8_t>;

// A frame is a little-endian 32-bit size and then that many bytes. Wherever a frame is passed, it
// includes this prefix; limits on its size do not count the prefix.
inline constexpr std::size_t kPrefixBytes = 4;
// A received frame starts, prefix first, at a multiple of this, as FlatBuffers needs.
inline constexpr std::size_t kFrameAlignment = 8;

inline std::uint32_t read_prefix(const std::uint8_t* at) {
  return at[0] | at[1] << 8U | at[2] << 16U | std::uint32_t{at[3]} << 24U;
}

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline void append(std::vector<std::uint8_t>& buffer, Bytes bytes) {
  buffer.insert(buffer.end(), bytes.begin(), bytes.end());
}

// It empties a buffer. A large one is freed, so that one big frame does not cost memory for ever.
inline void recycle(std::vector<std::uint8_t>& buffer) {
  constexpr std::size_t kKeptBytes = std::size_t{32} * 1024;
  if (buffer.capacity() > kKeptBytes) buffer = std::vector<std::uint8_t>();
  buffer.clear();
}

}  // namespace mobmind::net
