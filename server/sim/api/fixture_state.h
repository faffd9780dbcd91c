#pragma once

// A fixture is something that clients hold and that is no entity, such as a door. Its one event
// carries its whole state, so the latest event is all that a snapshot needs.

#include <optional>

#include "sim/api/events.h"

namespace mobmind {

// An event is a fixture's if FixtureKind has a value with the event's name.
template <class Body>
concept IsFixture = value_named<FixtureKind>(Body::kName)
.has_value();

// An event has a place if it has an `at`, or a box from `min` to `max`.
template <class Body>
concept HasPlace = requires(Body body) {
  body.at;
}
|| requires(Body body) { body.min + body.max; };

template <HasPlace Body>
Vec3 place_of(const Body& body) {
  if constexpr (requires { body.at; }) {
    return body.at;
  } else {
    return (body.min + body.max) * 0.5F;
  }
}

struct FixtureKey {
  FixtureKind kind{};
  std::uint64_t id = 0;
  auto operator<=>(const FixtureKey&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct FixtureState {
  FixtureKey key;
  Vec3 at{0};
  // A fixture that can go away has a field `present`, which is false in its last event.
  bool present = true;
};

// It returns nothing unless the event is a fixture's.
inline std::optional<FixtureState> fixture_in(const EventBody& any) {
  const auto read = []<class Body>(const Body& body) -> std::optional<FixtureState> {
    if constexpr (IsFixture<Body>) {
      constexpr FixtureKind kKind = *value_named<FixtureKind>(Body::kName);
      FixtureState fixture{{kKind, body.id}, place_of(body)};
      if constexpr (requires { body.present; }) fixture.present = body.present;
      return fixture;
    }
    return std::nullopt;
  };
  return std::visit(read, any);
}

}  // namespace mobmind
