// A session's handshake.

#include <fmt/core.h>

#include "core/text.h"
#include "runtime/clients/session.h"
#include "runtime/worlds/cluster_placement.h"

namespace mobmind::runtime {

void Session::take(Hello& hello) {
  if (stage_ != Stage::greeting) return close(CloseReason::bad_message, "a second Hello");
  if (!hello.client.empty()) name_ += " " + quote(hello.client);
  std::variant<Violation, Grant> access = check_access(settings_, hello.token);
  if (auto* violation = std::get_if<Violation>(&access)) return take(*violation);
  grant_ = std::get<Grant>(std::move(access));
  role_ = hello.role;
  if (role_ == Role::host && !grant_.may_host) {
    return close(CloseReason::forbidden, "the token does not allow the role of host");
  }
  if (!hub_.is_ready()) return close(CloseReason::not_ready, "the server is loading its worlds");
  enter(hello);
}

void Session::enter(Hello& hello) {
  const std::size_t frame_bytes =
      role_ == Role::host ? settings_.max_frame_bytes : settings_.max_observer_frame_bytes;
  Welcome welcome{
      .server = "mobmind " MOBMIND_VERSION,
      .role = role_,
      .heartbeat_ms = static_cast<std::uint32_t>(milliseconds_of(settings_.heartbeat).count()),
      .timeout_ms =
          static_cast<std::uint32_t>(milliseconds_of(settings_.heartbeat_timeout).count()),
      .max_frame_bytes = static_cast<std::uint32_t>(frame_bytes),
      .scope_player = grant_.player,
      .scope_radius = grant_.radius};
  if (hello.lobby) return open(welcome);
  if (!hello.subscription) hello.subscription = grant_.widest();
  if (WorldStream* channel = admit_to_world(hello)) join(*channel, hello, welcome);
}

// Closes the session if it may not join. In a cluster, it may have to wait instead.
WorldStream* Session::admit_to_world(const Hello& hello) {
  // The token comes first, so that it learns nothing of which other worlds there are.
  if (!hello.world.empty() && !grant_.allows_world(hello.world)) {
    close(CloseReason::forbidden, "the token does not allow world " + quote(hello.world));
    return nullptr;
  }
  const std::string name = grant_.world.value_or(hello.world);
  WorldStream* channel = hub_.find_world(name);
  const std::string& full_name = name.empty() ? hub_.first_world() : name;
  if (hub_.member() != nullptr && (channel == nullptr || channel->is_leaving) &&
      grant_.allows_world(full_name)) {
    hello_ = std::make_unique<Hello>(hello);
    wait_for_world(full_name);
    return nullptr;
  }
  if (channel == nullptr || !grant_.allows_world(channel->info.name)) {
    close(CloseReason::unknown_world,
          name.empty() ? "there is no first world: name one" : "there is no world " + quote(name));
    return nullptr;
  }
  if (channel->is_leaving) {
    close(CloseReason::not_ready, "the world is stopping");
    return nullptr;
  }
  return allow(*hello.subscription) ? channel : nullptr;
}

void Session::wait_for_world(const std::string& name) {
  stage_ = Stage::waiting;
  connection_.pause_reading();
  hub_.member()->find_world(id_, name);
}

void Session::follow_world() {
  const std::string name = channel_->info.name;
  leave(false);
  wait_for_world(name);
}

void Session::world_is_here() {
  if (stage_ != Stage::waiting) return;
  if (!hello_) return close(CloseReason::not_ready, "the world has started again");
  stage_ = Stage::greeting;
  connection_.resume_reading();
  enter(*std::exchange(hello_, nullptr));
}

void Session::world_is_missing(const std::string& name) {
  if (!hello_) return close(CloseReason::world_destroyed, "a host destroyed the world");
  close(CloseReason::unknown_world, "there is no world " + quote(name));
}

void Session::join(WorldStream& channel, const Hello& hello, Welcome& welcome) {
  if (role_ == Role::host) {
    host_ = hub_.find_host(channel, hello.host);
    if (host_ == nullptr) {
      return close(CloseReason::server_full,
                   fmt::format("the world has its {} hosts (--max-hosts)", settings_.max_hosts));
    }
    hub_.host_arrived(channel, *host_, *this);
    welcome.host = host_->name;
    welcome.host_known = std::exchange(host_->has_been_welcomed, true);
    welcome.last_sequence = host_->ledger.last_sequence();
    welcome.durable = host_->durable;
  }
  welcome.journalled = channel.recording != nullptr;
  channel_ = &channel;
  channel.sessions.insert(this);
  welcome.world = as_granted(channel.info);

  replication::Replicator::Resumable stream;
  if (hello.resume) {
    stream = find_stream(*hello.resume);
    ++(stream.view != nullptr ? stats_.resumes : stats_.refused_resumes);
  }
  welcome.resumed = stream.view != nullptr;
  welcome.resume_refusal = stream.refusal;
  open(welcome);

  if (stream.view == nullptr) {
    view_ = &channel.replicator.attach(*this, *hello.subscription);
  } else {
    view_ = stream.view;
    channel.replicator.resume(*view_, hello.resume->tick, *this);
    if (view_->subscription != *hello.subscription) {
      channel.replicator.subscribe(*view_, *hello.subscription);
    }
  }
  hub_.send_pieces_soon(channel);
}

replication::Replicator::Resumable Session::find_stream(const Resume& resume) const {
  if (resume.epoch != channel_->info.epoch) return {nullptr, "the world has a new epoch"};
  const auto stream = channel_->replicator.find_stream(resume.stream, resume.tick);
  if (stream.view != nullptr && !grant_.allows(stream.view->subscription)) {
    return {nullptr, "the token does not allow the stream's subscription"};
  }
  return stream;
}

void Session::open(const Welcome& welcome) {
  stage_ = Stage::open;
  ++stats_.clients[role_];
  if (role_ == Role::host) work_ = TokenBucket(settings_.command_rate);
  connection_.finish_handshake();
  connection_.set_max_frame_bytes(welcome.max_frame_bytes);
  connection_.set_idle_timeout(milliseconds_of(settings_.heartbeat_timeout));
  send_message(welcome);
}

}  // namespace mobmind::runtime
