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

// It keeps to a course for this long, unless that would take it deeper into others than the second.
constexpr float kCourseSeconds = 0.6F;
constexpr float kUrgentIntrusion = 0.7F;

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

// This returns the first neighbour that forbids the velocity, or null.
const Neighbour* blocker_of(const Neighbours& neighbours, Vec2 velocity) {
  for (const Neighbour& other : neighbours) {
    if (other.stands() || other.is_player ? other.is_hit_by(velocity, kSafeSeconds)
                                          : other.is_shoved_by(velocity))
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

// A mob that has just turned back does not do so again at once, which would look like jitter.
bool may_head(const Mob& mob, Vec2 velocity) {
  const Movement& movement = mob.movement();
  return !is_turning_back(movement.heading, velocity) || mob.now >= movement.turns_back_from;
}

// This puts a point to one side before path[next], if the ground allows both new legs.
bool sidestep(Mob& mob, Vec2 step, float speed, std::uint32_t next) {
  Movement& movement = mob.movement();
  std::vector<Waypoint>& path = movement.path;
  const std::optional<Vec3> side = even_step(mob, mob.at, mob.at + lifted(step));
  if (!side || !even_step(mob, *side, path[next].at)) return false;
  if (next < 2) {
    path.insert(path.begin(), Waypoint{});
    ++next;
  }
  path[next - 1] = {*side};
  movement.sidestep = next - 1;
  movement.leg = next - 2;
  begin_trajectory(mob, speed);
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

// This sums how deep a mob at this offset from its place would be inside its neighbours.
float overlap_at(const Neighbours& neighbours, Vec2 offset) {
  float sum = 0;
  for (const Neighbour& other : neighbours) {
    const float depth =
        1 - length_squared(other.offset - offset) / squared(other.touch + kElbowRoom);
    sum += std::max(depth, 0.F) * (other.is_player ? 3.F : 1.F);
  }
  return sum;
}

// This plans a step to the nearest spot that is clearly freer than its own, by a way that crosses
// few others.
bool plan_step_to_room(Mob& mob) {
  constexpr float kFreer = 0.8F;
  constexpr std::size_t kBearings = 16;
  constexpr std::array kRadii{0.6F, 1.3F, 2.4F, 4.F};
  static const auto bearings = [] {
    std::array<Vec2, kBearings> all{};
    for (std::size_t i = 0; i < kBearings; ++i)
      all[i] = direction_of(360.F * static_cast<float>(i) / kBearings);
    return all;
  }();
  const auto step_of = [&](std::size_t option) {
    return bearings[option % kBearings] * (kRadii[option / kBearings] * mob.kind.radius);
  };
  Neighbours neighbours;
  find_neighbours(mob, neighbours, kRadii.back() * mob.kind.radius);
  const float here = overlap_at(neighbours, Vec2(0));
  std::array<float, kBearings * kRadii.size()> costs{};
  for (std::size_t option = 0; option < costs.size(); ++option) {
    const Vec2 step = step_of(option);
    const float there = overlap_at(neighbours, step);
    costs[option] =
        there < kFreer * here && may_head(mob, step)
            ? there + 0.3F * overlap_at(neighbours, step / 2.F) + 0.05F * kRadii[option / kBearings]
            : kForbidden;
  }
  for (auto best = std::ranges::min_element(costs); *best < kForbidden;
       best = std::ranges::min_element(costs)) {
    const Vec2 step = step_of(best - costs.begin());
    const auto crosses = [&](const Neighbour& other) {
      return other.is_player && other.is_hit_by(step, 1) &&
             length_squared(other.offset) > squared(other.touch * 0.8F);
    };
    if (std::ranges::none_of(neighbours, crosses) && plan_straight(mob, mob.at + lifted(step)))
      return true;
    *best = kForbidden;
  }
  return false;
}

// A mob that stands moves only if someone is really inside it. This returns whether it does.
bool step_aside(Mob& mob, const Neighbours& neighbours) {
  // A mob at rest stops trying in the end, or a dense heap would never settle.
  constexpr int kMostSteps = 12;
  Movement& movement = mob.movement();
  const bool is_in_crowd = mob.world.crowd.has(mob.slot);
  const auto is_inside = [&](const Neighbour& other) {
    // Those who press round a target bear more of each other than those who wait or rest.
    const float borne = movement.queues ? 1 : is_in_crowd && !other.is_player ? 0.8F : 0.95F;
    return (other.stands() || other.is_player || !is_in_crowd) &&
           length_squared(other.offset) < squared(other.touch * borne);
  };
  if (std::ranges::none_of(neighbours, is_inside)) return false;
  if (!is_in_crowd && ++movement.steps_aside > kMostSteps) return false;
  if (!plan_step_to_room(mob)) return false;
  movement.leg = movement.sidestep = 0;
  movement.pace = movement.wanted_speed / 2;
  movement.steps_out = true;
  begin_trajectory(mob, movement.pace);
  return true;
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

// Every change of course is sent to clients, so a mob keeps to its last one while that is safe.
bool keeps_its_course(const Mob& mob, const Neighbours& neighbours) {
  const Movement& movement = mob.movement();
  if (movement.travel != Travel::moving ||
      mob.world.seconds(mob.now - movement.started) >= kCourseSeconds)
    return false;
  const float left = glm::distance(mob.at, movement.path[movement.leg + 1].at);
  const Vec2 velocity =
      mob.world.course_of(mob.body) * std::min(left / (movement.speed * kSafeSeconds), 1.F);
  return blocker_of(neighbours, velocity) == nullptr &&
         intrusion(mob, neighbours, velocity) < kUrgentIntrusion;
}

// One that has had to stop does not start again at the first gap, and in a queue it waits longer.
bool keeps_waiting(const Mob& mob, bool is_blocked) {
  const Movement& movement = mob.movement();
  const Tick until =
      movement.stopped + mob.world.ticks(is_blocked && movement.queues ? 0.8F : 0.3F);
  return movement.travel == Travel::yielding && mob.now < until;
}

// It keeps to one side of whatever is in its way, or it would dither in front of it.
void prefer_the_same_side(const Movement& movement, PerOption& costs) {
  constexpr float kOtherSideCost = 0.1F;
  for (std::size_t option = 0; option < kOptionCount; ++option) {
    if (kSines[option] * movement.side < 0) costs[option] += kOtherSideCost;
  }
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

// This is the stretch of its path that a mob is about to steer along.
struct Stretch {
  std::uint32_t next;
  Vec2 to_next;
  float distance;
  bool is_last;
  Vec2 wanted;
};

Stretch stretch_ahead(const Mob& mob) {
  const Movement& movement = mob.movement();
  const std::uint32_t next = movement.leg + (movement.sidestep == movement.leg + 1 ? 2 : 1);
  const Vec2 to_next = flat(movement.path[next].at - mob.at);
  const bool is_last = next + 1 == movement.path.size();
  const float distance = glm::length(to_next);
  // Near the end of its path it will not cover a whole horizon's worth.
  const float speed = is_last ? std::min(movement.pace, distance / kHorizonSeconds) : movement.pace;
  return {next, to_next, distance, is_last, unit_or(to_next, mob.body.facing.forward) * speed};
}

// The step aside is no longer than it takes to clear a body, and does not end in a U-turn.
bool try_detour(Mob& mob, const Stretch& ahead, std::size_t option) {
  constexpr float kBerth = 0.8F;
  const Vec2 velocity = turned_by(ahead.wanted, option);
  if (!may_head(mob, velocity)) return false;
  if (option == kFirstSlow) go_straight(mob, ahead.next, glm::length(velocity));
  if (option == 0 || option == kFirstSlow) return true;
  const float sideways = std::abs(kSines[option]) * glm::length(ahead.wanted);
  const float seconds =
      std::min(kCourseSeconds, (2 * mob.kind.radius + kBerth) / (sideways + 1e-3F));
  const Vec2 step = velocity * seconds;
  return !is_turning_back(step, ahead.to_next - step) &&
         sidestep(mob, step, glm::length(velocity), ahead.next);
}

// Others stand at or round the end of its way, so here is as good.
bool settles_here(const Mob& mob, const Neighbours& neighbours, const Stretch& ahead) {
  const Movement& movement = mob.movement();
  if (!ahead.is_last) return false;
  constexpr float kAsGoodAsThere = 0.1F;
  if (ahead.distance < kAsGoodAsThere) return true;
  return (!movement.wanted_strafing || movement.queues) &&
         is_destination_taken(neighbours, ahead.to_next);
}

// One that settled for less looks again a few times, since whoever was in its way may move on.
void reconsider_settling(Mob& mob, const Neighbours& neighbours) {
  constexpr int kMostRetries = 5;
  Movement& movement = mob.movement();
  if (mob.world.crowd.has(mob.slot) || movement.partial || movement.retries >= kMostRetries ||
      within(mob.at, movement.to, movement.stop_short + mob.kind.radius)) {
    return;
  }
  if (mob.now >= movement.next_retry) {
    ++movement.retries;
    movement.next_retry = mob.now + mob.world.ticks(kPatienceSeconds);
    movement.outdated = !is_destination_taken(neighbours, flat(movement.to - mob.at));
  }
  mob.wake_at(movement.outdated ? mob.now + 1 : movement.next_retry);
}

void stand(Mob& mob, const Neighbours& neighbours, Travel why) {
  Movement& movement = mob.movement();
  stop_trajectory(mob, why);
  if (!mob.senses().target) mob.wake_at(mob.now + mob.world.ticks(0.2F));
  // One that has stood inside another for a while steps out, and if it was waiting, plans afresh.
  // Deep inside it does not wait, since the pause between two blows may be shorter than that.
  const bool is_deep = std::ranges::any_of(neighbours, [](const Neighbour& other) {
    return other.stands() && length_squared(other.offset) < squared(other.touch * 0.7F);
  });
  if ((is_deep || mob.now >= movement.stopped + mob.world.ticks(0.5F)) &&
      step_aside(mob, neighbours))
    movement.outdated = why == Travel::yielding;
}

}  // namespace

bool minds_neighbours(const Mob& mob) {
  return mob.rules().solid && (mob.world.crowd.has(mob.slot) || mob.world.is_watched(mob.slot));
}

bool make_way(Mob& mob, bool new_path) {
  Movement& movement = mob.movement();
  movement.hemmed_in = false;
  if (mob.kind.moved_by_host || movement.awaits_path) return false;
  const bool has_arrived = !new_path && movement.travel == Travel::arrived;
  const bool has_strayed =
      !new_path && !has_arrived &&
      (movement.travel == Travel::yielding || movement.sidestep == movement.leg + 1 ||
       movement.speed != movement.pace);
  Neighbours neighbours;
  if (minds_neighbours(mob) || (has_arrived && mob.rules().solid)) find_neighbours(mob, neighbours);
  if (has_arrived) {
    if (!step_aside(mob, neighbours)) reconsider_settling(mob, neighbours);
    return false;
  }
  bump_into_foes(mob, neighbours);
  // It turns as often as it must to follow a target that moves.
  const bool is_steady =
      has_strayed || (new_path && mob.senses().target && mob.senses().last_course == Vec2(0));
  const Stretch ahead = stretch_ahead(mob);
  const bool would_jitter = is_steady && !may_head(mob, ahead.wanted);
  if (neighbours.count == 0 && !has_strayed && !would_jitter) {
    movement.held_up_since = kNever;
    return false;
  }
  // Nobody pushes through to a spot where someone stands.
  const bool settles = settles_here(mob, neighbours, ahead);
  if (mob.now < movement.pushing_until && !settles) keep_only_those_who_hold_ground(neighbours);
  if (!new_path && keeps_its_course(mob, neighbours)) return false;

  const bool is_blocked = movement.path[ahead.next].by == Traversal::walk &&
                          (intrusion(mob, neighbours, ahead.wanted) > kToleratedIntrusion ||
                           blocker_of(neighbours, ahead.wanted));
  if (is_blocked && settles) {
    stand(mob, neighbours, Travel::arrived);
    return true;
  }
  if (is_blocked) {
    ask_to_make_way(mob, neighbours, ahead.wanted);
    note_hold_up(mob);
  }
  std::size_t choice = 0;
  if (keeps_waiting(mob, is_blocked) || (would_jitter && !is_blocked)) {
    choice = kStandStill;
  } else if (is_blocked) {
    PerOption costs = costs_of_options(mob, neighbours, ahead.wanted);
    prefer_the_same_side(movement, costs);

    choice = take_best(costs, neighbours, ahead.wanted,
                       [&](std::size_t option) { return try_detour(mob, ahead, option); });
    movement.hemmed_in = costs[choice] - kStrayCosts[choice] > kHemmedInIntrusion;
  }
  if (choice == kStandStill) {
    const bool is_done = is_blocked && ahead.is_last && ahead.distance < 3 * mob.kind.radius;
    stand(mob, neighbours, is_done ? Travel::arrived : Travel::yielding);
    return true;
  }
  movement.side = static_cast<std::int8_t>(glm::sign(kSines[choice]));
  // Going round at a wide angle is no progress either.
  if (kCosines[choice] > 0.6F) movement.held_up_since = kNever;
  if (choice == 0 && has_strayed) go_straight(mob, ahead.next, movement.pace);
  return choice != 0;
}

}  // namespace mobmind
