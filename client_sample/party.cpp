#include "party.h"

#include <algorithm>

#include "event_text.h"

namespace mobmind::sample {

namespace {

constexpr std::size_t kPlayersPerCommand = 2048;
// A paused world answers no command, and must not be buried in updates.
constexpr std::size_t kMostUpdatesInFlight = 200;
constexpr float kShortestTrip = 6;
constexpr int kMostDeadEnds = 4;
constexpr int kBlowsPerFight = 2;
constexpr double kBlowSeconds = 0.7;
constexpr double kPeaceSeconds = 8;

}  // namespace

Options Party::host_options(Options options) {
  using Kind = wire::EventBody;
  options.role = wire::Role::host;
  options.keep_replica = false;
  options.max_pending = std::size_t{1} << 18U;
  options.subscription = Subscription::world();
  options.subscription->kinds = {Kind::TargetChanged, Kind::TargetFound, Kind::TargetLost,
                                 Kind::Attack, Kind::Died};
  return options;
}

Party::Party(Client& host, const PartyFlags& flags)
    : host_(host), flags_(flags), random_(flags.seed) {
  bots_.reserve(flags.players);
  host_.on_event = [this](const wire::Event& event) { notice(event); };
}

void Party::choose_ids() {
  constexpr EntityId kRound = 1000;
  first_id_ =
      flags_.first_id != 0 ? flags_.first_id : (greatest_id_seen_ / kRound + 1) * kRound + 1;
  next_update_ = last_update_ = Clock::now();
}

void Party::grow_to(std::size_t count) {
  while (bots_.size() < std::min(count, flags_.players))
    bots_.push_back({.id = id_of(bots_.size())});
}

std::size_t Party::walking() const {
  return std::count_if(bots_.begin(), bots_.end(), [](const Bot& bot) { return bot.is_placed; });
}

const Party::Lair* Party::random_lair() {
  return lairs_.empty() ? nullptr : &lairs_[random_() % lairs_.size()];
}

const Party::Lair* Party::quiet_lair() {
  constexpr int kDraws = 32;
  const Lair* lair = random_lair();
  for (int i = 1; i < kDraws && lair != nullptr && lair->has_target; ++i) lair = random_lair();
  return lair;
}

void Party::notice(const wire::Event& event) {
  constexpr EntityId kFarBelowSpawnedIds = EntityId{1} << 50U;
  const EntityId id = event.entity();
  if (id < kFarBelowSpawnedIds) greatest_id_seen_ = std::max(greatest_id_seen_, id);
  if (event.subject() != wire::Subject::mob) return;
  if (const auto* entered = event.body_as_Entered()) {
    if (entered->state() != wire::MobState::dead) note_lair(id, *entered);
    note_target(id, entered->target() != 0);
  } else if (event.body_as_TargetFound() != nullptr || event.body_as_TargetLost() != nullptr) {
    note_target(id, event.body_as_TargetFound() != nullptr);
  } else if (const auto* spawned = event.body_as_Spawned()) {
    note_lair(id, *spawned);
  } else if (const auto* attack = event.body_as_Attack()) {
    provoke(attack->target(), id);
  } else if (const auto* died = event.body_as_Died()) {
    if (died->killer() - first_id_ < bots_.size()) ++counts_.kills;
    forget_lair(id);
  } else if (removes_entity(event.body_type())) {
    forget_lair(id);
  }
}

template <class Body>
void Party::note_lair(EntityId mob, const Body& body) {
  if (body.type() != wire::MobType::enemy) return;
  const auto entry = lair_of_.try_emplace(mob, lairs_.size());
  if (entry.second) lairs_.emplace_back();
  lairs_[entry.first->second] = {mob, vec_of(body.at()), body.yaw(), body.sight_radius()};
}

void Party::forget_lair(EntityId mob) {
  const auto found = lair_of_.find(mob);
  if (found == lair_of_.end()) return;
  lairs_[found->second] = lairs_.back();
  lair_of_[lairs_.back().mob] = found->second;
  lairs_.pop_back();
  lair_of_.erase(found);
}

void Party::note_target(EntityId mob, bool has_target) {
  const auto found = lair_of_.find(mob);
  if (found != lair_of_.end()) lairs_[found->second].has_target = has_target;
}

void Party::provoke(EntityId player, EntityId mob) {
  if (player - first_id_ >= bots_.size() || flags_.damage == 0) return;
  Bot& bot = bots_[player - first_id_];
  const bool is_free = bot.activity == Activity::walking || bot.activity == Activity::resting;
  if (!is_free || Clock::now() < bot.peace_until) return;
  bot.activity = Activity::fighting;
  bot.foe = mob;
  bot.blows_left = kBlowsPerFight;
  bot.wait_until = Clock::now();
}

std::optional<Clock::duration> Party::update(Clock::time_point now) {
  if (!fatal_refusal_.empty()) {
    throw Failure(kFailedCheck, "the server refused the bots: " + printable(fatal_refusal_) +
                                    " (--first-id chooses other ids)");
  }
  if (now < next_update_) return {};
  const Clock::duration lateness = now - next_update_;
  const Clock::duration interval = from_seconds(1 / flags_.update_rate);
  next_update_ += interval * (lateness / interval + 1);
  const auto seconds = static_cast<float>(to_seconds(now - std::exchange(last_update_, now)));
  if (!host_.is_connected() || updates_in_flight_ >= kMostUpdatesInFlight) return lateness;

  std::vector<PlayerUpdate> updates;
  for (Bot& bot : bots_) {
    const Vec3 velocity = act(bot, now, seconds);
    if (bot.is_placed) updates.push_back({bot.id, bot.at, bot.yaw, velocity});
    if (updates.size() == kPlayersPerCommand) send_updates(std::exchange(updates, {}));
  }
  if (!updates.empty()) send_updates(std::move(updates));
  host_.flush();
  return lateness;
}

void Party::send_updates(std::vector<PlayerUpdate> updates) {
  ++updates_in_flight_;
  host_.send(command::set_players(std::move(updates)), [this](const Result& result) {
    --updates_in_flight_;
    if (result.refusal == wire::Refusal::none || result.refusal == wire::Refusal::forgotten) return;
    ++counts_.refusals;
    if (result.refusal != wire::Refusal::busy) fatal_refusal_ = result.message;
  });
}

// This returns the bot's velocity.
Vec3 Party::act(Bot& bot, Clock::time_point now, float seconds) {
  if (bot.activity == Activity::walking) return walk(bot, seconds);
  if (now < bot.wait_until) return {};
  if (bot.activity == Activity::homeless) find_start(bot);
  if (bot.activity == Activity::resting) find_route(bot);
  if (bot.activity == Activity::fighting) strike(bot, now);
  return {};
}

void Party::find_start(Bot& bot) {
  const Lair* lair = random_lair();
  bot.activity = Activity::asking;
  const auto arrive = [this, &bot, near = lair != nullptr ? std::optional(*lair) : std::nullopt](
                          const Result& result, const wire::RandomPointsAnswer* answer) {
    if (answer == nullptr || points_of(answer->points()).empty()) {
      if (result.refusal != wire::Refusal::none) ++counts_.refusals;
      rest(bot, 0.5);
      bot.activity = Activity::homeless;
      return;
    }
    bot.at = points_of(answer->points()).front();
    bot.is_placed = true;
    bot.dead_ends = 0;
    near ? ask_path(bot, near->at + direction_of(near->yaw)) : rest(bot, 0);
  };
  if (lair == nullptr) return host_.ask(request::random_points(1, random_()), arrive);
  const float reach = std::min(lair->sight_radius + kShortestTrip, 30.0F);
  host_.ask(request::random_points(1, random_(), lair->at, reach), arrive);
}

// The nearest of a few lairs, so that trips stay short in a large world and varied in a small one.
void Party::find_route(Bot& bot) {
  const Lair* best = nullptr;
  for (std::size_t i = std::clamp<std::size_t>(lairs_.size() / 8, 2, 64); i > 0; --i) {
    const Lair* lair = random_lair();
    if (lair == nullptr || distance(bot.at, lair->at) < kShortestTrip) continue;
    if (best == nullptr || distance(bot.at, lair->at) < distance(bot.at, best->at)) best = lair;
  }
  if (best != nullptr && bot.dead_ends == 0)
    return ask_path(bot, best->at + direction_of(best->yaw));
  bot.activity = Activity::asking;
  host_.ask(request::random_points(1, random_(), bot.at, 30),
            [this, &bot](const Result&, const wire::RandomPointsAnswer* answer) {
              const auto points = points_of(answer != nullptr ? answer->points() : nullptr);
              ask_path(bot, points.empty() ? bot.at : points.front());
            });
}

void Party::ask_path(Bot& bot, Vec3 goal) {
  bot.activity = Activity::asking;
  host_.ask(request::path(bot.at, goal),
            [this, &bot](const Result& result, const wire::PathAnswer* answer) {
              if (result.refusal != wire::Refusal::none) ++counts_.refusals;
              if (answer == nullptr || answer->length() < 0.5F) {
                rest(bot, 0.2);
                // It is shut in, perhaps by a door: it starts again elsewhere.
                if (answer != nullptr && ++bot.dead_ends >= kMostDeadEnds)
                  bot.activity = Activity::homeless;
                return;
              }
              ++counts_.paths;
              bot.dead_ends = 0;
              bot.corners = points_of(answer->points());
              std::reverse(bot.corners.begin(), bot.corners.end());
              bot.activity = Activity::walking;
            });
}

void Party::rest(Bot& bot, double seconds) {
  bot.activity = Activity::resting;
  bot.wait_until = Clock::now() + from_seconds(seconds);
}

Vec3 Party::walk(Bot& bot, float seconds) {
  const auto speed = static_cast<float>(flags_.speed);
  for (float left = speed * seconds; !bot.corners.empty(); bot.corners.pop_back()) {
    const Vec3 leg = bot.corners.back() - bot.at;
    if (left < length(leg)) {
      bot.at = bot.at + leg * (left / length(leg));
      bot.yaw = yaw_of(leg);
      return leg * (speed / length(leg));
    }
    left -= length(leg);
    bot.at = bot.corners.back();
  }
  rest(bot, 0.8);
  return {};
}

void Party::strike(Bot& bot, Clock::time_point now) {
  if (bot.blows_left-- > 0 && lair_of_.contains(bot.foe)) {
    host_.send(command::damage(bot.foe, bot.id, static_cast<float>(flags_.damage)),
               [this](const Result& result) { counts_.blows += result.ok() ? 1 : 0; });
    bot.wait_until = now + from_seconds(kBlowSeconds);
    return;
  }
  bot.peace_until = now + from_seconds(kPeaceSeconds);
  bot.activity = bot.corners.empty() ? Activity::resting : Activity::walking;
}

void Party::leave(Loop& loop) {
  for (const Bot& bot : bots_) {
    if (bot.is_placed) host_.send(command::remove(bot.id));
  }
  loop.poll_until([this] { return host_.pending() == 0 || !host_.is_connected(); }, Duration(2000));
  host_.close();
}

}  // namespace mobmind::sample
