// The events that would have led straight to the present state.

#include "sim/commands/apply.h"
#include "sim/entities/state.h"

namespace mobmind {

namespace {

struct Teller {
  Frame& frame;
  const EntityState& view;

  template <class EventType>
  void operator()(EventType&& event) const {
    frame.events.emplace_back(view.id, view.slot, view.is_player ? Subject::player : Subject::mob,
                              std::forward<EventType>(event));
  }
};

// The rest of its trajectory, as if that began now.
event::MoveTarget motion_from_here(const Movement& movement, const EntityState& view) {
  event::MoveTarget motion = view.motion;
  if (motion.advisory) return motion;
  motion.at = view.at;
  motion.yaw = view.yaw;
  motion.points.clear();
  for (std::uint32_t point = movement.leg + 1; point <= movement.last; ++point) {
    motion.points.push_back(movement.path[point].at);
  }
  return motion;
}

void recap_mob(const WorldState& world, const Teller& tell) {
  const EntityState& view = tell.view;
  tell(event::Spawned{view.archetype, view.at, view.yaw, view.type, view.faction, view.health,
                      view.max_health, view.sight_radius, view.sight_angle, view.turn_rate,
                      view.radius, view.clip});
  if (view.state != MobState::idle) tell(event::StateChanged{view.state});
  if (view.rate != Rate::far) tell(event::RateChanged{view.rate});
  if (view.target != kNoEntity) {
    tell(event::TargetChanged{view.target, kNoEntity, Reason::threat});
    tell(event::TargetFound{view.target, Reason::threat});
  }
  if (view.detected) tell(event::Detected{true});
  if (view.aggression) tell(event::Aggression{true});
  if (view.action_delay) tell(event::ActionDelay{true});
  const Facing& facing = world.bodies[view.slot].facing;
  if (world.now < facing.turn_ends) tell(event::Turned{view.yaw, facing.yaw});
  if (!view.motion.points.empty()) tell(motion_from_here(world.movements[view.slot], view));
}

void recap_player(const WorldState& world, const Teller& tell) {
  const EntityState& view = tell.view;
  tell(event::PlayerJoined{view.at, view.yaw, view.health, view.max_health, view.faction});
  tell(event::PlayerMoved{view.at, view.yaw, world.velocity_of(world.bodies[view.slot]),
                          view.stance});
  if (view.state == MobState::dead) tell(event::PlayerDied{});
}

}  // namespace

void World::recap(Frame& frame) const {
  const WorldState& world = *state_;
  frame = {.tick = world.now};
  frame.events.reserve(world.slots_by_id.size());
  for_each_entity([&](const EntityState& view) {
    const Teller tell{frame, view};
    (view.is_player ? recap_player : recap_mob)(world, tell);
    if (view.untargetable) {
      tell(event::ProfileChanged{view.type, view.sight_radius, view.sight_angle, view.turn_rate,
                                 view.radius, view.faction, true});
    }
    for (const ActiveEffect& active : world.stats[view.slot].effects.view()) {
      tell(event::EffectChanged{active.effect.name, active.effect.kind, true, active.source.id,
                                world.seconds(active.ends - world.now), active.effect.strength});
    }
    const Cell cell = world.grid.cell_of(view.slot);
    frame.crossings.push_back({view.slot, cell.x, cell.z});
  });
  const auto announce = [&](auto event) {
    frame.events.emplace_back(kNoEntity, kNoSlot, Subject::world, std::move(event));
  };
  for (const Door& door : doors()) announce(announcement_of(door));
  for (const Lamp& lamp : lamps()) announce(announcement_of(lamp));
  for (const Thing& thing : things()) announce(announcement_of(thing, true));
  frame.counts = {.mobs = static_cast<std::uint32_t>(world.mob_count()),
                  .players = static_cast<std::uint32_t>(world.players.size()),
                  .mobs_by_rate = world.mobs_by_rate};
}

}  // namespace mobmind
