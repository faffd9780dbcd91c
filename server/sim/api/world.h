#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/parallel.h"
#include "sim/api/frame.h"
#include "sim/api/setup.h"
#include "sim/api/views.h"

namespace mobmind {

struct WorldState;

MOBMIND_ENUM(Phase, commands, motion, think, paths, combat, react)

struct WorldOptions {
  // Must outlive the world. Null runs everything on the calling thread.
  const Workers* workers = nullptr;
  // Changes the cost of a tick and never its events.
  bool sleep = true;
  // Called as each phase of a tick ends, so that a caller with a clock can time them.
  std::function<void(Phase)> on_phase_end;
};

// Plain bytes, neither compressed nor checksummed.
struct SavedWorld {
  // Versioned, and named field by field: it opens in every later release and with other content.
  std::string essentials;
  // The exact inner state. Clear it unless build_fingerprint(), CPU class and content are the same.
  std::string image;
};

// One level with its mobs. The same setup and commands give the same frames at any thread count.
// No call may overlap a step.
class World {
 public:
  // The mobs of the setup exist at once, and their `spawned` events open the first frame.
  explicit World(const WorldSetup& setup, WorldOptions options = {});
  // With an image it goes on with exactly the events of an unbroken run; `setup.rules` must be
  // those that were in force. Without, it restores what is still valid and adds the rest to
  // `losses`. Throws InputError if the bytes are malformed or newer.
  World(const WorldSetup& setup, const SavedWorld& both, std::vector<std::string>& losses,
        WorldOptions options = {});
  ~World();

  // Runs one tick. Replaces the contents of `frame`, keeping its buffers.
  void step(std::span<const Command> commands, Frame& frame);
  // Nothing is spawned while the world holds this many mobs and players. It is not saved.
  void set_max_entities(std::size_t most);
  // This is why command::ReloadRules would be refused just now, or else empty.
  std::string objection_to(const Rules& rules) const;

  // The tick that the next step runs, from 0. It happens at tick / tick_rate seconds.
  Tick next_tick() const;
  int tick_rate() const;
  std::size_t mob_count() const;
  const Level& level() const;
  // This is the level's navmesh with this world's obstacles cut out of it.
  const NavMesh& navmesh() const;
  const Rules& rules() const;
  std::span<const Door> doors() const;
  std::span<const Lamp> lamps() const;
  std::span<const Thing> things() const;
  std::span<const Obstacle> obstacles() const;
  std::span<const Region> regions() const;

  std::optional<EntityState> view(EntityId id) const;
  // In slot order.
  void for_each_entity(const std::function<void(const EntityState&)>& visit) const;

  // These are empty unless the id is a mob's.
  std::optional<SightView> sight_of(EntityId mob) const;
  std::optional<Explanation> explain(EntityId mob, EntityId candidate = kNoEntity) const;
  // In id order; empty unless the id is a player's.
  std::optional<std::vector<EntityId>> nearby_enemies(EntityId player) const;

  // Both heed this world's doors and obstacles. A radius of 0 is the level's agent_radius.
  PathView find_path(Vec3 from, Vec3 to, float radius = 0) const;
  bool line_of_sight(Vec3 from, Vec3 to) const;

  // These four are for after the first step, or after restoring.
  SavedWorld save() const;
  FullState full_state() const;
  // Of every entity's position, facing, health, state and target, and of doors and obstacles.
  std::uint64_t state_hash() const;
  // A living mob, for command::Admit in another world.
  std::optional<std::string> pack_mob(EntityId id) const;

  // For tests and benchmarks of single blocks.
  const WorldState& state() const { return *state_; }

 private:
  std::unique_ptr<WorldState> state_;
};

// Lists the invariants that do not hold after a step. It is slow, and meant for tests.
std::vector<std::string> validate(const World& world);

}  // namespace mobmind
