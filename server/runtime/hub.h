#pragma once

#include <set>
#include <unordered_map>

#include "net/event_loop.h"
#include "replication/replicator.h"
#include "runtime/directory.h"
#include "runtime/foundry.h"
#include "runtime/ledger.h"
#include "runtime/ticker.h"

namespace mobmind::runtime {

class Session;

// A host identity in one world. It outlives its connections.
struct Host {
  Host(HostId number, const Settings& settings, net::EventLoop& loop)
      : id(number), ledger(settings.kept_results), grace(loop) {}

  HostId id;
  std::string name;
  Ledger ledger;
  bool has_been_welcomed = false;
  Session* session = nullptr;
  // Of its commands that have not had their tick.
  std::size_t queued_weight = 0;
  net::Timer grace;
  // Set once it has been away for so long that its players were removed.
  std::optional<Clock::time_point> given_up_at;
};

// The network thread's side of one world.
struct Channel {
  Channel(const WorldInfo& world, const Settings& settings)
      : info(world), replicator(static_cast<int>(world.tick_rate), settings.replication) {}

  WorldInfo info;
  replication::Replicator replicator;
  std::set<Session*> sessions;
  std::map<HostId, Host> hosts;
};

// All that the network thread owns besides sockets: the channels and the sessions in them. Only
// that thread may call it.
class Hub {
 public:
  Hub(const Context& context, net::EventLoop& loop, Ticker& ticker, Foundry& foundry,
      Directory& directory);

  const Context& context() const { return context_; }
  net::EventLoop& loop() { return loop_; }
  Ticker& ticker() { return ticker_; }
  const Directory& directory() const { return directory_; }

  SessionId enrol(Session& session);
  void forget(SessionId session) { sessions_.erase(session); }
  void close_all();

  void add_template(std::shared_ptr<const LoadedWorld> source);
  std::vector<std::string> template_names() const;
  // `done` gets the new world, or null, unless this returns a refusal.
  std::optional<Refused> create_world(const request::CreateWorld& wanted,
                                      std::function<void(const WorldInfo*)> done);
  void destroy_world(Channel& channel);
  // An empty name is the first world.
  Channel* find_world(const std::string& name);
  void reload(const std::string& template_name, const std::shared_ptr<const Rules>& rules);

  bool is_ready() const { return ready_; }
  void open_doors(std::string first_world);

  // Makes one if there is none of that name. Null if there is no room.
  Host* find_host(Channel& channel, const std::string& name);
  void host_arrived(Channel& channel, Host& host, Session& session);
  void host_left(Channel& channel, Host& host);

  void take(Output& output);
  void send_reply(Answer answer);
  // Sees to it that the channel's snapshots move on.
  void send_pieces_soon(const Channel& channel);
  // For what clients can cause: a storm of them does not flood the log.
  void log_sparingly(std::string_view text);

 private:
  void open_world(NewWorld& made);
  void take_tick(TickOutput& output);
  void send_outcomes(Channel& channel, std::vector<HostOutcome>& outcomes);
  void take_pause(const PauseChanged& change);
  void tell_presence(const Channel& channel, const Host& host, Presence presence);
  void send_pieces();
  void patrol();

  Context context_;
  net::EventLoop& loop_;
  Ticker& ticker_;
  Foundry& foundry_;
  Directory& directory_;

  bool ready_ = false;
  std::string first_world_;
  std::map<std::string, std::shared_ptr<const LoadedWorld>> templates_;
  // With the worlds that are still being made.
  std::map<std::string, Epoch> epochs_;
  std::unordered_map<Epoch, Channel> channels_;
  std::unordered_map<SessionId, Session*> sessions_;
  Epoch last_epoch_ = 0;
  SessionId last_session_ = 0;
  HostId last_host_ = kNoHost;

  std::set<Epoch> with_pieces_;
  net::Timer patrol_timer_;
  Allowance log_allowance_{10};
};

}  // namespace mobmind::runtime
