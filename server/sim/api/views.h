#pragma once

// Answers to questions about a world, as of the last tick that it stepped.

#include <optional>
#include <string>
#include <vector>

#include "sim/api/events.h"

namespace mobmind {

// All that clients know of a mob or a player.
struct EntityState {
  EntityId id = kNoEntity;
  Slot slot = kNoSlot;
  bool is_player = false;
  Name archetype;
  Name faction;
  MobType type = MobType::enemy;
  Vec3 at{0};
  float yaw = 0;
  // A player is idle or dead.
  MobState state = MobState::idle;
  EntityId target = kNoEntity;
  float health = 0;
  float max_health = 0;
  bool detected = false;
  bool aggression = false;
  bool action_delay = false;
  bool untargetable = false;
  float sight_radius = 0;
  float sight_angle = 0;
  float turn_rate = 0;
  float radius = 0;
  Rate rate = Rate::far;
  Name clip;
  Stance stance = Stance::standing;
  std::vector<Name> effects;
  // The move target in force and its tick. No points while it stands.
  event::MoveTarget motion;
  Tick motion_start = 0;
};

struct SightView {
  float radius = 0;
  float angle = 0;
  EntityId target = kNoEntity;
  // Nearest first. The mob "has targets" when this is not empty.
  std::vector<EntityId> visible;
  EntityId nearest = kNoEntity;
  MOBMIND_FIELDS(radius, angle, target, visible, nearest)
};

struct PathView {
  PathStatus status = PathStatus::none;
  float length = 0;
  // From the start to the end.
  std::vector<Vec3> points;
  MOBMIND_FIELDS(status, length, points)
};

struct ThreatView {
  EntityId id = kNoEntity;
  float threat = 0;
  // Heard, felt or called against within the mob's memory.
  bool known = false;
  MOBMIND_FIELDS(id, threat, known)
};

struct CandidateView {
  EntityId id = kNoEntity;
  // Why it is, or is not, the target: "blocked by door 7".
  std::string why;
  MOBMIND_FIELDS(id, why)
};

struct Explanation {
  MobState state = MobState::idle;
  std::string why_state;
  Rate rate = Rate::far;
  std::string why_rate;
  Tactic tactic = Tactic::simple;
  std::string why_tactic;
  EntityId target = kNoEntity;
  // Greatest first.
  std::vector<ThreatView> threats;
  // The one that was asked about, or else the nearest few.
  std::vector<CandidateView> candidates;
  MOBMIND_FIELDS(state, why_state, rate, why_rate, tactic, why_tactic, target, threats, candidates)
};

}  // namespace mobmind
