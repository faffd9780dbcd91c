#include "sim/api/world.h"

#include "sim/commands/apply.h"
#include "sim/lifecycle/belonging.h"
#include "sim/lifecycle/daylight.h"
#include "sim/lifecycle/reload.h"
#include "sim/lifecycle/spawning.h"
#include "sim/reactions/reactions.h"
#include "sim/saving/portable_state.h"
#include "sim/step/pass.h"
#include "sim/step/think.h"

namespace mobmind {

namespace {

// Paths may take this many search nodes in a second of game time.
constexpr std::int64_t kPathWorkPerSecond = 1'000'000;
// Calls that must find their way round walls may take this many more.
constexpr std::int64_t kCallWorkPerSecond = 200'000;
// Cutting obstacles, doors and regions into the ground may take this much work in a second.
constexpr std::int64_t kTerrainWorkPerSecond = 400'000;

// So many searchers may be given a place to go to.
constexpr int kSearchPlacesPerSecond = 300;

void populate(WorldState& world, const WorldSetup& setup) {
  std::size_t count = setup.mobs.size();
  for (const SpawnerSetup& spawner : setup.spawners) count += spawner.count;
  world.reserve_slots(count);
  world.opening.events.reserve(count + count / 4);

  for (const MobSetup& mob : setup.mobs) {
    const NavMesh& navmesh = world.kinds[mob.archetype].navmesh->uncut();
    const std::optional<Ground> ground = find_standing_ground(navmesh, mob.at);
    spawn_mob(world, {mob.id,
                      mob.archetype,
                      ground ? ground->at : mob.at,
                      mob.yaw,
                      share_route(navmesh, mob.route),
                      mob.leader,
                      {},
                      {},
                      {},
                      traits_for(world, mob.group, mob.owner, mob.multiply),
                      mob.annotation});
  }
  for (const SpawnerSetup& spawner : setup.spawners) {
    add_spawner(world, spawner);
    fill_spawner(world, static_cast<std::uint32_t>(world.spawners.size() - 1), spawner.count);
  }
  for (const Door& door : world.fixtures.doors()) world.emit(announcement_of(door));
  for (const Lamp& lamp : world.fixtures.lamps()) world.emit(announcement_of(lamp));
  for (const Thing& thing : world.fixtures.things()) world.emit(announcement_of(thing, true));
  for (const Obstacle& obstacle : world.fixtures.obstacles()) world.emit(announcement_of(obstacle));
  for (const Region& region : world.fixtures.regions()) world.emit(announcement_of(region));
}

// This gives back the memory of a burst, such as the first frame of a large world.
template <class T>
void clear_for_reuse(std::vector<T>& items) {
  constexpr std::size_t kAlwaysKeptBytes = 16 << 20;
  if (items.capacity() * sizeof(T) > kAlwaysKeptBytes && items.capacity() > 8 * items.size()) {
    items = std::vector<T>();
  }
  items.clear();
}

// Blows land in most ticks, so the lists of a frame that comes back are used again.
void keep_victim_lists(WorldState& world, Frame& frame) {
  constexpr std::size_t kMostKept = 4096;
  for (Event& event : frame.events) {
    auto* landed = std::get_if<event::Landed>(&event.body);
    if (landed != nullptr && world.spare_victim_lists.size() < kMostKept)
      world.spare_victim_lists.push_back(std::move(landed->victims));
  }
}

void open_tick(WorldState& world, Frame& frame) {
  if (world.next_tick == 0) {
    frame = std::exchange(world.opening, {});
  } else {
    keep_victim_lists(world, frame);
    clear_for_reuse(frame.events);
    frame.crossings.clear();
    frame.results.clear();
    frame.counts = {};
  }
  world.frame = &frame;
  frame.tick = world.now = world.next_tick++;
  world.schedule.open_look_tick = world.schedule.open_think_tick = world.now;
  world.free_slots.insert(world.free_slots.end(), world.vacated_slots.begin(),
                          world.vacated_slots.end());
  world.vacated_slots.clear();
  world.call_budget = kCallWorkPerSecond / world.tick_rate;
  forget_old_pulls(world);
  world.search_budget = kSearchPlacesPerSecond / world.tick_rate + 1;
  run_clock(world);
  world.path_budget =
      std::min<std::int64_t>(world.path_budget, 0) + kPathWorkPerSecond / world.tick_rate;
}

void close_tick(WorldState& world) {
  assert(world.hits.empty() && world.deaths.dying.empty());
  TickCounts& counts = world.frame->counts;
  counts.path_backlog = static_cast<std::uint32_t>(world.path_queue.size());
  counts.mobs = static_cast<std::uint32_t>(world.mob_count());
  counts.players = static_cast<std::uint32_t>(world.players.size());
  counts.mobs_by_rate = world.mobs_by_rate;
  world.frame = nullptr;
  // An outbox would otherwise keep the memory of its busiest tick for ever.
  constexpr std::size_t kAlwaysKeptItems = 256;
  if (world.outboxes.size() <= 1) return;
  Outbox& outbox = world.outboxes[world.now % world.outboxes.size()];
  if (std::max(outbox.events.capacity(), outbox.bodies.capacity()) > kAlwaysKeptItems)
    outbox = Outbox();
}

CommandResult run_command(WorldState& world, const Command& command) {
  const auto* admit = std::get_if<command::Admit>(&command);
  return admit != nullptr ? saved::admit_mob(world, *admit) : apply_command(world, command);
}

void find_paths(WorldState& world) {
  for (const PathAnswer& answer : answer_path_requests(world)) {
    act_now(world, answer.request.mob.slot, [&](Mob& mob) {
      answer.request.is_seek ? settle_seek(mob, answer.thing) : follow_answer(mob, answer);
    });
  }
}

void advance_on_terrain(Mob& mob) {
  advance(mob);
  if (mob.movement().terrain_version != mob.world.terrain.version()) heed_terrain(mob);
}

void change_terrain(WorldState& world) {
  TickCounts& counts = world.frame->counts;
  counts.ground_work = world.terrain.cut_waiting(kTerrainWorkPerSecond / world.tick_rate);
  counts.ground_backlog = static_cast<std::uint32_t>(world.terrain.backlog());
  std::vector<std::uint32_t> cells;
  for (const Rect& area : world.terrain.take_disturbed()) {
    const Cell low = cell_at(lifted(area.min - kCellSize));
    const Cell high = cell_at(lifted(area.max + kCellSize));
    world.grid.for_each_cell_between(low, high, [&](std::uint32_t cell) { cells.push_back(cell); });
  }
  if (cells.empty()) return;
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  std::vector<Slot> near;
  for (const std::uint32_t cell : cells)
    world.grid.for_each_in(cell, mobs_of(kAllFactions), [&](Slot slot) { near.push_back(slot); });
  std::ranges::sort(near);
  for_each_listed_in_parallel(world, near, heed_terrain);
}

void end_phase(const WorldState& world, Phase phase) {
  if (world.options.on_phase_end) world.options.on_phase_end(phase);
}

}  // namespace

WorldState::WorldState(const WorldSetup& setup, WorldOptions chosen)
    : options(std::move(chosen)),
      seed(setup.seed),
      tick_rate(setup.tick_rate),
      clock(setup.clock),
      usual_light(setup.ambient_light),
      multiply(product_of(setup.multiply, {})),
      level(setup.level),
      solid_layers(level->solid_layers()),
      fixtures(setup),
      terrain(setup),
      grid(level->bounds()),
      crowd(level->bounds()),
      ears(level->bounds()) {
  schedule.viewers = SparseArray<std::uint32_t>(grid.cell_count());
  has_sight_multipliers = multiply.sight != 1;
  adopt_rules(*this, setup.rules);
  populate(*this, setup);
}

World::World(const WorldSetup& setup, WorldOptions options)
    : state_(std::make_unique<WorldState>(setup, std::move(options))) {}

World::~World() = default;

void World::step(std::span<const Command> commands, Frame& frame) {
  WorldState& world = *state_;
  Schedule& schedule = world.schedule;
  open_tick(world, frame);

  // Bodies come first, so that commands find everyone where they are in this tick.
  for_each_due_in_parallel(world, Pass::motion, advance_on_terrain);
  end_phase(world, Phase::motion);

  for (const Command& command : commands) frame.results.push_back(run_command(world, command));
  change_terrain(world);
  cancel_windups(world);
  run_players(world);
  make_player_footsteps(world);
  run_death_timers(world);
  fill_spawners(world);
  arrange_formations(world);
  end_phase(world, Phase::commands);

  world.crowd.rebuild(world);
  schedule.open_look_tick = world.now + 1;
  for_each_due_in_parallel(world, Pass::think, think);
  end_phase(world, Phase::think);

  find_paths(world);
  end_phase(world, Phase::paths);

  land_strikes(world);
  fly_projectiles(world);
  pulse_zones(world);
  run_effects(world);
  drain_hits(world);
  resolve_deaths(world);
  run_rules(world);
  finish_deaths(world);
  cancel_windups(world);
  end_phase(world, Phase::combat);

  // Those who were hit, called or left without a target answer in the same tick.
  schedule.open_think_tick = world.now + 1;
  for_each_due_in_parallel(world, Pass::think, think);
  find_paths(world);
  end_phase(world, Phase::react);
  close_tick(world);
}

void World::set_max_entities(std::size_t most) {
  state_->max_entities = std::min(most, limits::kEntities);
}

Tick World::next_tick() const { return state_->next_tick; }
int World::tick_rate() const { return state_->tick_rate; }
std::size_t World::mob_count() const { return state_->mob_count(); }
const Level& World::level() const { return *state_->level; }
const NavMesh& World::navmesh() const { return state_->terrain.own(level().navmesh()); }
const Rules& World::rules() const { return *state_->rules; }
std::span<const Door> World::doors() const { return state_->fixtures.doors(); }
std::span<const Lamp> World::lamps() const { return state_->fixtures.lamps(); }
std::span<const Thing> World::things() const { return state_->fixtures.things(); }
std::span<const Obstacle> World::obstacles() const { return state_->fixtures.obstacles(); }
std::span<const Region> World::regions() const { return state_->fixtures.regions(); }

}  // namespace mobmind
