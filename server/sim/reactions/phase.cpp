// This is the rules' part of a tick. Whatever its budget does not cover waits for the next, so no
// loop of rules can stall one.

#include "sim/lifecycle/belonging.h"
#include "sim/lifecycle/commit.h"
#include "sim/lifecycle/modes.h"
#include "sim/lifecycle/spawning.h"
#include "sim/reactions/reactions.h"
#include "sim/senses/eyes.h"

namespace mobmind {

namespace {

// A unit is about one command, or one mob's answer to a trigger.
constexpr std::size_t kRuleWorkPerTick = 16'384;
constexpr std::uint64_t kAreaWorkInAUnit = 32;

void remove_summons(WorldState& world, Slot slot) {
  std::vector<Slot> line{slot};
  for (std::size_t next = 0; next < line.size() && line.size() <= limits::kSummons; ++next) {
    world.for_each_owned(world.bodies[line[next]].id, [&](Slot summon) {
      if (world.traits[summon]->is_summon && summon != slot) line.push_back(summon);
    });
  }
  for (const Slot summon : std::span(line).subspan(1)) {
    if (world.bodies[summon].life == Life::alive) remove_entity(world, summon, Reason::removed);
  }
}

// Its `reset` rules have been started by now, and act on the mob as this leaves it.
void reset_mob(WorldState& world, Slot slot) {
  if (world.traits[slot]) remove_summons(world, slot);
  end_effects_if(world, slot, [](const ActiveEffect& active) {
    return active.is_of_fight && active.effect.kind == EffectKind::modify;
  });
  const ArchetypeIndex index = world.bodies[slot].index;
  set_mode(world, slot,
           find_mode(*world.rules, index, world.rules->archetypes[index].first_mode.text())
               .value_or(index));
  if (world.rule_states[slot].empty()) return;
  rearm_rules(world.kind_of(slot).rules->rules, world.rule_states[slot].edit());
  request_think(world, slot);
}

void answer(WorldState& world, const Happening& happening) {
  const Body* body = world.find(happening.mob);
  if (body == nullptr) return;
  const Slot slot = happening.mob.slot;
  const bool lives = body->life == Life::alive;
  const bool resets = happening.on == RuleTrigger::reset && lives;
  if (resets && world.traits[slot]) world.traits[slot]->fight_ended = world.agenda.last_sequence;
  const bool may_answer =
      lives || happening.on == RuleTrigger::death || happening.on == RuleTrigger::kill;
  if (may_answer && !world.kind_of(slot).rules->rules.empty()) {
    act_now(world, slot, [&](Mob& mob) {
      Rulebook book = rulebook_of(mob, happening.cause);
      // What answers the end of a fight must outlast it.
      book.in_fight &=
          happening.on != RuleTrigger::lost &&
          (happening.on != RuleTrigger::kill || (mob.senses().target && !mob.senses().must_drop));
      answer_trigger(book, happening.on, happening.signal);
      if (lives && !resets && mob.kind.polls_rules)
        mob.wake_at(poll_rules(rulebook_of(mob, happening.cause)));
    });
  }
  if (resets) reset_mob(world, slot);
  if (RuleHolder* group = world.group_with(slot)) tell_group(world, *group, happening);
}

// This returns the work that it took.
std::size_t deliver_signal(WorldState& world, const SentSignal& sent) {
  Agenda& agenda = world.agenda;
  const auto tell_mob = [&](Slot slot) {
    if (cares_about(world, slot, RuleTrigger::signal))
      agenda.happenings.push_back(
          {world.handle_of(slot), RuleTrigger::signal, sent.source, sent.signal});
  };
  const auto tell = [&](Author author, RuleHolder& holder) {
    tell_holder(world, author, holder, RuleTrigger::signal, sent.source, sent.signal);
  };
  if (!sent.group.empty()) {
    RuleHolder* group = world.find_group(sent.group.text());
    if (group == nullptr) return 1;
    tell(Author::group, *group);
    std::ranges::for_each(group->members, tell_mob);
    return 1 + group->members.size();
  }
  tell(Author::world, agenda.world);
  for (RuleHolder& group : agenda.groups) tell(Author::group, group);
  for (RuleHolder& region : agenda.regions) tell(Author::region, region);
  std::ranges::for_each(world.rule_listeners, tell_mob);
  return 1 + agenda.groups.size() + agenda.regions.size() + world.rule_listeners.size();
}

// Signals wait while earlier work does, which keeps a loop of them from piling up.
void deliver_signals(WorldState& world) {
  Agenda& agenda = world.agenda;
  const bool is_behind = !agenda.sequences.empty() && agenda.sequences.front().due + 1 < world.now;
  std::size_t work = agenda.happenings.size();
  std::size_t done = 0;
  for (; !is_behind && done < agenda.signals.size() && agenda.signals[done].sent < world.now &&
         work < kRuleWorkPerTick;
       ++done) {
    work += deliver_signal(world, agenda.signals[done]);
  }
  agenda.signals.erase(agenda.signals.begin(),
                       agenda.signals.begin() + static_cast<std::ptrdiff_t>(done));
}

void find_body(WorldState& world, Slot slot, Slot corpse) {
  constexpr std::size_t kBodiesRemembered = 64;
  const EntityId id = world.bodies[corpse].id;
  if (!cares_about(world, slot, RuleTrigger::body) || !world.kind_of(slot).senses ||
      world.bodies[slot].life != Life::alive)
    return;
  if (world.traits[slot] && std::ranges::count(world.traits[slot]->bodies_found, id) > 0) return;
  std::uint32_t rays = 0;
  if (Eyes(world, slot, Neighbourhoods::fresh(), rays).visibility_of(corpse) != Visibility::seen)
    return;
  std::vector<EntityId>& found = edit_traits(world, slot).bodies_found;
  if (found.size() == kBodiesRemembered) found.erase(found.begin());
  found.push_back(id);
  raise_trigger(world, slot, RuleTrigger::body, world.handle_of(corpse));
  raise_suspicion(world, slot, world.position_of(corpse), {});
}

// Corpses are few and watchers may be asleep, so each corpse looks for those who can see it.
void find_bodies(WorldState& world) {
  constexpr std::size_t kMostLookedAt = 20'000;
  if (world.body_range == 0 || world.now % world.ticks(0.2F) != 0) return;
  std::size_t looked_at = 0;
  std::vector<Slot> finders;
  auto entry = world.corpses.lower_bound({world.agenda.next_corpse, 0});
  for (; entry != world.corpses.end() &&
         (looked_at < kMostLookedAt || entry->first == world.agenda.next_corpse);
       ++entry) {
    const Slot corpse = entry->second;
    if (looked_at >= 2 * kMostLookedAt) continue;
    finders.clear();
    world.grid.for_each_near(world.position_of(corpse), world.body_range,
                             mobs_of(friends_of(world, world.bodies[corpse].faction)),
                             [&](Slot slot) { finders.push_back(slot); });
    std::ranges::sort(finders);
    for (const Slot slot : finders) find_body(world, slot, corpse);
    looked_at += 1 + finders.size();
  }
  world.agenda.next_corpse = entry != world.corpses.end() ? entry->first : 0;
}

void tell_of_counters(WorldState& world) {
  if (!world.agenda.has_counted) return;
  for (const Slot slot : world.rule_listeners) {
    if (world.kind_of(slot).watches_counters) request_think(world, slot);
  }
}

}  // namespace

void run_rules(WorldState& world) {
  Agenda& agenda = world.agenda;
  if (world.now == 0) tell_holder(world, Author::world, agenda.world, RuleTrigger::spawn, {});
  deliver_signals(world);
  watch_regions(world);
  find_bodies(world);
  tell_of_counters(world);
  poll_holders(world);
  agenda.has_counted = false;

  const std::uint64_t area_work_before = world.area_work;
  const auto has_budget = [&](std::size_t work) {
    return work + (world.area_work - area_work_before) / kAreaWorkInAUnit < kRuleWorkPerTick;
  };
  // The two kinds of work take turns, so that neither starves the other.
  for (std::size_t work = 0; has_budget(work);) {
    const bool has_happening = !agenda.happenings.empty();
    if (has_happening) {
      const Happening happening = agenda.happenings.front();
      agenda.happenings.pop_front();
      answer(world, happening);
      ++work;
    }
    const bool is_sequence_due =
        !agenda.sequences.empty() && agenda.sequences.front().due <= world.now;
    if (is_sequence_due) work += run_sequence(world, take_first_sequence(agenda));
    if (has_happening || is_sequence_due) continue;
    if (world.deaths.dying.empty()) break;
    finish_deaths(world);
  }
  // Sequences that were cancelled would otherwise stay until they are due.
  if (world.now % world.ticks(5) == 0) drop_cancelled_sequences(world);
}

}  // namespace mobmind
