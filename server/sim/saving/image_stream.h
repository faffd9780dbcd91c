#pragma once

// An image is compressed piece by piece as it is written, so that a large world never lies in
// memory twice. Each piece is a zstd frame.

#include <cstring>
#include <memory>
#include <string>
#include <string_view>

struct ZSTD_CCtx_s;

namespace mobmind {

class ImageStream {
 public:
  // The first writes an image, and the second reads one. Reading throws InputError.
  ImageStream();
  explicit ImageStream(std::string_view image);

  bool is_reading() const { return compressor_ == nullptr; }

  // This copies from the value into the image, or back.
  void pass_bytes(void* value, std::size_t size) {
    if (size > piece_.size() - used_) return pass_across_pieces(static_cast<char*>(value), size);
    is_reading() ? std::memcpy(value, &piece_[used_], size)
                 : std::memcpy(&piece_[used_], value, size);
    used_ += size;
  }

  // A reader calls this before it makes room for a list, whose every item takes a byte or more.
  void expect_at_least(std::size_t bytes) const;
  bool is_spent() const { return bytes_left() == 0; }
  std::string take();

 private:
  std::size_t bytes_left() const { return bytes_in_later_pieces_ + piece_.size() - used_; }
  void pass_across_pieces(char* value, std::size_t size);
  void write_piece();
  void read_piece();

  std::string piece_;
  std::size_t used_ = 0;

  std::shared_ptr<ZSTD_CCtx_s> compressor_;
  std::string written_;
  std::string_view unread_;
  std::size_t bytes_in_later_pieces_ = 0;
};

}  // namespace mobmind
