#pragma once

// This is the search of --find-capacity.

#include <functional>

#include "load/report.h"

namespace mobmind::sample {

// It scales the players and the clients together: doubling until a run fails, or halving until one
// holds, and then narrowing the gap. It gives the report of the largest run that held, or of the
// smallest if none did. `run` gives nothing if the search must end.
Report find_capacity(const LoadFlags& first,
                     const std::function<std::optional<Report>(const LoadFlags&)>& run);

}  // namespace mobmind::sample
