#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "geometry/level_spec.h"

namespace mobmind {

// Triangles in metres, Y up. One that faces up is counter-clockwise seen from above.
struct Mesh {
  std::vector<Vec3> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  // For each triangle, an index into LevelSource::layers.
  std::vector<std::uint8_t> layers;
};

MOBMIND_ENUM(MarkerKind, mob, spawner, route, door, lamp, thing, link)
using MarkerValue = std::variant<bool, double, std::string>;

// Something that a designer placed in the editor. The world file's loader gives it its meaning.
struct Marker {
  MarkerKind kind = MarkerKind::mob;
  // The archetype of a mob or spawner, the name of a route, the tag of a thing.
  std::string name;
  // For errors, such as `town.tmx:41: object 7`.
  std::string origin;
  Vec3 at{0};
  float yaw = 0;
  // The space that it covers: a door's leaf, a spawner's area.
  Box box;
  // A route's stops, or a link's two ends.
  std::vector<Vec3> points;
  // Custom properties or extras, such as id, count, route, open or radius.
  std::map<std::string, MarkerValue> properties;
};

// A level as read from its files, whatever their format.
struct LevelSource {
  // The file, for errors.
  std::string name;
  Mesh mesh;
  // The first is "default", followed by those of the SourceSpec and then any that the format adds.
  std::vector<Layer> layers;
  // Of `mesh`.
  Box bounds;
  // SourceSpec::bounds.
  std::optional<Box> clip;
  // Set for grids and tile maps: every wall lies on a multiple of this from `bounds.min`.
  float tile_size = 0;

  // At most one of these two is filled, from SourceSpec::navmesh. The bytes are not yet validated.
  std::vector<std::uint8_t> saved_navmesh;
  Mesh navmesh_triangles;
  std::string navmesh_name;

  std::vector<Marker> markers;
  std::vector<std::string> warnings;
};

// Whether the extension is that of a level format, rather than a world file.
bool is_level_file(const std::filesystem::path& file);

// Throws InputError.
LevelSource load_level_source(const SourceSpec& spec);

// Returns a whole file, or throws if it is missing or longer than `most_bytes`.
using FileReader =
    std::function<std::string(const std::filesystem::path& file, std::size_t most_bytes)>;
// The same, for files that are not on disk.
LevelSource load_level_source(const SourceSpec& spec, const FileReader& reader);

}  // namespace mobmind
