#include "mobmind/replica.h"

#include <algorithm>

namespace mobmind::client {

namespace {

using Kind = wire::EventBody;

float seconds_since(Tick start, double tick, float tick_rate) {
  return static_cast<float>(std::max(0.0, tick - start) / tick_rate);
}

float turn_toward(float from, float to, float most) {
  const float delta = 180 - wrap_yaw(180 - (to - from));
  return wrap_yaw(from + std::max(-most, std::min(delta, most)));
}

void face(Entity& entity, float yaw, Tick tick) { entity.turn = {yaw, yaw, tick}; }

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

// The next three copy the fields that several events share.
template <class Body>
void read_profile(Entity& mob, const Body& body) {
  mob.type = body.type();
  mob.sight_radius = body.sight_radius();
  mob.sight_angle = body.sight_angle();
  mob.turn_rate = body.turn_rate();
  mob.radius = body.radius();
}

template <class Body>
void read_newcomer(Entity& entity, const Body& body, Tick tick) {
  entity.at = vec_of(body.at());
  entity.health = body.health();
  entity.max_health = body.max_health();
  entity.faction = text_of(body.faction());
  face(entity, body.yaw(), tick);
}

template <class Body>
void read_new_mob(Entity& mob, const Body& body, Tick tick) {
  read_newcomer(mob, body, tick);
  read_profile(mob, body);
  mob.archetype = text_of(body.archetype());
  mob.clip = text_of(body.clip());
}

void enter(Entity& entity, const wire::Entered& body, Tick tick) {
  read_new_mob(entity, body, tick);
  entity.state = body.state();
  entity.target = body.target();
  entity.detected = body.detected();
  entity.aggression = body.aggression();
  entity.action_delay = body.action_delay();
  entity.untargetable = body.untargetable();
  entity.rate = body.rate();
  entity.stance = body.stance();
  entity.velocity = vec_of(body.velocity());
  entity.motion = motion_of(body.motion(), body.motion_start());
  entity.turn.to = body.turning_to();
  if (body.effects() == nullptr) return;
  for (const flatbuffers::String* name : *body.effects())
    entity.effects.emplace_back(text_of(name));
}

void start_moving(Entity& mob, const wire::MoveTarget& body, Tick tick) {
  if (!body.advisory()) {
    mob.at = vec_of(body.at());
    mob.turn = {body.yaw(), body.strafing() && !mob.is_steering() ? mob.turn.to : body.yaw(), tick};
  }
  mob.motion = motion_of(&body, tick);
}

void arrive(Entity& mob, const wire::Arrived& body, Tick tick) {
  if (mob.is_steering()) face(mob, mob.yaw_at(tick), tick);
  if (!mob.motion || !mob.motion->advisory) mob.at = vec_of(body.at());
  mob.motion.reset();
}

void change_effect(Entity& entity, const wire::Effect& body) {
  const std::string_view name = text_of(body.effect());
  const auto found = std::find(entity.effects.begin(), entity.effects.end(), name);
  if (body.value() && found == entity.effects.end()) entity.effects.emplace_back(name);
  if (!body.value() && found != entity.effects.end()) entity.effects.erase(found);
}

void change_place(Entity& entity, const wire::Event& event, Tick tick) {
  if (const auto* move = event.body_as_MoveTarget()) {
    start_moving(entity, *move, tick);
  } else if (const auto* arrived = event.body_as_Arrived()) {
    arrive(entity, *arrived, tick);
  } else if (const auto* turned = event.body_as_Turned()) {
    entity.turn = {turned->from(), turned->yaw(), tick};
  } else if (const auto* placed = event.body_as_Placed()) {
    entity.at = vec_of(placed->at());
    face(entity, placed->yaw(), tick);
    if (entity.is_travelling()) entity.motion.reset();
  } else if (const auto* moved = event.body_as_PlayerMoved()) {
    entity.at = vec_of(moved->at());
    entity.velocity = vec_of(moved->velocity());
    entity.stance = moved->stance();
    face(entity, moved->yaw(), tick);
  }
}

void change_mind(Entity& mob, const wire::Event& event) {
  if (const auto* body = event.body_as_TargetChanged()) mob.target = body->target();
  if (const auto* body = event.body_as_TargetFound()) mob.target = body->target();
  if (event.body_type() == Kind::TargetLost) mob.target = 0;
  if (const auto* body = event.body_as_StateChanged()) mob.state = body->state();
  if (const auto* body = event.body_as_RateChanged()) mob.rate = body->rate();
  if (const auto* body = event.body_as_Animation()) mob.clip = text_of(body->clip());
  if (const auto* body = event.body_as_Detected()) mob.detected = body->value();
  if (const auto* body = event.body_as_Aggression()) mob.aggression = body->value();
  if (const auto* body = event.body_as_ActionDelay()) mob.action_delay = body->value();
}

void change_stats(Entity& entity, const wire::Event& event) {
  if (const auto* body = event.body_as_Damaged()) entity.health = body->health();
  if (const auto* body = event.body_as_Healed()) entity.health = body->health();
  if (const auto* body = event.body_as_Effect()) change_effect(entity, *body);
  if (const auto* body = event.body_as_HealthSet()) {
    entity.health = body->health();
    entity.max_health = body->max_health();
  }
  if (const auto* body = event.body_as_ProfileChanged()) {
    entity.faction = text_of(body->faction());
    entity.untargetable = body->untargetable();
    if (!entity.is_player) read_profile(entity, *body);
  }
  if (event.body_type() == Kind::PlayerDied) {
    entity.state = wire::MobState::dead;
    entity.health = 0;
  }
  if (const auto* body = event.body_as_Revived()) {
    entity.health = body->health();
    if (entity.is_player) entity.state = wire::MobState::idle;
  }
}

}  // namespace

Vec3 Entity::position_at(double tick) const {
  if (!is_travelling()) return at;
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

float Entity::yaw_at(double tick) const {
  if (!is_steering()) {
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

bool adds_entity(Kind kind) {
  return kind == Kind::Entered || kind == Kind::Spawned || kind == Kind::PlayerJoined;
}

bool removes_entity(Kind kind) {
  return kind == Kind::Left || kind == Kind::Despawned || kind == Kind::PlayerLeft;
}

void Replica::reset(std::uint32_t tick_rate) {
  tick_rate_ = static_cast<float>(std::max(tick_rate, 1U));
  entities_.clear();
  doors_.clear();
  lamps_.clear();
  things_.clear();
}

const Entity* Replica::find(EntityId id) const {
  const auto found = entities_.find(id);
  return found != entities_.end() ? &found->second : nullptr;
}

void Replica::apply(Tick tick, const wire::Event& event) {
  if (!is_known(event)) return;
  if (event.entity() == 0) return apply_to_fixtures(event);
  if (const auto* body = event.body_as_Entered()) return enter(add(event), *body, tick);
  if (const auto* body = event.body_as_Spawned()) return read_new_mob(add(event), *body, tick);
  if (const auto* body = event.body_as_PlayerJoined())
    return read_newcomer(add(event), *body, tick);
  const auto found = entities_.find(event.entity());
  if (found == entities_.end()) return;
  if (removes_entity(event.body_type())) {
    entities_.erase(found);
    return;
  }
  change_place(found->second, event, tick);
  change_mind(found->second, event);
  change_stats(found->second, event);
}

Entity& Replica::add(const wire::Event& event) {
  Entity& entity = entities_[event.entity()] = {};
  entity.id = event.entity();
  entity.is_player = event.subject() == wire::Subject::player;
  entity.tick_rate = tick_rate_;
  return entity;
}

void Replica::apply_to_fixtures(const wire::Event& event) {
  if (const auto* door = event.body_as_Door()) {
    doors_[door->id()] = {door->open(), vec_of(door->min()), vec_of(door->max())};
  } else if (const auto* lamp = event.body_as_Lamp()) {
    lamps_[lamp->id()] = {lamp->on(), vec_of(lamp->at()), lamp->radius(), lamp->intensity()};
  } else if (const auto* thing = event.body_as_Thing()) {
    things_[thing->id()] = {std::string(text_of(thing->tag())), vec_of(thing->at())};
    if (!thing->present()) things_.erase(thing->id());
  } else if (const auto* left = event.body_as_FixtureLeft()) {
    if (left->kind() == wire::FixtureKind::door) doors_.erase(left->id());
    if (left->kind() == wire::FixtureKind::lamp) lamps_.erase(left->id());
    if (left->kind() == wire::FixtureKind::thing) things_.erase(left->id());
  }
}

}  // namespace mobmind::client
