#include "geometry/nav/baking/refine_heights.h"

#include <map>

namespace mobmind::nav {
namespace {

// With the tolerance of a walk's straight lines, this keeps a path within 0.3 m of the ground.
constexpr float kMostHeightError = 0.18F;
// A query tries a polygon's triangles one by one, so it stops asking for splits at this many.
constexpr std::size_t kMostDetails = 512;

// A triangle is always halved across its longest side, which keeps slivers from forming.
class Refiner {
 public:
  Refiner(const PlanGrid& voxels, const GroundHeight& ground) : voxels_(voxels), ground_(ground) {}

  void follow_ground(std::size_t polygon, std::vector<Triangle>& triangles) {
    // Each round halves a triangle once, so the coarsest errors are mended first.
    std::vector<bool> settled(triangles.size());
    for (bool changed = true; changed;) {
      changed = false;
      for (std::size_t i = 0, end = triangles.size(); i < end && triangles.size() < kMostDetails;
           ++i) {
        settled[i] = settled[i] || !strays(polygon, triangles[i]);
        if (settled[i]) continue;
        halve(polygon, triangles, i);
        settled.push_back(false);
        changed = true;
      }
    }
  }

  // This halves the triangles whose neighbours have been split, and says whether there were any.
  bool close_cracks(std::size_t polygon, std::vector<Triangle>& triangles) {
    const std::size_t before = triangles.size();
    for (std::size_t i = 0; i < triangles.size() && !middles_.empty(); ++i) {
      while (triangles.size() < 4 * kMostDetails && has_split_side(triangles[i]))
        halve(polygon, triangles, i);
    }
    return triangles.size() > before;
  }

 private:
  using SideKey = std::array<float, 6>;

  static SideKey key_of(Vec3 a, Vec3 b) {
    return std::min(SideKey{a.x, a.y, a.z, b.x, b.y, b.z}, SideKey{b.x, b.y, b.z, a.x, a.y, a.z});
  }

  static Triangle longest_side_first(Triangle t) {
    const auto side = [&](std::size_t i) { return length_squared(flat(t[(i + 1) % 3] - t[i])); };
    const int longest = side(0) >= std::max(side(1), side(2)) ? 0 : side(1) >= side(2) ? 1 : 2;
    std::rotate(t.begin(), t.begin() + longest, t.end());
    return t;
  }

  bool has_split_side(const Triangle& t) const {
    return middles_.contains(key_of(t[0], t[1])) || middles_.contains(key_of(t[1], t[2])) ||
           middles_.contains(key_of(t[2], t[0]));
  }

  void halve(std::size_t polygon, std::vector<Triangle>& triangles, std::size_t index) {
    const Triangle t = longest_side_first(triangles[index]);
    const auto [entry, is_new] = middles_.try_emplace(key_of(t[0], t[1]), (t[0] + t[1]) / 2.F);
    Vec3& middle = entry->second;
    if (is_new) middle.y = ground_(polygon, middle).value_or(middle.y);
    triangles[index] = {t[0], middle, t[2]};
    triangles.push_back({middle, t[1], t[2]});
  }

  bool strays(std::size_t polygon, const Triangle& triangle) const {
    const Triangle t = longest_side_first(triangle);
    if (glm::distance(flat(t[0]), flat(t[1])) < 1.5F * voxels_.cell_size()) return false;
    const auto is_off = [&](Vec3 point) {
      const std::optional<float> height = ground_(polygon, point);
      return height && std::abs(*height - point.y) > kMostHeightError;
    };
    // Paths run along a polygon's rim, where a thin triangle may hold no voxel's centre.
    bool found =
        is_off((t[0] + t[1]) / 2.F) || is_off((t[1] + t[2]) / 2.F) || is_off((t[2] + t[0]) / 2.F);
    voxels_.for_each_cell(t, 0, [&](std::uint32_t cell) {
      if (found) return;
      const auto index = static_cast<int>(cell);
      const Vec2 centre = voxels_.corner(index % voxels_.columns(), index / voxels_.columns()) +
                          voxels_.cell_size() / 2;
      const HeightSample sample = sample_height(t, centre);
      found = sample.outside < 1e-3F && is_off(lifted(centre, sample.height));
    });
    return found;
  }

  const PlanGrid& voxels_;
  const GroundHeight& ground_;
  std::map<SideKey, Vec3> middles_;
};

}  // namespace

void refine_heights(std::vector<std::vector<Triangle>>& details, const PlanGrid& voxels,
                    const GroundHeight& ground) {
  Refiner refiner(voxels, ground);
  std::vector<bool> is_new(details.size(), true);
  while (std::ranges::count(is_new, true) > 0) {
    for (std::size_t i = 0; i < details.size(); ++i) {
      if (is_new[i]) refiner.follow_ground(i, details[i]);
    }
    for (std::size_t i = 0; i < details.size(); ++i)
      is_new[i] = refiner.close_cracks(i, details[i]);
  }
}

}  // namespace mobmind::nav
