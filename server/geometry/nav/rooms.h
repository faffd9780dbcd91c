#pragma once

// Rooms know which ground is connected to which as it was baked, before any world cuts it.

#include "geometry/nav/surface.h"

namespace mobmind::nav {

// A room is ground that can be crossed without a door or a link, and an island is rooms joined by
// any doors and links. Polygons here are baked ones.
class Rooms {
 public:
  explicit Rooms(const Surface& surface);

  std::uint32_t room_of(std::uint32_t polygon) const { return room_of_[polygon]; }
  std::uint32_t island_of(std::uint32_t polygon) const {
    return island_of_room_[room_of_[polygon]];
  }
  std::span<const float> island_areas() const { return island_areas_; }
  std::span<const std::uint32_t> polygons_of(std::uint32_t island) const {
    return polygons_[island];
  }
  float total_area() const {
    return island_ends_.empty() ? 0 : static_cast<float>(island_ends_.back());
  }

  std::optional<Ground> random_ground(Random& random, std::optional<std::uint32_t> island) const;

 private:
  std::uint32_t join_rooms();
  void rank_islands(std::uint32_t count);

  const Surface& surface_;
  std::vector<std::uint32_t> room_of_;
  std::vector<std::uint32_t> island_of_room_;

  std::vector<float> island_areas_;
  Buckets<std::uint32_t> polygons_;
  // These are running totals of area, by polygon in the order of `polygons_`, and by island.
  std::vector<double> polygon_ends_;
  std::vector<double> island_ends_;
};

}  // namespace mobmind::nav
