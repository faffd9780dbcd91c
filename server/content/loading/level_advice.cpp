#include "content/loading/level_advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace mobmind {

namespace {

constexpr float kSmallestLevel = 3;
constexpr float kLargestMesh = 2000;
constexpr float kTallestMesh = 300;
// Smaller islands are the tops of tables and crates.
constexpr float kSmallestRoom = 4;
constexpr float kSmallestShare = 0.01F;
constexpr std::size_t kMostRoomsNamed = 5;

std::optional<std::string> advise_on_scale(const Level& level) {
  const Vec3 size = level.bounds().max - level.bounds().min;
  const float width = std::max(size.x, size.z);
  const bool is_mesh = level.source().tile_size == 0;
  const std::string measures =
      fmt::format("{:.4g} by {:.4g} m and {:.4g} m high", size.x, size.z, size.y);
  if (level.navmesh().walkable_area() <= 0) {
    return "nothing is walkable; the level is " + measures + ", so check its `scale` and `up`";
  }
  if (width < kSmallestLevel)
    return "the level is only " + measures + "; is its `scale` too small?";
  if (is_mesh && (width > kLargestMesh || size.y > kTallestMesh)) {
    return "the level is " + measures +
           "; if it was made in centimetres, set `scale = 0.01`, "
           "and if it has a huge ground plane, set `bounds`";
  }
  if (is_mesh && size.y > 3 * std::min(size.x, size.z) && size.y > 10) {
    return "the level is " + measures + "; if it lies on its side, set `up = \"z\"`";
  }
  return std::nullopt;
}

std::vector<std::string> advise_on_rooms(const NavMesh& navmesh) {
  const std::span<const float> areas = navmesh.island_areas();
  const float least = std::max(kSmallestRoom, kSmallestShare * navmesh.walkable_area());
  const auto sizeable = static_cast<std::size_t>(
      std::count_if(areas.begin(), areas.end(), [&](float area) { return area >= least; }));
  std::vector<Vec3> places(std::min(sizeable, kMostRoomsNamed + 1));
  navmesh.for_each_polygon([&](std::span<const Vec3> corners, std::uint32_t island) {
    if (island >= places.size()) return;
    places[island] = Vec3(0);
    for (const Vec3 corner : corners) places[island] += corner / static_cast<float>(corners.size());
  });
  std::vector<std::string> advice;
  for (std::size_t island = 1; island < places.size(); ++island) {
    const Vec3 at = places[island];
    advice.push_back(fmt::format(
        "{:.0f} m² of ground at [{:.1f}, {:.1f}, {:.1f}] is sealed off from the main area",
        areas[island], at.x, at.y, at.z));
  }
  if (sizeable > places.size())
    advice.push_back(fmt::format("sealed areas that are not listed: {}", sizeable - places.size()));
  return advice;
}

}  // namespace

std::vector<std::string> advise_on(const Level& level) {
  std::vector<std::string> advice = advise_on_rooms(level.navmesh());
  if (const std::optional<std::string> scale = advise_on_scale(level))
    advice.insert(advice.begin(), *scale);
  for (std::string& line : advice) line.insert(0, level.source().name + ": ");
  return advice;
}

}  // namespace mobmind
