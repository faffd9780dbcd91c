#include "sim/entities/terrain.h"

#include <utility>

#include "core/limits.h"

namespace mobmind {

namespace {

// A region is cut in squares of this many metres, so that no one change takes long.
constexpr float kRegionPartSide = 64;

std::vector<Cut> cuts_of(const Region& region, std::uint32_t gate) {
  std::vector<Cut> cuts;
  if (!region.affects_paths()) return cuts;
  const Box& box = region.box;
  const glm::ivec2 parts = glm::ceil(flat(box.max - box.min) / kRegionPartSide);
  for (int z = 0; z < parts.y; ++z) {
    for (int x = 0; x < parts.x; ++x) {
      const Vec2 corner = flat(box.min) + Vec2(x, z) * kRegionPartSide;
      const Box part{lifted(corner, box.min.y - Region::kUnderside),
                     lifted(glm::min(corner + kRegionPartSide, flat(box.max)), box.max.y)};
      Cut& cut = cuts.emplace_back(
          Cut{{CutKind::region, region.id, static_cast<std::uint32_t>(cuts.size())},
              TurnedBox::of(part)});
      if (region.safe) cut.gate = gate;
      if (region.cost != 1) cut.cost = region.cost;
    }
  }
  return cuts;
}

}  // namespace

Terrain::Terrain(const WorldSetup& setup)
    : level_(setup.level), grid_(PlanGrid::fitted(rect_of(level_->bounds()), 8, 1 << 16)) {
  for (const std::unique_ptr<NavMesh>& shared : level_->navmeshes()) {
    navmeshes_.push_back(std::make_unique<NavMesh>(*shared));
    widest_radius_ = std::max(widest_radius_, shared->agent_radius());
  }
  for (const Door& door : setup.doors) {
    baked_gates_.emplace(door.id, static_cast<std::uint32_t>(records_.closed.size()));
    records_.closed.push_back(door.open ? 0 : 1);
    records_.closed_count += records_.closed.back();
  }
  records_.closed_to_hostile = records_.closed;
  for (const Obstacle& obstacle : setup.obstacles) put(obstacle);
  for (const Region& region : setup.regions) put(region);
  cut_all_waiting();
}

const NavMesh& Terrain::own(const NavMesh& shared) const {
  return **std::ranges::find_if(navmeshes_,
                                [&](const auto& own) { return &own->uncut() == &shared; });
}

std::uint32_t Terrain::first_door_gate() const {
  return static_cast<std::uint32_t>(baked_gates_.size() + limits::kRegions);
}

void Terrain::set_gate(std::uint32_t gate, bool closed, const Box& box) {
  if (gate >= records_.closed.size()) {
    records_.closed.resize(gate + 1);
    records_.closed_to_hostile.resize(
        std::max<std::size_t>(records_.closed_to_hostile.size(), gate + 1));
  }
  if ((records_.closed[gate] != 0) == closed) return;
  records_.closed[gate] = records_.closed_to_hostile[gate] = closed ? 1 : 0;
  closed ? ++records_.closed_count : --records_.closed_count;
  note(rect_of(box), closed, !closed);
}

void Terrain::find_safe_regions() {
  safe_regions_ = records_.closed_to_hostile;
  safe_regions_.resize(std::min<std::size_t>(safe_regions_.size(), first_door_gate()));
  std::fill_n(safe_regions_.begin(), baked_gates_.size(), 0);
}

// The level was baked with the doors of the world file. One that has moved leaves its gate open.
void Terrain::put(const Door& door) {
  if (const auto baked = baked_gates_.find(door.id); baked != baked_gates_.end()) {
    const Box& box = level_->nav_spec().doors[baked->second];
    set_gate(baked->second, box == door.box && !door.open, box);
    if (box == door.box) {
      want({CutKind::door, door.id}, std::nullopt);
      return;
    }
  }
  std::vector<std::optional<std::uint64_t>>& doors = records_.door_of_gate;
  auto place = std::ranges::find(doors, std::optional(door.id));
  if (place == doors.end()) place = std::ranges::find(doors, std::optional<std::uint64_t>());
  if (place == doors.end()) place = doors.emplace(place);
  *place = door.id;
  const auto gate = first_door_gate() + static_cast<std::uint32_t>(place - doors.begin());
  set_gate(gate, !door.open, door.box);
  want({CutKind::door, door.id}, Cut{{CutKind::door, door.id}, TurnedBox::of(door.box), gate});
}

void Terrain::remove(const Door& door) {
  put(Door{door.id, door.box, true});
  want({CutKind::door, door.id}, std::nullopt);
  std::vector<std::optional<std::uint64_t>>& doors = records_.door_of_gate;
  const auto place = std::ranges::find(doors, std::optional(door.id));
  if (place == doors.end()) return;
  set_gate(first_door_gate() + static_cast<std::uint32_t>(place - doors.begin()), false, door.box);
  place->reset();
}

void Terrain::put(const Obstacle& obstacle) {
  const CutId id{CutKind::obstacle, obstacle.id};
  want(id, Cut{id, TurnedBox::of(obstacle.box, obstacle.yaw)});
}

void Terrain::remove(const Obstacle& obstacle) {
  want({CutKind::obstacle, obstacle.id}, std::nullopt);
}

void Terrain::put(const Region& region) {
  std::vector<std::uint32_t>& parts = records_.parts_of_region;
  if (!region.affects_paths() && parts.size() < region.id) return;
  parts.resize(std::max<std::size_t>(parts.size(), region.id));
  const auto gate = static_cast<std::uint32_t>(baked_gates_.size() + region.id - 1);
  std::vector<std::uint8_t>& closed = records_.closed_to_hostile;
  closed.resize(std::max<std::size_t>(closed.size(), gate + 1));
  closed[gate] = region.safe ? 1 : 0;
  find_safe_regions();

  const std::vector<Cut> cuts = cuts_of(region, gate);
  for (const Cut& cut : cuts) want(cut.id, cut);
  const auto count = static_cast<std::uint32_t>(cuts.size());
  for (std::uint32_t part = std::exchange(parts[region.id - 1], count); part > count; --part)
    want({CutKind::region, region.id, part - 1}, std::nullopt);
}

void Terrain::want(const CutId& id, const std::optional<Cut>& cut) {
  const auto present = cuts_.find(id);
  if (present != cuts_.end() ? cut == present->second : !cut) {
    if (const auto ticket = tickets_.extract(id)) waiting_.erase(ticket.mapped());
    return;
  }
  waiting_[tickets_.try_emplace(id, next_ticket_++).first->second] = {id, cut};
}

Terrain::Change Terrain::take_oldest() {
  const Change change = waiting_.extract(waiting_.begin()).mapped();
  tickets_.erase(change.id);
  return change;
}

// A change of cost may make a way better or worse, wherever it comes or goes.
void Terrain::record(const Change& change) {
  if (const auto old = cuts_.extract(change.id))
    note(old.mapped().box.rect(), old.mapped().cost.has_value(), true);
  if (!change.cut) return;
  cuts_.emplace(change.id, *change.cut);
  note(change.cut->box.rect(), true, change.cut->cost.has_value());
}

std::uint32_t Terrain::apply(std::span<const Change> changes) {
  if (changes.empty()) return 0;
  std::vector<Cut> put;
  std::vector<CutId> removed;
  for (const Change& change : changes) {
    record(change);
    change.cut ? put.push_back(*change.cut) : removed.push_back(change.id);
  }
  std::uint32_t work = 0;
  for (const std::unique_ptr<NavMesh>& navmesh : navmeshes_) work += navmesh->change(put, removed);
  return work;
}

// Changes that follow each other within a few metres, like the blocks of a wall, share polygons, so
// they are cut together.
std::uint32_t Terrain::cut_waiting(std::int64_t budget) {
  constexpr std::size_t kMostTogether = 64;
  constexpr float kTogetherWithin = 16;
  const auto rect_of_change = [&](const Change& change) {
    return (change.cut ? *change.cut : cuts_.at(change.id)).box.rect();
  };
  records_.budget = std::min<std::int64_t>(records_.budget, 0) + budget;
  std::uint32_t work = 0;
  while (!waiting_.empty() && work < records_.budget) {
    std::vector<Change> together{take_oldest()};
    const Rect first = rect_of_change(together[0]);
    const Rect around = Rect{first.min, first.min}.grown(kTogetherWithin);
    while (!waiting_.empty() && together.size() < kMostTogether) {
      const Rect next = rect_of_change(waiting_.begin()->second);
      if (!around.touches({next.min, next.min}) || !around.touches({next.max, next.max})) break;
      together.push_back(take_oldest());
    }
    work += apply(together);
  }
  records_.budget -= work;
  return work;
}

void Terrain::cut_all_waiting() {
  std::vector<Change> all;
  while (!waiting_.empty()) all.push_back(take_oldest());
  apply(all);
}

// A square corner of the margin reaches farther than the radius.
void Terrain::note(const Rect& area, bool closes, bool opens) {
  const std::uint32_t version = ++records_.version;
  if (opens) records_.last_opened = version;
  if (records_.squares.empty()) records_.squares = SparseArray<Square>(grid_.size());
  records_.disturbed.push_back(area.grown(1.5F * widest_radius_ + 0.1F));
  grid_.for_each_cell(records_.disturbed.back(), [&](std::uint32_t cell) {
    if (closes) records_.squares.edit(cell).closed = version;
    if (opens) records_.squares.edit(cell).opened = version;
  });
}

std::vector<Rect> Terrain::take_disturbed() { return std::exchange(records_.disturbed, {}); }

bool Terrain::has_closed_since(std::uint32_t version, Vec3 from, Vec3 to) const {
  if (version >= records_.version) return false;
  bool closed = false;
  grid_.for_each_cell(std::array{from, to}, 0, [&](std::uint32_t cell) {
    closed |= records_.squares[cell].closed > version;
  });
  return closed;
}

bool Terrain::has_opened_since(std::uint32_t version, const Rect& area) const {
  if (!has_opened_anywhere_since(version)) return false;
  bool opened = false;
  grid_.for_each_cell(
      area, [&](std::uint32_t cell) { opened |= records_.squares[cell].opened > version; });
  return opened;
}

Terrain::Saved Terrain::save() const {
  Saved saved{records_};
  for (const auto& entry : cuts_) saved.cuts.push_back(entry.second);
  for (const auto& entry : waiting_) saved.waiting.push_back(entry.second);
  return saved;
}

void Terrain::restore(const Saved& saved) {
  for (const auto& entry : cuts_) want(entry.first, std::nullopt);
  for (const Cut& cut : saved.cuts) want(cut.id, cut);
  cut_all_waiting();
  for (const Change& change : saved.waiting) want(change.id, change.cut);
  records_ = saved.records;
  find_safe_regions();
}

}  // namespace mobmind
