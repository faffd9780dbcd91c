#include "sim/entities/agenda.h"

#include "sim/entities/state.h"

namespace mobmind {

namespace {

bool is_due_later(const Sequence& a, const Sequence& b) {
  return std::pair(a.due, a.number) > std::pair(b.due, b.number);
}

}  // namespace

bool cares_about(const WorldState& world, Slot slot, RuleTrigger on) {
  constexpr std::uint32_t kOfFights =
      bit_of(RuleTrigger::engage) | bit_of(RuleTrigger::reset) | bit_of(RuleTrigger::death);
  if (world.bodies[slot].is_player) return false;
  return (world.kind_of(slot).triggers & bit_of(on)) != 0 ||
         ((kOfFights & bit_of(on)) != 0 && world.traits[slot]);
}

void raise_trigger(WorldState& world, Slot slot, RuleTrigger on, Handle cause) {
  if (cares_about(world, slot, on) && world.agenda.happenings.size() < limits::kEntities) {
    world.agenda.happenings.push_back({world.handle_of(slot), on, cause});
  }
}

void add_sequence(WorldState& world, Sequence sequence) {
  Agenda& agenda = world.agenda;
  if (sequence.number == 0) {
    if (!sequence.actions || agenda.sequences.size() >= limits::kSequences) return;
    sequence.number = ++agenda.last_sequence;
    // Its traits will record when its fight or its life ends.
    if (sequence.ends_with_life && world.find(sequence.self) != nullptr)
      edit_traits(world, sequence.self.slot);
  }
  agenda.sequences.push_back(std::move(sequence));
  std::ranges::push_heap(agenda.sequences, is_due_later);
}

Sequence take_first_sequence(Agenda& agenda) {
  std::ranges::pop_heap(agenda.sequences, is_due_later);
  Sequence first = std::move(agenda.sequences.back());
  agenda.sequences.pop_back();
  return first;
}

bool is_cancelled(const WorldState& world, const Sequence& sequence) {
  if (sequence.author == Author::group) {
    const RuleHolder* group = world.find_group(sequence.owner.text());
    return group == nullptr || (sequence.ends_with_fight && sequence.number <= group->fight_ended);
  }
  if (!sequence.ends_with_life) return false;
  if (world.find(sequence.self) == nullptr) return true;
  const Traits& traits = *world.traits[sequence.self.slot];
  return sequence.number <= traits.life_ended ||
         (sequence.ends_with_fight && sequence.number <= traits.fight_ended);
}

void drop_cancelled_sequences(WorldState& world) {
  std::vector<Sequence>& sequences = world.agenda.sequences;
  std::erase_if(sequences, [&](const Sequence& sequence) { return is_cancelled(world, sequence); });
  std::ranges::make_heap(sequences, is_due_later);
}

}  // namespace mobmind
