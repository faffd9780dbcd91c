// What clients hold is worked out in two ways: from the world's blocks, and from its events. Both
// stand here, and tests/sim/held_state_test.cpp checks that they agree in every field.

#include <algorithm>

#include "sim/api/fixture_state.h"
#include "sim/api/world.h"
#include "sim/commands/apply.h"
#include "sim/entities/state.h"

namespace mobmind {

namespace {

template <class Profile>
void take_profile(EntityState& mob, const Profile& profile) {
  mob.type = profile.type;
  mob.sight_radius = profile.sight_radius;
  mob.sight_angle = profile.sight_angle;
  mob.turn_rate = profile.turn_rate;
  mob.radius = profile.radius;
  mob.sweep_angle = profile.sweep_angle;
  mob.sweep_period = profile.sweep_period;
}

void describe_mob(const WorldState& world, Slot slot, EntityState& mob) {
  const ResolvedArchetype& kind = world.kind_of(slot);
  const Signals& signals = world.signals[slot];
  const Movement& movement = world.movements[slot];
  mob.archetype = kind.rules->name;
  mob.label = world.annotation_of(world.bodies[slot]).label;
  mob.visible_to = world.annotation_of(world.bodies[slot]).visible_to;
  mob.state = world.behaviours[slot].state;
  mob.target = world.senses[slot].target_id;
  mob.detected = signals.detected;
  mob.aggression = signals.aggression;
  mob.action_delay = signals.delay != Delay::none;
  const event::ProfileChanged profile = profile_of(world, slot);
  take_profile(mob, profile);
  mob.mode = kind.rules->mode;
  mob.owner = world.owner_of(slot);
  mob.at.y += kind.hover;
  mob.rate = world.think_schedules[slot].rate;
  mob.clip = kind.clips[static_cast<std::size_t>(world.poses[slot].clip)];
  if (movement.travel != Travel::moving) return;
  event::MoveTarget motion = move_target_of(movement, kind);
  lift(motion, kind.hover);
  mob.motion = std::make_shared<const event::MoveTarget>(motion);
  mob.motion_start = movement.started;
}

EntityState describe(const WorldState& world, Slot slot) {
  const Body& body = world.bodies[slot];
  EntityState entity{.id = body.id, .slot = slot, .is_player = body.is_player};
  entity.faction = world.rules->factions[body.faction].name;
  entity.at = body.position_at(world.now);
  entity.yaw = body.facing.yaw_at(world.now);
  entity.turn_start = world.now;
  entity.health = world.stats[slot].health;
  entity.max_health = world.stats[slot].max_health;
  entity.untargetable = body.untargetable;
  entity.hidden = profile_of(world, slot).hidden;
  for (const ActiveEffect& active : world.stats[slot].effects.view()) {
    entity.effects.push_back(active.effect.name);
  }
  if (body.is_player) {
    entity.state = body.life == Life::dead ? MobState::dead : MobState::idle;
    entity.stance = world.players[body.index].stance;

    entity.velocity = world.velocity_of(body);
  } else {
    describe_mob(world, slot, entity);
  }
  entity.turning_to = entity.is_steering() ? entity.yaw : body.facing.yaw;
  return entity;
}

// The switch has no default, so that a new kind does not compile until it is listed.
void describe_fixtures(const WorldState& world, FixtureKind kind, Frame& frame) {
  const auto add = [&](auto event) {
    frame.events.emplace_back(kNoEntity, kNoSlot, Subject::world, std::move(event));
  };
  switch (kind) {
    case FixtureKind::door:
      for (const Door& door : world.fixtures.doors()) add(announcement_of(door));
      break;
    case FixtureKind::obstacle:
      for (const Obstacle& obstacle : world.fixtures.obstacles()) add(announcement_of(obstacle));
      break;
    case FixtureKind::region:
      for (const Region& region : world.fixtures.regions()) add(announcement_of(region));
      break;
    case FixtureKind::projectile:
      for (const Projectile& projectile : world.projectiles) add(announcement_of(projectile));
      break;
    case FixtureKind::zone:
      for (const Zone& zone : world.zones) add(announcement_of(zone, true));
      break;
    case FixtureKind::lamp:
      for (const Lamp& lamp : world.fixtures.lamps()) add(announcement_of(lamp));
      break;
    case FixtureKind::thing:
      for (const Thing& thing : world.fixtures.things()) add(announcement_of(thing, true));
      break;
  }
}

float turned(float from, float to, float most) {
  return wrap_yaw(from + std::clamp(yaw_between(from, to), -most, most));
}

float facing_along(const event::MoveTarget& path, float seconds, float turn_rate) {
  float yaw = path.yaw;
  Vec3 at = path.at;
  for (const Vec3& next : path.points) {
    const bool endless = &next == &path.points.back() || path.speed == 0;
    const float spent = endless ? seconds : std::min(seconds, glm::distance(at, next) / path.speed);
    const Vec2 heading = flat(next - at);
    if (glm::length(heading) > 1e-4F) yaw = turned(yaw, yaw_of(heading), turn_rate * spent);
    seconds -= spent;
    if (seconds <= 0) break;
    at = next;
  }
  return yaw;
}

template <class Body, class... Listed>
concept IsOneOf = (std::is_same_v<Body, Listed> || ...);

// These events change nothing that clients hold.
template <class Body>
concept IsPassing =
    IsOneOf<Body, event::Trigger, event::Awareness, event::Attack, event::Missed, event::Died,
            event::Say, event::Sound, event::LookAt, event::Hit, event::Noise, event::Landed,
            event::Interrupted, event::Signal, event::KnockedBack, event::Teleported, event::Light>;

// It applies one event to its entity. There is no catch-all: a new event does not compile until it
// has a function here, is listed as passing, or is a fixture's.
struct Reducer {
  EntityState& entity;
  const Event& event;
  Tick now;
  int tick_rate;

