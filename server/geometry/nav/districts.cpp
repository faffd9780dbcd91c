#include "geometry/nav/districts.h"

#include <utility>

namespace mobmind::nav {
namespace {

// A block ends once it has this many polygons or square metres, which bounds the obstacles on it.
constexpr std::uint32_t kBlockPolygons = 32;
constexpr float kBlockArea = 500;

float gap_squared(const Rect& rect, Vec2 point) {
  return length_squared(glm::clamp(point, rect.min, rect.max) - point);
}

}  // namespace

Districts::Layout Districts::layout_of(const Surface& surface) {
  Layout layout;
  Outline outline;
  float area = kBlockArea;
  for (std::uint32_t p = 0; p < surface.baked_count(); ++p) {
    if (area >= kBlockArea || p - layout.starts.back() == kBlockPolygons) {
      layout.starts.push_back(p);
      area = 0;
    }
    outline.clear();
    for (std::uint32_t e = surface.polygons[p].first_edge; e < surface.polygons[p].end_edge; ++e)
      outline.push_back(lifted(surface.edges[e].from));
    area += signed_area(outline);
    layout.block_of.push_back(static_cast<std::uint32_t>(layout.starts.size() - 1));
  }
  Buckets<std::uint32_t>::Entries joined;
  for (std::uint32_t p = 0; p < surface.baked_count(); ++p) {
    const auto join = [&](std::uint32_t other) {
      if (other != kNone && layout.block_of[other] != layout.block_of[p])
        joined.emplace_back(layout.block_of[p], layout.block_of[other]);
    };
    const Polygon& polygon = surface.polygons[p];
    for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e)
      join(surface.edges[e].neighbour);
    for (const std::uint32_t hop : surface.bedrock->hops_from[p])
      join(surface.hops[hop].to.polygon);
  }
  sort_unique(joined);
  layout.neighbours = {layout.starts.size(), joined};
  layout.starts.push_back(surface.baked_count());
  return layout;
}

Districts::Districts(Surface& surface) : layout_(std::make_shared<Layout>(layout_of(surface))) {
  const std::size_t count = layout_->starts.size() - 1;
  blocks_.grow_to(count);
  exits_.grow_to(count);
  for (std::uint32_t block = 0; block < count; ++block) find_districts(surface, block);
  for (std::uint32_t block = 0; block < count; ++block) find_exits(surface, block);
}

std::uint32_t Districts::update(Surface& surface, std::span<const std::uint32_t> changed) {
  std::vector<std::uint32_t> blocks;
  for (const std::uint32_t polygon : changed) blocks.push_back(layout_->block_of[polygon]);
  sort_unique(blocks);
  std::uint32_t visited = 0;
  for (std::size_t i = 0, end = blocks.size(); i < end; ++i) {
    visited += find_districts(surface, blocks[i]);
    const std::span<const std::uint32_t> around = layout_->neighbours[blocks[i]];
    blocks.insert(blocks.end(), around.begin(), around.end());
  }
  sort_unique(blocks);
  for (const std::uint32_t block : blocks) visited += find_exits(surface, block);
  return visited / 8;
}

Districts::Address Districts::address_of(const Surface& surface, std::uint32_t polygon) const {
  return {layout_->block_of[surface.polygons[polygon].parent], surface.polygons[polygon].district};
}

std::uint32_t Districts::find_districts(Surface& surface, std::uint32_t index) {
  std::vector<std::uint32_t> members;
  for (std::uint32_t p = layout_->starts[index]; p < layout_->starts[index + 1]; ++p) {
    const Polygon baked = surface.polygons[p];
    for (std::uint32_t piece = baked.first_piece; piece < baked.end_piece; ++piece) {
      surface.polygons.edit(piece).district = static_cast<std::uint32_t>(members.size());
      members.push_back(piece);
    }
  }
  auto block = std::make_shared<Block>();
  UnionFind sets(members.size());
  for (const std::uint32_t piece : members) {
    const Polygon& polygon = surface.polygons[piece];
    for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e) {
      if (surface.edges[e].neighbour == kNone) continue;
      const Polygon& other = surface.polygons[surface.edges[e].neighbour];
      if (layout_->block_of[other.parent] == index &&
          (other.zone == polygon.zone ||
           surface.zones[other.zone] == surface.zones[polygon.zone])) {
        sets.join(polygon.district, other.district);
      } else {
        block->borders.emplace_back(polygon.district, e);
      }
    }
  }

  std::uint32_t count = 0;
  const std::vector<std::uint32_t> numbers = sets.number(count);
  for (auto& border : block->borders) border.first = numbers[border.first];
  block->districts.resize(count);
  Buckets<std::uint32_t>::Entries entries;
  entries.reserve(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    Polygon& polygon = surface.polygons.edit(members[i]);
    polygon.district = numbers[i];
    District& district = block->districts[numbers[i]];
    district.zone = polygon.zone;
    for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e)
      district.rect.add(surface.edges[e].from);
    entries.emplace_back(numbers[i], members[i]);
  }
  block->polygons = {count, entries};
  blocks_.edit(index) = std::move(block);
  return static_cast<std::uint32_t>(members.size());
}

