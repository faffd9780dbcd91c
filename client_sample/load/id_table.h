#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace mobmind::sample {

// This is a map from ids other than 0, in one array with linear probing. A thousand clients' tables
// do not fit in the cache, and unlike std::unordered_map, this one can be prefetched.
template <class Value>
class IdTable {
 public:
  void prefetch(std::uint64_t id) const { __builtin_prefetch(&slots_[home_of(id)]); }

  // This gives null if it is absent. The pointer is valid until the next change.
  Value* find(std::uint64_t id) {
    Slot& slot = slots_[place_of(id)];
    return slot.id != 0 ? &slot.value : nullptr;
  }

  // This returns whether the id is new.
  bool assign(std::uint64_t id, Value value) {
    if (count_ >= slots_.size() / 8 * 5) grow();
    Slot& slot = slots_[place_of(id)];
    const bool is_new = slot.id == 0;
    slot = {id, std::move(value)};
    count_ += is_new ? 1 : 0;
    return is_new;
  }

  void erase(std::uint64_t id) {
    std::size_t gap = place_of(id);
    if (slots_[gap].id == 0) return;
    // Each later entry of the run moves back into the gap, unless that is before its home.
    for (std::size_t at = wrap(gap + 1); slots_[at].id != 0; at = wrap(at + 1)) {
      if (wrap(at - home_of(slots_[at].id)) < wrap(at - gap)) continue;
      slots_[std::exchange(gap, at)] = std::move(slots_[at]);
    }
    slots_[gap] = {};
    --count_;
  }

 private:
  struct Slot {
    std::uint64_t id = 0;
    Value value{};
  };

  std::size_t wrap(std::size_t index) const { return index & (slots_.size() - 1); }

  std::size_t home_of(std::uint64_t id) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    return id * kGoldenRatio >> shift_;
  }

  // This is where it is, or else where it would go.
  std::size_t place_of(std::uint64_t id) const {
    std::size_t at = home_of(id);
    while (slots_[at].id != 0 && slots_[at].id != id) at = wrap(at + 1);
    return at;
  }

  void grow() {
    --shift_;
    for (Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.id != 0) slots_[place_of(slot.id)] = std::move(slot);
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  int shift_ = 64 - std::countr_zero(slots_.size());
  std::size_t count_ = 0;
};

}  // namespace mobmind::sample
