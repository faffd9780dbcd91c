#pragma once

// In the simulation a flier moves and fights on its ground. It is raised only where its events and
// its state say where it is.

#include "sim/api/events.h"

namespace mobmind {

template <class Body>
void lift(Body& event, float hover) {
  if constexpr (std::is_same_v<Body, event::MoveTarget>) {
    if (hover == 0) return;
    event.at.y += hover;
    event.to.y += hover;
    InlineVector<Vec3, kTrajectoryPoints> points;
    for (const Vec3 point : event.points) points.push_back(raised(point, hover));
    event.points = points;
  } else if constexpr (std::is_same_v<Body, event::Arrived> ||
                       std::is_same_v<Body, event::Placed> ||
                       std::is_same_v<Body, event::Spawned> || std::is_same_v<Body, event::Died> ||
                       std::is_same_v<Body, event::Sound>) {
    if (hover != 0) event.at.y += hover;
  }
}

}  // namespace mobmind
