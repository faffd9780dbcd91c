#include <fmt/format.h>

#include "sim/api/actions.h"
#include "sim/entities/chance.h"
#include "sim/entities/mob.h"
#include "sim/reactions/reactions.h"

namespace mobmind {

namespace {

// The states stand in the order of the rules, until a mode or a reload brings another list.
RuleState& state_for(std::vector<RuleState>& states, std::span<const Rule> rules,
                     std::size_t index) {
  const Name name = rules[index].name;
  if (index < states.size() && states[index].rule == name) return states[index];
  auto found = std::ranges::find(states, name, &RuleState::rule);
  if (found == states.end()) found = states.insert(found, RuleState{name});
  if (index >= states.size()) return *found;
  std::swap(*found, states[index]);
  return states[index];
}

Random next_random(const Rulebook& book, RuleState& state) {
  const WorldState& world = book.view.world;
  const std::uint64_t owner =
      book.author == Author::mob ? world.bodies[book.view.self].id : hash_of(book.owner);
  return Random(world.seed, owner, world.now, Purpose::rule, hash_of(state.rule), state.tries++);
}

void fire(const Rulebook& book, const Rule& rule, RuleState& state) {
  const Viewpoint& view = book.view;
  const WorldState& world = view.world;
  if (state.is_spent || world.now < state.ready) return;
  Random random = next_random(book, state);
  if (!random.chance(rule.chance)) return;
  state.is_spent = rule.once;
  state.ready = world.now + world.ticks(rule.cooldown.pick(random));
  state.last_fired = world.now;
  state.refused_action = 0;
  const Tick delay = rule.after && !rule.every ? world.ticks(rule.after->pick(random)) : 0;
  const bool lives = book.author == Author::mob && world.bodies[view.self].life == Life::alive;
  book.started.push_back(
      {.due = world.now + delay,
       .actions = rule.then,
       .author = book.author,
       .name = rule.name,
       .owner = book.owner,
       .self = book.author == Author::mob ? world.handle_of(view.self) : Handle(),
       .cause = view.cause,
       .ends_with_fight = book.in_fight && (lives || book.author == Author::group),
       .ends_with_life = lives});
}

void start_timer(const Rulebook& book, const Rule& rule, RuleState& state) {
  Random random = next_random(book, state);
  const WorldState& world = book.view.world;
  state.next_beat = world.now + static_cast<double>(rule.after.value_or(*rule.every).pick(random)) *
                                    world.tick_rate;
}

// A mob's timer runs in a fight, or in the state that its condition names. Any other always runs.
bool timer_runs(const Rulebook& book, const Rule& rule, const RuleState& state) {
  if (rule.on) return state.next_beat >= 0;
  if (book.author != Author::mob) return true;
  if (rule.when && rule.when->state)
    return book.view.world.behaviours[book.view.self].state == *rule.when->state;
  return book.in_fight;
}

Tick run_timer(const Rulebook& book, const Rule& rule, RuleState& state) {
  const WorldState& world = book.view.world;
  if (state.is_spent || !timer_runs(book, rule, state)) {
    state.next_beat = -1;
    return kNever;
  }
  if (state.next_beat < 0) start_timer(book, rule, state);
  if (world.now >= state.next_beat - 1e-3) {
    Random random = next_random(book, state);
    const double from = std::max(state.next_beat, world.now - 1.0);
    state.next_beat = from + static_cast<double>(rule.every->pick(random)) * world.tick_rate;
    if (holds(book.view, rule.when)) fire(book, rule, state);
  }
  return std::max(round_up(state.next_beat - 1e-3), world.now + 1);
}

Tick next_change_of(const WorldState& world, const HourRange& hours) {
  if (world.clock.day_length == 0) return kNever;
  const auto until = [&](float hour) { return std::fmod(hour - world.hour() + 24, 24.0); };
  const double days = std::min(until(hours.from), until(hours.to)) / 24;
  return world.now +
         std::max<Tick>(1, static_cast<Tick>(days * world.clock.day_length * world.tick_rate));
}

// Nothing tells a mob of these as they change, so it has to keep looking.
bool needs_polling(const Rulebook& book, const Condition& when) {
  if (book.author != Author::mob) return true;
  const WorldState& world = book.view.world;
  const std::unique_ptr<Extras>& extras = world.behaviours[book.view.self].extras;
  const bool has_company =
      (extras && extras->leader != kNoEntity) || world.owner_of(book.view.self) != kNoEntity;
  return has_company || when.packmates_at_least || when.packmates_at_most ||
         when.players_at_least || when.players_at_most;
}

Tick run_watch(const Rulebook& book, const Rule& rule, RuleState& state) {
  const WorldState& world = book.view.world;
  if (state.is_spent) return kNever;
  const bool is_holding = holds(book.view, rule.when);
  // A condition that comes to hold during the cooldown fires as that ends.
  if (is_holding && !state.was_holding && world.now < state.ready) return state.ready;
  if (!std::exchange(state.was_holding, is_holding) && is_holding) fire(book, rule, state);
  if (!rule.when) return kNever;
  const Tick next = needs_polling(book, *rule.when) ? world.now + world.ticks(0.25F) : kNever;
  return rule.when->hours ? std::min(next, next_change_of(world, *rule.when->hours)) : next;
}

}  // namespace

void answer_trigger(const Rulebook& book, RuleTrigger on, Name signal) {
  for (std::size_t index = 0; index < book.rules.size(); ++index) {
    const Rule& rule = book.rules[index];
    RuleState& state = state_for(book.states, book.rules, index);
    // A phase whose condition has held since the last fight begins again with this one.
    if (on == RuleTrigger::engage && rule.is_watch() && rule.once) state.was_holding = false;
    if (rule.on != on || rule.signal != signal) continue;
    const Body* cause = book.view.world.find(book.view.cause);
    if (book.author == Author::region && signal.empty() && cause != nullptr &&
        (rule.by & faction_bit(cause->faction)) == 0)
      continue;
    if (rule.every) {
      if (state.next_beat < 0) start_timer(book, rule, state);
    } else if (holds(book.view, rule.when)) {
      fire(book, rule, state);
    }
  }
}

Tick poll_rules(const Rulebook& book) {
  Tick next = kNever;
  for (std::size_t index = 0; index < book.rules.size(); ++index) {
    const Rule& rule = book.rules[index];
    RuleState& state = state_for(book.states, book.rules, index);
    if (rule.every) next = std::min(next, run_timer(book, rule, state));
    if (rule.is_watch()) next = std::min(next, run_watch(book, rule, state));
  }
  return next;
}

void rearm_rules(std::span<const Rule> rules, std::vector<RuleState>& states) {
  for (RuleState& state : states) state.is_spent = false;
  for (std::size_t index = 0; index < rules.size(); ++index) {
    const Rule& rule = rules[index];
    RuleState& state = state_for(states, rules, index);
    if (rule.on && rule.every && rule.on != RuleTrigger::spawn) state.next_beat = -1;
    if (!rule.is_watch() || !rule.when) continue;
    // A mob goes home hurt, and must not begin its phases on the way.
    if (rule.when->is_about_health()) {
      state.was_holding = true;
    } else if (rule.then && rule.then->has<command::SetMode>()) {
      state.was_holding = false;
    }
  }
}

Rulebook rulebook_of(Mob& mob, Handle cause) {
  return {mob.rules().rules,
          mob.rule_states().edit(),
          {mob.world, mob.slot, cause},
          Author::mob,
          {},
          mob.behaviour().fight_began != kNever,
          mob.out.sequences};
}

void poll_rules(Mob& mob) { mob.wake_at(poll_rules(rulebook_of(mob))); }

std::string why_not_fired(const Viewpoint& view, const Rule& rule, const RuleState* state) {
  const WorldState& world = view.world;
  for (const Sequence& sequence : world.agenda.sequences) {
    if (sequence.author == Author::mob && sequence.name == rule.name && view.group == nullptr &&
        sequence.self.slot == view.self && !is_cancelled(world, sequence))
      return fmt::format("it has fired, and goes on in {:.1f} s",
                         world.seconds_until(sequence.due));
  }
  if (state != nullptr && state->is_spent) return "it has fired, and `once` holds it back";
  const std::string_view key = rule.when ? failing_key(view, *rule.when) : "";
  std::string unmet = key.empty() ? "" : fmt::format("`{}` does not hold", key);
  if (state != nullptr && world.now < state->ready) {
    return fmt::format("its `cooldown` ends in {:.1f} s{}{}", world.seconds_until(state->ready),
                       key.empty() ? "" : ", and ", unmet);
  }
  if (!key.empty()) return unmet;
  if (rule.every && state != nullptr && state->next_beat >= 0)
    return fmt::format("its timer runs out in {:.1f} s", world.seconds_until(state->next_beat));
  if (rule.on == RuleTrigger::signal)
    return fmt::format("it waits for the signal `{}`", rule.signal.text());
  if (rule.on) return fmt::format("it waits for `{}`", name_of(*rule.on));
  return rule.every ? "its timer runs only in a fight"
                    : "its condition holds, and must lapse before it fires again";
}

}  // namespace mobmind
