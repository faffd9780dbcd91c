#include "runtime/tick/ticker.h"

#include <fmt/core.h>

namespace mobmind::runtime {

namespace {

using namespace std::chrono_literals;

// A host that steps faster than its frames go out waits for them.
constexpr std::size_t kSteppedFramesAhead = 4;
// Queries get this much after every round, even when the next is already due.
constexpr Clock::duration kQuerySlice = 1ms;
constexpr Clock::duration kSkipLogInterval = 10s;

constexpr std::array<std::string_view, command::kMaxOverload + 1> kOverloadMeanings{
    "every mob is at its full rate", "mobs that no player can see are slowed",
    "mobs that players can see are slowed too", "fights are slowed too"};

Clock::duration period_of(const RunningWorld& world) {
  return Clock::duration(1s) / world.world().tick_rate();
}

}  // namespace

Ticker::Ticker(const Context& context, const Workers& workers, Hooks hooks)
    : context_(context), workers_(workers), hooks_(std::move(hooks)), thread_([this] { run(); }) {}

void Ticker::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = urgent_ = true;
  }
  woken_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Ticker::post(std::function<void()> task, bool urgent) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    urgent_ = urgent_ || urgent;
  }
  if (urgent) woken_.notify_one();
}

void Ticker::wake() {
  post([] {});
}

void Ticker::add(std::shared_ptr<RunningWorld> world) {
  post([this, world = std::move(world)] {
    world->due = first_due(Clock::now(), period_of(*world));
    worlds_[world->info().epoch] = world;
  });
}

void Ticker::remove(Epoch world, std::function<void(RunningWorld&)> last_visit) {
  post([this, world, last_visit = std::move(last_visit)] {
    auto removed = worlds_.extract(world);
    if (!removed) return;
    if (last_visit) last_visit(*removed.mapped());
    hooks_.dispose(std::move(removed.mapped()));
  });
}

void Ticker::visit(Epoch world, std::function<void(RunningWorld&)> visitor) {
  post([this, world, visitor = std::move(visitor)] {
    if (const auto found = worlds_.find(world); found != worlds_.end()) visitor(*found->second);
  });
}

void Ticker::visit_all(std::function<void(const std::vector<RunningWorld*>&)> visitor) {
  post([this, visitor = std::move(visitor)] {
    std::vector<RunningWorld*> all;
    for (const auto& [epoch, world] : worlds_) all.push_back(world.get());
    visitor(all);
  });
}

void Ticker::acknowledge(Epoch epoch, std::vector<std::uint64_t> outcomes) {
  visit(epoch, [this, outcomes = std::move(outcomes)](RunningWorld& world) {
    outputs_.emplace_back(world.acknowledge(outcomes));
  });
}

void Ticker::end(Epoch epoch) {
  visit(epoch, [this](RunningWorld& world) { outputs_.emplace_back(world.end()); });
}

void Ticker::push(Epoch world, std::vector<Input> inputs) {
  // They matter only at the next tick, which wakes the thread anyway.
  post(
      [this, world, inputs = std::move(inputs)]() mutable {
        const auto found = worlds_.find(world);
        if (found == worlds_.end()) return;
        for (Input& input : inputs) found->second->push(std::move(input));
      },
      false);
}

void Ticker::step(Epoch epoch, const Caller& caller, const request::Step& step) {
  visit(epoch, [this, caller, step](RunningWorld& world) {
    if (world.keeps_time()) {
      return reply(world, caller, {WireRefusal::wrong_kind, "step: pause the world first"});
    }
    if (world.has_ended()) {
      return reply(world, caller, {WireRefusal::wrong_kind, "step: the replay has ended"});
    }
    const std::size_t most = context_.settings.max_step_ticks;
    if (step.to_tick != 0 ? step.to_tick > world.last_tick() + most : step.ticks > most) {
      return reply(world, caller,
                   {WireRefusal::limit,
                    fmt::format("step: more than {} ticks at once (--max-step-ticks)", most)});
    }
    world.request_step(caller, step);
    finish_steps(world);
  });
}

