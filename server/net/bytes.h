#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace mobmind::net {

using Bytes = std::span<const std::uint8_t>;

// A frame is a little-endian 32-bit size and then that many bytes. Wherever a frame is passed, it
// includes this prefix; limits on its size do not count the prefix.
inline constexpr std::size_t kPrefixBytes = 4;
// A received frame starts, prefix first, at a multiple of this, as FlatBuffers needs.
inline constexpr std::size_t kFrameAlignment = 8;

}  // namespace mobmind::net
