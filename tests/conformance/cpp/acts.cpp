#include "acts.h"

namespace mobmind::conformance {

namespace {

using namespace client;
using namespace client::command;

constexpr EntityId kDummy = kBig + 3;
constexpr EntityId kDoor = kBig + 7;
constexpr EntityId kLamp = kBig + 9;
constexpr EntityId kThing = kBig + 11;
constexpr EntityId kFriend = ~0ULL;
constexpr EntityId kPatrol = 2;
constexpr EntityId kPuppet = 3;
constexpr EntityId kSeeker = 4;
constexpr EntityId kVictim = 5;
constexpr EntityId kTurncoat = 6;
constexpr EntityId kSpare = 7;
constexpr EntityId kWarden = 20;
constexpr EntityId kPet = 21;

Vec3 at(float x, float z) { return {x, 0, z}; }

std::vector<Command> arrive() {
  return {
      set_player({.id = kHero,
                  .at = at(6.5, 5.5),
                  .yaw = 270,
                  .light = 1,
                  .health = 500,
                  .armour = 25,
                  .view_radius = 20}),
      set_players({{.id = kFriend,
                    .at = at(2.5, 9.5),
                    .yaw = 90,
                    .velocity = at(1, 0),
                    .stance = wire::Stance::crouching,
                    .health = 50}}),
      spawn({.id = kWolf,
             .archetype = "ghoul",
             .at = at(14.5, 2.5),
             .yaw = 45,
             .route = {{at(14.5, 2.5), 0.5}, {at(20.5, 2.5), 0}},
             .route_mode = wire::RouteMode::back_and_forth,
             .health = 80}),
      spawn({.archetype = "ghoul", .at = at(30.5, 9.5), .leader = kPatrol}),
      set_door(kDoor, true),
      set_lamp({.id = kLamp, .on = true, .at = Vec3{44, 2, 5}, .radius = 6, .intensity = 2}),
      set_thing(kThing, "caché", at(9.5, 9.5)),
      set_thing(2, "heal", at(28.5, 1.5), "chill"),
      set_obstacle(1, at(44, 6), {45, 2, 7}, 30),
      set_obstacle(2, at(46, 6), {47, 2, 7}),
      set_door(2, false, at(42, 4), Vec3{43, 3, 5}),
      set_region(
          {.name = "town", .min = at(42, 1), .max = Vec3{47, 3, 4}, .safe = true, .cost = 2}),
      set_untargetable(kFriend),
      damage(999, kHero, 1),
  };
}

std::vector<Command> fight() {
  return {
      damage(kDummy, kHero, 30),
      heal(kDummy, kHero, 5),
      apply_effect(kDummy, kHero, "chill", 60),
      apply_effect(kWolf, 0, "chill", 60),
      use_skill(kHero, "bolt", kGuard),
      taunt(kPatrol, kHero, 1),
      make_noise(at(20.5, 5.5), 2, kHero),
      speak(kGuard, kHero),
      command::kill(kVictim, kHero),
      walk(kHero, at(9.5, 7.5), 2),
      spawn({.archetype = "post", .at = at(8.5, 1.5)}),
      set_rate(kWolf, 0.5),
      recalculate(kGuard),
      order_seek(kSeeker, "heal"),
      knockback(kWolf, at(0, 1), 2),
  };
}

std::vector<Command> zeros() {
  return {
      damage(kDummy, 0, 7),
      set_untargetable(kFriend, false),
      set_player({.id = kFriend, .at = at(0, 0), .yaw = 0, .stance = wire::Stance::standing}),
      set_health(kFriend, 0, 75),
      set_lamp({.id = kLamp, .on = false, .intensity = 0}),
      set_door(kDoor, false),
      apply_effect(kDummy, 0, "chill", 0),
      revive(kVictim, 10),
      set_faction(kTurncoat, "neutral"),
      teleport(kTurncoat, at(45.5, 9.5), 0, true),
      remove_thing(2),
      set_obstacle(1, at(44, 6), {45, 2, 7}, 0, false),
      remove_obstacle(2),
      remove_door(2),
      set_region({.name = "town", .safe = false}),
      order_move(kWolf, at(40.5, 1.5), 1),
      order_follow(kPatrol, kWolf),
      order_attack(kGuard, kHero),
      release(kSeeker),
      report({{.mob = kPuppet, .at = at(18.5, 8.5), .yaw = 0}}),
      command::remove(kSpare),
  };
}

std::vector<Command> encounter() {
  return {
      set_player({.id = kHero, .at = at(20.5, 9.5), .max_health = 500}),
      spawn({.id = kWarden,
             .archetype = "warden",
             .at = at(20.5, 2.5),
             .multiply = Multipliers{.health = 2},
             .label = "boss"}),
      spawn({.id = kPet,
             .archetype = "post",
             .at = at(22.5, 9.5),
             .owner = kHero,
             .visible_to = {kHero}}),
      set_stats(kWarden, {.health = 3}),
      set_mode(kWarden, "furious"),
      cast(kWarden, "fire", kHero),
      use_skill(kHero, "dart", 0, at(40, 9.5)),
      say_text(kWarden, "burn", kHero),
      send_signal("gong"),
      count("waves", {}, 0),
      set_spawner({.name = "wave", .count = 2, .weights = {{"post", 2}}, .at = at(5, 8)}),
      set_light(0.25),
      taunt(kGuard, kHero, 1),
      change_threat(kGuard, kHero, 5),
      call_pack(kGuard, 1),
      dash(kSeeker, 0, at(44.5, 8.5), 6),
      flee(kTurncoat, 2),
      reset(kPatrol),
  };
}

}  // namespace

std::vector<Command> commands_of(std::string_view act) {
  if (act == "arrive") return arrive();
  if (act == "fight") return fight();
  if (act == "zeros") return zeros();
  if (act == "encounter") return encounter();
  if (act == "interrupt")
    return {use_skill(kHero, "fire", 0, at(20.5, 4)), apply_effect(kHero, 0, "daze", 1)};
  if (act == "leave") return {command::remove(kHero)};
  return {};
}

}  // namespace mobmind::conformance
