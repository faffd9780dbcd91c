#pragma once

// A Level holds everything that is fixed about a level. All the worlds that stand on it share it.

#include <memory>
#include <vector>

#include "geometry/formats/level_source.h"
#include "geometry/nav/navmesh.h"
#include "geometry/sight/sight.h"

namespace mobmind {

class Level {
 public:
  // A level that cannot be baked throws InputError.
  Level(LevelSource source, NavSpec spec, const Workers& workers, const BakeOptions& options = {});

  const LevelSource& source() const { return source_; }
  const NavSpec& nav_spec() const { return spec_; }
  const Sight& sight() const { return *sight_; }
  // The bounds hold the source geometry and any ready navmesh, after clipping.
  const Box& bounds() const { return bounds_; }

  // This is the mesh for the level's own `agent_radius`.
  const NavMesh& navmesh() const { return *navmeshes_.front(); }
  // Of the meshes for that mobility, this returns the narrowest that fits the radius, or else the
  // widest. If none was baked for it, it chooses among the ordinary ones.
  const NavMesh& navmesh_for(float radius, Mobility mobility = {}) const;
  bool has_navmesh_for(Mobility mobility) const;
  std::span<const std::unique_ptr<NavMesh>> navmeshes() const { return navmeshes_; }
  // These layers stop blows and blasts, and muffle noise.
  LayerMask solid_layers() const;

  // The warnings of the source and of every navmesh are each listed once.
  std::vector<std::string> warnings() const;

 private:
  LevelSource source_;
  NavSpec spec_;
  std::unique_ptr<Sight> sight_;
  Box bounds_;
  std::vector<std::unique_ptr<NavMesh>> navmeshes_;
  // Each navmesh was baked for the mobility in the same place here.
  std::vector<Mobility> mobilities_;
};

}  // namespace mobmind
