#pragma once

// This serves the routes of docs/protocol.md until it is destroyed.

#include <functional>
#include <memory>
#include <string>

#include "runtime/clients/access.h"
#include "runtime/settings.h"
#include "runtime/stats.h"
#include "runtime/worlds/directory.h"

namespace mobmind::runtime {

// This is what the routes show. They read it from their own threads.
struct HttpSources {
  const Access& access;
  const Directory& directory;
  const ReloadErrors& reload_errors;
  // This is the port of the protocol.
  int port = 0;
  std::function<bool()> is_ready;
  // If it is unset, there is no /metrics.
  std::function<std::string()> metrics;
};

class HttpServer {
 public:
  // It throws InputError if the port is taken.
  HttpServer(const Settings& settings, HttpSources sources);
  ~HttpServer();

  int port() const;
  // It throws InputError.
  void reload_tls();

 private:
  class Routes;
  std::unique_ptr<Routes> routes_;
};

}  // namespace mobmind::runtime
