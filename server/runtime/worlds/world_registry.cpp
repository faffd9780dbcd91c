#include "runtime/worlds/world_registry.h"

#include <fmt/core.h>

#include "core/text.h"

namespace mobmind::runtime {

Refused unknown_template(const std::string& name) {
  return {WireRefusal::unknown_name,
          "create_world.template_name: there is no template " + quote(name)};
}

Refused still_ending(const std::string& name) {
  return {WireRefusal::not_ready, "create_world.name: the destroyed world " + quote(name) +
                                      " keeps its name until its outcomes are acknowledged"};
}

void WorldRegistry::add_template(std::shared_ptr<const LoadedWorld> source) {
  templates_[source->name] = source;
  builder_.add_template(std::move(source));
}

std::vector<std::string> WorldRegistry::template_names() const {
  std::vector<std::string> names;
  for (const auto& [name, source] : templates_) names.push_back(name);
  return names;
}

const LoadedWorld* WorldRegistry::find_template(const std::string& name) const {
  const auto found = templates_.find(name);
  return found != templates_.end() ? found->second.get() : nullptr;
}

WorldStream* WorldRegistry::find_world(const std::string& name) {
  const auto found = epochs_.find(name);
  return found != epochs_.end() ? find_epoch(found->second) : nullptr;
}

WorldStream* WorldRegistry::find_epoch(Epoch epoch) {
  const auto found = streams_.find(epoch);
  return found != streams_.end() ? found->second.get() : nullptr;
}

void WorldRegistry::take(Output& output) {
  if (auto* tick = std::get_if<TickOutput>(&output)) return take_tick(*tick);
  if (auto* reply = std::get_if<AddressedReply>(&output)) {
    return context_.send_reply(std::move(*reply));
  }
  if (auto* changed = std::get_if<OutcomesChanged>(&output)) return take_outcomes(*changed);
  if (const auto* failure = std::get_if<WorldFailed>(&output)) return take_failure(*failure);
  const auto& change = std::get<PauseChanged>(output);
  WorldStream* world = find_epoch(change.world);
  if (world == nullptr) return;
  world->info.paused = change.paused;
  directory_.update(world->info);
  world->send_status();
}

void WorldRegistry::take_tick(TickOutput& output) {
  output.pipe->count_out(*output.frame);
  if (output.on_request) context_.ticker.wake(output.world);
  WorldStream* world = find_epoch(output.world);
  if (world == nullptr) return;
  world->take_tick(output);
  directory_.update(world->info);
  transfers_.take_news(world->info.name, std::move(output.transfers));
  outcomes.add(output.world, std::move(output.outcomes));
  watch_for_expiry(*world);
}

// The ticks before the fault were whole, so the journal keeps them.
void WorldRegistry::take_failure(const WorldFailed& failure) {
  WorldStream* world = find_epoch(failure.world);
  if (world == nullptr) return;
  ++context_.stats.failed_worlds;
  context_.log.error(
      fmt::format("world {} has failed: {}", quote(world->info.name), failure.cause));
  if (std::exchange(world->is_leaving, true)) return;
  if (world->is_replay)
    return drop_world(*world, {CloseReason::internal_error, "the replay has failed"}, [](bool) {});

  const WorldOrder again{world->wanted, world->recording ? Opening::recover : Opening::create};
  const store::Writer::Done finish =
      free_name_then(world->info.name, [this, again, epoch = failure.world](bool) {
        on_failed(again);
        close_stream(epoch, {CloseReason::not_ready, "the world has failed, and will start again"});
      });
  if (!world->recording) return finish(true);
  writer_->close(*world->recording, context_.settings.cluster.retry_seconds, finish);
}

void WorldRegistry::watch_for_expiry(WorldStream& world) {
  const bool is_empty = world.info.players == 0;
  if (world.expire_after == 0 || world.info.ending ||
      std::exchange(world.is_empty, is_empty) == is_empty) {
    return;
  }
  if (!is_empty) return world.end_timer.cancel();
  world.end_timer.after(duration_of(world.expire_after), [this, &world] {
    if (world.is_leaving) return;
    context_.log.info(fmt::format("world {} has been empty, and expires", quote(world.info.name)));
    end_world(world, {});
  });
}

void WorldRegistry::end_world(WorldStream& world, const Caller& caller) {
  world.info.ending = true;
  world.destroyer = caller;
  world.end_timer.cancel();
  directory_.update(world.info);
  context_.ticker.end(world.info.epoch);
}

void WorldRegistry::take_outcomes(OutcomesChanged& changed) {
  WorldStream* world = find_epoch(changed.world);
  if (world == nullptr) return;
  outcomes.add(changed.world, std::move(changed.added));
  if (!changed.is_ending) return;
  if (changed.is_empty) return erase_world(*world);
  world->end_mark = changed.last_number;
  confirm_end(*world);
}

void WorldRegistry::confirm_end(WorldStream& world) {
  if (!world.end_mark || !outcomes.is_durable(world.info.epoch, *world.end_mark)) return;
  world.end_mark.reset();
  // The caller may be one of those that close with the world, so it is answered first.
  const Caller caller = std::exchange(world.destroyer, {});
  context_.send_reply({caller.session, {.id = caller.request, .tick = world.info.tick}});
  while (!world.clients.empty()) {
    (*world.clients.begin())
        ->world_stopped({CloseReason::world_destroyed, "a host destroyed the world"});
  }
}

void WorldRegistry::erase_world(WorldStream& world) {
  if (world.is_leaving) return;
  world.end_mark.reset();
  // A cluster's broker may be away.
  world.end_timer.after(std::chrono::seconds(2), [this, &world] { erase_world(world); });
  erase(std::exchange(world.destroyer, {}), WorldInfo(world.info));
}

std::optional<Refused> WorldRegistry::start_world(const WorldOrder& order, Started done) {
  const request::CreateWorld& wanted = order.wanted;
  if (order.opening != Opening::recover && !templates_.contains(wanted.template_name)) {
    return unknown_template(wanted.template_name);
  }
  if (const WorldStream* old = find_world(wanted.name); old != nullptr && old->info.ending) {
    return still_ending(wanted.name);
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
    context_.loop.post([=, this] { take_new_world(name, made, done); });
  });
  return std::nullopt;
}

