#include <fmt/core.h>

#include "core/limits.h"
#include "core/text.h"
#include "sim/commands/apply.h"
#include "sim/commands/handlers.h"
#include "sim/lifecycle/commit.h"
#include "sim/lifecycle/spawning.h"

namespace mobmind::handlers {

namespace {

Refused over_limit_in_square(std::string_view what, std::size_t limit) {
  return {Refusal::limit, "min",
          fmt::format("at most {} {} may reach into one 16 m square of the map", limit, what)};
}

}  // namespace

Outcome run(WorldState& world, const command::Noise& noise) {
  world.emit(event::Noise{noise.at, noise.loudness, noise.source});
  hear(world, {noise.at, noise.loudness, world.handle_for(noise.source)});
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Speak& words) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", words.mob, Need::living_mob, slot)) return refused;
  act_now(world, slot, [&](Mob& mob) { speak(mob, DialogueTrigger::spoken_to, words.source); });
  raise_trigger(world, slot, RuleTrigger::spoken_to, world.handle_for(words.source));
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetDoor& set) {
  const Door* old = world.fixtures.find_door(set.id);
  if (old == nullptr && !set.min) {
    return Refused{Refusal::unknown_id, "id", fmt::format("there is no door {}", set.id)};
  }
  if (old == nullptr && world.fixtures.doors().size() >= kMaxDoors)
    return over_limit("doors", kMaxDoors);
  const Door door{set.id, set.min ? Box{*set.min, *set.max} : old->box, set.open};
  const bool stays = old != nullptr && old->box == door.box;
  if (stays && old->open == door.open) return std::nullopt;
  if (!stays && world.fixtures.is_crowded(door))
    return over_limit_in_square("doors", limits::kDoorsInSquare);
  world.fixtures.put_door(door);
  world.terrain.put(door);
  world.emit(announcement_of(door));
  return std::nullopt;
}

Outcome run(WorldState& world, const command::RemoveDoor& remove) {
  const Door* door = world.fixtures.find_door(remove.id);
  if (door == nullptr)
    return Refused{Refusal::unknown_id, "id", fmt::format("there is no door {}", remove.id)};
  world.emit(announcement_of(*door, false));
  world.terrain.remove(*door);
  world.fixtures.remove_door(remove.id);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetObstacle& set) {
  if (world.fixtures.find_obstacle(set.id) == nullptr &&
      world.fixtures.obstacles().size() >= limits::kObstacles) {
    return over_limit("obstacles", limits::kObstacles);
  }
  const Obstacle obstacle{set.id, {set.min, set.max}, wrap_yaw(set.yaw), set.blocks_sight};
  if (world.fixtures.is_crowded(obstacle))
    return over_limit_in_square("obstacles", limits::kObstaclesInSquare);
  world.fixtures.put_obstacle(obstacle);
  world.terrain.put(obstacle);
  world.emit(announcement_of(obstacle));
  return std::nullopt;
}

Outcome run(WorldState& world, const command::RemoveObstacle& remove) {
  const Obstacle* obstacle = world.fixtures.find_obstacle(remove.id);
  if (obstacle == nullptr)
    return Refused{Refusal::unknown_id, "id", fmt::format("there is no obstacle {}", remove.id)};
  world.emit(announcement_of(*obstacle, false));
  world.terrain.remove(*obstacle);
  world.fixtures.remove_obstacle(remove.id);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetRegion& set) {
  const Region* old = world.fixtures.find_region(set.name);
  if (old == nullptr && !set.min) {
    return Refused{
        Refusal::unknown_name, "name",
        fmt::format("there is no region {}; give `min` and `max` to add it", quote(set.name))};
  }
  const std::size_t count = world.fixtures.regions().size();
  if (old == nullptr && count >= limits::kRegions) {
    return Refused{Refusal::limit, "name",
                   fmt::format("a world holds at most {} regions", limits::kRegions)};
  }
  Region region = old != nullptr ? *old : Region{count + 1, set.name};
  if (set.min) region.box = {*set.min, *set.max};
  region.safe = set.safe.value_or(region.safe);
  region.cost = set.cost.value_or(region.cost);
  if (region.affects_paths() && longest_side_of(region.box) > limits::kPathRegionSide) {
    return Refused{Refusal::limit, "max",
                   fmt::format("a region that is safe or has a cost is at most {} m long",
                               limits::kPathRegionSide)};
  }
  if (world.fixtures.is_crowded(region))
    return over_limit_in_square("regions that are safe or have a cost", limits::kRegionsInSquare);
  world.fixtures.put_region(region);
  world.terrain.put(region);
  world.emit(announcement_of(region));
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetLamp& set) {
  const Lamp* old = world.fixtures.find_lamp(set.id);
  if (old == nullptr && !set.at) {
    return Refused{Refusal::unknown_id, "id",
                   fmt::format("there is no lamp {}; give `at` to add it", set.id)};
  }
  if (old == nullptr && world.fixtures.lamps().size() >= limits::kLamps)
    return over_limit("lamps", limits::kLamps);
  const Lamp base = old != nullptr ? *old : Lamp();
  const Lamp lamp{set.id, set.at.value_or(base.at), set.radius.value_or(base.radius),
                  set.intensity.value_or(base.intensity), set.on.value_or(base.on)};
  world.fixtures.put_lamp(lamp);
  world.emit(announcement_of(lamp));
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetThing& set) {
  if (!set.effect.empty() && find_named(world.rules->effects, set.effect) == nullptr) {
    return unknown_name("effect", set.effect);
  }
  if (world.fixtures.find_thing(set.id) == nullptr &&
      world.fixtures.things().size() >= limits::kThings) {
    return over_limit("things", limits::kThings);
  }
  const Thing thing{set.id, set.tag, set.at, set.effect};
  world.fixtures.put_thing(thing);
  world.emit(announcement_of(thing, true));
  return std::nullopt;
}

Outcome run(WorldState& world, const command::RemoveThing& remove) {
  const Thing* thing = world.fixtures.find_thing(remove.id);
  if (thing == nullptr)
    return Refused{Refusal::unknown_id, "id", fmt::format("there is no thing {}", remove.id)};
  world.emit(announcement_of(*thing, false));
  world.fixtures.remove_thing(*thing);
  return std::nullopt;
}

}  // namespace mobmind::handlers
