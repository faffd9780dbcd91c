#include "runtime/worlds/hub.h"

#include <fmt/core.h>

#include "core/text.h"
#include "runtime/clients/session.h"

namespace mobmind::runtime {

namespace {

// Then frames and sockets get their turn.
constexpr int kPiecesAtOnce = 4;

}  // namespace

Hub::Hub(const Context& context, net::EventLoop& loop, Ticker& ticker, WorldBuilder& builder,
         Directory& directory, store::Writer* writer, ClusterPlacement* member)
    : context_(context),
      loop_(loop),
      ticker_(ticker),
      builder_(builder),
      directory_(directory),
      writer_(writer),
      member_(member),
      patrol_timer_(loop) {
  patrol();
}

SessionId Hub::enrol(Session& session) {
  sessions_[++last_session_] = &session;
  return last_session_;
}

Session* Hub::find_session(SessionId session) {
  const auto found = sessions_.find(session);
  return found != sessions_.end() ? found->second : nullptr;
}

void Hub::close_all() {
  ready_ = false;
  for (const auto& [id, session] : sessions_) {
    session->close(CloseReason::shutting_down, "the server is stopping");
  }
}

void Hub::add_template(std::shared_ptr<const LoadedWorld> source) {
  templates_[source->name] = source;
  builder_.add_template(std::move(source));
}

std::vector<std::string> Hub::template_names() const {
  std::vector<std::string> names;
  for (const auto& [name, source] : templates_) names.push_back(name);
  return names;
}

const LoadedWorld* Hub::find_template(const std::string& name) const {
  const auto found = templates_.find(name);
  return found != templates_.end() ? found->second.get() : nullptr;
}

WorldStream* Hub::find_world(const std::string& name) {
  const auto epoch = epochs_.find(name.empty() ? first_world_ : name);
  const auto found = epoch == epochs_.end() ? channels_.end() : channels_.find(epoch->second);
  return found == channels_.end() ? nullptr : &found->second;
}

void Hub::reload(const std::string& template_name, const Reload& reload) {
  reloads_[template_name] = reload;
  for (const auto& [epoch, channel] : channels_) {
    if (channel.info.template_name != template_name) continue;
    ticker_.push(epoch, {Input{.what = reload}});
  }
}

void Hub::open_doors(std::string first_world) {
  first_world_ = std::move(first_world);
  ready_ = true;
}

Host* Hub::find_host(WorldStream& channel, const std::string& name) {
  Host* longest_gone = nullptr;
  for (auto& [id, host] : channel.hosts) {
    if (host.name == name) return &host;
    if (host.given_up_at && host.queued_weight == 0 &&
        (longest_gone == nullptr || host.given_up_at < longest_gone->given_up_at)) {
      longest_gone = &host;
    }
  }
  HostId replaced = kNoHost;
  if (channel.hosts.size() >= context_.settings.max_hosts) {
    if (longest_gone == nullptr) return nullptr;
    replaced = longest_gone->id;
    channel.hosts.erase(replaced);
  }
  const HostId id = ++channel.last_host;
  Host& host = channel.hosts.try_emplace(id, id, context_.settings, loop_).first->second;
  host.name = name.empty() ? fmt::format("host-{}-{}", channel.info.epoch, id) : name;
  if (channel.recording) {
    ticker_.visit(channel.info.epoch, [met = store::NewHost{id, host.name, replaced}](
                                          RunningWorld& world) { world.recorder()->meet(met); });
  }
  return &host;
}

void Hub::host_arrived(WorldStream& channel, Host& host, Session& session) {
  // The players of a host that merely changes its connection notice nothing.
  if (Session* earlier = std::exchange(host.session, &session)) {
    earlier->close(CloseReason::replaced, "another connection took this host identity");
  } else if (!host.given_up_at) {
    tell_presence(channel, host, Presence::returned);
  }
  host.grace.cancel();
  host.given_up_at.reset();
}

void Hub::host_left(WorldStream& channel, Host& host) {
  host.session = nullptr;
  if (host.ledger.last_sequence() == 0) {
    // It owns nothing, so there is nothing to wait for.
    host.given_up_at = Clock::now();
    return;
  }
  tell_presence(channel, host, Presence::vanished);
  host.grace.after(duration_of(context_.settings.host_grace), [this, &channel, &host] {
    host.given_up_at = Clock::now();
    tell_presence(channel, host, Presence::given_up);
    log_sparingly(fmt::format("host {} of world {} has not come back, so its players are removed",
                              quote(host.name), quote(channel.info.name)));
  });
}

void Hub::tell_presence(const WorldStream& channel, const Host& host, Presence presence) {
  if (host.ledger.last_sequence() == 0) return;
  ticker_.push(channel.info.epoch, {Input{.host = host.id, .what = presence}});
}

void Hub::take(Output& output) {
  if (auto* tick = std::get_if<TickOutput>(&output)) take_tick(*tick);
  if (auto* answer = std::get_if<AddressedReply>(&output)) send_reply(std::move(*answer));
  if (const auto* change = std::get_if<PauseChanged>(&output)) take_pause(*change);
}

void Hub::take_tick(TickOutput& output) {
  const Frame& frame = *output.frame;
  output.pipe->count_out(frame);
  if (output.on_request) ticker_.wake();
  const auto found = channels_.find(output.world);
  if (found == channels_.end()) return;
  WorldStream& channel = found->second;

  const Clock::time_point start = Clock::now();
  channel.replicator.restore(std::move(output.restored));
  if (!output.on_request && output.pipe->exceeds(context_.settings, 1)) {
    channel.replicator.apply_silently(frame);
  } else {
    channel.replicator.apply(frame, output.micros, output.overload);
    send_pieces_soon(channel);
  }
  channel.info.tick = frame.tick;
  channel.info.mobs = frame.counts.mobs;
  channel.info.players = frame.counts.players;
  directory_.update(channel.info);
  send_results(channel, output.results);
  if (!channel.is_replay) courier_.take_news(channel, std::move(output.transfers));
  output.pipe->give_back(std::move(output.frame));

  const replication::Counts counts = channel.replicator.take_counts();
  context_.stats.sent_events += counts.events;
  context_.stats.batches_without_cues += counts.batches_without_cues;
  context_.stats.replication_seconds.observe(seconds_of(Clock::now() - start));
}

void Hub::send_results(WorldStream& channel, std::vector<HostResult>& results) {
  std::map<HostId, std::vector<NumberedResult>> by_host;
  for (HostResult& result : results) {
    Host& host = channel.hosts.at(result.host);
    host.queued_weight -= result.weight;
    host.ledger.record(result.numbered);
    ++context_.stats.commands[result.numbered.refusal];
    by_host[result.host].push_back(std::move(result.numbered));
  }
  for (auto& [id, own] : by_host) {
    if (Session* session = channel.hosts.at(id).session) session->send_results(std::move(own));
  }
}

void Hub::take_pause(const PauseChanged& change) {
  const auto found = channels_.find(change.world);
  if (found == channels_.end()) return;
  WorldStream& channel = found->second;
  channel.info.paused = change.paused;
  directory_.update(channel.info);
  // A copy, since a session that cannot take the message leaves.
  for (Session* session : std::set<Session*>(channel.sessions)) {
    session->send_status({channel.info.tick, change.paused});
  }
}

void Hub::send_reply(AddressedReply answer) {
  const auto found = sessions_.find(answer.session);
  if (found != sessions_.end()) found->second->send_reply(std::move(answer));
}

void Hub::send_pieces_soon(const WorldStream& channel) {
  if (!channel.replicator.has_pieces_to_send()) return;
  if (with_pieces_.empty()) loop_.post([this] { send_pieces(); });
  with_pieces_.insert(channel.info.epoch);
}

void Hub::send_pieces() {
  for (const Epoch epoch : std::exchange(with_pieces_, {})) {
    const auto found = channels_.find(epoch);
    if (found == channels_.end()) continue;
    int sent = 0;
    while (sent < kPiecesAtOnce && found->second.replicator.send_piece()) ++sent;
    if (sent == kPiecesAtOnce) send_pieces_soon(found->second);
  }
}

void Hub::log_sparingly(std::string_view text) {
  const Clock::time_point now = Clock::now();
  if (log_rate_.is_overdrawn(now)) return;
  log_rate_.spend(1, now);
  context_.log.info(text);
}

void Hub::patrol() {
  const Clock::time_point now = Clock::now();
  std::size_t queued = 0;
  std::size_t longest = 0;
  for (const auto& [id, session] : sessions_) {
    session->check_health(now);
    queued += session->queued_bytes();
    longest = std::max(longest, session->queued_bytes());
  }
  std::size_t history = 0;
  for (const auto& [epoch, channel] : channels_) history += channel.replicator.history_bytes();
  context_.stats.queued_bytes = queued;
  context_.stats.longest_queue_bytes = longest;
  context_.stats.history_bytes = history;
  patrol_timer_.after(duration_of(context_.settings.heartbeat / 2), [this] { patrol(); });
}

}  // namespace mobmind::runtime
