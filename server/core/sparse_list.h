#pragma once

#include <memory>
#include <span>
#include <vector>

namespace mobmind {

// A list that most of its owners never use, so it costs them one pointer. Once used it keeps its
// memory, and a steady tick allocates nothing.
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
