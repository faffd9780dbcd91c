#pragma once

// This header finds what is probably wrong with a level that loads.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "content/loading/loaded_world.h"
#include "geometry/level.h"

namespace mobmind {

// The main area is the ground that is played on, which need not be the largest: a roof may be
// larger. It is the islands on which the script puts players; without players, the roomy island
// that has the most mobs; and without mobs, the largest.
class MainArea {
 public:
  MainArea(const NavMesh& navmesh, std::span<const MobSetup> mobs,
           std::span<const SpawnerSetup> spawners, std::span<const ScriptCommand> script);

  bool holds(std::uint32_t island) const { return islands_.contains(island); }
  // Nobody stands on the level, so its largest island is taken.
  bool is_guess() const { return is_guess_; }

 private:
  std::set<std::uint32_t> islands_;
  bool is_guess_ = false;
};

// This describes flat ground that nobody can walk on because it faces down, if there is much of it.
std::optional<std::string> advise_on_facing(const Level& level);

// These warnings concern a wrong scale or axis, and sealed rooms. Only `mobmind check` gives them.
std::vector<std::string> advise_on(const LoadedWorld& world);

}  // namespace mobmind
