// A mob that is about to touch a neighbour tries a fan of other headings, and standing still, and
// takes the one that costs least in touching and in straying.

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/mob.h"
#include "sim/movement/crowd.h"

namespace mobmind {

namespace {

constexpr float kHorizonSeconds = 0.25F;
// Room that it would like beyond not touching.
constexpr float kElbowRoom = 0.08F;
// After being held up for the first it pushes on for the second, so no jam lasts.
constexpr float kPatienceSeconds = 2;
constexpr float kPushSeconds = 0.4F;

struct Neighbour {
  Vec2 offset;
  Vec2 velocity;
  // The squared distance within which it is in the way.
  float limit;
};

struct Neighbours {
  static constexpr std::size_t kMost = 12;
  // One spare, since each candidate is written before it is judged.
  std::array<Neighbour, kMost + 1> all;
  std::size_t count = 0;

  const Neighbour* begin() const { return all.data(); }
  const Neighbour* end() const { return all.data() + count; }
};

constexpr std::size_t kOptionCount = 12;
constexpr std::size_t kStandStill = kOptionCount - 1;
using PerOption = std::array<float, kOptionCount>;
// Turns of 0, 20, 45, 70, 105 and 150 degrees to either side. The slight preference for one side
// makes two mobs that meet head on pass each other.
constexpr PerOption kSines{0,     .342F, -.342F, .707F, -.707F, .94F,
                           -.94F, .966F, -.966F, .5F,   -.5F,   0};
constexpr PerOption kCosines{1,     .94F,   .94F,   .707F,  .707F,  .342F,
                             .342F, -.259F, -.259F, -.866F, -.866F, 0};
constexpr PerOption kStrayCosts{0,     .02F, .024F, .05F, .054F, .085F,
                                .089F, .15F, .154F, .22F, .224F, .1F};
// Less than this is not worth a new trajectory.
constexpr float kToleratedIntrusion = 0.12F;

Vec2 turned_by(Vec2 velocity, std::size_t option) {
  return rotated(velocity, {kSines[option], kCosines[option]});
}

void find_neighbours(const Mob& mob, Neighbours& found) {
  const Crowd& crowd = mob.world.crowd;
  const float reach_squared = squared(crowd.reach());
  const float own_room = mob.kind.radius + kElbowRoom;
  const Vec3 at = mob.at;
  std::size_t count = 0;
  crowd.for_each_around(at, [&](const Crowd::Member& other) {
    const Vec3 offset = other.at - at;
    // A hair apart, so that two mobs on one spot part in opposite directions.
    const float hair = static_cast<float>(static_cast<std::int8_t>(other.slot - mob.slot)) * 1e-5F;
    found.all[count] = {flat(offset) + hair, other.velocity, squared(own_room + other.radius)};
    // Without a branch, which would be wrong half of the time.
    count += int{length_squared(offset) < reach_squared} & int{other.slot != mob.slot} &
             int{count < Neighbours::kMost};
  });
  found.count = count;
}

// How deep inside the neighbour's room it is, a little ahead and near the horizon, in square
// metres.
inline float intrusion(const Neighbour& other, float velocity_x, float velocity_z) {
  const auto depth_after = [&](float seconds) {
    const float depth = other.limit -
                        squared(other.offset.x + (other.velocity.x - velocity_x) * seconds) -
                        squared(other.offset.y + (other.velocity.y - velocity_z) * seconds);
    // Twice max(depth, 0), in a form that compilers turn into vector code.
    return depth + std::abs(depth);
  };
  return depth_after(0.4F * kHorizonSeconds) + depth_after(0.8F * kHorizonSeconds);
}

// Makes intrusions comparable between mobs of different sizes.
float weight_for(const Mob& mob) { return 0.5F / squared(2 * mob.kind.radius + kElbowRoom); }

float intrusion(const Mob& mob, const Neighbours& neighbours, Vec2 velocity) {
  float sum = 0;
  for (const Neighbour& other : neighbours) sum += intrusion(other, velocity.x, velocity.y);
  return sum * weight_for(mob);
}

PerOption costs_of_options(const Mob& mob, const Neighbours& neighbours, Vec2 wanted) {
  const float weight = weight_for(mob);
  PerOption costs = kStrayCosts;
  for (const Neighbour other : neighbours) {
    for (std::size_t i = 0; i < kOptionCount; ++i) {
      costs[i] += weight * intrusion(other, wanted.x * kCosines[i] + wanted.y * kSines[i],
                                     wanted.y * kCosines[i] - wanted.x * kSines[i]);
    }
  }
  return costs;
}

// Puts a point to one side before path[next], if the ground allows both new legs.
bool sidestep(Mob& mob, Vec2 velocity, std::uint32_t next) {
  Movement& movement = mob.movement();
  std::vector<Waypoint>& path = movement.path;
  const std::optional<Vec3> side =
      even_step(mob, mob.at, mob.at + lifted(velocity * kHorizonSeconds));
  if (!side || !even_step(mob, *side, path[next].at)) return false;
  if (next < 2) {
    path.insert(path.begin(), Waypoint{});
    ++next;
  }
  path[next - 1] = {*side};
  movement.sidestep = next - 1;
  movement.leg = next - 2;
  begin_trajectory(mob);
  return true;
}

// Tries the options from the cheapest, and returns the one taken.
template <class Try>
std::size_t take_best(PerOption costs, Try&& try_option) {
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
  if (intrusion(mob, neighbours, Vec2(0)) < 3 * kToleratedIntrusion) return;
  Vec2 away(0);
  for (const Neighbour& other : neighbours) {
    away -= other.offset / (squared(length_squared(other.offset)) + 1e-12F);
  }
  Movement& movement = mob.movement();
  const Vec2 wanted = unit_or(away, mob.body.facing.forward) * movement.wanted_speed;
  take_best(costs_of_options(mob, neighbours, wanted), [&](std::size_t option) {
    const Vec2 step = turned_by(wanted, option) * (0.4F * kHorizonSeconds);
    const std::optional<Vec3> side = even_step(mob, mob.at, mob.at + lifted(step));
    if (!side) return false;
    movement.path.assign({{mob.at}, {*side}});
    movement.leg = movement.sidestep = 0;
    movement.pace = movement.wanted_speed;
    begin_trajectory(mob);
    return true;
  });
}

bool has_run_out_of_patience(Mob& mob) {
  Movement& movement = mob.movement();
  movement.held_up_since = std::min(movement.held_up_since, mob.now);
  if (mob.world.seconds(mob.now - movement.held_up_since) < kPatienceSeconds) return false;
  movement.held_up_since = kNever;
  movement.pushing_until = mob.now + mob.world.ticks(kPushSeconds);
  return true;
}

}  // namespace

bool make_way(Mob& mob, bool new_path) {
  Movement& movement = mob.movement();
  if (mob.kind.moved_by_host || movement.awaits_path) return false;
  const bool was_yielding = !new_path && movement.travel == Travel::yielding;
  Neighbours neighbours;
  if (mob.world.crowd.has(mob.slot) && mob.now >= movement.pushing_until)
    find_neighbours(mob, neighbours);
  if (neighbours.count == 0 && !was_yielding) {
    movement.held_up_since = kNever;
    return false;
  }
  if (!new_path && movement.travel == Travel::arrived) {
    step_aside(mob, neighbours);
    return false;
  }

  const bool sidestepping = movement.sidestep == movement.leg + 1;
  const std::uint32_t next = movement.leg + (sidestepping ? 2 : 1);
  const Vec2 to_next = flat(movement.path[next].at - mob.at);
  const bool is_last = next + 1 == movement.path.size();
  const float distance = glm::length(to_next);
  // Near the end of its path it will not cover a whole horizon's worth.
  const float speed =
      is_last ? std::min(movement.pace, distance / (0.8F * kHorizonSeconds)) : movement.pace;
  const Vec2 wanted = unit_or(to_next, mob.body.facing.forward) * speed;
  const Vec2 going = sidestepping && !was_yielding ? flat(mob.world.velocity_of(mob.body)) : wanted;

  std::size_t choice = 0;
  if (movement.path[next].by == Traversal::walk &&
      intrusion(mob, neighbours, going) > kToleratedIntrusion && !has_run_out_of_patience(mob)) {
    choice = take_best(costs_of_options(mob, neighbours, wanted), [&](std::size_t option) {
      return option == 0 || sidestep(mob, turned_by(wanted, option), next);
    });
  }
  if (choice == kStandStill) {
    // Someone else is standing where it was going, and here is as good.
    const bool near_enough = is_last && distance < 3 * mob.kind.radius;
    stop_trajectory(mob, near_enough ? Travel::arrived : Travel::yielding);
    if (!mob.senses().target) mob.wake_at(mob.now + mob.world.ticks(0.2F));
    return true;
  }
  // Going round at a wide angle is no progress either.
  if (kCosines[choice] > 0.5F) movement.held_up_since = kNever;
  if (choice == 0 && was_yielding) begin_trajectory(mob);
  return choice != 0;
}

}  // namespace mobmind
