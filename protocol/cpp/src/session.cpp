#include "mobmind/session.h"

#include <algorithm>
#include <cstring>

#include "outbox.h"

namespace mobmind::client {

namespace {

using Builder = flatbuffers::FlatBufferBuilder;

constexpr std::uint32_t kProtocolVersion = 1;
constexpr std::size_t kPrefixBytes = sizeof(flatbuffers::uoffset_t);
constexpr std::size_t kKeptBufferBytes = std::size_t{64} * 1024;
constexpr double kMostTicksAhead = 4;

Error protocol_error(std::string message) {
  return {.kind = ErrorKind::protocol, .message = std::move(message)};
}

Error error_of(const wire::Close& close) {
  const bool is_redirect = close.reason() == wire::CloseReason::redirect;
  return {.kind = ErrorKind::closed_by_server,
          .message = std::string(text_of(close.message())),
          .will_retry = close.retry(),
          .reason = close.reason(),
          .redirect = std::string(is_redirect ? text_of(close.address()) : "")};
}

// The size includes its prefix.
std::size_t frame_size(const std::uint8_t* prefix) {
  flatbuffers::uoffset_t size = 0;
  std::memcpy(&size, prefix, sizeof size);
  return kPrefixBytes + flatbuffers::EndianScalar(size);
}

bool is_aligned(const std::uint8_t* at) {
  return reinterpret_cast<std::uintptr_t>(at) % sizeof(std::uint64_t) == 0;
}

// This gives null unless every offset in it stays inside the frame.
const wire::ServerMessage* verified(Bytes frame) {
  constexpr flatbuffers::uoffset_t kDeepest = 16;
  // The default of a million tables would refuse a large and honest batch.
  flatbuffers::Verifier verifier(frame.data(), frame.size(), kDeepest,
                                 static_cast<flatbuffers::uoffset_t>(frame.size()));
  if (!wire::VerifySizePrefixedServerMessageBuffer(verifier)) return nullptr;
  return wire::GetSizePrefixedServerMessage(frame.data());
}

flatbuffers::Offset<wire::Subscription> encode(Builder& builder, const Subscription& wanted,
                                               std::uint32_t id) {
  const wire::Vec3 min(wanted.min.x, wanted.min.y, wanted.min.z);
  const wire::Vec3 max(wanted.max.x, wanted.max.y, wanted.max.z);
  const auto kinds =
      builder.CreateVectorScalarCast<std::uint8_t>(wanted.kinds.data(), wanted.kinds.size());
  return wire::CreateSubscription(builder, id, wanted.interest, &min, &max, wanted.player,
                                  wanted.radius, kinds, wanted.thin, wanted.budget);
}

}  // namespace

std::string describe(const Error& error) {
  const std::string server = error.server.empty() ? "the server" : error.server;
  switch (error.kind) {
    case ErrorKind::unreachable:
      return "cannot reach " + server + ": " + error.message;
    case ErrorKind::tls:
      return "TLS with " + server + " failed: " + error.message;
    case ErrorKind::connection_lost:
    case ErrorKind::timeout:
      return "lost the connection to " + server + ": " + error.message;
    case ErrorKind::protocol:
      return "cannot understand " + server + ": " + error.message;
    case ErrorKind::closed_by_server:
      break;
  }
  std::string reason = wire::EnumNameCloseReason(error.reason);
  if (reason.empty()) reason = "reason " + std::to_string(static_cast<int>(error.reason));
  return server + " closed the connection (" + reason + "): " + error.message;
}

Session::Session(Options options)
    : options_(std::move(options)), outbox_(std::make_unique<Outbox>(options_.max_pending)) {
  options_.max_frame_bytes = std::min<std::size_t>(options_.max_frame_bytes, 1U << 30U);
}

Session::~Session() = default;

double Session::now(Clock::time_point time) const {
  if (is_paused_ || is_stepped_) return tick_;
  const double ticks = std::chrono::duration<double>(time - tick_at_).count() * tick_rate_;
  return tick_ + std::clamp(ticks, 0.0, kMostTicksAhead);
}

void Session::subscribe(Subscription subscription) {
  options_.subscription = std::move(subscription);
  ++subscription_id_;
  if (state_ == State::apart) return;
  outbox_->flush();
  outbox_->put([&](Builder& to) { return encode(to, *options_.subscription, subscription_id_); });
  on_output();
}

void Session::send(Command command, ResultCallback done) {
  outbox_->add(Outbox::PendingCommand{std::move(command), std::move(done)});
  on_output();
}

void Session::ask_any(wire::RequestBody kind, TableWriter write, std::string world,
                      wire::ReplyBody answer, ReplyCallback done) {
  outbox_->add(
      Outbox::PendingRequest{kind, std::move(write), answer, std::move(done), std::move(world)});
  on_output();
}

std::size_t Session::pending() const { return outbox_->pending(); }

void Session::begin(Clock::time_point time) {
  if (options_.fresh_token) options_.token = options_.fresh_token();
  state_ = State::greeting;
  heard_at_ = time;
  partial_.clear();
  outbox_->put([&](Builder& to) {
    flatbuffers::Offset<wire::Subscription> subscription;
    if (options_.subscription) subscription = encode(to, *options_.subscription, subscription_id_);
    flatbuffers::Offset<wire::Resume> resume;
    if (stream_) resume = wire::CreateResume(to, epoch_, tick_, *stream_);
    return wire::CreateHello(to, kProtocolVersion, kProtocolVersion, options_.role,
                             to.CreateString(options_.token), to.CreateString(options_.world),
                             options_.lobby, to.CreateString(options_.host), subscription, resume,
                             to.CreateString(options_.client_name), options_.compact);
  });
  on_output();
}

void Session::take_output(std::vector<std::uint8_t>& output, Clock::time_point time) {
  outbox_->flush();
  if (outbox_->take_frames(output)) spoke_at_ = time;
}

std::optional<Error> Session::check_heartbeat(Clock::time_point time) {
  if (!is_connected()) return {};
  // The ping goes early, so that the next check is still in time.
  if (heartbeat_ > Duration::zero() && time - spoke_at_ >= heartbeat_ / 2) {
    outbox_->put([](Builder& to) { return wire::CreatePing(to); });
    on_output();
  }
  if (timeout_ == Duration::zero() || time - heard_at_ < timeout_) return {};
  return Error{.kind = ErrorKind::timeout,
               .message = "nothing came for " + std::to_string(timeout_.count()) + " ms",
               .will_retry = true};
}

void Session::settle() { outbox_->settle(); }

void Session::say_goodbye() {
  if (state_ == State::apart) return;
  outbox_->flush();
  outbox_->put([](Builder& to) { return wire::CreateClose(to); });
  stream_.reset();
}

void Session::end(bool will_retry) {
  state_ = State::apart;
  outbox_->disconnect(will_retry);
  settle();
}

std::optional<Error> Session::receive(Bytes bytes, Clock::time_point time) {
  heard_at_ = time;
  std::optional<Error> error;
  while (!bytes.empty() && !error && state_ != State::apart) error = take_frame(bytes);
  settle();
  return error;
}

// A whole and aligned frame is read where it lies; any other is gathered in `partial_`.
std::optional<Error> Session::take_frame(Bytes& bytes) {
  const auto take = [&](std::size_t count) {
    const Bytes taken = bytes.first(std::min(count, bytes.size()));
    bytes = bytes.subspan(taken.size());
    return taken;
  };
  const auto gather = [&](std::size_t size) {
    const Bytes taken = take(size - std::min(size, partial_.size()));
    partial_.insert(partial_.end(), taken.begin(), taken.end());
    return partial_.size() >= size;
  };
  const bool in_place =
      partial_.empty() && bytes.size() >= kPrefixBytes && is_aligned(bytes.data());
  if (!in_place && !gather(kPrefixBytes)) return {};
  const std::size_t size = frame_size(in_place ? bytes.data() : partial_.data());
  if (size - kPrefixBytes > options_.max_frame_bytes) {
    return protocol_error(
        "a frame of " + std::to_string(size - kPrefixBytes) + " bytes is over the limit of " +
        std::to_string(options_.max_frame_bytes) +
        (is_connected() ? "" : "; is this Mobmind's event port, and does it want TLS?"));
  }
  if (in_place && bytes.size() >= size) return handle_frame(take(size));
  if (!gather(size)) return {};
  std::optional<Error> error = handle_frame(partial_);
  if (partial_.capacity() > kKeptBufferBytes) partial_ = std::vector<std::uint8_t>();
  partial_.clear();
  return error;
}

std::optional<Error> Session::handle_frame(Bytes frame) {
  const wire::ServerMessage* message = verified(frame);
  if (message == nullptr) return protocol_error("a frame is not a ServerMessage");
  message = unpacker_.unpack(*message);
  if (message == nullptr) {
    stream_.reset();
    return protocol_error("a frame's packed events are malformed");
  }
  if (on_message) on_message(*message, frame.size());
  if (state_ == State::apart || message->body_type() > wire::ServerBody::MAX) return {};
  if (message->body() == nullptr) return protocol_error("a message has no body");
  if (const auto* close = message->body_as_Close()) return error_of(*close);
  if (const auto* welcome = message->body_as_Welcome()) return handle_welcome(*welcome);
  if (const auto* ping = message->body_as_Ping()) {
    outbox_->put([&](Builder& to) { return wire::CreatePong(to, ping->value()); });
    on_output();
    return {};
  }
  if (!is_connected()) return protocol_error("a message came before the Welcome");
  if (const auto* batch = message->body_as_Batch()) return handle_batch(*batch);
  if (const auto* snapshot = message->body_as_Snapshot()) handle_snapshot(*snapshot);
  if (const auto* results = message->body_as_Results()) outbox_->resolve(*results);
  if (const auto* reply = message->body_as_Reply()) outbox_->resolve(*reply);
  if (const auto* status = message->body_as_WorldStatus()) is_paused_ = status->paused();
  return {};
}

std::optional<Error> Session::handle_welcome(const wire::Welcome& welcome) {
  if (is_connected()) return protocol_error("a second Welcome came");
  if (welcome.version() != kProtocolVersion) {
    return protocol_error("it chose protocol version " + std::to_string(welcome.version()));
  }
  if (const wire::WorldInfo* world = welcome.world()) {
    if (world->tick_rate() == 0) return protocol_error("its world has a tick rate of 0");
    if (world->epoch() < epoch_) {
      return Error{.kind = ErrorKind::connection_lost,
                   .message = "it runs an older epoch of the world",
                   .will_retry = true};
    }
    options_.world = text_of(world->name());
    epoch_ = world->epoch();
    tick_rate_ = world->tick_rate();
    is_paused_ = world->paused();
    is_stepped_ = world->stepped();
  }
  if (!welcome.resumed()) {
    stream_.reset();
    synced_id_.reset();
  }
  state_ = State::connected;
  options_.host = text_of(welcome.host());
  heartbeat_ = Duration(welcome.heartbeat_ms());
  timeout_ = Duration(welcome.timeout_ms());
  outbox_->connect(welcome);
  // A resumed stream may see no difference, and then sends no end mark unless it is asked.
  if (welcome.resumed() && options_.subscription && synced_id_ != subscription_id_) {
    outbox_->put([&](Builder& to) { return encode(to, *options_.subscription, subscription_id_); });
  }
  settle();
  if (on_connected) on_connected(welcome);
  on_output();
  return {};
}

void Session::handle_snapshot(const wire::Snapshot& snapshot) {
  stream_.reset();
  synced_id_.reset();
  if (on_resync && snapshot.resync() != wire::ResyncCause::none) on_resync(snapshot.resync());
  if (snapshot.reset()) {
    for (const auto& held : replica_.entities()) {
      if (on_removed) on_removed(held.second);
    }
    replica_.reset(tick_rate_);
  }
  if (snapshot.reset() || snapshot.tick() != tick_) advance_to(snapshot.tick());
  apply(snapshot.events());
  if (!snapshot.last()) return;
  stream_ = snapshot.stream();
  synced_id_ = snapshot.subscription();
  if (on_synced && is_synced()) on_synced();
}

std::optional<Error> Session::handle_batch(const wire::Batch& batch) {
  if (batch.tick() != tick_ + 1) {
    // The replica has missed something, so only a new snapshot can mend it.
    stream_.reset();
    return Error{.kind = ErrorKind::protocol,
                 .message = "the batch of tick " + std::to_string(batch.tick()) + " followed " +
                            std::to_string(tick_),
                 .will_retry = true};
  }
  advance_to(batch.tick());
  apply(batch.events());
  if (on_tick) on_tick(batch);
  return {};
}

void Session::advance_to(Tick tick) {
  tick_ = tick;
  tick_at_ = heard_at_;
}

void Session::apply(const flatbuffers::Vector<flatbuffers::Offset<wire::Event>>* events) {
  if (events == nullptr) return;
  for (const wire::Event* event : *events) {
    if (!is_known(*event)) continue;
    const bool removes = removes_entity(event->body_type());
    if (removes) announce(*event);
    if (options_.keep_replica) replica_.apply(tick_, *event);
    if (!removes) announce(*event);
  }
}

void Session::announce(const wire::Event& event) {
  const wire::EventBody kind = event.body_type();
  const auto tell = [&](const auto& callback, const auto&... details) {
    const Entity* entity = callback ? replica_.find(event.entity()) : nullptr;
    if (entity != nullptr) callback(*entity, details...);
  };
  if (adds_entity(kind)) tell(on_added);
  if (on_event) on_event(event);
  if (const auto& typed = typed_callbacks_[static_cast<std::size_t>(kind)]) typed(event);
  if (const auto* body = event.body_as_TargetChanged()) tell(on_target_changed, *body);
  if (const auto* body = event.body_as_TargetFound()) tell(on_target_found, *body);
  if (const auto* body = event.body_as_TargetLost()) tell(on_target_lost, *body);
  if (removes_entity(kind)) tell(on_removed);
}

}  // namespace mobmind::client
