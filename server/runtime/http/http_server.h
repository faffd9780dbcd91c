#pragma once

#include <functional>
#include <memory>
#include <string>

#include "runtime/settings.h"
#include "runtime/worlds/directory.h"

namespace mobmind::runtime {

// What the routes show. They read it from their own threads.
struct HttpSources {
  const Directory& directory;
  // Of the protocol.
  int port = 0;
  std::function<bool()> is_ready;
  // Unset, there is no /metrics.
  std::function<std::string()> metrics;
};

// The routes of docs/protocol.md, served until it is destroyed.
class HttpServer {
 public:
  // Throws InputError if the port is taken.
  HttpServer(const Settings& settings, HttpSources sources);
  ~HttpServer();

  int port() const;

 private:
  class Routes;
  std::unique_ptr<Routes> routes_;
};

}  // namespace mobmind::runtime
