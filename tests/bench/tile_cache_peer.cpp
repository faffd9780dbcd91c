#include "bench/tile_cache_peer.h"

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <DetourTileCache.h>
#include <DetourTileCacheBuilder.h>
#include <Recast.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "bench/peer_bake.h"
#include "geometry/plan_grid.h"

namespace mobmind::bench {

namespace {

constexpr int kTileCells = 48;
constexpr int kLayersATile = 4;

void require(bool worked) {
  if (!worked) throw std::runtime_error("the peer's tile cache failed");
}

struct Copier : dtTileCacheCompressor {
  int maxCompressedSize(const int size) override { return size; }
  dtStatus compress(const unsigned char* from, const int size, unsigned char* to, const int,
                    int* written) override {
    std::memcpy(to, from, *written = size);
    return DT_SUCCESS;
  }
  dtStatus decompress(const unsigned char* from, const int size, unsigned char* to, const int room,
                      int* written) override {
    std::memcpy(to, from, *written = std::min(size, room));
    return DT_SUCCESS;
  }
};

struct AllWalkable : dtTileCacheMeshProcess {
  void process(dtNavMeshCreateParams* params, unsigned char*, unsigned short* flags) override {
    std::fill_n(flags, params->polyCount, 1);
  }
};

}  // namespace

struct DetourObstacles::Parts {
  void add_tile(const LevelSource& level, int x, int z) {
    constexpr int kSide = kTileCells + 2 * kBorder;
    rcContext context(false);
    const Vec3 low =
        level.bounds.min + Vec3(x * kTileCells - kBorder, 0, z * kTileCells - kBorder) * kCell;
    const Vec3 high = low + Vec3(kSide * kCell, level.bounds.max.y + 1, kSide * kCell);
    const auto field = owned(rcAllocHeightfield(), rcFreeHeightField);
    const auto compact = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    const auto layers = owned(rcAllocHeightfieldLayerSet(), rcFreeHeightfieldLayerSet);
    require(
        rcCreateHeightfield(&context, *field, kSide, kSide, &low.x, &high.x, kCell, kCellHeight));
    for (std::size_t i = 0; i < level.mesh.triangles.size(); ++i) {
      const Triangle corners = triangle_of(level.mesh, i);
      if (!rect_of(corners).touches({flat(low), flat(high)})) continue;
      const bool is_floor = glm::normalize(normal_of(corners)).y > 0.7F;
      rcRasterizeTriangle(&context, &corners[0].x, &corners[1].x, &corners[2].x,
                          is_floor ? RC_WALKABLE_AREA : RC_NULL_AREA, *field, kClimbCells);
    }
    rcFilterWalkableLowHeightSpans(&context, kHeightCells, *field);
    require(rcBuildCompactHeightfield(&context, kHeightCells, kClimbCells, *field, *compact) &&
            rcErodeWalkableArea(&context, 1, *compact) &&
            rcBuildHeightfieldLayers(&context, *compact, kBorder, kHeightCells, *layers));
    for (int i = 0; i < std::min(layers->nlayers, kLayersATile); ++i)
      add_layer(layers->layers[i], x, z, i);
    require(dtStatusSucceed(cache.buildNavMeshTilesAt(x, z, &navmesh)));
  }

  void add_layer(const rcHeightfieldLayer& layer, int x, int z, int index) {
    dtTileCacheLayerHeader header{DT_TILECACHE_MAGIC, DT_TILECACHE_VERSION, x, z, index};
    rcVcopy(header.bmin, layer.bmin);
    rcVcopy(header.bmax, layer.bmax);
    header.hmin = layer.hmin;
    header.hmax = layer.hmax;
    header.width = layer.width;
    header.height = layer.height;
    header.minx = layer.minx;
    header.maxx = layer.maxx;
    header.miny = layer.miny;
    header.maxy = layer.maxy;
    unsigned char* data = nullptr;
    int size = 0;
    require(dtStatusSucceed(dtBuildTileCacheLayer(&copier, &header, layer.heights, layer.areas,
                                                  layer.cons, &data, &size)) &&
            dtStatusSucceed(cache.addTile(data, size, DT_COMPRESSEDTILE_FREE_DATA, nullptr)));
  }

  void update() {
    for (bool is_done = false; !is_done;)
      require(dtStatusSucceed(cache.update(0, &navmesh, &is_done)));
  }

  dtTileCacheAlloc allocator;
  Copier copier;
  AllWalkable all_walkable;
  dtNavMesh navmesh;
  dtTileCache cache;
  dtNavMeshQuery query;
};

DetourObstacles::DetourObstacles(const LevelSource& level) : parts_(std::make_unique<Parts>()) {
  const glm::ivec2 tiles = glm::ceil(rect_of(level.bounds).size() / (kTileCells * kCell));
  dtTileCacheParams params{};
  rcVcopy(params.orig, &level.bounds.min.x);
  params.cs = kCell;
  params.ch = kCellHeight;
  params.width = params.height = kTileCells;
  params.walkableHeight = kHeightCells * kCellHeight;
  params.walkableRadius = kCell;
  params.walkableClimb = kClimbCells * kCellHeight;
  params.maxSimplificationError = 1.3F;
  params.maxTiles = tiles.x * tiles.y * kLayersATile;
  params.maxObstacles = 256;
  dtNavMeshParams mesh{{}, kTileCells * kCell, kTileCells * kCell, params.maxTiles, 256};
  rcVcopy(mesh.orig, params.orig);
  Parts& parts = *parts_;
  require(dtStatusSucceed(
              parts.cache.init(&params, &parts.allocator, &parts.copier, &parts.all_walkable)) &&
          dtStatusSucceed(parts.navmesh.init(&mesh)) &&
          dtStatusSucceed(parts.query.init(&parts.navmesh, 64)));
  for (int z = 0; z < tiles.y; ++z) {
    for (int x = 0; x < tiles.x; ++x) parts.add_tile(level, x, z);
  }
}

DetourObstacles::~DetourObstacles() = default;

unsigned DetourObstacles::add(const Box& box) {
  // The tile cache leaves the agent's radius to its caller.
  const Vec3 low = box.min - Vec3(kCell, 0.5F, kCell);
  const Vec3 high = box.max + Vec3(kCell, 0, kCell);
  dtObstacleRef obstacle = 0;
  require(dtStatusSucceed(parts_->cache.addBoxObstacle(&low.x, &high.x, &obstacle)));
  parts_->update();
  return obstacle;
}

void DetourObstacles::remove(unsigned obstacle) {
  require(dtStatusSucceed(parts_->cache.removeObstacle(obstacle)));
  parts_->update();
}

bool DetourObstacles::has_ground_at(Vec3 point) const {
  const Vec3 reach{0.1F, 1, 0.1F};
  const dtQueryFilter filter;
  dtPolyRef polygon = 0;
  Vec3 nearest{0};
  parts_->query.findNearestPoly(&point.x, &reach.x, &filter, &polygon, &nearest.x);
  return polygon != 0 && glm::distance(flat(nearest), flat(point)) < 0.1F;
}

}  // namespace mobmind::bench
