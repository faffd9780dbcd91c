#pragma once

#include <set>
#include <unordered_map>

#include "net/event_loop.h"
#include "replication/replicator.h"
#include "runtime/tick/ticker.h"
#include "runtime/transfer/transfer_router.h"
#include "runtime/worlds/directory.h"
#include "runtime/worlds/world_builder.h"

namespace mobmind::runtime {

class ClusterPlacement;
class Session;

// A host identity in one world. It outlives its connections.
struct Host {
  Host(HostId number, const Settings& settings, net::EventLoop& loop)
      : id(number), ledger(settings.kept_results), grace(loop) {}

  HostId id;
  std::string name;
  Ledger ledger;
  // Its commands up to this number are in the archive.
  std::uint64_t durable = 0;
  bool has_been_welcomed = false;
  Session* session = nullptr;
  // Of its commands that have not had their tick.
  std::size_t queued_weight = 0;
  net::Timer grace;
  // Set once it has been away for so long that its players were removed.
  std::optional<Clock::time_point> given_up_at;
};

// The network thread's side of one world.
struct WorldStream {
  WorldStream(const WorldInfo& world, const Settings& settings)
      : info(world), replicator(static_cast<int>(world.tick_rate), settings.replication) {}

  WorldInfo info;
  replication::Replicator replicator;
  std::set<Session*> sessions;
  std::map<HostId, Host> hosts;
  HostId last_host = kNoHost;
  Mailbox mailbox;
  // Null unless it is recorded.
  std::shared_ptr<store::Recording> recording;
  bool is_replay = false;
  // It has stopped ticking, and waits for the archive before its sessions are closed.
  bool is_leaving = false;
};

// All that the network thread owns besides sockets: the channels and the sessions in them. Only
// that thread may call it.
class Hub {
 public:
  // Gets the world, or else null and the cause.
  using Started = std::function<void(const WorldInfo*, const std::string&)>;
  // Gets whether the archive did all that was asked. The world's name is then free.
  using Ended = std::function<void(bool)>;

  // Without a writer, nothing is recorded. Without a member, there is no cluster.
  Hub(const Context& context, net::EventLoop& loop, Ticker& ticker, WorldBuilder& builder,
      Directory& directory, store::Writer* writer, ClusterPlacement* member);

  const Context& context() const { return context_; }
  net::EventLoop& loop() { return loop_; }
  Ticker& ticker() { return ticker_; }
  const Directory& directory() const { return directory_; }
  TransferRouter& courier() { return courier_; }
  ClusterPlacement* member() { return member_; }

  SessionId enrol(Session& session);
  void forget(SessionId session) { sessions_.erase(session); }
  // Null if it has gone.
  Session* find_session(SessionId session);
  void close_all();

  void add_template(std::shared_ptr<const LoadedWorld> source);
  std::vector<std::string> template_names() const;
  const LoadedWorld* find_template(const std::string& name) const;

  // A world's start and end, in hub_worlds.cpp. The first calls `done` unless it returns a refusal.
  std::optional<Refused> start_world(const WorldOrder& order, Started done);
  void start_replay(NewWorld& made);
  // `before_closing` is called once the recording has gone, or has failed to at the first attempt.
  void destroy_world(WorldStream& channel, const std::function<void()>& before_closing);
  // Stores all that it has done, trying for `patience` seconds, and then closes its sessions.
  void stop_world(WorldStream& channel, const Close& farewell, double patience, const Ended& done);
  void stop_all_worlds(double patience, const Ended& done);
  // Closes its sessions at once, and stores nothing more.
  void drop_world(WorldStream& channel, const Close& farewell, const Ended& done);
  // Called with the name of a world that has been dropped because the archive fenced it off.
  std::function<void(const std::string&)> on_fenced = [](const std::string&) {};

  // An empty name is the first world.
  WorldStream* find_world(const std::string& name);
  // Also of one that is starting or stopping.
  bool knows_world(const std::string& name) const { return epochs_.contains(name); }
  const std::string& first_world() const { return first_world_; }
  void reload(const std::string& template_name, const Reload& reload);

  bool is_ready() const { return ready_; }
  void open_doors(std::string first_world);

  // Makes one if there is none of that name. Null if there is no room.
  Host* find_host(WorldStream& channel, const std::string& name);
  void host_arrived(WorldStream& channel, Host& host, Session& session);
  void host_left(WorldStream& channel, Host& host);

  void take(Output& output);
  void send_reply(AddressedReply answer);
  // Sees to it that the channel's snapshots move on.
  void send_pieces_soon(const WorldStream& channel);
  // For what clients can cause: a storm of them does not flood the log.
  void log_sparingly(std::string_view text);

 private:
  // A world whose first checkpoint is being stored.
  struct Starting {
    std::shared_ptr<NewWorld> made;
    Started done;
    std::shared_ptr<store::Recording> recording;
    std::vector<store::SavedHost> hosts;
    std::set<HostId> owners;
    std::vector<store::MobTransfer> departed;
  };

  // In hub_worlds.cpp.
  void take_new_world(const std::string& name, std::shared_ptr<NewWorld> made, const Started& done);
  store::Writer::Listener listen_to_recording(Epoch epoch);
  void finish_start(Epoch epoch);
  WorldStream& open_world(NewWorld& made);
  void restore_hosts(WorldStream& channel, const Starting& starting);
  void take_durable(Epoch epoch, const store::Marks& marks);
  void take_fence(Epoch epoch, const std::string& why);
  void close_channel(Epoch epoch, const Close& farewell);
  store::Writer::Done free_name_then(const std::string& name, const Ended& done);

  void take_tick(TickOutput& output);
  void send_results(WorldStream& channel, std::vector<HostResult>& results);
  void take_pause(const PauseChanged& change);
  void tell_presence(const WorldStream& channel, const Host& host, Presence presence);
  void send_pieces();
  void patrol();

  Context context_;
  net::EventLoop& loop_;
  Ticker& ticker_;
  WorldBuilder& builder_;
  Directory& directory_;
  store::Writer* writer_;
  ClusterPlacement* member_;
  TransferRouter courier_{*this, loop_};

  bool ready_ = false;
  std::string first_world_;
  std::map<std::string, std::shared_ptr<const LoadedWorld>> templates_;
  std::map<std::string, Reload> reloads_;
  // With the worlds that are still being made, as 0, and those that the writer still holds.
  std::map<std::string, Epoch> epochs_;
  std::map<Epoch, Starting> starting_;
  std::unordered_map<Epoch, WorldStream> channels_;
  std::unordered_map<SessionId, Session*> sessions_;
  SessionId last_session_ = 0;

  std::set<Epoch> with_pieces_;
  net::Timer patrol_timer_;
  TokenBucket log_rate_{10};
};

}  // namespace mobmind::runtime
