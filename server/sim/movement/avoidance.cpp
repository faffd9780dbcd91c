// A mob whose way is about to touch a neighbour tries a fan of other headings and speeds, and takes
// the one that costs least in touching and in straying.

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/entities/mob.h"
#include "sim/movement/crowd.h"

namespace mobmind {

namespace {

// It looks a little beyond the moment at which it will steer again.
constexpr float kHorizonSeconds = 0.4F;
// Where two already touch, what counts is whether they have parted by then.
constexpr float kSoonestSeconds = 0.1F;
// Room that it would like beyond not touching.
constexpr float kElbowRoom = 0.08F;
// After being held up for the first it pushes on for the second, so no jam lasts.
constexpr float kPatienceSeconds = 2;
constexpr float kPushSeconds = 0.4F;
// Less than this is not worth a new trajectory.
constexpr float kToleratedIntrusion = 0.1F;
constexpr float kStepAsideIntrusion = 1;
// If its best choice leaves more than this, it is hemmed in.
constexpr float kHemmedInIntrusion = 0.2F;

struct Neighbour {
  Vec2 offset;
  Vec2 velocity;
  // The squared distance within which it is in the way.
  float limit;
};

struct Neighbours {
  static constexpr std::size_t kMost = 20;
  // One spare, since each candidate is written before it is judged.
  std::array<Neighbour, kMost + 1> all;
  std::size_t count = 0;

