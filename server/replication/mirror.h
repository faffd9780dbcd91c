#pragma once

// The mirror holds what a client that had received every event would hold. Snapshots are made from
// it, so that they never touch a world.

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/memory.h"
#include "sim/api/entity_state.h"
#include "sim/api/fixture_state.h"

namespace mobmind::replication {

// An item is an entity's slot, or a fixture's index with kFixtureBit set.
using Item = std::uint32_t;
inline constexpr Item kFixtureBit = Item{1} << 31;
constexpr bool is_fixture(Item item) { return (item & kFixtureBit) != 0; }
constexpr std::uint32_t index_of(Item item) { return item & ~kFixtureBit; }

class Mirror {
 public:
  explicit Mirror(int tick_rate) : tick_rate_(tick_rate) {}

  int tick_rate() const { return tick_rate_; }
  Tick tick() const { return tick_; }
  void start_tick(Tick tick) { tick_ = tick; }

  // The event must be a mob's or a player's.
  void apply(const Event& event);
  // It is true of a host's report that a held entity stands where it stood.
  bool is_echo(const Event& event) const;
  void set_entity(EntityState entity);
  // It adds or replaces the fixture that this event describes.
  Item set_fixture(FixtureKey key, const EventBody& latest);
  void remove_fixture(Item item);

  std::uint32_t slot_count() const { return static_cast<std::uint32_t>(entities_.size()); }
  std::uint32_t fixture_count() const { return static_cast<std::uint32_t>(fixtures_.size()); }
  bool holds(Item item) const;

  void prefetch_entity(Slot slot) const {
    if (slot < entities_.size()) prefetch(&entities_[slot]);
  }
  void prefetch_motion(Slot slot) const {
    if (slot < entities_.size() && entities_[slot].motion) prefetch(entities_[slot].motion.get());
  }

  EntityId id_of(Slot slot) const { return entities_[slot].id; }
  // Its `at` and `yaw` are as of its latest event.
  const EntityState& entity(Slot slot) const { return entities_[slot]; }
  Subject subject_of(Slot slot) const {
    return entities_[slot].is_player ? Subject::player : Subject::mob;
  }
  EntityState state_of(Slot slot) const { return state_at(entities_[slot], tick_, tick_rate_); }
  std::optional<Vec3> player_position(EntityId id) const;
  // This says whether the client of that player may be told of the entity or fixture.
  bool is_visible_to(Item item, EntityId player) const;
  // If the event's place would give a hidden player away, this is that player.
  EntityId betrayed_by(const EventBody& body) const;
  // This is the attack that the entity is winding up, with the time that is left, if others can
  // dodge it.
  std::optional<Event> warning_of(Item item) const;

  const EventBody& fixture(Item item) const { return *fixtures_[index_of(item)]; }
  FixtureKey key_of(Item item) const { return fixture_in(fixture(item))->key; }

 private:
  EntityState& entity_in(Slot slot);
  bool is_hidden_player(EntityId id) const;
  void note_windup(const Event& event);
  void limit_audience(Item item, EntityId involved);

  int tick_rate_;
  Tick tick_ = 0;
  std::vector<EntityState> entities_;
  std::unordered_map<EntityId, Slot> players_;
  std::unordered_map<EntityId, Slot> private_mobs_;
  // Each attack stands with the tick of its start.
  std::unordered_map<Slot, std::pair<event::Attack, Tick>> warnings_;
  // Only these players are told of the projectile or zone of a private mob or a hidden player.
  std::unordered_map<Item, std::vector<EntityId>> audiences_;
  std::vector<std::optional<EventBody>> fixtures_;
  std::vector<std::uint32_t> free_fixtures_;
  std::map<FixtureKey, std::uint32_t> fixture_indices_;
};

}  // namespace mobmind::replication
