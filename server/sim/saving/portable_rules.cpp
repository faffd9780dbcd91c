#include "sim/saving/portable_rules.h"

#include "core/input_error.h"
#include "sim/commands/apply.h"
#include "sim/lifecycle/spawning.h"

namespace mobmind::saved {

namespace {

Name name_or_none(const std::string& text) { return text.empty() ? Name() : Name(text); }
Tick ticks_ago(const WorldState& world, float seconds) {
  return world.now - std::min(world.now, world.ticks(seconds));
}

std::vector<RuleProgress> capture_progress(const WorldState& world,
                                           std::span<const RuleState> states) {
  std::vector<RuleProgress> all;
  for (const RuleState& state : states) {
    RuleProgress& kept = all.emplace_back(RuleProgress{.rule = std::string(state.rule.text()),
                                                       .ready_in = world.seconds_until(state.ready),
                                                       .is_spent = state.is_spent,
                                                       .was_holding = state.was_holding});
    if (state.next_beat >= 0) kept.next_beat = world.seconds_until(state.next_beat);
    if (state.last_fired != kNever) kept.fired_ago = world.seconds(world.now - state.last_fired);
  }
  return all;
}

std::vector<RuleState> resume_progress(const WorldState& world,
                                       const std::vector<RuleProgress>& all) {
  std::vector<RuleState> states;
  states.reserve(all.size());
  for (const RuleProgress& kept : all) {
    states.push_back(
        {.rule = name_or_none(kept.rule),
         .next_beat = kept.next_beat
                          ? world.now + static_cast<double>(*kept.next_beat) * world.tick_rate
                          : -1,
         .ready = world.now + world.ticks(kept.ready_in),
         .last_fired = kept.fired_ago ? ticks_ago(world, *kept.fired_ago) : kNever,
         .is_spent = kept.is_spent,
         .was_holding = kept.was_holding});
  }
  return states;
}

std::vector<EntityId> ids_of(const WorldState& world, const std::vector<Handle>& handles) {
  std::vector<EntityId> ids;
  for (const Handle handle : handles) {
    if (world.find(handle) != nullptr) ids.push_back(world.id_of(handle));
  }
  return ids;
}

std::vector<Handle> handles_of(const WorldState& world, const std::vector<EntityId>& ids) {
  std::vector<Handle> handles;
  for (const EntityId id : ids) {
    if (const Handle handle = world.handle_for(id)) handles.push_back(handle);
  }
  return handles;
}

RuleHolder* find_holder(WorldState& world, const Holder& kept) {
  Agenda& agenda = world.agenda;
  if (kept.author == Author::world) return &agenda.world;
  if (kept.author == Author::group) return world.find_group(kept.name);
  const auto found = std::ranges::find(agenda.regions, std::string_view(kept.name),
                                       [](const RuleHolder& each) { return each.name.text(); });
  return found != agenda.regions.end() ? &*found : nullptr;
}

}  // namespace

std::optional<Role> capture_role(const WorldState& world, Slot slot) {
  if (!world.traits[slot] && world.rule_states[slot].empty()) return std::nullopt;
  const Traits traits = world.traits[slot] ? *world.traits[slot] : Traits();
  Role role{std::string(traits.group.text()),
            traits.owner,
            traits.is_summon,
            world.lineages[slot].summonings,
            traits.own,
            traits.set_by_command,
            traits.bodies_found};
  if (const Tick began = world.behaviours[slot].fight_began; began != kNever)
    role.fought_for = world.seconds(world.now - began);
  role.rules = capture_progress(world, world.rule_states[slot].view());
  return role;
}

Traits traits_of(const WorldState& world, const Role& role) {
  Traits traits = traits_for(world, role.group, role.owner, role.own);
  traits.is_summon = role.is_summon;
  traits.set_by_command = role.set_by_command;
  return traits;
}

void resume_role(WorldState& world, Slot slot, const Role& role) {
  edit_traits(world, slot).bodies_found = role.bodies_found;
  world.lineages[slot].summonings = role.summonings;
  if (role.fought_for) world.behaviours[slot].fight_began = ticks_ago(world, *role.fought_for);
  if (!role.rules.empty()) world.rule_states[slot].edit() = resume_progress(world, role.rules);
  request_think(world, slot);
}

Encounter capture_encounter(const WorldState& world, const std::vector<Route>& routes) {
  const Agenda& agenda = world.agenda;
  Encounter kept{.light = agenda.fixed_light};
  std::unordered_map<const ActionList*, std::uint32_t> indices;
  const auto index_of = [&](const Actions& actions) {
    const auto [entry, is_new] =
        indices.try_emplace(actions.get(), static_cast<std::uint32_t>(indices.size()));
    if (is_new) kept.action_lists.push_back(*actions);
    return entry->second;
  };
  std::vector<const Sequence*> sequences;
  for (const Sequence& sequence : agenda.sequences) {
    if (!is_cancelled(world, sequence)) sequences.push_back(&sequence);
  }
  std::ranges::sort(sequences, {}, &Sequence::number);
  for (const Sequence* each : sequences) {
    kept.waiting.push_back(
        {world.seconds_until(each->due), index_of(each->actions), each->next, each->author,
         std::string(each->name.text()), std::string(each->owner.text()), world.id_of(each->self),
         world.id_of(each->cause), world.id_of(each->target), each->at, ids_of(world, each->struck),
         each->ends_with_fight, each->ends_with_life});
  }
  for (std::uint32_t route = 0; route < routes.size(); ++route) {
    for (std::uint32_t stop = 0; stop < routes[route].stops.size(); ++stop) {
      if (const Actions& then = routes[route].stops[stop].then)
        kept.stops.push_back({route, stop, index_of(then)});
    }
  }
  const auto keep = [&](Author author, const RuleHolder& holder) {
    if (holder.states.empty() && !holder.in_fight && holder.occupants.empty()) return;
    kept.holders.push_back({author, std::string(holder.name.text()),
                            capture_progress(world, holder.states), holder.in_fight,
                            holder.was_cleared, ids_of(world, holder.occupants)});
  };
  keep(Author::world, agenda.world);
  for (const RuleHolder& group : agenda.groups) keep(Author::group, group);
  for (const RuleHolder& region : agenda.regions) keep(Author::region, region);
  for (const auto& [name, value] : agenda.counters)
    kept.counters.push_back({.counter = name, .set = value});
  for (const SentSignal& sent : agenda.signals)
    kept.signals.push_back({std::string(sent.signal.text()), world.id_of(sent.source),
                            std::string(sent.group.text())});
  return kept;
}

void attach_stop_actions(const Encounter& encounter, std::vector<Route>& routes) {
  const std::size_t lists = encounter.action_lists.size();
  const auto is_sound = [&](const StopActions& each) {
    return each.list < lists && each.route < routes.size() &&
           each.stop < routes[each.route].stops.size();
  };
  if (!std::ranges::all_of(encounter.stops, is_sound) ||
      std::ranges::any_of(encounter.waiting,
                          [&](const WaitingActions& each) { return each.list >= lists; })) {
    throw InputError("the stored data is malformed: it refers to actions that it lacks");
  }
  for (const StopActions& each : encounter.stops)
    routes[each.route].stops[each.stop].then =
        std::make_shared<const ActionList>(encounter.action_lists[each.list]);
}

void resume_encounter(WorldState& world, const Encounter& encounter) {
  for (const command::Count& count : encounter.counters) apply_command(world, count);
  for (const command::SendSignal& signal : encounter.signals) apply_command(world, signal);
  apply_command(world, command::SetLight{encounter.light.value_or(-1)});
  for (const Holder& kept : encounter.holders) {
    RuleHolder* holder = find_holder(world, kept);
    if (holder == nullptr) continue;
    holder->states = resume_progress(world, kept.rules);
    holder->in_fight = kept.in_fight;
    holder->was_cleared = kept.was_cleared;
    holder->occupants = handles_of(world, kept.occupants);
    std::ranges::sort(holder->occupants, {}, &Handle::slot);
  }
  std::vector<Actions> lists;
  for (const ActionList& list : encounter.action_lists)
    lists.push_back(std::make_shared<const ActionList>(list));
  for (const WaitingActions& each : encounter.waiting) {
    add_sequence(world,
                 {world.now + world.ticks(each.left), 0, lists[each.list], each.next, each.author,
                  name_or_none(each.name), name_or_none(each.owner), world.handle_for(each.self),
                  world.handle_for(each.cause), world.handle_for(each.target), each.at,
                  handles_of(world, each.struck), each.ends_with_fight, each.ends_with_life});
  }
}

command::SetSpawner settings_of(const WorldState& world, const mobmind::Spawner& spawner) {
  const SpawnerSetup& setup = spawner.setup;
  // A route with actions can only be the world file's, which stays in force if none is given.
  const bool has_plain_route =
      spawner.route && std::ranges::none_of(spawner.route->stops, [](const RouteStop& stop) {
        return stop.then != nullptr;
      });
  return {setup.name,
          setup.on,
          setup.count,
          std::string(world.rules->archetypes[setup.archetype].name.text()),
          setup.weights,
          setup.at,
          setup.radius,
          setup.respawn,
          setup.away_from_players,
          setup.grace,
          has_plain_route ? *spawner.route : Route(),
          setup.leader,
          setup.group,
          setup.owner,
          setup.multiply,
          setup.connected,
          setup.replaces_removed,
          setup.annotation.label,
          setup.annotation.visible_to};
}

}  // namespace mobmind::saved
