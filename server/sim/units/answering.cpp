// Commands and queries.

#include "sim/commands/apply.cpp"
#include "sim/commands/check_values.cpp"
#include "sim/commands/combat_commands.cpp"
#include "sim/commands/entity_commands.cpp"
#include "sim/commands/mob_commands.cpp"
#include "sim/commands/scenery_commands.cpp"
#include "sim/explain.cpp"
#include "sim/queries.cpp"
#include "sim/reload.cpp"
