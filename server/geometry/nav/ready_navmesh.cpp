#include "geometry/nav/ready_navmesh.h"

#include <DetourNavMesh.h>
#include <fmt/core.h>

#include "geometry/nav/baking/bake.h"

namespace mobmind::nav {
namespace {

constexpr std::int32_t kSetMagic = 'M' << 24 | 'S' << 16 | 'E' << 8 | 'T';
constexpr std::int32_t kSetVersion = 1;

struct SetHeader {
  std::int32_t magic;
  std::int32_t version;
  std::int32_t tile_count;
  dtNavMeshParams params;
};

// Detour's own links between polygons are skipped: edges are joined by where they lie.
struct SavedTile {
  std::vector<Vec3> vertices;
  std::vector<dtPoly> polygons;
  std::vector<dtPolyDetail> details;
  std::vector<Vec3> detail_vertices;
  std::vector<std::array<std::uint8_t, 4>> detail_triangles;
  std::vector<dtOffMeshConnection> connections;
};

// With 64-bit references, the first tile starts eight bytes later.
bool has_wide_references(Bytes tiles) {
  const auto magic_at = [&](std::size_t offset) {
    return tiles.size() >= offset + 4 && std::memcmp(&tiles[offset], &DT_NAVMESH_MAGIC, 4) == 0;
  };
  return !magic_at(8) && magic_at(16);
}

SavedTile read_tile(ByteReader& in, bool wide) {
  const auto header = in.read<dtMeshHeader>();
  in.require(header.magic == DT_NAVMESH_MAGIC, "it is not a Detour tile");
  in.require(header.version == DT_NAVMESH_VERSION, "only version 7 of Detour's tiles is supported");
  SavedTile tile;
  tile.vertices = in.read<Vec3>(header.vertCount);
  tile.polygons = in.read<dtPoly>(header.polyCount);
  in.take(header.maxLinkCount, wide ? 16 : 12);
  tile.details = in.read<dtPolyDetail>(header.detailMeshCount);
  tile.detail_vertices = in.read<Vec3>(header.detailVertCount);
  tile.detail_triangles = in.read<std::array<std::uint8_t, 4>>(header.detailTriCount);
  in.take(header.bvNodeCount, sizeof(dtBVNode));
  tile.connections = in.read<dtOffMeshConnection>(header.offMeshConCount);
  in.require(in.rest().empty(), "it is longer than its counts say");

  std::size_t triangles = 0;
  for (const dtPolyDetail& detail : tile.details) triangles += detail.triCount;
  in.require(triangles <= tile.detail_triangles.size(), "its polygons share detail triangles");
  return tile;
}

Outline outline_of(const ByteReader& in, const SavedTile& tile, const dtPoly& polygon) {
  in.require(polygon.vertCount >= 3 && polygon.vertCount <= DT_VERTS_PER_POLYGON,
             "a polygon does not have 3 to 6 corners");
  Outline outline;
  for (int i = 0; i < polygon.vertCount; ++i) {
    in.require(polygon.verts[i] < tile.vertices.size(), "a polygon names a missing vertex");
    outline.push_back(tile.vertices[polygon.verts[i]]);
  }
  return outline;
}

std::vector<Triangle> details_of(const ByteReader& in, const SavedTile& tile,
                                 const dtPolyDetail& detail, const Outline& outline) {
  std::vector<Triangle> triangles(detail.triCount);
  for (std::size_t t = 0; t < triangles.size(); ++t) {
    in.require(detail.triBase + t < tile.detail_triangles.size(), "a detail triangle is missing");
    for (std::size_t c = 0; c < 3; ++c) {
      const std::size_t index = tile.detail_triangles[detail.triBase + t][c];
      if (index < outline.size()) {
        triangles[t][c] = outline[index];
        continue;
      }
      const std::size_t extra = detail.vertBase + (index - outline.size());
      in.require(extra < tile.detail_vertices.size(), "a detail vertex is missing");
      triangles[t][c] = tile.detail_vertices[extra];
    }
  }
  return triangles;
}

// Detour's default filter never walks a polygon without flags.
void add_tile(const ByteReader& in, const SavedTile& tile, std::uint32_t disabled_flags,
              Patches& patches) {
  const auto is_disabled = [&](const dtPoly& polygon) {
    return polygon.flags == 0 || (polygon.flags & disabled_flags) != 0;
  };
  for (std::size_t i = 0; i < tile.polygons.size(); ++i) {
    const dtPoly& polygon = tile.polygons[i];
    if (polygon.getType() != DT_POLYTYPE_GROUND || is_disabled(polygon)) continue;
    const Outline outline = outline_of(in, tile, polygon);
    in.require(i < tile.details.size(), "a polygon has no detail mesh");
    patches.add(outline, details_of(in, tile, tile.details[i], outline), polygon.getArea());
  }
  for (const dtOffMeshConnection& connection : tile.connections) {
    in.require(connection.poly < tile.polygons.size(), "a connection names a missing polygon");
    if (is_disabled(tile.polygons[connection.poly])) continue;
    const float* at = connection.pos;
    patches.links.push_back({{at[0], at[1], at[2]},
                             {at[3], at[4], at[5]},
                             Traversal::jump,
                             (connection.flags & DT_OFFMESH_CON_BIDIR) != 0});
  }
}

Patches patches_of_triangles(const Mesh& mesh, const std::string& file) {
  if (mesh.triangles.size() > kMaxPatches) {
    throw InputError(file, 0, fmt::format("more than the limit of {} polygons", kMaxPatches));
  }
  Patches patches;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) patches.add(triangle_of(mesh, i));
  require_sound(patches, file);
  return patches;
}

Patches clipped(const Patches& whole, const Box& clip) {
  Patches kept;
  kept.links = whole.links;
  const auto in_range = [&](Vec3 at) { return at.y >= clip.min.y && at.y <= clip.max.y; };
  for (const Patch& patch : whole.patches) {
    const Outline outline = clip_outline(whole.corners_of(patch), rect_of(clip), 0.01F);
    if (outline.size() < 3 || std::none_of(outline.begin(), outline.end(), in_range)) continue;
    kept.add(outline, whole.details_of(patch), patch.layer);
  }
  return kept;
}

// An area that no layer names is ordinary ground, on layer 0.
Patches with_layers(const Patches& by_area, std::span<const Layer> layers) {
  Patches kept;
  kept.links = by_area.links;
  for (const Patch& patch : by_area.patches) {
    const auto named = std::ranges::find(layers, std::optional(patch.layer), &Layer::area);
    const auto layer =
        static_cast<std::uint32_t>(named != layers.end() ? named - layers.begin() : 0);
    if (layer < layers.size() && !layers[layer].walkable) continue;
    kept.add(by_area.corners_of(patch), by_area.details_of(patch), layer);
  }
  return kept;
}

void move_near_origin(Patches& patches) {
  if (patches.corners.empty()) return;
  const Rect area = rect_of(patches.corners);
  patches.origin = origin_near({lifted(area.min), lifted(area.max)});
  for (Vec3& corner : patches.corners) corner -= patches.origin;
  for (Triangle& triangle : patches.details) {
    for (Vec3& corner : triangle) corner -= patches.origin;
  }
}

}  // namespace

