#include "geometry/nav/cutting/shards.h"

namespace mobmind::nav {
namespace {

using Sides = std::vector<Shard::Side>;

class Shatterer {
 public:
  Shatterer(const Surface& baked, std::uint32_t polygon) : baked_(baked), polygon_(polygon) {
    add(whole_shard(baked, polygon));
  }

  std::optional<std::vector<Shard>> run(std::span<const Stamp> stamps, std::uint32_t& work) && {
    constexpr std::size_t kTestsPerWork = 256;
    bool touched = false;
    std::size_t tests = 0;
    for (const Stamp& stamp : stamps) {
      const Rect rect = stamp.footprint.box.rect();
      tests += shards_.size();
      for (std::size_t index = 0, end = shards_.size(); index < end; ++index) {
        if (!rects_[index].touches(rect)) continue;
        touched |= press(stamp, index);
        ++work;
      }
    }
    work += static_cast<std::uint32_t>(tests / kTestsPerWork);
    if (!touched) return {};
    std::erase_if(shards_, [](const Shard& shard) { return shard.sides.empty(); });
    return std::move(shards_);
  }

 private:
  void add(Shard shard) {
    rects_.push_back(bounds_of(shard));
    shards_.push_back(std::move(shard));
  }

  // The shard stays whole unless the stamp really covers some of it.
  bool press(const Stamp& stamp, std::size_t index) {
    const TurnedBox& box = stamp.footprint.box;
    Sides inside = shards_[index].sides;
    std::array<Sides, 4> outside;
    for (std::size_t face = 0; face < outside.size(); ++face) {
      const Vec2 normal =
          (face < 2 ? box.sideways() : box.forward) * (face % 2 == 0 ? 1.0F : -1.0F);
      const Edge wall{flat(box.middle) + normal * (face < 2 ? box.half_size.x : box.half_size.z),
                      normal};
      if (!split(inside, wall, outside[face])) return false;
    }
    if (!reaches_heights(inside, stamp.footprint)) return false;
    for (Sides& sides : outside) {
      if (!sides.empty()) add({std::move(sides), shards_[index].zone, shards_[index].cost});
    }
    Shard& shard = shards_[index];
    shard.sides = stamp.removes ? Sides() : std::move(inside);
    rects_[index] = bounds_of(shard);
    shard.cost = stamp.cost.value_or(shard.cost);
    if (stamp.gate_part && !std::ranges::binary_search(shard.zone, *stamp.gate_part))
      shard.zone.insert(std::ranges::lower_bound(shard.zone, *stamp.gate_part), *stamp.gate_part);
    return true;
  }

  bool reaches_heights(const Sides& sides, const Footprint& footprint) const {
    float lowest = kInfinity;
    float highest = -kInfinity;
    for (const Shard::Side& side : sides) {
      const float height = baked_.height_at(polygon_, side.from);
      lowest = std::min(lowest, height);
      highest = std::max(highest, height);
    }
    return lowest <= footprint.high && highest >= footprint.low;
  }

  // This moves what lies beyond the wall to `outside`, and says whether anything is left. A corner
  // within kSnap of the wall counts as on it, so that no sliver is made.
  bool split(Sides& sides, const Edge& wall, Sides& outside) {
    const std::size_t count = sides.size();
    const auto depth = [&](std::size_t i) {
      const float beyond = wall.beyond(sides[i % count].from);
      return std::abs(beyond) <= kSnap ? 0 : beyond;
    };
    std::size_t farthest = 0;
    bool has_inside = false;
    for (std::size_t i = 0; i < count; ++i) {
      if (depth(i) > depth(farthest)) farthest = i;
      has_inside |= depth(i) < 0;
    }
    if (!has_inside || depth(farthest) <= 0) return has_inside;

    // The outline goes out through the wall on side `out`, and comes back on side `in`.
    std::size_t out = farthest + count;
    while (depth(out) > 0) --out;
    std::size_t in = farthest + count;
    while (depth(in + 1) > 0) ++in;
    const auto side = [&](std::size_t i) { return sides[i % count]; };
    const auto crossing = [&](std::size_t i) {
      if (depth(i + 1) == 0) return side(i + 1).from;
      return side(i).from +
             (side(i + 1).from - side(i).from) * (depth(i) / (depth(i) - depth(i + 1)));
    };
    const Vec2 exit = crossing(out);
    const Vec2 entry = crossing(in);
    const Vec2 along = unit_or(entry - exit, {wall.normal.y, -wall.normal.x});
    const Vec2 normal{-along.y, along.x};
    const std::uint32_t line = kSplitLine | 2 * splits_++;

    outside.push_back({exit, side(out).normal, side(out).line});
    for (std::size_t i = out + 1; i <= in; ++i) outside.push_back(side(i));
    outside.push_back({entry, -normal, line + 1});

    Sides inside;
    if (depth(in + 1) < 0) inside.push_back({entry, side(in).normal, side(in).line});
    for (std::size_t i = in + 1; i < out + count; ++i) inside.push_back(side(i));
    if (depth(out) < 0) inside.push_back(side(out));
    inside.push_back({exit, normal, line});
    sides = std::move(inside);
    return true;
  }

  const Surface& baked_;
  std::uint32_t polygon_;
  std::uint32_t splits_ = 0;
  // A shard that was removed has no sides and an empty rectangle.
  std::vector<Shard> shards_;
  std::vector<Rect> rects_;
};

}  // namespace

Shard whole_shard(const Surface& baked, std::uint32_t index) {
  const Polygon& polygon = baked.polygons[index];
  Shard shard{{}, baked.zones[polygon.zone], polygon.cost};
  shard.sides.reserve(polygon.end_edge - polygon.first_edge);
  for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e)
    shard.sides.push_back({baked.edges[e].from, baked.edges[e].normal, e});
  return shard;
}

Rect bounds_of(const Shard& shard) {
  Rect rect;
  for (const Shard::Side& side : shard.sides) rect.add(side.from);
  return rect;
}

std::optional<std::vector<Shard>> shatter(const Surface& baked, std::uint32_t polygon,
                                          std::span<const Stamp> stamps, std::uint32_t& work) {
  return Shatterer(baked, polygon).run(stamps, work);
}

}  // namespace mobmind::nav
