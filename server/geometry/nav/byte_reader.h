#pragma once

// A ByteReader copies plain records out of untrusted bytes.

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "core/input_error.h"

namespace mobmind::nav {

static_assert(std::endian::native == std::endian::little, "stored meshes are little-endian");

using Bytes = std::span<const std::uint8_t>;

// A false count throws InputError before any memory is taken.
class ByteReader {
 public:
  ByteReader(Bytes bytes, std::string file) : rest_(bytes), file_(std::move(file)) {}

  Bytes rest() const { return rest_; }

  void require(bool sound, const char* cause) const {
    if (!sound) throw InputError(file_, 0, cause);
  }

  Bytes take(std::int64_t count, std::size_t size) {
    require(count >= 0, "it holds a negative count");
    require(static_cast<std::uint64_t>(count) <= rest_.size() / size, "it is cut short");
    const Bytes taken = rest_.first(static_cast<std::size_t>(count) * size);
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  template <class T>
  T read() {
    T value;
    std::memcpy(&value, take(1, sizeof(T)).data(), sizeof(T));
    return value;
  }

  template <class T>
  std::vector<T> read(std::int64_t count) {
    const Bytes bytes = take(count, sizeof(T));
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

 private:
  Bytes rest_;
  std::string file_;
};

}  // namespace mobmind::nav
