#include "sim/cues/dialogue.h"

#include <algorithm>

#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// A pack keeps quiet for this long, within this distance of a member that speaks.
constexpr float kSpeechSeconds = 2;
constexpr float kEarshot = 30;

bool is_paused(const WorldState& world, Slot slot, DialogueTrigger on) {
  return std::ranges::any_of(world.speech_pauses[slot].view(), [&](const SpeechPause& pause) {
    return pause.on == on && pause.until > world.now;
  });
}

bool pack_is_speaking(const WorldState& world, Name pack, Vec3 at) {
  return std::ranges::any_of(world.speeches, [&](const Speech& speech) {
    return speech.pack == pack && within(speech.at, at, kEarshot);
  });
}

}  // namespace

void speak(Mob& mob, DialogueTrigger on, EntityId about) {
  const std::vector<DialogueLine>& lines = mob.rules().dialogue;
  if (std::ranges::find(lines, on, &DialogueLine::on) != lines.end() &&
      !is_paused(mob.world, mob.slot, on)) {
    mob.out.speech_requests.push_back({mob.slot, on, about});
  }
}

void say(WorldState& world, const SpeechRequest& request,
         const std::function<bool(const DialogueLine&)>& applies) {
  const ResolvedArchetype& kind = world.kind_of(request.mob);
  const Vec3 at = world.position_of(request.mob);
  while (!world.speeches.empty() && world.speeches.front().until <= world.now) {
    world.speeches.erase(world.speeches.begin());
  }
  // It always answers someone who speaks to it.
  if (request.on != DialogueTrigger::spoken_to && pack_is_speaking(world, kind.pack, at)) return;

  Random random(world.seed, world.bodies[request.mob].id, world.now, Purpose::dialogue);
  const DialogueLine* line =
      pick_by_weight(random, kind.rules->dialogue, [&](const DialogueLine& each) {
        return each.on == request.on && applies(each) ? each.weight : 0;
      });
  if (line == nullptr) return;
  std::vector<SpeechPause>& pauses = world.speech_pauses[request.mob].edit();
  std::erase_if(pauses, [&](const SpeechPause& pause) { return pause.on == request.on; });
  pauses.push_back({request.on, world.now + world.ticks(line->cooldown)});
  world.speeches.push_back({kind.pack, at, world.now + world.ticks(kSpeechSeconds)});
  world.emit(request.mob, event::Say{std::string(line->text.text()), request.on, request.about});
}

}  // namespace mobmind
