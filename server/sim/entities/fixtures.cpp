#include "sim/entities/fixtures.h"

#include <cmath>

namespace mobmind {

namespace {

template <class Items>
auto place_of(Items& items, std::uint64_t id) {
  return std::partition_point(items.begin(), items.end(),
                              [id](const auto& item) { return item.id < id; });
}

template <class T>
const T* find_by_id(const std::vector<T>& items, std::uint64_t id) {
  const auto place = place_of(items, id);
  return place != items.end() && place->id == id ? &*place : nullptr;
}

template <class T>
void put_by_id(std::vector<T>& items, const T& item) {
  const auto place = place_of(items, item.id);
  if (place != items.end() && place->id == item.id) {
    *place = item;
  } else {
    items.insert(place, item);
  }
}

}  // namespace

BoxIndex::Range::Range(Vec3 a, Vec3 b) {
  const auto square = [](float metres) {
    return static_cast<std::int32_t>(std::floor(metres / 16));
  };
  left = square(std::min(a.x, b.x));
  right = square(std::max(a.x, b.x));
  top = square(std::min(a.z, b.z));
  bottom = square(std::max(a.z, b.z));
}

void BoxIndex::build(std::span<const Box> boxes) {
  constexpr std::size_t kWorthIndexing = 5;
  count_ = static_cast<std::uint32_t>(boxes.size());
  everywhere_.clear();
  by_square_.clear();
  if (boxes.size() < kWorthIndexing) return;
  for (std::uint32_t index = 0; index < count_; ++index) {
    const Range range(boxes[index].min, boxes[index].max);
    if (range.is_large()) {
      everywhere_.push_back(index);
      continue;
    }
    for (std::int32_t z = range.top; z <= range.bottom; ++z) {
      for (std::int32_t x = range.left; x <= range.right; ++x) {
        by_square_.emplace_back(key(x, z), index);
      }
    }
  }
  std::sort(by_square_.begin(), by_square_.end());
}

Fixtures::Fixtures(const WorldSetup& setup)
    : sight_(&setup.level->sight()),
      default_mask_(sight_->default_mask()),
      ambient_light_(setup.ambient_light),
      doors_(setup.doors) {
  std::vector<Box> boxes;
  for (const Door& door : doors_) {
    boxes.push_back(door.box);
    closed_.push_back(door.open ? 0 : 1);
    closed_count_ += closed_.back();
  }
  door_index_.build(boxes);
  for (const Lamp& lamp : setup.lamps) put_lamp(lamp);
  index_lamps();
  for (const Thing& thing : setup.things) put_thing(thing);
}

const Door* Fixtures::door_between(Vec3 from, Vec3 to) const {
  const Door* found = nullptr;
  door_index_.any_near(from, to, [&](std::uint32_t index) {
    if (closed_[index] != 0 && segment_enters(doors_[index].box, from, to)) found = &doors_[index];
    return found != nullptr;
  });
  return found;
}

float Fixtures::light_at(Vec3 point) const {
  float light = ambient_light_;
  lamp_index_.any_near(point, point, [&](std::uint32_t index) {
    const Lamp& lamp = lamps_[index];
    // Lifted a little, so that a lamp which stands on the floor is not shaded by it.
    const Vec3 bulb = raised(lamp.at, 0.05F);
    if (lamp.on && lamp.radius > 0 && within(lamp.at, point, lamp.radius) &&
        line_clear(bulb, point)) {
      light += lamp.intensity * (1 - glm::distance(lamp.at, point) / lamp.radius);
    }
    return light >= 1;
  });
  return std::min(light, 1.F);
}

const Door* Fixtures::find_door(std::uint64_t id) const {
  const auto door = std::ranges::find(doors_, id, &Door::id);
  return door != doors_.end() ? &*door : nullptr;
}

void Fixtures::set_open(const Door& door, bool open) {
  const auto index = static_cast<std::size_t>(&door - doors_.data());
  closed_count_ -= closed_[index];
  closed_[index] = open ? 0 : 1;
  closed_count_ += closed_[index];
  doors_[index].open = open;
  ++doors_version_;
}

const Lamp* Fixtures::find_lamp(std::uint64_t id) const { return find_by_id(lamps_, id); }

void Fixtures::put_lamp(const Lamp& lamp) {
  const Lamp* old = find_lamp(lamp.id);
  lamps_moved_ |= old == nullptr || old->at != lamp.at || old->radius != lamp.radius;
  put_by_id(lamps_, lamp);
}

void Fixtures::index_lamps() {
  if (!std::exchange(lamps_moved_, false)) return;
  std::vector<Box> boxes;
  boxes.reserve(lamps_.size());
  for (const Lamp& lamp : lamps_) boxes.push_back({lamp.at - lamp.radius, lamp.at + lamp.radius});
  lamp_index_.build(boxes);
}

const Thing* Fixtures::find_thing(std::uint64_t id) const { return find_by_id(things_, id); }

void Fixtures::put_thing(const Thing& thing) { put_by_id(things_, thing); }

void Fixtures::remove_thing(const Thing& thing) { things_.erase(place_of(things_, thing.id)); }

void Fixtures::restore(std::span<const Door> doors, std::uint32_t doors_version,
                       std::vector<Lamp> lamps, std::vector<Thing> things) {
  for (std::size_t index = 0; index < doors.size(); ++index)
    set_open(doors_[index], doors[index].open);
  doors_version_ = doors_version;
  lamps_ = std::move(lamps);
  lamps_moved_ = true;
  index_lamps();
  things_ = std::move(things);
}

event::DoorChanged announcement_of(const Door& door) {
  return {door.id, door.open, door.box.min, door.box.max};
}

event::LampChanged announcement_of(const Lamp& lamp) {
  return {lamp.id, lamp.on, lamp.at, lamp.radius, lamp.intensity};
}

event::ThingChanged announcement_of(const Thing& thing, bool present) {
  return {thing.id, thing.tag, thing.at, present};
}

}  // namespace mobmind
