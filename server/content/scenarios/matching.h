#pragma once

// These functions compare an expectation with an event or an entity.

#include <string>

#include "content/scenarios/expectation.h"
#include "sim/api/world.h"

namespace mobmind::content {

// This counts the expectation's keys that differ from an event of the same kind.
int count_differences(const Expectation& expectation, const EventPattern& pattern,
                      const Event& event);

// This says what is wrong with the entity, such as `state is "idle"`. It is empty if nothing is.
std::string describe_differences(const Expectation& expectation, const StateCheck& check,
                                 const EntityState& entity, const World& world);

}  // namespace mobmind::content
