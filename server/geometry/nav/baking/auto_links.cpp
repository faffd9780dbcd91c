#include "geometry/nav/baking/auto_links.h"

#include <fmt/core.h>

#include "core/input_error.h"
#include "geometry/sight/ray_scene.h"

namespace mobmind::nav {
namespace {

// A ledge gets a link every so many metres, and the way out from it is probed in these steps.
constexpr float kLinkSpacing = 2;
constexpr float kProbeStep = 0.1F;
// A shorter edge only rounds a corner, and points nowhere in particular.
constexpr float kShortestLedge = 0.3F;
// Measured heights may be off by this many metres.
constexpr float kHeightSlack = 0.05F;

class LinkFinder {
 public:
  LinkFinder(const Surface& surface, const LevelSource& source, const NavSpec& spec, float radius)
      : surface_(surface),
        spec_(spec),
        radius_(radius),
        // Walkable ground ends a radius and a few voxels before each brink.
        reach_(spec.auto_links.gap + 2 * radius + 6 * std::max(spec.cell_size, 0.2F)),
        scene_(source.mesh) {
    for (std::size_t i = 0; i < source.layers.size(); ++i) {
      if (source.layers[i].blocks_walking) solid_ |= LayerMask{1} << i;
      if (source.layers[i].blocks_walking && source.layers[i].walkable) firm_ |= LayerMask{1} << i;
    }
  }

  std::optional<Hop> link_from(std::uint32_t polygon, Vec2 brink, Vec2 outward) const {
    const Ground from = surface_.ground_at(polygon, surface_.nudged_inside(polygon, brink));
    const std::optional<Ground> to = landing(from, outward);
    if (!to) return {};
    const Vec3 start = from.at + surface_.origin;
    const Vec3 end = to->at + surface_.origin;
    if (!has_room(start, end, outward) || passes_door(start, end)) return {};
    const float gap = gap_between(start, end);
    const bool is_drop = start.y - end.y > spec_.max_climb;
    if (gap > spec_.auto_links.gap + kProbeStep ||
        (!is_drop && (gap == 0 || spec_.auto_links.gap == 0)))
      return {};
    return Hop{from, *to, Traversal::jump, true};
  }

 private:
  // The landing is the first ground that lies outward, from a step up to the highest drop down.
  std::optional<Ground> landing(const Ground& from, Vec2 outward) const {
    const float highest = from.at.y + spec_.max_climb;
    const float lowest =
        from.at.y - std::max(spec_.max_climb, spec_.auto_links.drop) - kHeightSlack;
    for (int step = 1; static_cast<float>(step) * kProbeStep <= reach_; ++step) {
      const Vec2 spot = flat(from.at) + outward * (static_cast<float>(step) * kProbeStep);
      std::optional<Ground> best;
      for (const std::uint32_t polygon :
           surface_.bedrock->polygons_in_cell[surface_.grid.cell_of(spot)]) {
        if (surface_.nearest_point(polygon, spot) != spot) continue;
        const Ground ground = surface_.ground_at(polygon, spot);
        if (ground.at.y < lowest || ground.at.y > highest || (best && best->at.y > ground.at.y))
          continue;
        best = ground;
      }
      // Ground that runs on under the ledge counts only once the agent is past the brink.
      if (best && can_fall_onto(from.at.y, best->at, outward)) return best;
    }
    return {};
  }

  bool can_fall_onto(float start_height, Vec3 spot, Vec2 outward) const {
    const Vec3 bottom = raised(spot, spec_.max_climb + kHeightSlack) + surface_.origin;
    const Vec3 top =
        lifted(flat(spot), std::max(start_height, spot.y) + spec_.agent_height) + surface_.origin;
    const Vec3 behind = lifted(outward * (-0.5F * radius_));
    return scene_.clear(top, bottom, solid_) && scene_.clear(top + behind, bottom + behind, solid_);
  }

