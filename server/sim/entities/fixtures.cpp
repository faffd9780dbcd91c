#include "sim/entities/fixtures.h"

#include "core/limits.h"

namespace mobmind {

namespace {

template <class Items>
auto position_for_id(Items& items, std::uint64_t id) {
  return std::partition_point(items.begin(), items.end(),
                              [id](const auto& item) { return item.id < id; });
}

template <class T>
const T* find_by_id(const std::vector<T>& items, std::uint64_t id) {
  const auto place = position_for_id(items, id);
  return place != items.end() && place->id == id ? &*place : nullptr;
}

template <class T>
void put_by_id(std::vector<T>& items, const T& item) {
  const auto place = position_for_id(items, item.id);
  if (place != items.end() && place->id == item.id) {
    *place = item;
  } else {
    items.insert(place, item);
  }
}

}  // namespace

Fixtures::Fixtures(const WorldSetup& setup)
    : sight_(&setup.level->sight()),
      default_mask_(sight_->default_mask()),
      ambient_light_(setup.ambient_light),
      original_{setup.doors, setup.obstacles, setup.regions} {
  restore({setup.doors, setup.obstacles, setup.regions, setup.lamps, setup.things});
}

void Fixtures::restore(const Lists& lists) {
  lists_ = {};
  screens_ = {};
  lit_lamps_ = {};
  things_by_tag_.clear();
  all_doors_ = all_obstacles_ = path_regions_ = {};
  for (const Door& door : lists.doors) put_door(door);
  for (const Obstacle& obstacle : lists.obstacles) put_obstacle(obstacle);
  for (const Region& region : lists.regions) put_region(region);
  for (const Lamp& lamp : lists.lamps) put_lamp(lamp);
  for (const Thing& thing : lists.things) put_thing(thing);
}

std::optional<FixtureKey> Fixtures::screen_between(Vec3 from, Vec3 to) const {
  std::optional<FixtureKey> found;
  screens_.any_near(rect_between(from, to), [&](const Screen& screen) {
    if (screen.box.entered_by(from, to)) found = screen.id;
    return found.has_value();
  });
  return found;
}

float Fixtures::light_at(Vec3 point) const {
  float light = ambient_light_;
  lit_lamps_.any_near(rect_between(point, point), [&](const Lamp& lamp) {
    // Lifted a little, so that a lamp which stands on the floor is not shaded by it.
    const Vec3 bulb = raised(lamp.at, 0.05F);
    if (within(lamp.at, point, lamp.radius) && line_clear(bulb, point)) {
      light += lamp.intensity * (1 - glm::distance(lamp.at, point) / lamp.radius);
    }
    return light >= 1;
  });
  return std::min(light, 1.F);
}

bool Fixtures::is_crowded(const Door& door) const {
  return all_doors_.is_crowded(rect_of(door.box), door.id, limits::kDoorsInSquare);
}

bool Fixtures::is_crowded(const Obstacle& obstacle) const {
  return all_obstacles_.is_crowded(shape_of(obstacle).rect(), obstacle.id,
                                   limits::kObstaclesInSquare);
}

bool Fixtures::is_crowded(const Region& region) const {
  return region.affects_paths() &&
         path_regions_.is_crowded(rect_of(region.box), region.id, limits::kRegionsInSquare);
}

const Door* Fixtures::find_door(std::uint64_t id) const {
  const auto door = std::ranges::find(lists_.doors, id, &Door::id);
  return door != lists_.doors.end() ? &*door : nullptr;
}

void Fixtures::put_door(const Door& door) {
  const auto old = std::ranges::find(lists_.doors, door.id, &Door::id);
  (old != lists_.doors.end() ? *old : lists_.doors.emplace_back()) = door;
  all_doors_.put({door.id}, rect_of(door.box));
  const FixtureKey key{FixtureKind::door, door.id};
  door.open ? screens_.remove(key)
            : screens_.put({key, TurnedBox::of(door.box)}, rect_of(door.box));
}

void Fixtures::remove_door(std::uint64_t id) {
  std::erase_if(lists_.doors, [id](const Door& door) { return door.id == id; });
  all_doors_.remove(id);
  screens_.remove({FixtureKind::door, id});
}

const Obstacle* Fixtures::find_obstacle(std::uint64_t id) const {
  return find_by_id(lists_.obstacles, id);
}

void Fixtures::put_obstacle(const Obstacle& obstacle) {
  put_by_id(lists_.obstacles, obstacle);
  const TurnedBox box = shape_of(obstacle);
  all_obstacles_.put({obstacle.id}, box.rect());
  const FixtureKey key{FixtureKind::obstacle, obstacle.id};
  obstacle.blocks_sight ? screens_.put({key, box}, box.rect()) : screens_.remove(key);
}

void Fixtures::remove_obstacle(std::uint64_t id) {
  lists_.obstacles.erase(position_for_id(lists_.obstacles, id));
  all_obstacles_.remove(id);
  screens_.remove({FixtureKind::obstacle, id});
}

const Region* Fixtures::find_region(std::string_view name) const {
  const auto region = std::ranges::find(lists_.regions, name, &Region::name);
  return region != lists_.regions.end() ? &*region : nullptr;
}

void Fixtures::put_region(const Region& region) {
  put_by_id(lists_.regions, region);
  region.affects_paths() ? path_regions_.put({region.id}, rect_of(region.box))
                         : path_regions_.remove(region.id);
}

bool Fixtures::is_safe(Vec3 point) const {
  return path_regions_.any_near(rect_between(point, point), [&](Listed listed) {
    const Region& region = lists_.regions[listed.id - 1];
    return region.safe && region.contains(point);
  });
}

const Lamp* Fixtures::find_lamp(std::uint64_t id) const { return find_by_id(lists_.lamps, id); }

void Fixtures::put_lamp(const Lamp& lamp) {
  put_by_id(lists_.lamps, lamp);
  if (!lamp.on || lamp.radius <= 0) return lit_lamps_.remove(lamp.id);
  lit_lamps_.put(lamp, rect_between(lamp.at, lamp.at).grown(lamp.radius));
}

const Thing* Fixtures::find_thing(std::uint64_t id) const { return find_by_id(lists_.things, id); }

std::size_t Fixtures::find_nearest_things(std::string_view tag, Vec3 at, std::size_t most,
                                          std::vector<NearThing>& found) const {
  found.clear();
  const auto tagged = things_by_tag_.find(tag);
  if (tagged == things_by_tag_.end()) return 0;
  const SquareIndex<Placed>& things = tagged->second;
  most = std::min(most, things.size());
  std::size_t looked_at = 0;
  for (float reach = SquareIndex<Placed>::kSide; found.size() < most; reach *= 2) {
    found.clear();
    things.any_near(rect_between(at, at).grown(reach), [&](const Placed& thing) {
      ++looked_at;
      if (const float distance = glm::distance(at, thing.at); distance <= reach)
        found.push_back({distance, thing.id});
      return false;
    });
  }
  std::ranges::partial_sort(found, found.begin() + static_cast<std::ptrdiff_t>(most));
  found.resize(most);
  return looked_at;
}

void Fixtures::unfile(const Thing& thing) {
  const auto tagged = things_by_tag_.find(thing.tag);
  tagged->second.remove(thing.id);
  if (tagged->second.empty()) things_by_tag_.erase(tagged);
}

void Fixtures::put_thing(const Thing& thing) {
  if (const Thing* old = find_thing(thing.id)) unfile(*old);
  things_by_tag_[thing.tag].put({thing.id, thing.at}, rect_between(thing.at, thing.at));
  put_by_id(lists_.things, thing);
}

void Fixtures::remove_thing(const Thing& thing) {
  unfile(thing);
  lists_.things.erase(position_for_id(lists_.things, thing.id));
}

event::DoorChanged announcement_of(const Door& door, bool present) {
  return {door.id, door.open || !present, door.box.min, door.box.max, present};
}

event::ObstacleChanged announcement_of(const Obstacle& obstacle, bool present) {
  return {obstacle.id,  obstacle.box.min,      obstacle.box.max,
          obstacle.yaw, obstacle.blocks_sight, present};
}

event::RegionChanged announcement_of(const Region& region) {
  return {region.id, region.name, region.box.min, region.box.max, region.safe, region.cost};
}

event::LampChanged announcement_of(const Lamp& lamp) {
  return {lamp.id, lamp.on, lamp.at, lamp.radius, lamp.intensity};
}

event::ThingChanged announcement_of(const Thing& thing, bool present) {
  return {thing.id, thing.tag, thing.at, present};
}

}  // namespace mobmind
