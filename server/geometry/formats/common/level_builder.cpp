#include "geometry/formats/common/level_builder.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/input_error.h"
#include "core/text.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/polygon.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"

namespace mobmind::formats {

namespace {

constexpr std::size_t kMostWarnings = 50;
constexpr float kThinnestDoor = 0.1F;
// From here on, neighbouring floats are more than a centimetre apart.
constexpr float kCoarseCoordinate = 131'072;

bool matches(std::string_view pattern, std::string_view name) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name;
  if (!name.starts_with(pattern.substr(0, star))) return false;
  for (std::size_t found = 0;;) {
    name.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) return name.ends_with(pattern);
    found = name.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
  }
}

void drop_unused_vertices(Mesh& mesh) {
  std::vector<std::uint32_t> moved_to(mesh.vertices.size(), 0);
  for (const auto& triangle : mesh.triangles) {
    for (const std::uint32_t corner : triangle) moved_to[corner] = 1;
  }
  std::uint32_t kept = 0;
  for (std::size_t i = 0; i < moved_to.size(); ++i) {
    if (moved_to[i] == 0) continue;
    mesh.vertices[kept] = mesh.vertices[i];
    moved_to[i] = kept++;
  }
  mesh.vertices.resize(kept);
  for (auto& triangle : mesh.triangles) {
    for (std::uint32_t& corner : triangle) corner = moved_to[corner];
  }
}

float largest(Vec3 v) { return std::max({v.x, v.y, v.z}); }

}  // namespace

LevelBuilder::LevelBuilder(std::string name, const SourceSpec& spec) : spec_(spec) {
  level_.name = std::move(name);
  level_.clip = spec.bounds;
  level_.disabled_flags = spec.disabled_flags;
  if (!std::isfinite(spec.scale) || spec.scale <= 0) refuse("scale must be a number above 0");
  level_.layers.push_back({.name = "default"});
  patterns_.emplace_back();
  for (const Layer& layer : spec.layers) {
    if (layer.name == "default") {
      level_.layers.front() = layer;
      continue;
    }
    level_.layers.push_back(layer);
    auto& patterns = patterns_.emplace_back();
    for (const std::string& pattern : layer.match) patterns.push_back(lower_case(pattern));
    if (patterns.empty()) patterns.push_back(lower_case(layer.name));
  }
  if (level_.layers.size() > kMaxLayers) refuse("more than the limit of {} layers", kMaxLayers);
}

LayerMask LevelBuilder::layers_matching(std::string_view name) {
  if (name.size() > kMaxNameBytes) {
    refuse("the name {} is longer than the limit of {} bytes", quote(name), kMaxNameBytes);
  }
  const std::string whole = lower_case(name);
  const std::string_view stem = without_copy_number(whole);
  LayerMask mask = 0;
  for (std::size_t i = 0; i < patterns_.size() && !name.empty(); ++i) {
    for (const std::string& pattern : patterns_[i]) {
      if (matches(pattern, whole) || matches(pattern, stem)) mask |= LayerMask{1} << i;
    }
  }
  matched_ |= mask;
  return mask;
}

std::uint8_t LevelBuilder::first_layer(LayerMask mask) {
  return mask == 0 ? 0 : static_cast<std::uint8_t>(std::countr_zero(mask));
}

std::uint8_t LevelBuilder::unwalkable_layer(const Layer& unless_named) {
  std::vector<Layer>& layers = level_.layers;
  const auto index = static_cast<std::size_t>(
      std::ranges::find(layers, unless_named.name, &Layer::name) - layers.begin());
  if (index == kMaxLayers)
    refuse("more than the limit of {} layers, with {}", kMaxLayers, unless_named.name);
  if (index == layers.size()) layers.push_back(unless_named);
  matched_ |= LayerMask{1} << index;
  layers[index].walkable = false;
  return static_cast<std::uint8_t>(index);
}

std::uint8_t LevelBuilder::wall_layer(LayerMask mask) {
  if (mask == 0) return unwalkable_layer({.name = "walls"});
  level_.layers[first_layer(mask)].walkable = false;
  return first_layer(mask);
}

std::uint8_t LevelBuilder::water_layer() {
  return unwalkable_layer({.name = "water", .blocks_sight = false, .is_implied = true});
}

void LevelBuilder::add_special_quad(const std::array<glm::dvec3, 4>& corners, std::uint8_t layer) {
  Mesh& mesh = level_.special_ground;
  if (mesh.triangles.size() + 2 > kMaxTriangles)
    refuse("more than the limit of {} triangles of water and the like", kMaxTriangles);
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const glm::dvec3 corner : corners) mesh.vertices.push_back(checked_point(corner));
  mesh.triangles.push_back({first, first + 1, first + 2});
  mesh.triangles.push_back({first, first + 2, first + 3});
  mesh.layers.insert(mesh.layers.end(), 2, layer);
}

void LevelBuilder::expect(std::size_t vertices, std::size_t triangles) const {
  if (triangles > kMaxTriangles - level_.mesh.triangles.size()) {
    refuse("more than the limit of {} triangles; export simpler geometry", kMaxTriangles);
  }
  if (vertices > kMaxVertices - level_.mesh.vertices.size()) {
    refuse("more than the limit of {} vertices; export simpler geometry", kMaxVertices);
  }
}

std::uint32_t LevelBuilder::add_vertex(glm::dvec3 at) {
  expect(1, 0);
  level_.mesh.vertices.push_back(checked_point(at));
  return static_cast<std::uint32_t>(level_.mesh.vertices.size() - 1);
}

