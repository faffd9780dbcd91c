#pragma once

// This block gets a mob to where its behaviour wants it, as a trajectory that clients can follow.

#include <optional>
#include <vector>

#include "geometry/nav/navmesh.h"
#include "sim/api/events.h"
#include "sim/entities/body.h"
#include "sim/entities/fwd.h"

namespace mobmind {

struct Goal {
  Vec3 to{0};
  float speed = 0;
  Gait gait = Gait::walk;
  // It stops this far before `to`.
  float stop_short = 0;
  // It keeps its plan until the destination has moved this far.
  float tolerance = 0.05F;
  // It keeps facing where its behaviour turns it, rather than the way that it goes.
  bool strafing = false;
  // It goes here instead, if a straight walk leads here.
  std::optional<Vec3> spot;
  // The spot moves at this velocity. Once near it, the mob keeps pace and does not stop and start.
  Vec3 drift{0};
  // It should have set off this part of a tick ago.
  float head_start = 0;
  // It waits behind others however long that takes, and never squeezes past.
  bool queues = false;
  // It only passes through, so it need not find a spot of its own there.
  bool passes = false;
};

enum class Travel : std::uint8_t { none, moving, yielding, arrived };

struct Movement {
  // The trajectory in force runs from path[first] to path[last], and it is on the leg from
  // path[leg].
  std::vector<Waypoint> path;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  std::uint32_t leg = 0;
  Tick started = 0;
  // It is this many metres from path[first] to path[leg].
  float leg_start = 0;
  float speed = 0;
  float start_yaw = 0;
  // If time were smooth, it would have arrived this many ticks before the one that reported it.
  float arrived_early = 0;
  float ticks_owed = 0;

  // The path was planned for these. `aim` is the spot if there was one, and else `to`.
  Vec3 to{0};
  Vec3 aim{0};
  float stop_short = 0;
  float wanted_speed = 0;
  // This is `wanted_speed`, or less while it keeps pace with a spot, which it meets at `meeting`.
  float pace = 0;
  Tick meeting = 0;
  float head_start = 0;
  // The walkable way ends this far from `to`.
  float shortfall = 0;
  // It has allowed for every change of the terrain up to this version.
  std::uint32_t terrain_version = 0;
  // A way that falls short is then planned again, since something far away has opened.
  Tick retry_at = kNever;
  Tick stopped = 0;

  // Others have held it up since the first, and it pushes on regardless until the second.
  Tick held_up_since = kNever;
  Tick pushing_until = 0;
  // This is the index of a waypoint that only leads round another mob, or 0.
  std::uint32_t sidestep = 0;
  // It has taken so many steps to get out of others since it arrived.
  std::uint8_t steps_aside = 0;
  // It last went round someone on this side, which is 1 or -1, or 0 since it last went straight.
  std::int8_t side = 0;
  // It is stepping out of another, and finishes that step whatever it wants next.
  bool steps_out = false;
  // Having settled short of its goal, it has looked so often whether it can go on.
  std::uint8_t retries = 0;
  Tick next_retry = 0;
  // It last walked this way, and avoids turning back again before that tick.
  Vec2 heading{0};
  Tick turns_back_from = 0;
  bool queues = false;

  // It last found ground on this polygon, which is the first place to look next time.
  mutable std::uint32_t polygon = 0;

  Travel travel = Travel::none;
  Gait gait = Gait::still;
  Gait wanted_gait = Gait::still;
  bool strafing = false;
  bool wanted_strafing = false;
  bool partial = false;
  // It found no way that keeps clear of its neighbours.
  bool hemmed_in = false;
  // The path no longer serves its goal, and is replanned at the first chance.
  bool outdated = false;
  // It follows its old path meanwhile.
  bool awaits_path = false;
  bool in_path_queue = false;