void Ticker::set_paused(Epoch epoch, const Caller& caller, bool paused) {
  visit(epoch, [this, caller, paused](RunningWorld& world) {
    if (world.info().stepped) {
      return reply(world, caller, {WireRefusal::wrong_kind, "set_paused: the world is stepped"});
    }
    if (world.has_ended() && !paused) {
      return reply(world, caller, {WireRefusal::wrong_kind, "set_paused: the replay has ended"});
    }
    change_pause(world, paused);
    reply(world, caller);
  });
}

void Ticker::change_pause(RunningWorld& world, bool paused) {
  if (world.info().paused == paused) return;
  world.set_paused(paused);
  world.due = first_due(Clock::now(), period_of(world));
  outputs_.emplace_back(PauseChanged{world.info().epoch, paused});
}

void Ticker::ask(Query query) {
  ++context_.stats.queued_queries;
  post([this, query = std::move(query)] { queries_[query.caller.session].push_back(query); });
}

void Ticker::drop_queries(SessionId session) {
  post([this, session] {
    if (const auto dropped = queries_.extract(session)) {
      context_.stats.queued_queries -= dropped.mapped().size();
    }
  });
}

void Ticker::run() {
  while (run_posted_tasks()) {
    run_due_worlds();
    flush();
    plan_next_round();
    answer_queries();
    flush();
    publish_gauges();
  }
}

// It sleeps until there is something to do. It returns false when it is time to stop.
bool Ticker::run_posted_tasks() {
  std::vector<std::function<void()>> tasks;
  {
    std::unique_lock lock(mutex_);
    if (!has_step_ready_ && !may_answer_queries()) {
      woken_.wait_until(lock, next_due_.value_or(Clock::now() + 1s), [this] { return urgent_; });
    }
    if (stopping_) return false;
    urgent_ = false;
    tasks.swap(tasks_);
  }
  for (const std::function<void()>& task : tasks) task();
  return true;
}

bool Ticker::can_step_on_request(const RunningWorld& world) const {
  return may_tick_ && world.has_step_to_run() && world.pipe().frames() < kSteppedFramesAhead;
}

void Ticker::run_due_worlds() {
  const Clock::time_point start = Clock::now();
  const bool could_tick = std::exchange(may_tick_, hooks_.may_tick(start));
  if (could_tick && !may_tick_ && !worlds_.empty()) {
    context_.log.warning("the worlds stand still, since this node's lease has run out");
  }
  std::vector<RunningWorld*> stepping;
  bool in_real_time = false;
  for (const auto& [epoch, world] : worlds_) {
    if (!world->keeps_time()) {
      if (can_step_on_request(*world)) stepping.push_back(world.get());
    } else if (!may_tick_) {
      world->due = first_due(start, period_of(*world));
    } else if (world->due <= start) {
      in_real_time = true;
      if (!world->pipe().exceeds(context_.settings, 2)) {
        world->set_overload(overload_.level());
        stepping.push_back(world.get());
      } else {
        // At half of this the network thread stopped sending, so it cannot be getting any CPU.
        // Losing time is all that is left to bound the memory.
        ++context_.stats.skipped_ticks;
        ++skips_to_log_;
        keep_time(*world, start);
      }
    }
  }

  std::vector<TickOutput> results(stepping.size());
  if (stepping.size() == 1) {
    results[0] = stepping[0]->step();
  } else if (!stepping.empty()) {
    workers_.run(stepping.size(), [&](std::size_t i) { results[i] = stepping[i]->step(); });
  }

  const Clock::time_point end = Clock::now();
  for (std::size_t i = 0; i < stepping.size(); ++i) {
    outputs_.emplace_back(std::move(results[i]));
    finish_steps(*stepping[i]);
    if (stepping[i]->has_ended()) change_pause(*stepping[i], true);
    if (stepping[i]->keeps_time()) keep_time(*stepping[i], end);
  }
  if (!stepping.empty()) context_.stats.tick_seconds.observe(seconds_of(end - start));
  if (in_real_time) query_time_ = {};
  control_overload(in_real_time ? end - start : Clock::duration());
}