std::uint32_t Districts::find_exits(const Surface& surface, std::uint32_t index) {
  const Block& block = *blocks_[index];
  Exits::Entries exits;
  for (const auto& [district, edge] : block.borders)
    exits.emplace_back(district, address_of(surface, surface.edges[edge].neighbour));
  for (const std::uint32_t number :
       surface.bedrock->hops_from.joined(layout_->starts[index], layout_->starts[index + 1] - 1)) {
    const Hop& hop = surface.hops[number];
    if (!hop.allowed || !hop.is_clear()) continue;
    exits.emplace_back(surface.polygons[hop.from.polygon].district,
                       address_of(surface, hop.to.polygon));
  }
  const auto visited = static_cast<std::uint32_t>(exits.size());
  sort_unique(exits);
  exits_.edit(index) = std::make_shared<Exits>(block.districts.size(), exits);
  return visited;
}

bool Districts::flood(const Surface& surface, Address from, Address to, ClosedDoors doors,
                      std::vector<Address>& reached) const {
  // A block gets its marks when the flood first comes to it.
  thread_local std::vector<std::uint32_t> first_mark;
  thread_local std::vector<std::uint8_t> marks;
  if (first_mark.size() < blocks_.size()) first_mark.resize(blocks_.size(), kNone);
  marks.clear();
  reached.clear();
  const auto reach = [&](Address address) {
    std::uint32_t& first = first_mark[address.block];
    if (first == kNone) {
      first = static_cast<std::uint32_t>(marks.size());
      marks.resize(first + blocks_[address.block]->districts.size());
    }
    if (std::exchange(marks[first + address.district], 1) == 0) reached.push_back(address);
    return address == to;
  };
  bool found = reach(from);
  for (std::size_t i = 0; i < reached.size() && !found; ++i) {
    const Address here = reached[i];
    for (const Address next : (*exits_[here.block])[here.district]) {
      if (doors.empty() || surface.may_enter(at(here).zone, at(next).zone, doors))
        found |= reach(next);
    }
  }
  for (const Address address : reached) first_mark[address.block] = kNone;
  return found;
}

Ground Districts::nearest_in(const Surface& surface, std::span<const Address> districts,
                             const Ground& from, Vec3 point, std::uint32_t& work) const {
  Ground best = from;
  float best_gap = length_squared(from.at - point);
  const auto try_district = [&](Address address) {
    const std::span<const std::uint32_t> polygons =
        blocks_[address.block]->polygons[address.district];
    work += static_cast<std::uint32_t>(polygons.size() / 4);
    for (const std::uint32_t polygon : polygons) {
      const Vec2 nearest = surface.nearest_point(polygon, flat(point));
      if (length_squared(nearest - flat(point)) >= best_gap) continue;
      const Ground ground = surface.ground_at(polygon, surface.nudged_inside(polygon, nearest));
      if (length_squared(ground.at - point) >= best_gap) continue;
      best = ground;
      best_gap = length_squared(ground.at - point);
    }
  };
  // The likeliest district comes first, so that few others need a look.
  const auto gap_to = [&](Address address) { return gap_squared(at(address).rect, flat(point)); };
  const Address likeliest = *std::ranges::min_element(districts, {}, gap_to);
  try_district(likeliest);
  for (const Address address : districts) {
    if (address != likeliest && gap_to(address) < best_gap) try_district(address);
  }
  return best;
}

std::optional<Ground> Districts::substitute_goal(const Surface& surface, const Ground& from,
                                                 const Ground& to, ClosedDoors doors,
                                                 std::uint32_t& work) const {
  thread_local std::vector<Address> reached;
  const bool found = flood(surface, address_of(surface, from.polygon),
                           address_of(surface, to.polygon), doors, reached);
  work += static_cast<std::uint32_t>(reached.size() / 8);
  if (found) return {};
  return nearest_in(surface, reached, from, to.at, work);
}

}  // namespace mobmind::nav
