#include <fmt/core.h>

#include "core/limits.h"
#include "sim/commands/apply.h"
#include "sim/commands/handlers.h"
#include "sim/lifecycle/commit.h"
#include "sim/lifecycle/spawning.h"

namespace mobmind::handlers {

Outcome run(WorldState& world, const command::Noise& noise) {
  world.emit(event::Noise{noise.at, noise.loudness, noise.source});
  hear(world, {noise.at, noise.loudness, world.handle_for(noise.source)});
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Speak& words) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", words.mob, Need::living_mob, slot)) return refused;
  act_now(world, slot, [&](Mob& mob) { speak(mob, DialogueTrigger::spoken_to, words.source); });
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetDoor& set) {
  const Door* door = world.fixtures.find_door(set.id);
  if (door == nullptr)
    return Refused{Refusal::unknown_id, "id", fmt::format("there is no door {}", set.id)};
  if (door->open == set.open) return std::nullopt;
  world.fixtures.set_open(*door, set.open);
  if (!set.open) world.doors_just_closed.push_back(door->box);
  world.emit(announcement_of(*door));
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
