#pragma once

// This header searches a surface for paths, and measures the landmarks that guide long searches.

#include "geometry/nav/rooms.h"

namespace mobmind::nav {

inline constexpr std::size_t kLandmarkCount = 16;
using LandmarkDistances = std::array<float, kLandmarkCount>;

// Landmarks hold the walking distances from every corner to a few far places on its island. Their
// differences tell a search how far it still has to go much better than a straight line does. Small
// meshes have none.
struct Landmarks {
  // For each edge, this gives the corner where it starts.
  std::vector<std::uint32_t> corner_of;
  std::vector<LandmarkDistances> distances;
};

// This measures the distances, unless `known` holds those of this surface.
Landmarks make_landmarks(const Surface& surface, const Rooms& rooms,
                         std::vector<LandmarkDistances> known);

// This calls reach(edge, cost) for the start of every edge on the island, perhaps several times.
// Doors are open and links lead both ways.
void flood(const Surface& surface, const Ground& from,
           const std::function<void(std::uint32_t, float)>& reach);

struct PathCorner {
  Ground ground;
  Traversal by = Traversal::walk;
  // This is the cost of the path so far.
  float cost = 0;
};

// This returns the corners after `from`, ending with `to`, or none if there is no way. They last
// until the thread's next search. It adds to `work`.
std::span<const PathCorner> search(const Surface& surface, const Landmarks& landmarks,
                                   const Ground& from, const Ground& to, ClosedDoors doors,
                                   std::uint32_t& work);

}  // namespace mobmind::nav