  bool operator==(const Movement&) const = default;
  bool has_arrived() const { return travel == Travel::arrived && !awaits_path; }
  // In the air or on a ladder, it can neither stop nor change its plan.
  bool is_on_link() const {
    return travel == Travel::moving && path[leg + 1].by != Traversal::walk;
  }
};
MOBMIND_SAVED(Movement, path, first, last, leg, started, leg_start, speed, start_yaw, arrived_early,
              ticks_owed, to, aim, stop_short, wanted_speed, pace, meeting, head_start, shortfall,
              terrain_version, retry_at, stopped, held_up_since, pushing_until, sidestep,
              steps_aside, side, steps_out, retries, next_retry, heading, turns_back_from, queues,
              polygon, travel, gait, wanted_gait, strafing, wanted_strafing, partial, hemmed_in,
              outdated, awaits_path, in_path_queue)

// A mob that is held up asks the one in its way to stand aside.
struct WayAsked {
  Slot blocker = kNoSlot;
  Vec2 heading{0};
  float radius = 0;
};
MOBMIND_SAVED(WayAsked, blocker, heading, radius)

struct PathRequest {
  Handle mob;
  // It asks for the nearest tagged thing, and not for a way to Movement::to.
  bool is_seek = false;
  bool is_urgent = false;
  Tick since = 0;
  EntityId id = kNoEntity;
};
MOBMIND_SAVED(PathRequest, mob, is_seek, is_urgent, since, id)

struct PathAnswer {
  PathRequest request;
  PathResult result;
  std::vector<Waypoint> points;
  const Thing* thing = nullptr;
};

inline bool is_turning_back(Vec2 before, Vec2 after) {
  const float along = glm::dot(before, after);
  return along < 0 && squared(along) > 0.2F * length_squared(before) * length_squared(after);
}

// steering.cpp
// This makes a new trajectory only if the goal differs enough from the one that it follows.
void go_to(Mob& mob, const Goal& goal);
// This stops the mob, unless it is on a link or being pushed.
void halt(Mob& mob);
// This finds nothing only where the mob is far from any ground.
std::optional<Ground> ground_under(const Mob& mob);
// This finds the highest ground that is not above the point, as for someone in the air.
std::optional<Ground> ground_below(const NavMesh& navmesh, Vec3 point);
// This goes as far as `distance` from a point, turning aside where a wall is in the way.
Vec3 follow_ground(const Mob& mob, Vec3 from, Vec2 heading, float distance);
// This says how far a straight walk toward the point gets.
Walk probe(const Mob& mob, Vec3 from, Vec3 to);
// This says where a step from the ground ends, if the way is one unbroken slope.
std::optional<Vec3> even_step(const Mob& mob, Vec3 from, Vec3 to);
// This replaces Movement::path and returns true only if the whole way is straight.
bool plan_straight(Mob& mob, Vec3 to);
// The mob sets off along Movement::path, whose first point is where it is.
void take_path(Mob& mob, bool partial);

// trajectory.cpp
void begin_trajectory(Mob& mob, float speed, float head_start = 0);
void stop_trajectory(Mob& mob, Travel then);
// This brings the body up to date at a corner, a cell's edge or the end.
void advance(Mob& mob);
void turn_to(Mob& mob, float yaw);
void place_mob(Mob& mob, Vec3 at, std::optional<float> yaw);
// The gait is `pushed` for a knockback, and `run` for a dash.
void push_mob(Mob& mob, Vec3 to, float speed, Gait gait);
event::MoveTarget move_target_of(const Movement& movement, const ResolvedArchetype& kind);

// paths.cpp
// This answers waiting requests until the tick's budget is spent. The caller delivers the answers.
std::span<const PathAnswer> answer_path_requests(WorldState& world);
void follow_answer(Mob& mob, const PathAnswer& answer);

// terrain_changes.cpp
// This makes the mob step out, stop or plan again, if the terrain has changed in a way that
// concerns it.
void heed_terrain(Mob& mob);
// This leads the mob out of an obstacle, and says whether it stood in one.
bool step_out(Mob& mob);
// This says whether something has opened near the way to a place since that version.
bool has_way_opened(const Mob& mob, std::uint32_t version, Vec3 to);
// This asks for a closed door to be opened, if one lies so near along its way.
void look_for_door(Mob& mob, float metres);
void open_door(WorldState& world, std::uint64_t id);

// This is the block's hook for a death or a removal.
void shut_down_movement(Mob& mob);

}  // namespace mobmind
