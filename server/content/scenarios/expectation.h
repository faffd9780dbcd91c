#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "content/toml/origin.h"
#include "sim/api/events.h"

namespace mobmind {

// The name under which an [[expect]] counts the script's commands that were refused.
inline constexpr std::string_view kRefusedEvent = "refused";

struct RefusalPattern {
  std::string command;
  std::optional<Refusal> reason;
};

struct EventPattern {
  EventBody body;
  // One bit for each field of the body that must match.
  std::uint32_t given = 0;
};

// Counts events, or refusals.
struct CountCheck {
  std::variant<EventPattern, RefusalPattern> pattern;
  std::optional<std::uint32_t> count;
  std::optional<std::uint32_t> at_least;
  std::optional<std::uint32_t> at_most;
};

// What must hold for one mob or player. What is unset may be anything.
struct StateCheck {
  std::optional<MobState> state;
  std::optional<EntityId> target;
  std::optional<float> health;
  std::optional<float> health_below;
  std::optional<float> health_above;
  std::optional<std::variant<Vec3, EntityId>> near;
  std::optional<float> beyond;
  std::optional<float> yaw;
  std::optional<bool> detected;
  std::optional<bool> aggression;
  std::optional<bool> action_delay;
  std::optional<Rate> rate;
  std::optional<Tactic> tactic;
  std::optional<std::vector<EntityId>> visible;
  std::optional<std::vector<EntityId>> nearby_enemies;
  std::string why;
};

// One [[expect]].
struct Expectation {
  Origin origin;
  // Its keys on one line, for reports.
  std::string text;
  // Both included.
  Tick first = 0;
  Tick last = 0;
  // Each is 0 unless given. An event's own `player` field is part of the pattern instead.
  EntityId mob = kNoEntity;
  EntityId player = kNoEntity;
  std::optional<float> within;
  std::variant<CountCheck, StateCheck> check;
};

}  // namespace mobmind
