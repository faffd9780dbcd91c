#pragma once

#include <string>

#include "runtime/stats.h"

namespace mobmind::app {

// Prometheus's text format. Every label comes from a fixed list, and none from a user.
std::string metrics_text(const runtime::Stats& stats);

}  // namespace mobmind::app
