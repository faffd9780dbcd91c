#include <algorithm>
#include <tuple>

#include "sim/entities/mob.h"
#include "sim/movement/movement.h"

namespace mobmind {

namespace {

// Any request is charged at least this many search nodes.
constexpr std::int64_t kWorkPerRequest = 20;
constexpr std::size_t kLeastBatch = 2;
constexpr std::size_t kMostBatch = 128;
constexpr std::size_t kRequestsPerTask = 4;

PathResult search_to(const WorldState& world, Slot slot, Vec3 to, std::vector<Waypoint>& points) {
  const NavMesh& navmesh = *world.kind_of(slot).navmesh;
  points.clear();
  const std::optional<Ground> start = navmesh.locate(world.position_of(slot), 6, 6);
  if (!start) return {};
  std::optional<Ground> end = navmesh.locate(to);
  if (!end) end = navmesh.locate(to, 6, 6);
  // A goal may lie deep inside an obstacle.
  if (!end && navmesh.uncut().locate(to)) end = navmesh.locate(to, limits::kObstacleSide, 6);
  if (end) return navmesh.find_path(*start, *end, world.barred_to(world.bodies[slot]), points);
  navmesh.walk(*start, to, world.closed_to(world.bodies[slot]), &points);
  return {PathStatus::partial};
}

// No path is shorter than the straight line, so things are tried in that order until none can win.
void choose_thing(const WorldState& world, Slot slot, PathAnswer& answer) {
  constexpr std::size_t kMostTried = 16;
  const Vec3 at = world.position_of(slot);
  const std::string_view tag = world.behaviours[slot].extras->sought_tag;
  constexpr std::size_t kThingsInANode = 8;
  thread_local std::vector<Fixtures::NearThing> things;
  answer.result.work = static_cast<std::uint32_t>(
      world.fixtures.find_nearest_things(tag, at, kMostTried, things) / kThingsInANode);
  for (const auto& [distance, id] : things) {
    const Thing* thing = world.fixtures.find_thing(id);
    if (answer.thing != nullptr && distance > answer.result.length + 1) break;
    const PathResult result = search_to(world, slot, thing->at, answer.points);
    answer.result.work += result.work + kWorkPerRequest;
    if (result.status == PathStatus::complete &&
        (answer.thing == nullptr || result.length < answer.result.length)) {
      answer.thing = thing;
      answer.result.length = result.length;
    }
  }
}

void answer_request(const WorldState& world, PathAnswer& answer) {
  const Slot slot = answer.request.mob.slot;
  answer.result = {};
  answer.thing = nullptr;
  if (answer.request.is_seek) {
    choose_thing(world, slot, answer);
  } else {
    answer.result = search_to(world, slot, world.movements[slot].to, answer.points);
  }
}

// This takes the request out of the queue, and says whether it still wants an answer.
bool claim(WorldState& world, const PathRequest& request) {
  const Body* body = world.find(request.mob);
  if (body == nullptr) return false;
  Movement& movement = world.movements[request.mob.slot];
  if (!request.is_seek) movement.in_path_queue = false;
  if (body->life != Life::alive) return false;
  if (request.is_seek) return true;
  if (movement.is_on_link()) {
    // It asks again when it is back on the ground.
    movement.awaits_path = false;
    movement.outdated = true;
  }
  return movement.awaits_path;
}

std::int64_t estimated_work(const WorldState& world, Slot slot) {
  const float metres = glm::distance(world.position_of(slot), world.movements[slot].to);
  return kWorkPerRequest + static_cast<std::int64_t>(std::min(metres, 2000.F) * 3);
}

}  // namespace

std::span<const PathAnswer> answer_path_requests(WorldState& world) {
  std::vector<PathRequest>& queue = world.path_queue;
  if (queue.empty() || world.path_budget <= 0) return {};
  const auto precedence = [](const PathRequest& request) {
    return std::tuple(!request.is_urgent, request.since, request.id, request.is_seek);
  };
  if (!std::ranges::is_sorted(queue, {}, precedence)) std::ranges::sort(queue, {}, precedence);

  std::vector<PathAnswer>& answers = world.path_answers;
  std::size_t taken = 0;
  std::size_t count = 0;
  while (taken < queue.size() && world.path_budget > 0) {
    // A batch is sized by estimates and charged by its real work, and both are deterministic.
    const std::size_t first = count;
    for (std::int64_t left = world.path_budget;
         taken < queue.size() && count - first < kMostBatch &&
         (left > 0 || count - first < kLeastBatch);
         ++taken) {
      if (!claim(world, queue[taken])) continue;
      if (answers.size() == count) answers.emplace_back();
      answers[count++].request = queue[taken];
      left -= estimated_work(world, queue[taken].mob.slot);
    }
    const std::size_t batch = count - first;
    const std::size_t tasks = std::max(std::min(batch, kLeastBatch), batch / kRequestsPerTask);
    const auto answer_share = [&](std::size_t task) {
      for (std::size_t index = first + task; index < count; index += tasks) {
        answer_request(world, answers[index]);
      }
    };
    world.run_parallel(tasks, std::cref(answer_share));
    for (std::size_t index = first; index < count; ++index) {
      world.path_budget -= answers[index].result.work + kWorkPerRequest;
      world.frame->counts.path_work += answers[index].result.work;
      ++world.frame->counts.paths;
    }
  }
  queue.erase(queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(taken));
  return {answers.data(), count};
}

void follow_answer(Mob& mob, const PathAnswer& answer) {
  Movement& movement = mob.movement();
  movement.path.assign(1, {mob.at});
  movement.path.insert(movement.path.end(), answer.points.begin(), answer.points.end());
  take_path(mob, answer.result.status != PathStatus::complete);
  if (movement.travel != Travel::moving) mob.wake_now();
  show_animation(mob);
}

}  // namespace mobmind
