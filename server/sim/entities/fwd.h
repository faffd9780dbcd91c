#pragma once

namespace mobmind {

// Functions that take a Mob may run in parallel. Those that take a mutable WorldState may not.
class Mob;
struct ResolvedArchetype;
struct WorldState;

}  // namespace mobmind
