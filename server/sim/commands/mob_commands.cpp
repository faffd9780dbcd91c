#include <fmt/core.h>

#include "sim/commands/apply.h"
#include "sim/commands/handlers.h"
#include "sim/lifecycle/commit.h"
#include "sim/lifecycle/spawning.h"

namespace mobmind::handlers {

namespace {

void set_order(WorldState& world, Slot slot, std::optional<Order> order) {
  Behaviour& behaviour = world.behaviours[slot];
  Senses& senses = world.senses[slot];
  if (behaviour.order() == nullptr && !order) return;
  if (senses.forced && senses.forced_until == kNever) senses.forced_until = 0;
  senses.evading = false;
  act_now(world, slot, [&](Mob& mob) {
    // It leaves its routine from here, and goes back to it when it is released.
    if (is_at_rest(behaviour.state) && (!order || order->kind == OrderKind::attack))
      set_state(mob, MobState::return_);
    if (behaviour.order() == nullptr && behaviour.state == MobState::patrol)
      behaviour.home = mob.at;
  });
  behaviour.edit_extras().order = std::move(order);
  behaviour.extras->has_reached_order = false;
  drop_seek(behaviour);
  force_look(world, slot);
}

Outcome give_order(WorldState& world, EntityId id, std::optional<Order> order) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", id, Need::thinking_mob, slot)) return refused;
  set_order(world, slot, std::move(order));
  return std::nullopt;
}

}  // namespace

Outcome run(WorldState& world, const command::Teleport& teleport) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", teleport.mob, Need::living_mob, slot)) return refused;
  const std::optional<Ground> ground =
      find_standing_ground(*world.kind_of(slot).navmesh, teleport.to);
  if (!ground) return off_navmesh("to", teleport.to);
  act_now(world, slot, [&](Mob& mob) {
    place_mob(mob, ground->at, teleport.yaw);
    mob.movement().outdated = true;
    if (!teleport.home) return;
    Behaviour& behaviour = mob.behaviour();
    behaviour.home = mob.at;
    behaviour.home_yaw = mob.yaw();
    behaviour.has_destination = false;
  });
  force_look(world, slot);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Knockback& knockback) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", knockback.mob, Need::living_mob, slot))
    return refused;
  if (world.kind_of(slot).moved_by_host)
    return Refused{Refusal::wrong_kind, "mob", "the host moves it"};
  const Vec2 heading = unit_or(flat(knockback.direction), Vec2(0));
  if (heading == Vec2(0))
    return Refused{Refusal::bad_value, "direction", "must point along the ground"};
  if ((world.kind_of(slot).rules->immune & kKnockbackBit) != 0) return std::nullopt;
  act_now(world, slot, [&](Mob& mob) {
    push_mob(mob, mob.at + lifted(heading * knockback.distance), knockback.speed, Gait::pushed);
  });
  world.interrupted.push_back({slot});
  request_think(world, slot);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Report& report) {
  for (const command::MobPosition& position : report.mobs) {
    const Body* body = world.find(world.handle_for(position.mob));
    if (body != nullptr && (body->is_player || !world.kinds[body->index].moved_by_host)) {
      return Refused{Refusal::wrong_kind, "mobs",
                     fmt::format("{} is not a mob that the host moves", position.mob)};
    }
  }
  for (const command::MobPosition& position : report.mobs) {
    const Handle handle = world.handle_for(position.mob);
    if (!handle || world.bodies[handle.slot].life != Life::alive) continue;
    act_now(world, handle.slot, [&](Mob& mob) {
      place_mob(mob, raised(position.at, -mob.rules().hover), position.yaw);
    });
  }
  return std::nullopt;
}

Outcome run(WorldState& world, const command::OrderMove& order) {
  return give_order(world, order.mob, Order{OrderKind::move, order.to, order.speed});
}

Outcome run(WorldState& world, const command::OrderFollow& order) {
  Slot leader = kNoSlot;
  if (Outcome refused = require(world, "leader", order.leader, Need::any, leader)) return refused;
  if (order.leader == order.mob) return Refused{Refusal::bad_value, "leader", "is the mob itself"};
  return give_order(world, order.mob,
                    Order{.kind = OrderKind::follow, .leader = world.handle_of(leader)});
}

Outcome run(WorldState& world, const command::OrderAttack& order) {
  Slot target = kNoSlot;
  if (Outcome refused = require(world, "target", order.target, Need::living, target))
    return refused;
  if (order.target == order.mob) return Refused{Refusal::bad_value, "target", "is the mob itself"};
  if (Outcome refused = give_order(world, order.mob, Order{OrderKind::attack})) return refused;
  force_target(world, world.handle_for(order.mob).slot, world.handle_of(target), kNever);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::OrderSeek& order) {
  const std::span<const Thing> things = world.fixtures.things();
  if (std::ranges::find(things, order.tag, &Thing::tag) == things.end())
    return unknown_name("tag", order.tag);
  return give_order(world, order.mob, Order{.kind = OrderKind::seek, .tag = order.tag});
}

Outcome run(WorldState& world, const command::Release& release) {
  return give_order(world, release.mob, std::nullopt);
}

Outcome run(WorldState& world, const command::SetRate& rate) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", rate.mob, Need::thinking_mob, slot)) return refused;
  world.think_schedules[slot].fixed_period = world.ticks(rate.interval);
  force_look(world, slot);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::Recalculate& recalculate) {
  Slot slot = kNoSlot;
  if (Outcome refused = require(world, "mob", recalculate.mob, Need::living_mob, slot))
    return refused;
  force_look(world, slot);
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetOverload& overload) {
  world.schedule.overload = overload.level;
  return std::nullopt;
}

}  // namespace mobmind::handlers
