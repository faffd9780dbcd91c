#include "geometry/sight/upright_walls.h"

#include <tuple>

namespace mobmind {
namespace {

// A Half is a right triangle that is half of a wall.
struct Half {
  Wall wall;
  // This says where its right angle is: bit 0 stands for the end `b`, and bit 1 for the top.
  unsigned corner = 0;
  std::uint32_t triangle = 0;
};

auto footprint(const Wall& w) { return std::tie(w.a.x, w.a.y, w.b.x, w.b.y, w.layer); }
auto whole(const Wall& w) { return std::tuple_cat(footprint(w), std::tie(w.low, w.high)); }
bool before(Vec2 a, Vec2 b) { return std::tie(a.x, a.y) < std::tie(b.x, b.y); }

std::optional<Half> as_half(const Mesh& mesh, std::uint32_t index) {
  const Triangle t = triangle_of(mesh, index);
  for (int i = 0; i < 6; ++i) {
    const Vec3 corner = t[i % 3];
    const Vec3 upright = t[(i + 1 + i / 3) % 3];
    const Vec3 level = t[(i + 2 - i / 3) % 3];
    if (flat(upright) != flat(corner) || level.y != corner.y) continue;
    if (upright == corner || level == corner) return {};
    const bool at_b = before(flat(level), flat(corner));
    const Wall wall{flat(at_b ? level : corner), flat(at_b ? corner : level),
                    std::min(corner.y, upright.y), std::max(corner.y, upright.y),
                    mesh.layers[index]};
    return Half{wall, (at_b ? 1U : 0U) | (corner.y > upright.y ? 2U : 0U), index};
  }
  return {};
}

void pair_halves(std::vector<Half>& halves, WallsAndRest& found) {
  std::sort(halves.begin(), halves.end(),
            [](const Half& a, const Half& b) { return whole(a.wall) < whole(b.wall); });
  for (std::size_t first = 0, end = 0; first < halves.size(); first = end) {
    unsigned corners = 0;
    for (; end < halves.size() && whole(halves[end].wall) == whole(halves[first].wall); ++end) {
      corners |= 1U << halves[end].corner;
    }
    // Two halves fill the rectangle only if their right angles are opposite.
    if ((corners & 0b1001) == 0b1001 || (corners & 0b0110) == 0b0110) {
      found.walls.push_back(halves[first].wall);
    } else {
      for (std::size_t i = first; i < end; ++i) found.rest.push_back(halves[i].triangle);
    }
  }
}

// The walls are in the order of `whole`.
void merge_upward(std::vector<Wall>& walls) {
  std::vector<Wall> merged;
  for (const Wall& wall : walls) {
    if (!merged.empty() && footprint(merged.back()) == footprint(wall) &&
        wall.low <= merged.back().high) {
      merged.back().high = std::max(merged.back().high, wall.high);
    } else {
      merged.push_back(wall);
    }
  }
  walls = std::move(merged);
}

void merge_along(std::vector<Wall>& walls) {
  struct OnLine {
    double slope;
    double offset;
    Wall wall;
    auto line() const { return std::tie(slope, offset, wall.low, wall.high, wall.layer); }
  };
  std::vector<OnLine> sorted;
  for (const Wall& wall : walls) {
    const glm::dvec2 along = glm::dvec2(wall.b) - glm::dvec2(wall.a);
    const double slope = along.x == 0 ? kInfinity : along.y / along.x;
    sorted.push_back({slope, along.x == 0 ? wall.a.x : wall.a.y - slope * wall.a.x, wall});
  }
  // The sort is stable, so that the walls of a line stay in the order of their first ends.
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const OnLine& a, const OnLine& b) { return a.line() < b.line(); });
  walls.clear();
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const Wall& wall = sorted[i].wall;
    if (i == 0 || sorted[i].line() != sorted[i - 1].line() || before(walls.back().b, wall.a)) {
      walls.push_back(wall);
    } else if (before(walls.back().b, wall.b)) {
      walls.back().b = wall.b;
    }
  }
}

}  // namespace

WallsAndRest find_walls(const Mesh& mesh) {
  WallsAndRest found;
  std::vector<Half> halves;
  for (std::uint32_t i = 0; i < mesh.triangles.size(); ++i) {
    const std::optional<Half> half = as_half(mesh, i);
    half ? halves.push_back(*half) : found.rest.push_back(i);
  }
  pair_halves(halves, found);
  merge_upward(found.walls);
  merge_along(found.walls);
  return found;
}

}  // namespace mobmind
