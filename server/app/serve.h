#pragma once

#include <functional>

#include "app/serve_flags.h"

namespace mobmind::runtime {
class Server;
}

namespace mobmind::app {

// Opens the ports, has `start` give the server its worlds, and serves until a signal. No thread may
// have been started yet. Returns the exit code.
int run_server(const ServeFlags& flags,
               const std::function<void(runtime::Server&, const Workers&)>& start);

}  // namespace mobmind::app