  // Nothing may stand in the way of the agent's body between its knees and its head.
  bool has_room(Vec3 start, Vec3 end, Vec2 outward) const {
    constexpr int kHeights = 5;
    const float knee = std::min(spec_.max_climb + kHeightSlack, spec_.agent_height / 2);
    const Vec3 aside = lifted(Vec2(-outward.y, outward.x) * (0.7F * radius_));
    const Vec3 across = lifted(flat(end), std::max(start.y, end.y));
    for (int i = 0; i < kHeights; ++i) {
      const float height = knee + (spec_.agent_height - kHeightSlack - knee) *
                                      static_cast<float>(i) / (kHeights - 1);
      for (const Vec3 shift : {-aside, Vec3(0), aside}) {
        if (!scene_.clear(raised(start + shift, height), raised(across + shift, height), solid_))
          return false;
      }
    }
    return true;
  }

  // A link ignores the doors between its ends, so none may lie there.
  bool passes_door(Vec3 start, Vec3 end) const {
    const Vec3 over = lifted(flat(end), start.y);
    return std::ranges::any_of(spec_.doors, [&](const Box& door) {
      const Box swept{door.min - Vec3(radius_, spec_.agent_height, radius_),
                      door.max + Vec3(radius_, 0, radius_)};
      return segment_enters(swept, start, over) || segment_enters(swept, over, end);
    });
  }

  // The gap is the stretch that has no firm ground at the height of either end.
  float gap_between(Vec3 start, Vec3 end) const {
    const float length = glm::distance(flat(start), flat(end));
    const int steps = static_cast<int>(length / kProbeStep) + 1;
    const float band = spec_.max_climb + kHeightSlack;
    int missing = 0;
    for (int i = 0; i < steps; ++i) {
      const Vec2 spot =
          flat(glm::mix(start, end, (static_cast<float>(i) + 0.5F) / static_cast<float>(steps)));
      const auto is_empty = [&](float height) {
        return scene_.clear(lifted(spot, height + band), lifted(spot, height - band), firm_);
      };
      missing += is_empty(start.y) && is_empty(end.y) ? 1 : 0;
    }
    return length * static_cast<float>(missing) / static_cast<float>(steps);
  }

  const Surface& surface_;
  const NavSpec& spec_;
  float radius_;
  float reach_;
  RayScene scene_;
  LayerMask solid_ = 0;
  LayerMask firm_ = 0;
};

}  // namespace

std::vector<Hop> find_auto_links(const Surface& surface, const LevelSource& source,
                                 const NavSpec& spec, float agent_radius) {
  if (source.mesh.triangles.empty()) {
    throw InputError(
        source.name, 0,
        "`auto_links` needs the level's triangles in `file`, to know where its walls are");
  }
  const LinkFinder finder(surface, source, spec, agent_radius);
  std::vector<Hop> hops;
  for (std::uint32_t index = 0; index < surface.polygons.size(); ++index) {
    const Polygon& polygon = surface.polygons[index];
    for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e) {
      const Edge& edge = surface.edges[e];
      const Vec2 along = surface.edges[polygon.next(e)].from - edge.from;
      if (edge.neighbour != kNone || glm::length(along) < kShortestLedge) continue;
      const int count = static_cast<int>(std::ceil(glm::length(along) / kLinkSpacing));
      for (int i = 0; i < count; ++i) {
        const Vec2 brink =
            edge.from + along * ((static_cast<float>(i) + 0.5F) / static_cast<float>(count));
        if (const auto hop = finder.link_from(index, brink, edge.normal)) hops.push_back(*hop);
      }
      if (hops.size() > kMaxAutoLinks) {
        throw InputError(source.name, 0,
                         fmt::format("`auto_links` finds more than the limit of {} links; lower "
                                     "`drop` and `gap`, or set `bounds`",
                                     kMaxAutoLinks));
      }
    }
  }
  return hops;
}

}  // namespace mobmind::nav
