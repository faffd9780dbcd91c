#include "geometry/formats/gltf/mesh.h"

#include <algorithm>

#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/markers.h"
#include "geometry/formats/common/refusal.h"

namespace mobmind::formats {

namespace {

enum Mode { kTriangles = 4, kStrip, kFan };

std::int64_t mode_of(const Node& primitive) { return primitive["mode"].whole(0, kFan, kTriangles); }

const Node& draco_of(const Node& primitive) {
  return primitive["extensions"]["KHR_draco_mesh_compression"];
}

// This says which three of a primitive's corners make its triangle number `i`.
std::array<std::size_t, 3> corners_of(std::int64_t mode, std::size_t i) {
  if (mode == kTriangles) return {3 * i, 3 * i + 1, 3 * i + 2};
  if (mode == kStrip) return {i, i + 1 + i % 2, i + 2 - i % 2};
  return {0, i + 1, i + 2};
}

Vec3 position(const Accessor& positions, std::size_t i) {
  return {positions.get(i, 0), positions.get(i, 1), positions.get(i, 2)};
}

// A mesh rests in the shape that its morph targets give it at their default weights.
class MorphTargets {
 public:
  MorphTargets(GltfFile& file, const Node& primitive, std::span<const double> weights) {
    const std::span<const Node> targets = primitive["targets"].items();
    for (std::size_t i = 0; i < std::min(targets.size(), weights.size()); ++i) {
      if (weights[i] == 0 || !targets[i]["POSITION"]) continue;
      if (active_.size() == kMaxMorphTargets) {
        refuse("more than the limit of {} morph targets have a weight", kMaxMorphTargets);
      }
      // Without data, an accessor is all zeros.
      const Node& json = file.item("accessors", targets[i]["POSITION"]);
      if (!json["bufferView"] && !json["sparse"]) continue;
      active_.emplace_back(&file.accessor(targets[i]["POSITION"], 3), weights[i]);
    }
  }

  Vec3 moved(Vec3 vertex, std::size_t index) const {
    for (const auto& [offsets, weight] : active_) {
      if (index >= offsets->size()) refuse("a morph target has fewer points than its mesh");
      vertex += position(*offsets, index) * static_cast<float>(weight);
    }
    return vertex;
  }

 private:
  std::vector<std::pair<const Accessor*, double>> active_;
};

}  // namespace

MeshSize size_of_primitive(const GltfFile& file, const Node& primitive) {
  const std::int64_t mode = mode_of(primitive);
  const Node& positions = primitive["attributes"]["POSITION"];
  if (mode < kTriangles || !positions) return {};
  const std::size_t vertices = file.count(positions);
  const std::size_t corners = primitive["indices"] ? file.count(primitive["indices"]) : vertices;
  if (mode == kTriangles && corners % 3 != 0) {
    refuse("{} corners do not make whole triangles", corners);
  }
  const std::size_t triangles =
      mode == kTriangles ? corners / 3 : std::max<std::size_t>(corners, 2) - 2;
  return {draco_of(primitive) ? vertices : std::min(vertices, 3 * triangles), triangles};
}

Mesh read_primitive(GltfFile& file, const Node& primitive, std::span<const double> weights) {
  const MeshSize size = size_of_primitive(file, primitive);
  const MorphTargets targets(file, primitive, weights);
  if (const Node& draco = draco_of(primitive)) {
    const auto id = draco.require("attributes").require("POSITION").whole(0, UINT32_MAX);
    Mesh mesh =
        decode_draco(file.view(draco.require("bufferView")), static_cast<std::uint32_t>(id), size);
    const Node& accessor = file.item("accessors", primitive["attributes"]["POSITION"]);
    const bool normalized = flag_of(accessor["normalized"]);
    const std::int64_t type = normalized ? component_type_of(accessor) : 0;
    for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
      Vec3& at = mesh.vertices[i];
      if (normalized) at = {normalize(at.x, type), normalize(at.y, type), normalize(at.z, type)};
      at = targets.moved(at, i);
    }
    return mesh;
  }
  const Accessor& positions = file.accessor(primitive["attributes"]["POSITION"], 3);
  const Accessor* indices =
      primitive["indices"] ? &file.accessor(primitive["indices"], 1) : nullptr;
  if (indices && !indices->holds_indices()) refuse("indices must be unsigned whole numbers");

  Mesh mesh;
  // Where many primitives share one long list of vertices, each takes only its own.
  const bool takes_all = positions.size() == size.vertices;
  for (std::size_t i = 0; takes_all && i < size.vertices; ++i) {
    mesh.vertices.push_back(targets.moved(position(positions, i), i));
  }
  const auto vertex_at = [&](std::size_t corner) {
    const auto index = indices ? static_cast<std::size_t>(indices->get(corner)) : corner;
    if (index >= positions.size())
      refuse("index {} is past the {} vertices", index, positions.size());
    if (!takes_all) mesh.vertices.push_back(targets.moved(position(positions, index), index));
    return static_cast<std::uint32_t>(takes_all ? index : mesh.vertices.size() - 1);
  };
  const std::int64_t mode = mode_of(primitive);
  for (std::size_t i = 0; i < size.triangles; ++i) {
    const auto [a, b, c] = corners_of(mode, i);
    mesh.triangles.push_back({vertex_at(a), vertex_at(b), vertex_at(c)});
  }
  return mesh;
}

}  // namespace mobmind::formats
