// A fight ends when the mob gives up or has nobody left, and it is over once the mob is home.

#include "sim/entities/mob.h"

namespace mobmind {

namespace {

Vec3 home_of(const Mob& mob) {
  const Body* leader = leader_of(mob);
  return leader != nullptr ? mob.world.ground_of(*leader) : mob.behaviour().home;
}

void end_fight(Mob& mob) {
  if (std::exchange(mob.behaviour().fight_began, kNever) == kNever) return;
  if (mob.behaviour().extras) mob.behaviour().extras->casts.clear();
  mob.raise(RuleTrigger::reset);
}

// Its last target has died or left, and neither it nor its group knows of anyone else.
bool has_no_foe_left(const Mob& mob) {
  const Senses& senses = mob.senses();
  if (senses.lost_for == Reason::out_of_range || senses.lost_for == Reason::occluded) return false;
  const auto is_foe = [&](const Contact& contact) {
    return mob.world.may_target(mob.body, contact.who);
  };
  const auto hunts = [&](Slot mate) {
    return mate != mob.slot && mob.world.target_links[mate].prey != kNoSlot;
  };
  const RuleHolder* group = mob.world.group_with(mob.slot);
  return std::ranges::none_of(senses.contacts, is_foe) &&
         (group == nullptr || std::ranges::none_of(group->members, hunts));
}

// What it fled from is still on its way home, or within sight of its home.
bool dares_not_go_home(const Mob& mob) {
  const std::unique_ptr<Extras>& extras = mob.behaviour().extras;
  const Body* feared = extras ? mob.world.find(extras->feared) : nullptr;
  if (feared == nullptr || !feared->targetable() || mob.senses().evading ||
      !mob.rules().reset.avoids_threat)
    return false;
  const Vec3 way = home_of(mob) - mob.at;
  const Vec3 offset = feared->position_at(mob.now) - mob.at;
  const float along = glm::dot(offset, way) / std::max(length_squared(way), 1e-6F);
  return along > 0 && length_squared(way) > 1 &&
         within(offset, way * std::min(along, 1.F), mob.rules().run_distance);
}

bool reach_home(Mob& mob) {
  if (const Body* leader = leader_of(mob)) return follow(mob, *leader) || mob.kind.walk_speed == 0;
  const Vec3 home = mob.behaviour().home;
  const bool has_stopped = travel_to(mob, {home, mob.kind.walk_speed});
  const float patience = mob.rules().reset.stranded;
  if (patience == 0 || mob.kind.moved_by_host || mob.kind.walk_speed == 0) return has_stopped;
  if (has_stopped && (!mob.movement().partial || within(mob.at, home, 1))) return true;
  if (!is_stranded(mob, patience)) return false;
  place_mob(mob, home, std::nullopt);
  return true;
}

}  // namespace

void give_up(Mob& mob, Reason reason) {
  if (reason == Reason::leash && mob.senses().pull != 0) {
    mob.out.pulls_given_up.push_back(mob.slot);
  } else {
    mob.senses().pull = 0;
  }
  lose_target(mob, reason);
  forget_everything(mob);
  mob.senses().evading = true;
  set_aggression(mob, false);
  set_state(mob, MobState::return_);
  end_fight(mob);
}

void consider_fight_over(Mob& mob) {
  const Behaviour& behaviour = mob.behaviour();
  if (behaviour.fight_began == kNever || mob.senses().target) return;
  const bool has_left_off = behaviour.state == MobState::return_ ||
                            (is_at_rest(behaviour.state) && behaviour.order() == nullptr);
  if (has_left_off || has_no_foe_left(mob)) end_fight(mob);
}

bool is_stranded(Mob& mob, float seconds) {
  const Movement& movement = mob.movement();
  Tick& since = mob.behaviour().stranded_since;
  const bool is_stuck = (movement.has_arrived() && movement.partial) ||
                        movement.travel == Travel::yielding || movement.held_up_since != kNever;
  if (!is_stuck && !movement.partial && !movement.awaits_path) since = kNever;
  if (is_stuck) since = std::min(since, mob.now);
  if (since == kNever || movement.is_on_link() || mob.now - since < mob.world.ticks(seconds))
    return false;
  since = kNever;
  return true;
}

// It gives up beyond its leash, unless it or its pull is being hit, and when it cannot get at
// anyone.
void consider_giving_up(Mob& mob) {
  Behaviour& behaviour = mob.behaviour();
  const Senses& senses = mob.senses();
  if (is_at_rest(behaviour.state) || behaviour.order() != nullptr) return;
  const Pull* pull = pull_of(mob.world, mob.slot);
  if (pull != nullptr && pull->given_up != kNever) return give_up(mob, Reason::leash);
  if (!senses.target) return;
  const Tick held_until =
      std::max(senses.leash_held_until, pull != nullptr ? pull->leash_held_until : 0);
  if (mob.now >= held_until && !within(mob.at, home_of(mob), mob.rules().leash))
    return give_up(mob, Reason::leash);

  if (behaviour.no_path_since == kNever) return;
  const Tick deadline = std::max(behaviour.no_path_since, pull != nullptr ? pull->last_strike : 0) +
                        mob.world.ticks(mob.rules().patience);
  if (mob.now < deadline) return mob.wake_at(deadline);
  // Attackers who keep moving about out of reach must not be able to pass it round for ever.
  constexpr int kMostShunned = 4;
  behaviour.no_path_since = kNever;
  if (++behaviour.targets_shunned > kMostShunned || !shun_target(mob))
    give_up(mob, Reason::unreachable);
}

void go_home(Mob& mob) {
  if (dares_not_go_home(mob)) {
    halt(mob);
    return mob.wake_at(mob.now + mob.world.ticks(0.5F));
  }
  if (!reach_home(mob)) return;
  Behaviour& behaviour = mob.behaviour();
  const bool gave_up = std::exchange(mob.senses().evading, false);
  if ((std::exchange(behaviour.has_fought, false) && mob.rules().reset.heal) || gave_up) {
    forget_everything(mob);
    mob.out.healed_at_home.push_back(mob.slot);
  }
  mob.senses().pull = 0;
  if (behaviour.extras) {
    behaviour.extras->feared = {};
    behaviour.extras->seek_again = 0;
  }
  set_state(mob, rest_state_of(routine_of(behaviour, mob.kind)));
}

}  // namespace mobmind
