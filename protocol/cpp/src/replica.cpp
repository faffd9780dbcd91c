#include "mobmind/replica.h"

#include <algorithm>
#include <concepts>
#include <iterator>

namespace mobmind::client {

namespace {

float seconds_since(Tick start, double tick, float tick_rate) {
  return static_cast<float>(std::max(0.0, tick - start) / tick_rate);
}

float turn_toward(float from, float to, float most) {
  const float delta = 180 - wrap_yaw(180 - (to - from));
  return wrap_yaw(from + std::max(-most, std::min(delta, most)));
}

void face(Entity& entity, float yaw, Tick tick) { entity.turn = {yaw, yaw, tick}; }

void remember_pose(Entity& entity, Tick tick) {
  std::vector<PastPoses::Pose>& poses = entity.past.poses;
  std::erase_if(poses, [&](const PastPoses::Pose& pose) {
    return static_cast<float>(tick - pose.until) >= entity.tick_rate;
  });
  poses.push_back({tick, entity.at, entity.motion, entity.turn});
}

const PastPoses::Pose* past_pose(const Entity& entity, double tick) {
  const std::vector<PastPoses::Pose>& poses = entity.past.poses;
  const auto found = std::find_if(poses.begin(), poses.end(),
                                  [&](const PastPoses::Pose& pose) { return tick < pose.until; });
  return found != poses.end() ? &*found : nullptr;
}

std::optional<Motion> motion_of(const wire::MoveTarget* move, Tick start) {
  if (move == nullptr || move->points() == nullptr || move->points()->size() == 0) return {};
  return Motion{.start = start,
                .at = vec_of(move->at()),
                .to = vec_of(move->to()),
                .points = points_of(move->points()),
                .speed = move->speed(),
                .gait = move->gait(),
                .yaw = move->yaw(),
                .strafing = move->strafing(),
                .advisory = move->advisory()};
}

template <class List, class Read>
auto read_list(const List* list, Read read) {
  std::vector<decltype(read(list->Get(0)))> items;
  if (list != nullptr) std::transform(list->begin(), list->end(), std::back_inserter(items), read);
  return items;
}

// These are the rules for the events that events.fbs marks `by_hand`. docs/protocol.md gives them.

template <class Body>
requires std::same_as<Body, wire::Placed> || std::same_as<Body, wire::Spawned> ||
    std::same_as<Body, wire::PlayerJoined> || std::same_as<Body, wire::PlayerMoved>
void by_hand(Entity& entity, const Body& body, Tick tick) {
  if (std::same_as<Body, wire::Placed> || std::same_as<Body, wire::PlayerMoved>)
    remember_pose(entity, tick);
  entity.at = vec_of(body.at());
  face(entity, body.yaw(), tick);
  if (entity.is_travelling()) entity.motion.reset();
}

void by_hand(Entity& entity, const wire::Entered& body, Tick tick) {
  entity.at = vec_of(body.at());
  entity.turn = {body.yaw(), body.turning_to(), tick};
  entity.motion = motion_of(body.motion(), body.motion_start());
}

void by_hand(Entity& mob, const wire::MoveTarget& body, Tick tick) {
  remember_pose(mob, tick);
  if (!body.advisory()) {
    mob.at = vec_of(body.at());
    mob.turn = {body.yaw(), body.strafing() && !mob.is_steering() ? mob.turn.to : body.yaw(), tick};
  }
  mob.motion = motion_of(&body, tick);
}

void by_hand(Entity& mob, const wire::Arrived& body, Tick tick) {
  remember_pose(mob, tick);
  if (mob.is_steering()) face(mob, mob.yaw_at(tick), tick);
  if (!mob.motion || !mob.motion->advisory) mob.at = vec_of(body.at());
  mob.motion.reset();
}

void by_hand(Entity& mob, const wire::Turned& body, Tick tick) {
  remember_pose(mob, tick);
  mob.turn = {body.from(), body.yaw(), tick};
}

void by_hand(Entity& entity, const wire::Effect& body, Tick) {
  const std::string_view name = text_of(body.effect());
  const auto found = std::find(entity.effects.begin(), entity.effects.end(), name);
  if (body.value() && found == entity.effects.end()) entity.effects.emplace_back(name);
  if (!body.value() && found != entity.effects.end()) entity.effects.erase(found);
}

Vec3 position_of(Vec3 at, const std::optional<Motion>& motion, double tick, float tick_rate) {
  if (!motion || motion->advisory) return at;
  float left = motion->speed * seconds_since(motion->start, tick, tick_rate);
  Vec3 from = motion->at;
  for (const Vec3 to : motion->points) {
    const float leg = distance(from, to);
    if (left >= 0 && left < leg) return from + (to - from) * (left / leg);
    left -= leg;
    from = to;
  }
  return from;
}

float facing_of(const std::optional<Motion>& motion, Turn turn, float turn_rate, double tick,
                float tick_rate) {
  if (!motion || motion->advisory || motion->strafing) {
    return turn_toward(turn.from, turn.to, turn_rate * seconds_since(turn.start, tick, tick_rate));
  }
  constexpr float kShortestLeg = 1e-4F;
  float left = seconds_since(motion->start, tick, tick_rate);
  float yaw = motion->yaw;
  Vec3 from = motion->at;
  for (const Vec3& to : motion->points) {
    const Vec3 leg = to - from;
    const bool never_ends = &to == &motion->points.back() || motion->speed == 0;
    const float spent = never_ends ? left : std::min(left, length(leg) / motion->speed);
    if (std::hypot(leg.x, leg.z) > kShortestLeg) {
      yaw = turn_toward(yaw, yaw_of(leg), turn_rate * spent);
    }
    left -= spent;
    from = to;
  }
  return yaw;
}

}  // namespace

#include "mobmind_reducers.inc"

Vec3 Entity::position_at(double tick) const {
  const PastPoses::Pose* then = past_pose(*this, tick);
  return then != nullptr ? position_of(then->at, then->motion, tick, tick_rate)
                         : position_of(at, motion, tick, tick_rate);
}

float Entity::yaw_at(double tick) const {
  const PastPoses::Pose* then = past_pose(*this, tick);
  return then != nullptr ? facing_of(then->motion, then->turn, turn_rate, tick, tick_rate)
                         : facing_of(motion, turn, turn_rate, tick, tick_rate);
}

void Replica::reset(std::uint32_t tick_rate) {
  tick_rate_ = static_cast<float>(std::max(tick_rate, 1U));
  entities_.clear();
  static_cast<Fixtures&>(*this) = {};
}

const Entity* Replica::find(EntityId id) const {
  const auto found = entities_.find(id);
  return found != entities_.end() ? &found->second : nullptr;
}

void Replica::apply(Tick tick, const wire::Event& event) {
  if (!is_known(event)) return;
  if (event.entity() == 0) return apply_to_fixtures(event);
  if (adds_entity(event.body_type())) {
    const bool is_player = event.subject() == wire::Subject::player;
    entities_[event.entity()] = {
        .id = event.entity(), .is_player = is_player, .tick_rate = tick_rate_};
  }
  const auto found = entities_.find(event.entity());
  if (found == entities_.end()) return;
  apply_to_entity(found->second, event, tick);
  if (removes_entity(event.body_type())) entities_.erase(found);
}

}  // namespace mobmind::client
