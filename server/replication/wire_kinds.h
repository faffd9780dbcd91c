#pragma once

// Events and commands find their kinds in the schema's unions by name, at compile time. So there is
// no list to keep, and the order of the simulation's variants means nothing to the wire.

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>
#include <variant>

#include "mobmind_generated.h"
#include "sim/api/events.h"

namespace mobmind::replication {

namespace detail {

// GCC and Clang both end a function's signature with its template argument and a bracket.
constexpr std::string_view last_name_in(std::string_view signature) {
  signature.remove_suffix(1);
  return signature.substr(signature.rfind(':') + 1);
}

template <auto Value>
constexpr auto value_name() {
  return last_name_in(__PRETTY_FUNCTION__);
}

template <class Type>
constexpr auto type_name() {
  return last_name_in(__PRETTY_FUNCTION__);
}

// The names that flatc generates cannot be read at compile time.
template <class Union>
inline constexpr auto kTableNames = []<std::size_t... Kind>(std::index_sequence<Kind...>) {
  return std::array{value_name<static_cast<Union>(Kind)>()...};
}
(std::make_index_sequence<static_cast<std::size_t>(Union::MAX) + 1>());

// It takes "target_found" and "TargetFound" for the same name.
constexpr bool is_same_name(std::string_view a, std::string_view b) {
  constexpr char kLowerCase = 'a' - 'A';
  for (; !a.empty() && !b.empty(); a.remove_prefix(1), b.remove_prefix(1)) {
    if (a.front() == '_') a.remove_prefix(1);
    if ((a.front() | kLowerCase) != (b.front() | kLowerCase)) return false;
  }
  return a.empty() && b.empty();
}

template <class Union>
constexpr Union kind_named(std::string_view name) {
  for (std::size_t kind = 1; kind < kTableNames<Union>.size(); ++kind) {
    if (is_same_name(name, kTableNames<Union>[kind])) return static_cast<Union>(kind);
  }
  return Union::NONE;
}

}  // namespace detail

// An event's table has the event's kName, in CamelCase.
template <class Body>
constexpr wire::EventBody event_kind() {
  constexpr auto kKind = detail::kind_named<wire::EventBody>(Body::kName);
  static_assert(kKind != wire::EventBody::NONE, "events.fbs lacks this event in its union");
  return kKind;
}

// No host can send these commands, so they have no table.
template <class Body>
concept IsInternalCommand = std::is_same_v<Body, command::SetOverload> ||
    std::is_same_v<Body, command::ReloadRules> || std::is_same_v<Body, command::Admit> || requires {
  requires Body::kInternal;
};

// A command's table has the name of its struct, but for three that were released under other names.
template <class Body>
constexpr wire::CommandBody command_kind() {
  using Kind = wire::CommandBody;
  constexpr Kind kKind = std::is_same_v<Body, command::Player>    ? Kind::SetPlayer
                         : std::is_same_v<Body, command::Players> ? Kind::SetPlayers
                         : std::is_same_v<Body, command::Noise>
                             ? Kind::MakeNoise
                             : detail::kind_named<Kind>(detail::type_name<Body>());
  static_assert((kKind == Kind::NONE) == IsInternalCommand<Body>,
                "a command needs either a table in the union of commands.fbs, or kInternal");
  return kKind;
}

// These two give the kind of each alternative of a variant, by its index.
inline constexpr auto kEventKinds = []<class... Bodies>(const std::variant<Bodies...>*) {
  return std::array{event_kind<Bodies>()...};
}(static_cast<const EventBody*>(nullptr));

inline constexpr auto kCommandKinds = []<class... Bodies>(const std::variant<Bodies...>*) {
  return std::array{command_kind<Bodies>()...};
}(static_cast<const Command*>(nullptr));

// Replication makes the other three kinds: Entered, Left and FixtureLeft.
static_assert(kEventKinds.size() + 3 == static_cast<std::size_t>(wire::EventBody::MAX),
              "events.fbs has an event that sim's EventBody lacks");
static_assert(kCommandKinds.size() - std::ranges::count(kCommandKinds, wire::CommandBody::NONE) ==
                  static_cast<std::size_t>(wire::CommandBody::MAX),
              "commands.fbs has a command that sim's Command lacks");

}  // namespace mobmind::replication
