#pragma once

#include "cluster/node.h"
#include "runtime/worlds/hub.h"

namespace mobmind::runtime {

// Joins the Hub to a cluster: it runs the worlds that the node is given, sends clients to where
// theirs run, and makes and destroys worlds for the whole cluster.
class ClusterPlacement {
 public:
  // It keeps the references, and uses none of them before join().
  ClusterPlacement(const Context& context, net::EventLoop& loop, Hub& hub,
                   const Directory& directory);

  // Any thread may call these, but not the network's if they wait.
  store::Archive& archive() { return node_.archive(); }
  bool may_tick(Clock::time_point now) const;
  // `worlds` should run somewhere. `self` lacks only what the settings say. See cluster::Node.
  void join(cluster::NodeRecord self, std::vector<cluster::WorldRecord> worlds);
  // Waits, and returns whether every world was stored for its next owner.
  bool drain();
  void leave() { node_.leave(); }

  // The rest is for the network thread.

  // Soon tells the session where its world is, or that it does not know.
  void find_world(SessionId session, const std::string& world);
  // Whether the cluster certainly had no such world at some time after `since`.
  bool is_missing(const std::string& world, Clock::time_point since) const;
  void send(const std::string& world, std::string message) {
    node_.send(world, std::move(message));
  }

  // Unless they return a refusal, the caller will get a reply.
  std::optional<Refused> create_world(const Caller& caller, const request::CreateWorld& wanted);
  void destroy_world(const Caller& caller, const std::string& name);
  // All of the cluster's, or the one with this name.
  std::vector<WorldInfo> list_worlds(const std::optional<std::string>& only) const;

 private:
  // A session that waits to be told where its world is.
  struct Search {
    SessionId session = 0;
    std::string world;
    Clock::time_point since;
  };
  // A world that has been added to the records, and whose host waits for it to run.
  struct Creation {
    Caller caller;
    std::string world;
    std::uint64_t incarnation = 0;
    Clock::time_point since;
  };

  cluster::Node::Hooks hooks();
  void start(const cluster::WorldRecord& world);
  void stop(const std::string& world, cluster::Parting why);
  void review();
  bool finish(const Search& search, const cluster::Roster& roster);
  bool finish(const Creation& creation, const cluster::Roster& roster);
  void refuse(const Caller& caller, WireRefusal refusal, std::string message);

  Context context_;
  net::EventLoop& loop_;
  Hub& hub_;
  const Directory& directory_;
  std::vector<Search> searches_;
  std::vector<Creation> creations_;
  net::Timer review_timer_;
  std::atomic<bool> has_lost_progress_ = false;
  cluster::Node node_;
};

// A record for a world that is new to the cluster.
cluster::WorldRecord record_of(const request::CreateWorld& wanted, const LoadedWorld& source);

}  // namespace mobmind::runtime
