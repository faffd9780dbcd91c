#include "sim/saving/exact_state.h"

#include <cstring>
#include <deque>
#include <unordered_map>

#include "core/input_error.h"
#include "sim/api/fingerprint.h"
#include "sim/entities/state.h"

namespace mobmind {

namespace {

template <class T, class... Listed>
constexpr bool kIsOneOf = (std::is_same_v<T, Listed> || ...);

// Copied byte for byte, so none of these may hold a pointer or a Name.
template <class T>
constexpr bool kIsPlain =
    std::is_arithmetic_v<T> || std::is_enum_v<T> ||
    kIsOneOf<T, Vec3, Cell, Handle, Body, TargetLinks, ThinkSchedule, Signals, Pose, Lineage,
             Contact, Source, Place, Rings, Waypoint, RouteStop, PathRequest, PlayerState,
             SpeechPause, Dying, Aftermath, DeathTimer, Door, Lamp, event::Contribution>;

// Lists a struct's members. It stops compiling when the struct gains one, which must be added here.
#define MOBMIND_IMAGE_OF(Type, ...) \
  void pass(Type& value) {          \
    auto& [__VA_ARGS__] = value;    \
    pass_all(__VA_ARGS__);          \
  }

// Passes state into bytes or out of them, so that one list serves both ways.
class Image {
 public:
  Image() = default;
  explicit Image(std::string_view bytes) : reading_(true), unread_(bytes) {}

  bool is_reading() const { return reading_; }
  bool is_spent() const { return unread_.empty(); }
  void reserve(std::size_t bytes) { written_.resize(bytes); }
  std::string take() {
    written_.resize(used_);
    return std::move(written_);
  }

  template <class... T>
  void pass_all(T&... values) {
    (pass(values), ...);
  }

 private:
  [[noreturn]] static void fail() { throw InputError("the saved image is cut short"); }

  void pass_bytes(void* value, std::size_t size) {
    if (reading_) {
      if (size > unread_.size()) fail();
      std::memcpy(value, unread_.data(), size);
      unread_.remove_prefix(size);
      return;
    }
    if (used_ + size > written_.size()) reserve((used_ + size) * 3 / 2);
    std::memcpy(&written_[used_], value, size);
    used_ += size;
  }

  template <class T>
  T passed(T value) {
    pass(value);
    return value;
  }

  template <class List>
  void pass_size(List& list) {
    const std::uint32_t size = passed(static_cast<std::uint32_t>(list.size()));
    if (!reading_) return;
    if (size > unread_.size()) fail();
    list.resize(size);
  }

