#pragma once

// The Cutter keeps one world's cuts, and brings its ground up to date where they change. Each
// polygon is always cut afresh from its baked form, by all that stands on it and in the order of
// their ids. So the ground depends only on the cuts in place, and a restored world gets the same.

#include <map>
#include <set>

#include "geometry/nav/cutting/splicer.h"
#include "geometry/nav/districts.h"
#include "geometry/nav/open_ground.h"
#include "geometry/square_index.h"

namespace mobmind::nav {

// This is all of a navmesh that cuts change. A copy shares its memory with the original.
struct Floor {
  explicit Floor(Surface built)
      : surface(std::move(built)), districts(surface), open_ground(surface) {}

  Surface surface;
  Districts districts;
  OpenGround open_ground;
};

class Cutter {
 public:
  // Only the agent's height and climb are taken from the spec.
  Cutter(const Floor& baked, Floor& floor, const NavSpec& spec, float agent_radius)
      : baked_(baked),
        floor_(floor),
        spec_(spec),
        agent_radius_(agent_radius),
        splicer_(baked.surface, floor.surface) {}

  bool empty() const { return cuts_.empty(); }
  std::uint32_t change(std::span<const Cut> put, std::span<const CutId> removed);

 private:
  struct Placed {
    CutId id;
    // The first stamp is the widest.
    const std::vector<Stamp>* stamps;
  };

  std::vector<Stamp> stamps_of(const Cut& cut) const;
  Rect reach_of(const std::vector<Stamp>& stamps) const;
  void forget(const CutId& id, std::vector<Rect>& areas);
  std::vector<Stamp> stamps_near(const Rect& area) const;
  std::vector<std::uint32_t> shatter_under(std::span<const Rect> areas, std::uint32_t& work);
  void move_hop_ends(std::uint32_t polygon);
  void block_hops(const Rect& area, std::vector<std::uint32_t>& changed);
  void redraw(const Rect& area);

  const Floor& baked_;
  Floor& floor_;
  const NavSpec& spec_;
  float agent_radius_;
  std::map<CutId, std::vector<Stamp>> cuts_;
  SquareIndex<Placed> index_;
  std::multiset<float> costs_;
  Splicer splicer_;
};

}  // namespace mobmind::nav
