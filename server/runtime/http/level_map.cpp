#include "runtime/http/level_map.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "content/json/json.h"

namespace mobmind::runtime {

namespace {

// The upward part of a wall's unit normal is below this: it is steeper than 75 degrees.
constexpr float kUpright = 0.26F;
// Kerbs and the risers of stairs would only clutter a map.
constexpr float kLowestWall = 0.5F;

// A wall is x1, z1, x2, z2, bottom, top.
using Wall = std::array<float, 6>;

struct Polygon {
  std::uint32_t island = 0;
  std::vector<float> points;
  float area = 0;
  MOBMIND_FIELDS(island, points)
};

struct LevelMap {
  std::uint32_t version = 1;
  Vec3 min{0};
  Vec3 max{0};
  float agent_radius = 0;
  bool truncated = false;
  std::vector<float> islands;
  std::vector<Polygon> polygons;
  std::vector<Wall> walls;
  MOBMIND_FIELDS(version, min, max, agent_radius, truncated, islands, polygons, walls)
};

float to_centimetres(float metres) { return std::round(metres * 100) / 100 + 0.0F; }

// An upright triangle, seen from above, is its longest edge.
std::optional<Wall> wall_of(const std::array<Vec3, 3>& corners) {
  const Vec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
  if (std::abs(normal.y) >= kUpright * glm::length(normal)) return std::nullopt;
  const auto edge_length = [&](int i) {
    return glm::distance(flat(corners[i]), flat(corners[(i + 1) % 3]));
  };
  int longest = edge_length(1) > edge_length(0) ? 1 : 0;
  if (edge_length(2) > edge_length(longest)) longest = 2;
  const Vec3 from = corners[longest];
  const Vec3 to = corners[(longest + 1) % 3];
  const auto [bottom, top] = std::minmax({corners[0].y, corners[1].y, corners[2].y});
  Wall wall{from.x, from.z, to.x, to.z, bottom, top};
  for (float& number : wall) number = to_centimetres(number);
  if (std::tie(wall[2], wall[3]) < std::tie(wall[0], wall[1])) {
    std::swap_ranges(wall.begin(), wall.begin() + 2, wall.begin() + 2);
  }
  return wall;
}

std::vector<Wall> walls_of(const Level& level) {
  const Mesh& mesh = level.source().mesh;
  const Box& bounds = level.bounds();
  std::vector<Wall> faces;
  for (const auto& [a, b, c] : mesh.triangles) {
    const std::array corners{mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]};
    const Vec3 low = glm::min(corners[0], glm::min(corners[1], corners[2]));
    const Vec3 high = glm::max(corners[0], glm::max(corners[1], corners[2]));
    if (glm::max(low, bounds.max) != bounds.max || glm::min(high, bounds.min) != bounds.min)
      continue;
    if (const std::optional<Wall> wall = wall_of(corners)) faces.push_back(*wall);
  }
  // Faces on one line whose heights meet, such as the halves of a quad, become one.
  std::sort(faces.begin(), faces.end());
  std::vector<Wall> walls;
  for (const Wall& face : faces) {
    if (!walls.empty() && std::equal(face.begin(), face.begin() + 4, walls.back().begin()) &&
        face[4] <= walls.back()[5]) {
      walls.back()[5] = std::max(walls.back()[5], face[5]);
    } else {
      walls.push_back(face);
    }
  }
  std::erase_if(walls, [](const Wall& wall) { return wall[5] - wall[4] < kLowestWall; });
  return walls;
}

std::vector<Polygon> polygons_of(const NavMesh& navmesh) {
  std::vector<Polygon> polygons;
  navmesh.for_each_polygon([&](std::span<const Vec3> corners, std::uint32_t island) {
    Polygon& polygon = polygons.emplace_back(Polygon{island});
    for (std::size_t i = 0; i < corners.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis)
        polygon.points.push_back(to_centimetres(corners[i][axis]));
      if (i < 2) continue;
      const Vec2 side = flat(corners[i - 1] - corners[0]);
      polygon.area += std::abs(cross(side, flat(corners[i] - corners[0]))) / 2;
    }
  });
  return polygons;
}

// It returns whether it dropped any.
template <class Shape, class Size>
bool keep_largest(std::vector<Shape>& shapes, std::size_t count, Size size) {
  if (shapes.size() <= count) return false;
  std::nth_element(shapes.begin(), shapes.begin() + static_cast<std::ptrdiff_t>(count),
                   shapes.end(), [&](const Shape& a, const Shape& b) { return size(a) > size(b); });
  shapes.resize(count);
  return true;
}

}  // namespace

std::string level_map_json(const Level& level, std::size_t most_shapes) {
  const NavMesh& navmesh = level.navmesh();
  LevelMap map{.min = level.bounds().min,
               .max = level.bounds().max,
               .agent_radius = navmesh.agent_radius(),
               .polygons = polygons_of(navmesh),
               .walls = walls_of(level)};
  for (const float area : navmesh.island_areas()) map.islands.push_back(to_centimetres(area));
  map.truncated =
      keep_largest(map.polygons, most_shapes, [](const Polygon& polygon) { return polygon.area; });
  map.truncated |= keep_largest(map.walls, most_shapes, [](const Wall& wall) {
    return std::hypot(wall[2] - wall[0], wall[3] - wall[1]) * (wall[5] - wall[4]);
  });
  std::string text;
  json::write(text, map);
  return text;
}

}  // namespace mobmind::runtime