void LevelBuilder::add_triangle(std::array<std::uint32_t, 3> corners, std::uint8_t layer) {
  expect(0, 1);
  level_.mesh.triangles.push_back(corners);
  level_.mesh.layers.push_back(layer);
}

bool LevelBuilder::faces_down(std::array<std::uint32_t, 3> corners) const {
  const std::vector<Vec3>& at = level_.mesh.vertices;
  return cross(flat(at[corners[1]] - at[corners[0]]), flat(at[corners[2]] - at[corners[0]])) < 0;
}

void LevelBuilder::add_face(std::span<const std::uint32_t> corners, std::uint8_t layer) {
  if (corners.size() == 3) return add_triangle({corners[0], corners[1], corners[2]}, layer);
  std::vector<Vec3> outline;
  outline.reserve(corners.size());
  for (const std::uint32_t corner : corners) outline.push_back(level_.mesh.vertices[corner]);
  for (const auto& [a, b, c] : triangulate(outline)) {
    add_triangle({corners[a], corners[b], corners[c]}, layer);
  }
}

void LevelBuilder::add_quad(const std::array<glm::dvec3, 4>& corners, std::uint8_t layer) {
  const auto first = static_cast<std::uint32_t>(level_.mesh.vertices.size());
  for (const glm::dvec3& corner : corners) add_vertex(corner);
  add_triangle({first, first + 1, first + 2}, layer);
  add_triangle({first, first + 2, first + 3}, layer);
}

void LevelBuilder::set_grid(glm::dvec3 min, glm::dvec3 max, float tile_size) {
  grid_ = Box{checked_point(min), checked_point(max)};
  level_.tile_size = tile_size;
}

void LevelBuilder::add_marker(Marker marker) {
  if (level_.markers.size() == kMaxMarkers)
    refuse("more than the limit of {} markers", kMaxMarkers);
  if (marker.kind == MarkerKind::door) {
    // A door may be drawn as a line or a plane.
    const Vec3 lack = glm::max(Vec3(kThinnestDoor) - (marker.box.max - marker.box.min), Vec3(0));
    marker.box = {marker.box.min - lack / 2.F, marker.box.max + lack / 2.F};
  }
  level_.markers.push_back(std::move(marker));
}

void LevelBuilder::warn(const std::string& message, std::size_t line) {
  if (level_.warnings.size() > kMostWarnings) return;
  const bool last = level_.warnings.size() == kMostWarnings;
  level_.warnings.emplace_back(
      InputError(level_.name, line, last ? "further warnings are left out" : message).what());
}

void LevelBuilder::check_extent() {
  Box used = level_.bounds;
  if (level_.clip) {
    used = {glm::max(used.min, level_.clip->min), glm::min(used.max, level_.clip->max)};
  }
  if (const float extent = largest(used.max - used.min); extent > kMaxLevelExtent) {
    refuse("the level is {:.0f} m across, over the limit of {:.0f} m; set `scale` or `bounds`",
           extent, kMaxLevelExtent);
  }
  const float reach = largest(glm::max(glm::abs(used.min), glm::abs(used.max)));
  if (reach > kCoarseCoordinate) {
    warn(fmt::format("the level lies {:.0f} m from the origin, where positions round to {:.0f} cm",
                     reach, 100 * (std::nextafter(reach, 2 * reach) - reach)));
  }
}

LevelSource LevelBuilder::finish() && {
  drop_unused_vertices(level_.mesh);
  std::optional<Box> bounds = grid_;
  for (const Vec3 vertex : level_.mesh.vertices) extend(bounds, vertex);
  level_.bounds = bounds.value_or(Box{});
  check_extent();
  for (std::size_t i = 1; i < patterns_.size(); ++i) {
    if ((matched_ >> i & 1) == 0 && !level_.layers[i].area) {
      warn(fmt::format("layer {} matches no name in the level", quote(level_.layers[i].name)));
    }
  }
  return std::move(level_);
}

Vec3 checked_point(glm::dvec3 at) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!std::isfinite(at[axis])) refuse("a coordinate is not a finite number");
    if (std::abs(at[axis]) > kMaxLevelCoordinate) {
      refuse("a point lies {:g} m from the origin, over the limit of {:.0f} m; check `scale`",
             std::abs(at[axis]), kMaxLevelCoordinate);
    }
  }
  // Adding zero turns -0 into 0, which prints better.
  return Vec3(at) + 0.F;
}

void extend(std::optional<Box>& box, Vec3 point) {
  box = box ? Box{glm::min(box->min, point), glm::max(box->max, point)} : Box{point, point};
}

std::string_view without_copy_number(std::string_view name) {
  const bool bracketed = name.ends_with(')');
  const std::string_view body = name.substr(0, name.size() - (bracketed ? 1 : 0));
  const std::size_t mark = body.find_last_not_of("0123456789");
  if (mark == std::string_view::npos || mark + 1 == body.size()) return name;
  return body[mark] == (bracketed ? '(' : '.') ? trimmed(body.substr(0, mark)) : name;
}

glm::dmat3 file_to_world(const SourceSpec& spec, bool is_gltf) {
  // The glTF standard fixes axes and unit, so every tool has converted already.
  const ExportPreset preset = is_gltf ? ExportPreset::none : spec.preset;
  glm::dmat3 axes(spec.scale * (preset == ExportPreset::unreal ? 0.01 : 1.0));
  if (preset == ExportPreset::unity) axes[0] = -axes[0];
  if (spec.up != UpAxis::z) return axes;
  // Unreal's own coordinates are left-handed, so Y and Z are swapped rather than turned.
  return {axes[0], preset == ExportPreset::unreal ? axes[2] : -axes[2], axes[1]};
}

}  // namespace mobmind::formats
