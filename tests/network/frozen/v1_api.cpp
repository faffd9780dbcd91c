// This file uses the C++ library as release 0.1.0 allowed. Never change what it uses or expects.

#include <flatbuffers/minireflect.h>
#include <gtest/gtest.h>
#include <mobmind/client.h>

#include <fstream>
#include <regex>

#include "support/files.h"

namespace mobmind::released {
namespace {

using namespace client;

// Fields that later releases add are absent or empty here, and so are left out.
template <class Message>
std::string written(const Message& message, const flatbuffers::TypeTable& kinds) {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(message.write(builder));
  const auto kind = static_cast<std::size_t>(message.kind);
  const std::string text = flatbuffers::FlatBufferToString(
      builder.GetBufferPointer(), kinds.type_refs[kinds.type_codes[kind].sequence_ref]());
  static const std::regex empty(R"(, \w+: (""|\[ *\]))");
  return std::string(kinds.names[kind]) + ' ' + std::regex_replace(text, empty, "") + '\n';
}

TEST(ReleasedApi, EveryArgumentGoesIntoTheFieldThatItDid) {
  using namespace command;
  using namespace request;
  const Vec3 a{1, 2, 3};
  const Vec3 b{4, 5, 6};
  const PlayerUpdate player{1, a, 2, b, wire::Stance::crouching, 3, 4, 5, 6};
  const NewMob mob{1, "a", a, 2, {RouteStop{b, 3}}, wire::RouteMode::back_and_forth, 4, 5};
  std::string all;
  // clang-format off
  for (const Command& each : {
      set_player(player), set_player({.id = 1, .at = a}), set_players({player}), walk(1, a),
      walk(1, a, 2), command::remove(1), spawn(mob), spawn({.archetype = "a", .at = a}),
      damage(1, 2, 3), damage(1, 2, 3, "a"), heal(1, 2, 3), set_health(1, 2), set_health(1, 2, 3),
      command::kill(1), command::kill(1, 2), revive(1), revive(1, 2), use_skill(1, "a", 2),
      apply_effect(1, 2, "a"), apply_effect(1, 2, "a", 3), taunt(1, 2), taunt(1, 2, 4),
      make_noise(a), make_noise(a, 2, 3), speak(1, 2), set_door(1, true),
      set_lamp(LampUpdate{1, true, a, 2, 3}), set_lamp({.id = 1}), set_thing(1, "a", a),
      set_thing(1, "a", a, "b"), remove_thing(1), set_faction(1, "a"), set_untargetable(1),
      set_untargetable(1, false), teleport(1, a), teleport(1, a, 2, true), knockback(1, a, 2),
      knockback(1, a, 2, 3), order_move(1, a), order_move(1, a, 2), order_follow(1, 2),
      order_attack(1, 2), order_seek(1, "a"), release(1), set_rate(1, 2), recalculate(1),
      report({MobPosition{1, a, 2}})}) {
    all += written(each, *wire::CommandBodyTypeTable());
  }
  const auto ask = [&]<class... Body>(const Request<Body>&... each) {
    ((all += written(each, *wire::RequestBodyTypeTable())), ...);
  };
  ask.operator()<wire::SightAnswer, wire::NearbyEnemiesAnswer, wire::LineOfSightAnswer, wire::WorldList>(
      sight(1), nearby_enemies(1), line_of_sight(a, b), list_worlds());
  ask.operator()<wire::PathAnswer, wire::PathAnswer, wire::WhyAnswer, wire::WhyAnswer>(
      path(a, b), path(a, b, 1), why(1), why(1, 2));
  ask.operator()<wire::RandomPointsAnswer, wire::RandomPointsAnswer, wire::WorldInfo, wire::WorldInfo>(
      random_points(2, 3), random_points(2, 3, a, 4), create_world("a", "b"),
      create_world("a", "b", 1, true));
  ask.operator()<wire::MovedMob, wire::MovedMob, void, void, void, void>(
      move_mob(1, "a", a), move_mob(1, "a", a, 2, 3), destroy_world("a"), step(), step(2),
      set_paused(true));
  ask.operator()<void>(step_to(2));
  // clang-format on
  std::ifstream file(testing::source_dir() / "tests/network/frozen/v1_api.txt");
  EXPECT_EQ(all, std::string(std::istreambuf_iterator<char>(file), {}));
}

// The rest of the promise is that this compiles, with the members in this order.
// clang-format off
[[maybe_unused]] void use_every_name(Loop& loop, Session& session, const wire::Event& event) {
  const Vec3 v{.x = 1, .y = 2, .z = 3};
  const Motion motion{.start = 1, .at = v, .to = v, .points = {v}, .speed = 1,
      .gait = wire::Gait::run, .yaw = 1, .strafing = true, .advisory = true};
  const Entity entity{.id = 1, .target = 1, .is_player = true, .type = wire::MobType::ally,
      .state = wire::MobState::return_, .rate = wire::Rate::near, .stance = wire::Stance::standing,
      .detected = true, .aggression = true, .action_delay = true, .untargetable = true, .health = 1,
      .max_health = 1, .sight_radius = 1, .sight_angle = 1, .turn_rate = 1, .radius = 1,
      .tick_rate = 1, .at = v, .velocity = v, .motion = motion,
      .turn = Turn{.from = 1, .to = 1, .start = 1}, .archetype = "", .faction = "", .clip = "",
      .effects = {""}};
  PlayerUpdate player{.id = 1, .at = v, .yaw = 1, .velocity = v, .stance = {}, .light = 1,
      .health = 1, .armour = 1, .view_radius = 1};
  player.at.x = player.velocity.x;
  const Options options{.servers = {""}, .tls = TlsOptions{.ca_file = "", .server_name = ""},
      .role = wire::Role::host, .world = "", .lobby = true, .host = "", .token = "",
      .fresh_token = [] { return ""; }, .subscription = Subscription{.interest = wire::Interest::area,
      .min = v, .max = v, .player = 1, .radius = 1, .kinds = {wire::EventBody::Died}},
      .client_name = "", .keep_replica = true, .reconnect = true, .first_backoff = Duration(1),
      .longest_backoff = {}, .connect_timeout = {}, .give_up_after = {}, .max_frame_bytes = 1,
      .max_pending = 1};
  const Clock::time_point time = Clock::now();
  const auto use = [](const auto&...) {};
  Replica replica(20);
  std::vector<std::uint8_t> output;
  use(NewMob{.id = 1, .archetype = "", .at = v, .yaw = 1, .route = {{.at = v, .wait = 1}},
      .route_mode = wire::RouteMode::loop, .leader = 1, .health = 1},
      LampUpdate{.id = 1, .on = true, .at = v, .radius = 1, .intensity = 1},
      MobPosition{.mob = 1, .at = v, .yaw = 1}, Command{.kind = {}, .write = TableWriter()},
      replica.doors().at(1) == Door{.open = true, .min = v, .max = v}, Door{true, v, v},
      replica.lamps().at(1) == Lamp{.on = true, .at = v, .radius = 1, .intensity = 1},
      replica.things().at(1) == Thing{.tag = "", .at = v}, Lamp{true, v, 1, 1}, Thing{"", v},
      replica.entities().at(1) == entity, replica.find(EntityId{1}), entity.position_at(1.5),
      entity.yaw_at(1.5), entity.is_travelling(), entity.is_steering(),
      adds_entity(event.body_type()), removes_entity(event.body_type()), is_known(event),
      vec_of(nullptr), text_of(nullptr), points_of(nullptr), v + v - v * 2, length(v),
      distance(v, v), kDegreesPerRadian, wrap_yaw(1), yaw_of(v), direction_of(1), to_unity(v),
      from_unity(v), yaw_to_unity(1), yaw_from_unity(1), to_unreal(v), from_unreal(v),
      yaw_to_unreal(1), yaw_from_unreal(1), Subscription::none(), Subscription::world(),
      Subscription::area(v, v), ErrorKind::unreachable, ErrorKind::tls, ErrorKind::timeout,
      ErrorKind::connection_lost, ErrorKind::closed_by_server,
      describe(Error{.kind = ErrorKind::protocol, .message = "", .will_retry = true, .reason = {},
      .server = "", .redirect = ""}),
      Result{.refusal = {}, .lost = true, .message = "", .tick = Tick{1}, .id = 1}.ok(),
      session.replica(), session.tick(), session.now(), session.now(time), session.tick_rate(),
      session.world(), session.is_connected(), session.is_synced(), session.is_paused(),
      session.options(), session.pending(), session.receive(Bytes(), time).has_value(),
      session.check_heartbeat(time).has_value(), Session(options), Replica(),
      loop.poll_until([] { return true; }, Duration(1)));
  replica.reset(20), replica.apply(1, event), loop.poll(), loop.poll(Duration(1));
  session.on_connected = [](const wire::Welcome&) {};
  session.on_error = [](const Error&) {};
  session.on_synced = [] {};
  session.on_tick = [](const wire::Batch&) {};
  session.on_message = [](const wire::ServerMessage&, std::size_t) {};
  session.on_event = [](const wire::Event&) {};
  session.on_target_changed = [](const Entity&, const wire::TargetChanged&) {};
  session.on_target_found = [](const Entity&, const wire::TargetFound&) {};
  session.on_target_lost = [](const Entity&, const wire::TargetLost&) {};
  session.on_added = session.on_removed = [](const Entity&) {};
  session.on<wire::Died>([](EntityId, const wire::Died&) {});
  session.subscribe(Subscription::follow(1, 1)), session.set_token("");
  session.send(Command()), session.send(Command(), ResultCallback([](const Result&) {}));
  session.ask(request::step()), session.ask(request::step(), [](const Result&) {});
  session.ask(request::sight(1), [](const Result&, const wire::SightAnswer*) {});
  session.begin(time), session.take_output(output, time), session.settle(), session.say_goodbye();
  session.end(true);
  Client client(loop, options);
  client.flush(), client.close(), client.restart(), client.cut(), client.set_reading(true);
  use(client.is_stopped(), static_cast<Session&>(client));
}
// clang-format on

}  // namespace
}  // namespace mobmind::released
