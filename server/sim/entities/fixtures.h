#pragma once

// Fixtures are what one world adds to its level: doors, obstacles, regions, lamps and tagged
// things. They answer for sight and light. What they do to walking is in terrain.h.

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "geometry/square_index.h"
#include "geometry/turned_box.h"
#include "sim/api/fixture_state.h"
#include "sim/api/setup.h"

namespace mobmind {

class Fixtures {
 public:
  // Doors and regions stand in the order in which they came, and the rest in id order.
  struct Lists {
    std::vector<Door> doors;
    std::vector<Obstacle> obstacles;
    std::vector<Region> regions;
    std::vector<Lamp> lamps;
    std::vector<Thing> things;
  };

  explicit Fixtures(const WorldSetup& setup);

  const Lists& lists() const { return lists_; }
  // These are the doors, obstacles and regions of the world file, before any command.
  const Lists& original() const { return original_; }
  void restore(const Lists& lists);

  // Closed doors, and obstacles that block sight, stop the line whatever the mask.
  bool line_clear(Vec3 from, Vec3 to, LayerMask mask) const {
    return sight_->clear(from, to, mask) && (screens_.empty() || !screen_between(from, to));
  }
  bool line_clear(Vec3 from, Vec3 to) const { return line_clear(from, to, default_mask_); }
  // This finds a closed door, or an obstacle that blocks sight, on the segment.
  std::optional<FixtureKey> screen_between(Vec3 from, Vec3 to) const;

  // From 0 to 1.
  float light_at(Vec3 point) const;
  float ambient_light() const { return ambient_light_; }
  void set_ambient_light(float light) { ambient_light_ = light; }

  std::span<const Door> doors() const { return lists_.doors; }
  const Door* find_door(std::uint64_t id) const;
  // These three say whether one more would be over the limit for a square of the map.
  bool is_crowded(const Door& door) const;
  bool is_crowded(const Obstacle& obstacle) const;
  bool is_crowded(const Region& region) const;
  void put_door(const Door& door);
  void remove_door(std::uint64_t id);

  std::span<const Obstacle> obstacles() const { return lists_.obstacles; }
  const Obstacle* find_obstacle(std::uint64_t id) const;
  void put_obstacle(const Obstacle& obstacle);
  void remove_obstacle(std::uint64_t id);

  std::span<const Region> regions() const { return lists_.regions; }
  const Region* find_region(std::string_view name) const;
  // Its id is that of a region, or the next.
  void put_region(const Region& region);
  bool has_path_regions() const { return !path_regions_.empty(); }
  bool is_safe(Vec3 point) const;

  std::span<const Lamp> lamps() const { return lists_.lamps; }
  const Lamp* find_lamp(std::uint64_t id) const;
  void put_lamp(const Lamp& lamp);

  std::span<const Thing> things() const { return lists_.things; }
  const Thing* find_thing(std::uint64_t id) const;
  struct NearThing {
    float distance;
    std::uint64_t id;

    auto operator<=>(const NearThing&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  // This lists the nearest things with the tag in order, and returns how many it looked at.
  std::size_t find_nearest_things(std::string_view tag, Vec3 at, std::size_t most,
                                  std::vector<NearThing>& found) const;
  void put_thing(const Thing& thing);
  void remove_thing(const Thing& thing);

 private:
  struct Screen {
    FixtureKey id;
    TurnedBox box;
  };
  struct Listed {
    std::uint64_t id;
  };

  struct Placed {
    std::uint64_t id;
    Vec3 at;
  };

  void unfile(const Thing& thing);

  const Sight* sight_;
  LayerMask default_mask_;
  float ambient_light_;
  Lists lists_;
  Lists original_;
  SquareIndex<Screen> screens_;
  SquareIndex<Lamp> lit_lamps_;
  SquareIndex<Listed> all_doors_;
  SquareIndex<Listed> all_obstacles_;
  SquareIndex<Listed> path_regions_;
  std::map<std::string, SquareIndex<Placed>, std::less<>> things_by_tag_;
};

inline TurnedBox shape_of(const Obstacle& obstacle) {
  return TurnedBox::of(obstacle.box, obstacle.yaw);
}

event::DoorChanged announcement_of(const Door& door, bool present = true);
event::ObstacleChanged announcement_of(const Obstacle& obstacle, bool present = true);
event::RegionChanged announcement_of(const Region& region);
event::LampChanged announcement_of(const Lamp& lamp);
event::ThingChanged announcement_of(const Thing& thing, bool present);

}  // namespace mobmind
