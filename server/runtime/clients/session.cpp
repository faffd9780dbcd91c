#include "runtime/clients/session.h"

#include <fmt/core.h>

namespace mobmind::runtime {

namespace {

// These are the tags for Connection::drop_unsent().
constexpr std::uint64_t kKept = 0;
constexpr std::uint64_t kDroppable = 1;

constexpr std::size_t kResultsInAMessage = 1024;

CloseReason reason_for(net::Fault fault) {
  switch (fault) {
    case net::Fault::frame_too_large:
      return CloseReason::frame_too_large;
    case net::Fault::malformed_frame:
      return CloseReason::malformed_frame;
    case net::Fault::handshake_timeout:
      return CloseReason::handshake_timeout;
    case net::Fault::idle_timeout:
      return CloseReason::heartbeat_timeout;
    case net::Fault::too_many_connections:
      return CloseReason::server_full;
  }
  return CloseReason::internal_error;
}

}  // namespace

Session::Session(const Services& server, net::Connection& connection)
    : Holder(server.context.queue_memory),
      server_(server),
      context_(server.context),
      connection_(connection),
      settings_(context_.settings),
      stats_(context_.stats),
      id_(server.sessions.add(*this)),
      name_(connection.peer()),
      work_(settings_.message_rate),
      control_rate_(settings_.message_rate),
      reading_timer_(context_.loop) {}

void Session::on_frame(Bytes frame) {
  has_heard_ = true;
  if (!keeps_its_access()) return;
  ClientMessage message = decode(frame);
  const bool may_come_first = std::holds_alternative<Hello>(message) ||
                              std::holds_alternative<Violation>(message) ||
                              std::holds_alternative<Goodbye>(message);
  if (stage_ == Stage::greeting && !may_come_first) {
    return close(CloseReason::bad_message, "the first message must be a Hello");
  }
  std::visit([this](auto& body) { this->take(body); }, message);
  pace_reading();
}

// A client that can fetch a fresh token should come back with it, and resume.
bool Session::keeps_its_access() {
  if (stage_ != Stage::open) return true;
  std::optional<Violation> objection = server_.access.objection_to(grant_);
  if (objection) end({objection->reason, std::move(objection->message), true});
  return !objection;
}

void Session::take(Violation& violation) { close(violation.reason, std::move(violation.message)); }

void Session::take(Goodbye&) { close(CloseReason::normal, ""); }

void Session::take(Ping& ping) {
  if (allow_control_message()) send_message(Pong{ping.value});
}

void Session::take(Pong& pong) {
  // An answer that the server asked for is no flood.
  if (!link_.note_pong(pong.value, Clock::now())) allow_control_message();
}

void Session::take(Subscription& subscription) {
  if (world_ == nullptr) return close(CloseReason::bad_message, "the lobby has no subscriptions");
  if (!allow_control_message() || !allow(subscription)) return;
  world_->replicator.subscribe(*view_, as_granted(subscription));
  world_->send_pieces_soon();
}

void Session::take(Commands& commands) {
  if (host_ == nullptr) return close(CloseReason::forbidden, "only a host in a world may command");
  // A world that keeps time never gets here with a full queue, since reading stops first.
  const bool busy = is_queue_full() && (world_->info.stepped || world_->info.paused);
  std::vector<Input> inputs;
  std::vector<NumberedResult> results;
  std::size_t work = 0;
  for (NumberedCommand& next : commands.commands) {
    if (world_->is_replay) next.body = Refused{WireRefusal::forbidden, "the world is a replay"};
    auto* command = std::get_if<Command>(&next.body);
    const std::size_t weight = command != nullptr ? weight_of(*command) : 1;
    work += weight;
    if (!host_->ledger.is_new(next.sequence)) {
      if (auto earlier = host_->ledger.recall(next.sequence)) results.push_back(*earlier);
    } else if (command != nullptr && !busy) {
      host_->ledger.open(next.sequence);
      host_->queued_weight += weight;
      inputs.push_back({host_->id, next.sequence, std::move(*command)});
    } else {
      Refused refused = command == nullptr
                            ? std::get<Refused>(std::move(next.body))
                            : Refused{WireRefusal::busy, "too many commands wait for a Step"};
      results.push_back({next.sequence, refused.refusal, std::move(refused.message)});
      host_->ledger.record(results.back());
      ++stats_.commands[refused.refusal];
    }
  }
  work_.spend(static_cast<double>(std::max<std::size_t>(work, 1)), Clock::now());
  if (!inputs.empty()) context_.ticker.push(world_->info.epoch, std::move(inputs));
  send_results(std::move(results));
}

bool Session::allow_control_message() {
  const Clock::time_point now = Clock::now();
  control_rate_.spend(1, now);
  if (!control_rate_.is_overdrawn(now)) return true;
  close(CloseReason::flooding,
        fmt::format("more than {} messages a second (--message-rate)", settings_.message_rate));
  return false;
}

bool Session::allow(const Subscription& subscription) {
  if (!grant_.allows(subscription)) {
    close(CloseReason::forbidden,
          fmt::format("the token allows only following player {} within {} m", grant_.player,
                      grant_.radius));
  } else if (subscription.radius > static_cast<float>(settings_.max_follow_radius)) {
    close(CloseReason::bad_message,
          fmt::format("Subscription.radius: is more than {} m (--max-follow-radius)",
                      settings_.max_follow_radius));
  }
  return stage_ != Stage::closed;
}

bool Session::is_queue_full() const {
  return host_ != nullptr && host_->queued_weight >= settings_.max_queued_commands;
}

// A client that sends too much is slowed down by its own socket, and loses nothing.
void Session::pace_reading() {
  if (stage_ != Stage::open) return;
  const bool overdrawn = work_.is_overdrawn(Clock::now());
  if (overdrawn) reading_timer_.at(work_.paid_until(), [this] { pace_reading(); });
  // Where only a Step empties the queue, the Step must still get through.
  const bool awaits_ticks = is_queue_full() && !world_->info.stepped && !world_->info.paused;
  const bool reading = !overdrawn && !awaits_ticks && open_requests_ < settings_.max_open_requests;
  if (reading == std::exchange(reading_, reading)) return;
  link_.forget_pings();
  if (reading) {
    connection_.resume_reading();
  } else {
    connection_.pause_reading();
  }
}

void Session::write(Bytes frame, std::uint64_t tag) {
  has_sent_ = true;
  stats_.sent_bytes += frame.size();
  connection_.send(frame, tag);
}

// A world that waits for its host has no present to lag behind. And a host may be the one that
// gives out loot, so it loses nothing while its queue has room, unless it has asked to be thinned.
bool Session::is_judged_by_age() const {
  if (view_ == nullptr || world_->info.stepped || world_->info.paused) return false;
  return role_ == Role::observer || view_->subscription.thin;
}

replication::Backlog Session::backlog() {
  replication::Backlog backlog{.bytes = queued_bytes()};
  if (!is_judged_by_age()) return backlog;
  backlog.seconds = seconds_of(connection_.lag());
  if (view_->subscription.thin) {
    const Clock::time_point now = Clock::now();
    backlog.seconds = std::max(backlog.seconds, link_.lag(now));
    backlog.link_rate = link_.rate(now);
  }
  return backlog;
}

void Session::send(Bytes frame) {
  stalled_since_.reset();
  context_.queue_memory.make_room(frame.size());
  // This may have been the queue that had to go.
  if (stalled_since_ || stage_ == Stage::closed) return;
  if (reading_ && is_judged_by_age() && view_->subscription.thin) {
    if (const auto value = link_.note_sending(frame.size(), Clock::now())) {
      write(encode(Ping{*value}), kKept);
    }
  }
  write(frame, kDroppable);
}

void Session::send_message(const ServerMessage& message) {
  const auto is_full = [this] {
    return stage_ != Stage::closed && queued_bytes() > settings_.replication.max_queue_bytes;
  };
  if (is_full() && view_ != nullptr && !stalled_since_) {
    world_->replicator.resync(*view_, replication::ResyncCause::slow_reader);
  }
  if (is_full()) close(CloseReason::slow_reader, "its results and replies fill its queue");
  if (stage_ == Stage::closed) return;
  const Bytes frame = encode(message);
  context_.queue_memory.note_growth(frame.size());
  write(frame, kKept);
}

// Batches go first. What is left after them can only go with the connection.
void Session::shed() {
  ++stats_.shed_queues;
  if (view_ != nullptr && !stalled_since_) {
    return world_->replicator.resync(*view_, replication::ResyncCause::slow_reader);
  }
  close(CloseReason::slow_reader, "all queues together are too long (--max-total-queue-bytes)");
  connection_.abort();
}

void Session::send_results(std::vector<NumberedResult> results) {
  const std::uint64_t durable = host_ != nullptr ? host_->durable : 0;
  for (std::size_t first = 0; first < results.size(); first += kResultsInAMessage) {
    const auto part =
        std::span(results).subspan(first, std::min(kResultsInAMessage, results.size() - first));
    send_message(
        Results{{std::move_iterator(part.begin()), std::move_iterator(part.end())}, durable});
  }
  pace_reading();
}

void Session::send_durable() { send_message(Results{.durable = host_->durable}); }

void Session::send_status(const WorldStatus& status) {
  send_message(status);
  pace_reading();
}

void Session::on_resync(replication::ResyncCause cause) {
  ++stats_.resyncs[cause];
  connection_.drop_unsent();
  if (cause == replication::ResyncCause::server_behind) {
    return context_.log_sparingly(name_ + " starts again from a snapshot: the server is behind");
  }
  const Clock::time_point now = Clock::now();
  std::erase_if(overflows_,
                [&](auto when) { return seconds_of(now - when) > settings_.resync_window; });
  overflows_.push_back(now);
  stalled_since_ = stalled_since_.value_or(now);
  if (overflows_.size() > settings_.max_resyncs) {
    return close(CloseReason::slow_reader, fmt::format("it fell too far behind {} times in {} s",
                                                       overflows_.size(), settings_.resync_window));
  }
  context_.log_sparingly(name_ + " starts again from a snapshot: it is too far behind");
  world_->send_pieces_soon();
}

void Session::on_replaced() {
  view_ = nullptr;
  close(CloseReason::replaced, "another connection resumed this stream");
}

void Session::on_drained() {
  if (world_ != nullptr) world_->send_pieces_soon();
}

std::size_t Session::check_health(Clock::time_point now) {
  if (stage_ != Stage::open || !keeps_its_access()) return queued_bytes();
  if (stalled_since_ && seconds_of(now - *stalled_since_) > settings_.heartbeat_timeout) {
    close(CloseReason::slow_reader, "it has stopped reading");
  } else if (!has_heard_ || !has_sent_) {
    send_message(Ping{});
  }
  has_heard_ = has_sent_ = false;
  // A snapshot may have waited for a lag that has since gone, in a world that has stopped ticking.
  on_drained();
  return queued_bytes();
}

void Session::on_fault(net::Fault fault, std::string_view detail) {
  close(reason_for(fault), std::string(detail));
}

void Session::close(CloseReason reason, std::string message, std::string address) {
  end({reason, std::move(message), is_worth_retrying(reason), std::move(address)});
}

void Session::end(Close farewell) {
  if (stage_ == Stage::closed) return;
  const CloseReason reason = farewell.reason;
  ++stats_.disconnects[reason];
  if (reason != CloseReason::normal && reason != CloseReason::shutting_down &&
      reason != CloseReason::redirect) {
    context_.log_sparingly(
        fmt::format("closed {}: {}: {}", name_, name_of(reason), farewell.message));
  }
  leave(farewell.retry || reason == CloseReason::replaced);
  // The reason must not wait behind batches that the client is too slow to read.
  if (queued_bytes() > settings_.replication.max_queue_bytes / 4 ||
      connection_.lag() > net::Duration::zero()) {
    connection_.drop_unsent();
  }
  connection_.close(encode(std::move(farewell)));
}

void Session::on_closed(net::CloseCause, std::string_view) {
  if (stage_ != Stage::closed) {
    ++stats_.lost_connections;
    leave(true);
  }
  server_.sessions.remove(id_);
}

void Session::leave(bool resumable) {
  if (std::exchange(stage_, Stage::closed) == Stage::open) --stats_.clients[role_];
  WorldStream* world = std::exchange(world_, nullptr);
  if (world == nullptr) return;
  world->clients.erase(this);
  if (open_requests_ > 0) context_.ticker.drop_queries(world->info.epoch, id_);
  if (view_ != nullptr) world->replicator.detach(*std::exchange(view_, nullptr), resumable);
  Host* host = std::exchange(host_, nullptr);
  if (host != nullptr && host->client == this) world->hosts.leave(*host);
}

}  // namespace mobmind::runtime
