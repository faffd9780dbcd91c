#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "sim/api/world.h"

namespace mobmind::testing {

// MOBMIND_SEEDS=200 makes it a long run.
inline std::uint64_t seed_count(std::uint64_t usual = 4) {
  const char* chosen = std::getenv("MOBMIND_SEEDS");
  return chosen != nullptr ? std::strtoull(chosen, nullptr, 10) : usual;
}

// A level, rules, mobs and a stream of commands that use every block, all from one seed.
class RandomWorld {
 public:
  static constexpr int kSide = 112;
  static constexpr EntityId kPlayers = 8;

  // `crowding` multiplies the mobs that are spread over the whole level.
  explicit RandomWorld(std::uint64_t seed, std::uint32_t crowding = 1, bool has_encounters = true);

  const WorldSetup& setup() const { return setup_; }
  // Some are meant to be refused.
  std::vector<Command> next_commands();
  char cell_at(Vec3 point) const {
    return rows_[static_cast<int>(point.z)][static_cast<int>(point.x)];
  }
  const std::vector<std::string>& rows() const { return rows_; }

 private:
  void make_level();
  std::shared_ptr<const Rules> make_rules();
  Archetype make_archetype(int index);
  Vec3 floor_point();
  Vec3 floor_near(Vec3 point, float range);
  EntityId any_player() { return 1 + random_.below(kPlayers); }
  EntityId any_mob() { return kFirstServerId + random_.below(mob_count_); }
  EntityId anyone() { return random_.chance(0.3F) ? any_player() : any_mob(); }
  Command any_change_of_ground();
  Command any_encounter_command();
  Command any_command();

  Random random_;
  bool has_encounters_;
  std::vector<std::string> rows_;
  WorldSetup setup_;
  std::uint32_t mob_count_ = 0;
  std::vector<Vec3> player_spots_;
};

}  // namespace mobmind::testing
