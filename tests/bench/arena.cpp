#include "bench/arena.h"

#include <algorithm>
#include <cstdlib>

#include "bench/result.h"

namespace mobmind::bench {

namespace {

constexpr float kWallHeight = 3;
constexpr float kHalfThickness = 0.25F;
constexpr float kDoorway = 3;

void add_quad(Mesh& mesh, Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), {a, b, c, d});
  mesh.triangles.push_back({first, first + 1, first + 2});
  mesh.triangles.push_back({first, first + 2, first + 3});
  mesh.layers.resize(mesh.triangles.size());
}

void add_slab(Mesh& mesh, Vec2 low, Vec2 high, float y) {
  add_quad(mesh, {low.x, y, low.y}, {low.x, y, high.y}, {high.x, y, high.y}, {high.x, y, low.y});
}

void add_wall(Mesh& mesh, Vec2 from, Vec2 to) {
  const Vec2 low = from - kHalfThickness;
  const Vec2 high = to + kHalfThickness;
  const Vec2 corners[] = {low, {low.x, high.y}, high, {high.x, low.y}, low};
  for (int side = 0; side < 4; ++side) {
    add_quad(mesh, lifted(corners[side]), lifted(corners[side + 1]),
             lifted(corners[side + 1], kWallHeight), lifted(corners[side], kWallHeight));
  }
  add_slab(mesh, low, high, kWallHeight);
}

float ground_height(Vec2 at) {
  return 7 + 2 * std::cos(at.x / 16) + 1.6F * std::sin(at.y / 14) +
         0.5F * std::cos((at.x - at.y) / 5);
}

void add_rock(Mesh& mesh, Vec2 at, Random& random) {
  const Vec2 half(random.between(0.3F, 3), random.between(0.3F, 3));
  const Vec2 turn = direction_of(random.between(0, 180));
  const auto corner = [&](int index, float rise) {
    const Vec2 signs(index % 4 < 2 ? -1 : 1, (index + 1) % 4 < 2 ? -1 : 1);
    return lifted(at + rotated(half * signs, turn), ground_height(at) + rise);
  };
  for (int side = 0; side < 4; ++side)
    add_quad(mesh, corner(side, -2), corner(side + 1, -2), corner(side + 1, 4), corner(side, 4));
}

std::shared_ptr<const Level> bake(LevelSource source) {
  const char* cache = std::getenv("MOBMIND_BENCH_CACHE");
  return std::make_shared<Level>(std::move(source), NavSpec{.cell_size = 0.25F}, Workers(),
                                 BakeOptions{cache != nullptr ? cache : ""});
}

}  // namespace

std::shared_ptr<const Level> make_arena(float side) {
  LevelSource source{.name = "arena", .layers = {{"default"}}};
  Random random(1);
  const int rooms = static_cast<int>(side / kRoomSide);
  for (int line = 0; line <= rooms; ++line) {
    for (int room = 0; room < rooms; ++room) {
      const Vec2 corner = Vec2(room, line) * kRoomSide;
      if (line < rooms) add_slab(source.mesh, corner, corner + kRoomSide, 0);
      for (const Vec2 along : {Vec2(1, 0), Vec2(0, 1)}) {
        const Vec2 start = along.x > 0 ? corner : Vec2(corner.y, corner.x);
        if (line == 0 || line == rooms) {
          add_wall(source.mesh, start, start + along * kRoomSide);
          continue;
        }
        const auto gap = static_cast<float>(2 + random.below(10));
        add_wall(source.mesh, start, start + along * gap);
        add_wall(source.mesh, start + along * (gap + kDoorway), start + along * kRoomSide);
      }
    }
  }
  const float far_edge = static_cast<float>(rooms) * kRoomSide + kHalfThickness;
  source.bounds = {{-kHalfThickness, 0, -kHalfThickness}, {far_edge, kWallHeight, far_edge}};
  return bake(std::move(source));
}

std::shared_ptr<const Level> make_hills(float side) {
  LevelSource source{.name = "hills", .layers = {{"default"}}};
  const auto point = [](float x, float z) { return Vec3(x, ground_height({x, z}), z); };
  for (float z = 0; z < side; z += 2) {
    for (float x = 0; x < side; x += 2)
      add_quad(source.mesh, point(x, z), point(x, z + 2), point(x + 2, z + 2), point(x + 2, z));
  }
  Random random(6);
  for (int rock = 0; rock < static_cast<int>(side * side / 220); ++rock) {
    const float x = random.between(5, side - 5);
    add_rock(source.mesh, {x, random.between(5, side - 5)}, random);
  }
  source.bounds = {{0, 0, 0}, {side, 16, side}};
  return bake(std::move(source));
}

