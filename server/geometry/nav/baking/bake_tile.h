#pragma once

// This header bakes one square tile of a level.

#include <string>

#include "geometry/nav/patches.h"

namespace mobmind::nav {

struct BakeTriangle {
  Triangle corners;
  bool walkable = false;
  // This is Patch::layer.
  std::uint8_t layer = 0;
};

// The plan holds what all the tiles of a bake share. Positions are relative to Patches::origin.
struct BakePlan {
  std::string file;
  // This is set for a flat grid or tile map, whose walls lie between voxels.
  bool on_grid = false;
  float cell_size = 0;
  // These two are counted in voxels.
  int tile_width = 0;
  int erosion = 0;
  float agent_height = 0;
  float max_climb = 0;
  // Voxel (0, 0) starts at the least corner.
  Box bounds;
  std::optional<Box> clip;

  int border() const { return erosion + 3; }
  Vec2 voxel_corner(int x, int z) const { return flat(bounds.min) + Vec2(x, z) * cell_size; }
};

struct Tile {
  // The tile starts at this voxel.
  int x = 0;
  int z = 0;
  // These triangles touch the tile or its border.
  std::vector<BakeTriangle> triangles;
};

// This returns the height of a tile that is all one level floor, and so needs no voxels.
std::optional<float> open_floor_height(const BakePlan& plan, const Tile& tile);

Patches bake_tile(const BakePlan& plan, const Tile& tile);

}  // namespace mobmind::nav
