// The checks of a command that need no world. A field's name means the same in every command, and
// so has one range.

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "core/limits.h"
#include "core/text.h"
#include "sim/api/commands.h"

namespace mobmind {

namespace {

struct Range {
  float least;
  float most;
};

constexpr Range range_of(std::string_view field) {
  if (field == "yaw") return {-1e6F, 1e6F};
  if (field == "at" || field == "to" || field == "direction" || field == "min" || field == "max")
    return {-limits::kCoordinate, limits::kCoordinate};
  if (field == "velocity") return {-limits::kSpeed, limits::kSpeed};
  if (field == "speed") return {0.01F, limits::kSpeed};
  if (field == "cost") return {limits::kLeastCost, limits::kMostCost};
  if (field == "add") return {-limits::kAmount, limits::kAmount};
  if (field == "multiply" || field == "weight") return {0, limits::kAmount};
  if (field == "away_from_players") return {0, limits::kRange};
  if (field == "respawn" || field == "grace") return {0, limits::kSeconds};
  if (field == "light" || field == "ambient") return {-1, 1};
  if (field == "intensity") return {0, 100};
  if (field == "loudness") return {0, limits::kLoudness};
  if (field == "radius" || field == "view_radius" || field == "distance")
    return {0, limits::kRange};
  if (field == "duration" || field == "interval" || field == "wait") return {0, limits::kSeconds};
  if (field == "max_health") return {1e-3F, limits::kAmount};
  if (field == "amount" || field == "health" || field == "armour") return {0, limits::kAmount};
  // This is reached while compiling, so a new number without a range stops the build.
  throw std::logic_error("this field has no range");
}

template <class T>
constexpr bool kNeedsRange = std::is_same_v<T, float> || std::is_same_v<T, Vec3>;
template <class T>
constexpr bool kNeedsRange<std::optional<T>> = kNeedsRange<T>;

template <class... Fields>
constexpr std::array<bool, sizeof...(Fields)> which_need_ranges(const std::tuple<Fields&...>*) {
  return {kNeedsRange<Fields>...};
}

template <HasFields T>
constexpr auto kRanges = [] {
  std::array<Range, kFieldNames<T>.size()> ranges{};
  const auto needed = which_need_ranges(static_cast<decltype(T().fields())*>(nullptr));
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if (needed[i]) ranges[i] = range_of(kFieldNames<T>[i]);
  }
  return ranges;
}();

struct Fault {
  // The rest of the field's path and the cause, as in "[2].at: must be ...". It is empty if all is
  // well.
  std::string text;
  // The outermost field on that path.
  std::string_view field;

  explicit operator bool() const { return !text.empty(); }
};

Fault fault_in(std::string_view field, std::string_view cause) {
  return {fmt::format(".{}: {}", field, cause), field};
}

template <HasFields T>
Fault check(const Range& range, const T& object);

Fault check(const Range& range, float value) {
  if (value >= range.least && value <= range.most) return {};
  return {fmt::format(": must be from {:g} to {:g}, not {:g}", range.least, range.most, value)};
}

Fault check(const Range& range, Vec3 value) {
  for (int axis = 0; axis < 3; ++axis) {
    if (Fault fault = check(range, value[axis])) return fault;
  }
  return {};
}

Fault check(const Range&, const std::string& text) {
  if (text.size() > limits::kNameBytes)
    return {fmt::format(": must be at most {} bytes", limits::kNameBytes)};
  return is_valid_utf8(text) ? Fault() : Fault{": is not valid UTF-8"};
}

Fault check(const Range&, const Multipliers& multiply) {
  Fault first;
  for_each_field(multiply, [&](std::string_view name, float factor) {
    const Fault fault =
        check({name == "health" ? 1 / limits::kMultiplier : 0, limits::kMultiplier}, factor);
    if (!first && fault) first = {fmt::format(".{}{}", name, fault.text), name};
  });
  return first;
}

template <std::integral T>
Fault check(const Range&, T) {
  return {};
}

template <NamedEnum T>
Fault check(const Range&, T value) {
  const auto index = static_cast<std::size_t>(value);
  return index < kValueNames<T>.size() ? Fault() : Fault{fmt::format(": has no value {}", index)};
}

// A recording stores a command's fields, and `then` is none of them.
Fault check(const Range& range, const RouteStop& stop) {
  if (stop.then)
    return {": only a route of [[mobs]] or [[spawners]] can have `then`; start a spawner instead"};
  return check<RouteStop>(range, stop);
}

template <class T>
Fault check(const Range& range, const std::optional<T>& value) {
  return value ? check(range, *value) : Fault();
}

template <class T>
Fault check(const Range& range, const std::vector<T>& items) {
  const std::size_t most = std::is_same_v<T, RouteStop>           ? limits::kRouteStops
                           : std::is_same_v<T, WeightedArchetype> ? limits::kWeights
                           : std::is_same_v<T, EntityId>          ? limits::kVisibleTo
                                                                  : limits::kBatch;
  if (items.size() > most) return {fmt::format(": must have at most {} entries", most)};
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (const Fault fault = check(range, items[index]))
      return {fmt::format("[{}]{}", index, fault.text)};
  }
  return {};
}

