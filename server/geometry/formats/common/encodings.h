#pragma once

// This header decodes the ways in which level files pack their binary data.

#include <cstring>
#include <string>
#include <string_view>

namespace mobmind::formats {

// White space is skipped.
std::string decode_base64(std::string_view text);
// This undoes the %20 of a URI.
std::string decode_percents(std::string_view text);

// This refuses data that does not come to exactly `size` bytes, and never makes more. `method` is
// "zlib", "gzip", "zstd", or empty for none.
std::string decompress(std::string_view method, std::string packed, std::size_t size);

// Numbers are little-endian, like every machine that the server runs on. The caller checks the
// range.
template <class Number>
Number number_at(std::string_view bytes, std::size_t offset) {
  Number number;
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

}  // namespace mobmind::formats
