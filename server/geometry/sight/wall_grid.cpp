#include "geometry/sight/wall_grid.h"

#include <bit>

#include "core/memory.h"
#include "geometry/sight/ray_scene.h"

namespace mobmind {
namespace {

// A tree does better on longer segments, and in a window with more walls.
constexpr int kMaxPieces = 2;
constexpr std::size_t kMaxWallsInWindow = 256;
// Slots grow wider to keep to this.
constexpr std::size_t kMaxWindows = 1 << 15;
// Past these the grid is not built: they bound its memory and its time.
constexpr std::size_t kMaxGroups = 1 << 16;
constexpr std::size_t kMaxWallEntries = 1 << 21;
constexpr std::size_t kMaxHeightMarks = 1 << 27;

using Floats = float __attribute__((vector_size(16)));
using Flags = std::int32_t __attribute__((vector_size(16)));

// This tests the first four walls of a set and takes them out. Fewer are tested more than once,
// which saves a branch that nobody could predict. Two walls that share an end get the same side for
// it, so nothing slips between them.
[[gnu::always_inline]] inline bool hits_next_four(const Wall* walls, std::uint64_t& set,
                                                  const Vec3& from, const Vec3& along,
                                                  LayerMask mask) {
  const std::uint64_t last = std::uint64_t{1} << (std::bit_width(set) - 1);
  const auto take = [&] {
    const Wall* wall = walls + std::countr_zero(set | last);
    set &= set - 1;
    return wall;
  };
  const std::array<const Wall*, 4> four{take(), take(), take(), take()};
  const auto lanes = [&](auto field) {
    return Floats{field(*four[0]), field(*four[1]), field(*four[2]), field(*four[3])};
  };
  const Floats a_x = lanes([](const Wall& wall) { return wall.a.x; }) - from.x;
  const Floats a_z = lanes([](const Wall& wall) { return wall.a.y; }) - from.z;
  const Floats b_x = lanes([](const Wall& wall) { return wall.b.x; }) - from.x;
  const Floats b_z = lanes([](const Wall& wall) { return wall.b.y; }) - from.z;
  const Floats side_a = along.x * a_z - along.z * a_x;
  const Floats side_b = along.x * b_z - along.z * b_x;
  // The share is not finite for a parallel wall, which then fails the comparisons.
  const Floats share = (a_x * b_z - a_z * b_x) / (side_b - side_a);
  const Floats height = from.y + share * along.y;
  const Floats inside = share * (1 - share);
  const auto blocks = [&](int lane) {
    return -static_cast<std::int32_t>(mask >> four[lane]->layer & 1);
  };
  const Flags hit = (side_a * side_b <= 0) & (inside > 0) &
                    (height >= lanes([](const Wall& wall) { return wall.low; })) &
                    (height <= lanes([](const Wall& wall) { return wall.high; })) &
                    (inside * inside * length_squared(along) > squared(kRayEndGap)) &
                    Flags{blocks(0), blocks(1), blocks(2), blocks(3)};
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(hit);
  return (halves[0] | halves[1]) != 0;
}

}  // namespace

inline std::uint64_t WallGrid::Heights::slices(float from, float to) const {
  const auto slice = [&](float height) {
    return static_cast<unsigned>(static_cast<int>((height - low) * slices_per_metre));
  };
  constexpr std::uint64_t kAll = ~std::uint64_t{0};
  return (kAll << slice(std::max(from, low))) & (kAll >> (63 - slice(std::min(to, high))));
}

WallGrid::WallGrid(const Mesh& mesh) {
  float largest = 0;
  for (const Vec3 vertex : mesh.vertices) {
    largest = std::max({largest, std::abs(vertex.x), std::abs(vertex.y), std::abs(vertex.z)});
  }
  margin_ = 0.002F + 8 * std::numeric_limits<float>::epsilon() * largest;
  // The grid starts off the round numbers where walls stand, so that few lie in two slots.
  const Rect area = rect_of(mesh.vertices).grown(0.37F);
  starts_ = PlanGrid::fitted(area, kStride, kMaxWindows);
  slots_ = PlanGrid(area, starts_.cell_size() / kStride);
  squares_ = PlanGrid(area, slots_.cell_size() * kSquareSlots);
  windows_.resize(starts_.size());
  others_.resize(starts_.size());
  const WallsAndRest found = find_walls(mesh);
  if (mark_heights(mesh, found.rest) && group_walls(found.walls)) {
    reach_ = starts_.cell_size() - 2 * margin_;
  } else {
    windows_ = std::vector<Window>();
    others_ = decltype(others_)();
    groups_ = std::vector<Group>();
    walls_ = std::vector<Wall>();
  }
}

// This calls visit(window, square) for each of the up to four windows that a square is in.
template <class Visit>
void WallGrid::for_each_square(std::span<const Vec3> shape, Visit visit) const {
  constexpr int kAcross = kStride / kSquareSlots;
  squares_.for_each_cell(shape, margin_, [&](std::uint32_t cell) {
    const int x = static_cast<int>(cell) % squares_.columns();
    const int z = static_cast<int>(cell) / squares_.columns();
    for (int row = std::max(0, z / kAcross - 1); row <= z / kAcross; ++row) {
      for (int column = std::max(0, x / kAcross - 1); column <= x / kAcross; ++column) {
        visit(starts_.cell(column, row),
              Squares{1} << (8 * (z - row * kAcross) + x - column * kAcross));
      }
    }
  });
}

bool WallGrid::mark_heights(const Mesh& mesh, std::span<const std::uint32_t> triangles) {
  std::size_t marks = 0;
  const auto for_each_mark = [&](auto mark) {
    for (std::size_t i = 0; i < triangles.size() && marks <= kMaxHeightMarks; ++i) {
      const Triangle t = triangle_of(mesh, triangles[i]);
      const float low = std::min({t[0].y, t[1].y, t[2].y}) - margin_;
      const float high = std::max({t[0].y, t[1].y, t[2].y}) + margin_;
      for_each_square(t, [&](std::uint32_t window, Squares square) {
        mark(window, square, low, high);
        ++marks;
      });
    }
  };
  for_each_mark([&](std::uint32_t window, Squares, float low, float high) {
    Heights& heights = windows_[window].others;
    heights.low = std::min(heights.low, low);
    heights.high = std::max(heights.high, high);
  });
  for (Window& window : windows_) {
    // The range is never finer than this, so that a lone floor is one slice and not all of them.
    constexpr float kLeastRange = 4;
    window.others.slices_per_metre =
        63.9F / std::max(kLeastRange, window.others.high - window.others.low);
  }
  for_each_mark([&](std::uint32_t window, Squares square, float low, float high) {
    Heights& heights = windows_[window].others;
    std::uint64_t slices = heights.slices(low, high);
    heights.taken |= slices;
    for (; slices != 0; slices &= slices - 1) others_[window][std::countr_zero(slices)] |= square;
  });
  return marks <= kMaxHeightMarks;
}

bool WallGrid::group_walls(std::span<const Wall> walls) {
  Buckets<std::uint32_t>::Entries entries;
  std::vector<std::size_t> last_listed(windows_.size(), walls.size());
  for (std::uint32_t i = 0; i < walls.size(); ++i) {
    for_each_square(std::array{lifted(walls[i].a), lifted(walls[i].b)},
                    [&](std::uint32_t window, Squares) {
                      if (last_listed[window] != i) entries.emplace_back(window, i);
                      last_listed[window] = i;
                    });
    if (entries.size() > kMaxWallEntries) return false;
  }
  const Buckets<std::uint32_t> in_window(windows_.size(), entries);
  walls_.reserve(entries.size());
  for (std::uint32_t w = 0; w < windows_.size(); ++w) {
    if (in_window[w].size() > kMaxWallsInWindow) {
      windows_[w].others = {-1e30F, 1e30F, 0, 1};
      others_[w][0] = ~Squares{0};
      continue;
    }
    windows_[w].first_group = static_cast<std::uint32_t>(groups_.size());
    for (std::size_t i = 0; i < in_window[w].size(); ++i)
      add_wall(walls[in_window[w][i]], w, i % 64 == 0);
    windows_[w].end_group = static_cast<std::uint32_t>(groups_.size());
    if (groups_.size() > kMaxGroups) return false;
  }
  return true;
}

void WallGrid::add_wall(const Wall& wall, std::uint32_t window, bool new_group) {
  if (new_group) groups_.push_back({.first_wall = static_cast<std::uint32_t>(walls_.size())});
  Group& group = groups_.back();
  const std::uint64_t bit = std::uint64_t{1} << (walls_.size() - group.first_wall);
  walls_.push_back(wall);

  const glm::ivec2 start =
      glm::ivec2(window % starts_.columns(), window / starts_.columns()) * int{kStride};
  const auto slot_of = [&](Vec2 at) {
    return glm::ivec2(slots_.column_of(at.x), slots_.row_of(at.y)) - start;
  };
  const glm::ivec2 first = slot_of(glm::min(wall.a, wall.b) - margin_);
  const glm::ivec2 last = slot_of(glm::max(wall.a, wall.b) + margin_);
  for (int axis = 0; axis < 2; ++axis) {
    for (int slot = std::min<int>(last[axis], kStride - 1); slot >= 0; --slot)
      group.ending_from[axis][slot] |= bit;
    for (int slot = std::max(first[axis], 0); slot < int{kWindowSlots}; ++slot)
      group.starting_by[axis][slot] |= bit;
  }
}

inline bool WallGrid::others_near(std::uint32_t window, std::uint64_t slices, glm::uvec2 first,
                                  glm::uvec2 last) const {
  constexpr Squares kAll = ~Squares{0};
  constexpr Squares kEveryRow = 0x0101010101010101;
  first /= kSquareSlots;
  last /= kSquareSlots;
  const Squares columns = ((2U << last.x) - (1U << first.x)) * kEveryRow;
  const Squares crossed = columns & (kAll << 8 * first.y) & (kAll >> 8 * (7 - last.y));
  for (; slices != 0; slices &= slices - 1) {
    if ((others_[window][std::countr_zero(slices)] & crossed) != 0) return true;
  }
  return false;
}

[[gnu::always_inline]] inline WallGrid::Answer WallGrid::test_within(Vec2 least, Vec2 most,
                                                                     const Vec3& from,
                                                                     const Vec3& to,
                                                                     LayerMask mask) const {
  const unsigned x = slots_.column_of(least.x);
  const unsigned z = slots_.row_of(least.y);
  const unsigned last_x = slots_.column_of(most.x) - x / kStride * kStride;
  const unsigned last_z = slots_.row_of(most.y) - z / kStride * kStride;
  if ((last_x | last_z) >= kWindowSlots) return Answer::unknown;
  const std::uint32_t index = z / kStride * starts_.columns() + x / kStride;
  const Window& window = windows_[index];

  const float low = std::min(from.y, to.y);
  const float high = std::max(from.y, to.y);
  const Heights& others = window.others;
  const bool in_range = low <= others.high && high >= others.low;
  const std::uint64_t slices = in_range ? others.taken & others.slices(low, high) : 0;
  if (slices != 0 && others_near(index, slices, {x % kStride, z % kStride}, {last_x, last_z})) {
    return Answer::unknown;
  }

  const Vec3 along = to - from;
  for (std::uint32_t g = window.first_group; g < window.end_group; ++g) {
    const Group& group = groups_[g];
    std::uint64_t near = group.ending_from[0][x % kStride] & group.starting_by[0][last_x] &
                         group.ending_from[1][z % kStride] & group.starting_by[1][last_z];
    while (near != 0) {
      if (hits_next_four(&walls_[group.first_wall], near, from, along, mask))
        return Answer::blocked;
    }
  }
  return Answer::clear;
}

WallGrid::Answer WallGrid::test_in_pieces(const Vec3& from, const Vec3& to, LayerMask mask) const {
  const Vec2 step = flat(to - from) / float{kMaxPieces};
  if (!(std::abs(step.x) <= reach_ && std::abs(step.y) <= reach_ && std::isfinite(to.y - from.y))) {
    return Answer::unknown;
  }
  for (int piece = 0; piece < kMaxPieces; ++piece) {
    const Vec2 a = flat(from) + step * static_cast<float>(piece);
    const Answer answer = test_within(glm::min(a, a + step), glm::max(a, a + step), from, to, mask);
    if (answer != Answer::clear) return answer;
  }
  return Answer::clear;
}

void WallGrid::prefetch_for(Vec3 from, Vec3 to) const {
  if (windows_.empty()) return;
  const unsigned x = slots_.column_of(std::min(from.x, to.x));
  const unsigned z = slots_.row_of(std::min(from.z, to.z));
  const Window& window = windows_[z / kStride * starts_.columns() + x / kStride];
  if (window.first_group == window.end_group) return;
  const Group& group = groups_[window.first_group];
  prefetch(&group.ending_from[0][x % kStride]);
  prefetch(&group.ending_from[1][z % kStride]);
  prefetch(&group.starting_by[0][(slots_.column_of(std::max(from.x, to.x)) - x + x % kStride) %
                                 kWindowSlots]);
  prefetch(&group.starting_by[1][(slots_.row_of(std::max(from.z, to.z)) - z + z % kStride) %
                                 kWindowSlots]);
  prefetch(&group.first_wall);
}

WallGrid::Answer WallGrid::test(const Vec3& from, const Vec3& to, LayerMask mask) const {
  // glm::abs would branch on each sign.
  const Vec3 size{std::abs(to.x - from.x), std::abs(to.y - from.y), std::abs(to.z - from.z)};
  if (!(size.x <= reach_ && size.z <= reach_ && size.y <= reach_))
    return test_in_pieces(from, to, mask);
  return test_within(glm::min(flat(from), flat(to)), glm::max(flat(from), flat(to)), from, to,
                     mask);
}

}  // namespace mobmind