void Ticker::finish_steps(RunningWorld& world) {
  while (const std::optional<Caller> caller = world.take_finished_step()) reply(world, *caller);
}

void Ticker::keep_time(RunningWorld& world, Clock::time_point now) {
  const std::uint64_t skipped = advance_due(world.due, now, period_of(world));
  context_.stats.skipped_ticks += skipped;
  skips_to_log_ += skipped;
  if (skips_to_log_ == 0 || now - last_skip_log_ < kSkipLogInterval) return;
  last_skip_log_ = now;
  context_.log.warning(fmt::format("the server fell behind and skipped the time of {} ticks",
                                   std::exchange(skips_to_log_, 0)));
}

void Ticker::control_overload(Clock::duration busy) {
  const bool backlog = std::any_of(worlds_.begin(), worlds_.end(), [&](const auto& entry) {
    return entry.second->keeps_time() &&
           entry.second->pipe().frames() > 2 + context_.settings.max_backlog_ticks / 8;
  });
  const std::uint32_t before = overload_.level();
  if (!overload_.observe(Clock::now(), busy, backlog)) return;
  const std::uint32_t level = overload_.level();
  context_.stats.overload = level;
  const std::string text = fmt::format("overload level {}: {} (ticks take {:.0f}% of the time{})",
                                       level, kOverloadMeanings[level], overload_.load() * 100,
                                       backlog ? ", and sending lags behind" : "");
  (level > before ? context_.log.warning : context_.log.info)(text);
}

void Ticker::plan_next_round() {
  next_due_.reset();
  has_step_ready_ = false;
  for (const auto& [epoch, world] : worlds_) {
    if (world->keeps_time()) {
      next_due_ = std::min(next_due_.value_or(world->due), world->due);
    } else {
      has_step_ready_ = has_step_ready_ || can_step_on_request(*world);
    }
  }
}

bool Ticker::may_answer_queries() const {
  return !queries_.empty() &&
         (!next_due_ || query_time_ < duration_of(context_.settings.query_budget));
}

void Ticker::answer_queries() {
  const Clock::time_point start = Clock::now();
  for (Clock::time_point now = start; may_answer_queries() && now - start < kQuerySlice;) {
    auto turn = queries_.upper_bound(last_asker_);
    if (turn == queries_.end()) turn = queries_.begin();
    last_asker_ = turn->first;
    const Query& query = turn->second.front();
    if (const auto found = worlds_.find(query.world); found != worlds_.end()) {
      outputs_.emplace_back(answer_query(found->second->world(), query));
    }
    turn->second.pop_front();
    if (turn->second.empty()) queries_.erase(turn);
    --context_.stats.queued_queries;
    const Clock::time_point before = std::exchange(now, Clock::now());
    query_time_ += now - before;
  }
}

void Ticker::publish_gauges() {
  TickCounts sum;
  std::uint64_t commands = 0;
  std::uint64_t frames = 0;
  for (const auto& [epoch, world] : worlds_) {
    const TickCounts& counts = world->counts();
    sum.players += counts.players;
    sum.path_backlog += counts.path_backlog;
    for (std::size_t i = 0; i < sum.mobs_by_rate.size(); ++i) {
      sum.mobs_by_rate[i] += counts.mobs_by_rate[i];
    }
    commands += world->queued();
    frames += world->pipe().frames();
  }
  Stats& stats = context_.stats;
  stats.worlds = worlds_.size();
  stats.players = sum.players;
  stats.path_backlog = sum.path_backlog;
  std::copy(sum.mobs_by_rate.begin(), sum.mobs_by_rate.end(), stats.mobs.values.begin());
  stats.queued_commands = commands;
  stats.queued_frames = frames;
}

void Ticker::reply(const RunningWorld& world, const Caller& caller, Refused refused) {
  outputs_.emplace_back(AddressedReply{
      caller.session,
      {caller.request, refused.refusal, std::move(refused.message), world.last_tick()}});
}

void Ticker::flush() {
  if (!outputs_.empty()) hooks_.deliver(std::exchange(outputs_, {}));
}

}  // namespace mobmind::runtime
