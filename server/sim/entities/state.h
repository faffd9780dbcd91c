#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "core/limits.h"
#include "sim/api/world.h"
#include "sim/behaviour/behaviour.h"
#include "sim/combat/lasting.h"
#include "sim/combat/skills.h"
#include "sim/combat/stats.h"
#include "sim/cues/animation.h"
#include "sim/cues/dialogue.h"
#include "sim/cues/sound.h"
#include "sim/entities/agenda.h"
#include "sim/entities/chance.h"
#include "sim/entities/ears.h"
#include "sim/entities/fixtures.h"
#include "sim/entities/grid.h"
#include "sim/entities/hover.h"
#include "sim/entities/outbox.h"
#include "sim/entities/pooled_block.h"
#include "sim/entities/resolved_archetype.h"
#include "sim/entities/saved_fields.h"
#include "sim/entities/schedule.h"
#include "sim/entities/signals.h"
#include "sim/entities/terrain.h"
#include "sim/entities/traits.h"
#include "sim/lifecycle/death.h"
#include "sim/lifecycle/players.h"
#include "sim/movement/crowd.h"

namespace mobmind {

struct Spawner {
  // Its route has been moved to `route`, which all of its mobs share.
  SpawnerSetup setup;
  std::shared_ptr<const Route> route;
  std::uint64_t spawned = 0;
  std::uint32_t alive = 0;
  // It has been switched on or enlarged, and has yet to make up its number.
  bool is_filling = false;
  // A command has added or changed it, so the world file no longer describes it.
  bool is_changed = false;
};
MOBMIND_SAVED(Spawner, setup, route, spawned, alive, is_filling, is_changed)

// This is all of one world. What outlasts a tick, and is in no block, must also be listed in
// saving/exact_state.cpp.
struct WorldState {
  WorldState(const WorldSetup& setup, WorldOptions chosen);

  WorldOptions options;
  std::uint64_t seed;
  int tick_rate;
  DayClock clock;
  // The world file gives this light, unless the clock has a curve.
  float usual_light;
  Multipliers multiply;
  std::shared_ptr<const Level> level;
  // What stops a blast and muffles a noise: the layers that stop walking.
  LayerMask solid_layers = 0;

  // The tick that is running, or that ran last.
  Tick now = 0;
  Tick next_tick = 0;
  // Where events go: the caller's frame during a step, and before the first one `opening`.
  Frame* frame = &opening;
  Frame opening;

  // The rules, and what adopt_rules derives from them. `kinds` is indexed like the archetypes.
  std::shared_ptr<const Rules> rules;
  std::vector<ResolvedArchetype> kinds;
  // For each kind, the longest sight of any packmate whose aggression is low.
  std::vector<float> witness_ranges;
  // Some mob has been able to hear, and has listened for these factions.
  bool has_listeners = false;
  FactionMask heard_factions = 0;
  // A player is as wide as the level's agent, and no archetype is wider than the second.
  float player_radius = 0;
  float widest_radius = 0;
  // Some rule waits for each of these signals.
  std::map<std::string_view, Name> known_signals;
  // Corpses are indexed only if a rule or a skill looks for them. A mob finds one within this
  // range.
  bool minds_corpses = false;
  float body_range = 0;

  // One array a block, indexed by slot. Players use the first five.
  std::vector<Body> bodies;
  std::vector<Stats> stats;
  std::vector<TargetLinks> target_links;
  std::vector<AttackSlot> attack_slots;
  std::vector<Cooldowns> cooldowns;
  std::vector<ThinkSchedule> think_schedules;
  std::vector<Signals> signals;
  PooledBlock<Senses> senses;
  std::vector<Behaviour> behaviours;
  PooledBlock<Movement> movements;
  std::vector<Pose> poses;
  std::vector<SpeechPauses> speech_pauses;
  std::vector<Lineage> lineages;
  std::vector<std::unique_ptr<Traits>> traits;
  std::vector<SparseList<RuleState>> rule_states;

  template <class Visit>
  void for_each_block(Visit visit) {
    std::apply([&](auto&... block) { (visit(block), ...); },
               std::tie(bodies, stats, target_links, attack_slots, cooldowns, think_schedules,
                        signals, senses, behaviours, movements, poses, speech_pauses, lineages,
                        traits, rule_states));
  }

