#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/worlds/world_builder.h"

namespace mobmind::runtime {

// Worlds, served. Three threads share the work and pass it on by queues:
//
//   network (Hub, Session)  -- commands, queries -->  tick (Ticker, RunningWorld, Gate)
//                           <-- frames, answers ----
//   and the WorldBuilder, which makes, recovers and destroys worlds and reads their files again.
//
// With an archive, the tick thread also feeds a store::Writer, which has two threads of its own.
// In a cluster the archive is the broker, and a ClusterPlacement decides which worlds run here.
class Server {
 public:
  using Metrics = std::function<std::string(const Stats&)>;

  // Listens at once, so that probes are answered while worlds load. The workers must outlive it.
  // With an archive, every world is recorded there. Throws InputError.
  Server(Settings settings, const Workers& workers, Log log = {}, Metrics metrics = {},
         std::shared_ptr<store::Archive> archive = nullptr);
  // Calls stop_worlds(), and tells every client that it is stopping.
  ~Server();

  // Call one of these two once. Here all of them become templates, and it returns when `worlds`
  // tick, and whatever else the archive holds; or in a cluster, this node's share. Throws
  // InputError.
  void start(std::vector<LoadedWorld> worlds, std::vector<LoadedWorld> templates = {});
  // Plays a recording from where `playback` stands, as the only world.
  void start_replay(const std::shared_ptr<JournalPlayer>& playback, WorldInfo info);
  // Stops every recorded world and waits. Returns whether all that they did has been stored.
  // A cluster's node hands them over, and may do so before start() has returned.
  bool stop_worlds();
  // Whether clients may have been let in.
  bool has_opened() const;

  // Reads every template's archetypes again, in the background.
  void reload();

  int port() const;
  int http_port() const;
  const Stats& stats() const;

  // Calls `visit` between two ticks and waits for it. Returns false if there is no such world.
  bool inspect(const std::string& world, const std::function<void(const World&)>& visit);

 private:
  struct Parts;

  void add_templates(std::vector<LoadedWorld> templates);
  void join_cluster(std::vector<LoadedWorld> all, std::size_t running);
  void open_doors(const std::string& first_world);
  void start_world(const WorldOrder& order,
                   std::function<void(const WorldInfo*, const std::string& error)> done);

  std::unique_ptr<Parts> parts_;
};

}  // namespace mobmind::runtime
