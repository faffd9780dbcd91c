#include <fmt/core.h>

#include <map>

#include "geometry/nav/surface.h"

namespace mobmind::nav {
namespace {

struct DoorPart {
  Rect rect;
  // Ground between these heights is too near for an agent to pass under or step over.
  float low = 0;
  float high = 0;
};

std::vector<DoorPart> parts_of(const NavSpec& spec, float agent_radius, Vec3 origin) {
  std::vector<DoorPart> parts;
  for (const Box& door : spec.doors) {
    const Box box{glm::min(door.min, door.max) - origin, glm::max(door.min, door.max) - origin};
    const Footprint leaf = footprint_of(TurnedBox::of(box), CutKind::door, spec);
    parts.push_back({leaf.box.rect().grown(agent_radius), leaf.low, leaf.high});
    parts.push_back({leaf.box.rect(), leaf.low, leaf.high});
  }
  return parts;
}

class DoorCutter {
 public:
  DoorCutter(Surface& surface, std::vector<DoorPart> parts)
      : surface_(surface), parts_(std::move(parts)), used_(parts_.size()) {
    Rect area;
    for (const DoorPart& part : parts_) {
      area.add(part.rect.min);
      area.add(part.rect.max);
    }
    grid_ = PlanGrid::fitted(area, 4, 1 << 12);
    Buckets<std::uint32_t>::Entries entries;
    for (std::uint32_t i = 0; i < parts_.size(); ++i) {
      grid_.for_each_cell(parts_[i].rect,
                          [&](std::uint32_t cell) { entries.emplace_back(cell, i); });
    }
    parts_in_cell_ = {grid_.size(), entries};
  }

  // This appends what becomes of the piece.
  void cut(Piece piece, std::vector<Piece>& out) {
    const std::vector<std::uint32_t> near = parts_near(rect_of(piece.outline));
    const std::size_t first = out.size();
    out.push_back(std::move(piece));
    for (const std::uint32_t part : near) {
      for (std::size_t i = first, end = out.size(); i < end; ++i) cut_by(part, i, out);
    }
  }

  bool covers_ground(std::size_t door) const { return used_[2 * door]; }

 private:
  std::vector<std::uint32_t> parts_near(const Rect& rect) const {
    std::vector<std::uint32_t> near;
    grid_.for_each_cell(rect, [&](std::uint32_t cell) {
      for (const std::uint32_t part : parts_in_cell_[cell]) {
        if (parts_[part].rect.touches(rect)) near.push_back(part);
      }
    });
    std::sort(near.begin(), near.end());
    near.erase(std::unique(near.begin(), near.end()), near.end());
    return near;
  }

  void cut_by(std::uint32_t number, std::size_t index, std::vector<Piece>& pieces) {
    const DoorPart& part = parts_[number];
    if (!covers(part, pieces[index])) return;
    Piece inside = pieces[index];
    effort_.spend(10 + surface_.zones[inside.zone].size());
    for (const int axis : {0, 2}) {
      for (const float side : {1.0F, -1.0F}) {
        const float plane = (side > 0 ? part.rect.min : part.rect.max)[axis / 2];
        Outline outside = clip_outline(inside.outline, axis, plane, -side, kSnap);
        if (outside.empty()) continue;
        pieces.push_back({std::move(outside), inside.relief, inside.zone, inside.cost});
        inside.outline = clip_outline(inside.outline, axis, plane, side, kSnap);
      }
    }
    inside.zone = zone_with(inside.zone, number);
    pieces[index] = std::move(inside);
    used_[number] = true;
  }

  bool covers(const DoorPart& part, const Piece& piece) const {
    if (!part.rect.touches(rect_of(piece.outline))) return false;
    const Outline under = clip_outline(piece.outline, part.rect, kSnap);
    return std::any_of(under.begin(), under.end(), [&](Vec3 corner) {
      const float height = surface_.relief_height(piece.relief, flat(corner));
      return height >= part.low && height <= part.high;
    });
  }

  std::uint32_t zone_with(std::uint32_t zone, std::uint32_t part) {
    const auto next = static_cast<std::uint32_t>(surface_.zones.size());
    const auto [entry, is_new] = zone_numbers_.try_emplace({zone, part}, next);
    if (is_new) {
      Zone parts = surface_.zones[zone];
      parts.push_back(part);
      surface_.zones.push_back(std::move(parts));
    }
    return entry->second;
  }

  Surface& surface_;
  std::vector<DoorPart> parts_;
  std::vector<bool> used_;
  // This is ample for the most doors, unless scores of them overlap.
  Effort effort_{kMaxDoors, 400};
  PlanGrid grid_;
  Buckets<std::uint32_t> parts_in_cell_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> zone_numbers_;
};

}  // namespace

Footprint footprint_of(const TurnedBox& box, CutKind kind, const NavSpec& spec) {
  const float bottom = box.middle.y - box.half_size.y;
  const float top = box.middle.y + box.half_size.y;
  // Even a box without thickness must have ground under it.
  const TurnedBox padded{box.middle, glm::max(box.half_size, Vec3(3 * kSnap)), box.forward};
  if (kind == CutKind::region) return {padded, bottom, top};
  // An agent passes under a high box and steps over a low one, unless that is a door. The top of a
  // door often meets the floor above it.
  const float step_over = top - spec.max_climb - (kind == CutKind::obstacle ? kSnap : 0);
  return {padded, bottom - spec.agent_height + kSnap,
          kind == CutKind::door ? std::max(bottom + spec.max_climb, step_over) : step_over};
}

void cut_doors(Surface& surface, std::vector<Piece>& pieces, const NavSpec& spec,
               float agent_radius, std::vector<std::string>& warnings) {
  if (spec.doors.empty()) return;
  DoorCutter cutter(surface, parts_of(spec, agent_radius, surface.origin));
  std::vector<Piece> cut;
  for (Piece& piece : pieces) cutter.cut(std::move(piece), cut);
  pieces = std::move(cut);

  // A wider agent may well not fit a doorway.
  if (agent_radius != spec.agent_radii.front()) return;
  for (std::size_t i = 0; i < spec.doors.size(); ++i) {
    if (cutter.covers_ground(i)) continue;
    const Vec3 at = (spec.doors[i].min + spec.doors[i].max) / 2.0F;
    warnings.push_back(
        fmt::format("the door at ({}, {}, {}) stands on no walkable ground", at.x, at.y, at.z));
  }
}

}  // namespace mobmind::nav
