#pragma once

// These are the flags that make `mobmind serve` a node of a cluster.

#include "app/subcommand.h"
#include "cluster/settings.h"

namespace mobmind::app {

// Each points into `settings`.
std::vector<Option> cluster_options(cluster::Settings& settings);
// It checks the flags against one another, and the address that the server listens on. It throws
// InputError.
void check_cluster_flags(const cluster::Settings& settings, const std::string& listen);

}  // namespace mobmind::app
