#include "geometry/nav/search.h"

namespace mobmind::nav {
namespace {

// A smaller island is searched quickly anyway.
constexpr std::size_t kLandmarkIslandPolygons = 1000;

std::vector<std::uint32_t> number_corners(const Surface& surface, std::uint32_t& count) {
  UnionFind sets(surface.edges.size());
  for (std::uint32_t e = 0; e < surface.edges.size(); ++e) {
    const Edge& edge = surface.edges[e];
    if (edge.neighbour != kNone) sets.join(e, surface.polygons[edge.neighbour].next(edge.twin));
  }
  return sets.number(count);
}

// Each landmark is the corner farthest from those before it.
void measure_island(const Surface& surface, std::span<const std::uint32_t> polygons,
                    Landmarks& landmarks) {
  const auto for_each_corner = [&](auto visit) {
    for (const std::uint32_t p : polygons) {
      for (std::uint32_t e = surface.polygons[p].first_edge; e < surface.polygons[p].end_edge;
           ++e) {
        visit(Ground{lifted(surface.edges[e].from), p},
              landmarks.distances[landmarks.corner_of[e]]);
      }
    }
  };
  Ground landmark;
  for_each_corner([&](const Ground& corner, LandmarkDistances& distances) {
    distances.fill(kInfinity);
    landmark = corner;
  });
  for (std::size_t i = 0; i < kLandmarkCount; ++i) {
    landmark.at = lifted(surface.nudged_inside(landmark.polygon, flat(landmark.at)));
    flood(surface, landmark, [&](std::uint32_t edge, float cost) {
      float& distance = landmarks.distances[landmarks.corner_of[edge]][i];
      distance = std::min(distance, cost);
    });
    float farthest = -1;
    for_each_corner([&](const Ground& corner, LandmarkDistances& distances) {
      // Only a faulty mesh hides a corner from the flood.
      if (!std::isfinite(distances[i])) distances[i] = 0;
      const float nearest = *std::min_element(distances.begin(), distances.end());
      if (nearest <= farthest) return;
      farthest = nearest;
      landmark = corner;
    });
  }
}

}  // namespace

Landmarks make_landmarks(const Surface& surface, const Rooms& rooms,
                         std::vector<LandmarkDistances> known) {
  Landmarks landmarks;
  if (surface.polygons.size() < kLandmarkIslandPolygons) return landmarks;
  std::uint32_t count = 0;
  landmarks.corner_of = number_corners(surface, count);
  if (known.size() == count) {
    landmarks.distances = std::move(known);
    return landmarks;
  }
  landmarks.distances.resize(count);
  for (std::uint32_t island = 0; island < rooms.island_areas().size(); ++island) {
    if (rooms.polygons_of(island).size() < kLandmarkIslandPolygons) continue;
    measure_island(surface, rooms.polygons_of(island), landmarks);
  }
  return landmarks;
}

}  // namespace mobmind::nav
