#include <fmt/core.h>

#include "sim/commands/apply.h"
#include "sim/commands/handlers.h"
#include "sim/lifecycle/commit.h"
#include "sim/lifecycle/spawning.h"

namespace mobmind::handlers {

namespace {

// A point gives only the heading of a cone, a line or a shot, and so may lie anywhere.
bool can_aim(const WorldState& world, Slot source, const Skill& skill, const Mark& mark) {
  if (mark.target != kNoSlot)
    return !world.bodies[mark.target].untargetable &&
           is_within_reach(world, source, mark.target, skill);
  const bool is_shot = skill.speed > 0 && skill.radius == 0 && skill.aim != Aim::ground;
  if (skill.aim == Aim::direction || skill.angle + skill.width > 0 || is_shot) return true;
  return within(world.position_of(source), mark.at,
                skill.range + world.girth_of(world.bodies[source])) &&
         world.fixtures.line_clear(world.eye_of(source), raised(mark.at, 1), world.solid_layers);
}

void kill(WorldState& world, Slot slot, EntityId killer) {
  set_health(world, slot, 0, world.stats[slot].max_health);
  begin_dying(world, slot, killer);
}

}  // namespace

Outcome run(WorldState& world, const command::Damage& damage) {
  Slot slot = kNoSlot;
  // A tick's damage lands together, so more may follow the blow that kills.
  if (Outcome refused = require(world, "target", damage.target, Need::living, slot);
      refused && (slot == kNoSlot || !world.bodies[slot].stands())) {
    return refused;
  }
  const Limb* limb = nullptr;
  if (!damage.limb.empty()) {
    if (!world.bodies[slot].is_player)
      limb = find_named(world.kind_of(slot).rules->limbs, damage.limb);
    if (limb == nullptr && damage.limb != "body") return unknown_name("limb", damage.limb);
  }
  deal_damage(world, {.victim = slot,
                      .source = source_for(world, damage.source),
                      .amount = damage.amount,
                      .limb = limb});
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Heal& healing) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "target", healing.target, Need::living, slot))
    return refused;
  heal(world, slot, source_for(world, healing.source), healing.amount);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetHealth& set) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "target", set.target, Need::living, slot)) return refused;
  set_health(world, slot, set.health,
             set.max_health.value_or(std::max(set.health, world.stats[slot].max_health)));
  if (set.health == 0) kill(world, slot, kNoEntity);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Kill& death) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "target", death.target, Need::living, slot)) return refused;
  kill(world, slot, death.source);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Revive& revival) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "target", revival.target, Need::any, slot)) return refused;
  if (world.bodies[slot].life == Life::alive) {
    return Refused{Refusal::not_ready, "target", fmt::format("{} is alive", revival.target)};
  }
  if (world.bodies[slot].life == Life::dying) finish_deaths(world);
  revive(world, slot, revival.health.value_or(world.stats[slot].max_health));
  return std::nullopt;
}

Outcome run(WorldState& world, const command::UseSkill& use) {
  Slot source = kNoSlot;
  if (Outcome refused = require(world, "source", use.source, Need::living, source)) return refused;
  const bool by_player = world.bodies[source].is_player;
  const Skill* skill = use.skill.empty() ? nullptr : find_skill(world, source, use.skill);
  Mark mark{.at = use.at.value_or(Vec3(0))};
  if (use.target == kNoEntity && !use.at && skill != nullptr && skill->picks(Pool::self)) {
    mark.target = source;
  } else if (use.target != kNoEntity || !use.at) {
    const Need need = skill != nullptr && skill->picks(Pool::corpses) ? Need::any : Need::living;
    if (Outcome refused = require(world, "target", use.target, need, mark.target)) return refused;
  }
  if (skill == nullptr) return unknown_name("skill", use.skill);
  if (!by_player && !world.kind_of(source).senses)
    return Refused{Refusal::wrong_kind, "source", "a dummy never attacks"};
  if (world.stats[source].stunned) return Refused{Refusal::not_ready, "source", "it is stunned"};
  const bool is_silenced =
      world.stats[source].has(EffectKind::silence) && skill != find_skill(world, source, {});
  if (is_silenced || world.stats[source].has(EffectKind::fear))
    return Refused{Refusal::not_ready, "source", "it is silenced or afraid"};
  if (by_player ? world.now < world.stats[source].casting_until
                : world.signals[source].delay != Delay::none) {
    return Refused{Refusal::not_ready, "source", "a windup or a hit reaction is playing"};
  }
  if (const Tick ready = ready_tick(world.cooldowns[source], *skill); ready > world.now) {
    return Refused{Refusal::not_ready, "skill",
                   fmt::format("ready in {:.2f} s", world.seconds(ready - world.now))};
  }
  if (!can_aim(world, source, *skill, mark)) {
    return Refused{Refusal::out_of_range, mark.target != kNoSlot ? "target" : "at",
                   fmt::format("not in sight within {} m", skill->range)};
  }
  if (by_player) {
    begin_bare_windup(world, source, *skill, mark);
  } else {
    act_now(world, source, [&](Mob& mob) { begin_windup(mob, *skill, {&mark, 1}, false); });
    request_think(world, source);
  }
  return std::nullopt;
}

Outcome run(WorldState& world, const command::ApplyEffect& wanted) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "target", wanted.target, Need::living, slot)) return refused;
  const Effect* known = find_named(world.rules->effects, wanted.effect);
  if (known == nullptr) return unknown_name("effect", wanted.effect);
  Effect effect = *known;
  effect.duration = wanted.duration.value_or(effect.duration);
  apply_effect(world, slot, source_for(world, wanted.source), effect);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Taunt& taunt) {
  Slot slot = kNoSlot;
  Slot source = kNoSlot;
  if (Outcome refused = require(world, "mob", taunt.mob, Need::thinking_mob, slot)) return refused;
  if (Outcome refused = require(world, "source", taunt.source, Need::living, source))
    return refused;
  force_target(world, slot, world.handle_of(source), world.now + world.ticks(taunt.duration));
  return std::nullopt;
}

}  // namespace mobmind::handlers
