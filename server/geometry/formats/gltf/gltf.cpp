// This file reads the scene of a glTF file: where each mesh stands, and which nodes are markers.

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

#include "core/text.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/markers.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"
#include "geometry/formats/gltf/mesh.h"
#include "geometry/formats/gltf/solids.h"
#include "geometry/formats/readers.h"

namespace mobmind::formats {

namespace {

using Transform = glm::dmat4;

glm::dvec3 moved(const Transform& transform, glm::dvec3 point) {
  return transform * glm::dvec4(point, 1);
}

Transform compose(glm::dvec3 translation, glm::dvec4 rotation, glm::dvec3 scale) {
  const glm::dquat turn(rotation.w, rotation.x, rotation.y, rotation.z);
  Transform transform = glm::mat4_cast(glm::normalize(turn));
  for (int axis = 0; axis < 3; ++axis) transform[axis] *= scale[axis];
  transform[3] = glm::dvec4(translation, 1);
  return transform;
}

std::span<const double> exactly(const Node& list, std::size_t count) {
  if (list.numbers().size() != count) {
    list.fail(fmt::format("needs {} numbers, not {}", count, list.numbers().size()));
  }
  return list.numbers();
}

template <int Size>
glm::vec<Size, double> vector_or(const Node& list, glm::vec<Size, double> vector) {
  for (int i = 0; list && i < Size; ++i) vector[i] = exactly(list, Size)[i];
  return vector;
}

Transform local_transform(const Node& node) {
  if (!node["matrix"]) {
    return compose(vector_or<3>(node["translation"], {0, 0, 0}),
                   vector_or<4>(node["rotation"], {0, 0, 0, 1}),
                   vector_or<3>(node["scale"], {1, 1, 1}));
  }
  const std::span<const double> numbers = exactly(node["matrix"], 16);
  Transform transform(1);
  for (int i = 0; i < 16; ++i) transform[i / 4][i % 4] = numbers[i];
  return transform;
}

Properties extras_of(const Node& node) {
  Properties properties;
  if (!node["extras"].is<Node::Table>()) return properties;
  for (const Node& extra : node["extras"].children) {
    if (const auto value = simple_value(extra)) properties[lower_case(extra.key)] = *value;
  }
  return properties;
}

constexpr std::size_t kNoMarker = SIZE_MAX;

// A placement is what a node hands down to its children.
struct Placement {
  Transform transform{1};
  LayerMask layers = 0;
  // A node that is part of this marker is not level geometry.
  std::size_t marker = kNoMarker;
};

struct FoundMarker {
  Marker marker;
  Transform transform{1};
  std::optional<Box> shape;
};

class SceneReader {
 public:
  SceneReader(GltfFile& file, LevelBuilder& level)
      : file_(file),
        level_(level),
        axes_(file_to_world(level.spec(), true)),
        nodes_(file.root()["nodes"].items()),
        visited_(nodes_.size()) {}

  // The whole scene is sized before any of it is decoded.
  void read() {
    for (const std::size_t root : roots()) visit(root, {.transform = Transform(axes_)}, 1);
    for_each_mesh(&SceneReader::count_mesh);
    if (total_.triangles == 0) refuse("the scene has no triangles");
    for_each_mesh(&SceneReader::add_mesh);
    for (FoundMarker& found : markers_) finish_marker(found);
  }

 private:
  std::vector<std::size_t> roots() const {
    std::vector<std::size_t> roots;
    const Node& root = file_.root();
    if (!root["scenes"].items().empty()) {
      for (const double index : file_.item("scenes", root["scene"])["nodes"].numbers()) {
        roots.push_back(file_.index_in("nodes", index));
      }
      return roots;
    }
    std::vector<bool> is_child(nodes_.size());
    for (const Node& node : nodes_) {
      for (const double index : node["children"].numbers()) {
        is_child[file_.index_in("nodes", index)] = true;
      }
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (!is_child[i]) roots.push_back(i);
    }
    return roots;
  }

  void visit(std::size_t index, Placement placement, std::size_t depth) {
    const Node& node = nodes_[index];
    const std::string part =
        fmt::format("node {} {}", index, quote(node["name"].text(kMaxNameBytes)));
    const std::size_t parent_marker = placement.marker;
    std::vector<std::size_t> children;
    in_part(part, node.line, [&] {
      if (visited_[index]) refuse("it has two parents, or is its own ancestor");
      if (depth > kMaxNesting) refuse("nesting is over the limit of {} levels", kMaxNesting);
      visited_[index] = true;
      place(node, part, placement);
      for (const double child : node["children"].numbers()) {
        children.push_back(file_.index_in("nodes", child));
      }
    });
    for (const std::size_t child : children) visit(child, placement, depth + 1);
    if (placement.marker == parent_marker) return;
    in_part(part, node.line, [&] { add_points(children, placement); });
  }

