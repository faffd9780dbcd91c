#include <fmt/core.h>

#include <bit>

#include "core/input_error.h"
#include "core/limits.h"
#include "core/named.h"
#include "sim/commands/handlers.h"
#include "sim/lifecycle/spawning.h"
#include "sim/saving/exact_state.h"
#include "sim/saving/portable_state.h"

namespace mobmind {

namespace {

WorldSetup without_mobs(WorldSetup setup) {
  setup.mobs.clear();
  setup.spawners.clear();
  return setup;
}

std::uint64_t bits_of(float high, float low) {
  return std::uint64_t{std::bit_cast<std::uint32_t>(high)} << 32 |
         std::bit_cast<std::uint32_t>(low);
}

}  // namespace

SavedWorld World::save() const {
  // This may run in a forked process, which has no workers.
  return {encode_named(saved::capture_world(*state_)), write_exact_state(*state_)};
}

World::World(const WorldSetup& setup, const SavedWorld& both, std::vector<std::string>& losses,
             WorldOptions options)
    : World(without_mobs(setup), std::move(options)) {
  WorldState& world = *state_;
  if (both.image.empty()) {
    const saved::World kept = saved::decode(both.essentials);
    world.reserve_slots(kept.mobs.size());
    saved::rebuild_world(world, kept, setup.spawners, losses);
  } else {
    read_exact_state(world, both.image);
  }
  world.opening = {};
}

std::uint64_t World::state_hash() const {
  const WorldState& world = *state_;
  std::uint64_t hash = mix_bits(world.next_server_id) ^ world.last_attack_id;
  const auto add = [&hash](std::uint64_t value) { hash = mix_bits(hash + value); };
  for (Slot slot = 0; slot < world.bodies.size(); ++slot) {
    const Body& body = world.bodies[slot];
    if (body.life == Life::gone) continue;
    const Vec3 at = body.position_at(world.now);
    add(body.id);
    add(bits_of(at.x, at.z));
    add(bits_of(at.y, body.facing.yaw_at(world.now)));
    add(bits_of(world.stats[slot].health, static_cast<float>(world.behaviours[slot].state)));
    add(world.senses[slot].target_id);
  }
  for (const Door& door : doors()) add(door.open ? 1 : 0);
  for (const Obstacle& obstacle : obstacles()) add(bits_of(obstacle.box.min.x, obstacle.box.min.z));
  return hash;
}

std::optional<std::string> World::pack_mob(EntityId id) const {
  const Handle mob = state_->handle_for(id);
  const Body* body = state_->find(mob);
  if (body == nullptr || body->is_player || body->life != Life::alive) return std::nullopt;
  return encode_named(saved::capture_mob(*state_, mob.slot));
}

namespace {

handlers::Outcome take_in(WorldState& world, const command::Admit& admit) {
  using namespace handlers;
  saved::World kept;
  try {
    kept = saved::decode(admit.mob);
  } catch (const InputError& error) {
    return Refused{Refusal::bad_value, "mob", error.what()};
  }
  if (kept.mobs.size() != 1) return Refused{Refusal::bad_value, "mob", "must hold one mob"};
  saved::Mob& mob = kept.mobs[0];
  const std::string& name = kept.archetypes[mob.archetype].name;
  const Archetype* archetype = find_named(world.rules->archetypes, name);
  if (archetype == nullptr) return unknown_name("archetype", name);
  if (mob.faction && find_named(world.rules->factions, kept.factions[*mob.faction]) == nullptr) {
    return unknown_name("faction", kept.factions[*mob.faction]);
  }
  if (is_server_id(admit.id) && admit.id >= world.next_server_id) {
    return Refused{Refusal::bad_value, "id", "is one that this world has yet to give out"};
  }
  if (world.handle_for(admit.id)) {
    return Refused{Refusal::duplicate_id, "id", fmt::format("{} is in use", admit.id)};
  }
  if (!has_room(world)) return over_limit("entities", world.max_entities);
  const auto index = static_cast<ArchetypeIndex>(archetype - world.rules->archetypes.data());
  const std::optional<Ground> ground = find_standing_ground(*world.kinds[index].navmesh, admit.at);
  if (!ground) return off_navmesh("at", admit.at);

  const EntityId old_id = std::exchange(mob.id, admit.id);
  mob.at = ground->at;
  mob.yaw = wrap_yaw(admit.yaw.value_or(mob.yaw));
  if (!admit.returns) {
    mob.home = mob.at;
    mob.home_yaw = mob.yaw;
  }
  const Slot slot = saved::rebuild_mob(world, kept, mob, index);
  if (admit.returns) {
    for (const saved::Fight& fight : mob.fight) saved::resume_fight(world, slot, fight);
    saved::resume_duties(world, slot, kept, old_id);
    return std::nullopt;
  }
  for (saved::Fight& fight : mob.fight) {
    // The server's ids name other mobs here, and where it last knew of someone was another level.
    std::erase_if(fight.threats, [](const SavedThreat& threat) { return is_server_id(threat.id); });
    for (SavedThreat& threat : fight.threats) threat.known_for = 0;
    fight.taunter = kNoEntity;
    fight.evading = false;
    saved::resume_fight(world, slot, fight);
  }
  return std::nullopt;
}

}  // namespace

CommandResult saved::admit_mob(WorldState& world, const command::Admit& admit) {
  CommandResult checked = check_values(admit);
  if (checked.refusal != Refusal::none) return checked;
  const EntityId id = admit.id != kNoEntity ? admit.id : world.next_server_id;
  const handlers::Outcome refused = take_in(world, admit);
  return refused ? handlers::result_of(command::Admit::kName, *refused) : CommandResult{.id = id};
}

}  // namespace mobmind
