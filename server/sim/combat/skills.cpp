// A mob tries its skills in order, and each says what stands in its way. Explanations ask the same
// function, so they cannot differ from what the mob does.

#include <fmt/format.h>

#include "sim/conditions/conditions.h"
#include "sim/entities/chance.h"
#include "sim/entities/mob.h"

namespace mobmind {

namespace {

enum class Hindrance : std::uint8_t { cooldown, too_early, silenced, no_turn, condition };

bool is_plain_attack(const WorldState& world, Slot slot, const Skill& skill) {
  return &skill == &world.kind_of(slot).rules->attack;
}
// It strikes no foe, so one that runs away or waits its turn may still use it.
bool is_support(const Skill& skill) {
  const bool is_on_itself =
      skill.picks(Pool::self) && skill.radius + skill.angle + skill.width == 0;
  return skill.target && (is_on_itself || skill.is_for_friends());
}
bool needs_search(const Skill& skill) {
  return skill.target ? skill.target->of != Pool::target : skill.heal > 0;
}

Tick first_tick_for(const WorldState& world, Slot slot, const Skill& skill) {
  const Tick began = world.behaviours[slot].fight_began;
  if (skill.first.most == 0 || began == kNever) return 0;
  Random random(world.seed, world.bodies[slot].id, began, Purpose::skill, hash_of(skill.name));
  return began + world.ticks(skill.first.pick(random));
}

// This calls stops(hindrance, until) for each thing that stands in the skill's way, until one call
// returns true. The tick is set if only time is needed.
template <class Stops>
bool find_hindrance(const WorldState& world, Slot slot, const Skill& skill, Stops&& stops) {
  if (const Tick ready = ready_tick(world.cooldowns[slot], skill);
      world.now < ready && stops(Hindrance::cooldown, ready))
    return true;
  if (const Tick first = first_tick_for(world, slot, skill);
      world.now < first && stops(Hindrance::too_early, first))
    return true;
  if (world.stats[slot].has(EffectKind::silence) && !is_plain_attack(world, slot, skill) &&
      stops(Hindrance::silenced, kNever))
    return true;
  if (!skill.is_for_friends() && waits_its_turn(world, slot) && !is_support(skill) &&
      stops(Hindrance::no_turn, kNever))
    return true;
  return !holds({world, slot}, skill.when) && stops(Hindrance::condition, kNever);
}

std::string words_for(const Viewpoint& view, const Skill& skill, Hindrance hindrance, Tick until) {
  const float wait = view.world.seconds_until(until);
  switch (hindrance) {
    case Hindrance::cooldown:
      return fmt::format("its `cooldown` ends in {:.1f} s", wait);
    case Hindrance::too_early:
      return fmt::format("its `first` use comes in {:.1f} s", wait);
    case Hindrance::silenced:
      return "the mob is silenced";
    case Hindrance::no_turn:
      return "the mob waits its turn under `max_attackers`";
    case Hindrance::condition:
      break;
  }
  return fmt::format("`{}` does not hold", failing_key(view, *skill.when));
}

Selection search_targets(const WorldState& world, Slot user, const Skill& skill) {
  static const Selector most_hurt_friend{
      .of = Pool::friends, .pick = Pick::weakest, .when = Condition{.health_below = 1}};
  static const Selector its_target;
  const Selector& selector = skill.target     ? *skill.target
                             : skill.heal > 0 ? most_hurt_friend
                                              : its_target;
  const Body& body = world.bodies[user];
  const float range = skill.range + world.girth_of(body) + world.widest_radius + kArmsHeight;
  const auto can_reach = [&](Slot slot) {
    return !world.bodies[slot].untargetable && is_within_reach(world, user, slot, skill);
  };
  Selection selection = select({world, user}, selector, range, std::cref(can_reach));
  selection.slots =
      selection.slots.first(std::min(selection.slots.size(), limits::kTargetsOfSkill));
  return selection;
}

bool can_strike(const Mob& mob, const Skill& skill) {
  if (!mob.senses().target) return false;
  const Vec2 toward = flat(mob.target().position_at(mob.now) - mob.at);
  // A turn that ends within the tick is as good as made, which matters at low tick rates.
  const Facing& facing = mob.body.facing;
  return length_squared(toward) <=
             squared(skill.range + mob.kind.girth + mob.world.girth_of(mob.target())) &&
         is_in_front(mob.kind,
                     facing.forward_at(facing.turn_ends == mob.now + 1 ? mob.now + 1 : mob.now),
                     toward) &&
         (!mob.target().hidden || mob.senses().forced) &&
         is_within_reach(mob.world, mob.slot, mob.senses().target.slot, skill);
}

std::span<const Slot> choose_targets(Mob& mob, const Skill& skill) {
  if (!needs_search(skill)) {
    const bool is_chosen =
        can_strike(mob, skill) &&
        (!skill.target || !search_targets(mob.world, mob.slot, skill).slots.empty());
    return {&mob.senses().target.slot, is_chosen ? 1U : 0U};
  }
  const Cooldown* known = find_cooldown(mob.cooldowns(), skill.name);
  if (known != nullptr && mob.now < known->next_search) return {};
  const Selection selection = search_targets(mob.world, mob.slot, skill);
  // In a throng it searches less often, so that the cost for each second stays bounded.
  constexpr std::size_t kLookedAtEachTick = 64;
  if (selection.slots.empty() && selection.looked_at > kLookedAtEachTick) {
    cooldown_for(mob.cooldowns(), skill.name).next_search =
        mob.now + static_cast<Tick>(selection.looked_at / kLookedAtEachTick);
  }
  return selection.slots;
}

void use_on(Mob& mob, const Skill& skill, std::span<const Slot> targets, bool needs_facing) {
  std::array<Mark, limits::kTargetsOfSkill> marks;
  std::ranges::transform(targets, marks.begin(), [](Slot slot) { return Mark{slot}; });
  begin_windup(mob, skill, {marks.data(), targets.size()}, needs_facing);
}

// Odds that were tried at every think would mean nothing, so a skill that loses sits a round out.
bool wins_its_chance(Mob& mob, const Skill& skill) {
  if (skill.chance >= 1 ||
      Random(mob.world.seed, mob.body.id, mob.now, Purpose::skill, hash_of(skill.name))
          .chance(skill.chance))
    return true;
  start_cooldown(mob.world, mob.slot, mob.cooldowns(), skill);
  double& ready = cooldown_for(mob.cooldowns(), skill.name).ready;
  ready = std::max<double>(ready, mob.now + mob.world.ticks(1));
  return false;
}

bool try_skill(Mob& mob, const Skill& skill) {
  const auto wait = [&](Hindrance, Tick until) {
    mob.wake_at(until);
    return true;
  };
  if (find_hindrance(mob.world, mob.slot, skill, wait)) return false;
  const std::span<const Slot> targets = choose_targets(mob, skill);
  if (targets.empty() || !wins_its_chance(mob, skill)) return false;
  use_on(mob, skill, targets, !needs_search(skill));
  return true;
}

bool is_able(const Mob& mob) {
  return !mob.is_delayed() && !mob.stats().stunned && !mob.stats().has(EffectKind::fear) &&
         !mob.movement().is_on_link();
}

}  // namespace

const Skill* find_skill(const WorldState& world, Slot user, std::string_view name) {
  static const Skill players_attack;
  const Skill& attack =
      world.bodies[user].is_player ? players_attack : world.kind_of(user).rules->attack;
  if (name.empty()) return &attack;
  const Skill* skill = find_named(world.rules->skills, name);
  return skill == nullptr && (name == players_attack.name.text() || name == attack.name.text())
             ? &attack
             : skill;
}

std::span<const Slot> targets_for(const WorldState& world, Slot user, const Skill& skill) {
  return search_targets(world, user, skill).slots;
}

bool try_attack(Mob& mob) {
  if (!is_able(mob)) return false;
  for (const SkillIndex skill : mob.rules().skills) {
    if (try_skill(mob, mob.world.rules->skills[skill])) return true;
  }
  return try_skill(mob, mob.rules().attack);
}

bool try_support(Mob& mob) {
  return is_able(mob) && std::ranges::any_of(mob.rules().skills, [&](SkillIndex index) {
           const Skill& skill = mob.world.rules->skills[index];
           return is_support(skill) && try_skill(mob, skill);
         });
}

bool use_peaceful_skills(Mob& mob) {
  if (!is_able(mob) || mob.senses().evading) return false;
  for (const SkillIndex index : mob.rules().skills) {
    const Skill& skill = mob.world.rules->skills[index];
    if (!is_peaceful(skill)) continue;
    if (try_skill(mob, skill)) return true;
    mob.wake_at(mob.now + mob.world.ticks(0.5F));
  }
  return false;
}

bool try_cast(Mob& mob, std::vector<WaitingCast>& casts) {
  const WorldState& world = mob.world;
  std::erase_if(casts, [&](const WaitingCast& cast) {
    return mob.now >= cast.expires || (cast.target && world.find(cast.target) == nullptr) ||
           find_skill(world, mob.slot, cast.skill.text()) == nullptr;
  });
  if (casts.empty()) return false;
  mob.wake_at(mob.now + world.ticks(0.1F));
  if (!is_able(mob) || mob.stats().has(EffectKind::silence)) return false;
  for (auto cast = casts.begin(); cast != casts.end(); ++cast) {
    const Skill& skill = *find_skill(world, mob.slot, cast->skill.text());
    std::span<const Slot> targets(&cast->target.slot, 1);
    if (!cast->target) targets = targets_for(world, mob.slot, skill);
    if (targets.empty() || !is_within_reach(world, mob.slot, targets.front(), skill)) continue;
    use_on(mob, skill, targets, false);
    casts.erase(cast);
    return true;
  }
  return false;
}

std::optional<float> longest_ready_range(const Mob& mob) {
  std::optional<float> longest;
  const auto consider = [&](const Skill& skill) {
    if (!needs_search(skill) && ready_tick(mob.cooldowns(), skill) <= mob.now)
      longest = std::max(longest.value_or(0), skill.range);
  };
  for (const SkillIndex index : mob.rules().skills) consider(mob.world.rules->skills[index]);
  consider(mob.rules().attack);
  return longest;
}

std::string why_not_used(const WorldState& world, Slot slot, const Skill& skill) {
  std::string causes;
  find_hindrance(world, slot, skill, [&](Hindrance hindrance, Tick until) {
    causes += (causes.empty() ? "" : ", and ") + words_for({world, slot}, skill, hindrance, until);
    return false;
  });
  if (!causes.empty()) return causes;
  if (world.stats[slot].stunned || world.stats[slot].has(EffectKind::fear))
    return "the mob is stunned or afraid";
  if (!is_peaceful(skill) && world.behaviours[slot].state != MobState::combat)
    return "the mob is not fighting";
  if (!targets_for(world, slot, skill).empty()) return "it is ready";
  return fmt::format(
      fmt::runtime(needs_search(skill) ? "its `target` finds nobody in sight within {:g} m"
                                       : "the target is not in sight within {:g} m"),
      skill.range);
}

}  // namespace mobmind
