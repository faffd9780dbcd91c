#include "runtime/worlds/area_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/trigonometric.hpp>

namespace mobmind::runtime {

namespace {

constexpr float kLongestArea = 200;
constexpr float kWidestBody = 20;
constexpr std::size_t kMostInArea = 1024;

bool touches(const request::Area& area, Vec3 at, float body) {
  if (std::abs(at.y - area.at.y) > area.height) return false;
  const Vec2 offset = flat(at - area.at);
  if (area.width > 0) {
    const Vec2 forward = direction_of(area.yaw);
    const float along = glm::dot(offset, forward);
    const Vec2 gap(std::max({-along, along - area.radius, 0.F}),
                   std::max(std::abs(cross(forward, offset)) - area.width / 2, 0.F));
    return glm::length(gap) <= body;
  }
  const float distance = glm::length(offset);
  if (distance > area.radius + body) return false;
  if (area.angle == 0 || distance <= body) return true;
  return std::abs(yaw_between(area.yaw, yaw_of(offset))) <=
         area.angle / 2 + glm::degrees(std::asin(body / distance));
}

std::optional<Refused> check_area(const request::Area& area, Tick now, std::uint32_t tick_rate) {
  for (const auto& [field, value, most] :
       {std::tuple("radius", area.radius, kLongestArea), std::tuple("angle", area.angle, 360.F),
        std::tuple("width", area.width, kLongestArea),
        std::tuple("height", area.height, kLongestArea)}) {
    if (value >= 0 && value <= most) continue;
    return Refused{WireRefusal::bad_value,
                   fmt::format("area.{}: must be from 0 to {}", field, most)};
  }
  if (area.angle > 0 && area.width > 0) {
    return Refused{WireRefusal::bad_value, "area.width: give either this or `angle`"};
  }
  if (area.as_of == 0 || (area.as_of <= now && now - area.as_of <= tick_rate)) return std::nullopt;
  return Refused{WireRefusal::out_of_range,
                 fmt::format("area.as_of: must be within the second up to tick {}", now)};
}

}  // namespace

std::variant<Refused, AreaAnswer> find_in_area(const replication::Replicator& replicator,
                                               std::uint32_t tick_rate, const request::Area& area) {
  if (std::optional<Refused> refused = check_area(area, replicator.tick(), tick_rate)) {
    return *refused;
  }
  AreaAnswer answer;
  std::vector<AreaEntity>& found = answer.entities;
  const auto consider = [&](const EntityState& entity, Vec3 at) {
    // A hidden player is still there to be hit.
    const bool is_unseen =
        area.viewer != kNoEntity &&
        (entity.is_player ? entity.id == area.viewer : !entity.is_visible_to(area.viewer));
    if (entity.state == MobState::dead || entity.untargetable || is_unseen) return;
    if (touches(area, at, entity.radius))
      found.push_back({entity.id, entity.is_player, entity.faction, at});
  };
  replicator.for_each_near(area.at, area.radius + area.width / 2 + kWidestBody,
                           area.as_of != 0 ? area.as_of : replicator.tick(), consider);
  answer.truncated = found.size() > kMostInArea;
  const auto kept =
      found.begin() + static_cast<std::ptrdiff_t>(std::min(found.size(), kMostInArea));
  std::ranges::partial_sort(found, kept, {}, [&](const AreaEntity& entity) {
    return std::pair(length_squared(entity.at - area.at), entity.id);
  });
  found.erase(kept, found.end());
  return answer;
}

}  // namespace mobmind::runtime
