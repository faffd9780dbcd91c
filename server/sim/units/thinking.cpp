// What a mob perceives and shows.

#include "sim/animation/animation.cpp"
#include "sim/schedule.cpp"
#include "sim/senses/contacts.cpp"
#include "sim/senses/eyes.cpp"
#include "sim/senses/neighbourhood.cpp"
#include "sim/senses/targeting.cpp"
#include "sim/senses/trigger.cpp"
#include "sim/signals.cpp"
#include "sim/sound/sound.cpp"
#include "sim/think.cpp"
