#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

namespace mobmind {

// A SparseArray takes memory only for the pages that have been written, so a table of a large map
// costs a small world little. A reference into it lasts until the next edit.
template <class T>
class SparseArray {
 public:
  SparseArray() = default;
  explicit SparseArray(std::size_t size, T blank = {})
      : starts_(size / kPage + 1), values_(kPage, blank) {}

  bool empty() const { return starts_.empty(); }

  const T& operator[](std::size_t index) const {
    return values_[starts_[index / kPage] + index % kPage];
  }

  T& edit(std::size_t index) {
    std::uint32_t& start = starts_[index / kPage];
    if (start == 0) {
      start = static_cast<std::uint32_t>(values_.size());
      values_.resize(start + kPage, T(values_.front()));
    }
    return values_[start + index % kPage];
  }

  friend auto saved_fields(SparseArray& saved) { return std::tie(saved.starts_, saved.values_); }

 private:
  static constexpr std::size_t kPage = 256;

  // Every page that is still blank starts at 0, so reading needs no branch.
  std::vector<std::uint32_t> starts_;
  std::vector<T> values_;
};

}  // namespace mobmind
