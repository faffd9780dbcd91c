#include "cluster/node.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cluster/placement.h"
#include "core/duration.h"
#include "core/input_error.h"
#include "core/text.h"
#include "store/limits.h"

namespace mobmind::cluster {

namespace {

using namespace std::chrono_literals;

constexpr Clock::duration kLongestRest = 500ms;
// No round is shorter than this, however many clients ask for a newer roster.
constexpr Clock::duration kShortestRound = 20ms;
// After this long the lease is renewed, and the rest of the work waits for the next round.
constexpr Clock::duration kLongestWork = 250ms;
constexpr Clock::duration kWarningInterval = 10s;
// These two are multiples of Settings::retry_seconds.
constexpr int kConnectRetry = 3;
// A purge that the broker refuses can take a whole wait for an answer, so it is seldom repeated.
constexpr int kSweepRetry = 12;
constexpr std::size_t kMostErrands = 4096;

bool differs_much(const WorldFacts& noted, const WorldFacts& now) {
  const auto [less, more] = std::minmax({weight_of(noted), weight_of(now)});
  return noted.paused != now.paused || noted.ending != now.ending || noted.content != now.content ||
         more * 4 > less * 5;
}

}  // namespace

Node::Node(Settings settings, Hooks hooks, NodeStats& stats)
    : settings_(std::move(settings)), hooks_(std::move(hooks)), stats_(stats) {
  broker_.listen("news", [this](std::string_view from) {
    if (from != settings_.node) hurry();
  });
  broker_.listen("letters." + as_token(settings_.node),
                 [this](std::string_view message) { hooks_.message(std::string(message)); });
  broker_.listen("requests." + as_token(settings_.node),
                 [this](std::string_view message) { hooks_.request(std::string(message)); });
}

Node::~Node() { leave(); }

void Node::join(NodeRecord self, std::vector<WorldRecord> worlds) {
  lease_.describe(std::move(self));
  worlds_to_add_ = std::move(worlds);
  std::unique_lock lock(mutex_);
  if (must_drain_ || must_leave_) return;
  thread_ = std::thread([this] { run(); });
  woken_.wait(lock, [this] { return has_joined_ || fatal_ || must_leave_; });
  if (fatal_) std::rethrow_exception(fatal_);
}

bool Node::drain(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  must_drain_ = is_hurried_ = true;
  if (!thread_.joinable()) return true;
  woken_.notify_all();
  return woken_.wait_until(lock, deadline, [this] { return has_left_ || fatal_; }) ||
         holds_nothing_;
}

void Node::leave() {
  {
    const std::lock_guard lock(mutex_);
    must_leave_ = true;
  }
  woken_.notify_all();
  broker_.close();
  if (thread_.joinable()) thread_.join();
  broker_.close();
}

void Node::hurry() {
  const std::lock_guard lock(mutex_);
  is_hurried_ = true;
  woken_.notify_all();
}

void Node::shadowed(const std::string& world, bool is_ready) {
  {
    const std::lock_guard lock(mutex_);
    shadow_reports_.emplace_back(world, is_ready ? Succession::ready : Succession::declined);
  }
  hurry();
}

void Node::started(const std::string& world) { report(world, Phase::running); }

void Node::stopped(const std::string& world, bool failed) {
  report(world, failed ? Phase::failed : Phase::stopped);
}

void Node::report(const std::string& world, Phase phase) {
  {
    const std::lock_guard lock(mutex_);
    reports_.emplace_back(world, phase);
  }
  hurry();
}

void Node::create(WorldRecord world, Done done) {
  post({[this, world = std::move(world)](std::uint64_t& incarnation) {
          return add_world(world, incarnation);
        },
        std::move(done)});
}

void Node::add_template(std::string name) {
  const std::lock_guard lock(mutex_);
  new_templates_.push_back(std::move(name));
}

void Node::send_request(const std::string& node, std::string_view message) {
  broker_.tell("requests." + as_token(node), message);
}

void Node::destroy(std::string world, Epoch epoch, Done done) {
  post({[this, epoch, name = std::move(world)](std::uint64_t& incarnation) {
          return end_world(name, epoch, incarnation);
        },
        std::move(done)});
}

void Node::post(Errand errand) {
  std::unique_lock lock(mutex_);
  if (errands_.size() >= kMostErrands || has_left_) {
    lock.unlock();
    return errand.done(Change::no_broker, 0);
  }
  errands_.push_back(std::move(errand));
  is_hurried_ = true;
  woken_.notify_all();
}

void Node::send(const std::string& world, std::string message) {
  const std::lock_guard lock(mutex_);
  if (messages_.size() >= kMostErrands) return;
  messages_.emplace_back(world, std::move(message));
  is_hurried_ = true;
  woken_.notify_all();
}

std::shared_ptr<const Roster> Node::roster() const {
  const std::lock_guard lock(mutex_);
  return published_;
}

void Node::run() {
  const Clock::duration rest = std::min(kLongestRest, duration_of(settings_.lease_seconds / 10));
  while (true) {
    try {
      go_round(rest);
    } catch (const BrokerError& error) {
      note_trouble(error.what());
    } catch (const InputError& error) {
      std::unique_lock lock(mutex_);
      if (!has_joined_) {
        fatal_ = std::current_exception();
        return woken_.notify_all();
      }
      lock.unlock();
      note_trouble(error.what());
    }
    std::unique_lock lock(mutex_);
    woken_.wait_until(lock, round_began_ + kShortestRound, [this] { return must_leave_; });
    woken_.wait_until(lock, round_began_ + rest, [this] { return must_leave_ || is_hurried_; });
    if (must_leave_ || has_left_) return;
  }
}

void Node::go_round(Clock::duration rest) {
  const Clock::time_point before = std::exchange(round_began_, Clock::now());
  take_reports();
  if (!stats_.broker_up && (round_began_ >= next_connect_ || broker_.is_closed())) {
    // This also makes the streams again, should the broker have lost them.
    broker_.connect();
    if (broker_.botches_purges() && !std::exchange(has_warned_of_broker_, true)) {
      hooks_.warning(
          "the broker is older than NATS 2.10, and a server of it that restarts can lose its copy "
          "of the recordings. Upgrade it. Until then, old records stay in its bucket");
    }
    next_connect_ = round_began_ + retry_wait(kConnectRetry);
  }
  // A longer gap means that this process was not running, and perhaps the others were not either.
  if (stats_.broker_up) registry_.age(std::min(round_began_ - before, 2 * rest));
  const bool has_lease = keep_lease();
  work_began_ = Clock::now();

  if (has_lease) end_lapsed_leases();
  for (auto held = held_.begin(); held != held_.end();) {
    held = tend(held->first, held->second) ? std::next(held) : held_.erase(held);
  }
  shadow_worlds();
  if (has_lease) {
    run_errands();
    claim_worlds();
    shed_load();
    send_messages();
    keep_house();
  }
  if (!stats_.broker_up.exchange(1)) hooks_.info("the broker answers");
  next_connect_ = Clock::now() + retry_wait(kConnectRetry);
  last_warning_ = {};
  finish_round();
}

void Node::take_reports() {
  const std::lock_guard lock(mutex_);
  is_hurried_ = false;
  is_draining_ = must_drain_;
  for (std::string& name : std::exchange(new_templates_, {})) lease_.add_template(std::move(name));
  for (const auto& [name, phase] : std::exchange(reports_, {})) {
    if (const auto held = held_.find(name); held != held_.end()) held->second.phase = phase;
  }
  for (const auto& [name, answer] : std::exchange(shadow_reports_, {})) {
    if (const auto shadowed = shadowed_.find(name); shadowed != shadowed_.end())
      shadowed->second.answer = answer;
  }
  holds_nothing_ = held_.empty();
}

void Node::note_trouble(const std::string& why) {
  stats_.broker_up = 0;
  ++stats_.broker_errors;
  registry_.forgive();
  std::unique_lock lock(mutex_);
  const std::deque<Errand> errands = std::exchange(errands_, {});
  messages_.clear();
  if (must_leave_) return;
  // With nothing to hand over, its lease may as well lapse.
  has_left_ = is_draining_ && held_.empty();
  woken_.notify_all();
  lock.unlock();
  for (const Errand& errand : errands) errand.done(Change::no_broker, 0);
  if (last_warning_ != Clock::time_point() && Clock::now() - last_warning_ < kWarningInterval)
    return;
  last_warning_ = Clock::now();
  hooks_.warning("out of touch with the cluster: " + why);
}

bool Node::keep_lease() {
  if (lease_.term() != 0) {
    if (lease_.renew(is_draining_ ? NodeState::draining : NodeState::serving, hooks_.overload())) {
      registry_.catch_up(round_began_);
      return true;
    }
    hooks_.warning("this node's lease has been ended, so its worlds go to others");
    // It may have missed records that have been erased since.
    registry_.start_over();
  }
  registry_.catch_up(round_began_);
  // The worlds of the old lease must stop first, or a new one would let them tick.
  if (is_draining_ || !held_.empty() || !lease_.acquire()) return false;
  hooks_.info(
      fmt::format("joined the cluster {} as {}", quote(settings_.name), quote(settings_.node)));
  has_news_ = true;
  return true;
}

void Node::end_lapsed_leases() {
  std::vector<NodeRecord> lapsed;
  for (const auto& [name, node] : registry_.roster().nodes) {
    if (node.state != NodeState::gone && has_lapsed(node)) lapsed.push_back(node);
  }
  for (NodeRecord& node : lapsed) {
    node.state = NodeState::gone;
    if (!registry_.put(node)) continue;
    hooks_.warning(fmt::format("node {} has not renewed its lease", quote(node.name)));
    has_news_ = true;
  }
}

// It returns whether it is still held.
bool Node::tend(const std::string& name, Held& held) {
  const Stored<WorldRecord>* world = registry_.roster().find_world(name);
  const bool is_alive = world != nullptr && world->incarnation == held.incarnation;
  const bool is_mine = is_alive && owns(*world) && world->epoch == held.epoch;
  if (held.phase == Phase::starting || held.phase == Phase::stopping) {
    // Its writes then fail, which ends whatever waits for them.
    if (!is_mine) archive_.close(name);
  } else if (held.phase == Phase::running) {
    if (!is_mine) {
      part_with(name, held, is_alive ? Parting::fenced : Parting::destroyed);
    } else if (is_draining_ || held.leaves_by) {
      hand_over(held, *world);
    } else {
      note_facts(*world);
    }
  } else if (has_time_left()) {
    archive_.close(name);
    if (is_mine) release(*world, held.phase == Phase::failed);
    if (!is_alive) unwanted_.push_back(held.incarnation);
    if (is_alive && !is_mine) ++stats_.fenced;
    return false;
  }
  return true;
}

void Node::hand_over(Held& held, WorldRecord world) {
  const Roster& roster = registry_.roster();
  if (!held.leaves_by) held.leaves_by = Clock::now() + duration_of(settings_.drain_seconds / 2);
  if (world.succession == Succession::none && world.facts.mobs >= store::kLargeWorld) {
    if (const std::optional<std::string> heir = choose_heir(roster, world)) {
      world.heir = *heir;
      world.succession = Succession::asked;
      put(world);
      return;
    }
  }
  const Succession answer = is_heir_alive(roster, world) ? world.succession : Succession::declined;
  if (answer == Succession::asked && Clock::now() < *held.leaves_by) return;
  part_with(world.name, held, answer == Succession::ready ? Parting::to_heir : Parting::hand_over);
}

void Node::shadow_worlds() {
  const Roster& roster = registry_.roster();
  const auto is_heir_of = [this](const WorldRecord& world) {
    return world.heir == settings_.node && !is_draining_ && lease_.term() != 0;
  };
  std::erase_if(shadowed_, [&](const auto& entry) {
    const Stored<WorldRecord>* world = roster.find_world(entry.first);
    if (world != nullptr && world->incarnation == entry.second.incarnation &&
        (owns(*world) || (is_heir_of(*world) && world->epoch == entry.second.epoch)))
      return false;
    archive_.close(entry.first);
    hooks_.drop_shadow(entry.first);
    return true;
  });

  std::vector<WorldRecord> asked;
  for (const auto& [name, world] : roster.worlds) {
    if (world.succession == Succession::asked && is_heir_of(world) &&
        roster.owner_of(world) != nullptr && !held_.contains(name))
      asked.push_back(world);
  }
  for (WorldRecord& world : asked) {
    const auto [entry, is_new] =
        shadowed_.try_emplace(world.name, Shadowed{world.epoch, world.incarnation});
    if (is_new) {
      archive_.watch(world);
      hooks_.shadow(world.name);
    } else if ((world.succession = entry->second.answer) != Succession::asked) {
      put(world);
    }
  }
}

void Node::part_with(const std::string& name, Held& held, Parting why) {
  held.phase = Phase::stopping;
  if (why == Parting::hand_over || why == Parting::to_heir) {
    ++stats_.hand_overs;
    hooks_.info(fmt::format("handing over world {}", quote(name)));
  } else {
    archive_.close(name);
  }
  hooks_.stop(name, why);
}

void Node::note_facts(WorldRecord world) {
  const std::optional<WorldFacts> facts = hooks_.facts_of(world.name);
  if (!facts || (world.state == WorldState::running && !differs_much(world.facts, *facts))) return;
  world.state = WorldState::running;
  world.facts = *facts;
  std::erase(world.failed_terms, lease_.term());
  if (has_time_left()) put(world);
}

void Node::release(WorldRecord world, bool failed) {
  if (failed) {
    shunned_[world.name] = Clock::now() + retry_wait();
    std::erase_if(world.failed_terms, [&](Term term) {
      const auto& nodes = registry_.roster().nodes;
      return term == lease_.term() || std::none_of(nodes.begin(), nodes.end(), [&](auto& entry) {
               return entry.second.term == term;
             });
    });
    world.failed_terms.push_back(lease_.term());
  }
  world.state = WorldState::waiting;
  world.node.clear();
  world.term = 0;
  put(world);
}

void Node::run_errands() {
  std::uint64_t incarnation = 0;
  while (!worlds_to_add_.empty() && has_time_left()) {
    add_world(worlds_to_add_.back(), incarnation);
    worlds_to_add_.pop_back();
  }
  while (has_time_left()) {
    std::unique_lock lock(mutex_);
    if (errands_.empty()) return;
    // It stays in the queue meanwhile, so that it is answered if the broker fails.
    const Errand errand = errands_.front();
    lock.unlock();
    const Change answer = errand.run(incarnation);
    lock.lock();
    errands_.pop_front();
    lock.unlock();
    publish_roster();
    errand.done(answer, incarnation);
  }
}

Node::Change Node::add_world(WorldRecord world, std::uint64_t& incarnation) {
  incarnation = world.incarnation = random_id();
  world.epoch = registry_.next_epoch();
  while (registry_.roster().find_world(world.name) == nullptr) {
    if (put(world)) return Change::done;
  }
  return Change::refused;
}

Node::Change Node::end_world(const std::string& name, Epoch epoch, std::uint64_t& incarnation) {
  while (const Stored<WorldRecord>* found = registry_.roster().find_world(name)) {
    if (epoch != 0 && found->epoch != epoch) break;
    WorldRecord world = *found;
    world.state = WorldState::destroyed;
    incarnation = world.incarnation;
    if (!put(world)) continue;
    // Erasing its recording fences its owner, which could close the connection before the answer.
    unwanted_.push_back(incarnation);
    return Change::done;
  }
  return Change::refused;
}

void Node::claim_worlds() {
  std::erase_if(shunned_, [](const auto& entry) { return entry.second < Clock::now(); });
  const Roster& roster = registry_.roster();
  for (const auto& [name, node] : place_orphans(roster)) {
    if (node != settings_.node || held_.contains(name) || shunned_.contains(name)) continue;
    if (!has_time_left()) break;
    WorldRecord world = roster.worlds.at(name);
    world.state = WorldState::starting;
    world.epoch = registry_.next_epoch();
    world.node = settings_.node;
    world.term = lease_.term();
    world.heir.clear();
    world.succession = Succession::none;
    put(world);
  }
  for (const auto& [name, world] : roster.worlds) {
    if (!owns(world) || !held_.try_emplace(name, Held{world.epoch, world.incarnation}).second)
      continue;
    ++stats_.claims;
    shadowed_.erase(name);
    archive_.open(world);
    hooks_.start(world);
  }
}

void Node::shed_load() {
  const auto is_running = [](const auto& entry) { return entry.second.phase == Phase::running; };
  if (!std::all_of(held_.begin(), held_.end(), is_running)) return;
  const auto held = held_.find(world_to_shed(registry_.roster()).value_or(""));
  if (held != held_.end()) hand_over(held->second, registry_.roster().worlds.at(held->first));
}

void Node::send_messages() {
  std::unique_lock lock(mutex_);
  const auto messages = std::exchange(messages_, {});
  lock.unlock();
  for (const auto& [name, message] : messages) {
    const Stored<WorldRecord>* world = registry_.roster().find_world(name);
    if (world != nullptr && !world->node.empty()) {
      broker_.tell("letters." + as_token(world->node), message);
    }
  }
}

// Failed housekeeping is no outage: counting it as one would stop every lease from lapsing.
void Node::keep_house() {
  if (Clock::now() < next_sweep_) return;
  try {
    sweep();
  } catch (const BrokerError& error) {
    next_sweep_ = Clock::now() + retry_wait(kSweepRetry);
    hooks_.warning(fmt::format("old records stay in the broker for now: {}", error.what()));
  }
}

void Node::sweep() {
  // A node that is out of touch for less than a lease must still find the record when it is back.
  const std::chrono::duration<double> tombstone_time(
      std::max(settings_.forget_seconds, settings_.lease_seconds));
  for (; !unwanted_.empty() && has_time_left(); unwanted_.pop_back()) {
    archive_.erase(unwanted_.back());
  }
  // A running world's record is seldom written, so a botched purge would lose it for good.
  if (broker_.botches_purges()) return;
  const Roster& roster = registry_.roster();
  for (auto next = roster.worlds.begin(); next != roster.worlds.end() && has_time_left();) {
    const Stored<WorldRecord>& world = (next++)->second;
    if (world.state != WorldState::destroyed || world.quiet < tombstone_time) continue;
    // Whoever destroyed it may have died before it could.
    archive_.erase(world.incarnation);
    registry_.erase(world);
  }
  for (auto next = roster.nodes.begin(); next != roster.nodes.end() && has_time_left();) {
    const Stored<NodeRecord>& node = (next++)->second;
    if (node.state == NodeState::gone && node.quiet >= tombstone_time) registry_.erase(node);
  }
}

void Node::finish_round() {
  const Roster& roster = registry_.roster();
  stats_.nodes = std::count_if(roster.nodes.begin(), roster.nodes.end(), [](const auto& entry) {
    return entry.second.state != NodeState::gone;
  });
  std::uint64_t waiting = 0;
  bool awaits_an_heir = false;
  for (const auto& [name, world] : roster.worlds) {
    if (world.state == WorldState::destroyed || roster.runner_of(world) != nullptr) continue;
    ++waiting;
    awaits_an_heir = awaits_an_heir || has_heir(roster, world);
  }
  stats_.waiting_worlds = waiting;
  // Until its worlds run elsewhere, it has clients to send there.
  const bool has_drained = is_draining_ && held_.empty() && !awaits_an_heir;
  if (has_drained && lease_.term() != 0) lease_.renew(NodeState::gone, 0);
  if (std::exchange(has_news_, false) || has_drained) broker_.tell("news", settings_.node);
  publish_roster();

  const auto is_starting = [](const auto& entry) { return entry.second.phase == Phase::starting; };
  const bool has_settled = lease_.term() != 0 && worlds_to_add_.empty() && has_time_left() &&
                           std::none_of(held_.begin(), held_.end(), is_starting);
  const std::lock_guard lock(mutex_);
  has_joined_ = has_joined_ || has_settled;
  holds_nothing_ = held_.empty();
  has_left_ = has_drained;
  woken_.notify_all();
}

void Node::publish_roster() {
  auto copy = std::make_shared<const Roster>(registry_.roster());
  {
    const std::lock_guard lock(mutex_);
    published_.swap(copy);
  }
  hooks_.changed();
}

bool Node::owns(const WorldRecord& world) const {
  return lease_.term() != 0 && world.term == lease_.term() && world.state != WorldState::destroyed;
}

bool Node::put(const WorldRecord& world) {
  has_news_ = true;
  return registry_.put(world);
}

Clock::duration Node::retry_wait(int times) const {
  return duration_of(settings_.retry_seconds * times);
}

bool Node::has_time_left() {
  if (Clock::now() - work_began_ < kLongestWork) return true;
  hurry();
  return false;
}

}  // namespace mobmind::cluster
