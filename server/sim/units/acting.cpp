// What a mob decides and does.

#include "sim/attack/attack.cpp"
#include "sim/behaviour/behaviour.cpp"
#include "sim/behaviour/errand.cpp"
#include "sim/behaviour/escape.cpp"
#include "sim/behaviour/routine.cpp"
#include "sim/behaviour/tactics.cpp"
#include "sim/movement/avoidance.cpp"
#include "sim/movement/places.cpp"
#include "sim/movement/steering.cpp"
#include "sim/movement/trajectory.cpp"
