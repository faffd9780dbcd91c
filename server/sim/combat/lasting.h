#pragma once

// Projectiles and zones are strikes that last beyond their windup. Clients hear of each as it
// starts and as it ends, and draw the rest by themselves.

#include "sim/combat/strikes.h"

namespace mobmind {

// Strikes, projectiles and zones may each look at this many entities in a tick, and the rest wait.
inline constexpr std::uint64_t kAreaWorkPerTick = 400'000;

struct Projectile {
  Strike strike;
  Vec3 from{0};
  Vec3 to{0};
  Tick start = 0;
  // It was here at this tick.
  Vec3 at{0};
  Tick moved = 0;
  // One that follows its target falls at this tick.
  Tick expires = kNever;
};
MOBMIND_SAVED(Projectile, strike, from, to, start, at, moved, expires)

struct Zone {
  Strike strike;
  // Clients were last told that it is here.
  Vec3 at{0};
  // It moves with this entity, and strikes it too if `strikes_bearer`.
  Handle bearer;
  EntityId bearer_id = kNoEntity;
  bool strikes_bearer = false;
  Tick start = 0;
  Tick ends = 0;
  std::uint32_t pulses = 0;
};
MOBMIND_SAVED(Zone, strike, at, bearer, bearer_id, strikes_bearer, start, ends, pulses)

// projectiles.cpp

// This returns false if the world holds as many as it may.
bool launch(WorldState& world, const Strike& strike);
void fly_projectiles(WorldState& world);
event::Projectile announcement_of(const Projectile& projectile);

// zones.cpp

void open_zone(WorldState& world, const Strike& strike, Vec3 at, Slot victim);
void pulse_zones(WorldState& world);
event::Zone announcement_of(const Zone& zone, bool present);

}  // namespace mobmind
