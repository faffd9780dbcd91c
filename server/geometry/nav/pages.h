#pragma once

// Pages are an array that a copy shares with its original, page by page, until it writes to one.
// That lets each world change a little of a navmesh that hundreds of worlds stand on.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

namespace mobmind::nav {

template <class T>
class Pages {
 public:
  Pages() = default;
  // The original must outlive the copy, and no longer change.
  Pages(const Pages& original) : pages_(original.pages_), size_(original.size_) {}
  Pages(Pages&&) noexcept = default;
  Pages& operator=(Pages&&) noexcept = default;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](std::size_t index) const { return pages_[index / kSize][index % kSize]; }

  T& edit(std::size_t index) {
    const std::size_t page = index / kSize;
    if (own_.size() <= page) own_.resize(page + 1);
    if (!own_[page]) {
      own_[page] = std::make_unique<T[]>(kSize);
      if (pages_[page] != nullptr) std::copy_n(pages_[page], kSize, own_[page].get());
      pages_[page] = own_[page].get();
    }
    return own_[page][index % kSize];
  }

  void grow_to(std::size_t size) {
    size_ = std::max(size_, size);
    while (pages_.size() * kSize < size_) {
      pages_.push_back(nullptr);
      edit((pages_.size() - 1) * kSize);
    }
  }

  void push_back(T item) {
    grow_to(size_ + 1);
    edit(size_ - 1) = std::move(item);
  }

 private:
  static constexpr std::size_t kSize = 256;

  std::vector<const T*> pages_;
  // A page that is missing here is the original's.
  std::vector<std::unique_ptr<T[]>> own_;
  std::size_t size_ = 0;
};

}  // namespace mobmind::nav
