#pragma once

// This header is the way into the level formats: it reads any of them into one LevelSource.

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

// A mesh holds triangles in metres with Y up. One that faces up is counter-clockwise seen from
// above.
struct Mesh {
  std::vector<Vec3> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  // Each triangle has an index into LevelSource::layers.
  std::vector<std::uint8_t> layers;
};

MOBMIND_ENUM(MarkerKind, mob, spawner, route, door, lamp, thing, link)
using MarkerValue = std::variant<bool, double, std::string>;

// A marker is something that a designer placed in the editor. The world file's loader gives it its
// meaning.
struct Marker {
  MarkerKind kind = MarkerKind::mob;
  // This is the archetype of a mob or spawner, the name of a route, or the tag of a thing.
  std::string name;
  // Errors name this place, such as `town.tmx:41: object 7`.
  std::string origin;
  Vec3 at{0};
  float yaw = 0;
  // The box is the space that the marker covers, such as a door's leaf or a spawner's area.
  Box box;
  // The points are a route's stops, or a link's two ends.
  std::vector<Vec3> points;
  // These are custom properties or extras, such as id, count, route, open or radius.
  std::map<std::string, MarkerValue> properties;
};

// A LevelSource is a level as read from its files, whatever their format.
struct LevelSource {
  // Errors name this file.
  std::string name;
  Mesh mesh;
  // On a grid or a tile map, this is the ground of layers such as water. It blocks no sight, and
  // only those who move on its layer have it in their navmesh.
  Mesh special_ground;
  // The first is "default", followed by those of the SourceSpec and then any that the format adds.
  std::vector<Layer> layers;
  // The bounds are those of `mesh`.
  Box bounds;
  // The clip is SourceSpec::bounds.
  std::optional<Box> clip;
  // This is set for grids and tile maps, where every wall lies on a multiple of it from
  // `bounds.min`.
  float tile_size = 0;

  // At most one of these two is filled, from SourceSpec::navmesh. The bytes are not yet validated.
  std::vector<std::uint8_t> saved_navmesh;
  Mesh navmesh_triangles;
  std::string navmesh_name;
  std::uint32_t disabled_flags = 0;

  std::vector<Marker> markers;
  std::vector<std::string> warnings;
};

// This holds if the extension is that of a level format, rather than a world file.
bool is_level_file(const std::filesystem::path& file);

// Bad input throws InputError.
LevelSource load_level_source(const SourceSpec& spec);

// A reader returns a whole file, or throws if it is missing or longer than `most_bytes`.
using FileReader =
    std::function<std::string(const std::filesystem::path& file, std::size_t most_bytes)>;
// This does the same for files that are not on disk.
LevelSource load_level_source(const SourceSpec& spec, const FileReader& reader);

}  // namespace mobmind
