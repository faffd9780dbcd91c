#pragma once

#include <memory>
#include <vector>

#include "geometry/formats/level_source.h"
#include "geometry/nav/navmesh.h"
#include "geometry/sight/sight.h"

namespace mobmind {

// Everything fixed about a level, shared by all the worlds that stand on it.
class Level {
 public:
  // Throws InputError.
  Level(LevelSource source, NavSpec spec, const Workers& workers, const BakeOptions& options = {});

  const LevelSource& source() const { return source_; }
  const NavSpec& nav_spec() const { return spec_; }
  const Sight& sight() const { return *sight_; }
  // Of the source geometry and any ready navmesh, clipped.
  const Box& bounds() const { return bounds_; }

  // The mesh for the level's own `agent_radius`.
  const NavMesh& navmesh() const { return *navmeshes_.front(); }
  // The narrowest mesh that fits the radius, or else the widest.
  const NavMesh& navmesh_for(float radius) const;

  // Those of the source and of every navmesh, each once.
  std::vector<std::string> warnings() const;

 private:
  LevelSource source_;
  NavSpec spec_;
  std::unique_ptr<Sight> sight_;
  Box bounds_;
  std::vector<std::unique_ptr<NavMesh>> navmeshes_;
};

}  // namespace mobmind