  // Leaves room for more, so that a large world does not copy its arrays in a tick.
  void reserve_slots(std::size_t count);
  void add_to_indices(Slot slot);
  // Call this after a change of the entity's cell, life, kind, faction or enrolment in the crowd.
  void refile(Slot slot) {
    crowd.file(*this, slot);
    ears.file(*this, slot);
  }

  // Only ever looked up: its order is not deterministic.
  std::unordered_map<EntityId, Slot> slots_by_id;
  std::vector<Slot> free_slots;
  // They become free in the next tick.
  std::vector<Slot> vacated_slots;
  EntityId next_server_id = kFirstServerId;
  std::size_t max_entities = limits::kEntities;
  // Few mobs have one.
  std::map<EntityId, Annotation> annotations;
  // These players' pets have left the world, where their poison or fire may still kill.
  std::map<EntityId, EntityId> former_owners;
  std::array<std::uint32_t, kValueNames<Rate>.size()> mobs_by_rate{};

  std::vector<PlayerState> players;
  int players_with_own_light = 0;
  std::vector<Spawner> spawners;
  // Each pair is a leader's id and one of its followers. It is derived from their Extras.
  std::set<std::pair<EntityId, Slot>> followers;
  // These three are derived too: owners with their mobs, the mobs whose rules wait for signals or
  // counters, and the corpses by the index of their cell.
  std::set<std::pair<EntityId, Slot>> owned;
  std::set<Slot> rule_listeners;
  std::set<std::pair<std::uint32_t, Slot>> corpses;
  Agenda agenda;
  bool has_spawners_to_fill = false;
  bool has_sight_multipliers = false;
  std::vector<SearchClaim> search_claims;
  // So many more searchers may be given a place in this tick.
  int search_budget = 0;
  // These are in id order.
  std::vector<Pull> pulls;
  std::uint32_t last_pull_id = 0;
  // Calls may spend this many more search nodes in this tick.
  std::int64_t call_budget = 0;
  Fixtures fixtures;
  Terrain terrain;
  Grid grid;
  Crowd crowd;
  Ears ears;
  Schedule schedule;

  std::vector<PathRequest> path_queue;
  // Search nodes left in this tick. An overdraft is paid off in the next.
  std::int64_t path_budget = 0;
  std::vector<Strike> strikes;
  std::vector<Projectile> projectiles;
  std::vector<Zone> zones;
  std::uint64_t last_attack_id = 0;
  // Those who have effects on them.
  std::vector<Handle> affected;
  std::vector<Speech> speeches;
  Deaths deaths;
  // Entities that blasts, calls and noises have looked at so far.
  std::uint64_t area_work = 0;

  // Scratch that is kept for its memory.
  std::vector<Outbox> outboxes;
  Outbox serial_outbox;
  std::vector<std::uint32_t> busy_chunks;
  std::vector<PathAnswer> path_answers;
  std::vector<Strike> landing_strikes;
  std::vector<Slot> victims;
  std::vector<std::vector<EntityId>> spare_victim_lists;
  std::vector<Hit> hits;
  std::vector<Interruption> interrupted;

  Tick ticks(float seconds) const { return to_ticks(seconds, tick_rate); }
  float seconds(Tick ticks) const {
    return static_cast<float>(ticks) / static_cast<float>(tick_rate);
  }
  float seconds_until(double tick) const {
    return static_cast<float>(std::max(tick - now, 0.0) / tick_rate);
  }
  std::size_t mob_count() const { return slots_by_id.size() - players.size(); }
  bool has_darkness() const { return fixtures.ambient_light() < 1 || players_with_own_light > 0; }

  Handle handle_of(Slot slot) const { return {slot, bodies[slot].generation}; }
  Handle handle_for(EntityId id) const {
    const auto found = slots_by_id.find(id);
    return found != slots_by_id.end() ? handle_of(found->second) : Handle();
  }
  // Null once it has left the world.
  const Body* find(Handle handle) const {
    return handle && bodies[handle.slot].generation == handle.generation ? &bodies[handle.slot]
                                                                         : nullptr;
  }

  EntityId id_of(Handle handle) const { return find(handle) ? bodies[handle.slot].id : kNoEntity; }

