#include "geometry/nav/cutting/splicer.h"

#include <bit>
#include <utility>

#include "geometry/nav/districts.h"

namespace mobmind::nav {
namespace {

// Two sides that share fewer metres than this are not joined, and a shorter gap gets no wall.
constexpr float kShortestJoint = 0.001F;

Vec2 along_of(Vec2 normal) { return {normal.y, -normal.x}; }

}  // namespace

// Runs come in few sizes, so that those given back soon find a taker. None is empty, so a polygon
// that is covered whole still has a first piece that is not itself.
std::uint32_t Splicer::Pool::rounded(std::uint32_t count) { return std::bit_ceil(count); }

std::uint32_t Splicer::Pool::take(std::uint32_t count, std::size_t end) {
  std::vector<std::uint32_t>& free = free_by_size_[rounded(count)];
  if (free.empty()) return static_cast<std::uint32_t>(end);
  const std::uint32_t first = free.back();
  free.pop_back();
  return first;
}

void Splicer::Pool::give_back(std::uint32_t first, std::uint32_t count) {
  free_by_size_[rounded(count)].push_back(first);
}

Splicer::Shattered Splicer::with_stretches(std::vector<Shard> shards) {
  std::vector<Stretch> stretches;
  for (const Shard& shard : shards) {
    for (std::size_t i = 0; i < shard.sides.size(); ++i) {
      const Shard::Side& side = shard.sides[i];
      stretches.push_back({side.line, static_cast<std::uint32_t>(stretches.size()), side.from,
                           shard.sides[(i + 1) % shard.sides.size()].from, side.normal});
    }
  }
  // Within a line they follow each other in its direction.
  std::ranges::sort(stretches, [](const Stretch& a, const Stretch& b) {
    if (a.line != b.line) return a.line < b.line;
    const auto place = [](const Stretch& each) {
      return std::pair(
          glm::dot(glm::dvec2(each.from) + glm::dvec2(each.to), glm::dvec2(along_of(each.normal))),
          each.side);
    };
    return place(a) < place(b);
  });
  return {std::move(shards), std::move(stretches)};
}

bool Splicer::set_shards(std::uint32_t polygon, std::optional<std::vector<Shard>> shards) {
  if (!shards) return shattered_.erase(polygon) > 0;
  const auto [entry, is_new] = shattered_.try_emplace(polygon);
  if (!is_new && entry->second.shards == *shards) return false;
  entry->second = with_stretches(std::move(*shards));
  return true;
}

// Both sides measure along the line with the lower number, so that they find the very same joints.
void Splicer::find_joints(std::span<const Stretch> own, std::span<const Stretch> other,
                          std::vector<Joint>& joints) {
  if (own.empty() || other.empty()) return;
  const bool leads = own[0].line < other[0].line;
  const std::span<const Stretch> forth = leads ? own : other;
  const std::span<const Stretch> back = leads ? other : own;
  const auto place = [&](Vec2 at) {
    return glm::dot(at - forth[0].from, along_of(forth[0].normal));
  };
  std::uint32_t number = 0;
  auto b = back.rbegin();
  for (auto a = forth.begin(); a != forth.end() && b != back.rend();) {
    const Vec2 start = place(a->from) >= place(b->to) ? a->from : b->to;
    const bool a_ends_first = place(a->to) <= place(b->from);
    const Vec2 end = a_ends_first ? a->to : b->from;
    if (place(end) - place(start) >= kShortestJoint) {
      joints.push_back(leads ? Joint{a->side, number, start, end}
                             : Joint{b->side, number, end, start});
      ++number;
    }
    a_ends_first ? void(++a) : void(++b);
  }
}

// The joints come out by side, and along each side in its direction.
std::vector<Splicer::Joint> Splicer::joints_of(std::uint32_t polygon, const Shattered& own) const {
  const auto on_line = [](const Shattered& each, std::uint32_t line) {
    return std::span<const Stretch>(
        std::ranges::lower_bound(each.stretches, line, {}, &Stretch::line),
        std::ranges::upper_bound(each.stretches, line, {}, &Stretch::line));
  };
  std::vector<Joint> joints;
  for (std::size_t done = 0; done < own.stretches.size();) {
    const std::uint32_t line = own.stretches[done].line;
    const std::span<const Stretch> mine = on_line(own, line);
    done += mine.size();
    const bool is_split = (line & kSplitLine) != 0;
    const Edge edge = is_split ? Edge{.neighbour = polygon, .twin = line ^ 1} : baked_.edges[line];
    if (edge.neighbour == kNone) continue;
    const std::size_t first = joints.size();
    if (const auto other = shattered_.find(edge.neighbour); other != shattered_.end()) {
      find_joints(mine, on_line(other->second, edge.twin), joints);
    } else if (shattered_.contains(polygon)) {
      const Edge& twin = baked_.edges[edge.twin];
      const Vec2 end = baked_.edges[baked_.polygons[edge.neighbour].next(edge.twin)].from;
      find_joints(mine, std::array{Stretch{edge.twin, 0, twin.from, end, twin.normal}}, joints);
    } else {
      joints.push_back({mine[0].side, 0, mine[0].from, mine[0].to});
    }
    if (line > edge.twin)
      std::reverse(joints.begin() + static_cast<std::ptrdiff_t>(first), joints.end());
  }
  std::ranges::stable_sort(joints, {}, &Joint::side);
  return joints;
}

bool Splicer::needs_pieces(std::uint32_t index) const {
  const Polygon& polygon = baked_.polygons[index];
  for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e) {
    if (shattered_.contains(baked_.edges[e].neighbour)) return true;
  }
  return shattered_.contains(index);
}

