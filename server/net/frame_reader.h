#pragma once

// A frame reader cuts a stream of bytes into frames. Its memory grows with the bytes that have
// come, not with the size that a prefix claims.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "net/bytes.h"

namespace mobmind::net {

class FrameReader {
 public:
  enum class Status { need_more, frame, too_large, empty };

  explicit FrameReader(std::size_t max_frame_bytes) : max_frame_bytes_(max_frame_bytes) {}

  // It takes bytes off the front of `input`, up to the end of one frame. After too_large or empty
  // it takes no more, and answers the same.
  Status read(Bytes& input);
  // Call it after Status::frame. The frame may point into that input, and is valid until the next
  // read().
  Bytes frame() const { return frame_; }
  // This is what the latest prefix said.
  std::uint32_t claimed_bytes() const { return claimed_bytes_; }
  bool is_inside_frame() const { return frame_.empty() && !partial_.empty(); }

  std::size_t max_frame_bytes() const { return max_frame_bytes_; }
  void set_max_frame_bytes(std::size_t bytes) { max_frame_bytes_ = bytes; }

 private:
  Status check_prefix(const std::uint8_t* prefix);
  void take(Bytes& input, std::size_t until_size);

  std::size_t max_frame_bytes_;
  std::uint32_t claimed_bytes_ = 0;
  Status failure_ = Status::need_more;
  std::vector<std::uint8_t> partial_;
  Bytes frame_;
};

}  // namespace mobmind::net
