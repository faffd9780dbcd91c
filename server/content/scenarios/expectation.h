#pragma once

// These types hold the [[expect]] tables of a world file, which `mobmind test` checks.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/origin.h"
#include "sim/api/events.h"

namespace mobmind {

// An [[expect]] counts the script's commands that were refused under this name.
inline constexpr std::string_view kRefusedEvent = "refused";

struct RefusalPattern {
  std::string command;
  std::optional<Refusal> reason;
};

struct EventPattern {
  EventBody body;
  // Each field of the body that must match has a bit here.
  std::uint32_t given = 0;
};

// A CountCheck counts events, or refusals.
struct CountCheck {
  std::variant<EventPattern, RefusalPattern> pattern;
  std::optional<std::uint32_t> count;
  std::optional<std::uint32_t> at_least;
  std::optional<std::uint32_t> at_most;
};

// A StateCheck says what must hold for one mob or player. What is unset may be anything.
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
  std::optional<std::string> mode;
  std::optional<std::vector<EntityId>> visible;
  std::optional<std::vector<EntityId>> nearby_enemies;
  std::string why;
};

// An Expectation is one [[expect]] table.
struct Expectation {
  Origin origin;
  // Reports show this line, which lists the table's keys.
  std::string text;
  // The first and the last tick are both included.
  Tick first = 0;
  Tick last = 0;
  // Each is 0 unless given. An event's own `player` field is part of the pattern instead.
  EntityId mob = kNoEntity;
  EntityId player = kNoEntity;
  std::optional<float> within;
  std::variant<CountCheck, StateCheck> check;
};

}  // namespace mobmind
