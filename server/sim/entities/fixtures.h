#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/api/events.h"
#include "sim/api/setup.h"

namespace mobmind {

// Finds the few of many boxes that may touch a small area.
class BoxIndex {
 public:
  void build(std::span<const Box> boxes);
  // Calls visit(index), perhaps more than once unless the area is a point, until it returns true.
  template <class Visit>
  bool any_near(Vec3 a, Vec3 b, Visit&& visit) const;

 private:
  struct Range {
    std::int32_t left, right, top, bottom;
    Range(Vec3 a, Vec3 b);
    bool is_large() const { return std::int64_t{right - left + 1} * (bottom - top + 1) > 16; }
  };
  static std::int64_t key(std::int32_t x, std::int32_t z) { return (std::int64_t{z} << 32) + x; }

  std::uint32_t count_ = 0;
  std::vector<std::uint32_t> everywhere_;
  std::vector<std::pair<std::int64_t, std::uint32_t>> by_square_;
};

// What one world adds to its level: doors, lamps and tagged things.
class Fixtures {
 public:
  explicit Fixtures(const WorldSetup& setup);

  bool line_clear(Vec3 from, Vec3 to, LayerMask mask) const {
    return sight_->clear(from, to, mask) && (closed_count_ == 0 || !door_between(from, to));
  }
  bool line_clear(Vec3 from, Vec3 to) const { return line_clear(from, to, default_mask_); }
  // A closed door on the segment, or null.
  const Door* door_between(Vec3 from, Vec3 to) const;

  // From 0 to 1.
  float light_at(Vec3 point) const;
  float ambient_light() const { return ambient_light_; }

  std::span<const Door> doors() const { return doors_; }
  const Door* find_door(std::uint64_t id) const;
  void set_open(const Door& door, bool open);
  ClosedDoors closed_doors() const { return closed_count_ > 0 ? closed_ : ClosedDoors(); }
  // Changes whenever a door does.
  std::uint32_t doors_version() const { return doors_version_; }

  // Both lists are in id order.
  std::span<const Lamp> lamps() const { return lamps_; }
  const Lamp* find_lamp(std::uint64_t id) const;
  // Call index_lamps before the next light_at.
  void put_lamp(const Lamp& lamp);
  void index_lamps();

  std::span<const Thing> things() const { return things_; }
  const Thing* find_thing(std::uint64_t id) const;
  void put_thing(const Thing& thing);
  void remove_thing(const Thing& thing);

  // The doors must be the same ones, in the same order.
  void restore(std::span<const Door> doors, std::uint32_t doors_version, std::vector<Lamp> lamps,
               std::vector<Thing> things);

 private:
  const Sight* sight_;
  LayerMask default_mask_;
  std::uint32_t closed_count_ = 0;
  std::uint32_t doors_version_ = 0;
  float ambient_light_;
  bool lamps_moved_ = false;
  std::vector<Door> doors_;
  std::vector<std::uint8_t> closed_;
  BoxIndex door_index_;
  std::vector<Lamp> lamps_;
  BoxIndex lamp_index_;
  std::vector<Thing> things_;
};

event::DoorChanged announcement_of(const Door& door);
event::LampChanged announcement_of(const Lamp& lamp);
event::ThingChanged announcement_of(const Thing& thing, bool present);

template <class Visit>
bool BoxIndex::any_near(Vec3 a, Vec3 b, Visit&& visit) const {
  if (by_square_.empty() || Range(a, b).is_large()) {
    for (std::uint32_t index = 0; index < count_; ++index) {
      if (visit(index)) return true;
    }
    return false;
  }
  if (std::any_of(everywhere_.begin(), everywhere_.end(), visit)) return true;
  const Range range(a, b);
  for (std::int32_t z = range.top; z <= range.bottom; ++z) {
    auto entry =
        std::lower_bound(by_square_.begin(), by_square_.end(), std::pair(key(range.left, z), 0U));
    for (; entry != by_square_.end() && entry->first <= key(range.right, z); ++entry) {
      if (visit(entry->second)) return true;
    }
  }
  return false;
}

}  // namespace mobmind
