#pragma once

// These types hold what a world file says about its level, before any file is read.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/math.h"
#include "core/reflect.h"

namespace mobmind {

// A mask has one bit for each layer, in the order of LevelSource::layers.
using LayerMask = std::uint32_t;
inline constexpr std::size_t kMaxLayers = 32;

// A layer is a kind of surface. Glass stops walking but not sight; smoke does the reverse.
struct Layer {
  std::string name;
  // These patterns claim object, node or material names, in any case, with * as a wildcard.
  std::vector<std::string> match;
  bool blocks_walking = true;
  // This puts the layer in the obstruction mask of a mob that names no layers.
  bool blocks_sight = true;
  // This is false where nobody may stand on the layer, however flat it is.
  bool walkable = true;
  // A metre of its ground counts as this many in the choice of a path.
  float cost = 1;
  // The polygons of a saved Detour mesh that have this area id belong to it.
  std::optional<std::uint32_t> area;
  // This is set for the water of a grid, unless the world file names that layer.
  bool is_implied = false;
};

// Mobility says which ground a mob can cross.
struct Mobility {
  // It crosses these layers, whether or not they are walkable.
  LayerMask moves_on = 0;
  // It also crosses the layers that are.
  bool walks = true;
  bool operator==(const Mobility&) const = default;
};

MOBMIND_ENUM(UpAxis, y, z)
// A preset names the tool that exported a mesh, which implies its axes and units.
MOBMIND_ENUM(ExportPreset, none, unity, unreal, godot, blender)
MOBMIND_ENUM(Traversal, walk, jump, ladder)

struct SourceSpec {
  // The level is either a file, or a grid written in place.
  std::filesystem::path file;
  std::string rows;
  // Errors in `rows` name this world file, and count from the line of the first row.
  std::string rows_file;
  std::size_t rows_line = 0;

  // This saved Detour mesh, or these walkable triangles, are used instead of a bake.
  std::filesystem::path navmesh;
  // A saved polygon with any of these flags is left out. The default is the Recast demo's flag.
  std::uint32_t disabled_flags = 0x10;

  ExportPreset preset = ExportPreset::none;
  // The scale multiplies the preset's unit.
  float scale = 1;
  std::optional<UpAxis> up;
  // Nothing outside the bounds is walkable. They are in metres, after scaling.
  std::optional<Box> bounds;
  std::vector<Layer> layers;
  // These layers or tile properties mark collision in Tiled. An empty list finds them by name.
  std::vector<std::string> collision;
};

// A link is a way between two points that the ground does not join.
struct Link {
  Vec3 from{0};
  Vec3 to{0};
  Traversal by = Traversal::jump;
  bool both_ways = true;
};

// The bake links ledges to the ground below and beyond them, within these limits in metres.
struct AutoLinks {
  float drop = 0;
  float gap = 0;

  bool any() const { return drop > 0 || gap > 0; }
};

inline constexpr std::size_t kMaxAgentSizes = 8;
inline constexpr std::size_t kMaxSpecialAgents = 8;
inline constexpr std::size_t kMaxDoors = 4096;
inline constexpr std::size_t kMaxLinks = 4096;

// A swimmer or a flier needs a navmesh of its own.
struct SpecialAgent {
  float radius = 0;
  Mobility mobility;
  bool operator==(const SpecialAgent&) const = default;
};

struct NavSpec {
  // Each radius gets a navmesh. The first is the level's `agent_radius`.
  std::vector<float> agent_radii{0.25F};
  float agent_height = 1.8F;
  float max_climb = 0.5F;
  float max_slope = 50;
  // A size of 0 chooses one from the radius.
  float cell_size = 0;
  // Ground under a door gets polygons of its own, so that each world can close them.
  std::vector<Box> doors;
  std::vector<Link> links;
  AutoLinks auto_links;
  std::vector<SpecialAgent> special_agents;
};

}  // namespace mobmind
