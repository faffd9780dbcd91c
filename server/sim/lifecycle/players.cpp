#include "sim/lifecycle/players.h"

#include "sim/entities/state.h"
#include "sim/lifecycle/spawning.h"

namespace mobmind {

namespace {

PlayerState& player_in(WorldState& world, Slot slot) {
  return world.players[world.bodies[slot].index];
}

void announce_move(WorldState& world, const PlayerState& player) {
  const Body& body = world.bodies[player.slot];
  world.emit(player.slot,
             event::PlayerMoved{body.origin, body.facing.yaw, player.velocity, player.stance});
}

void note_course(const WorldState& world, PlayerState& player, Vec3 at, Vec3 velocity) {
  // Anything faster is a teleport, and updates that lie farther apart say nothing of a course.
  constexpr float kFastest = 15;
  const Tick longest_gap = world.ticks(0.5F);
  const Tick gap = world.now - std::exchange(player.updated, world.now);
  if (gap > 0) player.update_gap = gap <= longest_gap ? gap : 1;
  if (velocity != Vec3(0)) {
    player.course = flat(velocity);
    player.course_expires = world.now + world.ticks(1);
  } else if (gap > 0) {
    const Vec2 estimate = flat(at - world.bodies[player.slot].origin) / world.seconds(gap);
    const bool is_sound = gap <= longest_gap && length_squared(estimate) <= squared(kFastest);
    player.course = is_sound ? estimate : Vec2(0);
    player.course_expires = world.now + 2 * player.update_gap;
  }
}

void move_player(WorldState& world, PlayerState& player, Vec3 at, Vec3 velocity) {
  note_course(world, player, at, velocity);
  // The navmesh lies a little above or below the floor, which is no jump.
  constexpr float kOnTheGround = 0.4F;
  const std::optional<Ground> ground = ground_below(world.level->navmesh(), at);
  player.altitude = ground && at.y - ground->at.y > kOnTheGround ? at.y - ground->at.y : 0;
  world.bodies[player.slot].origin = at;
  player.velocity = velocity;
  player.velocity_expires = world.now + world.ticks(1);
  update_cell(world, player.slot);
  update_view(world, player);
  announce_move(world, player);
}

void set_light(WorldState& world, PlayerState& player, std::optional<float> light) {
  world.players_with_own_light += (light ? 1 : 0) - (player.light ? 1 : 0);
  player.light = light;
}

void set_hidden(WorldState& world, PlayerState& player, bool hidden) {
  if (std::exchange(player.hidden, hidden) != hidden) announce_profile(world, player.slot);
}

Slot add_player(WorldState& world, const command::Player& update) {
  const Slot slot = take_slot(world, update.id);
  Body& body = world.bodies[slot];
  body.is_player = true;
  body.index = static_cast<std::uint16_t>(world.players.size());
  body.origin = update.at;
  body.facing = Facing::fixed(update.yaw.value_or(0));
  const bool hidden = update.hidden.value_or(false);
  world.players.push_back({.slot = slot, .hidden = hidden});
  Stats& stats = world.stats[slot];
  stats.max_health = update.max_health.value_or(update.health.value_or(0));
  stats.health = std::min(update.health.value_or(stats.max_health), stats.max_health);
  world.emit(slot, event::PlayerJoined{body.origin, body.facing.yaw, stats.health, stats.max_health,
                                       world.rules->factions[kPlayerFaction].name, hidden});
  enter_grid(world, slot);
  return slot;
}

void stroll_on(WorldState& world, PlayerState& player) {
  const Stroll stroll = *player.stroll;
  const float length = glm::distance(stroll.from, stroll.to);
  const float covered = stroll.speed * world.seconds(world.now - stroll.started);
  if (covered >= length) {
    player.stroll.reset();
    move_player(world, player, stroll.to, Vec3(0));
    return;
  }
  const Vec3 heading = (stroll.to - stroll.from) / length;
  move_player(world, player, stroll.from + heading * covered, heading * stroll.speed);
}

void make_player_footstep(WorldState& world, PlayerState& player) {
  if (player.velocity == Vec3(0) || world.now < player.next_footstep) return;
  player.next_footstep = world.now + footstep_ticks(world);
  const PlayerRules& rules = world.rules->players;
  const float usual = player.stance == Stance::crouching ? rules.crouch_footsteps : rules.footsteps;
  hear(world,
       {world.position_of(player.slot), footstep_loudness(usual, glm::length(player.velocity)),
        world.handle_of(player.slot)});
}

}  // namespace

void update_view(WorldState& world, PlayerState& player) {
  const Cell cell = world.grid.cell_of(player.slot);
  const float radius = player.view_radius.value_or(world.rules->players.view_radius);
  if (cell == player.viewed_from && radius == player.viewed_radius) return;
  count_viewer(world, cell, radius, 1);
  if (player.viewed_radius >= 0) count_viewer(world, player.viewed_from, player.viewed_radius, -1);
  player.viewed_from = cell;
  player.viewed_radius = radius;
}

void update_player(WorldState& world, const command::Player& update) {
  const Handle known = world.handle_for(update.id);
  const Slot slot = known ? known.slot : add_player(world, update);
  Body& body = world.bodies[slot];
  PlayerState& player = player_in(world, slot);
  Stats& stats = world.stats[slot];
  if (update.yaw) body.facing = Facing::fixed(*update.yaw);
  if (update.stance) player.stance = *update.stance;
  if (update.light) set_light(world, player, *update.light >= 0 ? update.light : std::nullopt);
  if (update.armour) stats.armour = *update.armour;
  if (update.view_radius) player.view_radius = update.view_radius;
  player.stroll.reset();
  // The player hides before it moves and shows itself afterwards, so no hidden place is given away.
  if (update.hidden == true) set_hidden(world, player, true);
  move_player(world, player, update.at, update.velocity);
  if (update.hidden == false) set_hidden(world, player, false);

  // The dead come back only by `revive`, so that an update in flight cannot undo a death.
  if ((!update.health && !update.max_health) || body.life != Life::alive) return;
  const float most =
      update.max_health.value_or(std::max(update.health.value_or(0), stats.max_health));
  set_health(world, slot, update.health.value_or(stats.max_health > 0 ? stats.health : most), most);
  if (stats.health == 0 && stats.max_health > 0) begin_dying(world, slot, kNoEntity);
}

void begin_stroll(WorldState& world, Slot slot, Vec3 to, float speed) {
  PlayerState& player = player_in(world, slot);
  if (player.stroll) stroll_on(world, player);
  Body& body = world.bodies[slot];
  player.stroll = {body.origin, to, speed, world.now};
  body.facing = Facing::fixed(yaw_of(unit_or(flat(to - body.origin), body.facing.forward)));
}

void stop_player(WorldState& world, Slot slot) {
  PlayerState& player = player_in(world, slot);
  // A stroll turns the player even before its first step.
  const bool was_strolling = std::exchange(player.stroll, std::nullopt).has_value();
  player.course = Vec2(0);
  if (std::exchange(player.velocity, Vec3(0)) != Vec3(0) || was_strolling)
    announce_move(world, player);
}

void forget_player(WorldState& world, Slot slot) {
  PlayerState& player = player_in(world, slot);
  set_light(world, player, std::nullopt);
  count_viewer(world, player.viewed_from, player.viewed_radius, -1);
  world.bodies[world.players.back().slot].index = world.bodies[slot].index;
  player = world.players.back();
  world.players.pop_back();
}

void run_players(WorldState& world) {
  for (PlayerState& player : world.players) {
    if (player.stroll && world.stats[player.slot].speed_factor == 0)
      stop_player(world, player.slot);
    if (player.stroll) stroll_on(world, player);
    if (world.now >= player.course_expires) player.course = Vec2(0);
    if (world.now >= player.velocity_expires) stop_player(world, player.slot);
  }
}

void make_player_footsteps(WorldState& world) {
  if (!world.has_listeners) return;
  for (PlayerState& player : world.players) make_player_footstep(world, player);
}

}  // namespace mobmind