  void turn(float from, float to) const {
    entity.yaw = from;
    entity.turning_to = to;
    entity.turn_start = now;
  }

  void face(float yaw) const { turn(yaw, yaw); }
  bool has_advice() const { return entity.motion && entity.motion->advisory; }

  template <class Birth>
  void begin(const Birth& e) const {
    entity = {.id = event.entity, .faction = e.faction, .slot = event.slot, .at = e.at};
    entity.is_player = event.subject == Subject::player;
    entity.health = e.health;
    entity.max_health = e.max_health;
    face(e.yaw);
  }

  void operator()(const event::Spawned& e) const {
    begin(e);
    take_profile(entity, e);
    entity.mode = e.mode;
    entity.owner = e.owner;
    entity.hidden = e.hidden;
    entity.archetype = e.archetype;
    entity.label = e.label;
    entity.visible_to = e.visible_to;
    entity.clip = e.clip;
  }

  void operator()(const event::ProfileChanged& e) const {
    if (!entity.is_player) take_profile(entity, e);
    entity.faction = e.faction;
    entity.untargetable = e.untargetable;
    entity.hidden = e.hidden;
  }

  void operator()(const event::MoveTarget& e) const {
    if (!e.advisory) {
      entity.at = e.at;
      turn(e.yaw, e.strafing && !entity.is_steering() ? entity.turning_to : e.yaw);
    }
    entity.motion = e.points.empty() ? nullptr : std::make_shared<const event::MoveTarget>(e);
    entity.motion_start = now;
  }

  void operator()(const event::Arrived& e) const {
    if (entity.is_steering()) face(state_at(entity, now, tick_rate).yaw);
    if (!has_advice()) entity.at = e.at;
    entity.motion = nullptr;
  }

  void operator()(const event::Placed& e) const {
    entity.at = e.at;
    face(e.yaw);
    if (!has_advice()) entity.motion = nullptr;
  }

  void operator()(const event::PlayerMoved& e) const {
    entity.at = e.at;
    entity.stance = e.stance;
    entity.velocity = e.velocity;
    face(e.yaw);
  }

  void operator()(const event::EffectChanged& e) const {
    const auto found = std::ranges::find(entity.effects, e.effect);
    if (e.value && found == entity.effects.end()) entity.effects.push_back(e.effect);
    if (!e.value && found != entity.effects.end()) entity.effects.erase(found);
  }

  void operator()(const event::HealthSet& e) const {
    entity.health = e.health;
    entity.max_health = e.max_health;
  }

