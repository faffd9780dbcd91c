#pragma once

#include "content/expectation.h"
#include "content/keys.h"
#include "content/script.h"

namespace mobmind::content {

// Throws InputError, also for an expectation that could never fail or never pass.
Expectation read_expectation(const Node& table, double duration, int tick_rate, Vocabulary& names);

std::vector<ReferenceTable> expectation_reference();
std::vector<Signature> event_signatures();

}  // namespace mobmind::content
