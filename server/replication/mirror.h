#pragma once

#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <variant>
#include <vector>

#include "core/memory.h"
#include "sim/api/events.h"

namespace mobmind::replication {

// The events that replication adds to the simulation's.
struct Entered {
  Name archetype;
  Name faction;
  MobType type = MobType::enemy;
  Vec3 at{0};
  float yaw = 0;
  MobState state = MobState::idle;
  EntityId target = kNoEntity;
  float health = 0;
  float max_health = 0;
  bool detected = false;
  bool aggression = false;
  bool action_delay = false;
  bool untargetable = false;
  float sight_radius = 0;
  float sight_angle = 0;
  float turn_rate = 0;
  float radius = 0;
  Rate rate = Rate::far;
  Name clip;
  Stance stance = Stance::standing;
  Vec3 velocity{0};
  std::vector<Name> effects;
  std::optional<event::MoveTarget> motion;
  Tick motion_start = 0;
  float turning_to = 0;
  MOBMIND_FIELDS(archetype, faction, type, at, yaw, state, target, health, max_health, detected,
                 aggression, action_delay, untargetable, sight_radius, sight_angle, turn_rate,
                 radius, rate, clip, stance, velocity, effects, motion, motion_start, turning_to)
};

MOBMIND_ENUM(FixtureKind, door, lamp, thing)

struct FixtureLeft {
  FixtureKind kind = FixtureKind::door;
  std::uint64_t id = 0;
  MOBMIND_FIELDS(kind, id)
};

// An entity's slot, or a fixture's index with kFixtureBit set.
using Item = std::uint32_t;
inline constexpr Item kFixtureBit = Item{1} << 31;
constexpr bool is_fixture(Item item) { return (item & kFixtureBit) != 0; }
constexpr std::uint32_t index_of(Item item) { return item & ~kFixtureBit; }

// In the order of FixtureKind.
using Fixture = std::variant<event::DoorChanged, event::LampChanged, event::ThingChanged>;

// What a client that had received every event would hold, as docs/protocol.md defines it. Snapshots
// are made from this, so that they never touch a world.
class Mirror {
 public:
  explicit Mirror(int tick_rate) : tick_rate_(tick_rate) {}

  Tick tick() const { return tick_; }
  void start_tick(Tick tick) { tick_ = tick; }

  // An event of a mob or a player.
  void apply(const Event& event);
  // Adds or replaces it.
  Item set_fixture(const Fixture& fixture);
  void remove_fixture(Item item);

  std::uint32_t slot_count() const { return static_cast<std::uint32_t>(entities_.size()); }
  std::uint32_t fixture_count() const { return static_cast<std::uint32_t>(fixtures_.size()); }
  bool holds(Item item) const;

  void prefetch_entity(Slot slot) const {
    if (slot < entities_.size()) prefetch(&entities_[slot]);
  }
  void prefetch_motion(Slot slot) const {
    if (slot < entities_.size() && entities_[slot].motion != kStanding)
      prefetch(&motions_[entities_[slot].motion]);
  }

  EntityId id_of(Slot slot) const { return entities_[slot].id; }
  Subject subject_of(Slot slot) const {
    return entities_[slot].is_player ? Subject::player : Subject::mob;
  }
  Entered state_of(Slot slot) const;
  std::optional<Vec3> player_position(EntityId id) const;

  const Fixture& fixture(Item item) const { return *fixtures_[index_of(item)]; }
  FixtureLeft name_of_fixture(Item item) const;

 private:
  static constexpr std::uint32_t kStanding = ~std::uint32_t{0};

  // What all the mobs of an archetype and faction have in common.
  struct Profile {
    Name archetype;
    Name faction;
    MobType type = MobType::enemy;
    float sight_radius = 0;
    float sight_angle = 0;
    float turn_rate = 0;
    float radius = 0;
    bool operator==(const Profile&) const = default;
  };
  struct ProfileHash {
    std::size_t operator()(const Profile& profile) const;
  };

  // There may be millions, so what few of them have is kept elsewhere.
  struct Entity {
    EntityId id = kNoEntity;
    EntityId target = kNoEntity;
    Name clip;
    Vec3 at{0};
    float turn_from = 0;
    float turn_to = 0;
    Tick turn_start = 0;
    float health = 0;
    float max_health = 0;
    std::uint32_t profile = 0;
    std::uint32_t motion = kStanding;
    MobState state = MobState::idle;
    Rate rate = Rate::far;
    Stance stance = Stance::standing;
    bool is_player = false;
    bool detected = false;
    bool aggression = false;
    bool action_delay = false;
    bool untargetable = false;
  };
  struct Motion {
    event::MoveTarget path;
    Tick start = 0;
  };
  struct Player {
    Slot slot = kNoSlot;
    Vec3 velocity{0};
  };
  struct Change;

  std::uint32_t intern(const Profile& profile);
  const Motion* travel_of(const Entity& entity) const;
  bool is_steering(const Entity& entity) const;
  float seconds_since(Tick tick) const;
  Vec3 position_of(const Entity& entity) const;
  float facing_of(const Entity& entity) const;

  int tick_rate_;
  Tick tick_ = 0;
  std::vector<Entity> entities_;
  std::vector<Profile> profiles_;
  std::unordered_map<Profile, std::uint32_t, ProfileHash> profile_indices_;
  std::deque<Motion> motions_;
  std::vector<std::uint32_t> free_motions_;
  std::unordered_map<EntityId, Player> players_;
  std::unordered_map<Slot, std::vector<Name>> effects_;
  std::vector<std::optional<Fixture>> fixtures_;
  std::vector<std::uint32_t> free_fixtures_;
  std::map<std::pair<FixtureKind, std::uint64_t>, std::uint32_t> fixture_indices_;
};

}  // namespace mobmind::replication
