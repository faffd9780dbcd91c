#pragma once

// This opens the ports, has `start` give the server its worlds, and serves until a signal. No
// thread may have been started yet. It returns the exit code.

#include <functional>

#include "app/serve_flags.h"

namespace mobmind::runtime {
class Server;
}

namespace mobmind::app {

int run_server(const ServeFlags& flags,
               const std::function<void(runtime::Server&, const Workers&)>& start);

}  // namespace mobmind::app
