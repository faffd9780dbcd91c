#pragma once

// This writes the server's statistics in Prometheus's text format. Every label comes from a fixed
// list, and none from a user.

#include <string>

#include "runtime/stats.h"

namespace mobmind::app {

std::string metrics_text(const runtime::Stats& stats);

}  // namespace mobmind::app
