#pragma once

#include <vector>

#include "sim/entities/fwd.h"
#include "sim/entities/grid.h"

namespace mobmind {

// The ears index the mobs that can hear, by whom they listen for and roughly how far. So a noise
// passes over the deaf, and looks far only for the few whose hearing is keen.
class Ears {
 public:
  explicit Ears(const Box& bounds) : grid_(bounds) {}

  void file(const WorldState& world, Slot slot);

  // This is Grid::spread, to all who listen for one of the factions, or to all if there is none.
  template <class Visit>
  bool spread(Vec3 at, float loudness, FactionMask sources, Tick now, Visit&& visit) {
    bool reaches_all = true;
    for (std::size_t group = 0; group < audiences_.size(); ++group) {
      const Audience& audience = audiences_[group];
      if (sources != 0 && (audience.listens_for & sources) == 0) continue;
      reaches_all &=
          grid_.spread(at, audience.reach * loudness, static_cast<int>(group), now, visit);
    }
    return reaches_all;
  }

 private:
  struct Audience {
    FactionMask listens_for = 0;
    // This is their hearing radius, rounded up to a power of two.
    float reach = 0;

    bool operator==(const Audience&) const = default;
  };

  static constexpr int kDeaf = -1;

  int group_for(const WorldState& world, Slot slot);

  // An audience's index is its group in the grid.
  std::vector<Audience> audiences_;
  std::vector<int> group_of_slot_;
  Grid grid_;
};

}  // namespace mobmind