void Splicer::erase_pieces(std::uint32_t index) {
  const auto written = written_.extract(index);
  if (!written) return;
  Polygon& polygon = surface_.polygons.edit(index);
  polygon_pool_.give_back(polygon.first_piece, polygon.end_piece - polygon.first_piece);
  edge_pool_.give_back(written.mapped().first_edge, written.mapped().edge_count);
  polygon.first_piece = index;
  polygon.end_piece = index + 1;
}

// Each joint becomes an edge, and each stretch between joints a wall. This returns their number.
std::uint32_t Splicer::write_pieces(std::uint32_t index, const Shattered& own) {
  const auto count = static_cast<std::uint32_t>(own.shards.size());
  const std::uint32_t first = polygon_pool_.take(count, surface_.polygons.size());
  surface_.polygons.grow_to(first + Pool::rounded(count));
  surface_.polygons.edit(index).first_piece = first;
  surface_.polygons.edit(index).end_piece = first + count;

  const std::vector<Joint> joints = joints_of(index, own);
  auto joint = joints.begin();
  Written& written = written_[index];
  std::vector<Edge> edges;
  const auto edge_count = [&] { return static_cast<std::uint32_t>(edges.size()); };
  std::uint32_t side_number = 0;
  for (std::uint32_t piece = first; piece < first + count; ++piece) {
    const Shard& shard = own.shards[piece - first];
    const std::uint32_t first_edge = edge_count();
    for (std::size_t i = 0; i < shard.sides.size(); ++i, ++side_number) {
      const Shard::Side& side = shard.sides[i];
      Vec2 reached = side.from;
      const auto falls_short_of = [&](Vec2 point) {
        return glm::dot(point - reached, along_of(side.normal)) > kShortestJoint;
      };
      const std::uint32_t before = edge_count();
      for (; joint != joints.end() && joint->side == side_number; ++joint) {
        if (falls_short_of(joint->from))
          edges.push_back({std::exchange(reached, joint->from), side.normal});
        written.ports.push_back({side.line, joint->number, edge_count(), piece});
        edges.push_back({std::exchange(reached, joint->to), side.normal});
      }
      if (edge_count() == before || falls_short_of(shard.sides[(i + 1) % shard.sides.size()].from))
        edges.push_back({reached, side.normal});
    }
    // Each piece has a place for a zone of its own, after those that were baked.
    const auto zone = static_cast<std::uint32_t>(
        shard.zone.empty() ? 0 : baked_.zones.size() + piece - baked_.baked_count());
    surface_.zones.grow_to(zone + 1);
    if (zone != 0) surface_.zones.edit(zone) = shard.zone;
    surface_.polygons.edit(piece) = {first_edge, edge_count(), zone, shard.cost, index};
  }

  written.edge_count = edge_count();
  written.first_edge = edge_pool_.take(edge_count(), surface_.edges.size());
  surface_.edges.grow_to(written.first_edge + Pool::rounded(edge_count()));
  for (std::uint32_t e = 0; e < edge_count(); ++e)
    surface_.edges.edit(written.first_edge + e) = edges[e];
  for (std::uint32_t piece = first; piece < first + count; ++piece) {
    surface_.polygons.edit(piece).first_edge += written.first_edge;
    surface_.polygons.edit(piece).end_edge += written.first_edge;
  }
  for (Port& port : written.ports) port.edge += written.first_edge;
  std::ranges::sort(written.ports);
  return edge_count();
}

Splicer::Port Splicer::port_of(std::uint32_t polygon, std::uint32_t line,
                               std::uint32_t number) const {
  const auto written = written_.find(polygon);
  if (written == written_.end()) return {line, number, line, polygon};
  return *std::ranges::lower_bound(written->second.ports, Port{line, number, 0, 0});
}

void Splicer::link(std::uint32_t index) {
  const auto lead = [&](const Port& from, const Port& to) {
    Edge& edge = surface_.edges.edit(from.edge);
    edge.neighbour = to.polygon;
    edge.twin = to.edge;
  };
  const auto join = [&](const Port& own) {
    if ((own.line & kSplitLine) != 0) return lead(own, port_of(index, own.line ^ 1, own.number));
    const Edge& baked = baked_.edges[own.line];
    const Port other = port_of(baked.neighbour, baked.twin, own.number);
    lead(own, other);
    lead(other, own);
  };
  if (const auto written = written_.find(index); written != written_.end()) {
    for (const Port& port : written->second.ports) join(port);
    return;
  }
  const Polygon& polygon = baked_.polygons[index];
  for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e) {
    if (baked_.edges[e].neighbour != kNone) join({e, 0, e, index});
  }
}

std::vector<std::uint32_t> Splicer::splice(std::vector<std::uint32_t> changed,
                                           std::uint32_t& work) {
  for (std::size_t i = 0, end = changed.size(); i < end; ++i) {
    const Polygon& polygon = baked_.polygons[changed[i]];
    for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e) {
      if (baked_.edges[e].neighbour != kNone) changed.push_back(baked_.edges[e].neighbour);
    }
  }
  sort_unique(changed);
  for (const std::uint32_t polygon : changed) {
    erase_pieces(polygon);
    if (const auto own = shattered_.find(polygon); own != shattered_.end()) {
      work += write_pieces(polygon, own->second) / 2;
    } else if (needs_pieces(polygon)) {
      work += write_pieces(polygon, with_stretches({whole_shard(baked_, polygon)})) / 2;
    }
  }
  for (const std::uint32_t polygon : changed) link(polygon);
  return changed;
}

}  // namespace mobmind::nav
