#include "net/frame_reader.h"

#include <algorithm>

namespace mobmind::net {

namespace {

bool is_aligned(const std::uint8_t* at) {
  return reinterpret_cast<std::uintptr_t>(at) % kFrameAlignment == 0;
}

}  // namespace

FrameReader::Status FrameReader::read(Bytes& input) {
  if (failure_ != Status::need_more) return failure_;
  if (!frame_.empty()) {
    frame_ = {};
    recycle(partial_);
  }
  if (partial_.empty() && input.size() >= kPrefixBytes && is_aligned(input.data())) {
    if (check_prefix(input.data()) != Status::need_more) return failure_;
    if (input.size() >= kPrefixBytes + claimed_bytes_) {
      frame_ = input.first(kPrefixBytes + claimed_bytes_);
      input = input.subspan(frame_.size());
      return Status::frame;
    }
  }
  if (partial_.size() < kPrefixBytes) {
    take(input, kPrefixBytes);
    if (partial_.size() < kPrefixBytes) return Status::need_more;
    if (check_prefix(partial_.data()) != Status::need_more) return failure_;
  }
  take(input, kPrefixBytes + claimed_bytes_);
  if (partial_.size() < kPrefixBytes + claimed_bytes_) return Status::need_more;
  frame_ = partial_;
  return Status::frame;
}

FrameReader::Status FrameReader::check_prefix(const std::uint8_t* prefix) {
  claimed_bytes_ = read_prefix(prefix);
  if (claimed_bytes_ == 0) failure_ = Status::empty;
  if (claimed_bytes_ > max_frame_bytes_) failure_ = Status::too_large;
  return failure_;
}

void FrameReader::take(Bytes& input, std::size_t until_size) {
  const std::size_t count = std::min(input.size(), until_size - partial_.size());
  append(partial_, input.first(count));
  input = input.subspan(count);
}

}  // namespace mobmind::net
