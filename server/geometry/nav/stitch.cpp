#include <bit>
#include <utility>

#include "geometry/nav/surface.h"

namespace mobmind::nav {
namespace {

// Two edges are one if they lie within the gap and share at least the stretch, both in metres.
constexpr float kMaxGap = 0.005F;
constexpr float kMinShared = 0.001F;

struct Side {
  Vec2 from;
  Vec2 to;
  std::uint32_t piece;
};

// A joint is the stretch that a side shares with another. Joints 2n and 2n + 1 face each other.
struct Joint {
  Vec2 from;
  Vec2 to;
  std::uint32_t side;
  std::uint32_t edge = kNone;
};

std::uint64_t hash_of(Vec2 point) {
  // Adding zero turns -0 into 0.
  return mix_bits(std::uint64_t{std::bit_cast<std::uint32_t>(point.x + 0.0F)} << 32 |
                  std::bit_cast<std::uint32_t>(point.y + 0.0F));
}

class Stitcher {
 public:
  Stitcher(Surface& surface, const std::vector<Piece>& pieces, float max_step)
      : surface_(surface),
        pieces_(pieces),
        max_step_(max_step),
        comparisons_(pieces.size(), 4000),
        records_(pieces.size(), 200) {
    for (std::uint32_t p = 0; p < pieces.size(); ++p) {
      const Outline& outline = pieces[p].outline;
      for (std::size_t i = 0; i < outline.size(); ++i) {
        sides_.push_back({flat(outline[i]), flat(outline[(i + 1) % outline.size()]), p});
      }
    }
    whole_.resize(sides_.size());
  }

  void run() {
    join_equal_sides();
    join_overlapping_sides();
    write_polygons();
    for (std::size_t i = 0; i < joints_.size(); ++i) {
      const Joint& other = joints_[i ^ 1];
      if (joints_[i].edge == kNone || other.edge == kNone) continue;
      Edge& edge = surface_.edges.edit(joints_[i].edge);
      edge.neighbour = sides_[other.side].piece;
      edge.twin = other.edge;
    }
  }

 private:
  bool level_with(const Side& a, const Side& b, Vec2 from, Vec2 to) const {
    const auto step_at = [&](Vec2 point) {
      return std::abs(surface_.relief_height(pieces_[a.piece].relief, point) -
                      surface_.relief_height(pieces_[b.piece].relief, point));
    };
    if (a.piece == b.piece) return false;
    return step_at((from + to) / 2.0F) <= max_step_ ||
           std::max(step_at(from), step_at(to)) <= max_step_;
  }

  void join_equal_sides() {
    const std::size_t slots = std::bit_ceil(sides_.size() + 1);
    Buckets<std::uint32_t>::Entries entries;
    entries.reserve(sides_.size());
    for (std::uint32_t i = 0; i < sides_.size(); ++i) {
      entries.emplace_back((hash_of(sides_[i].from) + hash_of(sides_[i].to)) & (slots - 1), i);
    }
    const Buckets<std::uint32_t> alike(slots, entries);
    for (const auto& [slot, i] : entries) {
      const Side& a = sides_[i];
      comparisons_.spend(alike[slot].size());
      for (const std::uint32_t j : alike[slot]) {
        if (whole_[i]) break;
        const Side& b = sides_[j];
        if (whole_[j] || a.from != b.to || a.to != b.from || !level_with(a, b, a.from, a.to))
          continue;
        joints_.push_back({a.from, a.to, i});
        joints_.push_back({b.from, b.to, j});
        whole_[i] = whole_[j] = true;
      }
    }
  }

  // Along the borders of tiles and round doors, one side meets several.
  void join_overlapping_sides() {
    std::vector<std::uint32_t> open;
    Rect area;
    for (std::uint32_t i = 0; i < sides_.size(); ++i) {
      if (!whole_[i]) open.push_back(i);
      area.add(sides_[i].from);
    }
    const PlanGrid grid = PlanGrid::fitted(area.grown(0.11F), 0.5F, 2 * open.size() + 64);
    Buckets<std::uint32_t>::Entries entries;
    for (const std::uint32_t i : open) {
      grid.for_each_cell(std::array{lifted(sides_[i].from), lifted(sides_[i].to)}, kMaxGap,
                         [&](std::uint32_t cell) {
                           records_.spend();
                           entries.emplace_back(cell, i);
                         });
    }
    const Buckets<std::uint32_t> in_cell(grid.size(), entries);
    std::vector<std::uint32_t> last_tried_with(sides_.size(), kNone);
    for (const auto& [cell, i] : entries) {
      comparisons_.spend(in_cell[cell].size());
      for (const std::uint32_t j : in_cell[cell]) {
        if (j >= i) break;
        if (std::exchange(last_tried_with[j], i) == i) continue;
        const auto length = [&](std::uint32_t s) {
          return length_squared(sides_[s].to - sides_[s].from);
        };
        length(i) >= length(j) ? join_if_overlapping(i, j) : join_if_overlapping(j, i);
      }
    }
  }

