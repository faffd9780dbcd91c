#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/memory.h"
#include "sim/entities/wheel.h"

namespace mobmind {

// A pooled block is for large records that stay blank while a mob has nothing to do. Such a slot
// costs a pointer, and reads as a blank record. Asking for write access gives it one of its own.
// Each chunk has its own pool, so chunks may do that in parallel.
template <class T>
class PooledBlock {
 public:
  std::size_t size() const { return records_.size(); }
  void reserve(std::size_t slots) { records_.reserve(slots); }
  void emplace_back() {
    if (records_.size() % kChunkSlots == 0) pools_.emplace_back();
    records_.push_back(&blank_);
  }

  bool has_record(Slot slot) const { return records_[slot] != &blank_; }
  const T& operator[](Slot slot) const { return *records_[slot]; }
  T& operator[](Slot slot) { return has_record(slot) ? *records_[slot] : take_record(slot); }
  void prefetch_pointer(Slot slot) const { prefetch(&records_[slot]); }

  void release_if_blank(Slot slot) {
    if (!has_record(slot) || !(*records_[slot] == blank_)) return;
    pools_[slot / kChunkSlots].spare.push_back(records_[slot]);
    records_[slot] = &blank_;
  }

  void reset(Slot slot) {
    (*this)[slot] = T();
    release_if_blank(slot);
  }

 private:
  using Page = std::array<T, 16>;

  struct alignas(64) Pool {
    std::vector<std::unique_ptr<Page>> pages;
    std::vector<T*> spare;
  };

  [[gnu::noinline]] T& take_record(Slot slot) {
    Pool& pool = pools_[slot / kChunkSlots];
    if (pool.spare.empty()) {
      Page& page = *pool.pages.emplace_back(std::make_unique<Page>());
      for (auto record = page.rbegin(); record != page.rend(); ++record)
        pool.spare.push_back(&*record);
    }
    records_[slot] = pool.spare.back();
    pool.spare.pop_back();
    return *records_[slot];
  }

  // Nothing ever writes to it.
  static inline T blank_{};

  std::vector<T*> records_;
  std::vector<Pool> pools_;
};

}  // namespace mobmind
