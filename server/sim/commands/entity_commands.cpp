#include <fmt/core.h>

#include <unordered_set>

#include "core/limits.h"
#include "sim/commands/apply.h"
#include "sim/commands/handlers.h"
#include "sim/entities/mob.h"
#include "sim/lifecycle/spawning.h"

namespace mobmind::handlers {

namespace {

Outcome check_players(const WorldState& world, std::span<const command::Player> updates) {
  std::unordered_set<EntityId> joining;
  for (const command::Player& update : updates) {
    const Body* body = world.find(world.handle_for(update.id));
    if (body == nullptr) joining.insert(update.id);
    if (body != nullptr && !body->is_player) {
      return Refused{Refusal::duplicate_id, "id", fmt::format("{} is a mob", update.id)};
    }
  }
  if (world.players.size() + joining.size() > limits::kPlayers)
    return over_limit("players", limits::kPlayers);
  if (!has_room(world, joining.size())) return over_limit("entities", world.max_entities);
  return std::nullopt;
}

Outcome update_players(WorldState& world, std::span<const command::Player> updates) {
  if (Outcome refused = check_players(world, updates)) return refused;
  for (const command::Player& update : updates) update_player(world, update);
  return std::nullopt;
}

}  // namespace

Outcome run(WorldState& world, const command::Player& player) {
  return update_players(world, {&player, 1});
}

Outcome run(WorldState& world, const command::Players& batch) {
  return update_players(world, batch.players);
}

Outcome run(WorldState& world, const command::Walk& walk) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "id", walk.id, Need::living_player, slot)) return refused;
  begin_stroll(world, slot, walk.to, walk.speed);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Remove& remove) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "id", remove.id, Need::any, slot)) return refused;
  remove_entity(world, slot, Reason::removed);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetFaction& set) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "id", set.id, Need::any, slot)) return refused;
  const Faction* faction = find_named(world.rules->factions, set.faction);
  if (faction == nullptr) return unknown_name("faction", set.faction);
  Body& body = world.bodies[slot];
  if (body.stands()) world.grid.remove(slot, group_of(body));
  body.faction = static_cast<FactionIndex>(faction - world.rules->factions.data());
  if (body.stands()) enter_grid(world, slot);
  announce_profile(world, slot);
  if (body.life == Life::alive) shake_off_hunters(world, slot, Reason::faction);
  if (body.is_player) return std::nullopt;
  register_listener(world, slot);
  const Handle target = world.senses[slot].target;
  if (target && !world.senses[slot].must_drop && !world.may_target(body, target)) {
    world.senses[slot].must_drop = Reason::faction;
  }
  if (body.life == Life::alive) force_look(world, slot);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetUntargetable& set) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "id", set.id, Need::any, slot)) return refused;
  world.bodies[slot].untargetable = set.value;
  announce_profile(world, slot);
  if (set.value) {
    shake_off_hunters(world, slot, Reason::untargetable);
  } else {
    wake_around(world, slot);
  }
  return std::nullopt;
}

}  // namespace mobmind::handlers