Archetype watchman() {
  Archetype archetype{.name = Name("watchman")};
  archetype.sight.radius = 15;
  return archetype;
}

Vec3 random_spot(const Level& level, Random& random) {
  return level.navmesh().random_ground(random, 0).value().at;
}

Walkers::Walkers(const Level& level, int count, float speed, std::uint64_t seed)
    : level_(&level), speed_(speed), random_(seed, 1), routes_(count) {
  for (int i = 0; i < count; ++i) {
    players_.players.push_back({static_cast<EntityId>(i + 1), random_spot(level, random_)});
  }
}

const command::Players& Walkers::step() {
  const NavMesh& navmesh = level_->navmesh();
  for (std::size_t i = 0; i < routes_.size() && speed_ > 0; ++i) {
    command::Player& player = players_.players[i];
    std::vector<Waypoint>& route = routes_[i];
    if (route.empty()) {
      const Vec3 aim = player.at + lifted(direction_of(random_.between(0, 360)) * 24.F);
      const std::optional<Ground> from = navmesh.locate(player.at);
      const std::optional<Ground> to = navmesh.locate(aim, 1, 10);
      if (!from || !to) continue;
      navmesh.find_path(*from, *to, {}, route);
      std::ranges::reverse(route);
    }
    for (float left = speed_ / kTickRate; left > 0 && !route.empty();) {
      const Vec3 ahead = route.back().at - player.at;
      const float length = glm::length(ahead);
      if (length > 0) {
        player.at += ahead * std::min(left / length, 1.F);
        player.velocity = ahead * (speed_ / length);
        player.yaw = yaw_of(flat(ahead));
      }
      if (length <= left) route.pop_back();
      left -= length;
    }
  }
  return players_;
}

WorldSetup mixed_population(std::shared_ptr<const Level> level, int mobs) {
  Rules rules;
  Archetype soldier = watchman();
  soldier.walk_speed = 1.5F;
  soldier.memory = 2;
  soldier.leash = 20;
  soldier.hearing.radius = 4;
  soldier.call_radius = 2;
  soldier.dialogue = {{DialogueTrigger::noticed, Name("There!")}};
  rules.archetypes = {soldier};
  WorldSetup setup{.level = level, .rules = std::make_shared<Rules>(rules)};

  // Placed room by room, as a spawner or a level's author would.
  Random random(2);
  std::vector<Vec3> spots(mobs);
  for (Vec3& spot : spots) spot = random_spot(*level, random);
  std::ranges::stable_sort(spots, {}, [](Vec3 at) {
    return std::pair(static_cast<int>(at.z / kRoomSide), static_cast<int>(at.x / kRoomSide));
  });
  const NavMesh& navmesh = level->navmesh();
  for (const Vec3 at : spots) {
    MobSetup mob{.at = at, .yaw = random.between(0, 360)};
    // Over 30%, since some of them are fighting, searching or returning at any moment.
    const std::size_t stops = random.chance(0.4F) ? 4 : 0;
    while (mob.route.stops.size() < stops) {
      const Vec3 aim = at + lifted(direction_of(random.between(0, 360)) * random.between(3, 9));
      if (const auto ground = navmesh.locate(aim, 0.1F)) mob.route.stops.push_back({ground->at});
    }
    setup.mobs.push_back(std::move(mob));
  }
  return setup;
}

Run::Run(const WorldSetup& setup, Walkers crowd, WorldOptions options)
    : world(setup, std::move(options)), walkers(std::move(crowd)) {}

double Run::step(std::vector<Command> commands) {
  commands.insert(commands.begin(), walkers.step());
  const double seconds = seconds_for([&] { world.step(commands, frame); });
  slowest = std::max(slowest, seconds);
  return seconds;
}

double Run::mean_step(int ticks) {
  double sum = 0;
  for (int tick = 0; tick < ticks; ++tick) sum += step();
  return sum / ticks;
}

double Run::share(MobState state) const {
  double count = 0;
  world.for_each_entity(
      [&](const EntityState& view) { count += !view.is_player && view.state == state ? 1 : 0; });
  return count / static_cast<double>(world.mob_count());
}

}  // namespace mobmind::bench
