#pragma once

// A WallGrid answers short segments among upright walls from the ground plan, which is quicker than
// a tree of triangles. Of all other triangles it knows only the space that they take up, roughly,
// and it gives no answer for a segment near that.

#include "geometry/sight/upright_walls.h"

namespace mobmind {

// The plan is ruled into slots a metre wide. A window starts at every 16th slot and is 32 wide, so
// one window holds all of a short segment. There, four table look-ups give the walls whose bounds
// overlap the segment's, as bits. Mispredicted branches are the cost of a ray, and this has few.
class WallGrid {
 public:
  explicit WallGrid(const Mesh& mesh);

  enum class Answer : std::uint8_t { clear, blocked, unknown };
  Answer test(const Vec3& from, const Vec3& to, LayerMask mask) const;
  void prefetch_for(Vec3 from, Vec3 to) const;

 private:
  static constexpr unsigned kStride = 16;
  static constexpr unsigned kWindowSlots = 2 * kStride;

  // A window has eight by eight squares, with one bit each.
  static constexpr unsigned kSquareSlots = kWindowSlots / 8;
  using Squares = std::uint64_t;

  // A range of heights is cut into 64 slices, with one bit each.
  struct Heights {
    float low = kInfinity;
    float high = -kInfinity;
    float slices_per_metre = 0;
    std::uint64_t taken = 0;

    std::uint64_t slices(float from, float to) const;
  };

  struct Window {
    Heights others;
    std::uint32_t first_group = 0;
    std::uint32_t end_group = 0;
  };

  // A group holds up to 64 walls of a window. The tables are by axis and then by slot.
  struct Group {
    std::array<std::array<std::uint64_t, kStride>, 2> ending_from{};
    std::array<std::array<std::uint64_t, kWindowSlots>, 2> starting_by{};
    std::uint32_t first_wall = 0;
  };

  template <class Visit>
  void for_each_square(std::span<const Vec3> shape, Visit visit) const;
  bool mark_heights(const Mesh& mesh, std::span<const std::uint32_t> triangles);
  bool group_walls(std::span<const Wall> walls);
  void add_wall(const Wall& wall, std::uint32_t window, bool new_group);

  bool others_near(std::uint32_t window, std::uint64_t slices, glm::uvec2 first,
                   glm::uvec2 last) const;
  Answer test_in_pieces(const Vec3& from, const Vec3& to, LayerMask mask) const;
  Answer test_within(Vec2 least, Vec2 most, const Vec3& from, const Vec3& to, LayerMask mask) const;

  // A shape is listed this far beyond itself, against rounding.
  float margin_ = 0;
  // A piece of a segment that is no longer than this always fits a window. It is negative if there
  // is no grid.
  float reach_ = -1;
  PlanGrid slots_;
  PlanGrid squares_;
  // A window starts in each of these cells and covers the next ones too.
  PlanGrid starts_;
  std::vector<Window> windows_;
  // These mark where other triangles are, by window and slice.
  std::vector<std::array<Squares, 64>> others_;
  std::vector<Group> groups_;
  std::vector<Wall> walls_;
};

}  // namespace mobmind
