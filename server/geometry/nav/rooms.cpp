#include "geometry/nav/rooms.h"

namespace mobmind::nav {
namespace {

float area_of(const Surface& surface, const Polygon& polygon) {
  const Vec2 first = surface.edges[polygon.first_edge].from;
  float twice = 0;
  for (std::uint32_t e = polygon.first_edge + 2; e < polygon.end_edge; ++e) {
    twice += cross(surface.edges[e - 1].from - first, surface.edges[e].from - first);
  }
  return std::max(0.0F, twice / 2);
}

Vec2 random_point(const Surface& surface, const Polygon& polygon, Random& random) {
  const Vec2 first = surface.edges[polygon.first_edge].from;
  float left = 2 * area_of(surface, polygon) * random.unit();
  Vec2 a{0};
  Vec2 b{0};
  for (std::uint32_t e = polygon.first_edge + 2; e < polygon.end_edge && left >= 0; ++e) {
    a = surface.edges[e - 1].from - first;
    b = surface.edges[e].from - first;
    left -= cross(a, b);
  }
  const float u = random.unit();
  const float v = random.unit();
  return u + v <= 1 ? first + a * u + b * v : first + a * (1 - u) + b * (1 - v);
}

}  // namespace

Rooms::Rooms(const Surface& surface) : surface_(surface) { rank_islands(join_rooms()); }

// This returns the number of islands.
std::uint32_t Rooms::join_rooms() {
  const Pages<Polygon>& polygons = surface_.polygons;
  UnionFind rooms(polygons.size());
  Buckets<std::uint32_t>::Entries steps;
  for (std::uint32_t p = 0; p < polygons.size(); ++p) {
    for (std::uint32_t e = polygons[p].first_edge; e < polygons[p].end_edge; ++e) {
      const std::uint32_t other = surface_.edges[e].neighbour;
      if (other == kNone) continue;
      polygons[other].zone == polygons[p].zone ? rooms.join(p, other) : steps.push_back({p, other});
    }
  }
  for (std::size_t i = 0; i < surface_.hops.size(); i += 2) {
    steps.emplace_back(surface_.hops[i].from.polygon, surface_.hops[i].to.polygon);
  }
  std::uint32_t count = 0;
  room_of_ = rooms.number(count);
  UnionFind islands(count);
  for (const auto& [from, to] : steps) islands.join(room_of_[from], room_of_[to]);
  island_of_room_ = islands.number(count);
  return count;
}

void Rooms::rank_islands(std::uint32_t count) {
  std::vector<std::pair<double, std::uint32_t>> largest_first(count);
  for (std::uint32_t p = 0; p < surface_.polygons.size(); ++p) {
    const std::uint32_t island = island_of(p);
    largest_first[island] = {largest_first[island].first - area_of(surface_, surface_.polygons[p]),
                             island};
  }
  std::sort(largest_first.begin(), largest_first.end());
  std::vector<std::uint32_t> rank(count);
  for (std::uint32_t i = 0; i < count; ++i) rank[largest_first[i].second] = i;
  for (std::uint32_t& island : island_of_room_) island = rank[island];

  Buckets<std::uint32_t>::Entries entries;
  for (std::uint32_t p = 0; p < surface_.polygons.size(); ++p)
    entries.emplace_back(island_of(p), p);
  polygons_ = {count, entries};
  double total = 0;
  for (std::uint32_t island = 0; island < count; ++island) {
    for (const std::uint32_t p : polygons_[island]) {
      polygon_ends_.push_back(total += area_of(surface_, surface_.polygons[p]));
    }
    island_ends_.push_back(total);
    island_areas_.push_back(static_cast<float>(-largest_first[island].first));
  }
}

std::optional<Ground> Rooms::random_ground(Random& random,
                                           std::optional<std::uint32_t> island) const {
  if (island.value_or(0) >= island_ends_.size()) return {};
  const std::span<const std::uint32_t> all = polygons_.joined(0, island_ends_.size() - 1);
  const std::span<const std::uint32_t> choices = island ? polygons_[*island] : all;
  const auto first = polygon_ends_.begin() + (choices.data() - all.data());
  const auto last = first + static_cast<std::ptrdiff_t>(choices.size()) - 1;
  const double start = first == polygon_ends_.begin() ? 0 : first[-1];
  const double share = static_cast<double>(random.next() >> 11) * 0x1p-53;
  const std::uint32_t polygon =
      choices[std::upper_bound(first, last, start + (*last - start) * share) - first];
  return surface_.ground_at(polygon, random_point(surface_, surface_.polygons[polygon], random));
}

}  // namespace mobmind::nav
