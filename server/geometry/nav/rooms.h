#pragma once

// Rooms know which ground is connected to which.

#include "geometry/nav/surface.h"

namespace mobmind::nav {

// A room is ground that can be crossed without a door or a link, and an island is rooms joined by
// any doors and links.
class Rooms {
 public:
  // This also sets Polygon::room.
  explicit Rooms(Surface& surface);

  std::uint32_t island_of(std::uint32_t polygon) const {
    return island_of_room_[surface_.polygons[polygon].room];
  }
  std::span<const float> island_areas() const { return island_areas_; }
  std::span<const std::uint32_t> polygons_of(std::uint32_t island) const {
    return polygons_[island];
  }
  float total_area() const {
    return island_ends_.empty() ? 0 : static_cast<float>(island_ends_.back());
  }

  std::optional<Ground> random_ground(Random& random, std::optional<std::uint32_t> island) const;

  // This returns nothing if `to` can be reached, and otherwise the nearest ground to it that can.
  // Knowing that first spares a search the flooding of a whole island. It adds to `work`.
  std::optional<Ground> substitute_goal(const Ground& from, const Ground& to, ClosedDoors doors,
                                        std::uint32_t& work) const;

 private:
  // A cluster holds some polygons of one room that lie near each other.
  struct Cluster {
    Rect rect;
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  void find_rooms(Surface& surface);
  void find_islands();
  void find_clusters();
  bool flood(std::uint32_t from, std::uint32_t to, ClosedDoors doors,
             std::vector<std::uint32_t>& reached) const;
  Ground nearest_in(std::span<const std::uint32_t> rooms, const Ground& from, Vec3 point,
                    std::uint32_t& work) const;

  const Surface& surface_;
  std::vector<std::uint32_t> zone_of_room_;
  std::vector<std::uint32_t> island_of_room_;
  Buckets<std::uint32_t> exits_;

  std::vector<float> island_areas_;
  Buckets<std::uint32_t> polygons_;
  // These are running totals of area, by polygon in the order of `polygons_`, and by island.
  std::vector<double> polygon_ends_;
  std::vector<double> island_ends_;

  std::vector<std::uint32_t> clustered_polygons_;
  Buckets<Cluster> clusters_;
};

}  // namespace mobmind::nav
