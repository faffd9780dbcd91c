#include "geometry/nav/surface.h"

#include <fmt/core.h>

#include "geometry/nav/baking/auto_links.h"

namespace mobmind::nav {
namespace {

// Ground within this many metres of a plane needs no detail triangles.
constexpr float kPlanar = 0.02F;

Relief plane_through(const Outline& outline) {
  Vec3 normal{0};
  for (std::size_t i = 2; i < outline.size(); ++i) {
    normal += normal_of({outline[0], outline[i - 1], outline[i]});
  }
  return {outline[0], -flat(normal) / normal.y};
}

Relief relief_of(Surface& surface, const Outline& outline, std::span<const Triangle> details) {
  Relief relief = plane_through(outline);
  const auto on_plane = [&](std::span<const Vec3> points) {
    return std::all_of(points.begin(), points.end(), [&](Vec3 point) {
      return std::abs(surface.relief_height(relief, flat(point)) - point.y) <= kPlanar;
    });
  };
  if (on_plane(outline) && std::all_of(details.begin(), details.end(), on_plane)) return relief;

  relief.first_detail = static_cast<std::uint32_t>(surface.bedrock->details.size());
  surface.bedrock->details.insert(surface.bedrock->details.end(), details.begin(), details.end());
  for (std::size_t i = 2; details.empty() && i < outline.size(); ++i) {
    surface.bedrock->details.push_back({outline[0], outline[i - 1], outline[i]});
  }
  relief.detail_count =
      static_cast<std::uint32_t>(surface.bedrock->details.size()) - relief.first_detail;
  return relief;
}

std::vector<Piece> pieces_of(Surface& surface, const Patches& patches,
                             std::span<const Layer> layers) {
  std::vector<Piece> pieces;
  pieces.reserve(patches.patches.size());
  for (const Patch& patch : patches.patches) {
    const std::span<const Vec3> corners = patches.corners_of(patch);
    Outline outline;
    outline.reserve(corners.size());
    Vec3 before = corners.back();
    for (const Vec3 corner : corners) {
      if (length_squared(flat(corner - before)) > 1e-10F) outline.push_back(corner);
      before = corner;
    }
    // Its neighbours lie along each other, so they are joined without it.
    const float area = signed_area(outline);
    if (std::abs(area) <= 1e-4F * glm::length(rect_of(outline).size())) continue;
    if (area < 0) std::reverse(outline.begin(), outline.end());
    const Relief relief = relief_of(surface, outline, patches.details_of(patch));
    const float cost = patch.layer < layers.size() ? layers[patch.layer].cost : 1;
    surface.least_cost = std::min(surface.least_cost, cost);
    surface.most_cost = std::max(surface.most_cost, cost);
    pieces.push_back({std::move(outline), relief, 0, cost});
  }
  return pieces;
}

std::optional<float> single_height(const Surface& surface) {
  if (surface.bedrock->reliefs.empty() || !surface.bedrock->details.empty()) return {};
  const float height = surface.bedrock->reliefs.front().anchor.y;
  for (const Relief& relief : surface.bedrock->reliefs) {
    if (relief.anchor.y != height || relief.slope != Vec2(0)) return {};
  }
  return height;
}

float slack_for(const Rect& area, Vec3 origin) {
  if (area.empty()) return 0;
  const Vec2 far = glm::max(glm::abs(area.min + flat(origin)), glm::abs(area.max + flat(origin)));
  return std::max(2e-4F, 2 * std::numeric_limits<float>::epsilon() * std::max(far.x, far.y));
}

void index_polygons(Surface& surface, const std::vector<Piece>& pieces, const Rect& area) {
  constexpr std::size_t kMaxCells = 1 << 22;
  // The grid starts off the round numbers where walls stand, so that a polygon is not listed in
  // cells that it only touches.
  surface.grid =
      PlanGrid::fitted(area.grown(0.11F), 0.5F, std::min(kMaxCells, 16 * pieces.size() + 64));
  Buckets<std::uint32_t>::Entries entries;
  std::vector<std::pair<float, std::uint32_t>> largest_first;
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    largest_first.emplace_back(-signed_area(pieces[i].outline), i);
  }
  std::sort(largest_first.begin(), largest_first.end());
  Effort effort(pieces.size(), 400);
  for (const auto& entry : largest_first) {
    surface.grid.for_each_cell(pieces[entry.second].outline, surface.slack,
                               [&](std::uint32_t cell) {
                                 effort.spend();
                                 entries.emplace_back(cell, entry.second);
                               });
  }
  surface.bedrock->polygons_in_cell = {surface.grid.size(), entries};
}

void add_link(Surface& surface, const Link& link, float agent_radius,
              std::vector<std::string>& warnings) {
  const float reach = 1 + agent_radius;
  const std::optional<Ground> from = locate(surface, link.from - surface.origin, reach, 2);
  const std::optional<Ground> to = locate(surface, link.to - surface.origin, reach, 2);
  if (from && to) {
    surface.hops.push_back({*from, *to, link.by, true});
    surface.hops.push_back({*to, *from, link.by, link.both_ways});
    return;
  }
  const Vec3 end = from ? link.to : link.from;
  warnings.push_back(
      fmt::format("a link is left out: its end at ({}, {}, {}) is off the ground that agents of "
                  "radius {} can walk",
                  end.x, end.y, end.z, agent_radius));
}

}  // namespace

