// These commands tell one mob what to do in a fight. Most come from rules.

#include <fmt/format.h>

#include "sim/commands/handlers.h"
#include "sim/conditions/conditions.h"
#include "sim/lifecycle/commit.h"
#include "sim/lifecycle/modes.h"

namespace mobmind::handlers {

namespace {

Refused has_no_target() { return {Refusal::not_ready, "mob", "it has no target"}; }

// This is the nearest mob of its faction that is not in a fight yet.
Handle find_helper(const WorldState& world, Slot slot) {
  const auto can_help = [&](Slot other) {
    const Body& body = world.bodies[other];
    return !body.is_player && body.faction == world.bodies[slot].faction &&
           world.kind_of(other).senses && world.behaviours[other].fight_began == kNever;
  };
  constexpr float kFarthest = 60;
  const Selection found =
      select({world, slot}, {.of = Pool::friends, .except = Except::self}, kFarthest, can_help);
  return found.slots.empty() ? Handle() : world.handle_of(found.slots.front());
}

// A `death` rule may have a mob explode, or leave a pool behind.
void cast_as_it_dies(WorldState& world, Slot slot, const Skill& skill, Handle target) {
  const std::span<const Slot> chosen =
      target ? std::span<const Slot>(&target.slot, 1) : targets_for(world, slot, skill);
  for (const Slot each : std::vector(chosen.begin(), chosen.end()))
    begin_bare_windup(world, slot, skill, {each});
}

}  // namespace

Outcome run(WorldState& world, const command::Cast& cast) {
  Slot slot = kNoSlot;
  Slot target = kNoSlot;
  if (Outcome refused = require(world, "mob", cast.mob, Need::mob, slot)) return refused;
  if (cast.target != kNoEntity) {
    if (Outcome refused = require(world, "target", cast.target, Need::any, target)) return refused;
  }
  const Skill* skill = cast.skill.empty() ? nullptr : find_skill(world, slot, cast.skill);
  if (skill == nullptr) return unknown_name("skill", cast.skill);
  const Handle chosen = world.handle_for(cast.target);
  if (world.bodies[slot].life != Life::alive || !world.kind_of(slot).senses) {
    if (world.strikes.size() >= limits::kSequences)
      return over_limit("windups", limits::kSequences);
    cast_as_it_dies(world, slot, *skill, chosen);
    return std::nullopt;
  }
  std::vector<WaitingCast>& casts = world.behaviours[slot].edit_extras().casts;
  if (casts.size() >= limits::kTargetsOfSkill) {
    return Refused{Refusal::limit, "skill",
                   fmt::format("a mob keeps at most {} casts waiting", limits::kTargetsOfSkill)};
  }
  constexpr float kLongestWait = 30;
  casts.push_back({skill->name, chosen, world.now + world.ticks(kLongestWait)});
  request_think(world, slot);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetMode& set) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", set.mob, Need::living_mob, slot)) return refused;
  const std::optional<ArchetypeIndex> index =
      find_mode(*world.rules, world.bodies[slot].index, set.mode);
  if (!index) return unknown_name("mode", set.mode);
  // A reset finds the mob by its traits, if its new mode has no rules.
  edit_traits(world, slot);
  set_mode(world, slot, *index);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SayText& words) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", words.mob, Need::mob, slot)) return refused;
  world.emit(slot, event::Say{words.text, DialogueTrigger::told, words.target});
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Dash& dash) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", dash.mob, Need::living_mob, slot)) return refused;
  if (world.kind_of(slot).moved_by_host)
    return Refused{Refusal::wrong_kind, "mob", "the host moves it"};
  if (world.stats[slot].speed_factor == 0)
    return Refused{Refusal::not_ready, "mob", "it is stunned or rooted"};
  Vec3 to = dash.to.value_or(Vec3(0));
  if (!dash.to) {
    Slot target = target_of({world, slot}).slot;
    if (dash.target == kNoEntity && target == kNoSlot) return has_no_target();
    if (dash.target != kNoEntity) {
      if (Outcome refused = require(world, "target", dash.target, Need::any, target))
        return refused;
    }
    // It stops in front of its target, and not inside.
    const Vec3 from = world.position_of(slot);
    const float gap = world.kind_of(slot).radius + world.radius_of(world.bodies[target]) + 0.3F;
    const Vec3 way = world.ground_of(world.bodies[target]) - from;
    to = from + way * std::max(1 - gap / std::max(glm::length(way), gap), 0.F);
  }
  if (world.now < world.stats[slot].casting_until)
    world.interrupted.push_back({slot, Cancels::all});
  act_now(world, slot, [&](Mob& mob) { push_mob(mob, to, dash.speed, Gait::run); });
  request_think(world, slot);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Flee& flee) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", flee.mob, Need::thinking_mob, slot)) return refused;
  const Senses& senses = world.senses[slot];
  const Handle helper = flee.to.empty() ? Handle() : find_helper(world, slot);
  const float seconds = flee.duration.value_or(helper ? 15 : 3);
  // One that knows of no danger runs the way that it faces.
  const bool knows_danger =
      senses.target || world.behaviours[slot].state == MobState::search || senses.heard_something;
  const Vec3 danger = knows_danger
                          ? senses.last_at
                          : world.position_of(slot) - lifted(world.bodies[slot].facing.forward);
  world.behaviours[slot].edit_extras().flight = {world.now + world.ticks(seconds), senses.target,
                                                 danger, helper};
  request_think(world, slot);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::CallPack& call) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", call.mob, Need::thinking_mob, slot)) return refused;
  const Senses& senses = world.senses[slot];
  if (world.find(senses.target) == nullptr) return has_no_target();
  const float own = world.kind_of(slot).rules->call_radius;
  call_pack(world, {slot, senses.target, senses.last_at, CallCause::told,
                    call.radius.value_or(own > 0 ? own : 15)});
  return std::nullopt;
}

Outcome run(WorldState& world, const command::ChangeThreat& change) {
  Slot slot = kNoSlot;
  Slot target = kNoSlot;
  if (Outcome refused = require(world, "mob", change.mob, Need::thinking_mob, slot)) return refused;
  if (change.target != kNoEntity) {
    if (Outcome refused = require(world, "target", change.target, Need::living, target))
      return refused;
  }
  Senses& senses = world.senses[slot];
  const Handle gainer = target != kNoSlot ? world.handle_of(target) : senses.target;
  if (change.add > 0 && heeds(world, slot, gainer)) {
    learn(world, slot, gainer, world.ground_of(world.bodies[gainer.slot]), Reason::threat);
    senses.provoked = true;
  }
  for (Contact& contact : senses.contacts) {
    if (target != kNoSlot && contact.who != gainer) continue;
    const float scaled = threat_now(world, world.kind_of(slot), contact) * change.multiply;
    contact.threat =
        std::clamp(scaled + (contact.who == gainer ? change.add : 0), 0.F, limits::kAmount);
    contact.threat_tick = world.now;
  }
  senses.has_challengers = senses.has_news = true;
  request_think(world, slot);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Reset& reset) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", reset.mob, Need::thinking_mob, slot)) return refused;
  world.interrupted.push_back({slot, Cancels::all});
  act_now(world, slot, [](Mob& mob) {
    // It is reset whether or not it was fighting.
    shut_down_behaviour(mob);
    mob.behaviour().fight_began = mob.now;
    give_up(mob, Reason::leash);
  });
  request_think(world, slot);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetStats& set) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", set.mob, Need::living, slot)) return refused;
  edit_traits(world, slot).set_by_command = set.multiply;
  settle_stats(world, slot);
  return std::nullopt;
}

}  // namespace mobmind::handlers
