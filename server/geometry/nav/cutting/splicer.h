#pragma once

// The Splicer puts shards into a world's surface in place of the baked polygons that they came
// from, and joins them to each other and to the ground around them. The neighbours of a shattered
// polygon are written anew too, since their edges now meet several.

#include <unordered_map>

#include "geometry/nav/cutting/shards.h"

namespace mobmind::nav {

class Splicer {
 public:
  Splicer(const Surface& baked, Surface& surface) : baked_(baked), surface_(surface) {}

  // Nothing makes the polygon whole again. This says whether that differs from what it had.
  bool set_shards(std::uint32_t polygon, std::optional<std::vector<Shard>> shards);
  // It takes the polygons whose shards have changed, and returns all that it has written anew. It
  // adds to `work`.
  std::vector<std::uint32_t> splice(std::vector<std::uint32_t> changed, std::uint32_t& work);

 private:
  // A stretch is one side of a shard, seen as a part of its line.
  struct Stretch {
    std::uint32_t line;
    std::uint32_t side;
    Vec2 from;
    Vec2 to;
    Vec2 normal;
  };
  // A joint is what a side shares with one across its line. Both sides give it the same number.
  struct Joint {
    std::uint32_t side;
    std::uint32_t number;
    Vec2 from;
    Vec2 to;
  };
  // A port is the edge that was written for a joint.
  struct Port {
    std::uint32_t line;
    std::uint32_t number;
    std::uint32_t edge;
    std::uint32_t polygon;
    auto operator<=>(const Port&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  struct Shattered {
    std::vector<Shard> shards;
    // They are sorted by line.
    std::vector<Stretch> stretches;
  };
  struct Written {
    std::uint32_t first_edge = 0;
    std::uint32_t edge_count = 0;
    std::vector<Port> ports;
  };
  // A pool hands out runs of numbers past the baked ones, and takes them back for reuse.
  class Pool {
   public:
    std::uint32_t take(std::uint32_t count, std::size_t end);
    void give_back(std::uint32_t first, std::uint32_t count);
    static std::uint32_t rounded(std::uint32_t count);

   private:
    std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> free_by_size_;
  };

  static Shattered with_stretches(std::vector<Shard> shards);
  static void find_joints(std::span<const Stretch> own, std::span<const Stretch> other,
                          std::vector<Joint>& joints);
  std::vector<Joint> joints_of(std::uint32_t polygon, const Shattered& own) const;
  bool needs_pieces(std::uint32_t polygon) const;
  void erase_pieces(std::uint32_t polygon);
  std::uint32_t write_pieces(std::uint32_t polygon, const Shattered& own);
  Port port_of(std::uint32_t polygon, std::uint32_t line, std::uint32_t number) const;
  void link(std::uint32_t polygon);

  const Surface& baked_;
  Surface& surface_;
  // Both are keyed by baked polygon, and only ever looked up.
  std::unordered_map<std::uint32_t, Shattered> shattered_;
  std::unordered_map<std::uint32_t, Written> written_;
  Pool polygon_pool_;
  Pool edge_pool_;
};

}  // namespace mobmind::nav
