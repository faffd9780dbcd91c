#pragma once

#include "net/connection.h"
#include "runtime/clients/access.h"
#include "runtime/worlds/hub.h"

namespace mobmind::runtime {

// One client, from its Hello to its Close. Its connection owns it.
class Session final : public net::ConnectionHandler, public replication::Subscriber {
 public:
  Session(Hub& hub, net::Connection& connection);

  // Leaves the world at once. The session itself lasts until the connection has closed.
  void close(CloseReason reason, std::string message, std::string address = {});
  // Its world has stopped here. It waits to be told where that runs next.
  void follow_world();
  // What a session that waits can be told, besides a Close.
  void world_is_here();
  void world_is_missing(const std::string& name);
  void send_results(std::vector<NumberedResult> results);
  // The host's durable mark has risen.
  void send_durable();
  void send_reply(AddressedReply answer);
  void send_status(const WorldStatus& status);
  // Called twice in each heartbeat interval.
  void check_health(Clock::time_point now);

  void on_frame(Bytes frame) override;
  void on_fault(net::Fault fault, std::string_view detail) override;
  void on_drained() override;
  void on_closed(net::CloseCause cause, std::string_view detail) override;

  void send(Bytes frame) override;
  std::size_t queued_bytes() const override { return connection_.queued_bytes(); }
  void on_resync(replication::ResyncCause cause) override;
  void on_replaced() override;

 private:
  enum class Stage { greeting, waiting, open, closed };

  // In session.cpp.
  void take(Violation& violation);
  void take(Subscription& subscription);
  void take(Commands& commands);
  void take(Ping& ping);
  void take(Pong& pong);
  void take(Goodbye& goodbye);
  bool allow_control_message();
  bool allow(const Subscription& subscription);
  void write(Bytes frame, std::uint64_t tag);
  void send_message(const ServerMessage& message);
  bool is_queue_full() const;
  void pace_reading();
  void leave(bool resumable);

  // In session_hello.cpp.
  void take(Hello& hello);
  void enter(Hello& hello);
  WorldStream* admit_to_world(const Hello& hello);
  void wait_for_world(const std::string& name);
  void join(WorldStream& channel, const Hello& hello, Welcome& welcome);
  replication::Replicator::Resumable find_stream(const Resume& resume) const;
  void open(const Welcome& welcome);

  // In session_requests.cpp.
  void take(Request& request);
  std::optional<Refused> check_rights(const RequestBody& body) const;
  std::optional<Refused> start(const Caller& caller, RequestBody& body);
  std::optional<Refused> create_world(const Caller& caller, const request::CreateWorld& wanted);
  std::optional<Refused> destroy_world(const Caller& caller, const std::string& name);
  std::optional<Refused> move_mob(const Caller& caller, const request::MoveMob& wanted);
  WorldList list_worlds() const;
  WorldInfo as_granted(WorldInfo info) const;
  void keep_to_scope(AddressedReply& answer) const;

  Hub& hub_;
  net::Connection& connection_;
  const Settings& settings_;
  Stats& stats_;
  SessionId id_;
  Stage stage_ = Stage::greeting;
  Role role_ = Role::observer;
  Grant grant_;
  // For the log.
  std::string name_;
  // While it waits, unless it has been welcomed.
  std::unique_ptr<Hello> hello_;

  // Null in the lobby, and once it has left.
  WorldStream* channel_ = nullptr;
  replication::View* view_ = nullptr;
  Host* host_ = nullptr;

  // Commands and requests beyond this wait in the client's socket.
  TokenBucket work_;
  // Other messages beyond this end the connection.
  TokenBucket control_rate_;
  std::size_t open_requests_ = 0;
  bool reading_ = true;
  net::Timer reading_timer_;

  // Since the last check of health.
  bool has_heard_ = true;
  bool has_sent_ = true;
  // When its queue overflowed, in the last minute.
  std::vector<Clock::time_point> overflows_;
  // Set from an overflow until the snapshot that follows it begins.
  std::optional<Clock::time_point> stalled_since_;
};

}  // namespace mobmind::runtime
