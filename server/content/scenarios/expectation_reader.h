#pragma once

// This header reads one [[expect]] table.

#include "content/scenarios/expectation.h"
#include "content/schema/keys.h"
#include "content/schema/script.h"

namespace mobmind::content {

// Bad input throws InputError, and so does an expectation that could never fail or never pass.
Expectation read_expectation(const Node& table, double duration, int tick_rate, Vocabulary& names);

std::vector<ReferenceTable> expectation_reference();
std::vector<Signature> event_signatures();

}  // namespace mobmind::content
