#pragma once

// A SparseList is for owners that mostly never use it, so it costs them one pointer.

#include <memory>
#include <span>
#include <vector>

namespace mobmind {

// Once used, the list keeps its memory, so a steady tick allocates nothing.
template <class T>
class SparseList {
 public:
  bool empty() const { return !items_ || items_->empty(); }
  std::span<const T> view() const { return items_ ? std::span<const T>(*items_) : std::span<T>(); }
  std::span<T> view() { return items_ ? std::span<T>(*items_) : std::span<T>(); }

  std::vector<T>& edit() {
    if (!items_) items_ = std::make_unique<std::vector<T>>();
    return *items_;
  }
  void clear() {
    if (items_) items_->clear();
  }

 private:
  std::unique_ptr<std::vector<T>> items_;
};

}  // namespace mobmind
