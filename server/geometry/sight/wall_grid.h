#pragma once

#include "geometry/sight/upright_walls.h"

namespace mobmind {

// Answers short segments among upright walls from the ground plan, which is quicker than a tree of
// triangles. Of all other triangles it knows only the heights that they take up in each cell, and
// it gives no answer for a segment that comes near those.
class WallGrid {
 public:
  explicit WallGrid(const Mesh& mesh);

  enum class Answer : std::uint8_t { clear, blocked, unknown };
  Answer test(Vec3 from, Vec3 to, LayerMask mask) const;

 private:
  using Floats = float __attribute__((vector_size(16)));
  using Masks = std::int32_t __attribute__((vector_size(16)));

  // Four walls, side by side for vector code. An unused place has no layer.
  struct Pack {
    Floats ax, az, bx, bz, low, high;
    Masks layer;
  };

  // A range of heights in 64 slices, one bit each. The end slices reach on for ever.
  struct Heights {
    float low = kInfinity;
    float high = -kInfinity;
    std::uint64_t taken = 0;

    std::uint64_t slices(float from, float to) const;
    bool touch(float from, float to) const {
      return from <= high && to >= low && (taken & slices(from, to)) != 0;
    }
  };

  struct Segment;

  bool mark_heights(const Mesh& mesh, std::span<const std::uint32_t> triangles);
  bool pack_walls(std::span<const Wall> walls);
  bool others_near(Vec3 from, Vec3 to) const;

  bool usable_ = false;
  // How far beyond its own cells a shape is listed, against rounding.
  float margin_ = 0;
  PlanGrid grid_;
  Buckets<Pack> packs_;
  std::vector<Heights> heights_;
  // Of the whole level.
  Heights all_heights_;
};

}  // namespace mobmind
