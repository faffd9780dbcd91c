#pragma once

// An InlineVector is a short list that never allocates.

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

namespace mobmind {

template <class T, std::size_t Capacity>
class InlineVector {
 public:
  using value_type = T;

  void push_back(const T& value) {
    assert(!full());
    items_[size_++] = value;
  }
  void clear() { size_ = 0; }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == Capacity; }
  const T& operator[](std::size_t index) const { return items_[index]; }
  const T& back() const { return items_[size_ - 1]; }
  const T* data() const { return items_.data(); }
  const T* begin() const { return items_.data(); }
  const T* end() const { return items_.data() + size_; }

 private:
  std::uint32_t size_ = 0;
  std::array<T, Capacity> items_{};
};

}  // namespace mobmind
