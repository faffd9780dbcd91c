#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "content/loaded_world.h"
#include "runtime/settings.h"
#include "runtime/stats.h"

namespace mobmind::runtime {

// Worlds, served. Three threads share the work and pass it on by queues:
//
//   network (Hub, Session)  -- commands, queries -->  tick (Ticker, RunningWorld, Gate)
//                           <-- frames, answers ----
//   and the Foundry, which makes and destroys worlds and reads their files again.
class Server {
 public:
  using Metrics = std::function<std::string(const Stats&)>;

  // Listens at once, so that probes are answered while worlds load. The workers must outlive it.
  // Throws InputError.
  Server(Settings settings, const Workers& workers, Log log = {}, Metrics metrics = {});
  // Tells every client that it is stopping.
  ~Server();

  // Call it once. All of them become templates, and it returns when `worlds` tick. Throws
  // InputError.
  void start(std::vector<LoadedWorld> worlds, std::vector<LoadedWorld> templates = {});
  // Reads every template's archetypes again, in the background.
  void reload();

  int port() const;
  int http_port() const;
  const Stats& stats() const;

  // Calls `visit` between two ticks and waits for it. Returns false if there is no such world.
  bool inspect(const std::string& world, const std::function<void(const World&)>& visit);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mobmind::runtime