Fault check_new_id(EntityId id) {
  return is_server_id(id) ? fault_in("id", "ids from 2^52 to 2^53 - 1 belong to the server")
                          : Fault();
}

Fault check_alive(const std::optional<float>& health) {
  return health == 0 ? fault_in("health", "must be above 0") : Fault();
}

Fault check_box(const std::optional<Vec3>& min, const std::optional<Vec3>& max, float longest) {
  if (!min && !max) return {};
  if (!min || !max)
    return fault_in(min ? "max" : "min", "is missing: give both corners or neither");
  if (min->x >= max->x || min->y >= max->y || min->z >= max->z)
    return fault_in("max", "must be above `min` on every axis");
  if (longest_side_of({*min, *max}) <= longest) return {};
  return fault_in("max", fmt::format("must be within {:g} m of `min` along X and Z", longest));
}

// What the ranges cannot say.
template <class T>
Fault check_more(const T& command) {
  if constexpr (std::is_same_v<T, command::Player>) {
    return command.id == kNoEntity ? fault_in("id", "must not be 0") : check_new_id(command.id);
  } else if constexpr (std::is_same_v<T, command::Spawn>) {
    if (command.count == 0 || command.count > limits::kSpawnCount)
      return fault_in("count", fmt::format("must be from 1 to {}", limits::kSpawnCount));
    if (command.count > 1 && command.id != kNoEntity)
      return fault_in("id", "must be 0 with a `count` above 1");
    if (command.owner != kNoEntity && command.owner == command.id)
      return fault_in("owner", "is the mob itself");
    return command.health == 0 ? check_alive(command.health) : check_new_id(command.id);
  } else if constexpr (std::is_same_v<T, command::SetSpawner>) {
    if (command.count > limits::kEntities)
      return fault_in("count", fmt::format("must be at most {}", limits::kEntities));
    return command.name.empty() ? fault_in("name", "must not be empty") : Fault();
  } else if constexpr (std::is_same_v<T, command::Flee>) {
    return command.to.empty() || command.to == "friends"
               ? Fault()
               : fault_in("to", "must be \"friends\", or left out");
  } else if constexpr (std::is_same_v<T, command::SendSignal>) {
    return command.signal.empty() ? fault_in("signal", "must not be empty") : Fault();
  } else if constexpr (std::is_same_v<T, command::Revive>) {
    return check_alive(command.health);
  } else if constexpr (std::is_same_v<T, command::SetThing>) {
    return command.tag.empty() ? fault_in("tag", "must not be empty") : Fault();
  } else if constexpr (std::is_same_v<T, command::SetDoor> ||
                       std::is_same_v<T, command::SetObstacle>) {
    return check_box(command.min, command.max, limits::kObstacleSide);
  } else if constexpr (std::is_same_v<T, command::SetRegion>) {
    if (command.name.empty()) return fault_in("name", "must not be empty");
    return check_box(command.min, command.max, 2 * limits::kCoordinate);
  } else if constexpr (std::is_same_v<T, command::SetOverload>) {
    return command.level > command::kMaxOverload ? fault_in("level", "is above the highest")
                                                 : Fault();
  } else {
    return {};
  }
}

template <HasFields T>
Fault check(const Range&, const T& object) {
  Fault first;
  std::size_t index = 0;
  for_each_field(object, [&](std::string_view name, const auto& field) {
    const Fault fault = check(kRanges<T>[index++], field);
    if (!first && fault) first = {fmt::format(".{}{}", name, fault.text), name};
  });
  return first ? first : check_more(object);
}

// Its `mob` is not text, and is checked as it is read.
Fault check(const Range& range, const command::Admit& admit) {
  return check(range, command::Spawn{.at = admit.at, .yaw = admit.yaw.value_or(0)});
}

// A line may be longer than a name.
Fault check(const Range&, const command::SayText& words) {
  if (words.text.size() > limits::kDialogueBytes)
    return fault_in("text", fmt::format("must be at most {} bytes", limits::kDialogueBytes));
  return is_valid_utf8(words.text) ? Fault() : fault_in("text", "is not valid UTF-8");
}

Fault check(const Range&, const command::ReloadRules& reload) {
  return reload.rules ? Fault() : fault_in("rules", "are missing");
}

}  // namespace

CommandResult check_values(const Command& command) {
  return std::visit(
      [](const auto& each) -> CommandResult {
        const Fault fault = check(Range{}, each);
        if (!fault) return {};
        return {Refusal::bad_value, fmt::format("{}{}", each.kName, fault.text), kNoEntity,
                std::string(fault.field)};
      },
      command);
}

}  // namespace mobmind
