#pragma once

// A session speaks the protocol and keeps the replica, over any transport.

#include <array>
#include <memory>
#include <type_traits>

#include "mobmind/commands.h"
#include "mobmind/options.h"
#include "mobmind/replica.h"
#include "mobmind/unpacker.h"

namespace mobmind::client {

class Outbox;

// This is the protocol without a socket. Client adds one; to bring your own, see the last group of
// calls. Tables and entities passed to a callback are valid during the call. A callback may use
// every call above that group, but must not throw or destroy the session.
class Session {
 public:
  explicit Session(Options options);
  virtual ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // This comes after every handshake. A host whose Welcome is not `host_known` adds its players
  // (again).
  std::function<void(const wire::Welcome&)> on_connected;
  // This comes after every failed attempt and every lost connection.
  std::function<void(const Error&)> on_error;
  // A snapshot has ended: the replica holds the whole interest.
  std::function<void()> on_synced;
  // The client fell behind and has missed events. The replica is about to be reset.
  std::function<void(wire::ResyncCause)> on_resync;
  // This comes after a tick's events.
  std::function<void(const wire::Batch&)> on_tick;
  // This gets every message, verified and unpacked, before it is applied, with the size of its
  // frame.
  std::function<void(const wire::ServerMessage&, std::size_t)> on_message;

  // These come after the event is applied, or just before if it removes the entity.
  std::function<void(const wire::Event&)> on_event;
  std::function<void(const Entity&, const wire::TargetChanged&)> on_target_changed;
  std::function<void(const Entity&, const wire::TargetFound&)> on_target_found;
  std::function<void(const Entity&, const wire::TargetLost&)> on_target_lost;
  // The replica gains or loses an entity, for whatever cause, including a reset.
  std::function<void(const Entity&)> on_added;
  std::function<void(const Entity&)> on_removed;

  // This sets the callback for one kind of event, such as on<wire::Died>(...). The id is 0 for an
  // event that belongs to no entity.
  template <class Body>
  void on(std::function<void(EntityId, const Body&)> callback) {
    constexpr wire::EventBody kKind = wire::EventBodyTraits<Body>::enum_value;
    static_assert(kKind != wire::EventBody::NONE, "not an event");
    auto& slot = typed_callbacks_[static_cast<std::size_t>(kKind)];
    slot = nullptr;
    if (!callback) return;
    slot = [call = std::move(callback)](const wire::Event& event) {
      call(event.entity(), *static_cast<const Body*>(event.body()));
    };
  }

  const Replica& replica() const { return replica_; }
  // This is the tick of the latest batch or snapshot.
  Tick tick() const { return tick_; }
  // This is the tick to draw at, with a fraction. It stops a few ticks on when no batch follows.
  double now(Clock::time_point time = Clock::now()) const;
  std::uint32_t tick_rate() const { return tick_rate_; }
  const std::string& world() const { return options_.world; }
  bool is_connected() const { return state_ == State::connected; }
  // This is true when it is connected, and the replica holds the whole of the latest subscription.
  bool is_synced() const { return is_connected() && synced_id_ == subscription_id_; }
  bool is_paused() const { return is_paused_; }
  const Options& options() const { return options_; }

  // This replaces the subscription, now and for later connections.
  void subscribe(Subscription subscription);
  void set_token(std::string token) { options_.token = std::move(token); }

  // Commands and requests go out in order, and wait while there is no connection. A command that a
  // cut left without a result is sent again, and applied at most once. `done` is called once, never
  // inside this call, unless the session is destroyed first.
  void send(Command command, ResultCallback done = {});
  // `done` takes (const Result&, const Body*), where the body is null unless the result is ok; or
  // only the Result when there is no body.
  template <class Body, class Callback = std::nullptr_t>
  void ask(Request<Body> request, Callback done = nullptr) {
    ask_any(request.kind, std::move(request.write), std::move(request.world),
            wire::ReplyBodyTraits<Body>::enum_value,
            [call = std::move(done)]([[maybe_unused]] const Result& result,
                                     [[maybe_unused]] const void* body) mutable {
              if constexpr (std::is_null_pointer_v<Callback>) {
                (void)call;
              } else if constexpr (std::is_void_v<Body>) {
                call(result);
              } else {
                call(result, static_cast<const Body*>(body));
              }
            });
  }
  // These are commands and requests whose callbacks are still to come.
  std::size_t pending() const;

  // The calls below are for a transport of your own.

  // A new connection is open, so this queues the Hello.
  void begin(Clock::time_point time);
  // This takes the server's bytes, cut anywhere. After an error, end the connection and call end().
  std::optional<Error> receive(Bytes bytes, Clock::time_point time);
  // This appends the frames to send.
  void take_output(std::vector<std::uint8_t>& output, Clock::time_point time);
  // Call it about once a second. It queues a ping when one is due, and reports a silent server.
  std::optional<Error> check_heartbeat(Clock::time_point time);
  // This calls back for what was refused before it could be sent. receive() does this too.
  void settle();
  // This queues what is unsent and then a Close. Send the output, then call end(false).
  void say_goodbye();
  // The connection is gone. If no other will follow, everything pending is lost.
  void end(bool will_retry);

 protected:
  // take_output() or settle() has something to do.
  virtual void on_output() {}

 private:
  enum class State { apart, greeting, connected };

  void ask_any(wire::RequestBody kind, TableWriter write, std::string world, wire::ReplyBody answer,
               std::function<void(const Result&, const void*)> done);
  std::optional<Error> take_frame(Bytes& bytes);
  std::optional<Error> handle_frame(Bytes frame);
  std::optional<Error> handle_welcome(const wire::Welcome& welcome);
  void handle_snapshot(const wire::Snapshot& snapshot);
  std::optional<Error> handle_batch(const wire::Batch& batch);
  void advance_to(Tick tick);
  void apply(const flatbuffers::Vector<flatbuffers::Offset<wire::Event>>* events);
  void announce(const wire::Event& event);

  Options options_;
  State state_ = State::apart;
  std::unique_ptr<Outbox> outbox_;
  // This is the start of a frame whose end has not come.
  std::vector<std::uint8_t> partial_;
  Unpacker unpacker_;
  Replica replica_;
  std::array<std::function<void(const wire::Event&)>,
             static_cast<std::size_t>(wire::EventBody::MAX) + 1>
      typed_callbacks_;

  std::uint64_t epoch_ = 0;
  // This is empty while a snapshot is incomplete, which cannot be resumed.
  std::optional<std::uint64_t> stream_;
  Tick tick_ = 0;
  std::uint32_t tick_rate_ = 20;
  bool is_paused_ = false;
  bool is_stepped_ = false;
  std::uint32_t subscription_id_ = 0;
  std::optional<std::uint32_t> synced_id_;

  Duration heartbeat_{0};
  Duration timeout_{0};
  Clock::time_point heard_at_;
  Clock::time_point spoke_at_;
  Clock::time_point tick_at_;
};

}  // namespace mobmind::client
