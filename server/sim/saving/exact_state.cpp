#include "sim/saving/exact_state.h"

#include <cstring>
#include <deque>
#include <unordered_map>

#include "core/input_error.h"
#include "core/named.h"
#include "sim/api/actions.h"
#include "sim/api/fingerprint.h"
#include "sim/entities/state.h"
#include "sim/lifecycle/belonging.h"
#include "sim/lifecycle/daylight.h"
#include "sim/saving/image_stream.h"

namespace mobmind {

namespace {

// These belong to the API or the level, which know nothing of saving.
MOBMIND_SAVED(Box, min, max)
MOBMIND_SAVED(Waypoint, at, by)
MOBMIND_SAVED(Door, id, box, open)
MOBMIND_SAVED(Lamp, id, at, radius, intensity, on)
MOBMIND_SAVED(Thing, id, tag, at, effect)
MOBMIND_SAVED(Obstacle, id, box, yaw, blocks_sight)
MOBMIND_SAVED(Region, id, name, box, safe, cost)
MOBMIND_SAVED(Fixtures::Lists, doors, obstacles, regions, lamps, things)
MOBMIND_SAVED(Rect, min, max)
MOBMIND_SAVED(TurnedBox, middle, half_size, forward)
MOBMIND_SAVED(CutId, kind, number, part)
MOBMIND_SAVED(Cut, id, box, gate, cost)
MOBMIND_SAVED(Terrain::Change, id, cut)
MOBMIND_SAVED(Terrain::Square, closed, opened)
MOBMIND_SAVED(Terrain::Records, closed, closed_to_hostile, closed_count, door_of_gate,
              parts_of_region, squares, disturbed, version, last_opened, budget)
MOBMIND_SAVED(Terrain::Saved, records, cuts, waiting)
MOBMIND_SAVED(SpawnerSetup, archetype, count, at, radius, respawn, route, leader, connected,
              replaces_removed, group, owner, multiply, weights, name, on, away_from_players, grace,
              annotation)
MOBMIND_SAVED(Effect, name, kind, duration, strength, stacks, multiply)
MOBMIND_SAVED(RouteStop, at, wait, yaw, then)

template <HasFields T>
auto saved_fields(T& value) {
  return value.fields();
}

template <class T>
concept ListsItsFields = requires(T& value) {
  saved_fields(value);
};

// A plain type may be copied byte for byte, since no member of it, however deep, is a pointer or a
// Name. A Body has bit-fields, which cannot be listed, and no room for another member.
template <class T>
constexpr bool kIsPlain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Vec2> ||
                          std::is_same_v<T, Vec3> || std::is_same_v<T, Body>;
template <class T>
constexpr bool kIsPlain<std::optional<T>> = kIsPlain<T>;
template <class T, std::size_t Size>
constexpr bool kIsPlain<std::array<T, Size>> = kIsPlain<T>;
template <class... Fields>
constexpr bool kIsPlain<std::tuple<Fields&...>> = (kIsPlain<Fields> && ...);
template <ListsItsFields T>
constexpr bool kIsPlain<T> = kIsPlain<decltype(saved_fields(std::declval<T&>()))>;

// This passes state into bytes or out of them, so that one list serves both ways.
class StateBytes : public ImageStream {
 public:
  using ImageStream::ImageStream;

  template <class... T>
  void pass_all(T&... values) {
    (pass(values), ...);
  }

 private:
  template <class T>
  T passed(T value) {
    pass(value);
    return value;
  }

  template <class List>
  void pass_size(List& list) {
    const std::uint32_t size = passed(static_cast<std::uint32_t>(list.size()));
    if (!is_reading()) return;
    expect_at_least(size);
    list.resize(size);
  }

  template <class T>
  void pass(T& value) {
    if constexpr (kIsPlain<T>) {
      pass_bytes(&value, sizeof value);
    } else {
      static_assert(ListsItsFields<T>, "write MOBMIND_SAVED below the struct");
      std::apply([this](auto&... field) { this->pass_all(field...); }, saved_fields(value));
    }
  }
  template <class T, std::size_t Size>
  void pass(std::array<T, Size>& items) {
    for (T& item : items) pass(item);
  }
  template <class T>
  void pass(std::vector<T>& items) {
    pass_size(items);
    if constexpr (kIsPlain<T>) {
      if (!items.empty()) pass_bytes(items.data(), items.size() * sizeof(T));
    } else {
      for (T& item : items) pass(item);
    }
  }
  template <class T>
  void pass(PooledBlock<T>& block) {
    const std::size_t size = passed(block.size());
    if (is_reading()) expect_at_least(size);
    while (block.size() < size) block.emplace_back();
    for (Slot slot = 0; slot < size; ++slot) {
      if (passed(block.has_record(slot))) pass(block[slot]);
    }
  }

  template <class T>
  void pass(std::deque<T>& items) {
    pass_size(items);
    for (T& item : items) pass(item);
  }
  template <class Key, class T, class Order>
  void pass(std::map<Key, T, Order>& items) {
    auto next = items.begin();
    for (std::size_t left = passed(items.size()); left > 0; --left) {
      pass(items[passed(is_reading() ? Key() : (next++)->first)]);
    }
  }
  template <class T>
  void pass(SparseList<T>& items) {
    if (passed(!items.empty())) pass(items.edit());
  }
  template <class T>
  void pass(std::optional<T>& value) {
    if (passed(value.has_value())) pass(value ? *value : value.emplace());
  }
  template <class T>
  void pass(std::unique_ptr<T>& value) {
    if (!passed(value != nullptr)) return;
    if (!value) value = std::make_unique<T>();
    pass(*value);
  }
  void pass(std::string& text) {
    pass_size(text);
    pass_bytes(text.data(), text.size());
  }
  void pass(Name& name) {
    if (!passed(!name.empty())) return;
    const std::string text = passed(std::string(name.text()));
    if (is_reading()) name = Name(text);
  }

