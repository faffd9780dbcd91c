#include "sim/lifecycle/belonging.h"

namespace mobmind {

namespace {

std::pair<std::uint32_t, Slot> corpse_key(const WorldState& world, Slot slot) {
  return {world.grid.index_of(world.grid.cell_of(slot)), slot};
}

void file_by_life(WorldState& world, Slot slot) {
  const Life life = world.bodies[slot].life;
  const ResolvedArchetype& kind = world.kind_of(slot);
  if (life == Life::alive &&
      (kind.watches_counters || (kind.triggers & bit_of(RuleTrigger::signal)) != 0)) {
    world.rule_listeners.insert(slot);
  } else {
    world.rule_listeners.erase(slot);
  }
  if (life == Life::dead && world.minds_corpses) {
    world.corpses.insert(corpse_key(world, slot));
  } else if (!world.corpses.empty()) {
    world.corpses.erase(corpse_key(world, slot));
  }
}

void file_by_traits(WorldState& world, Slot slot) {
  if (const EntityId owner = world.owner_of(slot)) world.owned.emplace(owner, slot);
  RuleHolder* group = world.group_with(slot);
  if (group == nullptr) return;
  const auto id_of = [&](Slot member) { return world.bodies[member].id; };
  group->members.insert(std::ranges::lower_bound(group->members, id_of(slot), {}, id_of), slot);
}

template <class T>
std::vector<RuleHolder> match_holders(const std::vector<T>& definitions,
                                      std::vector<RuleHolder> old) {
  std::vector<RuleHolder> holders;
  for (const T& definition : definitions) {
    const auto found = std::ranges::lower_bound(
        old, definition.name.text(), {}, [](const RuleHolder& each) { return each.name.text(); });
    holders.push_back(found != old.end() && found->name == definition.name
                          ? *found
                          : RuleHolder{definition.name});
    holders.back().members.clear();
  }
  return holders;
}

// The rank counts from 1, and the result is metres to the right of the head and behind it.
Vec2 place_in(const Group& group, std::size_t rank, std::size_t followers) {
  const std::size_t pair = (rank + 1) / 2;
  const float out = static_cast<float>(pair) * group.spacing;
  const float side = rank % 2 == 1 ? out : -out;
  if (group.formation == Formation::line) return {side, 0};
  if (group.formation == Formation::wedge) return {side, out};
  if (group.formation == Formation::column) return {0, static_cast<float>(rank) * group.spacing};
  const auto count = static_cast<float>(followers);
  return direction_of(360 * static_cast<float>(rank - 1) / count) * group.spacing *
         std::max(1.F, count / 6);
}

// The head is the first who has a route of its own to walk, or else the first who follows no
// member.
void arrange(WorldState& world, const Group& group, const RuleHolder& holder) {
  std::vector<Slot> living;
  std::ranges::copy_if(holder.members, std::back_inserter(living),
                       [&](Slot slot) { return world.bodies[slot].life == Life::alive; });
  if (living.empty()) return;
  const auto claim = [&](Slot slot) {
    const Extras& extras = world.behaviours[slot].edit_extras();
    const Handle leader = world.handle_for(extras.leader);
    const bool follows_member =
        extras.formation_place || (leader && world.group_with(leader.slot) == &holder);
    return std::pair(!extras.route, follows_member && extras.leader != kNoEntity);
  };
  const Slot head = std::ranges::min(living, {}, claim);
  std::size_t rank = 0;
  for (const Slot slot : living) {
    Extras& extras = world.behaviours[slot].edit_extras();
    const bool is_placed = slot != head && group.formation;
    if (is_placed || extras.formation_place)
      set_leader(world, slot, is_placed ? world.bodies[head].id : kNoEntity);
    extras.formation_place =
        is_placed ? std::optional(place_in(group, ++rank, living.size() - 1)) : std::nullopt;
    request_think(world, slot);
  }
}

}  // namespace

void index_mob(WorldState& world, Slot slot) {
  file_by_traits(world, slot);
  note_life(world, slot);
}

void unindex_mob(WorldState& world, Slot slot) {
  note_life(world, slot);
  world.owned.erase({world.owner_of(slot), slot});
  if (RuleHolder* group = world.group_with(slot)) std::erase(group->members, slot);
}

void note_life(WorldState& world, Slot slot) {
  if (world.bodies[slot].is_player) return;
  file_by_life(world, slot);
  if (!world.traits[slot]) return;
  if (RuleHolder* group = world.group_with(slot)) {
    group->needs_arranging = world.agenda.has_groups_to_arrange = true;
    group->was_cleared &= world.bodies[slot].life != Life::alive;
  }
  // The owner may have a rule that counts its summons.
  const Handle owner = world.handle_for(world.owner_of(slot));
  const Body* body = world.find(owner);
  if (body != nullptr && !body->is_player && body->life == Life::alive &&
      world.kind_of(owner.slot).polls_rules)
    request_think(world, owner.slot);
}

void reindex_all(WorldState& world) {
  Agenda& agenda = world.agenda;
  agenda.groups = match_holders(world.rules->groups, std::move(agenda.groups));
  agenda.regions = match_holders(world.rules->regions, std::move(agenda.regions));
  world.owned.clear();
  world.rule_listeners.clear();
  world.corpses.clear();
  for (Slot slot = 0; slot < world.bodies.size(); ++slot) {
    if (world.bodies[slot].is_player || world.bodies[slot].life == Life::gone) continue;
    file_by_traits(world, slot);
    file_by_life(world, slot);
  }
}

Traits traits_to_inherit(const WorldState& world, Slot slot) {
  const Traits* traits = world.traits[slot].get();
  return traits != nullptr ? Traits{traits->group, traits->owner, traits->is_summon, traits->own}
                           : Traits();
}

void arrange_formations(WorldState& world) {
  Agenda& agenda = world.agenda;
  if (!std::exchange(agenda.has_groups_to_arrange, false)) return;
  for (std::size_t index = 0; index < agenda.groups.size(); ++index) {
    const Group& group = world.rules->groups[index];
    RuleHolder& holder = agenda.groups[index];
    const auto has_place = [&](Slot slot) {
      return world.behaviours[slot].extras && world.behaviours[slot].extras->formation_place;
    };
    if (std::exchange(holder.needs_arranging, false) &&
        (group.formation || std::ranges::any_of(holder.members, has_place)))
      arrange(world, group, holder);
  }
}

}  // namespace mobmind
