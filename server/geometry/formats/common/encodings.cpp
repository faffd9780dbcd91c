#include "geometry/formats/common/encodings.h"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <bit>
#include <charconv>
#include <cstdint>

#include "core/base64.h"
#include "core/text.h"
#include "geometry/formats/common/refusal.h"

namespace mobmind::formats {

static_assert(std::endian::native == std::endian::little);

namespace {

[[noreturn]] void refuse_excess(std::size_t size) {
  refuse("the data holds more than the {} bytes that its width and height call for", size);
}

std::string inflated(std::string& packed, std::size_t size) {
  // The spare byte shows that there was too much.
  std::string bytes(size + 1, '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = static_cast<uInt>(bytes.size());
  constexpr int kZlibOrGzip = MAX_WBITS + 32;
  if (inflateInit2(&stream, kZlibOrGzip) != Z_OK) throw std::bad_alloc();
  const int status = inflate(&stream, Z_FINISH);
  bytes.resize(stream.total_out);
  inflateEnd(&stream);
  if (bytes.size() > size) refuse_excess(size);
  if (status != Z_STREAM_END) refuse("the compressed data is damaged or cut short");
  return bytes;
}

std::string from_zstd(std::string_view packed, std::size_t size) {
  std::string bytes(size, '\0');
  const std::size_t result = ZSTD_decompress(bytes.data(), size, packed.data(), packed.size());
  if (ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall) refuse_excess(size);
  if (ZSTD_isError(result) != 0) refuse("the compressed data is damaged or cut short");
  bytes.resize(result);
  return bytes;
}

}  // namespace

std::string decode_base64(std::string_view text) {
  std::optional<std::string> bytes = from_base64(text);
  if (!bytes) refuse("the data holds a character that does not belong in base64");
  return std::move(*bytes);
}

std::string decode_percents(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::uint8_t byte = 0;
    const char* digits = text.data() + at + 1;
    const bool escaped = text[at] == '%' && at + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    result += escaped ? static_cast<char>(byte) : text[at];
    at += escaped ? 2 : 0;
  }
  return result;
}

std::string decompress(std::string_view method, std::string packed, std::size_t size) {
  if (method == "zlib" || method == "gzip") {
    packed = inflated(packed, size);
  } else if (method == "zstd") {
    packed = from_zstd(packed, size);
  } else if (!method.empty()) {
    refuse("the compression {} is not supported; use zlib, gzip or zstd", quote(method));
  }
  if (packed.size() > size) refuse_excess(size);
  if (packed.size() < size) refuse("the data is cut short: {} of {} bytes", packed.size(), size);
  return packed;
}

}  // namespace mobmind::formats
