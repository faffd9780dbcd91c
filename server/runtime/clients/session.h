#pragma once

// A session is one client, from its Hello to its Close. Its connection owns it, and only the
// network thread uses it.

#include "net/connection.h"
#include "runtime/clients/access.h"
#include "runtime/clients/link_meter.h"
#include "runtime/clients/session_registry.h"
#include "runtime/worlds/request_router.h"

namespace mobmind::runtime {

// These are the parts of the server that every session calls.
struct Services {
  NetworkContext& context;
  const Access& access;
  SessionRegistry& sessions;
  WorldRegistry& worlds;
  Placement& placement;
  RequestRouter& requests;
};

class Session final : public net::ConnectionHandler,
                      public replication::Subscriber,
                      public Client,
                      QueueMemory::Holder {
 public:
  Session(const Services& server, net::Connection& connection);

  void close(CloseReason reason, std::string message, std::string address = {}) override;
  void world_stopped(const Close& farewell) override;
  void world_located(const std::string& name, const Location& location) override;
  EntityId scope_player() const override { return grant_.player; }
  void send_results(std::vector<NumberedResult> results) override;
  void send_durable() override;
  void send_reply(AddressedReply answer) override;
  void send_status(const WorldStatus& status) override;
  std::size_t check_health(Clock::time_point now) override;

  void on_frame(Bytes frame) override;
  void on_fault(net::Fault fault, std::string_view detail) override;
  void on_drained() override;
  void on_closed(net::CloseCause cause, std::string_view detail) override;

  void send(Bytes frame) override;
  replication::Backlog backlog() override;
  void on_resync(replication::ResyncCause cause) override;
  void on_replaced() override;

 private:
  enum class Stage { greeting, waiting, open, closed };

  // These are in session.cpp.
  void take(Violation& violation);
  void take(Subscription& subscription);
  void take(Commands& commands);
  void take(Ping& ping);
  void take(Pong& pong);
  void take(Goodbye& goodbye);
  bool keeps_its_access();
  bool allow_control_message();
  bool allow(const Subscription& subscription);
  std::size_t queued_bytes() const { return connection_.queued_bytes(); }
  std::size_t held_bytes() const override { return queued_bytes(); }
  void shed() override;
  bool is_judged_by_age() const;
  void write(Bytes frame, std::uint64_t tag);
  void send_message(const ServerMessage& message);
  bool is_queue_full() const;
  void pace_reading();
  void end(Close farewell);
  void leave(bool resumable);

  // These are in session_hello.cpp.
  void take(Hello& hello);
  void take_grant(Grant grant);
  std::optional<Refused> renew(const std::string& token);
  Subscription as_granted(Subscription subscription) const;
  void enter(Hello& hello);
  WorldStream* admit_to_world(const Hello& hello);
  void wait_for_world(const std::string& name);
  void join(WorldStream& world, const Hello& hello, Welcome& welcome);
  replication::Replicator::Resumable find_stream(const Hello& hello) const;
  void open(const Welcome& welcome);

  // These are in session_requests.cpp.
  void take(Request& request);
  std::optional<Refused> check_rights(const Request& request) const;
  std::optional<Refused> start(const Caller& caller, Request& request);
  std::optional<Refused> create_world(const Caller& caller, const request::CreateWorld& wanted);
  WorldList list_worlds() const;
  WorldInfo as_granted(WorldInfo info) const;
  void keep_to_scope(AddressedReply& answer) const;

  const Services& server_;
  NetworkContext& context_;
  net::Connection& connection_;
  const Settings& settings_;
  Stats& stats_;
  SessionId id_;
  Stage stage_ = Stage::greeting;
  Role role_ = Role::observer;
  Grant grant_;
  // The name is for the log.
  std::string name_;
  // The Hello is kept while the session waits, unless it has been welcomed.
  std::unique_ptr<Hello> hello_;

  // These are null in the lobby, and once the session has left.
  WorldStream* world_ = nullptr;
  replication::View* view_ = nullptr;
  Host* host_ = nullptr;

  // Commands and requests beyond this wait in the client's socket.
  TokenBucket work_;
  // Other messages beyond this end the connection.
  TokenBucket control_rate_;
  std::size_t open_requests_ = 0;
  bool reading_ = true;
  net::Timer reading_timer_;

  LinkMeter link_;

  // These two cover the time since the last check of health.
  bool has_heard_ = true;
  bool has_sent_ = true;
  // These are the times when it fell too far behind, within Settings::resync_window.
  std::vector<Clock::time_point> overflows_;
  // It is set from such a time until the snapshot that follows it begins.
  std::optional<Clock::time_point> stalled_since_;
};

}  // namespace mobmind::runtime
