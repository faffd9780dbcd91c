#include "sim/cues/sound.h"

#include "sim/entities/mob.h"

namespace mobmind {

namespace {

bool could_be_heard(const Mob& mob) {
  return (mob.world.heard_factions & faction_bit(mob.body.faction)) != 0;
}

Tick ticks_since_footstep(const Mob& mob) {
  return (mob.now + mob.slot) % footstep_ticks(mob.world);
}

}  // namespace

void cry_out(Mob& mob) {
  static const Name cry("attack");
  const float loudness = mob.rules().sound.attack;
  if (loudness == 0) return;
  mob.emit(event::Sound{cry, mob.at, loudness});
  if (could_be_heard(mob)) mob.out.noises.push_back({mob.at, loudness, mob.handle()});
}

Tick footstep_ticks(const WorldState& world) { return world.ticks(0.4F); }

float footstep_loudness(float usual, float speed) { return usual * std::min(speed / 3.5F, 2.F); }

Tick next_footstep(const Mob& mob) {
  if (!could_be_heard(mob) || mob.rules().sound.footsteps == 0) return kNever;
  return mob.now + footstep_ticks(mob.world) - ticks_since_footstep(mob);
}

void make_footstep(Mob& mob) {
  if (!could_be_heard(mob) || ticks_since_footstep(mob) != 0) return;
  const float loudness = footstep_loudness(mob.rules().sound.footsteps, mob.movement().speed);
  mob.out.noises.push_back({mob.at, loudness, mob.handle()});
}

}  // namespace mobmind
