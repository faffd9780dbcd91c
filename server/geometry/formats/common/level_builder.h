#pragma once

// The LevelBuilder collects what a reader finds, and holds it to the limits.

#include <glm/mat3x3.hpp>
#include <span>
#include <string_view>

#include "geometry/formats/level_source.h"

namespace mobmind::formats {

// Everything that the builder is given is in metres with Y up.
class LevelBuilder {
 public:
  LevelBuilder(std::string name, const SourceSpec& spec);

  const std::string& name() const { return level_.name; }
  const SourceSpec& spec() const { return spec_; }

  // The mask has a bit for each of the world file's layers that claims the object, node or material
  // name.
  LayerMask layers_matching(std::string_view name);
  // This returns the first layer of the mask, or else the default one.
  static std::uint8_t first_layer(LayerMask mask);
  // A tile map's walls go on the first layer of the mask, or else on "walls". Nobody stands on it.
  std::uint8_t wall_layer(LayerMask mask = 0);
  // A grid's water goes on the layer "water". Nobody walks on it.
  std::uint8_t water_layer();
  const Layer& layer(std::uint8_t index) const { return level_.layers[index]; }

  // This refuses now if so many more would pass a limit.
  void expect(std::size_t vertices, std::size_t triangles) const;
  std::uint32_t add_vertex(glm::dvec3 at);
  void add_triangle(std::array<std::uint32_t, 3> corners, std::uint8_t layer);
  bool faces_down(std::array<std::uint32_t, 3> corners) const;
  void add_face(std::span<const std::uint32_t> corners, std::uint8_t layer);
  // The face must be flat and convex, and gets vertices of its own.
  void add_quad(const std::array<glm::dvec3, 4>& corners, std::uint8_t layer);
  // This does the same for LevelSource::special_ground.
  void add_special_quad(const std::array<glm::dvec3, 4>& corners, std::uint8_t layer);

  // This makes the bounds cover a grid, whatever is in it.
  void set_grid(glm::dvec3 min, glm::dvec3 max, float tile_size);
  void add_marker(Marker marker);
  void warn(const std::string& message, std::size_t line = 0);

  LevelSource finish() &&;

 private:
  std::uint8_t unwalkable_layer(const Layer& unless_named);
  void check_extent();

  const SourceSpec& spec_;
  LevelSource level_;
  // The patterns are in lower case, by layer.
  std::vector<std::vector<std::string>> patterns_;
  LayerMask matched_ = 0;
  std::optional<Box> grid_;
};

// This refuses a point that is not finite or is too far out.
Vec3 checked_point(glm::dvec3 at);
void extend(std::optional<Box>& box, Vec3 point);

// This drops the ".001" that Blender adds to a copy's name, or the " (1)" that Unity adds.
std::string_view without_copy_number(std::string_view name);

// The matrix leads from the axes and unit of a mesh file to the world's.
glm::dmat3 file_to_world(const SourceSpec& spec, bool is_gltf);

}  // namespace mobmind::formats