float Surface::relief_height(const Relief& relief, Vec2 point) const {
  // Nearly every point is well inside one triangle, which three signs find without a division.
  for (const Triangle& triangle : details_of(relief)) {
    const Vec2 a = flat(triangle[0]) - point;
    const Vec2 b = flat(triangle[1]) - point;
    const Vec2 c = flat(triangle[2]) - point;
    const Vec3 sides{cross(a, b), cross(b, c), cross(c, a)};
    if (std::min(sides.x * sides.y, sides.y * sides.z) <= 0) continue;
    const HeightSample sample = sample_height(triangle, point);
    if (sample.outside == 0) return sample.height;
  }
  HeightSample best{relief.anchor.y + glm::dot(relief.slope, point - flat(relief.anchor))};
  for (const Triangle& triangle : details_of(relief)) {
    const HeightSample sample = sample_height(triangle, point);
    if (sample.outside < best.outside) best = sample;
    if (best.outside == 0) break;
  }
  return best.height;
}

bool Surface::may_enter(std::uint32_t from_zone, std::uint32_t to_zone, ClosedDoors doors) const {
  const Zone& from = zones[from_zone];
  return std::all_of(zones[to_zone].begin(), zones[to_zone].end(), [&](std::uint32_t part) {
    const bool closed = part / 2 < doors.size() && doors[part / 2] != 0;
    return !closed || std::binary_search(from.begin(), from.end(), part);
  });
}

void Surface::outline_of(std::uint32_t polygon, Outline& outline) const {
  outline.clear();
  for (std::uint32_t e = polygons[polygon].first_edge; e < polygons[polygon].end_edge; ++e) {
    outline.push_back(ground_at(polygon, edges[e].from).at);
  }
}

Vec2 Surface::nearest_point(std::uint32_t polygon, Vec2 point) const {
  const Polygon& shape = polygons[polygon];
  bool inside = true;
  Vec2 best = point;
  float best_gap = kInfinity;
  for (std::uint32_t e = shape.first_edge; e < shape.end_edge; ++e) {
    // Of two edges in one line, rounding may put the point beyond only the farther one.
    const float beyond = edges[e].beyond(point);
    if (beyond < -0.01F - slack) continue;
    inside = inside && beyond <= 0;
    const Vec2 along = edges[shape.next(e)].from - edges[e].from;
    const float share = glm::dot(point - edges[e].from, along) / length_squared(along);
    const Vec2 nearest = edges[e].from + along * std::min(1.0F, std::max(0.0F, share));
    if (length_squared(nearest - point) >= best_gap) continue;
    best = nearest;
    best_gap = length_squared(nearest - point);
  }
  return inside ? point : best;
}

Vec2 Surface::nudged_inside(std::uint32_t polygon, Vec2 point) const {
  const Polygon& shape = polygons[polygon];
  Vec2 inward{0};
  for (std::uint32_t e = shape.first_edge; e < shape.end_edge; ++e) inward += edges[e].from - point;
  inward /= static_cast<float>(shape.end_edge - shape.first_edge);
  const float step = std::max(0.002F, 2 * slack);
  return point + inward * (step / std::max(step, glm::length(inward)));
}

Surface build_surface(const Patches& patches, const LevelSource& source, const NavSpec& spec,
                      float agent_radius, std::vector<std::string>& warnings) {
  Surface surface;
  surface.origin = patches.origin;
  const Rect area = rect_of(patches.corners);
  surface.slack = slack_for(area, surface.origin);
  std::vector<Piece> pieces = pieces_of(surface, patches, source.layers);
  surface.zones.push_back({});
  cut_doors(surface, pieces, spec, agent_radius, warnings);
  // Two tiles may round the height of the same stairs in opposite ways.
  stitch(surface, pieces, std::min(spec.max_climb + 0.25F, spec.agent_height * 0.75F));
  surface.level_height = single_height(surface);
  index_polygons(surface, pieces, area);

  for (const Link& link : patches.links) add_link(surface, link, agent_radius, warnings);
  for (const Link& link : spec.links) add_link(surface, link, agent_radius, warnings);
  if (spec.auto_links.any()) {
    for (const Hop& hop : find_auto_links(surface, source, spec, agent_radius)) {
      surface.hops.push_back(hop);
      surface.hops.push_back({hop.to, hop.from, hop.by, false});
    }
  }
  Buckets<std::uint32_t>::Entries starts;
  for (std::uint32_t i = 0; i < surface.hops.size(); ++i) {
    starts.emplace_back(surface.hops[i].from.polygon, i);
  }
  surface.bedrock->hops_from = {surface.polygons.size(), starts};
  return surface;
}

}  // namespace mobmind::nav
