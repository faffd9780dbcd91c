#pragma once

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

// A line that is still being spoken.
struct Speech {
  Name pack;
  Vec3 at{0};
  Tick until = 0;
};
MOBMIND_SAVED(Speech, pack, at, until)

// Asks to say a line. Whether the pack lets it is settled in slot order, by `say`.
void speak(Mob& mob, DialogueTrigger on, EntityId about);
void say(WorldState& world, const SpeechRequest& request);

}  // namespace mobmind
