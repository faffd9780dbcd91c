#pragma once

// Mobs speak lines on triggers, and a pack does not speak over itself.

#include <functional>
#include <vector>

#include "core/sparse_list.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

struct SpeechPause {
  DialogueTrigger on = DialogueTrigger::noticed;
  Tick until = 0;
};
MOBMIND_SAVED(SpeechPause, on, until)
using SpeechPauses = SparseList<SpeechPause>;

struct SpeechRequest {
  Slot mob = kNoSlot;
  DialogueTrigger on = DialogueTrigger::noticed;
  EntityId about = kNoEntity;
};

// A speech is a line that is still being spoken.
struct Speech {
  Name pack;
  Vec3 at{0};
  Tick until = 0;
};
MOBMIND_SAVED(Speech, pack, at, until)

// The mob asks to say a line. `say` settles in slot order whether its pack lets it.
void speak(Mob& mob, DialogueTrigger on, EntityId about);
void say(WorldState& world, const SpeechRequest& request,
         const std::function<bool(const DialogueLine&)>& applies);

}  // namespace mobmind
