// How a world starts and ends, which with an archive takes more than one step.

#include <fmt/core.h>

#include "core/text.h"
#include "runtime/clients/session.h"

namespace mobmind::runtime {

std::optional<Refused> Hub::start_world(const WorldOrder& order, Started done) {
  const request::CreateWorld& wanted = order.wanted;
  if (order.opening != Opening::recover && !templates_.contains(wanted.template_name)) {
    return Refused{WireRefusal::unknown_name, "create_world.template_name: there is no template " +
                                                  quote(wanted.template_name)};
  }
  if (epochs_.contains(wanted.name)) {
    return Refused{WireRefusal::duplicate_id,
                   "create_world.name: there is already a world " + quote(wanted.name)};
  }
  if (epochs_.size() >= context_.settings.max_worlds) {
    return Refused{WireRefusal::limit,
                   fmt::format("create_world: the server has its {} worlds (--max-worlds)",
                               context_.settings.max_worlds)};
  }
  epochs_[wanted.name] = 0;
  builder_.make(order, [this, name = wanted.name, done = std::move(done)](const auto& made) {
    loop_.post([=, this] { take_new_world(name, made, done); });
  });
  return std::nullopt;
}

// Nobody sees an epoch before the archive has had the chance to store it.
void Hub::take_new_world(const std::string& name, std::shared_ptr<NewWorld> made,
                         const Started& done) {
  if (!made->world) {
    epochs_.erase(name);
    return done(nullptr, made->error);
  }
  const Epoch epoch = made->world->info().epoch;
  Starting& starting = starting_[epoch] = {made, done};
  if (!made->checkpoint) return finish_start(epoch);
  store::Checkpoint& checkpoint = *made->checkpoint;
  starting.hosts = checkpoint.hosts;
  starting.departed = checkpoint.moves.departed;
  for (const store::SavedOwner& owner : checkpoint.owners) starting.owners.insert(owner.host);
  starting.recording =
      writer_->open(name, made->last_segment, std::move(checkpoint), listen_to_recording(epoch));
  made->world->record(*writer_, starting.recording);
}

store::Writer::Listener Hub::listen_to_recording(Epoch epoch) {
  const auto take_checkpoint = [](RunningWorld& world) { world.recorder()->take_checkpoint(); };
  return {
      .opened = [=, this] { loop_.post([=, this] { finish_start(epoch); }); },
      .durable =
          [=, this](const store::Marks& marks) {
            loop_.post([=, this] { take_durable(epoch, marks); });
          },
      .wants_checkpoint = [=, this] { ticker_.visit(epoch, take_checkpoint); },
      .fenced =
          [=, this](const std::string& why) { loop_.post([=, this] { take_fence(epoch, why); }); }};
}

void Hub::finish_start(Epoch epoch) {
  const Starting starting = std::move(starting_.extract(epoch).mapped());
  WorldStream& channel = open_world(*starting.made);
  channel.recording = starting.recording;
  restore_hosts(channel, starting);
  courier_.resume(channel, starting.departed);
  const Reload& latest = reloads_[channel.info.template_name];
  if (latest.rules != starting.made->reload.rules) ticker_.push(epoch, {Input{.what = latest}});
  starting.done(&channel.info, "");
}

void Hub::start_replay(NewWorld& made) { open_world(made).is_replay = true; }

WorldStream& Hub::open_world(NewWorld& made) {
  const WorldInfo info = made.world->info();
  epochs_[info.name] = info.epoch;
  WorldStream& channel = channels_.try_emplace(info.epoch, info, context_.settings).first->second;
  directory_.add({info, made.level});
  take_tick(made.first_tick);
  ticker_.add(std::move(made.world));
  return channel;
}

void Hub::restore_hosts(WorldStream& channel, const Starting& starting) {
  const Settings& settings = context_.settings;
  for (const store::SavedHost& saved : starting.hosts) {
    Host& host = channel.hosts.try_emplace(saved.id, saved.id, settings, loop_).first->second;
    host.name = saved.name;
    host.ledger = Ledger(settings.kept_results, saved);
    host.durable = saved.last_sequence;
    host.has_been_welcomed = true;
    channel.last_host = std::max(channel.last_host, saved.id);
    if (!starting.owners.contains(saved.id)) {
      host.given_up_at = Clock::now();
      continue;
    }
    // As for a connection that has gone silent. To hide its players at once would end their fights.
    host.grace.after(duration_of(settings.heartbeat_timeout),
                     [this, &channel, &host] { host_left(channel, host); });
  }
  for (const HostId owner : starting.owners) {
    if (channel.hosts.contains(owner)) continue;
    // It was forgotten before the tick that would have removed its players.
    ticker_.push(channel.info.epoch, {Input{.host = owner, .what = Presence::given_up}});
  }
}

void Hub::take_durable(Epoch epoch, const store::Marks& marks) {
  const auto channel = channels_.find(epoch);
  if (channel == channels_.end()) return;
  for (const auto& [id, mark] : marks) {
    if (id == store::kMover) courier_.take_durable(channel->second, mark);
    const auto found = channel->second.hosts.find(id);
    if (found == channel->second.hosts.end() || mark <= found->second.durable) continue;
    found->second.durable = mark;
    if (Session* session = found->second.session) session->send_durable();
  }
}

void Hub::take_fence(Epoch epoch, const std::string& why) {
  if (auto entry = starting_.extract(epoch)) {
    const Starting& starting = entry.mapped();
    const auto fail = [done = starting.done, why](bool) { done(nullptr, why); };
    writer_->abandon(*starting.recording, free_name_then(starting.made->world->info().name, fail));
    return builder_.dispose(std::move(starting.made->world));
  }
  const auto found = channels_.find(epoch);
  if (found == channels_.end() || found->second.is_leaving) return;
  const std::string name = found->second.info.name;
  context_.log.warning(fmt::format("world {} stops here: {}", quote(name), why));
  drop_world(found->second, {CloseReason::not_ready, "the world has moved to another server"},
             [this, name](bool) { on_fenced(name); });
}

void Hub::destroy_world(WorldStream& channel, const std::function<void()>& before_closing) {
  const std::string name = channel.info.name;
  const auto close = [this, before_closing, epoch = channel.info.epoch] {
    if (!channels_.contains(epoch)) return;
    before_closing();
    close_channel(epoch, {CloseReason::world_destroyed, "a host destroyed the world"});
  };
  channel.is_leaving = true;
  ticker_.remove(channel.info.epoch);
  if (!channel.recording) {
    epochs_.erase(name);
    return close();
  }
  writer_->forget(
      *channel.recording, [this, close] { loop_.post(close); },
      free_name_then(name, [close](bool) { close(); }));
}

void Hub::stop_world(WorldStream& channel, const Close& farewell, double patience,
                     const Ended& done) {
  const store::Writer::Done finish =
      free_name_then(channel.info.name, [=, this, info = channel.info](bool stored) {
        if (!stored) {
          context_.log.error(
              fmt::format("world {} has stopped without a last checkpoint", quote(info.name)));
        }
        close_channel(info.epoch, farewell);
        done(stored);
      });
  channel.is_leaving = true;
  ticker_.remove(channel.info.epoch, [finish, patience](RunningWorld& world) {
    if (world.recorder() == nullptr) return finish(true);
    world.recorder()->close(patience, finish);
  });
}

void Hub::stop_all_worlds(double patience, const Ended& done) {
  struct Tally {
    std::size_t left = 1;
    bool stored = true;
  };
  ready_ = false;
  const auto tally = std::make_shared<Tally>();
  const auto count = [tally, done](bool stored) {
    tally->stored = tally->stored && stored;
    if (--tally->left == 0) done(tally->stored);
  };
  for (auto& [epoch, channel] : channels_) {
    if (channel.is_leaving) continue;
    ++tally->left;
    stop_world(channel, {CloseReason::shutting_down, "the server is stopping"}, patience, count);
  }
  count(true);
}

void Hub::drop_world(WorldStream& channel, const Close& farewell, const Ended& done) {
  const store::Writer::Done finish =
      free_name_then(channel.info.name, [done](bool) { done(true); });
  if (channel.recording) {
    writer_->abandon(*channel.recording, finish);
  } else {
    finish(true);
  }
  ticker_.remove(channel.info.epoch);
  close_channel(channel.info.epoch, farewell);
}

void Hub::close_channel(Epoch epoch, const Close& farewell) {
  WorldStream& channel = channels_.at(epoch);
  while (!channel.sessions.empty()) {
    Session& session = **channel.sessions.begin();
    if (member_ != nullptr && farewell.reason == CloseReason::not_ready) {
      session.follow_world();
    } else {
      session.close(farewell.reason, farewell.message, farewell.address);
    }
  }
  directory_.remove(channel.info.name);
  channels_.erase(epoch);
}

// Any thread may call what it returns.
store::Writer::Done Hub::free_name_then(const std::string& name, const Ended& done) {
  return [=, this](bool succeeded) {
    loop_.post([=, this] {
      epochs_.erase(name);
      done(succeeded);
    });
  };
}

}  // namespace mobmind::runtime