// Nobody sees an epoch before the archive has had the chance to store it.
void WorldRegistry::take_new_world(const std::string& name, std::shared_ptr<NewWorld> made,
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
  starting.recording = writer_->open(name, made->last_segment, std::move(checkpoint),
                                     made->follows_durable, listen_to_recording(epoch));
  made->world->record(*writer_, starting.recording);
}

store::Writer::Listener WorldRegistry::listen_to_recording(Epoch epoch) {
  const auto take_checkpoint = [](RunningWorld& world) { world.recorder()->take_checkpoint(); };
  return {.opened = [=, this] { context_.loop.post([=, this] { finish_start(epoch); }); },
          .durable =
              [=, this](const store::Marks& marks) {
                context_.loop.post([=, this] { take_durable(epoch, marks); });
              },
          .wants_checkpoint = [=, this] { context_.ticker.visit(epoch, take_checkpoint); },
          .fenced =
              [=, this](const std::string& why) {
                context_.loop.post([=, this] { take_fence(epoch, why); });
              }};
}

void WorldRegistry::finish_start(Epoch epoch) {
  const Starting starting = std::move(starting_.extract(epoch).mapped());
  WorldStream& world = open_world(*starting.made);
  world.recording = starting.recording;
  world.hosts.restore(starting.hosts, starting.owners);
  transfers_.open(world.info, world.recording != nullptr, starting.departed);
  const Reload& latest = reloads_[world.info.template_name];
  if (latest.rules != starting.made->reload.rules)
    context_.ticker.push(epoch, {Input{.what = latest}});
  if (world.info.ending) context_.ticker.end(epoch);
  starting.done(&world.info, "");
}

void WorldRegistry::start_replay(NewWorld& made) {
  WorldStream& world = open_world(made);
  world.is_replay = true;
  world.expire_after = 0;
  world.end_timer.cancel();
}

WorldStream& WorldRegistry::open_world(NewWorld& made) {
  const WorldInfo info = made.world->info();
  epochs_[info.name] = info.epoch;
  WorldStream& world = *(streams_[info.epoch] = std::make_shared<WorldStream>(context_, info));
  world.wanted = made.wanted;
  world.expire_after = made.world->instance().expire_after;
  directory_.add({info, made.level, made.world->source(), reloads_[info.template_name].rules,
                  made.world->playback()});
  take_tick(made.first_tick);
  context_.ticker.add(std::move(made.world));
  return world;
}

void WorldRegistry::take_durable(Epoch epoch, const store::Marks& marks) {
  WorldStream* world = find_epoch(epoch);
  if (world == nullptr) return;
  world->hosts.take_durable(marks);
  if (const auto mark = marks.find(store::kMover); mark != marks.end()) {
    transfers_.take_durable(world->info.name, mark->second);
  }
  if (const auto mark = marks.find(store::kOutcomes); mark != marks.end()) {
    outcomes.take_durable(epoch, mark->second);
    confirm_end(*world);
  }
}

