#pragma once

// Districts say whether one place can be reached from another as the ground is now. Knowing that
// first spares a search the flooding of a whole island.
//
// Baked polygons come tile by tile, so a block of them with close numbers is close on the ground. A
// district is connected ground of one zone within a block, so a cut changes only a few.

#include "geometry/nav/surface.h"

namespace mobmind::nav {

// A copy shares its memory with the original, which must outlive it.
class Districts {
 public:
  // This and `update` also set Polygon::district.
  explicit Districts(Surface& surface);
  // It takes the baked polygons whose pieces or hops have changed, and returns its work.
  std::uint32_t update(Surface& surface, std::span<const std::uint32_t> changed);

  // This returns nothing if `to` can be reached, and otherwise the nearest ground to it that can.
  // It adds to `work`.
  std::optional<Ground> substitute_goal(const Surface& surface, const Ground& from,
                                        const Ground& to, ClosedDoors doors,
                                        std::uint32_t& work) const;

 private:
  struct Address {
    std::uint32_t block = 0;
    std::uint32_t district = 0;
    auto operator<=>(const Address&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  struct District {
    Rect rect;
    std::uint32_t zone = 0;
  };
  struct Block {
    std::vector<District> districts;
    // The polygons are listed by district.
    Buckets<std::uint32_t> polygons;
    // Each pair is a district and one of its edges that leads out of it.
    Buckets<std::uint32_t>::Entries borders;
  };
  // The layout is that of the baked polygons, and never changes.
  struct Layout {
    std::vector<std::uint32_t> block_of;
    // Each block has the polygons from its start to the next.
    std::vector<std::uint32_t> starts;
    // These are the blocks that an edge or a link joins each block to.
    Buckets<std::uint32_t> neighbours;
  };
  using Exits = Buckets<Address>;

  static Layout layout_of(const Surface& surface);
  Address address_of(const Surface& surface, std::uint32_t polygon) const;
  const District& at(Address address) const {
    return blocks_[address.block]->districts[address.district];
  }
  // These two return the number of polygons or borders that they have visited.
  std::uint32_t find_districts(Surface& surface, std::uint32_t block);
  std::uint32_t find_exits(const Surface& surface, std::uint32_t block);
  bool flood(const Surface& surface, Address from, Address to, ClosedDoors doors,
             std::vector<Address>& reached) const;
  Ground nearest_in(const Surface& surface, std::span<const Address> districts, const Ground& from,
                    Vec3 point, std::uint32_t& work) const;

  Pages<std::shared_ptr<const Block>> blocks_;
  Pages<std::shared_ptr<const Exits>> exits_;
  std::shared_ptr<const Layout> layout_;
};

template <class T>
void sort_unique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace mobmind::nav
