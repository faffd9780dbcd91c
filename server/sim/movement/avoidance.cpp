// A mob that is about to touch a neighbour tries a fan of other headings, and standing still, and
// takes the one that costs least in touching and in straying.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/inline_vector.h"
#include "sim/mob.h"
#include "sim/movement/crowd.h"

namespace mobmind {

namespace {

constexpr float kHorizonSeconds = 0.25F;
// Room that it would like beyond not touching.
constexpr float kElbowRoom = 0.06F;
// After being held up for the first it pushes on for the second, so no jam lasts.
constexpr float kPatienceSeconds = 2;
constexpr float kPushSeconds = 0.4F;

struct Neighbour {
  Vec2 offset;
  Vec2 velocity;
  // The squared distance within which it is in the way.
  float limit;
  float weight;
};
using Neighbours = InlineVector<Neighbour, 12>;

struct Option {
  // As a turn from the heading that it wants; zero stands still.
  Vec2 turn;
  float cost;
};
constexpr std::size_t kOptionCount = 12;
constexpr std::size_t kStandStill = kOptionCount - 1;
// The slight preference for one side makes two mobs that meet head on pass each other.
constexpr std::array<Option, kOptionCount> kOptions{{{{0, 1}, 0},
                                                     {{0.342F, 0.940F}, 0.020F},
                                                     {{-0.342F, 0.940F}, 0.024F},
                                                     {{0.707F, 0.707F}, 0.050F},
                                                     {{-0.707F, 0.707F}, 0.054F},
                                                     {{0.940F, 0.342F}, 0.085F},
                                                     {{-0.940F, 0.342F}, 0.089F},
                                                     {{0.966F, -0.259F}, 0.15F},
                                                     {{-0.966F, -0.259F}, 0.154F},
                                                     {{0.5F, -0.866F}, 0.22F},
                                                     {{-0.5F, -0.866F}, 0.224F},
                                                     {{0, 0}, 0.10F}}};
using Costs = std::array<float, kOptionCount>;

Neighbours neighbours_of(const Mob& mob) {
  // A dense heap is cut off, so that it cannot make a tick long.
  int budget = 96;
  Neighbours found;
  const Crowd& crowd = mob.world.crowd;
  crowd.for_each_around(mob.at, [&](const Crowd::Member& other) {
    const Vec3 offset = other.at - mob.at;
    if (length_squared(offset) < squared(crowd.reach()) && other.slot != mob.slot) {
      const float limit = squared(mob.kind.radius + other.radius + kElbowRoom);
      Vec2 apart = flat(offset);
      // Two mobs on one spot part in opposite directions.
      if (length_squared(apart) < 1e-6F) {
        apart = direction_of(static_cast<float>((mob.slot + other.slot) * 137 % 360)) *
                (mob.slot < other.slot ? 0.01F : -0.01F);
      }
      found.push_back({apart, other.velocity, limit, 1 / limit});
    }
    return !found.full() && --budget > 0;
  });
  return found;
}

// How deep inside the neighbour's room it is, a little ahead and at the horizon.
float intrusion(const Neighbour& other, float velocity_x, float velocity_z) {
  const float closing_x = other.velocity.x - velocity_x;
  const float closing_z = other.velocity.y - velocity_z;
  float sum = 0;
  for (const float seconds : {0.4F * kHorizonSeconds, 0.8F * kHorizonSeconds}) {
    const float gap = squared(other.offset.x + closing_x * seconds) +
                      squared(other.offset.y + closing_z * seconds);
    const float depth = other.limit - gap;
    // max(depth, 0), in a form that compilers turn into vector code.
    sum += (depth + std::abs(depth)) * 0.5F;
  }
  return sum * other.weight;
}

float intrusion(const Neighbours& neighbours, Vec2 velocity) {
  float sum = 0;
  for (const Neighbour& other : neighbours) sum += intrusion(other, velocity.x, velocity.y);
  return sum;
}

Costs costs_of_options(const Neighbours& neighbours, Vec2 wanted) {
  Costs costs;
  Costs x;
  Costs z;
  for (std::size_t i = 0; i < kOptionCount; ++i) {
    const Vec2 velocity = rotated(wanted, kOptions[i].turn);
    costs[i] = kOptions[i].cost;
    x[i] = velocity.x;
    z[i] = velocity.y;
  }
  for (const Neighbour& other : neighbours) {
    for (std::size_t i = 0; i < kOptionCount; ++i) costs[i] += intrusion(other, x[i], z[i]);
  }
  return costs;
}

bool is_level_walk(const Mob& mob, const Ground& from, Vec3 to, Ground& end) {
  thread_local std::vector<Waypoint> points;
  points.clear();
  const Walk walk = mob.kind.navmesh->walk(from, to, mob.world.scenery.closed_doors(), &points);
  end = walk.end;
  return walk.reached && points.size() == 1;
}

// Puts a point to one side before path[next], if the ground allows both new legs.
bool sidestep(Mob& mob, const Ground& ground, Vec2 velocity, std::uint32_t next) {
  Movement& movement = mob.movement();
  std::vector<Waypoint>& path = movement.path;
  Ground side;
  Ground rejoin;
  if (!is_level_walk(mob, ground, mob.at + lifted(velocity * kHorizonSeconds), side) ||
      !is_level_walk(mob, side, path[next].at, rejoin)) {
    return false;
  }
  if (next < 2) {
    path.insert(path.begin(), Waypoint{});
    ++next;
  }
  path[next - 1] = {side.at};
  movement.sidestep = next - 1;
  movement.leg = next - 2;
  begin_trajectory(mob);
  return true;
}

// Tries the options from the cheapest. Returns the one taken: it has acted only on a sidestep.
template <class Try>
std::size_t take_best(Costs& costs, Try&& try_option) {
  constexpr int kMostTries = 3;
  for (int tries = 0; tries < kMostTries; ++tries) {
    const auto best = static_cast<std::size_t>(std::ranges::min_element(costs) - costs.begin());
    if (best == kStandStill || try_option(best)) return best;
    costs[best] = 1e9F;
  }
  return costs[0] <= costs[kStandStill] ? 0 : kStandStill;
}

// A mob that has arrived moves only if someone is really inside it.
void step_aside(Mob& mob, const Neighbours& neighbours) {
  constexpr float kTolerated = 0.4F;
  const float standing = intrusion(neighbours, Vec2(0));
  const std::optional<Ground> ground = standing > kTolerated ? ground_under(mob) : std::nullopt;
  if (!ground) return;
  Vec2 away(0);
  for (const Neighbour& other : neighbours) {
    away -= other.offset / (squared(length_squared(other.offset)) + 1e-6F);
  }
  Movement& movement = mob.movement();
  const Vec2 wanted = unit_or(away, mob.body.facing.forward) * movement.wanted_speed;
  Costs costs = costs_of_options(neighbours, wanted);
  take_best(costs, [&](std::size_t option) {
    const Vec2 step = rotated(wanted, kOptions[option].turn) * (0.4F * kHorizonSeconds);
    Ground side;
    if (!is_level_walk(mob, *ground, mob.at + lifted(step), side)) return false;
    movement.path.assign({{mob.at}, {side.at}});
    movement.leg = movement.sidestep = 0;
    begin_trajectory(mob);
    return true;
  });
}

bool has_run_out_of_patience(Mob& mob) {
  Movement& movement = mob.movement();
  movement.held_up_since = std::min(movement.held_up_since, mob.now);
  if (mob.now - movement.held_up_since < mob.world.ticks(kPatienceSeconds)) return false;
  movement.held_up_since = kNever;
  movement.pushing_until = mob.now + mob.world.ticks(kPushSeconds);
  return true;
}

}  // namespace

bool make_way(Mob& mob, bool new_path) {
  Movement& movement = mob.movement();
  if (mob.kind.moved_by_host || movement.awaits_path) return false;
  const bool was_yielding = !new_path && movement.travel == Travel::yielding;
  const bool minds_others = mob.world.crowd.has(mob.slot) && mob.now >= movement.pushing_until;
  const Neighbours neighbours = minds_others ? neighbours_of(mob) : Neighbours();
  if (!new_path && movement.travel == Travel::arrived) {
    step_aside(mob, neighbours);
    return false;
  }

  const bool sidestepping = movement.sidestep == movement.leg + 1;
  const std::uint32_t next = movement.leg + (sidestepping ? 2 : 1);
  const Vec2 to_next = flat(movement.path[next].at - mob.at);
  // Near the end of its path it will not cover a whole horizon's worth.
  const bool is_last = next + 1 == movement.path.size();
  const float distance = glm::length(to_next);
  const float speed = is_last ? std::min(movement.wanted_speed, distance / (0.8F * kHorizonSeconds))
                              : movement.wanted_speed;
  const Vec2 wanted = unit_or(to_next, mob.body.facing.forward) * speed;
  const Vec2 going = sidestepping && !was_yielding
                         ? flat(mob.body.metres_per_tick) * static_cast<float>(mob.world.tick_rate)
                         : wanted;

  std::size_t choice = 0;
  if (movement.path[next].by == Traversal::walk &&
      intrusion(neighbours, going) > kOptions[1].cost && !has_run_out_of_patience(mob)) {
    Costs costs = costs_of_options(neighbours, wanted);
    const std::optional<Ground> ground = ground_under(mob);
    choice = take_best(costs, [&](std::size_t option) {
      return option == 0 ||
             (ground && sidestep(mob, *ground, rotated(wanted, kOptions[option].turn), next));
    });
  }
  if (choice == kStandStill) {
    // Someone else is standing where it was going, and here is as good.
    const bool near_enough = is_last && distance < 3 * mob.kind.radius;
    stop_trajectory(mob, near_enough ? Travel::arrived : Travel::yielding);
    mob.wake_at(mob.now + (near_enough ? 1 : mob.world.ticks(0.1F)));
    return true;
  }
  // Going round at a wide angle is no progress either.
  if (kOptions[choice].turn.y > 0.5F) movement.held_up_since = kNever;
  if (choice == 0 && was_yielding) begin_trajectory(mob);
  return choice != 0;
}

}  // namespace mobmind
