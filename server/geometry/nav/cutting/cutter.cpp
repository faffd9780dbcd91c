#include "geometry/nav/cutting/cutter.h"

namespace mobmind::nav {

// A body keeps its radius away from what stops it or costs more, and walks to the rim of a road.
std::vector<Stamp> Cutter::stamps_of(const Cut& cut) const {
  TurnedBox box = cut.box;
  box.middle -= baked_.surface.origin;
  const Footprint exact = footprint_of(box, cut.id.kind, spec_);
  const Footprint margin{exact.box.widened(agent_radius_), exact.low, exact.high};
  if (cut.id.kind == CutKind::obstacle) return {{margin, true}};
  std::vector<Stamp> stamps;
  if (cut.gate) stamps = {{margin, false, 2 * *cut.gate}, {exact, false, 2 * *cut.gate + 1}};
  if (cut.cost) stamps.push_back({*cut.cost > 1 ? margin : exact, false, std::nullopt, cut.cost});
  return stamps;
}

Rect Cutter::reach_of(const std::vector<Stamp>& stamps) const {
  return stamps.front().footprint.box.rect().grown(4 * kSnap + 4 * baked_.surface.slack);
}

void Cutter::forget(const CutId& id, std::vector<Rect>& areas) {
  const auto cut = cuts_.extract(id);
  if (!cut) return;
  index_.remove(id);
  areas.push_back(reach_of(cut.mapped()));
  if (const std::optional<float> cost = cut.mapped().back().cost) costs_.erase(costs_.find(*cost));
}

std::vector<Stamp> Cutter::stamps_near(const Rect& area) const {
  std::vector<Placed> near;
  index_.any_near(area, [&](const Placed& placed) {
    near.push_back(placed);
    return false;
  });
  std::ranges::sort(near, {}, &Placed::id);
  std::vector<Stamp> stamps;
  for (std::size_t i = 0; i < near.size(); ++i) {
    if (i == 0 || near[i].id != near[i - 1].id)
      stamps.insert(stamps.end(), near[i].stamps->begin(), near[i].stamps->end());
  }
  return stamps;
}

// This returns the polygons whose shards have changed.
std::vector<std::uint32_t> Cutter::shatter_under(std::span<const Rect> areas, std::uint32_t& work) {
  const Surface& baked = baked_.surface;
  const auto rect_of_polygon = [&](std::uint32_t index) {
    Rect rect;
    const Polygon& polygon = baked.polygons[index];
    for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e)
      rect.add(baked.edges[e].from);
    return rect;
  };
  std::vector<std::uint32_t> polygons;
  for (const Rect& area : areas) {
    baked.grid.for_each_cell(area, [&](std::uint32_t cell) {
      for (const std::uint32_t polygon : baked.bedrock->polygons_in_cell[cell]) {
        if (rect_of_polygon(polygon).touches(area)) polygons.push_back(polygon);
      }
    });
  }
  sort_unique(polygons);
  std::vector<std::uint32_t> changed;
  for (const std::uint32_t polygon : polygons) {
    const std::vector<Stamp> stamps = stamps_near(rect_of_polygon(polygon));
    if (splicer_.set_shards(polygon, shatter(baked, polygon, stamps, work)))
      changed.push_back(polygon);
  }
  return changed;
}

void Cutter::move_hop_ends(std::uint32_t index) {
  Surface& surface = floor_.surface;
  const Polygon& polygon = surface.polygons[index];
  for (const std::uint32_t hop : surface.bedrock->hops_from[index]) {
    const Vec2 start = flat(surface.hops[hop].from.at);
    std::uint32_t holder = kNone;
    float least_gap = squared(2 * kSnap);
    for (std::uint32_t piece = polygon.first_piece; piece < polygon.end_piece; ++piece) {
      const float gap = length_squared(surface.nearest_point(piece, start) - start);
      if (gap >= least_gap) continue;
      holder = piece;
      least_gap = gap;
    }
    surface.hops.edit(hop).from.polygon = holder;
    surface.hops.edit(hop ^ 1).to.polygon = holder;
  }
}

// A jump is blocked where an obstacle would stop a walk along the same line.
void Cutter::block_hops(const Rect& area, std::vector<std::uint32_t>& changed) {
  Surface& surface = floor_.surface;
  for (std::size_t number = 0; number < surface.hops.size(); number += 2) {
    const Hop& hop = baked_.surface.hops[number];
    const Rect rect = rect_between(hop.from.at, hop.to.at);
    if (!rect.touches(area)) continue;
    const bool blocked = index_.any_near(rect, [&](const Placed& placed) {
      const Stamp& stamp = placed.stamps->front();
      TurnedBox box = stamp.footprint.box;
      box.middle.y = (stamp.footprint.low + stamp.footprint.high) / 2;
      box.half_size.y = (stamp.footprint.high - stamp.footprint.low) / 2;
      return stamp.removes && box.half_size.y > 0 && box.entered_by(hop.from.at, hop.to.at);
    });
    if (blocked == surface.hops[number].blocked) continue;
    surface.hops.edit(number).blocked = blocked;
    surface.hops.edit(number + 1).blocked = blocked;
    changed.insert(changed.end(), {hop.from.polygon, hop.to.polygon});
  }
}

void Cutter::redraw(const Rect& area) {
  const Rect reset = floor_.open_ground.reset(baked_.open_ground, area);
  if (reset.empty()) return;
  for (const Stamp& stamp : stamps_near(reset)) {
    const std::array<Vec2, 4> corners = stamp.footprint.box.corners();
    for (std::size_t i = 0; i < corners.size(); ++i) {
      floor_.open_ground.draw_edge(corners[i], corners[(i + 1) % corners.size()],
                                   2 * kSnap + 4 * baked_.surface.slack);
    }
  }
}

std::uint32_t Cutter::change(std::span<const Cut> put, std::span<const CutId> removed) {
  constexpr std::size_t kHopsPerWork = 256;
  std::vector<Rect> areas;
  for (const CutId& id : removed) forget(id, areas);
  for (const Cut& cut : put) {
    forget(cut.id, areas);
    const std::vector<Stamp>& stamps = cuts_[cut.id] = stamps_of(cut);
    areas.push_back(reach_of(stamps));
    index_.put({cut.id, &stamps}, areas.back());
    if (stamps.back().cost) costs_.insert(*stamps.back().cost);
  }
  Surface& surface = floor_.surface;
  surface.least_cost = std::min(baked_.surface.least_cost, costs_.empty() ? 1 : *costs_.begin());
  surface.most_cost = std::max(baked_.surface.most_cost, costs_.empty() ? 1 : *costs_.rbegin());

  auto work = static_cast<std::uint32_t>(areas.size() * (8 + surface.hops.size() / kHopsPerWork));
  std::vector<std::uint32_t> changed = splicer_.splice(shatter_under(areas, work), work);
  for (const std::uint32_t polygon : changed) move_hop_ends(polygon);
  for (const Rect& area : areas) {
    block_hops(area, changed);
    redraw(area);
  }
  return work + floor_.districts.update(surface, changed);
}

}  // namespace mobmind::nav
