#pragma once

// A host registry keeps the host identities of one world: their commands' results, and what happens
// to their players when they vanish. Only the network thread may use it.

#include <set>

#include "runtime/worlds/client.h"
#include "runtime/worlds/network_context.h"

namespace mobmind::runtime {

// This is a RunCommands that waits for its tick.
struct PendingRun {
  Caller caller;
  std::uint64_t first = 0;
  std::size_t count = 0;
  bool host_known = false;
};

// A host identity outlives its connections.
struct Host {
  Host(HostId number, NetworkContext& context)
      : id(number), ledger(context.settings.kept_results), grace(context.loop) {}

  HostId id;
  std::string name;
  Ledger ledger;
  // Its commands up to this number are in the archive.
  std::uint64_t durable = 0;
  // It has been welcomed, and its players have not been removed since.
  bool is_known = false;
  // It has no connection here, but has lately sent commands in a request.
  bool is_visiting = false;
  Client* client = nullptr;
  // This is the weight of its commands that have not had their tick.
  std::size_t queued_weight = 0;
  std::vector<PendingRun> runs;
  net::Timer grace;
  // It is set once the host has been away for so long that its players were removed.
  std::optional<Clock::time_point> given_up_at;
};

class HostRegistry {
 public:
  HostRegistry(NetworkContext& context, const WorldInfo& world)
      : context_(context), world_(world) {}

  // It takes on the hosts of a checkpoint, of which `owners` have players in the world.
  void restore(const std::vector<store::SavedHost>& hosts, const std::set<HostId>& owners);
  // It makes a host if there is none of that name. It returns null if there is no room.
  Host* find_or_add(const std::string& name);
  void arrive(Host& host, Client& client);
  void leave(Host& host);
  // Unless it returns a refusal, the caller will get a reply.
  std::optional<Refused> run(const Caller& caller, request::RunCommands& run);

  void send_results(std::vector<HostResult> results);
  void take_durable(const store::Marks& marks);

 private:
  void come_back(Host& host);
  void answer_runs(Host& host);
  void tell_presence(const Host& host, Presence presence);

  NetworkContext& context_;
  const WorldInfo& world_;
  std::map<HostId, Host> hosts_;
  HostId last_id_ = kNoHost;
};

}  // namespace mobmind::runtime
