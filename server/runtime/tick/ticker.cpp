#include "runtime/tick/ticker.h"

#include <fmt/core.h>

namespace mobmind::runtime {

namespace {

// With more threads than cores, the kernel gives a light world its moment beside the heavy ones.
constexpr int kSpareThreads = 4;
constexpr std::chrono::seconds kSkipLogInterval{10};

}  // namespace

Ticker::Ticker(const Context& context, const Workers& workers, Hooks hooks)
    : context_(context), hooks_(std::move(hooks)) {
  for (int i = 0; i < workers.threads() + kSpareThreads; ++i)
    threads_.emplace_back([this] { run(); });
}

void Ticker::stop() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  woken_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

void Ticker::add(std::shared_ptr<RunningWorld> world) {
  const Epoch epoch = world->info().epoch;
  const Lock lock(mutex_);
  hurry(entries_.try_emplace(epoch, context_, std::move(world)).first->second);
  context_.stats.worlds = entries_.size();
}

void Ticker::remove(Epoch world, LastVisit last_visit) {
  Lock lock(mutex_);
  const auto found = entries_.find(world);
  if (found == entries_.end()) {
    lock.unlock();
    return last_visit(nullptr);
  }
  if (!found->second.last_visit) found->second.last_visit = std::move(last_visit);
  hurry(found->second);
}

void Ticker::post(Epoch world, Task task, bool is_urgent) {
  const Lock lock(mutex_);
  const auto found = entries_.find(world);
  if (found == entries_.end() || found->second.last_visit) return;
  found->second.tasks.push_back(std::move(task));
  if (is_urgent) hurry(found->second);
}

void Ticker::push(Epoch epoch, std::vector<Input> inputs) {
  auto push_all = [inputs = std::move(inputs)](PacedWorld& world) mutable {
    for (Input& input : inputs) world.running()->push(std::move(input));
  };
  // They matter only at the next tick, which brings a turn anyway.
  post(epoch, std::move(push_all), false);
}

void Ticker::step(Epoch epoch, const Caller& caller, const request::Step& step) {
  post(epoch, [caller, step](PacedWorld& world) { world.step(caller, step); });
}

void Ticker::set_paused(Epoch epoch, const Caller& caller, bool paused) {
  post(epoch, [caller, paused](PacedWorld& world) { world.set_paused(caller, paused); });
}

void Ticker::ask(Query query) {
  const Epoch epoch = query.world;
  post(epoch,
       [query = std::move(query)](PacedWorld& world) mutable { world.ask(std::move(query)); });
}

void Ticker::drop_queries(Epoch epoch, SessionId session) {
  post(epoch, [session](PacedWorld& world) { world.drop_queries(session); });
}

void Ticker::acknowledge(Epoch epoch, std::vector<std::uint64_t> outcomes) {
  post(epoch, [outcomes = std::move(outcomes)](PacedWorld& world) {
    world.tell(world.running()->acknowledge(outcomes));
  });
}

void Ticker::end(Epoch epoch) {
  post(epoch, [](PacedWorld& world) { world.tell(world.running()->end()); });
}

void Ticker::wake(Epoch epoch) {
  post(epoch, [](PacedWorld&) {});
}

void Ticker::visit(Epoch epoch, std::function<void(RunningWorld&)> visitor) {
  post(epoch, [visitor = std::move(visitor)](PacedWorld& world) { visitor(*world.running()); });
}

void Ticker::visit_all(std::function<void(const std::vector<RunningWorld*>&)> visitor) {
  const Lock lock(mutex_);
  visitors_of_all_.push_back(std::move(visitor));
  woken_.notify_one();
}

void Ticker::schedule(Entry& entry, Clock::time_point time) {
  agenda_.erase({std::exchange(entry.next_turn, time), entry.epoch});
  agenda_.emplace(time, entry.epoch);
}

void Ticker::hurry(Entry& entry) {
  if (std::exchange(entry.is_urgent, true) || entry.is_taken) return;
  schedule(entry, std::min(entry.next_turn, Clock::now()));
  woken_.notify_one();
}

void Ticker::run() {
  Lock lock(mutex_);
  while (!stopping_) {
    if (!visitors_of_all_.empty() && busy_threads_ == 0) {
      visit_all_now(lock);
    } else if (!visitors_of_all_.empty() || agenda_.empty()) {
      woken_.wait(lock);
    } else if (const auto [time, epoch] = *agenda_.begin(); time > Clock::now()) {
      woken_.wait_until(lock, time);
    } else {
      give_turn(entries_.at(epoch), lock);
    }
  }
}

void Ticker::take(Entry& entry) {
  agenda_.erase({entry.next_turn, entry.epoch});
  entry.is_taken = true;
  entry.is_urgent = false;
  entry.taken_tasks.swap(entry.tasks);
}

void Ticker::give_turn(Entry& entry, Lock& lock) {
  take(entry);
  ++busy_threads_;
  // Another thread must now watch the agenda.
  if (!agenda_.empty()) woken_.notify_one();
  const bool is_leaving = entry.last_visit != nullptr;
  lock.unlock();

  run_tasks(entry);
  Clock::time_point next_turn;
  if (!is_leaving) {
    const bool is_allowed = may_tick();
    attempt(entry, [&] { note_skips(entry.world.tick(is_allowed)); });
    attempt(entry, [&] { entry.world.answer_queries(); });
    next_turn = entry.world.next_turn(is_allowed);
  }

  lock.lock();
  give_back(entry, next_turn, lock);
  --busy_threads_;
}

void Ticker::visit_all_now(Lock& lock) {
  ++busy_threads_;
  std::vector<Entry*> taken;
  for (auto& [epoch, entry] : entries_) {
    if (!entry.last_visit) take(*taken.emplace_back(&entry));
  }
  const auto visitor = visitors_of_all_.front();
  lock.unlock();

  std::vector<RunningWorld*> worlds;
  for (Entry* entry : taken) {
    run_tasks(*entry);
    if (!entry->has_failed) worlds.push_back(entry->world.running().get());
  }
  visitor(worlds);

  lock.lock();
  for (Entry* entry : taken) give_back(*entry, Clock::now(), lock);
  visitors_of_all_.pop_front();
  --busy_threads_;
  woken_.notify_all();
}

void Ticker::give_back(Entry& entry, Clock::time_point next_turn, Lock& lock) {
  if (!entry.has_failed && (!entry.last_visit || !entry.tasks.empty())) {
    entry.is_taken = false;
    note_overload(entry, entry.world.overload());
    return schedule(entry, entry.is_urgent ? std::min(next_turn, Clock::now()) : next_turn);
  }
  note_overload(entry, 0);
  auto removed = entries_.extract(entry.epoch);
  context_.stats.worlds = entries_.size();
  lock.unlock();

  if (entry.last_visit) {
    attempt(entry, [&] { entry.last_visit(entry.world.running().get()); });
    if (entry.has_failed) entry.last_visit(nullptr);
  }
  std::shared_ptr<RunningWorld> world = entry.world.running();
  removed = {};
  hooks_.dispose(std::move(world));
  lock.lock();
}

void Ticker::run_tasks(Entry& entry) {
  attempt(entry, [&] {
    for (const Task& task : entry.taken_tasks) task(entry.world);
  });
  entry.taken_tasks.clear();
}

void Ticker::attempt(Entry& entry, const std::function<void()>& work) {
  if (entry.has_failed) return;
  try {
    work();
  } catch (const std::exception& error) {
    entry.has_failed = true;
    entry.world.tell(WorldFailed{entry.epoch, error.what()});
  }
  if (std::vector<Output> outputs = entry.world.take_outputs(); !outputs.empty())
    hooks_.deliver(std::move(outputs));
}

bool Ticker::may_tick() {
  const bool is_allowed = hooks_.may_tick(Clock::now());
  if (could_tick_.exchange(is_allowed) && !is_allowed) {
    context_.log.warning("the worlds stand still, since this node's lease has run out");
  }
  return is_allowed;
}

void Ticker::note_overload(Entry& entry, std::uint32_t level) {
  // Level 0 is not counted, since it decides nothing.
  if (const std::uint32_t old = std::exchange(entry.overload, level); old > 0)
    --worlds_by_overload_[old];
  if (level > 0) ++worlds_by_overload_[level];
  std::size_t highest = command::kMaxOverload;
  while (highest > 0 && worlds_by_overload_[highest] == 0) --highest;
  context_.stats.overload = highest;
}

void Ticker::note_skips(std::uint64_t ticks) {
  if (ticks == 0) return;
  context_.stats.skipped_ticks += ticks;
  Lock lock(mutex_);
  skips_to_log_ += ticks;
  if (Clock::now() - last_skip_log_ < kSkipLogInterval) return;
  last_skip_log_ = Clock::now();
  const std::uint64_t skipped = std::exchange(skips_to_log_, 0);
  lock.unlock();
  context_.log.warning(
      fmt::format("the server fell behind and skipped the time of {} ticks", skipped));
}

}  // namespace mobmind::runtime