  const ResolvedArchetype& kind_of(Slot mob) const { return kinds[bodies[mob].index]; }
  const Multipliers& multipliers_of(Slot slot) const {
    static constexpr Multipliers kNone;
    return traits[slot] ? traits[slot]->total : bodies[slot].is_player ? kNone : multiply;
  }
  float sight_factor_of(Slot mob) const {
    return has_sight_multipliers ? multipliers_of(mob).sight : 1;
  }
  // It senses across so many grid cells.
  int sense_cells_of(Slot mob) const {
    const float factor = sight_factor_of(mob);
    const ResolvedArchetype& kind = kind_of(mob);
    return factor <= 1 ? kind.sense_cells
                       : cells_covering(std::min(kind.sense_range * factor, limits::kRange));
  }
  EntityId owner_of(Slot slot) const { return traits[slot] ? traits[slot]->owner : kNoEntity; }
  // These return null if the rules have no such group.
  const RuleHolder* find_group(std::string_view name) const {
    const auto found = std::ranges::lower_bound(
        agenda.groups, name, {}, [](const RuleHolder& group) { return group.name.text(); });
    return found != agenda.groups.end() && found->name.text() == name ? &*found : nullptr;
  }
  RuleHolder* find_group(std::string_view name) {
    return const_cast<RuleHolder*>(std::as_const(*this).find_group(name));
  }
  const RuleHolder* group_with(Slot slot) const {
    return traits[slot] && !traits[slot]->group.empty() ? find_group(traits[slot]->group.text())
                                                        : nullptr;
  }
  RuleHolder* group_with(Slot slot) {
    return const_cast<RuleHolder*>(std::as_const(*this).group_with(slot));
  }
  // The hour runs from 0 to 24.
  double hour() const {
    if (clock.day_length == 0) return std::fmod(clock.start_hour, 24.0);
    return std::fmod(
        clock.start_hour + 24.0 * now / (static_cast<double>(clock.day_length) * tick_rate), 24.0);
  }
  Vec3 position_of(Slot slot) const { return bodies[slot].position_at(now); }
  // Metres a second.
  Vec3 velocity_of(const Body& body) const {
    return body.is_player ? players[body.index].velocity
                          : body.metres_per_tick * static_cast<float>(tick_rate);
  }
  // This is its velocity along the ground, also for a player whose host gives none.
  Vec2 course_of(const Body& body) const {
    return body.is_player ? players[body.index].course : flat(velocity_of(body));
  }
  float altitude_of(const Body& body) const {
    return body.is_player ? players[body.index].altitude : 0;
  }
  // Whoever wants to get at a player in the air must go to the ground below.
  Vec3 ground_of(const Body& body) const {
    return raised(body.position_at(now), -altitude_of(body));
  }
  float radius_of(const Body& body) const {
    return body.is_player ? player_radius : kinds[body.index].radius;
  }
  float girth_of(const Body& body) const { return body.is_player ? 0 : kinds[body.index].girth; }
  float eye_height_of(const Body& body) const {
    if (!body.is_player) return kinds[body.index].eye_height;
    const PlayerRules& all = rules->players;
    const bool crouches = players[body.index].stance == Stance::crouching;
    return crouches ? std::min(all.crouch_eye_height, all.eye_height) : all.eye_height;
  }
  bool is_watched(Slot slot) const {
    return schedule.viewers[grid.index_of(grid.cell_of(slot))] > 0;
  }
  Vec3 eye_of(Slot slot) const { return raised(position_of(slot), eye_height_of(bodies[slot])); }

