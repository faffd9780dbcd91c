// These warnings concern commands that can have no effect: they are too late, or off the map.

#include <fmt/core.h>

#include "content/checks/advice.h"
#include "content/scenarios/clock.h"

namespace mobmind::content {

namespace {

// A player may jump, fly, swim or stand on a wall, so only one far from all ground is lost.
bool is_off_the_map(const Level& level, Vec3 at) {
  constexpr float kSideways = 20;
  constexpr float kUpOrDown = 10;
  constexpr float kMargin = 1;
  const Vec2 outside = glm::max(flat(level.bounds().min - at), flat(at - level.bounds().max));
  return std::max(outside.x, outside.y) > kMargin ||
         !level.navmesh().locate(at, kSideways, kUpOrDown);
}

void advise_on_point(const Node& point, std::string_view what, const Level& level, Advice& advice) {
  if (!point.is<Node::List>() || advice.is_full() || !is_off_the_map(level, point.as_point()))
    return;
  const auto [min, max] = level.bounds();
  advice.add(point,
             fmt::format("this {} is off the map, which reaches from [{:.4g}, {:.4g}, {:.4g}] to "
                         "[{:.4g}, {:.4g}, {:.4g}]; a point is [x, y, z], with y up",
                         what, min.x, min.y, min.z, max.x, max.y, max.z));
}

}  // namespace

void advise_on_script(const InPlay& play, Advice& advice) {
  const LoadedWorld& world = play.world;
  const int rate = world.setup.tick_rate;
  const Node* first_late = nullptr;
  std::size_t late = 0;
  for (const TableInPlay& played : play.tables()) {
    const Node& table = played.table;
    const bool is_player = played.does("player") || played.does("walk") || played.role == "players";
    if (is_player || played.role == "then") {
      for (const char* key : {"at", "to"})
        advise_on_point(table[key], is_player ? "player" : "point", *world.setup.level, advice);
    }
    if (played.role == "script" &&
        first_tick_from(table["time"].number(), rate) > last_tick_until(world.duration, rate) &&
        late++ == 0)
      first_late = &table["time"];
  }
  if (first_late == nullptr) return;
  advice.add(
      *first_late,
      fmt::format("{} after the end of `simulate` and `test`, since `duration` is {:g}",
                  late == 1 ? "this entry is" : fmt::format("this entry and {} more are", late - 1),
                  world.duration));
}

}  // namespace mobmind::content
