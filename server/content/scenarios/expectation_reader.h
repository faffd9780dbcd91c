#pragma once

#include "content/scenarios/expectation.h"
#include "content/schema/keys.h"
#include "content/schema/script.h"

namespace mobmind::content {

// Throws InputError, also for an expectation that could never fail or never pass.
Expectation read_expectation(const Node& table, double duration, int tick_rate, Vocabulary& names);

std::vector<ReferenceTable> expectation_reference();
std::vector<Signature> event_signatures();

}  // namespace mobmind::content
