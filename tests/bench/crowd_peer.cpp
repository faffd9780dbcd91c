#include "bench/crowd_peer.h"

#include <DetourCrowd.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <cmath>
#include <stdexcept>

#include "bench/peer_bake.h"

namespace mobmind::bench {

namespace {

constexpr int kTileCells = 256;
constexpr float kAgentRadius = 0.25F;

void require(bool worked) {
  if (!worked) throw std::runtime_error("the peer's navmesh could not be built");
}

void rasterize(rcContext& context, const Mesh& mesh, Vec3 low, Vec3 high, rcHeightfield& field) {
  for (const auto& [first, second, third] : mesh.triangles) {
    const Vec3 a = mesh.vertices[first];
    const Vec3 b = mesh.vertices[second];
    const Vec3 c = mesh.vertices[third];
    const Vec3 least = glm::min(a, glm::min(b, c));
    const Vec3 most = glm::max(a, glm::max(b, c));
    if (most.x < low.x || least.x > high.x || most.z < low.z || least.z > high.z) continue;
    const bool is_floor = glm::normalize(glm::cross(b - a, c - a)).y > 0.7F;
    rcRasterizeTriangle(&context, &a.x, &b.x, &c.x, is_floor ? RC_WALKABLE_AREA : RC_NULL_AREA,
                        field, kClimbCells);
  }
}

void add_tile(dtNavMesh& navmesh, const LevelSource& level, int x, int z) {
  constexpr int kSide = kTileCells + 2 * kBorder;
  rcContext context(false);
  const Vec3 low =
      level.bounds.min + Vec3(x * kTileCells - kBorder, 0, z * kTileCells - kBorder) * kCell;
  const Vec3 high = low + Vec3(kSide * kCell, level.bounds.max.y + 1, kSide * kCell);
  const auto field = owned(rcAllocHeightfield(), rcFreeHeightField);
  const auto compact = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
  const auto contours = owned(rcAllocContourSet(), rcFreeContourSet);
  const auto polygons = owned(rcAllocPolyMesh(), rcFreePolyMesh);
  require(rcCreateHeightfield(&context, *field, kSide, kSide, &low.x, &high.x, kCell, kCellHeight));
  rasterize(context, level.mesh, low, high, *field);
  rcFilterWalkableLowHeightSpans(&context, kHeightCells, *field);
  require(rcBuildCompactHeightfield(&context, kHeightCells, kClimbCells, *field, *compact) &&
          rcErodeWalkableArea(&context, 1, *compact) && rcBuildDistanceField(&context, *compact) &&
          rcBuildRegions(&context, *compact, kBorder, 64, 400) &&
          rcBuildContours(&context, *compact, 1.3F, 0, *contours) &&
          rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polygons));
  if (polygons->npolys == 0) return;

  std::fill_n(polygons->flags, polygons->npolys, 1);
  dtNavMeshCreateParams params{};
  params.verts = polygons->verts;
  params.vertCount = polygons->nverts;
  params.polys = polygons->polys;
  params.polyAreas = polygons->areas;
  params.polyFlags = polygons->flags;
  params.polyCount = polygons->npolys;
  params.nvp = polygons->nvp;
  params.walkableHeight = kHeightCells * kCellHeight;
  params.walkableRadius = kAgentRadius;
  params.walkableClimb = kClimbCells * kCellHeight;
  params.tileX = x;
  params.tileY = z;
  rcVcopy(params.bmin, polygons->bmin);
  rcVcopy(params.bmax, polygons->bmax);
  params.cs = kCell;
  params.ch = kCellHeight;
  params.buildBvTree = true;
  const auto heights = owned(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
  if (level.name == "hills") {
    require(rcBuildPolyMeshDetail(&context, *polygons, *compact, 6 * kCell, kCellHeight, *heights));
    params.detailMeshes = heights->meshes;
    params.detailVerts = heights->verts;
    params.detailVertsCount = heights->nverts;
    params.detailTris = heights->tris;
    params.detailTriCount = heights->ntris;
  }
  unsigned char* data = nullptr;
  int size = 0;
  require(dtCreateNavMeshData(&params, &data, &size) &&
          dtStatusSucceed(navmesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr)));
}

}  // namespace

std::shared_ptr<dtNavMesh> bake_for_detour(const LevelSource& level) {
  const float tile_side = kTileCells * kCell;
  const int tiles =
      static_cast<int>(std::ceil((level.bounds.max.x - level.bounds.min.x) / tile_side));
  const Vec3 origin = level.bounds.min;
  const dtNavMeshParams params{
      {origin.x, origin.y, origin.z}, tile_side, tile_side, tiles * tiles, 1024};
  std::shared_ptr<dtNavMesh> navmesh(dtAllocNavMesh(), dtFreeNavMesh);
  require(dtStatusSucceed(navmesh->init(&params)));
  for (int tile = 0; tile < tiles * tiles; ++tile)
    add_tile(*navmesh, level, tile % tiles, tile / tiles);
  return navmesh;
}

DetourMovers::DetourMovers(std::shared_ptr<dtNavMesh> navmesh, int most_agents)
    : navmesh_(std::move(navmesh)), crowd_(dtAllocCrowd(), dtFreeCrowd) {
  require(crowd_->init(most_agents, 2 * kAgentRadius, navmesh_.get()));
}

int DetourMovers::add(Vec3 at, float speed) {
  dtCrowdAgentParams params{};
  params.radius = kAgentRadius;
  params.height = kHeightCells * kCellHeight;
  params.maxAcceleration = 20;
  params.maxSpeed = speed;
  // Half of what Recast's own demo uses, which makes it faster.
  params.collisionQueryRange = 6 * kAgentRadius;
  params.separationWeight = 2;
  params.updateFlags = DT_CROWD_SEPARATION;
  return crowd_->addAgent(&at.x, &params);
}

void DetourMovers::send(int agent, Vec3 to) {
  dtPolyRef polygon = 0;
  Vec3 nearest(0);
  crowd_->getNavMeshQuery()->findNearestPoly(&to.x, crowd_->getQueryExtents(), crowd_->getFilter(0),
                                             &polygon, &nearest.x);
  crowd_->requestMoveTarget(agent, polygon, &nearest.x);
}

void DetourMovers::remove(int agent) { crowd_->removeAgent(agent); }

void DetourMovers::update(float seconds) { crowd_->update(seconds, nullptr); }

Vec3 DetourMovers::position(int agent) const {
  const float* at = crowd_->getAgent(agent)->npos;
  return {at[0], at[1], at[2]};
}

Vec3 DetourMovers::velocity(int agent) const {
  const float* velocity = crowd_->getAgent(agent)->vel;
  return {velocity[0], velocity[1], velocity[2]};
}

}  // namespace mobmind::bench
