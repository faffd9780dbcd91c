#pragma once

// This finds who is in a circle, a cone or a line, now or up to a second ago, from the mirror.

#include "replication/replicator.h"
#include "runtime/wire/messages.h"

namespace mobmind::runtime {

// It does not heed walls, which only the tick thread knows.
std::variant<Refused, AreaAnswer> find_in_area(const replication::Replicator& replicator,
                                               std::uint32_t tick_rate, const request::Area& area);

}  // namespace mobmind::runtime
