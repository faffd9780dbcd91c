// This file keeps a thin client within its budget and its link. When a tick's events do not fit,
// those of motion are withheld. An entity's turn comes sooner the nearer it is and the longer it
// has waited, and then one or two events state how it moves now, however many it has missed.

#include <algorithm>

#include "replication/replicator.h"

namespace mobmind::replication {

namespace {

// Unused credit, and the debt of a burst, are kept for so many seconds.
constexpr double kLongestCredit = 0.25;
constexpr double kLongestDebt = 1;
// Motion gets this share of the rate, however many other events there are.
constexpr double kLeastShareForMotion = 0.25;
// Cues go once some motion has waited so many seconds.
constexpr double kWaitWithoutCues = 0.25;
// Those who stand beside the player must not take every turn.
constexpr float kLeastDistance = 4;

// It returns the part of the entity's move target that still lies ahead, or a stop.
event::MoveTarget rest_of_motion(const EntityState& mob, float seconds_travelled) {
  event::MoveTarget rest{.at = mob.at, .to = mob.at, .yaw = mob.yaw};
  if (!mob.motion) return rest;
  const event::MoveTarget& whole = *mob.motion;
  float travelled = whole.speed * seconds_travelled;
  Vec3 from = whole.at;
  for (const Vec3& to : whole.points) {
    travelled -= glm::distance(std::exchange(from, to), to);
    if (travelled < 0 || &to == &whole.points.back()) rest.points.push_back(to);
  }
  rest.to = whole.to;
  rest.speed = whole.speed;
  rest.gait = whole.gait;
  rest.strafing = whole.strafing;
  return rest;
}

}  // namespace

// It rewrites the view's events of this tick, and returns whether it had to.
bool Replicator::thin(View& view) {
  double rate = view.subscription.budget != 0 ? view.subscription.budget : kUnlimited;
  if (view.subscriber != nullptr) rate = std::min(rate, view.subscriber->backlog().link_rate);
  if (rate == kUnlimited) {
    if (view.withheld.empty()) return false;
    withhold_motion(view);
    catch_up(view, kUnlimited);
    return true;
  }
  const double bytes_a_tick = rate / mirror_.tick_rate();
  view.credit = std::clamp(view.credit + bytes_a_tick, -rate * kLongestDebt,
                           std::max(bytes_a_tick, rate * kLongestCredit));
  double whole = kBatchBytes;
  for (const std::uint32_t event : view.events) {
    whole += static_cast<double>(record_.events.wire_bytes(event));
  }
  if (view.withheld.empty() && whole <= view.credit) {
    view.credit -= whole;
    return false;
  }
  view.credit -= withhold_motion(view);
  view.credit -= catch_up(view, std::max(view.credit, bytes_a_tick * kLeastShareForMotion));
  return true;
}

// It returns the size of the batch that is left.
double Replicator::withhold_motion(View& view) {
  const auto has_waited_long = [&](const auto& entry) {
    return mirror_.tick() - entry.second.since > kWaitWithoutCues * mirror_.tick_rate();
  };
  const bool keeps_cues = view.credit > 0 && std::ranges::none_of(view.withheld, has_waited_long);
  std::size_t bytes = kBatchBytes;
  std::size_t kept = 0;
  for (const std::uint32_t event : view.events) {
    const Treatment treatment = record_.events.treatment(event);
    const Slot slot = record_.events.slot(event);
    if (treatment == Treatment::boundary) view.withheld.erase(slot);
    if (treatment >= Treatment::motion) {
      Withheld& withheld = view.withheld.try_emplace(slot, Withheld{mirror_.tick()}).first->second;
      withheld.motion |= treatment != Treatment::animation;
      withheld.placement |= treatment == Treatment::placement;
      withheld.animation |= treatment == Treatment::animation;
    } else if (treatment != Treatment::cue || keeps_cues) {
      view.events[kept++] = event;
      bytes += record_.events.wire_bytes(event);
    }
  }
  view.events.resize(kept);
  return static_cast<double>(bytes);
}

// It restates the most urgent entities until it has spent `bytes`, and returns what it spent.
double Replicator::catch_up(View& view, double bytes) {
  const bool has_centre = view.subscription.interest != InterestKind::world;
  const Vec2 centre = (view.region.min + view.region.max) / 2.0F;
  urgencies_.clear();
  for (const auto& [slot, withheld] : view.withheld) {
    const EntityState& entity = mirror_.entity(slot);
    const float distance = has_centre ? glm::distance(flat(entity.at), centre) : 0;
    const auto ticks = static_cast<float>(mirror_.tick() - withheld.since + 1);
    urgencies_.emplace_back(ticks / std::max(distance, kLeastDistance), slot);
  }
  std::ranges::make_heap(urgencies_);
  double spent = 0;
  for (; spent < bytes && !urgencies_.empty(); urgencies_.pop_back()) {
    std::ranges::pop_heap(urgencies_);
    const Slot slot = urgencies_.back().second;
    const std::size_t first = view.events.size();
    restate(slot, view.withheld.extract(slot).mapped(), view);
    for (const std::uint32_t event : std::span(view.events).subspan(first)) {
      spent += static_cast<double>(record_.events.wire_bytes(event));
    }
  }
  return spent;
}

void Replicator::restate(Slot slot, const Withheld& withheld, View& view) {
  const EntityState now = mirror_.state_of(slot);
  const auto tell = [&](auto body) {
    const Event event(now.id, slot, mirror_.subject_of(slot), std::move(body));
    offer(event, view, restatements_[std::uint64_t{slot} << 8U | kind_of(event.body)]);
  };
  if (withheld.animation) tell(event::Animation{now.clip});
  if (!withheld.motion) return;
  if (now.is_player) return tell(event::PlayerMoved{now.at, now.yaw, now.velocity, now.stance});
  const bool has_advice = now.motion && now.motion->advisory;
  if (withheld.placement || has_advice) tell(event::Placed{now.at, now.yaw});
  if (!has_advice && (now.motion || !withheld.placement)) {
    const auto ticks = static_cast<float>(mirror_.tick() - now.motion_start);
    tell(rest_of_motion(now, ticks / static_cast<float>(mirror_.tick_rate())));
  }
  // A strafing move target would keep the goal of the last turn that the client heard of.
  if (!now.is_steering() && (now.motion || now.turning_to != now.yaw)) {
    tell(event::Turned{now.yaw, now.turning_to});
  }
}

}  // namespace mobmind::replication