  template <class T>
  void pass(T& value) {
    static_assert(kIsPlain<T> && std::is_trivially_copyable_v<T>);
    pass_bytes(&value, sizeof value);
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
  void pass(std::deque<T>& items) {
    pass_size(items);
    for (T& item : items) pass(item);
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
    if (reading_) name = Name(text);
  }

  // A route that several share is passed once, and then by its number.
  void pass(std::shared_ptr<const Route>& route) {
    if (!passed(route != nullptr)) return;
    const auto next = static_cast<std::uint32_t>(route_count_);
    const bool is_shared = !reading_ && route.use_count() > 1;
    const std::uint32_t number =
        passed(is_shared ? route_numbers_.try_emplace(route.get(), next).first->second : next);
    if (number > next) fail();
    if (number == next) {
      ++route_count_;
      if (reading_) route = routes_.emplace_back(std::make_shared<Route>());
      pass(const_cast<Route&>(*route));
    }
    if (reading_) route = routes_[number];
  }

  MOBMIND_IMAGE_OF(Route, stops, mode)
  MOBMIND_IMAGE_OF(Thing, id, tag, at, effect)
  MOBMIND_IMAGE_OF(SpawnerSetup, archetype, count, at, radius, respawn, route, leader)
  MOBMIND_IMAGE_OF(Spawner, setup, route, spawned)
  MOBMIND_IMAGE_OF(Effect, name, kind, duration, strength)
  MOBMIND_IMAGE_OF(Skill, name, range, damage, heal, windup, cooldown, radius, threat, taunt,
                   effect)
  MOBMIND_IMAGE_OF(ActiveEffect, effect, source, last_pulse, ends)
  MOBMIND_IMAGE_OF(Stats, health, max_health, armour, speed_factor, stunned, listed_as_affected,
                   hit_remembered_until, next_hit_reaction, effects, contributions)
  MOBMIND_IMAGE_OF(AttackSlot, rings, next_claim, held)
  MOBMIND_IMAGE_OF(Cooldown, skill, ready)
  MOBMIND_IMAGE_OF(Cooldowns, first, others)
  MOBMIND_IMAGE_OF(Strike, source, target, source_id, target_id, lands, event, attack_id, skill,
                   effect, needs_facing, misses)
  MOBMIND_IMAGE_OF(Senses, target, nearby_digest, contacts, has_news, has_challengers, evading,
                   provoked, was_called, heard_something, hold, must_drop, target_id, last_at,
                   blocked_since, forced, forced_until, next_call, nearby_players)
  MOBMIND_IMAGE_OF(Order, kind, to, speed, leader, tag)
  MOBMIND_IMAGE_OF(Extras, order, route, stop, walks_back, leader, seek, thing, seek_retry)
  MOBMIND_IMAGE_OF(Behaviour, state, tactic, has_destination, is_waiting, targets_shunned, rule,
                   home, home_yaw, destination, wait_until, aggression_until, no_path_since, extras)
  MOBMIND_IMAGE_OF(Movement, path, first, last, leg, started, leg_start, speed, start_yaw,
                   arrived_early, ticks_owed, to, aim, stop_short, wanted_speed, pace, meeting,
                   head_start, shortfall, doors_version, stopped, held_up_since, pushing_until,
                   sidestep, polygon, travel, gait, wanted_gait, strafing, wanted_strafing, partial,
                   hemmed_in, outdated, awaits_path, in_path_queue)
  MOBMIND_IMAGE_OF(Speech, pack, at, until)
  MOBMIND_IMAGE_OF(Deaths, dying, aftermaths, timers)

  bool reading_ = false;
  std::string_view unread_;
  std::string written_;
  std::size_t used_ = 0;
  std::size_t route_count_ = 0;
  std::unordered_map<const Route*, std::uint32_t> route_numbers_;
  std::vector<std::shared_ptr<Route>> routes_;
};

#undef MOBMIND_IMAGE_OF

void pass_fixtures(Image& image, Fixtures& fixtures) {
  std::vector<Door> doors(fixtures.doors().begin(), fixtures.doors().end());
  std::vector<Lamp> lamps(fixtures.lamps().begin(), fixtures.lamps().end());
  std::vector<Thing> things(fixtures.things().begin(), fixtures.things().end());
  std::uint32_t doors_version = fixtures.doors_version();
  image.pass_all(doors, lamps, things, doors_version);
  if (!image.is_reading()) return;
  if (doors.size() != fixtures.doors().size()) throw InputError("the saved image has other doors");
  fixtures.restore(doors, doors_version, std::move(lamps), std::move(things));
}

// The wheels, the grid, the crowd and the index by id are refilled from these few facts.
void pass_filing(Image& image, WorldState& world, Slot slot) {
  Schedule& schedule = world.schedule;
  if (image.is_reading()) world.add_to_indices(slot);
  Tick think = schedule.thinks.booking(slot);
  Tick motion = schedule.motions.booking(slot);
  Cell cell = world.grid.cell_of(slot);
  bool in_crowd = world.crowd.has(slot);
  image.pass_all(think, motion, cell, in_crowd);
  if (!image.is_reading()) return;

  const Body& body = world.bodies[slot];
  schedule.thinks.book(slot, think);
  schedule.motions.book(slot, motion);
  world.crowd.enrol(slot, in_crowd);
  world.grid.note_cell(slot, cell);
  if (body.stands()) world.grid.insert(slot, group_of(body), cell);
  if (body.life != Life::gone) world.slots_by_id.emplace(body.id, slot);
}

void pass_world(Image& image, WorldState& world) {
  const std::string maker = std::string(build_fingerprint()) + "/" +
                            std::to_string(world.kinds.size()) + "/" +
                            std::to_string(world.grid.cell_count());
  std::string stored_maker = maker;
  image.pass_all(stored_maker);
  if (stored_maker != maker)
    throw InputError("the saved image is of another build, level or rules");

  image.pass_all(world.seed, world.now, world.next_tick, world.listeners, world.keenest_hearing,
                 world.free_slots, world.vacated_slots, world.next_server_id, world.mobs_by_rate,
                 world.players, world.players_with_own_light, world.spawners, world.path_queue,
                 world.path_budget, world.strikes, world.last_attack_id, world.affected,
                 world.speeches, world.deaths, world.area_work);
  Schedule& schedule = world.schedule;
  image.pass_all(schedule.wakers, schedule.viewers, schedule.any_wakers, schedule.wake_cells,
                 schedule.open_look_tick, schedule.open_think_tick, schedule.overload);
  pass_fixtures(image, world.fixtures);
  std::size_t slots = world.bodies.size();
  image.pass_all(slots);
  if (image.is_reading()) world.reserve_slots(slots);
  world.for_each_block([&](auto& block) { image.pass_all(block); });
  for (Slot slot = 0; slot < world.bodies.size(); ++slot) pass_filing(image, world, slot);
}

}  // namespace

std::string write_exact_state(const WorldState& world) {
  constexpr std::size_t kUsualBytesASlot = 560;
  Image image;
  image.reserve(world.bodies.size() * kUsualBytesASlot + world.grid.cell_count() * 8);
  // Writing only reads it.
  pass_world(image, const_cast<WorldState&>(world));
  return image.take();
}

void read_exact_state(WorldState& world, std::string_view bytes) {
  Image image(bytes);
  pass_world(image, world);
  if (!image.is_spent()) throw InputError("the saved image goes on past its end");
}

}  // namespace mobmind
