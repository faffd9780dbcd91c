// A field's name decides its range, in whichever command it stands.

#include <fmt/core.h>

#include <cmath>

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
  if (field == "at" || field == "to" || field == "direction")
    return {-limits::kCoordinate, limits::kCoordinate};
  if (field == "velocity") return {-limits::kSpeed, limits::kSpeed};
  if (field == "speed") return {0.01F, limits::kSpeed};
  if (field == "light") return {-1, 1};
  if (field == "intensity") return {0, 100};
  if (field == "loudness") return {0, limits::kLoudness};
  if (field == "radius" || field == "view_radius" || field == "distance")
    return {0, limits::kRange};
  if (field == "duration" || field == "interval" || field == "wait") return {0, limits::kSeconds};
  if (field == "max_health") return {1e-3F, limits::kAmount};
  return {0, limits::kAmount};
}

template <HasFields T>
constexpr auto kRanges = [] {
  std::array<Range, kFieldNames<T>.size()> ranges{};
  for (std::size_t i = 0; i < ranges.size(); ++i) ranges[i] = range_of(kFieldNames<T>[i]);
  return ranges;
}();

// The rest of the field's path and the cause, as in ".at: must be ...", or empty.
using Fault = std::string;

template <HasFields T>
Fault check(const Range& range, const T& object);

Fault check(const Range& range, float value) {
  if (value >= range.least && value <= range.most) return {};
  return fmt::format(": must be from {:g} to {:g}, not {:g}", range.least, range.most, value);
}

Fault check(const Range& range, Vec3 value) {
  for (int axis = 0; axis < 3; ++axis) {
    if (Fault fault = check(range, value[axis]); !fault.empty()) return fault;
  }
  return {};
}

Fault check(const Range&, const std::string& text) {
  if (text.size() > limits::kNameBytes)
    return fmt::format(": must be at most {} bytes", limits::kNameBytes);
  return is_valid_utf8(text) ? Fault() : ": is not valid UTF-8";
}

template <std::integral T>
Fault check(const Range&, T) {
  return {};
}

template <NamedEnum T>
Fault check(const Range&, T value) {
  const auto index = static_cast<std::size_t>(value);
  return index < kValueNames<T>.size() ? Fault() : fmt::format(": has no value {}", index);
}

template <class T>
Fault check(const Range& range, const std::optional<T>& value) {
  return value ? check(range, *value) : Fault();
}

template <class T>
Fault check(const Range& range, const std::vector<T>& items) {
  const std::size_t most = std::is_same_v<T, RouteStop> ? limits::kRouteStops : limits::kBatch;
  if (items.size() > most) return fmt::format(": must have at most {} entries", most);
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (const Fault fault = check(range, items[index]); !fault.empty())
      return fmt::format("[{}]{}", index, fault);
  }
  return {};
}

Fault check_new_id(EntityId id) {
  return is_server_id(id) ? ".id: ids from 2^52 to 2^53 - 1 belong to the server" : Fault();
}

Fault check_alive(const std::optional<float>& health) {
  return health == 0 ? ".health: must be above 0" : Fault();
}

// What the ranges cannot say.
template <class T>
Fault check_more(const T& command) {
  if constexpr (std::is_same_v<T, command::Player>) {
    return command.id == kNoEntity ? ".id: must not be 0" : check_new_id(command.id);
  } else if constexpr (std::is_same_v<T, command::Spawn>) {
    return command.health == 0 ? check_alive(command.health) : check_new_id(command.id);
  } else if constexpr (std::is_same_v<T, command::Revive>) {
    return check_alive(command.health);
  } else if constexpr (std::is_same_v<T, command::SetThing>) {
    return command.tag.empty() ? ".tag: must not be empty" : Fault();
  } else if constexpr (std::is_same_v<T, command::SetOverload>) {
    return command.level > command::kMaxOverload ? ".level: is above the highest" : Fault();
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
    if (first.empty() && !fault.empty()) first = fmt::format(".{}{}", name, fault);
  });
  return first.empty() ? check_more(object) : first;
}

// Its `mob` is not text, and is checked as it is read.
Fault check(const Range& range, const command::Admit& admit) {
  return check(range, command::Spawn{.at = admit.at, .yaw = admit.yaw.value_or(0)});
}

Fault check(const Range&, const command::ReloadRules& reload) {
  return reload.rules ? Fault() : ".rules: are missing";
}

}  // namespace

CommandResult check_values(const Command& command) {
  return std::visit(
      [](const auto& each) -> CommandResult {
        const Fault fault = check(Range{}, each);
        if (fault.empty()) return {};
        return {Refusal::bad_value, fmt::format("{}{}", each.kName, fault)};
      },
      command);
}

}  // namespace mobmind