  void join_if_overlapping(std::uint32_t longer, std::uint32_t shorter) {
    const Side& a = sides_[longer];
    const Side& b = sides_[shorter];
    if (glm::dot(a.to - a.from, b.to - b.from) >= 0) return;
    const float length = glm::distance(a.from, a.to);
    const Vec2 along = (a.to - a.from) / length;
    const float start = glm::dot(b.to - a.from, along);
    const float end = glm::dot(b.from - a.from, along);
    if (std::min(end, length) - std::max(start, 0.0F) < kMinShared) return;
    const float start_gap = cross(along, b.to - a.from);
    const float end_gap = cross(along, b.from - a.from);
    const auto gap_at = [&](float at) {
      return std::abs(start_gap + (end_gap - start_gap) * (at - start) / (end - start));
    };
    if (std::max(gap_at(std::max(start, 0.0F)), gap_at(std::min(end, length))) > kMaxGap) return;
    const Vec2 from = start > 0 ? b.to : a.from;
    const Vec2 to = end < length ? b.from : a.to;
    if (!level_with(a, b, from, to)) return;
    records_.spend(8);
    joints_.push_back({from, to, longer});
    joints_.push_back({to, from, shorter});
  }

  void write_polygons() {
    Buckets<std::uint32_t>::Entries entries;
    for (std::uint32_t i = 0; i < joints_.size(); ++i) entries.emplace_back(joints_[i].side, i);
    const Buckets<std::uint32_t> joints_of(sides_.size(), entries);
    std::uint32_t side = 0;
    for (const Piece& piece : pieces_) {
      const std::uint32_t first = edge_count();
      for (std::size_t i = 0; i < piece.outline.size(); ++i, ++side) {
        write_side(sides_[side], joints_of[side]);
      }
      const std::uint32_t index = surface_.baked_count();
      surface_.polygons.push_back(
          {first, edge_count(), piece.zone, piece.cost, index, index, index + 1});
      surface_.bedrock->reliefs.push_back(piece.relief);
    }
  }

  // Each joint becomes an edge, and each stretch between joints a wall.
  void write_side(const Side& side, std::span<const std::uint32_t> joints) {
    const float length = glm::distance(side.from, side.to);
    const Vec2 along = (side.to - side.from) / std::max(length, 1e-9F);
    const Vec2 normal{-along.y, along.x};
    const auto position = [&](Vec2 point) { return glm::dot(point - side.from, along); };
    in_order_.clear();
    for (const std::uint32_t j : joints) in_order_.emplace_back(position(joints_[j].from), j);
    std::sort(in_order_.begin(), in_order_.end());

    const std::uint32_t first = edge_count();
    Vec2 reached = side.from;
    for (const auto& [start, j] : in_order_) {
      // Only a faulty mesh has two neighbours on one stretch.
      if (edge_count() > first && position(joints_[j].to) < position(reached) + kMinShared)
        continue;
      if (start > position(reached) + kMaxGap) {
        surface_.edges.push_back({std::exchange(reached, joints_[j].from), normal});
      }
      joints_[j].edge = edge_count();
      surface_.edges.push_back({std::exchange(reached, joints_[j].to), normal});
    }
    if (edge_count() == first || position(reached) < length - kMaxGap) {
      surface_.edges.push_back({reached, normal});
    }
  }

  std::uint32_t edge_count() const { return static_cast<std::uint32_t>(surface_.edges.size()); }

  Surface& surface_;
  const std::vector<Piece>& pieces_;
  float max_step_;
  Effort comparisons_;
  Effort records_;
  std::vector<Side> sides_;
  // These sides are joined from end to end.
  std::vector<bool> whole_;
  std::vector<Joint> joints_;
  std::vector<std::pair<float, std::uint32_t>> in_order_;
};

}  // namespace

void stitch(Surface& surface, const std::vector<Piece>& pieces, float max_step) {
  Stitcher(surface, pieces, max_step).run();
}

}  // namespace mobmind::nav