  void place(const Node& node, const std::string& part, Placement& placement) {
    const std::string name = node["name"].text(kMaxNameBytes);
    placement.transform *= local_transform(node);
    placement.layers |= level_.layers_matching(name);
    const Properties extras = extras_of(node);
    std::optional<Marker> marker = marker_for(name, "", extras);
    for (const std::string& warning : find_misspellings(name, "", extras, marker.has_value())) {
      level_.warn(fmt::format("{}: {}", part, warning), node.line);
    }
    if (marker) {
      if (markers_.size() == kMaxMarkers) refuse("more than the limit of {} markers", kMaxMarkers);
      marker->origin = level_.name() + ": " + part;
      marker->at = checked_point(placement.transform[3]);
      placement.marker = markers_.size();
      markers_.push_back({std::move(*marker), placement.transform});
    }
    if (!node["mesh"]) return;
    Placement own = placement;
    // The standard says that a skinned mesh ignores its node.
    if (node["skin"]) own.transform = Transform(axes_);
    const std::size_t mesh = file_.index_in("meshes", node["mesh"].number());
    const std::span<const double> weights = node["weights"].numbers();
    add_instances(node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"], own,
                  placements_[{mesh, {weights.begin(), weights.end()}}]);
  }

  void add_instances(const Node& attributes, const Placement& node, std::vector<Placement>& out) {
    std::optional<std::size_t> count;
    const auto find = [&](std::string_view name, std::size_t components) -> const Accessor* {
      if (!attributes[name]) return nullptr;
      const Accessor& accessor = file_.accessor(attributes[name], components);
      if (count && *count != accessor.size()) refuse("its instance accessors differ in count");
      count = accessor.size();
      return &accessor;
    };
    const Accessor* translations = find("TRANSLATION", 3);
    const Accessor* rotations = find("ROTATION", 4);
    const Accessor* scales = find("SCALE", 3);
    instances_ += count.value_or(1);
    if (instances_ > kMaxInstances) refuse("more than the limit of {} instances", kMaxInstances);
    for (std::size_t i = 0; i < count.value_or(1); ++i) {
      const auto get = [&](const Accessor* accessor, auto vector) {
        for (int c = 0; accessor && c < vector.length(); ++c) vector[c] = accessor->get(i, c);
        return vector;
      };
      out.push_back(node);
      out.back().transform *=
          compose(get(translations, glm::dvec3(0)), get(rotations, glm::dvec4(0, 0, 0, 1)),
                  get(scales, glm::dvec3(1)));
    }
  }

  // A route's stops and a link's ends are its children, unless they are markers themselves.
  void add_points(const std::vector<std::size_t>& children, const Placement& placement) {
    Marker& marker = markers_[placement.marker].marker;
    if (marker.kind != MarkerKind::route && marker.kind != MarkerKind::link) return;
    for (const std::size_t index : children) {
      const Node& child = nodes_[index];
      if (marker_for(child["name"].text(kMaxNameBytes), "", extras_of(child))) continue;
      marker.points.push_back(checked_point((placement.transform * local_transform(child))[3]));
    }
    if (marker.points.size() == 1) marker.points.insert(marker.points.begin(), marker.at);
    check_points(marker);
  }

  void for_each_mesh(void (SceneReader::*work)(const Node&, std::span<const double>,
                                               std::span<const Placement>)) {
    for (const auto& entry : placements_) {
      if (entry.second.empty()) continue;
      const auto& [index, own_weights] = entry.first;
      const Node& mesh = file_.root()["meshes"].items()[index];
      const std::span<const double> weights =
          own_weights.empty() ? mesh["weights"].numbers() : own_weights;
      in_part(fmt::format("mesh {} {}", index, quote(mesh["name"].text(kMaxNameBytes))), mesh.line,
              [&] { (this->*work)(mesh, weights, entry.second); });
    }
  }

