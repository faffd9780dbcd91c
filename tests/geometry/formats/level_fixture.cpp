#include "level_fixture.h"

#include <cmath>

#include "core/input_error.h"
#include "geometry/formats/common/level_files.h"

namespace mobmind::testing {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

namespace {

std::filesystem::path kept_file(const std::string& name) {
  return source_dir() / "tests/geometry/formats/files" / name;
}

}  // namespace

std::string kept_bytes(const std::string& name) {
  return formats::read_from_disk(kept_file(name), 1 << 20);
}

LevelSource LevelFixture::load_kept(const std::string& name) {
  spec.file = kept_file(name);
  return load_level_source(spec);
}

LevelSource LevelFixture::load(const std::string& name, std::string_view bytes) {
  spec.file = dir.write(name, bytes);
  return load_level_source(spec);
}

AssertionResult LevelFixture::refuses(const std::string& name, std::string_view bytes,
                                      std::string_view words) {
  spec.file = dir.write(name, bytes);
  return refuses(words);
}

AssertionResult LevelFixture::refuses(std::string_view words) const {
  try {
    load_level_source(spec);
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find(words) != std::string::npos) return AssertionSuccess();
    return AssertionFailure() << "the error was: " << error.what();
  }
  return AssertionFailure() << "it loaded";
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string layer_hit(const LevelSource& level, Vec3 from, Vec3 to) {
  using Point = glm::dvec3;
  const auto volume = [](Point a, Point b, Point c, Point d) {
    return glm::dot(glm::cross(b - a, c - a), d - a);
  };
  for (std::size_t i = 0; i < level.mesh.triangles.size(); ++i) {
    const auto [a, b, c] = level.mesh.triangles[i];
    const std::vector<Vec3>& v = level.mesh.vertices;
    if (volume(v[a], v[b], v[c], from) * volume(v[a], v[b], v[c], to) >= 0) continue;
    const Point sides(volume(from, to, v[a], v[b]), volume(from, to, v[b], v[c]),
                      volume(from, to, v[c], v[a]));
    if (glm::abs(sides) == sides || glm::abs(sides) == -sides) {
      return level.layers[level.mesh.layers[i]].name;
    }
  }
  return "";
}

double floor_area(const LevelSource& level) {
  double area = 0;
  for (std::size_t i = 0; i < level.mesh.triangles.size(); ++i) {
    const auto [a, b, c] = level.mesh.triangles[i];
    const std::vector<Vec3>& v = level.mesh.vertices;
    if (level.layers[level.mesh.layers[i]].walkable) area += glm::cross(v[b] - v[a], v[c] - v[a]).y;
  }
  return area / 2;
}

std::string picture(const LevelSource& level) {
  std::string cells;
  const Vec3 size = level.bounds.max - level.bounds.min;
  for (int row = 0; row < std::lround(size.z); ++row) {
    for (int column = 0; column < std::lround(size.x); ++column) {
      const Vec3 centre = level.bounds.min + Vec3(column + 0.5, 0, row + 0.5);
      const bool wall = !layer_hit(level, raised(centre, 4), raised(centre, 2)).empty();
      const bool floor = !layer_hit(level, raised(centre, 0.1F), raised(centre, -1)).empty();
      cells += wall ? '#' : floor ? '.' : ' ';
    }
    cells += '/';
  }
  return cells;
}

AssertionResult near(Vec3 actual, Vec3 expected, float tolerance) {
  if (within(actual, expected, tolerance)) return AssertionSuccess();
  return AssertionFailure() << "it is " << actual.x << ", " << actual.y << ", " << actual.z;
}

AssertionResult near(const Box& actual, Vec3 min, Vec3 max, float tolerance) {
  AssertionResult low = near(actual.min, min, tolerance);
  return low ? near(actual.max, max, tolerance) << " at max" : low << " at min";
}

bool same_mesh(const LevelSource& a, const LevelSource& b) {
  return a.mesh.vertices == b.mesh.vertices && a.mesh.triangles == b.mesh.triangles &&
         a.mesh.layers == b.mesh.layers;
}

}  // namespace mobmind::testing
