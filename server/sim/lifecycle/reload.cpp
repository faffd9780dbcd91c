#include "sim/lifecycle/reload.h"

#include <fmt/core.h>

#include "core/text.h"
#include "sim/lifecycle/belonging.h"
#include "sim/lifecycle/commit.h"
#include "sim/lifecycle/modes.h"
#include "sim/lifecycle/spawning.h"

namespace mobmind {

namespace {

constexpr int kGone = -1;

// For each of the old items, the index of the new one with its name.
template <class T>
std::vector<int> match_by_name(const std::vector<T>& old_items, const std::vector<T>& new_items) {
  std::vector<int> matches;
  for (const T& item : old_items) {
    const auto found = std::ranges::find(new_items, item.name, &T::name);
    matches.push_back(found != new_items.end() ? static_cast<int>(found - new_items.begin())
                                               : kGone);
  }
  return matches;
}

struct Mapping {
  std::vector<int> archetypes;
  std::vector<int> factions;
};

// Calls visit(archetype) and visit_faction(faction) for every index that the world holds.
template <class VisitArchetype, class VisitFaction>
void for_each_index(WorldState& world, VisitArchetype visit, VisitFaction visit_faction) {
  for (Body& body : world.bodies) {
    if (body.life == Life::gone) continue;
    if (!body.is_player) visit(body.index);
    visit_faction(body.faction);
  }
  for (Spawner& spawner : world.spawners) visit(spawner.setup.archetype);
  for (Aftermath& aftermath : world.deaths.aftermaths) {
    visit(aftermath.archetype);
    visit_faction(aftermath.faction);
  }
}

std::string find_missing(WorldState& world, const Mapping& mapping) {
  std::string missing;
  const auto note = [&](const char* what, Name name) {
    if (missing.empty()) missing = fmt::format("the {} {}", what, quote(name.text()));
  };
  for_each_index(
      world,
      [&](ArchetypeIndex index) {
        if (mapping.archetypes[index] == kGone)
          note("archetype", world.rules->archetypes[index].name);
      },
      [&](FactionIndex index) {
        if (mapping.factions[index] == kGone) note("faction", world.rules->factions[index].name);
      });
  return missing;
}

// A mob whose mode has gone becomes its archetype itself.
std::vector<int> match_archetypes(const Rules& old, const Rules& rules) {
  std::vector<int> matches = match_by_name(old.archetypes, rules.archetypes);
  for (std::size_t index = 0; index < matches.size(); ++index) {
    if (matches[index] == kGone) continue;
    const auto plain = static_cast<ArchetypeIndex>(matches[index]);
    matches[index] = find_mode(rules, plain, old.archetypes[index].mode.text()).value_or(plain);
  }
  return matches;
}

void note_what_rules_need(WorldState& world) {
  const Rules& rules = *world.rules;
  world.known_signals.clear();
  const auto note_signals = [&](const std::vector<Rule>& list) {
    for (const Rule& rule : list) world.known_signals.emplace(rule.signal.text(), rule.signal);
  };
  note_signals(rules.rules);
  for (const Group& group : rules.groups) note_signals(group.rules);
  for (const RegionRules& region : rules.regions) note_signals(region.rules);
  world.minds_corpses = !rules.rules.empty() || !rules.groups.empty() || !rules.regions.empty() ||
                        std::ranges::any_of(rules.skills, [](const Skill& skill) {
                          return skill.picks(Pool::corpses) || skill.then;
                        });
  world.body_range = 0;
  for (const ResolvedArchetype& kind : world.kinds) {
    note_signals(kind.rules->rules);
    world.minds_corpses |= kind.looks_for_corpses;
    if ((kind.triggers & bit_of(RuleTrigger::body)) != 0)
      world.body_range = std::max(world.body_range, kind.sight_radius);
  }
}

}  // namespace

void adopt_rules(WorldState& world, std::shared_ptr<const Rules> rules) {
  world.rules = std::move(rules);
  world.kinds.clear();
  for (const Archetype& archetype : world.rules->archetypes) {
    world.kinds.emplace_back(archetype, *world.rules, *world.level, world.tick_rate);
    world.kinds.back().navmesh = &world.terrain.own(*world.kinds.back().navmesh);
  }
  world.widest_radius = world.player_radius = world.level->navmesh().agent_radius();
  for (const ResolvedArchetype& kind : world.kinds)
    world.widest_radius = std::max(world.widest_radius, kind.radius);
  world.witness_ranges.assign(world.kinds.size(), 0);
  for (const ResolvedArchetype& witness : world.kinds) {
    if (witness.rules->aggression_mode != AggressionMode::low) continue;
    for (std::size_t index = 0; index < world.kinds.size(); ++index) {
      if (world.kinds[index].pack != witness.pack) continue;
      world.witness_ranges[index] = std::max(world.witness_ranges[index], witness.sight_radius);
    }
  }
  world.has_listeners = false;
  world.heard_factions = 0;
  note_what_rules_need(world);
  reindex_all(world);
}

std::string World::objection_to(const Rules& rules) const {
  const std::string missing =
      find_missing(*state_, {match_by_name(state_->rules->archetypes, rules.archetypes),
                             match_by_name(state_->rules->factions, rules.factions)});
  return missing.empty() ? "" : missing + " has gone, but is still in use";
}

CommandResult reload_rules(WorldState& world, const std::shared_ptr<const Rules>& rules) {
  const Mapping mapping{match_archetypes(*world.rules, *rules),
                        match_by_name(world.rules->factions, rules->factions)};
  if (const std::string missing = find_missing(world, mapping); !missing.empty()) {
    return {Refusal::unknown_name,
            fmt::format("reload: {} has gone, but is still in use", missing)};
  }
  for (const Archetype& archetype : rules->archetypes) {
    if (world.level->has_navmesh_for(mobility_of(archetype))) continue;
    return {
        Refusal::bad_value,
        fmt::format("reload: the level was not baked for the `moves_on` of {}; restart the world",
                    quote(archetype.name.text()))};
  }
  finish_deaths(world);
  const std::shared_ptr<const Rules> old_rules = world.rules;
  const std::vector<ResolvedArchetype> old_kinds = world.kinds;
  std::vector<std::uint16_t> old_index_of;
  for (const Body& body : world.bodies) old_index_of.push_back(body.index);
  std::vector<bool> changes_hands(old_kinds.size());
  for (std::size_t old = 0; old < old_kinds.size(); ++old) {
    if (mapping.archetypes[old] == kGone) continue;

    const ResolvedArchetype kind(rules->archetypes[mapping.archetypes[old]], *rules, *world.level,
                                 world.tick_rate);
    changes_hands[old] = kind.moved_by_host != old_kinds[old].moved_by_host;
  }

  const auto slot_count = static_cast<Slot>(world.bodies.size());
  for (Slot slot = 0; slot < slot_count; ++slot) {
    const Body& body = world.bodies[slot];
    if (!body.stands()) continue;
    if (!body.is_player && changes_hands[body.index]) {
      act_now(world, slot, [](Mob& mob) { stop_trajectory(mob, Travel::none); });
    }
    world.grid.remove(slot, group_of(body));
  }
  for_each_index(
      world,
      [&](ArchetypeIndex& index) {
        index = static_cast<ArchetypeIndex>(mapping.archetypes[index]);
      },
      [&](FactionIndex& index) { index = static_cast<FactionIndex>(mapping.factions[index]); });
  adopt_rules(world, rules);

  for (Slot slot = 0; slot < slot_count; ++slot) {
    Body& body = world.bodies[slot];
    if (body.life == Life::gone) continue;
    const ResolvedArchetype* old = body.is_player ? nullptr : &old_kinds[old_index_of[slot]];
    const FactionIndex faction = body.faction;
    // A faction that the host chose stays.
    if (old != nullptr && mapping.factions[old->faction] == faction)
      body.faction = world.kind_of(slot).faction;
    if (body.stands()) world.grid.insert(slot, group_of(body), world.grid.cell_of(slot));
    if (old != nullptr) refit(world, slot, *old, body.faction != faction);
  }
  for (Slot slot = 0; slot < slot_count; ++slot) shake_off_hunters(world, slot, Reason::faction);
  Agenda& agenda = world.agenda;
  agenda.world.next_poll = 0;
  agenda.has_groups_to_arrange = true;
  for (RuleHolder& region : agenda.regions) region.next_poll = 0;
  for (RuleHolder& group : agenda.groups) {
    group.next_poll = 0;
    group.needs_arranging = true;
  }
  for (PlayerState& player : world.players) update_view(world, player);
  return {};
}

}  // namespace mobmind
