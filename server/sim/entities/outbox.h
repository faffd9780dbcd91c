#pragma once

#include <array>
#include <utility>
#include <vector>

#include "sim/api/frame.h"
#include "sim/combat/skills.h"
#include "sim/cues/dialogue.h"
#include "sim/entities/agenda.h"
#include "sim/movement/attack_slots.h"
#include "sim/movement/movement.h"
#include "sim/senses/senses.h"

namespace mobmind {

// Everything that the mobs of one chunk want to change beyond their own blocks. It takes effect
// after the pass, so no mob sees what another did in the same pass.
struct alignas(64) Outbox {
  std::vector<Event> events;
  std::vector<std::pair<Slot, Body>> bodies;
  std::vector<Slot> crossers;
  std::vector<Slot> sleepers;
  std::vector<Slot> retargeted;
  std::vector<Slot> healed_at_home;
  std::vector<PlaceClaim> place_claims;
  std::vector<PathRequest> path_requests;
  std::vector<Strike> strikes;
  std::vector<Call> calls;
  std::vector<Slot> pulls_given_up;
  std::vector<std::pair<Slot, Handle>> touches;
  std::vector<WayAsked> ways_asked;
  std::vector<std::uint64_t> doors_opened;
  std::vector<NoiseMade> noises;
  std::vector<SpeechRequest> speech_requests;
  std::vector<std::pair<Slot, const Effect*>> effects_taken;
  std::vector<std::pair<Slot, MobState>> states;
  std::vector<Slot> turn_claims;
  std::vector<Slot> search_claims;
  std::vector<Happening> happenings;
  std::vector<Sequence> sequences;
  std::array<std::int32_t, kValueNames<Rate>.size()> rate_changes{};
  std::uint32_t thinks = 0;
  std::uint32_t looks = 0;
  std::uint32_t rays = 0;
};

}  // namespace mobmind