  const Neighbour* begin() const { return all.data(); }
  const Neighbour* end() const { return all.data() + count; }
};

constexpr std::size_t kOptionCount = 16;
constexpr std::size_t kFirstSlow = 11;
constexpr std::size_t kStandStill = kOptionCount - 1;
using PerOption = std::array<float, kOptionCount>;
// Turns of 0, 15, 35, 60, 90 and 135 degrees to either side; of 0, 45 and 180 at half speed; and
// standing. The slight preference for one side makes two mobs that meet head on pass each other.
constexpr PerOption kSines{0,  .259F, -.259F, .574F, -.574F, .866F,  -.866F, 1,
                           -1, .707F, -.707F, 0,     .354F,  -.354F, 0,      0};
constexpr PerOption kCosines{1, .966F,  .966F,  .819F, .819F, .5F,   .5F,  0,
                             0, -.707F, -.707F, .5F,   .354F, .354F, -.5F, 0};
constexpr PerOption kStrayCosts{0,     .015F, .018F, .04F, .043F, .08F,  .083F, .14F,
                                .143F, .24F,  .243F, .06F, .085F, .088F, .2F,   .13F};

Vec2 turned_by(Vec2 velocity, std::size_t option) {
  return rotated(velocity, {kSines[option], kCosines[option]});
}

void find_neighbours(const Mob& mob, Neighbours& found) {
  const Crowd& crowd = mob.world.crowd;
  const float reach_squared = squared(crowd.reach());
  const float own_room = mob.kind.radius + kElbowRoom;
  const Vec3 at = mob.at;
  const Slot own = mob.slot;
  std::size_t count = 0;
  crowd.for_each_around(at, [&](const Crowd::Member& other) {
    const Vec3 offset = other.at - at;
    // A hair apart, so that two mobs on one spot part in opposite directions.
    const float hair = static_cast<float>(static_cast<std::int8_t>(other.slot - own)) * 1e-5F;
    found.all[count] = {flat(offset) + hair, other.velocity_for(own),
                        squared(own_room + other.radius)};
    // Without a branch, which would be wrong half of the time.
    count += int{length_squared(offset) < reach_squared} & int{other.slot != own} &
             int{count < Neighbours::kMost};
  });
  found.count = count;
}

// How deep it gets inside the neighbour's room, weighed by how soon. The clamps are written with
// abs, which compilers turn into vector code.
inline float intrusion(const Neighbour& other, float velocity_x, float velocity_z) {
  const float x = velocity_x - other.velocity.x;
  const float z = velocity_z - other.velocity.y;
  const float nearest = (other.offset.x * x + other.offset.y * z) / (x * x + z * z + 1e-6F);
  const float seconds =
      0.5F * (std::abs(nearest - kSoonestSeconds) - std::abs(nearest - kHorizonSeconds) +
              kSoonestSeconds + kHorizonSeconds);
  const float depth =
      other.limit - squared(other.offset.x - x * seconds) - squared(other.offset.y - z * seconds);
  constexpr float kLeastUrgency = 0.05F;
  return (depth + std::abs(depth)) * (kLeastUrgency + kHorizonSeconds - seconds);
}

// Makes intrusions comparable between mobs of different sizes.
float weight_for(const Mob& mob) { return 5 / squared(2 * mob.kind.radius + kElbowRoom); }

float intrusion(const Mob& mob, const Neighbours& neighbours, Vec2 velocity) {
  float sum = 0;
  for (const Neighbour& other : neighbours) sum += intrusion(other, velocity.x, velocity.y);
  return sum * weight_for(mob);
}

PerOption costs_of_options(const Mob& mob, const Neighbours& neighbours, Vec2 wanted) {
  const float weight = weight_for(mob);
  PerOption costs = kStrayCosts;
  PerOption x;
  PerOption z;
  for (std::size_t i = 0; i < kOptionCount; ++i) {
    x[i] = wanted.x * kCosines[i] + wanted.y * kSines[i];
    z[i] = wanted.y * kCosines[i] - wanted.x * kSines[i];
  }
  for (const Neighbour other : neighbours) {
    for (std::size_t i = 0; i < kOptionCount; ++i)
      costs[i] += weight * intrusion(other, x[i], z[i]);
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
  begin_trajectory(mob, glm::length(velocity));
  return true;
}

// Makes straight for path[next] again, if the ground allows it.
void go_straight(Mob& mob, std::uint32_t next, float speed) {
  Movement& movement = mob.movement();
  if (next > movement.leg + 1 && even_step(mob, mob.at, movement.path[next].at)) ++movement.leg;
  begin_trajectory(mob, speed);
}

// Tries the options from the cheapest, and returns the one taken.
template <class Try>
std::size_t take_best(PerOption costs, Try&& try_option) {
  constexpr int kMostTries = 4;
  for (int tries = 0; tries < kMostTries; ++tries) {
    const auto best = static_cast<std::size_t>(std::ranges::min_element(costs) - costs.begin());
    if (best == kStandStill || try_option(best)) return best;
    costs[best] = 1e9F;
  }
  return costs[0] <= costs[kStandStill] ? 0 : kStandStill;
}

// A mob that has arrived moves only if someone is really inside it.
void step_aside(Mob& mob, const Neighbours& neighbours) {
  if (intrusion(mob, neighbours, Vec2(0)) < kStepAsideIntrusion) return;
  Vec2 away(0);
  for (const Neighbour& other : neighbours) {
    away -= other.offset / (squared(length_squared(other.offset)) + 1e-12F);
  }
  constexpr float kSeconds = 0.2F;
  Movement& movement = mob.movement();
  const Vec2 wanted = unit_or(away, mob.body.facing.forward) * (movement.wanted_speed / 2);
  take_best(costs_of_options(mob, neighbours, wanted), [&](std::size_t option) {
    const Vec2 velocity = turned_by(wanted, option);
    const std::optional<Vec3> side = even_step(mob, mob.at, mob.at + lifted(velocity * kSeconds));
    if (!side) return false;
    movement.path.assign({{mob.at}, {*side}});
    movement.leg = movement.sidestep = 0;
    movement.pace = glm::length(velocity);
    begin_trajectory(mob, movement.pace);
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
  movement.hemmed_in = false;
  if (mob.kind.moved_by_host || movement.awaits_path) return false;
  const bool sidestepping = movement.sidestep == movement.leg + 1;
  const bool has_strayed =
      !new_path && movement.travel != Travel::arrived &&
      (movement.travel == Travel::yielding || sidestepping || movement.speed != movement.pace);
  Neighbours neighbours;
  if (mob.world.crowd.has(mob.slot) && mob.now >= movement.pushing_until)
    find_neighbours(mob, neighbours);
  if (neighbours.count == 0 && !has_strayed) {
    movement.held_up_since = kNever;
    return false;
  }
  if (!new_path && movement.travel == Travel::arrived) {
    step_aside(mob, neighbours);
    return false;
  }

  const std::uint32_t next = movement.leg + (sidestepping ? 2 : 1);
  const Vec2 to_next = flat(movement.path[next].at - mob.at);
  const bool is_last = next + 1 == movement.path.size();
  const float distance = glm::length(to_next);
  // Near the end of its path it will not cover a whole horizon's worth.
  const float speed = is_last ? std::min(movement.pace, distance / kHorizonSeconds) : movement.pace;
  const Vec2 wanted = unit_or(to_next, mob.body.facing.forward) * speed;

  std::size_t choice = 0;
  if (movement.path[next].by == Traversal::walk &&
      intrusion(mob, neighbours, wanted) > kToleratedIntrusion && !has_run_out_of_patience(mob)) {
    const PerOption costs = costs_of_options(mob, neighbours, wanted);
    choice = take_best(costs, [&](std::size_t option) {
      if (option == kFirstSlow) go_straight(mob, next, speed / 2);
      return option == 0 || option == kFirstSlow || sidestep(mob, turned_by(wanted, option), next);
    });
    movement.hemmed_in = costs[choice] - kStrayCosts[choice] > kHemmedInIntrusion;
  }
  if (choice == kStandStill) {
    // Someone else is standing where it was going, and here is as good.
    const bool near_enough = is_last && distance < 3 * mob.kind.radius;
    stop_trajectory(mob, near_enough ? Travel::arrived : Travel::yielding);
    if (!mob.senses().target) mob.wake_at(mob.now + mob.world.ticks(0.2F));
    return true;
  }
  // Going round at a wide angle is no progress either.
  if (kCosines[choice] > 0.6F) movement.held_up_since = kNever;
  if (choice == 0 && has_strayed) go_straight(mob, next, movement.pace);
  return choice != 0;
}

}  // namespace mobmind
