#include "sim/lifecycle/death.h"

#include <algorithm>
#include <tuple>

#include "core/limits.h"
#include "sim/lifecycle/belonging.h"
#include "sim/lifecycle/commit.h"
#include "sim/lifecycle/spawning.h"

namespace mobmind {

namespace {

// Entities that one tick's explosions may look at, before the rest wait for the next tick.
constexpr std::uint64_t kAftermathWork = 200'000;

bool is_later(const DeathTimer& a, const DeathTimer& b) {
  return std::tuple(a.tick, a.id, a.spawner) > std::tuple(b.tick, b.id, b.spawner);
}

bool splits(const DeathRules& rules, const Lineage& lineage) {
  return rules.split && lineage.generation < limits::kSplitGenerations &&
         lineage.brood * rules.split->count <= limits::kSplitBrood;
}

std::vector<event::Contribution> take_contributors(Stats& stats) {
  const auto all = stats.contributions.view();
  std::vector<event::Contribution> sorted(all.begin(), all.end());
  std::ranges::sort(sorted, {}, [](const event::Contribution& contribution) {
    return std::pair(-contribution.damage, contribution.source);
  });
  stats.contributions.clear();
  return sorted;
}

// A mob that is killed in a jump or on a ladder falls.
void drop_to_the_ground(Mob& mob) {
  const Movement& movement = mob.movement();
  if (!movement.is_on_link() || mob.kind.moved_by_host) return;
  const std::optional<Ground> below = ground_below(*mob.kind.navmesh, mob.at);
  place_mob(mob, below ? below->at : movement.path[movement.leg + 1].at, std::nullopt);
}

void finish_death(WorldState& world, const Dying& dying) {
  const Slot slot = dying.who.slot;
  const std::optional<DeathRules::Split>& split = world.kind_of(slot).rules->death.split;
  std::vector<Contact> foes =
      split && split->keeps_threat ? main_foes_of(world, slot) : std::vector<Contact>();
  if (world.traits[slot]) world.traits[slot]->life_ended = world.agenda.last_sequence;
  raise_trigger(world, slot, RuleTrigger::death, world.handle_for(dying.killer));
  act_now(world, slot, drop_to_the_ground);
  fall_silent(world, slot, Reason::died);
  hand_over_route(world, slot);
  act_now(world, slot, [&](Mob& mob) {
    set_state(mob, MobState::dead);
    show_animation(mob);
    speak(mob, DialogueTrigger::death, dying.killer);
  });

  const Body& body = world.bodies[slot];
  const Archetype& rules = *world.kind_of(slot).rules;
  Lineage& lineage = world.lineages[slot];
  DeathKind kind = splits(rules.death, lineage) ? DeathKind::split : DeathKind::fall;
  if (rules.death.explode) kind = DeathKind::explode;
  const Vec3 at = world.position_of(slot);
  const Annotation& annotation = world.annotation_of(body);
  world.emit(slot, event::Died{rules.name, at, credited_for(world, dying.killer),
                               take_contributors(world.stats[slot]), kind, annotation.label});
  if (kind != DeathKind::fall) {
    world.deaths.aftermaths.push_back(
        {body.id, body.index, body.faction, lineage, at, body.facing.yaw, std::move(foes),
         traits_to_inherit(world, slot), world.multipliers_of(slot).damage, annotation});
  }

  lineage.body_cleared = world.now + std::max<Tick>(world.ticks(rules.death.corpse_time), 1);
  add_death_timer(world, {lineage.body_cleared, body.id, dying.who});
  order_replacement(world, slot);
}

void explode(WorldState& world, const Aftermath& aftermath, const DeathRules::Explosion& blast) {
  if (world.rules->combat == Authority::host) return;
  for (const Slot victim :
       victims_in(world, {.radius = blast.radius + world.kinds[aftermath.archetype].girth},
                  aftermath.at, {}, kAllFactions)) {
    const std::vector<EntityId>& players = aftermath.annotation.visible_to;
    const Body& body = world.bodies[victim];
    if (body.is_player && !players.empty() && std::ranges::count(players, body.id) == 0) continue;
    deal_damage(world, {.victim = victim,
                        .source = {aftermath.id},
                        .amount = blast.damage * aftermath.damage_factor,
                        .from = aftermath.at});
  }
}

void split(WorldState& world, const Aftermath& parent, const DeathRules::Split& rule) {
  const ResolvedArchetype& kind = world.kinds[rule.archetype];
  const std::optional<Ground> centre = kind.navmesh->locate(parent.at, 6, 6);
  if (!centre) return;
  const Lineage lineage{kNoSpawner, static_cast<std::uint16_t>(parent.lineage.generation + 1),
                        static_cast<std::uint16_t>(parent.lineage.brood * rule.count), 0,
                        parent.lineage.summonings};
  const auto count = static_cast<float>(rule.count);
  const float spread = rule.count > 1 ? kind.radius * std::max(1.5F, count / 2.5F) : 0;
  // Children share a faction that the host gave their parent.
  const bool turned = parent.faction != world.kinds[parent.archetype].faction;
  for (std::uint32_t child = 0; child < rule.count && has_room(world); ++child) {
    const Vec2 outward = direction_of(parent.yaw + 90 + 360 * static_cast<float>(child) / count);
    const Walk walk =
        kind.navmesh->walk(*centre, centre->at + lifted(outward * spread),
                           world.terrain.closed_doors(world.is_hostile(kind, parent.faction)));
    const Slot slot =
        spawn_mob(world, {.archetype = rule.archetype,
                          .at = walk.end.at,
                          .yaw = parent.yaw,
                          .faction = turned ? std::optional(parent.faction) : std::nullopt,
                          .lineage = lineage,
                          .traits = parent.traits,
                          .annotation = parent.annotation});
    inherit_foes(world, slot, parent.foes);
  }
}

}  // namespace

void fall_silent(WorldState& world, Slot slot, Reason reason) {
  act_now(world, slot, [&](Mob& mob) {
    shut_down_senses(mob, reason);
    shut_down_signals(mob);
    shut_down_movement(mob);
    show_gaze(mob);
    shut_down_behaviour(mob);
    shut_down_schedule(mob);
  });
  world.schedule.thinks.book(slot, kNever);
}

void finish_deaths(WorldState& world) {
  std::vector<Dying>& all = world.deaths.dying;
  std::ranges::sort(all, {}, &Dying::id);
  for (const Dying& dying : all) {
    const Slot slot = dying.who.slot;
    end_all_effects(world, slot);
    if (world.now < world.stats[slot].casting_until)
      world.interrupted.push_back({slot, Cancels::all});
    if (const Handle killer = world.handle_for(dying.killer); killer && killer != dying.who)
      raise_trigger(world, killer.slot, RuleTrigger::kill, dying.who);
    if (world.bodies[slot].is_player) {
      stop_player(world, slot);
      world.emit(slot, event::PlayerDied{credited_for(world, dying.killer)});
    } else {
      finish_death(world, dying);
    }
    world.grid.remove(slot, group_of(world.bodies[slot]));
    world.bodies[slot].life = Life::dead;
    world.refile(slot);
    note_life(world, slot);
  }
  for (const Dying& dying : all) shake_off_hunters(world, dying.who.slot, Reason::died);
  all.clear();
}

void resolve_deaths(WorldState& world) {
  std::deque<Aftermath>& aftermaths = world.deaths.aftermaths;
  const std::uint64_t work_limit = world.area_work + kAftermathWork;
  finish_deaths(world);
  for (std::size_t done = 0;
       !aftermaths.empty() && done < limits::kDeathEffectsPerTick && world.area_work < work_limit;
       ++done) {
    const Aftermath aftermath = aftermaths.front();
    aftermaths.pop_front();
    const DeathRules& rules = world.kinds[aftermath.archetype].rules->death;
    if (rules.explode) explode(world, aftermath, *rules.explode);
    drain_hits(world);
    if (splits(rules, aftermath.lineage)) split(world, aftermath, *rules.split);
    finish_deaths(world);
  }
}

void add_death_timer(WorldState& world, const DeathTimer& timer) {
  world.deaths.timers.push_back(timer);
  std::ranges::push_heap(world.deaths.timers, is_later);
}

std::uint32_t cancel_replacement(WorldState& world, EntityId mob) {
  std::vector<DeathTimer>& timers = world.deaths.timers;
  const auto timer = std::ranges::find_if(
      timers, [&](const DeathTimer& each) { return each.id == mob && each.spawner != kNoSpawner; });
  if (timer == timers.end()) return kNoSpawner;
  const std::uint32_t spawner = timer->spawner;
  timers.erase(timer);
  std::ranges::make_heap(timers, is_later);
  return spawner;
}

void run_death_timers(WorldState& world) {
  std::vector<DeathTimer>& timers = world.deaths.timers;
  std::size_t respawns = 0;
  while (!timers.empty() && timers.front().tick <= world.now &&
         respawns < limits::kRespawnsPerTick) {
    std::ranges::pop_heap(timers, is_later);
    const DeathTimer timer = timers.back();
    timers.pop_back();
    const Body* body = world.find(timer.body);
    if (timer.spawner != kNoSpawner) {
      fill_spawner(world, timer.spawner, 1);
      ++respawns;
    } else if (body != nullptr && body->life == Life::dead &&
               world.lineages[timer.body.slot].body_cleared == timer.tick) {
      remove_entity(world, timer.body.slot, Reason::died);
    }
  }
}

void revive(WorldState& world, Slot slot, float health) {
  Body& body = world.bodies[slot];
  assert(body.life == Life::dead);
  body.life = Life::alive;
  world.stats[slot].health = std::min(health, world.stats[slot].max_health);
  world.emit(slot, event::Revived{world.stats[slot].health});
  note_life(world, slot);
  enter_grid(world, slot);
  if (body.is_player) return;
  act_now(world, slot, [](Mob& mob) { set_state(mob, MobState::return_); });
  force_look(world, slot);
}

}  // namespace mobmind
