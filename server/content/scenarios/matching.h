#pragma once

#include <string>

#include "content/scenarios/expectation.h"
#include "sim/api/world.h"

namespace mobmind::content {

// How many of the expectation's keys differ from an event of the same kind.
int count_differences(const Expectation& expectation, const EventPattern& pattern,
                      const Event& event);

// What is wrong with the entity, such as `state is "idle"`. Empty if nothing is.
std::string describe_differences(const Expectation& expectation, const StateCheck& check,
                                 const EntityView& entity, const World& world);

}  // namespace mobmind::content