  void operator()(const event::PlayerDied&) const {
    entity.state = MobState::dead;
    entity.health = 0;
  }

  void operator()(const event::Revived& e) const {
    entity.health = e.health;
    if (entity.is_player) entity.state = MobState::idle;
  }

  void operator()(const event::PlayerJoined& e) const {
    begin(e);
    entity.hidden = e.hidden;
  }

  void operator()(const event::Despawned&) const { entity = {}; }
  void operator()(const event::PlayerLeft&) const { entity = {}; }
  void operator()(const event::Turned& e) const { turn(e.from, e.yaw); }
  void operator()(const event::TargetChanged& e) const { entity.target = e.target; }
  void operator()(const event::TargetFound& e) const { entity.target = e.target; }
  void operator()(const event::TargetLost&) const { entity.target = kNoEntity; }
  void operator()(const event::StateChanged& e) const { entity.state = e.state; }
  void operator()(const event::ModeChanged& e) const { entity.mode = e.mode; }
  void operator()(const event::RateChanged& e) const { entity.rate = e.rate; }
  void operator()(const event::Animation& e) const { entity.clip = e.clip; }
  void operator()(const event::Detected& e) const { entity.detected = e.value; }
  void operator()(const event::Aggression& e) const { entity.aggression = e.value; }
  void operator()(const event::ActionDelay& e) const { entity.action_delay = e.value; }
  void operator()(const event::Damaged& e) const { entity.health = e.health; }
  void operator()(const event::Healed& e) const { entity.health = e.health; }
  void operator()(const IsPassing auto&) const {}
  void operator()(const IsFixture auto&) const {}
};

}  // namespace

Vec3 position_along(const event::MoveTarget& path, float seconds) {
  float left = path.speed * seconds;
  Vec3 at = path.at;
  for (const Vec3& next : path.points) {
    const float leg = glm::distance(at, next);
    if (left < leg) return at + (next - at) * (left / leg);
    left -= leg;
    at = next;
  }
  return at;
}

void apply_event(EntityState& entity, const Event& event, Tick now, int tick_rate) {
  std::visit(Reducer{entity, event, now, tick_rate}, event.body);
}

EntityState state_at(EntityState entity, Tick now, int tick_rate) {
  const auto seconds_since = [&](Tick tick) {
    return static_cast<float>(now - tick) / static_cast<float>(tick_rate);
  };
  if (!entity.motion) {
    entity.motion_start = 0;
  } else if (!entity.motion->advisory) {
    entity.at = position_along(*entity.motion, seconds_since(entity.motion_start));
  }
  if (entity.is_steering()) {
    entity.yaw = entity.turning_to =
        facing_along(*entity.motion, seconds_since(entity.motion_start), entity.turn_rate);
  } else {
    entity.yaw =
        turned(entity.yaw, entity.turning_to, entity.turn_rate * seconds_since(entity.turn_start));
  }
  entity.turn_start = now;
  return entity;
}

std::optional<EntityState> World::view(EntityId id) const {
  const Handle handle = state_->handle_for(id);
  return handle ? std::optional(describe(*state_, handle.slot)) : std::nullopt;
}

void World::for_each_entity(const std::function<void(const EntityState&)>& visit) const {
  for (Slot slot = 0; slot < state_->bodies.size(); ++slot) {
    if (state_->bodies[slot].life != Life::gone) visit(describe(*state_, slot));
  }
}

FullState World::full_state() const {
  const WorldState& world = *state_;
  FullState full{.frame = {.tick = world.now}};
  full.entities.reserve(world.slots_by_id.size());
  for_each_entity([&](const EntityState& entity) {
    const Cell cell = world.grid.cell_of(entity.slot);
    full.frame.crossings.push_back({entity.slot, cell.x, cell.z});
    full.entities.push_back(entity);
  });
  for (std::size_t kind = 0; kind < kValueNames<FixtureKind>.size(); ++kind) {
    describe_fixtures(world, static_cast<FixtureKind>(kind), full.frame);
  }
  full.frame.counts = {.mobs = static_cast<std::uint32_t>(world.mob_count()),
                       .players = static_cast<std::uint32_t>(world.players.size()),
                       .mobs_by_rate = world.mobs_by_rate};
  return full;
}

}  // namespace mobmind
