// Groups, regions and the world hold rules as a mob does, and are run from here.

#include "sim/reactions/reactions.h"

namespace mobmind {

namespace {

// Regions may look at this many entities in a tick, and the rest go on in the next.
constexpr std::size_t kRegionWork = 200'000;

std::span<const Rule> rules_of(const WorldState& world, Author author, const RuleHolder& holder) {
  const Rules& rules = *world.rules;
  if (author == Author::group)
    return rules.groups[static_cast<std::size_t>(&holder - world.agenda.groups.data())].rules;
  if (author == Author::region)
    return rules.regions[static_cast<std::size_t>(&holder - world.agenda.regions.data())].rules;
  return rules.rules;
}

template <class Use>
void with_rulebook(WorldState& world, Author author, RuleHolder& holder, Handle cause, Use&& use) {
  const std::span<const Rule> rules = rules_of(world, author, holder);
  if (rules.empty()) return;
  std::vector<Sequence> started;
  use(Rulebook{rules, holder.states, viewpoint_of(world, author, &holder, cause), author,
               holder.name, holder.in_fight, started});
  for (Sequence& sequence : started) add_sequence(world, std::move(sequence));
}

void poll_holder(WorldState& world, Author author, RuleHolder& holder) {
  if (world.now < holder.next_poll && !world.agenda.has_counted) return;
  holder.next_poll = kNever;
  with_rulebook(world, author, holder, {},
                [&](const Rulebook& book) { holder.next_poll = poll_rules(book); });
}

// This returns the work that it took.
std::size_t watch_region(WorldState& world, RuleHolder& holder) {
  FactionMask factions = 0;
  for (const Rule& rule : rules_of(world, Author::region, holder)) {
    if (rule.on == RuleTrigger::enter || rule.on == RuleTrigger::leave) factions |= rule.by;
  }
  const Region* region = world.fixtures.find_region(holder.name.text());
  if (region == nullptr || factions == 0) return 1;
  thread_local std::vector<Handle> inside;
  inside.clear();
  const Vec3 size = region->box.max - region->box.min;
  const float reach = std::max(size.x, size.z) / 2;
  auto work = static_cast<std::size_t>(1 + reach / kCellSize);
  world.grid.for_each_near(
      region->box.min + size / 2.F, reach, everyone_of(factions), [&](Slot slot) {
        ++work;
        // A jump does not take a player out of a low region.
        const Body& body = world.bodies[slot];
        if (body.life == Life::alive &&
            (region->contains(world.position_of(slot)) || region->contains(world.ground_of(body))))
          inside.push_back(world.handle_of(slot));
      });
  const auto order = [](Handle handle) { return std::pair(handle.slot, handle.generation); };
  std::ranges::sort(inside, {}, order);
  if (inside == holder.occupants) return work;
  const std::vector<Handle> before = std::exchange(holder.occupants, inside);
  const auto tell = [&](const std::vector<Handle>& all, const std::vector<Handle>& except,
                        RuleTrigger on) {
    for (const Handle handle : all) {
      if (!std::ranges::binary_search(except, order(handle), {}, order))
        tell_holder(world, Author::region, holder, on, handle);
    }
  };
  tell(before, holder.occupants, RuleTrigger::leave);
  tell(holder.occupants, before, RuleTrigger::enter);
  return work;
}

}  // namespace

Viewpoint viewpoint_of(const WorldState& world, Author author, const RuleHolder* holder,
                       Handle cause) {
  if (author == Author::group && holder != nullptr) return viewpoint_of(world, *holder, cause);
  Viewpoint view{world, world.find(cause) != nullptr ? cause.slot : kNoSlot, cause};
  view.region = author == Author::region && holder != nullptr
                    ? world.fixtures.find_region(holder->name.text())
                    : nullptr;
  if (const Region* region = view.region)
    view.at = lifted(flat(region->box.min + region->box.max) / 2.F, region->box.min.y);
  return view;
}

void tell_holder(WorldState& world, Author author, RuleHolder& holder, RuleTrigger on, Handle cause,
                 Name signal) {
  with_rulebook(world, author, holder, cause,
                [&](const Rulebook& book) { answer_trigger(book, on, signal); });
  holder.next_poll = world.now;
}

void poll_holders(WorldState& world) {
  Agenda& agenda = world.agenda;
  const bool must_judge = std::exchange(agenda.has_groups_to_judge, false);
  for (RuleHolder& group : agenda.groups) {
    if (must_judge && group.has_lost_member) judge_group(world, group);
    poll_holder(world, Author::group, group);
  }
  for (RuleHolder& region : agenda.regions) poll_holder(world, Author::region, region);
  poll_holder(world, Author::world, agenda.world);
}

void watch_regions(WorldState& world) {
  Agenda& agenda = world.agenda;
  std::size_t work = 0;
  for (std::size_t left = agenda.regions.size(); left > 0 && work < kRegionWork; --left) {
    agenda.next_region %= static_cast<std::uint32_t>(agenda.regions.size());
    work += watch_region(world, agenda.regions[agenda.next_region++]);
  }
}

}  // namespace mobmind
