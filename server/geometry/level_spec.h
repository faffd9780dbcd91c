#pragma once

// What a world file says about its level, before any file is read.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/math.h"
#include "core/reflect.h"

namespace mobmind {

// One bit a layer, in the order of LevelSource::layers.
using LayerMask = std::uint32_t;
inline constexpr std::size_t kMaxLayers = 32;

// A kind of surface. Glass stops walking but not sight; smoke does the reverse.
struct Layer {
  std::string name;
  // Object, node or material names that belong to it: any case, with * as a wildcard.
  std::vector<std::string> match;
  bool blocks_walking = true;
  // Whether it is in the obstruction mask of a mob that names no layers.
  bool blocks_sight = true;
  // False where nobody may stand on it, however flat it is.
  bool walkable = true;
};

MOBMIND_ENUM(UpAxis, y, z)
// The tool that exported a mesh, which implies its axes and units.
MOBMIND_ENUM(ExportPreset, none, unity, unreal, godot, blender)
MOBMIND_ENUM(Traversal, walk, jump, ladder)

struct SourceSpec {
  // Either a file, or a grid written in place.
  std::filesystem::path file;
  std::string rows;
  // Where `rows` stands, for errors: the world file, and the line of the first row.
  std::string rows_file;
  std::size_t rows_line = 0;

  // A saved Detour mesh, or walkable triangles, to use instead of baking from `file`.
  std::filesystem::path navmesh;

  ExportPreset preset = ExportPreset::none;
  // Multiplies the preset's unit.
  float scale = 1;
  std::optional<UpAxis> up;
  // Nothing outside is walkable. In metres, after scaling.
  std::optional<Box> bounds;
  std::vector<Layer> layers;
  // Tiled only: the layers or tile properties that mark collision. Empty finds them by name.
  std::vector<std::string> collision;
};

// A way between two points that the ground does not join.
struct Link {
  Vec3 from{0};
  Vec3 to{0};
  Traversal by = Traversal::jump;
  bool both_ways = true;
};

inline constexpr std::size_t kMaxAgentSizes = 8;
inline constexpr std::size_t kMaxDoors = 4096;
inline constexpr std::size_t kMaxLinks = 4096;

struct NavSpec {
  // One navmesh each. The first is the level's `agent_radius`.
  std::vector<float> agent_radii{0.25F};
  float agent_height = 1.8F;
  float max_climb = 0.5F;
  float max_slope = 50;
  // 0 chooses one from the radius.
  float cell_size = 0;
  // Ground under a door gets polygons of its own, so that each world can close them.
  std::vector<Box> doors;
  std::vector<Link> links;
};

}  // namespace mobmind
