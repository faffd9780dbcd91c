#include "geometry/nav/rooms.h"

namespace mobmind::nav {
namespace {

constexpr std::uint32_t kClusterSize = 32;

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

float gap_squared(const Rect& rect, Vec2 point) {
  return length_squared(glm::clamp(point, rect.min, rect.max) - point);
}

}  // namespace

Rooms::Rooms(Surface& surface) : surface_(surface) {
  find_rooms(surface);
  find_islands();
  find_clusters();
}

void Rooms::find_rooms(Surface& surface) {
  std::vector<Polygon>& polygons = surface.polygons;
  UnionFind sets(polygons.size());
  Buckets<std::uint32_t>::Entries steps;
  for (std::uint32_t p = 0; p < polygons.size(); ++p) {
    for (std::uint32_t e = polygons[p].first_edge; e < polygons[p].end_edge; ++e) {
      const std::uint32_t other = surface.edges[e].neighbour;
      if (other == kNone) continue;
      polygons[other].zone == polygons[p].zone ? sets.join(p, other) : steps.push_back({p, other});
    }
  }
  for (const Hop& hop : surface.hops) {
    if (hop.allowed) steps.emplace_back(hop.from.polygon, hop.to.polygon);
  }

  std::uint32_t count = 0;
  const std::vector<std::uint32_t> room_of = sets.number(count);
  zone_of_room_.resize(count);
  for (std::uint32_t p = 0; p < polygons.size(); ++p) {
    polygons[p].room = room_of[p];
    zone_of_room_[room_of[p]] = polygons[p].zone;
  }
  for (auto& step : steps) step = {room_of[step.first], room_of[step.second]};
  std::sort(steps.begin(), steps.end());
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  exits_ = {count, steps};
}

void Rooms::find_islands() {
  UnionFind sets(zone_of_room_.size());
  for (std::uint32_t room = 0; room < zone_of_room_.size(); ++room) {
    for (const std::uint32_t other : exits_[room]) sets.join(room, other);
  }
  std::uint32_t count = 0;
  island_of_room_ = sets.number(count);

  std::vector<std::pair<double, std::uint32_t>> largest_first(count);
  for (const Polygon& polygon : surface_.polygons) {
    const std::uint32_t island = island_of_room_[polygon.room];
    largest_first[island] = {largest_first[island].first - area_of(surface_, polygon), island};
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

void Rooms::find_clusters() {
  // Polygons come tile by tile, so those with close numbers are close on the ground.
  clustered_polygons_.resize(surface_.polygons.size());
  std::iota(clustered_polygons_.begin(), clustered_polygons_.end(), 0);
  std::stable_sort(clustered_polygons_.begin(), clustered_polygons_.end(), [&](auto a, auto b) {
    return surface_.polygons[a].room < surface_.polygons[b].room;
  });
  Buckets<Cluster>::Entries entries;
  for (std::uint32_t i = 0; i < clustered_polygons_.size(); ++i) {
    const Polygon& polygon = surface_.polygons[clustered_polygons_[i]];
    if (i == 0 || entries.back().first != polygon.room ||
        i - entries.back().second.first == kClusterSize) {
      entries.push_back({polygon.room, {{}, i, i}});
    }
    Cluster& cluster = entries.back().second;
    ++cluster.end;
    for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e) {
      cluster.rect.add(surface_.edges[e].from);
    }
  }
  clusters_ = {zone_of_room_.size(), entries};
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

bool Rooms::flood(std::uint32_t from, std::uint32_t to, ClosedDoors doors,
                  std::vector<std::uint32_t>& reached) const {
  thread_local std::vector<std::uint8_t> seen;
  if (seen.size() < zone_of_room_.size()) seen.resize(zone_of_room_.size());
  reached.assign(1, from);
  seen[from] = 1;
  for (std::size_t i = 0; i < reached.size() && seen[to] == 0; ++i) {
    const std::uint32_t zone = zone_of_room_[reached[i]];
    for (const std::uint32_t next : exits_[reached[i]]) {
      if (seen[next] != 0 || !surface_.may_enter(zone, zone_of_room_[next], doors)) continue;
      seen[next] = 1;
      reached.push_back(next);
    }
  }
  const bool found = seen[to] != 0;
  for (const std::uint32_t room : reached) seen[room] = 0;
  return found;
}

Ground Rooms::nearest_in(std::span<const std::uint32_t> rooms, const Ground& from, Vec3 point,
                         std::uint32_t& work) const {
  Ground best = from;
  float best_gap = length_squared(from.at - point);
  const auto try_cluster = [&](const Cluster& cluster) {
    work += (cluster.end - cluster.first) / 4;
    for (std::uint32_t i = cluster.first; i < cluster.end; ++i) {
      const std::uint32_t polygon = clustered_polygons_[i];
      const Vec2 nearest = surface_.nearest_point(polygon, flat(point));
      if (length_squared(nearest - flat(point)) >= best_gap) continue;
      const Ground ground = surface_.ground_at(polygon, surface_.nudged_inside(polygon, nearest));
      if (length_squared(ground.at - point) >= best_gap) continue;
      best = ground;
      best_gap = length_squared(ground.at - point);
    }
  };
  // The likeliest cluster comes first, so that few others need a look.
  const Cluster* likeliest = nullptr;
  float least_gap = kInfinity;
  for (const std::uint32_t room : rooms) {
    work += static_cast<std::uint32_t>(clusters_[room].size() / 16);
    for (const Cluster& cluster : clusters_[room]) {
      const float gap = gap_squared(cluster.rect, flat(point));
      if (gap >= least_gap) continue;
      likeliest = &cluster;
      least_gap = gap;
    }
  }
  if (likeliest != nullptr) try_cluster(*likeliest);
  for (const std::uint32_t room : rooms) {
    for (const Cluster& cluster : clusters_[room]) {
      if (&cluster != likeliest && gap_squared(cluster.rect, flat(point)) < best_gap)
        try_cluster(cluster);
    }
  }
  return best;
}

std::optional<Ground> Rooms::substitute_goal(const Ground& from, const Ground& to,
                                             ClosedDoors doors, std::uint32_t& work) const {
  const std::uint32_t from_room = surface_.polygons[from.polygon].room;
  const std::uint32_t to_room = surface_.polygons[to.polygon].room;
  if (from_room == to_room) return {};
  thread_local std::vector<std::uint32_t> reached;
  const bool found = flood(from_room, to_room, doors, reached);
  work += static_cast<std::uint32_t>(reached.size() / 8);
  if (found) return {};
  return nearest_in(reached, from, to.at, work);
}

}  // namespace mobmind::nav
