// An input is a saved Detour mesh or the body of a cached bake. What passes validation must be
// safe to walk on.

#include "geometry/nav/navmesh.h"

#include <cstdlib>

#include "core/input_error.h"
#include "geometry/nav/baking/bake_cache.h"
#include "support/files.h"

namespace mobmind {
namespace {

constexpr float kRadius = 0.25F;

void walk_about(const NavMesh& mesh) {
  std::vector<Vec3> places;
  mesh.for_each_polygon([&](std::span<const Vec3> corners, std::uint32_t) {
    if (places.size() < 12) places.push_back((corners[0] + corners[1] + corners[2]) / 3.F);
  });
  std::vector<Waypoint> points;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Vec3 goal = places[(i * 5 + 1) % places.size()];
    const std::optional<Ground> from = mesh.locate(places[i]);
    const std::optional<Ground> to = mesh.locate(goal);
    if (!from || !to) continue;
    if (mesh.island_of(*from) >= mesh.island_areas().size()) std::abort();
    mesh.find_path(*from, *to, {}, points);
    mesh.walk(*from, goal, {}, &points);
  }
}

void load(std::string_view input) {
  static const Workers workers(1, Workers::Backend::plain_threads);
  static const testing::TempDir cache_dir;
  static const LevelSource floor = load_level_source({.rows = ".."});
  const NavSpec spec;
  LevelSource source = floor;
  const std::vector<std::uint8_t> bytes(input.begin(), input.end());
  if (input.starts_with("TESM")) {
    source.saved_navmesh = bytes;
  } else {
    // With the right keys and checksum, so that the mesh takes it for its own.
    nav::CachedBake bake = nav::decode_cache_body(bytes, "cache");
    bake.key = nav::bake_key(source, spec, kRadius);
    bake.landmark_key = nav::landmark_key(spec);
    std::vector<std::string> warnings;
    nav::store_cache(cache_dir.path(), bake, warnings);
  }
  walk_about(NavMesh(source, spec, kRadius, workers, {.cache_dir = cache_dir.path()}));
}

}  // namespace
}  // namespace mobmind

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    mobmind::load({data, size});
  } catch (const mobmind::InputError&) {
    // The only way in which a load may fail.
  }
  return 0;
}
