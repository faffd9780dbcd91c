// This file is a session's handshake.

#include <fmt/core.h>

#include "core/text.h"
#include "runtime/clients/session.h"

namespace mobmind::runtime {

void Session::take(Hello& hello) {
  if (stage_ != Stage::greeting) return close(CloseReason::bad_message, "a second Hello");
  if (!hello.client.empty()) name_ += " " + quote(hello.client);
  std::variant<Violation, Grant> access = server_.access.check(hello.token);
  if (auto* violation = std::get_if<Violation>(&access)) return take(*violation);
  take_grant(std::get<Grant>(std::move(access)));
  role_ = hello.role;
  if (role_ == Role::host && !grant_.may_host) {
    return close(CloseReason::forbidden, "the token does not allow the role of host");
  }
  if (!server_.worlds.is_open)
    return close(CloseReason::not_ready, "the server is loading its worlds");
  enter(hello);
}

void Session::take_grant(Grant grant) {
  grant_ = std::move(grant);
  if (!grant_.is_scoped() || grant_.world || std::exchange(context_.has_warned_of_wide_token, true))
    return;
  context_.log.warning(fmt::format(
      "the token of player {} names every world, so it also shows whoever has that id elsewhere",
      grant_.player));
}

std::optional<Refused> Session::renew(const std::string& token) {
  std::variant<Violation, Grant> access = server_.access.check(token);
  if (const auto* violation = std::get_if<Violation>(&access)) {
    return Refused{WireRefusal::forbidden, "renew_token.token: " + violation->message};
  }
  auto& fresh = std::get<Grant>(access);
  const bool allows_view =
      view_ == nullptr || (fresh.allows(view_->subscription) &&
                           fresh.allows(view_->wanted.value_or(view_->subscription)));
  if ((role_ == Role::host && !fresh.may_host) || fresh.player != grant_.player || !allows_view ||
      (world_ != nullptr && !fresh.allows_world(world_->info.name))) {
    return Refused{WireRefusal::forbidden,
                   "renew_token.token: it does not allow this connection's role, world, player or "
                   "subscription"};
  }
  take_grant(std::move(fresh));
  return std::nullopt;
}

Subscription Session::as_granted(Subscription subscription) const {
  subscription.repeats_warnings = role_ != Role::host;
  subscription.ends_with_player = grant_.is_scoped();
  return subscription;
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
      .scope_radius = grant_.radius,
      .compact = hello.encoding == replication::Encoding::compact};
  if (hello.lobby) return open(welcome);
  hello.subscription = as_granted(hello.subscription.value_or(grant_.widest()));
  if (WorldStream* world = admit_to_world(hello)) join(*world, hello, welcome);
}

// It closes the session if it may not join. In a cluster, it may have to wait instead.
WorldStream* Session::admit_to_world(const Hello& hello) {
  // The token comes first, so that it learns nothing of which other worlds there are.
  if (!hello.world.empty() && !grant_.allows_world(hello.world)) {
    close(CloseReason::forbidden, "the token does not allow world " + quote(hello.world));
    return nullptr;
  }
  std::string name = grant_.world.value_or(hello.world);
  if (name.empty()) name = server_.worlds.first_world;
  if (name.empty() || !grant_.allows_world(name)) {
    close(CloseReason::unknown_world, "there is no first world: name one");
    return nullptr;
  }
  WorldStream* world = server_.worlds.find_world(name);
  if (world == nullptr || world->is_leaving) {
    hello_ = std::make_unique<Hello>(hello);
    wait_for_world(name);
    return nullptr;
  }
  if (world->info.ending) {
    close(CloseReason::world_destroyed, "a host destroyed the world");
    return nullptr;
  }
  return allow(*hello.subscription) ? world : nullptr;
}

void Session::wait_for_world(const std::string& name) {
  stage_ = Stage::waiting;
  connection_.pause_reading();
  server_.placement.locate(name,
                           [&sessions = server_.sessions, id = id_, name](const Location& at) {
                             if (Client* session = sessions.find(id))
                               session->world_located(name, at);
                           });
}

void Session::world_stopped(const Close& farewell) {
  if (farewell.reason != CloseReason::not_ready) return close(farewell.reason, farewell.message);
  const std::string name = world_->info.name;
  leave(false);
  wait_for_world(name);
}

void Session::world_located(const std::string& name, const Location& location) {
  if (stage_ != Stage::waiting) return;
  if (const auto* elsewhere = std::get_if<Close>(&location)) {
    return close(elsewhere->reason, elsewhere->message, elsewhere->address);
  }
  if (std::holds_alternative<NoSuchWorld>(location)) {
    if (!hello_) return close(CloseReason::world_destroyed, "a host destroyed the world");
    return close(CloseReason::unknown_world, "there is no world " + quote(name));
  }
  if (!hello_) return close(CloseReason::not_ready, "the world has started again");
  stage_ = Stage::greeting;
  connection_.resume_reading();
  enter(*std::exchange(hello_, nullptr));
}

void Session::join(WorldStream& world, const Hello& hello, Welcome& welcome) {
  if (role_ == Role::host) {
    host_ = world.hosts.find_or_add(hello.host);
    if (host_ == nullptr) {
      return close(CloseReason::server_full,
                   fmt::format("the world has its {} hosts (--max-hosts)", settings_.max_hosts));
    }
    world.hosts.arrive(*host_, *this);
    welcome.host = host_->name;
    welcome.host_known = std::exchange(host_->is_known, true);
    welcome.last_sequence = host_->ledger.last_sequence();
    welcome.durable = host_->durable;
  }
  welcome.journalled = world.recording != nullptr;
  world_ = &world;
  world.clients.insert(this);
  welcome.world = as_granted(world.info);

  replication::Replicator::Resumable stream;
  if (hello.resume) {
    stream = find_stream(hello);
    ++(stream.view != nullptr ? stats_.resumes : stats_.refused_resumes);
  }
  welcome.resumed = stream.view != nullptr;
  welcome.resume_refusal = stream.refusal;
  open(welcome);

  if (stream.view == nullptr) {
    view_ = &world.replicator.attach(*this, *hello.subscription, hello.encoding);
  } else {
    view_ = stream.view;
    world.replicator.resume(*view_, hello.resume->tick, *this);
    if (view_ != nullptr && view_->subscription != *hello.subscription) {
      world.replicator.subscribe(*view_, *hello.subscription);
    }
  }
  world.send_pieces_soon();
}

replication::Replicator::Resumable Session::find_stream(const Hello& hello) const {
  const Resume& resume = *hello.resume;
  if (resume.epoch != world_->info.epoch) return {nullptr, "the world has a new epoch"};
  const auto stream = world_->replicator.find_stream(resume.stream, resume.tick);
  if (stream.view != nullptr && !grant_.allows(stream.view->subscription)) {
    return {nullptr, "the token does not allow the stream's subscription"};
  }
  if (stream.view != nullptr && stream.view->recipient.encoding != hello.encoding) {
    return {nullptr, "the stream has the other encoding"};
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
