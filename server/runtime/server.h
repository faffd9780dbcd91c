#pragma once

// A server joins the parts of the runtime and owns their threads, which docs/architecture.md lists.
// Each folder here includes only those before it: wire, transfer, tick, worlds, clients and http.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/worlds/world_builder.h"

namespace mobmind::runtime {

class Server {
 public:
  using Metrics = std::function<std::string(const Stats&)>;

  // Listens at once, so that probes are answered while worlds load. The workers must outlive it.
  // With an archive, every world is recorded there. It throws InputError.
  Server(Settings settings, const Workers& workers, Log log = {}, Metrics metrics = {},
         std::shared_ptr<store::Archive> archive = nullptr);
  // It calls stop_worlds(), and tells every client that it is stopping.
  ~Server();

  // Call one of these two once. Here all of them become templates, and it returns when `worlds`
  // tick, and whatever else the archive holds; or in a cluster, this node's share. It throws
  // InputError. With the loader, a reload adds the new templates of Settings::template_folders.
  void start(std::vector<LoadedWorld> worlds, std::vector<LoadedWorld> templates = {},
             std::shared_ptr<WorldLoader> loader = nullptr);
  // It plays a recording from where `playback` stands, as the only world.
  void start_replay(const std::shared_ptr<JournalPlayer>& playback, WorldInfo info);
  // It stops every recorded world and waits. It returns whether all that they did has been stored.
  // A cluster's node hands them over, and may do so before start() has returned.
  bool stop_worlds();
  // It returns whether clients may have been let in.
  bool has_opened() const;

  // It reads every template's archetypes again, in the background.
  void reload();

  // These two are for later connections. The second throws InputError, and then changes nothing.
  void set_secrets(std::string first, std::string second);
  void reload_tls();

  int port() const;
  int http_port() const;
  const Stats& stats() const;

  // It calls `visit` between two ticks and waits for it. It returns false if there is no such
  // world, or if `visit` throws, which fails the world.
  bool inspect(const std::string& world, const std::function<void(const World&)>& visit);

 private:
  struct Parts;

  void open_doors(const std::string& first_world);

  std::unique_ptr<Parts> parts_;
};

}  // namespace mobmind::runtime
