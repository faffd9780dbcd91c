#include "sim/saving/image_stream.h"

#include <zstd.h>

#include <algorithm>

#include "core/input_error.h"

namespace mobmind {

namespace {

constexpr std::size_t kPieceBytes = std::size_t{64} << 10;
constexpr int kQuickCompression = 1;

[[noreturn]] void refuse_image() { throw InputError("the saved image is cut short"); }

std::string_view take_frame(std::string_view& frames) {
  const std::size_t size = ZSTD_findFrameCompressedSize(frames.data(), frames.size());
  if (ZSTD_isError(size) != 0 || ZSTD_getFrameContentSize(frames.data(), size) > kPieceBytes)
    refuse_image();
  const std::string_view frame = frames.substr(0, size);
  frames.remove_prefix(size);
  return frame;
}

}  // namespace

ImageStream::ImageStream()
    : piece_(kPieceBytes, '\0'), compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!compressor_) throw std::bad_alloc();
}

ImageStream::ImageStream(std::string_view image) : unread_(image) {
  while (!image.empty()) {
    const std::string_view frame = take_frame(image);
    bytes_in_later_pieces_ += ZSTD_getFrameContentSize(frame.data(), frame.size());
  }
}

void ImageStream::expect_at_least(std::size_t bytes) const {
  if (bytes > bytes_left()) refuse_image();
}

std::string ImageStream::take() {
  write_piece();
  return std::move(written_);
}

void ImageStream::pass_across_pieces(char* value, std::size_t size) {
  while (size > 0) {
    if (used_ == piece_.size()) is_reading() ? read_piece() : write_piece();
    const std::size_t part = std::min(size, piece_.size() - used_);
    pass_bytes(value, part);
    value += part;
    size -= part;
  }
}

void ImageStream::write_piece() {
  const std::size_t start = written_.size();
  const std::size_t room = ZSTD_compressBound(used_);
  written_.resize(start + room);
  const std::size_t size = ZSTD_compressCCtx(compressor_.get(), &written_[start], room,
                                             piece_.data(), used_, kQuickCompression);
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  written_.resize(start + size);
  used_ = 0;
}

void ImageStream::read_piece() {
  const std::string_view frame = take_frame(unread_);
  piece_.resize(ZSTD_getFrameContentSize(frame.data(), frame.size()));
  if (ZSTD_decompress(piece_.data(), piece_.size(), frame.data(), frame.size()) != piece_.size())
    refuse_image();
  bytes_in_later_pieces_ -= piece_.size();
  used_ = 0;
}

}  // namespace mobmind
