#pragma once

// Small levels for tests, and checks that every path must pass.

#include <gtest/gtest.h>

#include <string>

#include "core/input_error.h"
#include "geometry/level.h"
#include "geometry/plan_grid.h"

namespace mobmind::testing {

inline const Workers& two_workers() {
  static const Workers workers(2, Workers::Backend::plain_threads);
  return workers;
}

inline LevelSource grid(const std::string& rows) {
  SourceSpec spec;
  spec.rows = rows;
  spec.rows_file = "test.toml";
  return load_level_source(spec);
}

class Shapes {
 public:
  explicit Shapes(Vec3 offset = Vec3(0)) : offset_(offset) {
    source_.name = "shapes";
    source_.layers = {{"default"}, {"glass", {}, true, false}, {"smoke", {}, false, true}};
  }

  Shapes& triangle(const Triangle& corners, std::uint8_t layer = 0) {
    const auto first = static_cast<std::uint32_t>(source_.mesh.vertices.size());
    if (first == 0) source_.bounds = {corners[0] + offset_, corners[0] + offset_};
    for (const Vec3 corner : corners) {
      const Vec3 at = corner + offset_;
      source_.mesh.vertices.push_back(at);
      source_.bounds = {glm::min(source_.bounds.min, at), glm::max(source_.bounds.max, at)};
    }
    source_.mesh.triangles.push_back({first, first + 1, first + 2});
    source_.mesh.layers.push_back(layer);
    return *this;
  }
  Shapes& quad(Vec3 a, Vec3 b, Vec3 c, Vec3 d, std::uint8_t layer = 0) {
    return triangle({a, b, c}, layer).triangle({a, c, d}, layer);
  }
  // Level along Z, and rising along X from `min.y` to `max.y`.
  Shapes& floor(Vec3 min, Vec3 max) {
    return quad(min, {min.x, min.y, max.z}, max, {max.x, max.y, min.z});
  }
  Shapes& wall(Vec2 a, Vec2 b, float low = 0, float high = 3, std::uint8_t layer = 0) {
    return quad(lifted(a, low), lifted(b, low), lifted(b, high), lifted(a, high), layer);
  }

  const LevelSource& source() const { return source_; }

 private:
  Vec3 offset_;
  LevelSource source_;
};

struct Route : PathResult {
  Vec3 start{0};
  std::vector<Waypoint> points;
  Vec3 end() const { return points.empty() ? start : points.back().at; }
};

inline Route route(const NavMesh& mesh, Vec3 from, Vec3 to, ClosedDoors doors = {}) {
  const Ground start = mesh.locate(from).value();
  Route found;
  found.start = start.at;
  static_cast<PathResult&>(found) =
      mesh.find_path(start, mesh.locate(to).value(), doors, found.points);
  return found;
}

// As the simulation would: finding the ground anew at each corner.
inline ::testing::AssertionResult can_be_walked(const NavMesh& mesh, const Route& path,
                                                ClosedDoors doors = {}, float reach = 0.01F) {
  Vec3 at = path.start;
  for (const Waypoint& point : path.points) {
    const std::optional<Ground> ground = mesh.locate(at, reach, 0.3F);
    bool sound = ground.has_value();
    if (sound && point.by == Traversal::walk) {
      sound = mesh.walk(*ground, point.at, doors).reached;
      for (const float share : {0.2F, 0.5F, 0.8F}) {
        sound = sound && mesh.locate(at + (point.at - at) * share, reach, 0.3F).has_value();
      }
    }
    if (!sound) {
      return ::testing::AssertionFailure()
             << "not from " << at.x << " " << at.y << " " << at.z << " to " << point.at.x << " "
             << point.at.y << " " << point.at.z;
    }
    at = point.at;
  }
  return ::testing::AssertionSuccess();
}

// At a riser or a crack, the ground within two voxels to the side counts too.
inline ::testing::AssertionResult stays_near_ground(const Level& level, const Route& path) {
  const auto is_near = [&](Vec3 point) {
    for (int i = 0; i <= 16; ++i) {
      const float reach = i == 0 ? 0 : i <= 8 ? 0.125F : 0.25F;
      const Vec3 at = point + lifted(direction_of(45.F * static_cast<float>(i)) * reach);
      if (!level.sight().clear(raised(at, 0.3F), raised(at, -0.3F), 1)) return true;
    }
    return false;
  };
  Vec3 from = path.start;
  for (const Waypoint& point : path.points) {
    const int steps = static_cast<int>(glm::distance(from, point.at) * 10) + 1;
    for (int i = 1; i <= steps; ++i) {
      const Vec3 at = glm::mix(from, point.at, static_cast<float>(i) / static_cast<float>(steps));
      if (!is_near(at))
        return ::testing::AssertionFailure() << "not at " << at.x << " " << at.y << " " << at.z;
    }
    from = point.at;
  }
  return ::testing::AssertionSuccess();
}

inline std::vector<Vec3> corners_of(const NavMesh& mesh) {
  std::vector<Vec3> all;
  mesh.for_each_polygon([&](std::span<const Vec3> corners, std::uint32_t) {
    all.insert(all.end(), corners.begin(), corners.end());
  });
  return all;
}

template <class Action>
::testing::AssertionResult is_refused(Action action, std::string_view words) {
  try {
    action();
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find(words) != std::string_view::npos) {
      return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << error.what();
  }
  return ::testing::AssertionFailure() << "it was accepted";
}

}  // namespace mobmind::testing