void WorldRegistry::take_fence(Epoch epoch, const std::string& why) {
  if (auto entry = starting_.extract(epoch)) {
    const Starting& starting = entry.mapped();
    const auto fail = [done = starting.done, why](bool) { done(nullptr, why); };
    writer_->abandon(*starting.recording, free_name_then(starting.made->world->info().name, fail));
    return builder_.dispose(std::move(starting.made->world));
  }
  WorldStream* world = find_epoch(epoch);
  if (world == nullptr || world->is_leaving) return;
  const std::string name = world->info.name;
  context_.log.warning(fmt::format("world {} stops here: {}", quote(name), why));
  drop_world(*world, {CloseReason::not_ready, "the world has moved to another server"},
             [this, name](bool) { on_fenced(name); });
}

void WorldRegistry::destroy_world(WorldStream& world, const std::function<void()>& before_closing) {
  const std::string name = world.info.name;
  const auto close = [this, before_closing, epoch = world.info.epoch] {
    if (!streams_.contains(epoch)) return;
    before_closing();
    close_stream(epoch, {CloseReason::world_destroyed, "a host destroyed the world"});
  };
  world.is_leaving = true;
  context_.ticker.remove(world.info.epoch);
  if (!world.recording) {
    epochs_.erase(name);
    return close();
  }
  writer_->forget(
      *world.recording, [this, close] { context_.loop.post(close); },
      free_name_then(name, [close](bool) { close(); }));
}

void WorldRegistry::stop_world(WorldStream& world, const Close& farewell, double patience,
                               const Ended& done) {
  close_world(world, farewell, patience, true, done);
}

// Closing waits for a checkpoint that is under way, and the world may as well tick meanwhile.
void WorldRegistry::pass_to_heir(WorldStream& world, const Close& farewell, double patience,
                                 const Ended& done) {
  constexpr double kWait = 0.02;
  if (world.is_leaving) return;
  const bool is_settled = writer_->is_ready_for_checkpoint(*world.recording);
  if (is_settled || patience < context_.settings.cluster.drain_seconds * 0.75)
    return close_world(world, farewell, patience, !is_settled, done);
  world.parting_timer.after(duration_of(kWait), [=, this, &world] {
    pass_to_heir(world, farewell, patience - kWait, done);
  });
}

void WorldRegistry::close_world(WorldStream& world, const Close& farewell, double patience,
                                bool with_checkpoint, const Ended& done) {
  const store::Writer::Done finish =
      free_name_then(world.info.name, [=, this, info = world.info](bool stored) {
        if (!stored) {
          context_.log.error(
              fmt::format("world {} has stopped without a last checkpoint", quote(info.name)));
        }
        close_stream(info.epoch, farewell);
        done(stored);
      });
  world.is_leaving = true;
  context_.ticker.remove(world.info.epoch,
                         [=, this, recording = world.recording](RunningWorld* running) {
                           if (!recording) return finish(true);
                           if (running != nullptr && with_checkpoint)
                             running->recorder()->take_checkpoint();
                           writer_->close(*recording, patience, finish);
                         });
}

void WorldRegistry::stop_all_worlds(double patience, const Ended& done) {
  struct Tally {
    std::size_t left = 1;
    bool stored = true;
  };
  is_open = false;
  const auto tally = std::make_shared<Tally>();
  const auto count = [tally, done](bool stored) {
    tally->stored = tally->stored && stored;
    if (--tally->left == 0) done(tally->stored);
  };
  for (auto& [epoch, world] : streams_) {
    if (world->is_leaving) continue;
    ++tally->left;
    stop_world(*world, {CloseReason::shutting_down, "the server is stopping"}, patience, count);
  }
  count(true);
}

void WorldRegistry::drop_world(WorldStream& world, const Close& farewell, const Ended& done) {
  const store::Writer::Done finish = free_name_then(world.info.name, [done](bool) { done(true); });
  if (world.recording) {
    writer_->abandon(*world.recording, finish);
  } else {
    finish(true);
  }
  context_.ticker.remove(world.info.epoch);
  close_stream(world.info.epoch, farewell);
}

void WorldRegistry::close_stream(Epoch epoch, const Close& farewell) {
  WorldStream& world = *streams_.at(epoch);
  while (!world.clients.empty()) (*world.clients.begin())->world_stopped(farewell);
  transfers_.close(world.info.name);
  outcomes.forget(epoch);
  on_closed(world.info.name);
  directory_.remove(world.info.name);
  streams_.erase(epoch);
}

// Any thread may call what it returns.
store::Writer::Done WorldRegistry::free_name_then(const std::string& name, const Ended& done) {
  return [=, this](bool succeeded) {
    context_.loop.post([=, this] {
      epochs_.erase(name);
      done(succeeded);
    });
  };
}

}  // namespace mobmind::runtime
