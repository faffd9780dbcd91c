// A projectile sweeps the way that it has made since the last tick, so it passes through nobody at
// any speed or tick rate.

#include "sim/combat/lasting.h"
#include "sim/entities/state.h"

namespace mobmind {

namespace {

// This returns the share of the way that lies before the first wall.
float share_before_wall(const WorldState& world, Vec3 from, Vec3 to) {
  const auto is_clear = [&](float share) {
    return world.fixtures.line_clear(from, glm::mix(from, to, share), world.solid_layers);
  };
  if (is_clear(1)) return 1;
  constexpr float kFineEnough = 0.05F;
  float clear = 0;
  for (float step = 0.5F; 2 * step * glm::distance(from, to) > kFineEnough; step /= 2)
    clear += is_clear(clear + step) ? step : 0;
  return clear;
}

// A body is an upright cylinder. This returns the share of the way at which it is met.
std::optional<float> meets(const WorldState& world, Slot slot, Vec3 from, Vec3 to,
                           float half_width) {
  constexpr float kAboveTheEyes = 0.4F;
  const Body& body = world.bodies[slot];
  const Vec3 offset = world.position_of(slot) - from;
  const Vec2 way = flat(to - from);
  const float length = std::max(glm::length(way), 1e-4F);
  const float ahead = glm::dot(flat(offset), way) / length;
  const float depth_squared =
      squared(world.radius_of(body) + half_width) - (length_squared(flat(offset)) - squared(ahead));
  if (depth_squared < 0 || ahead < 0) return std::nullopt;
  const float share = std::max(ahead - std::sqrt(depth_squared), 0.F) / length;
  const float height = (to.y - from.y) * std::min(ahead / length, 1.F) - offset.y;
  if (share > 1 || height < -half_width ||
      height > world.eye_height_of(body) + kAboveTheEyes + half_width)
    return std::nullopt;
  return share;
}

struct Meeting {
  float share;
  EntityId id = kNoEntity;
  Slot slot = kNoSlot;
  auto operator<=>(const Meeting&) const = default;  // NOLINT(modernize-use-nullptr)
};

Meeting first_meeting(WorldState& world, const Strike& strike, Vec3 from, Vec3 to) {
  constexpr float kThinnest = 0.1F;
  const float half_width = std::max(strike.impact.shape.width / 2, kThinnest);
  Meeting first{strike.impact.through_solids ? 1 : share_before_wall(world, from, to), kNoEntity,
                kNoSlot};
  const auto try_one = [&](Slot slot) {
    ++world.area_work;
    const Body& body = world.bodies[slot];
    if (!body.targetable() || world.handle_of(slot) == strike.source) return;
    if (const auto share = meets(world, slot, from, to, half_width))
      first = std::min(first, {*share, body.id, slot});
  };
  // What is meant for a friend passes all others.
  if (!strike.impact.is_for_friends) {
    const float reach = glm::distance(from, to) / 2 + world.widest_radius + half_width;
    world.grid.for_each_near((from + to) / 2.F, reach, everyone_of(strike.impact.victims), try_one);
  }
  return first;
}

// It lands on the ground below the point where it stopped.
void stop(WorldState& world, Projectile& projectile, Vec3 at, Slot victim) {
  event::Projectile last = announcement_of(projectile);
  last.to = at;
  last.present = false;
  world.emit(last);
  Strike& strike = projectile.strike;
  strike.impact.shape = {.radius = strike.impact.shape.radius};
  strike.impact.aim = Aim::ground;
  if (victim != kNoSlot)
    return deliver(world, strike, world.ground_of(world.bodies[victim]), victim);
  const std::optional<Ground> ground = ground_below(world.level->navmesh(), at);
  deliver(world, strike, ground ? ground->at : at, kNoSlot);
}

// This returns whether it is still in the air.
bool fly(WorldState& world, Projectile& projectile) {
  const Strike& strike = projectile.strike;
  const Body* target = strike.impact.aim == Aim::target ? world.find(strike.target) : nullptr;
  const bool follows =
      target != nullptr && !target->untargetable && target->stands() != strike.impact.is_for_corpse;
  if (follows) projectile.to = world.eye_of(strike.target.slot);
  const float left = glm::distance(projectile.at, projectile.to);
  const float step =
      strike.impact.speed * world.seconds(world.now - std::exchange(projectile.moved, world.now));
  const Vec3 next =
      step >= left ? projectile.to : glm::mix(projectile.at, projectile.to, step / left);
  const Meeting meeting = first_meeting(world, strike, projectile.at, next);
  projectile.at = glm::mix(projectile.at, next, meeting.share);
  const bool is_stopped = meeting.slot != kNoSlot || meeting.share < 1;
  if (!is_stopped && step < left && world.now < projectile.expires) return true;
  stop(world, projectile, projectile.at,
       !is_stopped && follows && step >= left ? strike.target.slot : meeting.slot);
  return false;
}

}  // namespace

event::Projectile announcement_of(const Projectile& projectile) {
  const Strike& strike = projectile.strike;
  const bool follows = strike.impact.aim == Aim::target;
  return {strike.attack_id,
          strike.source_id,
          strike.impact.skill,
          projectile.from,
          follows ? strike.aimed_at : projectile.to,
          follows ? strike.target_id : kNoEntity,
          strike.impact.speed,
          projectile.start};
}

bool launch(WorldState& world, const Strike& strike) {
  if (world.projectiles.size() >= limits::kProjectiles) return false;
  const Impact& impact = strike.impact;
  const float height = world.eye_height_of(world.bodies[strike.source.slot]);
  const Vec3 from = raised(strike.from, height);
  const Body* target = world.find(strike.target);
  constexpr float kKneeHeight = 0.5F;
  Vec3 to = raised(strike.aimed_at, impact.aim == Aim::ground ? kKneeHeight
                                    : target != nullptr       ? world.eye_height_of(*target)
                                                              : height);
  if (impact.aim == Aim::direction) {
    const float slope = (to.y - from.y) / std::max(glm::length(flat(to - from)), 1.F);
    to = from + glm::normalize(lifted(strike.heading, slope)) * impact.shape.range;
  }
  Projectile& projectile =
      world.projectiles.emplace_back(Projectile{strike, from, to, world.now, from, world.now});
  if (impact.aim == Aim::target) {
    constexpr float kRangesFollowed = 3;
    projectile.strike.aimed_at = to;
    projectile.expires =
        world.now + world.ticks(std::min(kRangesFollowed * impact.shape.range / impact.speed + 1,
                                         limits::kSeconds));
  }
  world.emit(announcement_of(projectile));
  return true;
}

void fly_projectiles(WorldState& world) {
  const std::uint64_t work_limit = world.area_work + kAreaWorkPerTick;
  std::erase_if(world.projectiles, [&](Projectile& projectile) {
    return projectile.moved < world.now && world.area_work <= work_limit && !fly(world, projectile);
  });
}

}  // namespace mobmind