  void pass(ActionList& list) {
    const std::string bytes = passed(is_reading() ? std::string() : encode_named(list));
    if (is_reading()) list = decode_named<ActionList>(bytes);
  }

  // What several share, a route or a list of actions, is passed once and then by its number.
  template <class T>
  void pass(std::shared_ptr<const T>& shared) {
    if (!passed(shared != nullptr)) return;
    Shared<T>& known = std::get<Shared<T>>(shared_);
    const bool has_others = !is_reading() && shared.use_count() > 1;
    const std::uint32_t next = known.count;
    const std::uint32_t number =
        passed(has_others ? known.numbers.try_emplace(shared.get(), next).first->second : next);
    if (number > next) throw InputError("the saved image refers to something that it lacks");
    if (number == next) {
      ++known.count;
      if (is_reading()) shared = known.items.emplace_back(std::make_shared<T>());
      pass(const_cast<T&>(*shared));
    }
    if (is_reading()) shared = known.items[number];
  }

  template <class T>
  struct Shared {
    std::uint32_t count;
    std::unordered_map<const T*, std::uint32_t> numbers;
    std::vector<std::shared_ptr<T>> items;
  };

  std::tuple<Shared<Route>, Shared<ActionList>> shared_{};
};

void pass_fixtures(StateBytes& stream, Fixtures& fixtures) {
  Fixtures::Lists lists = fixtures.lists();
  stream.pass_all(lists);
  if (stream.is_reading()) fixtures.restore(lists);
}

void pass_terrain(StateBytes& stream, Terrain& terrain) {
  Terrain::Saved saved = terrain.save();
  stream.pass_all(saved);
  if (stream.is_reading()) terrain.restore(saved);
}

// The wheels, the grid, the crowd and the index by id are refilled from these few facts.
void pass_filing(StateBytes& stream, WorldState& world, Slot slot) {
  Schedule& schedule = world.schedule;
  if (stream.is_reading()) world.add_to_indices(slot);
  Tick think = schedule.thinks.booking(slot);
  Tick motion = schedule.motions.booking(slot);
  Cell cell = world.grid.cell_of(slot);
  bool in_crowd = world.crowd.has(slot);
  stream.pass_all(think, motion, cell, in_crowd);
  if (!stream.is_reading()) return;

  const Body& body = world.bodies[slot];
  schedule.thinks.book(slot, think);
  schedule.motions.book(slot, motion);
  world.crowd.enrol(slot, in_crowd);
  world.grid.note_cell(slot, cell);
  if (body.stands()) world.grid.insert(slot, group_of(body), cell);
  if (body.life != Life::gone) world.slots_by_id.emplace(body.id, slot);
  world.refile(slot);
  const std::unique_ptr<Extras>& extras = world.behaviours[slot].extras;
  if (extras && extras->leader != kNoEntity) world.followers.emplace(extras->leader, slot);
}

void pass_world(StateBytes& stream, WorldState& world) {
  const std::string maker = std::string(build_fingerprint()) + "/" +
                            std::to_string(world.kinds.size()) + "/" +
                            std::to_string(world.grid.cell_count());
  std::string stored_maker = maker;
  stream.pass_all(stored_maker);
  if (stored_maker != maker)
    throw InputError("the saved image is of another build, level or rules");

  stream.pass_all(world.seed, world.now, world.next_tick, world.has_listeners, world.heard_factions,
                  world.free_slots, world.vacated_slots, world.next_server_id, world.mobs_by_rate,
                  world.players, world.players_with_own_light, world.spawners, world.path_queue,
                  world.path_budget, world.strikes, world.last_attack_id, world.affected,
                  world.speeches, world.deaths, world.area_work, world.pulls, world.last_pull_id,
                  world.projectiles, world.zones, world.agenda, world.has_spawners_to_fill,
                  world.has_sight_multipliers, world.search_claims);
  stream.pass_all(world.annotations);
  stream.pass_all(world.former_owners);
  Schedule& schedule = world.schedule;
  stream.pass_all(schedule.sleepers, schedule.viewers, schedule.open_look_tick,
                  schedule.open_think_tick, schedule.overload);
  pass_fixtures(stream, world.fixtures);
  pass_terrain(stream, world.terrain);
  std::size_t slots = world.bodies.size();
  stream.pass_all(slots);
  if (stream.is_reading()) world.reserve_slots(slots);
  world.for_each_block([&](auto& block) { stream.pass_all(block); });
  for (Slot slot = 0; slot < world.bodies.size(); ++slot) pass_filing(stream, world, slot);
}

}  // namespace

std::string write_exact_state(const WorldState& world) {
  StateBytes stream;
  // Writing only reads it.
  pass_world(stream, const_cast<WorldState&>(world));
  return stream.take();
}

void read_exact_state(WorldState& world, std::string_view bytes) {
  StateBytes stream(bytes);
  pass_world(stream, world);
  if (!stream.is_spent()) throw InputError("the saved image goes on past its end");
  reindex_all(world);
  update_daylight(world);
}

}  // namespace mobmind