  // A mob's target mask.
  FactionMask targets_of(const Body& mob) const {
    const ResolvedArchetype& kind = kinds[mob.index];
    return kind.has_own_targets ? kind.own_targets : rules->factions[mob.faction].hostile;
  }
  // A hostile mob is one that would target a player.
  bool is_hostile(const ResolvedArchetype& kind, FactionIndex faction) const {
    const FactionMask targets =
        kind.has_own_targets ? kind.own_targets : rules->factions[faction].hostile;
    return (targets & faction_bit(kPlayerFaction)) != 0;
  }
  bool is_hostile(const Body& mob) const { return is_hostile(kinds[mob.index], mob.faction); }
  // A safe region is closed to a hostile mob as a door is, and shelters everyone in it from that
  // mob.
  ClosedDoors closed_to(const Body& mob) const { return terrain.closed_doors(is_hostile(mob)); }
  // One who opens doors plans its way through them.
  ClosedDoors barred_to(const Body& mob) const {
    if (!kinds[mob.index].rules->opens_doors) return closed_to(mob);
    return is_hostile(mob) ? terrain.safe_regions() : ClosedDoors();
  }
  bool is_sheltered_from(const Body& mob, const Body& other) const {
    return fixtures.has_path_regions() && is_hostile(mob) && fixtures.is_safe(ground_of(other));
  }
  bool may_target(const Body& mob, Handle other) const {
    const Body* body = find(other);
    return body != nullptr && body->targetable() &&
           (targets_of(mob) & faction_bit(body->faction)) != 0 && !is_sheltered_from(mob, *body) &&
           may_meet(mob, *body);
  }
  // A private mob and those whom it is not visible to can neither sense nor affect each other.
  bool may_meet(const Body& a, const Body& b) const {
    return (!a.is_private || is_shown_to(a, b)) && (!b.is_private || is_shown_to(b, a));
  }
  bool may_meet(Handle a, Slot b) const { return !find(a) || may_meet(bodies[a.slot], bodies[b]); }
  bool is_shown_to(const Body& private_mob, const Body& other) const;
  const Annotation& annotation_of(const Body& mob) const;

  // The other is of the mob's faction.
  bool is_packmate_within(Slot mob, Slot other, Vec3 at, float radius) const {
    return other != mob && bodies[other].life == Life::alive &&
           kind_of(other).pack == kind_of(mob).pack && within(at, position_of(other), radius);
  }

  // This calls visit(slot) for the living followers of a leader, up to a limit.
  template <class Visit>
  void for_each_follower(EntityId leader, Visit&& visit) const {
    auto entry = followers.lower_bound({leader, 0});
    for (std::size_t left = limits::kFollowers;
         left > 0 && entry != followers.end() && entry->first == leader; --left, ++entry) {
      if (bodies[entry->second].life == Life::alive) visit(entry->second);
    }
  }

  // This calls visit(slot) for the living pets and summons of an owner, up to a limit.
  template <class Visit>
  void for_each_owned(EntityId owner, Visit&& visit) const {
    auto entry = owned.lower_bound({owner, 0});
    for (std::size_t left = 2 * limits::kSummons;
         left > 0 && entry != owned.end() && entry->first == owner; --left, ++entry) {
      if (bodies[entry->second].life == Life::alive) visit(entry->second);
    }
  }

  // This calls visit(slot) for the corpses of mobs in the cells that lie within the range.
  template <class Visit>
  void for_each_corpse_near(Vec3 point, float range, Visit&& visit) const {
    const Cell low = cell_at(point - range);
    const Cell high = cell_at(point + range);
    std::optional<std::uint32_t> done;
    for (std::int32_t z = low.z; z <= high.z && !corpses.empty(); ++z) {
      // Rows beyond the edge of the level all stand for its last one.
      const std::uint32_t first = grid.index_of({low.x, z});
      if (std::exchange(done, first) == first) continue;
      const std::uint32_t last = grid.index_of({high.x, z});
      for (auto entry = corpses.lower_bound({first, 0});
           entry != corpses.end() && entry->first <= last; ++entry)
        visit(entry->second);
    }
  }

  template <class EventType>
  void emit(Slot slot, EventType event) {
    const Body& body = bodies[slot];
    if (!body.is_player) lift(event, kinds[body.index].hover);
    frame->events.emplace_back(body.id, slot, body.is_player ? Subject::player : Subject::mob,
                               std::move(event));
  }
  template <class EventType>
  void emit(EventType&& event) {
    frame->events.emplace_back(kNoEntity, kNoSlot, Subject::world, std::forward<EventType>(event));
  }

  void run_parallel(std::size_t count, const std::function<void(std::size_t)>& task) const {
    if (options.workers != nullptr) return options.workers->run(count, task);
    for (std::size_t index = 0; index < count; ++index) task(index);
  }
};

template <class T>
const T* find_named(const std::vector<T>& items, std::string_view name) {
  const auto found =
      std::ranges::find_if(items, [&](const T& item) { return item.name.text() == name; });
  return found != items.end() ? &*found : nullptr;
}

}  // namespace mobmind