Patches read_saved_navmesh(Bytes bytes, const std::string& file, std::uint32_t disabled_flags) {
  ByteReader in(bytes, file);
  const auto header = in.read<SetHeader>();
  in.require(header.magic == kSetMagic, "it is not a saved Detour navmesh: it lacks MSET");
  in.require(header.version == kSetVersion, "only version 1 of MSET is supported");
  in.require(header.tile_count >= 0, "it holds a negative count");
  const bool wide = has_wide_references(in.rest());
  Patches patches;
  for (std::int32_t i = 0; i < header.tile_count; ++i) {
    in.take(1, wide ? 8 : 4);
    const auto size = in.read<std::int32_t>();
    if (wide) in.take(1, 4);
    ByteReader tile(in.take(size, 1), fmt::format("{}: tile {}", file, i + 1));
    add_tile(tile, read_tile(tile, wide), disabled_flags, patches);
    if (patches.patches.size() > kMaxPatches || patches.links.size() > kMaxSavedLinks) {
      throw InputError(file, 0,
                       fmt::format("more than the limit of {} polygons or {} connections",
                                   kMaxPatches, kMaxSavedLinks));
    }
  }
  require_sound(patches, file);
  return patches;
}

Patches ready_patches(const LevelSource& source) {
  const std::string& file = source.navmesh_name;
  Patches patches =
      source.saved_navmesh.empty()
          ? patches_of_triangles(source.navmesh_triangles, file)
          : with_layers(read_saved_navmesh(source.saved_navmesh, file, source.disabled_flags),
                        source.layers);
  if (source.clip) patches = clipped(patches, *source.clip);
  require_walkable_extent(file, rect_of(patches.corners));
  move_near_origin(patches);
  return patches;
}

}  // namespace mobmind::nav
