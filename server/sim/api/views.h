#pragma once

// These are the answers to questions about a world, as of the last tick that it stepped.

#include <optional>
#include <string>
#include <vector>

#include "sim/api/entity_state.h"
#include "sim/api/frame.h"

namespace mobmind {

// It holds all that a client which had seen every event would hold.
struct FullState {
  std::vector<EntityState> entities;
  // The frame is of the last tick. It has an event for each fixture and a crossing for each entity.
  Frame frame;
};

struct SightView {
  float radius = 0;
  float angle = 0;
  EntityId target = kNoEntity;
  // They stand nearest first. The mob "has targets" when this is not empty.
  std::vector<EntityId> visible;
  EntityId nearest = kNoEntity;
  MOBMIND_FIELDS(radius, angle, target, visible, nearest)
};

struct PathView {
  PathStatus status = PathStatus::none;
  float length = 0;
  // They lead from the start to the end.
  std::vector<Vec3> points;
  MOBMIND_FIELDS(status, length, points)
};

struct ThreatView {
  EntityId id = kNoEntity;
  float threat = 0;
  // The entity was heard, felt or called against within the mob's memory.
  bool known = false;
  MOBMIND_FIELDS(id, threat, known)
};

struct CandidateView {
  EntityId id = kNoEntity;
  // This says why it is, or is not, the target: "blocked by door 7".
  std::string why;
  MOBMIND_FIELDS(id, why)
};

struct NamedReason {
  std::string name;
  std::string why;
  MOBMIND_FIELDS(name, why)
};

struct Explanation {
  MobState state = MobState::idle;
  std::string why_state;
  Rate rate = Rate::far;
  std::string why_rate;
  Tactic tactic = Tactic::simple;
  std::string why_tactic;
  EntityId target = kNoEntity;
  // They stand greatest first.
  std::vector<ThreatView> threats;
  // This is the one that was asked about, or else the nearest few.
  std::vector<CandidateView> candidates;
  std::string mode;
  // Each of these says what stops a rule or a skill, or that nothing does.
  std::vector<NamedReason> rules;
  std::vector<NamedReason> skills;
  // The latest comes first.
  std::vector<NamedReason> fired;
  std::vector<NamedReason> timers;
  MOBMIND_FIELDS(state, why_state, rate, why_rate, tactic, why_tactic, target, threats, candidates,
                 mode, rules, skills, fired, timers)
};

}  // namespace mobmind
