#pragma once

#include "app/subcommand.h"
#include "cluster/settings.h"

namespace mobmind::app {

// Each points into `settings`.
std::vector<Option> cluster_options(cluster::Settings& settings);
// Against one another, and the address that the server listens on. Throws InputError.
void check_cluster_flags(const cluster::Settings& settings, const std::string& listen);

}  // namespace mobmind::app