  void count_mesh(const Node& mesh, std::span<const double>,
                  std::span<const Placement> placements) {
    for (const Node& primitive : mesh["primitives"].items()) {
      const MeshSize size = size_of_primitive(file_, primitive);
      total_.vertices += size.vertices * placements.size();
      total_.triangles += size.triangles * placements.size();
      level_.expect(total_.vertices, total_.triangles);
    }
  }

  void add_mesh(const Node& mesh, std::span<const double> weights,
                std::span<const Placement> placements) {
    const LayerMask mesh_layers = level_.layers_matching(mesh["name"].text(kMaxNameBytes));
    const Node no_material;
    std::vector<Mesh> pieces;
    std::vector<const Node*> materials;
    for (const Node& primitive : mesh["primitives"].items()) {
      if (size_of_primitive(file_, primitive).triangles == 0) continue;
      const Node& material = primitive["material"];
      materials.push_back(material ? &file_.item("materials", material) : &no_material);
      pieces.push_back(read_primitive(file_, primitive, weights));
    }
    const auto is_two_sided = [](const Node* material) {
      return flag_of((*material)["doubleSided"]);
    };
    const std::vector<bool> solid = std::ranges::any_of(materials, is_two_sided)
                                        ? find_solid_triangles(pieces)
                                        : std::vector<bool>();
    std::size_t first = 0;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const LayerMask layers =
          mesh_layers | level_.layers_matching((*materials[i])["name"].text(kMaxNameBytes));
      std::vector<bool> two_sided(pieces[i].triangles.size(), is_two_sided(materials[i]));
      for (std::size_t t = 0; t < two_sided.size(); ++t)
        two_sided[t] = two_sided[t] && !solid[first + t];
      first += two_sided.size();
      for (const Placement& placement : placements)
        add_piece(pieces[i], placement, layers, two_sided);
    }
  }

  void add_piece(const Mesh& piece, const Placement& placement, LayerMask layers,
                 const std::vector<bool>& two_sided) {
    if (placement.marker != kNoMarker) {
      for (const Vec3 vertex : piece.vertices) {
        extend(markers_[placement.marker].shape, checked_point(moved(placement.transform, vertex)));
      }
      return;
    }
    std::uint32_t end = 0;
    for (const Vec3 vertex : piece.vertices) {
      end = level_.add_vertex(moved(placement.transform, vertex)) + 1;
    }
    const std::uint32_t first = end - static_cast<std::uint32_t>(piece.vertices.size());
    const bool mirrored = glm::determinant(glm::dmat3(placement.transform)) < 0;
    const std::uint8_t layer = LevelBuilder::first_layer(layers | placement.layers);
    for (std::size_t i = 0; i < piece.triangles.size(); ++i) {
      auto [a, b, c] = piece.triangles[i];
      if (mirrored) std::swap(b, c);
      // Only the side that faces up can be ground, and sight is blocked from both.
      if (two_sided[i] && level_.faces_down({first + a, first + b, first + c})) std::swap(b, c);
      level_.add_triangle({first + a, first + b, first + c}, layer);
    }
  }

  void finish_marker(FoundMarker& found) {
    Marker& marker = found.marker;
    if (marker.kind == MarkerKind::door && !found.shape) {
      // This is the cube that Blender draws for an empty object.
      for (int i = 0; i < 8; ++i) {
        const glm::dvec3 corner(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
        extend(found.shape, checked_point(moved(found.transform, corner)));
      }
    }
    marker.box = found.shape.value_or(Box{marker.at, marker.at});
    // A node that is not turned faces the world's +Z, whichever axis the file has up.
    const glm::dvec3 forward = glm::dmat3(found.transform) * glm::inverse(axes_)[2];
    marker.yaw = yaw_of(flat(checked_point(forward / std::max(glm::length(forward), 1e-30))));
    level_.add_marker(std::move(marker));
  }

  GltfFile& file_;
  LevelBuilder& level_;
  glm::dmat3 axes_;
  std::span<const Node> nodes_;
  std::vector<bool> visited_;
  // Placements are kept by mesh and morph weights, so that each shape is decoded once.
  std::map<std::pair<std::size_t, std::vector<double>>, std::vector<Placement>> placements_;
  std::size_t instances_ = 0;
  MeshSize total_;
  std::vector<FoundMarker> markers_;
};

}  // namespace

void read_gltf(std::string bytes, const std::filesystem::path& file, LevelFiles& files,
               LevelBuilder& level) {
  GltfFile gltf(std::move(bytes), file, files);
  SceneReader(gltf, level).read();
}

}  // namespace mobmind::formats
