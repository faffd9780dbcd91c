#include "load_in_memory.h"

#include <cmath>
#include <cstdlib>

#include "core/input_error.h"

namespace mobmind::fuzzing {

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

std::string_view part_of(std::string_view input, int part) {
  constexpr std::string_view kSeparator = "\n=====\n";
  for (; part > 0; --part) {
    const std::size_t end = input.find(kSeparator);
    if (end == std::string_view::npos) return {};
    input.remove_prefix(end + kSeparator.size());
  }
  return input.substr(0, input.find(kSeparator));
}

bool contains(const Box& box, Vec3 point) {
  return std::isfinite(length_squared(point)) && glm::clamp(point, box.min, box.max) == point;
}

void check(const LevelSource& level) {
  const Mesh& mesh = level.mesh;
  require(mesh.layers.size() == mesh.triangles.size() && level.layers.size() <= kMaxLayers);
  for (const Vec3 vertex : mesh.vertices) require(contains(level.bounds, vertex));
  for (const std::uint8_t layer : mesh.layers) require(layer < level.layers.size());
  for (const auto& triangle : mesh.triangles) {
    for (const std::uint32_t corner : triangle) require(corner < mesh.vertices.size());
  }
  for (const Marker& marker : level.markers) {
    require(contains(marker.box, marker.box.min) && std::isfinite(length_squared(marker.at)));
    require(marker.yaw >= 0 && marker.yaw < 360);
  }
}

}  // namespace

SourceSpec spec_for(std::string_view input) {
  SourceSpec spec;
  spec.layers = {{.name = "glass", .match = {"*gla*s*"}, .blocks_sight = false},
                 {.name = "smoke", .blocks_walking = false}};
  if (input.size() % 3 == 0) spec.up = UpAxis::z;
  if (input.size() % 5 == 0) spec.preset = ExportPreset::unity;
  if (input.size() % 7 == 0) spec.scale = 0.3F;
  if (input.size() % 11 == 0) spec.collision = {"collides"};
  return spec;
}

void load_in_memory(const SourceSpec& spec, std::string_view input) {
  const auto read = [&](const std::filesystem::path& file, std::size_t) {
    return std::string(part_of(input, file == spec.file ? 0 : file.extension() == ".tx" ? 2 : 1));
  };
  try {
    check(load_level_source(spec, read));
  } catch (const InputError&) {
    // The only way in which a load may fail.
  }
}

}  // namespace mobmind::fuzzing
