#pragma once

// A placement decides which worlds run on this server, and knows where the others are. On one node
// that is all of them, and in a cluster it is what the broker's records say.

#include "core/text.h"
#include "runtime/worlds/world_registry.h"

namespace mobmind::runtime {

class Placement {
 public:
  struct Startup {
    // The registry has been given these. The first `running` of them should run as worlds.
    std::vector<std::shared_ptr<const LoadedWorld>> templates;
    std::size_t running = 0;
    int port = 0;
    int threads = 0;
    // It lets clients in.
    std::function<void()> open;
  };

  virtual ~Placement() = default;

  // Any thread may call these two. The archive is null if nothing is recorded.
  virtual store::Archive* archive() = 0;
  virtual bool may_tick(Clock::time_point) const { return true; }

  // These three wait, so the network thread must not call them. The first returns once this
  // server's worlds tick, and throws InputError.
  virtual void start(const Startup& startup) = 0;
  // It hands the worlds to other nodes, and returns whether each was stored for its next owner.
  virtual bool drain() { return true; }
  virtual void leave() {}

  // The rest is for the network thread.

  // It calls `done` now or soon, with the location of a world that does not run here just now.
  virtual void locate(const std::string& world, std::function<void(Location)> done) = 0;
  // It returns true only if there certainly was no such world at some time after `since`.
  virtual bool is_missing(const std::string& world, Clock::time_point since) const = 0;
  // It sends a message to the TransferRouter of the node that runs the world. It may be lost.
  virtual void send(const std::string& /*world*/, std::string /*message*/) {}
  // It names the other node that runs a world, or says why a request for the world is refused.
  virtual std::variant<Refused, std::string> node_of(const std::string& world) const = 0;
  virtual std::vector<std::string> other_nodes() const { return {}; }
  // It sends a message to that node's `on_request`. It may be lost.
  virtual void send_request(const std::string& /*node*/, const std::string& /*message*/) {}
  std::function<void(std::string_view)> on_request;
  // Unless these two return a refusal, the caller will get a reply.
  virtual std::optional<Refused> create_world(const Caller& caller,
                                              const request::CreateWorld& wanted) = 0;
  // It erases the world at once. With an epoch other than 0, it does so only in that epoch.
  virtual std::optional<Refused> destroy_world(const Caller& caller, const std::string& name,
                                               Epoch epoch) = 0;
  // It lists all worlds, or the one with this name.
  virtual std::vector<WorldInfo> list_worlds(const std::optional<std::string>& only) const = 0;
};

// It refuses a request for a world that does not exist.
inline Refused unknown_world(const std::string& name) {
  return {WireRefusal::unknown_name, "there is no world " + quote(name)};
}

// Both keep their references, and use neither the registry nor the router before start().
std::unique_ptr<Placement> make_local_placement(NetworkContext& context, WorldRegistry& worlds,
                                                const Directory& directory,
                                                std::shared_ptr<store::Archive> archive);
std::unique_ptr<Placement> make_cluster_placement(NetworkContext& context, WorldRegistry& worlds,
                                                  const Directory& directory,
                                                  TransferRouter& transfers);

}  // namespace mobmind::runtime
