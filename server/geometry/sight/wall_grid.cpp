#include "geometry/sight/wall_grid.h"

#include <bit>

#include "geometry/sight/ray_scene.h"

namespace mobmind {
namespace {

// In metres. A tree does better on longer segments.
constexpr float kLongestSegment = 64;
constexpr std::size_t kMaxCells = 1 << 20;
// A cell with more is left to the tree.
constexpr std::size_t kMaxWallsInCell = 64;
// Past these the grid is not built: they bound its memory and its time.
constexpr std::size_t kMaxWallEntries = 1 << 22;
constexpr std::size_t kMaxHeightMarks = 1 << 26;

}  // namespace

struct WallGrid::Segment {
  Segment(Vec3 start, Vec3 end, LayerMask layers)
      : from(start),
        along(end - start),
        gap(kRayEndGap / glm::length(along)),
        mask(static_cast<std::int32_t>(layers)) {}

  // Two walls that share an end get the same side for it, so nothing slips between them.
  bool hits(const Pack& walls) const {
    const Floats ax = walls.ax - from.x;
    const Floats az = walls.az - from.z;
    const Floats bx = walls.bx - from.x;
    const Floats bz = walls.bz - from.z;
    const Floats side_a = along.x * az - along.z * ax;
    const Floats side_b = along.x * bz - along.z * bx;
    // Not finite for a parallel wall, which then fails the comparisons.
    const Floats share = (ax * bz - az * bx) / (side_b - side_a);
    const Floats height = from.y + share * along.y;
    const Masks hit = (side_a * side_b <= 0) & (share > gap) & (share < 1 - gap) &
                      (height >= walls.low) & (height <= walls.high) & walls.layer & mask;
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(hit);
    return (halves[0] | halves[1]) != 0;
  }

  Vec3 from;
  Vec3 along;
  float gap;
  std::int32_t mask;
};

inline std::uint64_t WallGrid::Heights::slices(float from, float to) const {
  const float per_metre = 64 / (high - low);
  const auto slice = [&](float height) {
    return static_cast<int>(std::min(63.0F, std::max(0.0F, (height - low) * per_metre)));
  };
  return (~std::uint64_t{0} << slice(from)) & (~std::uint64_t{0} >> (63 - slice(to)));
}

WallGrid::WallGrid(const Mesh& mesh) {
  float largest = 0;
  for (const Vec3 vertex : mesh.vertices) {
    largest = std::max({largest, std::abs(vertex.x), std::abs(vertex.y), std::abs(vertex.z)});
  }
  margin_ = 0.002F + 8 * std::numeric_limits<float>::epsilon() * largest;
  // Off the round numbers where walls stand, so that few lie in two rows of cells.
  grid_ = PlanGrid::fitted(rect_of(mesh.vertices).grown(0.37F), 4, kMaxCells);
  const WallsAndRest found = find_walls(mesh);
  usable_ = mark_heights(mesh, found.rest) && pack_walls(found.walls);
  if (!usable_) heights_ = {};
}

bool WallGrid::mark_heights(const Mesh& mesh, std::span<const std::uint32_t> triangles) {
  heights_.resize(grid_.size());
  std::size_t marks = 0;
  const auto for_each_mark = [&](auto mark) {
    for (std::size_t i = 0; i < triangles.size() && marks <= kMaxHeightMarks; ++i) {
      const Triangle t = triangle_of(mesh, triangles[i]);
      const float low = std::min({t[0].y, t[1].y, t[2].y}) - margin_;
      const float high = std::max({t[0].y, t[1].y, t[2].y}) + margin_;
      mark(all_heights_, low, high);
      grid_.for_each_cell(t, margin_, [&](std::uint32_t cell) {
        mark(heights_[cell], low, high);
        ++marks;
      });
    }
  };
  for_each_mark([](Heights& heights, float low, float high) {
    heights.low = std::min(heights.low, low);
    heights.high = std::max(heights.high, high);
  });
  for_each_mark(
      [](Heights& heights, float low, float high) { heights.taken |= heights.slices(low, high); });
  return marks <= kMaxHeightMarks;
}

bool WallGrid::pack_walls(std::span<const Wall> walls) {
  Buckets<std::uint32_t>::Entries entries;
  for (std::uint32_t i = 0; i < walls.size(); ++i) {
    grid_.for_each_cell(std::array{lifted(walls[i].a), lifted(walls[i].b)}, margin_,
                        [&](std::uint32_t cell) { entries.emplace_back(cell, i); });
    if (entries.size() > kMaxWallEntries) return false;
  }
  const Buckets<std::uint32_t> in_cell(grid_.size(), entries);
  Buckets<Pack>::Entries packs;
  for (std::uint32_t cell = 0; cell < grid_.size(); ++cell) {
    if (in_cell[cell].size() > kMaxWallsInCell) {
      heights_[cell] = all_heights_ = {-kInfinity, kInfinity, ~std::uint64_t{0}};
      continue;
    }
    for (std::size_t i = 0; i < in_cell[cell].size(); ++i) {
      if (i % 4 == 0) packs.emplace_back(cell, Pack{});
      const Wall& wall = walls[in_cell[cell][i]];
      Pack& pack = packs.back().second;
      pack.ax[i % 4] = wall.a.x;
      pack.az[i % 4] = wall.a.y;
      pack.bx[i % 4] = wall.b.x;
      pack.bz[i % 4] = wall.b.y;
      pack.low[i % 4] = wall.low;
      pack.high[i % 4] = wall.high;
      pack.layer[i % 4] = static_cast<std::int32_t>(LayerMask{1} << wall.layer);
    }
  }
  packs_ = {grid_.size(), packs};
  return true;
}

bool WallGrid::others_near(Vec3 from, Vec3 to) const {
  const float low = std::min(from.y, to.y);
  const float high = std::max(from.y, to.y);
  if (!all_heights_.touch(low, high)) return false;
  const int first = grid_.column_of(std::min(from.x, to.x));
  const int last = grid_.column_of(std::max(from.x, to.x));
  for (int row = grid_.row_of(from.z), last_row = grid_.row_of(to.z); row <= last_row; ++row) {
    for (int column = first; column <= last; ++column) {
      if (heights_[grid_.cell(column, row)].touch(low, high)) return true;
    }
  }
  return false;
}

WallGrid::Answer WallGrid::test(Vec3 from, Vec3 to, LayerMask mask) const {
  if (!usable_ || !within(from, to, kLongestSegment)) return Answer::unknown;
  if (from.z > to.z) std::swap(from, to);
  if (others_near(from, to)) return Answer::unknown;

  // Row by row, since the packs of a row's cells lie together.
  const Segment segment(from, to, mask);
  const float x_per_z = segment.along.x / std::max(segment.along.z, 1e-9F);
  const int last_row = grid_.row_of(to.z);
  int column = grid_.column_of(from.x);
  for (int row = grid_.row_of(from.z); row <= last_row; ++row) {
    const float exit_z = std::min(to.z, grid_.corner(0, row + 1).y);
    const int next = grid_.column_of(
        row == last_row ? to.x : from.x + std::max(0.0F, exit_z - from.z) * x_per_z);
    const std::uint32_t start = grid_.cell(0, row);
    for (const Pack& pack :
         packs_.joined(start + std::min(column, next), start + std::max(column, next))) {
      if (segment.hits(pack)) return Answer::blocked;
    }
    column = next;
  }
  return Answer::clear;
}

}  // namespace mobmind
