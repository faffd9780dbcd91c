// A mob whose way is about to touch a neighbour tries a fan of other headings and speeds, and takes
// the one that costs least in touching and in straying.

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/entities/mob.h"
#include "sim/movement/neighbours.h"

namespace mobmind {

namespace {

// It looks a little beyond the moment at which it will steer again.
constexpr float kHorizonSeconds = 0.4F;
// Where two already touch, what counts is whether they have parted by then.
constexpr float kSoonestSeconds = 0.1F;
// No choice may take it into a standing body or a player within this time.
constexpr float kSafeSeconds = 0.25F;
constexpr float kForbidden = 1e6F;
// After this it asks a bystander to make way.
constexpr float kPoliteSeconds = 0.4F;
// After being held up for the first it pushes on for the second, so no jam lasts.
constexpr float kPatienceSeconds = 2;
constexpr float kPushSeconds = 0.4F;
// Less than this is not worth a new trajectory.
constexpr float kToleratedIntrusion = 0.1F;
// If its best choice leaves more than this, it is hemmed in.
constexpr float kHemmedInIntrusion = 0.2F;

constexpr std::size_t kOptionCount = 16;
constexpr std::size_t kFirstSlow = 11;
constexpr std::size_t kStandStill = kOptionCount - 1;
using PerOption = std::array<float, kOptionCount>;
// The options are turns of 0, 15, 35, 60, 90 and 135 degrees to either side; of 0, 45 and 180 at
// half speed; and standing. The slight preference for one side makes two mobs that meet head on
// pass each other.
constexpr PerOption kSines{0,  .259F, -.259F, .574F, -.574F, .866F,  -.866F, 1,
                           -1, .707F, -.707F, 0,     .354F,  -.354F, 0,      0};
constexpr PerOption kCosines{1, .966F,  .966F,  .819F, .819F, .5F,   .5F,  0,
                             0, -.707F, -.707F, .5F,   .354F, .354F, -.5F, 0};
constexpr PerOption kStrayCosts{0,     .015F, .018F, .04F, .043F, .08F,  .083F, .14F,
                                .143F, .24F,  .243F, .06F, .085F, .088F, .2F,   .13F};

Vec2 turned_by(Vec2 velocity, std::size_t option) {
  return rotated(velocity, {kSines[option], kCosines[option]});
}

// This says how deep it gets inside the neighbour's room, weighed by how soon. The clamps are
// written with abs, which compilers turn into vector code.
inline float intrusion(const Neighbour& other, float velocity_x, float velocity_z) {
  const float x = velocity_x - other.velocity.x;
  const float z = velocity_z - other.velocity.y;
  const float nearest = (other.offset.x * x + other.offset.y * z) / (x * x + z * z + 1e-6F);
  const float seconds =
      0.5F * (std::abs(nearest - kSoonestSeconds) - std::abs(nearest - kHorizonSeconds) +
              kSoonestSeconds + kHorizonSeconds);
  const float depth = squared(other.touch + kElbowRoom) - squared(other.offset.x - x * seconds) -
                      squared(other.offset.y - z * seconds);
  constexpr float kLeastUrgency = 0.05F;
  return (depth + std::abs(depth)) * (kLeastUrgency + kHorizonSeconds - seconds);
}

// This weight makes intrusions comparable between mobs of different sizes.
float weight_for(const Mob& mob) { return 5 / squared(2 * mob.kind.radius + kElbowRoom); }

float intrusion(const Mob& mob, const Neighbours& neighbours, Vec2 velocity) {
  float sum = 0;
  for (const Neighbour& other : neighbours) sum += intrusion(other, velocity.x, velocity.y);
  return sum * weight_for(mob);
}

// This returns the first standing body or player that the velocity runs into, or null.
const Neighbour* blocker_of(const Neighbours& neighbours, Vec2 velocity) {
  for (const Neighbour& other : neighbours) {
    if ((other.stands() || other.is_player) && other.is_hit_by(velocity, kSafeSeconds))
      return &other;
  }
  return nullptr;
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

// This puts a point to one side before path[next], if the ground allows both new legs.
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

// The mob makes straight for path[next] again, if the ground allows it.
void go_straight(Mob& mob, std::uint32_t next, float speed) {
  Movement& movement = mob.movement();
  if (next > movement.leg + 1 && even_step(mob, mob.at, movement.path[next].at)) ++movement.leg;
  begin_trajectory(mob, speed);
}

// This tries the options from the cheapest, and returns the one taken.
template <class Try>
std::size_t take_best(PerOption costs, const Neighbours& neighbours, Vec2 wanted,
                      Try&& try_option) {
  constexpr int kMostTries = 6;
  for (int tries = 0; tries < kMostTries;) {
    const auto best = static_cast<std::size_t>(std::ranges::min_element(costs) - costs.begin());
    if (best == kStandStill) break;
    if (blocker_of(neighbours, turned_by(wanted, best)) == nullptr) {
      if (try_option(best)) return best;
      ++tries;
    }
    costs[best] = kForbidden;
  }
  return kStandStill;
}

// A mob that has arrived moves only if someone is really inside it.
void step_aside(Mob& mob, const Neighbours& neighbours) {
  // A mob at rest stops trying in the end, or a dense heap would never settle.
  constexpr int kMostSteps = 12;
  Movement& movement = mob.movement();
  const bool is_in_crowd = mob.world.crowd.has(mob.slot);
  const auto is_inside = [&](const Neighbour& other) {
    const float borne = is_in_crowd && !other.is_player ? 0.8F : 0.95F;
    return length_squared(other.offset) < squared(other.touch * borne);
  };
  if (std::ranges::none_of(neighbours, is_inside)) return;
  if (!is_in_crowd && ++movement.steps_aside > kMostSteps) return;
  Vec2 away(0);
  for (const Neighbour& other : neighbours) {
    away -= other.offset / (squared(length_squared(other.offset)) + 1e-12F);
  }
  const float speed = movement.wanted_speed / 2;
  const float seconds = std::max(0.2F, 1.4F * mob.kind.radius / speed);
  const Vec2 wanted = unit_or(away, mob.body.facing.forward) * speed;
  PerOption costs = costs_of_options(mob, neighbours, wanted);
  costs[kStandStill] += 1;
  take_best(costs, neighbours, wanted, [&](std::size_t option) {
    const Vec2 velocity = turned_by(wanted, option);
    const std::optional<Vec3> side = even_step(mob, mob.at, mob.at + lifted(velocity * seconds));
    if (!side) return false;
    movement.path.assign({{mob.at}, {*side}});
    movement.leg = movement.sidestep = 0;
    movement.pace = glm::length(velocity);
    begin_trajectory(mob, movement.pace);
    return true;
  });
}

// A mob does not step round a foe whom it has not noticed: it walks into them, and so notices.
void bump_into_foes(Mob& mob, Neighbours& neighbours) {
  if (mob.senses().target || mob.senses().evading || !mob.rules().sight.touch) return;
  const Vec2 velocity = mob.world.course_of(mob.body);
  const auto last =
      std::remove_if(neighbours.all.begin(), neighbours.all.begin() + neighbours.count,
                     [&](const Neighbour& other) {
                       const Handle who = mob.world.handle_of(other.slot);
                       if (!mob.world.may_target(mob.body, who)) return false;
                       if (other.is_hit_by(velocity, kHorizonSeconds))
                         mob.out.touches.emplace_back(mob.slot, who);
                       return true;
                     });
  neighbours.count = last - neighbours.all.begin();
}

void keep_only_those_who_hold_ground(Neighbours& neighbours) {
  const auto last =
      std::remove_if(neighbours.all.begin(), neighbours.all.begin() + neighbours.count,
                     [](const Neighbour& other) { return !other.holds_ground; });
  neighbours.count = last - neighbours.all.begin();
}

// Someone stands where it was going, so here is as good.
bool is_destination_taken(const Neighbours& neighbours, Vec2 to_end) {
  return std::ranges::any_of(neighbours, [&](const Neighbour& other) {
    return other.stands() &&
           length_squared(other.offset - to_end) < squared(other.touch + kElbowRoom);
  });
}

void ask_to_make_way(Mob& mob, const Neighbours& neighbours, Vec2 wanted) {
  const Tick since = mob.movement().held_up_since;
  if (since == kNever || mob.now - since < mob.world.ticks(kPoliteSeconds)) return;
  const Neighbour* blocker = blocker_of(neighbours, wanted);
  if (blocker == nullptr || blocker->holds_ground) return;
  mob.out.ways_asked.push_back({blocker->slot, glm::normalize(wanted), mob.kind.radius});
}

void note_hold_up(Mob& mob) {
  Movement& movement = mob.movement();
  movement.held_up_since = std::min(movement.held_up_since, mob.now);
  if (movement.queues || mob.world.seconds(mob.now - movement.held_up_since) < kPatienceSeconds)
    return;
  movement.held_up_since = kNever;
  movement.pushing_until =
      mob.now + mob.world.ticks(kPushSeconds + 4 * mob.kind.radius / movement.pace);
}

}  // namespace

bool minds_neighbours(const Mob& mob) {
  return mob.rules().solid && (mob.world.crowd.has(mob.slot) || mob.world.is_watched(mob.slot));
}

bool make_way(Mob& mob, bool new_path) {
  Movement& movement = mob.movement();
  movement.hemmed_in = false;
  if (mob.kind.moved_by_host || movement.awaits_path) return false;
  const bool sidestepping = movement.sidestep == movement.leg + 1;
  const bool has_strayed =
      !new_path && movement.travel != Travel::arrived &&
      (movement.travel == Travel::yielding || sidestepping || movement.speed != movement.pace);
  Neighbours neighbours;
  const bool has_arrived = !new_path && movement.travel == Travel::arrived;
  if (minds_neighbours(mob) || (has_arrived && mob.rules().solid)) {
    find_neighbours(mob, neighbours);
    if (!has_arrived) bump_into_foes(mob, neighbours);
    if (mob.now < movement.pushing_until) keep_only_those_who_hold_ground(neighbours);
  }
  if (neighbours.count == 0 && !has_strayed) {
    movement.held_up_since = kNever;
    return false;
  }
  if (has_arrived) {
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
      (intrusion(mob, neighbours, wanted) > kToleratedIntrusion ||
       blocker_of(neighbours, wanted))) {
    if (is_last && !movement.wanted_strafing && is_destination_taken(neighbours, to_next)) {
      stop_trajectory(mob, Travel::arrived);
      return true;
    }
    ask_to_make_way(mob, neighbours, wanted);
    note_hold_up(mob);
    const PerOption costs = costs_of_options(mob, neighbours, wanted);
    choice = take_best(costs, neighbours, wanted, [&](std::size_t option) {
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
