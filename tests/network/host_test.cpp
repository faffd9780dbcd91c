// Commands, queries, hosts and worlds.

#include <cmath>

#include "rig.h"
#include "runtime/tick/pacing.h"

namespace mobmind::testing {
namespace {

using namespace std::chrono_literals;
using Why = wire::Refusal;

constexpr client::Vec3 kBeforeTheGuard{14, 0, 10.5F};

// By number: each one's refusal.
std::map<std::uint64_t, Why> collect_results(Socket& socket, std::size_t count) {
  std::map<std::uint64_t, Why> results;
  while (results.size() < count) {
    for (const wire::CommandResult* result : *socket.expect<wire::Results>().results()) {
      results[result->sequence()] = result->refusal();
    }
  }
  return results;
}

TEST(Commands, AreAcknowledgedWithTheirTickAfterItsBatch) {
  Rig rig;
  Player host(rig.loop, rig.host());
  host.step(4);
  bool was_in_replica = false;
  client::Result result;
  host.link.send(send::spawn({.archetype = "guard", .at = {30, 0, 30}}), [&](const auto& answered) {
    result = answered;
    was_in_replica = host.link.replica().find(result.id) != nullptr;
  });
  host.step(2);
  EXPECT_TRUE(result.ok() && was_in_replica);
  EXPECT_EQ(result.tick, 5U);
  EXPECT_TRUE(is_server_id(result.id));
}

TEST(Commands, EveryKindReachesTheWorld) {
  Rig rig;
  Player host(rig.loop, rig.host());
  const std::vector<client::Command> all{
      send::set_player({.id = 100, .at = kBeforeTheGuard, .yaw = 0, .health = 500}),
      send::set_players({{101, {50, 0, 50}}, {102, {52, 0, 50}}}),
      send::walk(101, {55, 0, 50}),
      send::spawn({.id = 3, .archetype = "puppet", .at = {80, 0, 80}}),
      send::use_skill(100, "bolt", 1),
      send::damage(2, 100, 10),
      send::heal(2, 0, 5),
      send::set_health(2, 50, 200),
      send::kill(2),
      send::revive(2),
      send::apply_effect(2, 100, "chill"),
      send::taunt(1, 100),
      send::make_noise({5, 0, 5}),
      send::speak(1, 100),
      send::set_door(7, true),
      send::set_lamp({.id = 1, .on = false}),
      send::set_thing(1, "cover", {30, 0, 30}),
      send::order_seek(2, "cover"),
      send::remove_thing(1),
      send::set_faction(102, "enemy"),
      send::set_untargetable(101),
      send::teleport(2, {60, 0, 60}),
      send::knockback(2, {1, 0, 0}, 2),
      send::order_move(2, {65, 0, 60}),
      send::order_follow(2, 1),
      send::order_attack(2, 100),
      send::release(2),
      send::set_rate(2, 0.5F),
      send::recalculate(2),
      send::report({{3, {82, 0, 80}}}),
      send::remove_door(7),
      send::set_obstacle(1, {90, 0, 10}, {92, 2, 12}),
      send::remove_obstacle(1),
      send::set_region(
          {.name = "town", .min = client::Vec3{100, 0, 10}, .max = client::Vec3{110, 3, 20}}),
      send::cast(1, "bolt", 100),
      send::set_mode(1, "alert"),
      send::say_text(1, "Halt!"),
      send::dash(2, 0, client::Vec3{70, 0, 60}),
      send::flee(1),
      send::call_pack(1),
      send::change_threat(1, 100, 5),
      send::send_signal("gong"),
      send::count("waves"),
      send::set_spawner(
          {.name = "wave", .count = 1, .weights = {{"guard", 1}}, .at = client::Vec3{140, 0, 20}}),
      send::set_light(0.5F),
      send::reset(1),
      send::set_stats(1, {.health = 2}),
      send::remove(102)};
  ASSERT_EQ(all.size(), static_cast<std::size_t>(wire::CommandBody::MAX));
  for (const client::Command& command : all) {
    const client::Result result = host.apply(command);
    EXPECT_TRUE(result.ok()) << wire::EnumNameCommandBody(command.kind) << ": " << result.message;
  }
  EXPECT_EQ(rig.view(3)->at.x, 82);
  EXPECT_EQ(rig.view(2)->max_health, 200);
  EXPECT_FALSE(host.link.replica().lamps().at(1).on);
}

TEST(Commands, ABadOneIsRefusedAloneAndNamesItsField) {
  Rig rig;
  Player host(rig.loop, rig.host());
  const auto no_body = [](Builder&) { return flatbuffers::Offset<void>(); };
  const auto no_place = [](Builder& builder) {
    return wire::CreateSetPlayer(builder, 100).Union();
  };
  const std::vector<std::tuple<client::Command, Why, std::string>> cases{
      {send::damage(1, 0, NAN), Why::bad_value, "damage.amount"},
      {send::damage(1, 0, -1), Why::bad_value, "damage.amount"},
      {send::damage(77, 0, 1), Why::unknown_id, "damage.target"},
      {send::set_players({{100, {5, 0, 5}}, {101, {INFINITY, 0, 0}}}), Why::bad_value, "(entry 1)"},
      {send::set_player({.id = 100, .stance = wire::Stance{9}}), Why::bad_value, "player.stance"},
      {send::set_player({.id = kFirstServerId}), Why::bad_value, "player.id"},
      {{wire::CommandBody::SetPlayer, no_place}, Why::bad_value, "player.at: is missing"},
      {send::spawn({.archetype = "gh\xC0\xAFoul"}), Why::bad_value, "UTF-8"},
      {send::spawn({.archetype = std::string(129, 'x')}), Why::bad_value, "128 bytes"},
      {send::spawn({.archetype = "dragon", .at = {5, 0, 5}}), Why::unknown_name, "archetype"},
      {send::spawn({.archetype = "guard", .at = {-50, 0, 5}}), Why::off_navmesh, "spawn.at"},
      {{wire::CommandBody::Damage, no_body}, Why::unsupported, "no body"},
      {{wire::CommandBody::NONE, no_body}, Why::unsupported, "no body"},
      // The runtime's own commands must not be reachable past the end of the schema's.
      {{wire::CommandBody{static_cast<int>(wire::CommandBody::MAX) + 1}, no_place},
       Why::unsupported,
       "unknown"}};
  for (const auto& [command, refusal, words] : cases) {
    host.link.send(send::damage(2, 0, 1));
    const client::Result result = host.apply(command);
    EXPECT_EQ(result.refusal, refusal) << result.message;
    EXPECT_NE(result.message.find(words), std::string::npos) << result.message;
  }
  EXPECT_EQ(rig.view(1)->health, 100);
  EXPECT_EQ(rig.view(2)->health, static_cast<float>(100 - cases.size()));
  EXPECT_EQ(host.link.replica().entities().size(), 2U);
}

TEST(Commands, AreAppliedOnceHoweverOftenTheyAreSent) {
  runtime::Settings settings = test_settings();
  settings.kept_results = 3;
  Rig rig(settings);
  const Frame three = commands(1, {send::damage(1, 0, 1), send::kill(77), send::damage(1, 0, 2)});
  for (int round = 0; round < 3; ++round) {
    Socket socket(rig.server().port());
    socket.write(hello(wire::Role::host, "zone"));
    const auto& welcome = socket.expect<wire::Welcome>();
    EXPECT_EQ(welcome.host_known(), round > 0);
    EXPECT_EQ(welcome.last_sequence(), round > 0 ? 3U : 0U);
    for (const Frame& frame : {three, three, step_request()}) socket.write(frame);
    EXPECT_EQ(collect_results(socket, 3),
              (std::map<std::uint64_t, Why>{{1, Why::none}, {2, Why::unknown_id}, {3, Why::none}}));
    socket.expect<wire::Reply>();
  }
  Socket socket(rig.server().port());
  socket.write(hello(wire::Role::host, "zone"));
  socket.write(commands(4, {send::damage(1, 0, NAN)}));
  socket.write(three);
  EXPECT_EQ(collect_results(socket, 4).at(1), Why::forgotten);
  EXPECT_EQ(rig.view(1)->health, 97);
}

TEST(Commands, SurviveCutConnectionsInRealTime) {
  runtime::Settings settings = test_settings();
  settings.stepped = false;
  Rig rig(settings);
  Player host(rig.loop, rig.host());
  int applied = 0;
  for (int i = 0; i < 60; ++i) {
    host.link.send(send::damage(2, 0, 1), [&](const auto& result) { applied += result.ok(); });
    rig.loop.poll(1ms);
    if (i % 7 == 3) host.link.cut();
  }
  rig.until([&] { return host.link.pending() == 0; });
  EXPECT_EQ(applied, 60);
  EXPECT_EQ(rig.view(2)->health, 40);
}

TEST(Commands, AFullQueueOrWorldRefusesThemAndStillSteps) {
  runtime::Settings settings = test_settings();
  settings.max_queued_commands = 3;
  settings.max_entities = 4;
  Rig rig(settings);
  Socket socket(rig.server().port());
  const client::Command spawn = send::spawn({.archetype = "guard", .at = {30, 0, 30}});
  for (const Frame& frame : {hello(wire::Role::host), commands(1, {spawn, spawn, spawn}),
                             commands(4, {spawn}), step_request()}) {
    socket.write(frame);
  }
  EXPECT_EQ(collect_results(socket, 4),
            (std::map<std::uint64_t, Why>{
                {1, Why::none}, {2, Why::none}, {3, Why::limit}, {4, Why::busy}}));
}

TEST(Hosts, EachOwnsItsPlayers) {
  Rig rig;
  Player east(rig.loop, rig.host("east"));
  Player west(rig.loop, rig.host("west"));
  ASSERT_TRUE(east.apply(send::set_player({.id = 100, .at = {50, 0, 50}, .health = 10})).ok());
  for (const client::Command& command :
       {send::set_player({100, {1, 0, 1}}), send::set_players({{101, {1, 0, 1}}, {100, {1, 0, 1}}}),
        send::walk(100, {1, 0, 1}), send::remove(100), send::set_untargetable(100),
        send::set_faction(100, "ally")}) {
    EXPECT_EQ(west.apply(command).refusal, Why::not_owner);
  }
  EXPECT_FALSE(rig.view(101));
  EXPECT_TRUE(west.apply(send::damage(100, 0, 1)).ok());
  // A refused claim on a mob's id leaves the mob to everyone.
  EXPECT_FALSE(west.apply(send::set_player({1, {1, 0, 1}})).ok());
  EXPECT_TRUE(east.apply(send::remove(1)).ok());
  EXPECT_TRUE(east.apply(send::remove(100)).ok());
  EXPECT_TRUE(west.apply(send::set_player({100, {1, 0, 1}})).ok());
}

TEST(Hosts, AVanishedOnesPlayersAreUntargetableUntilItReturns) {
  Rig rig;
  Player clock(rig.loop, rig.host("clock"));
  {
    Player zone(rig.loop, rig.host("zone"));
    zone.apply(send::set_players({{100, kBeforeTheGuard}, {101, {50, 0, 50}}}));
    zone.apply(send::set_untargetable(101));
    zone.step(10);
    EXPECT_EQ(rig.view(1)->target, 100U);
  }
  rig.until([&] { return rig.stats().clients[runtime::Role::host] == 1; });
  clock.step();
  EXPECT_TRUE(rig.view(100)->untargetable);
  EXPECT_EQ(rig.view(1)->target, kNoEntity);

  Player zone(rig.loop, rig.host("zone"));
  zone.step();
  EXPECT_FALSE(rig.view(100)->untargetable);
  EXPECT_TRUE(rig.view(101)->untargetable);
  Player twin(rig.loop, rig.host("zone"));
  EXPECT_EQ(zone.close_reason(), wire::CloseReason::replaced);
  twin.step();
  EXPECT_FALSE(rig.view(100)->untargetable);
}

TEST(Hosts, AVanishedOnesPlayersAreRemovedAfterTheGrace) {
  runtime::Settings settings = test_settings();
  settings.host_grace = 0.01;
  settings.max_hosts = 2;
  Rig rig(settings);
  Player clock(rig.loop, rig.host("clock"));
  clock.apply(send::set_player({101, {50, 0, 50}}));
  {
    Player zone(rig.loop, rig.host("zone"));
    zone.apply(send::set_player({100, {50, 0, 50}}));
    EXPECT_EQ(Player(rig.loop, rig.host("third")).close_reason(), wire::CloseReason::server_full);
  }
  rig.until([&] { return rig.has_logged("has not come back"); });
  clock.step();
  EXPECT_FALSE(rig.view(100));
  EXPECT_TRUE(rig.view(101));
  EXPECT_TRUE(Player(rig.loop, rig.host("third")).link.is_synced());
}

TEST(Queries, AnswerForTheLastTick) {
  Rig rig;
  Player host(rig.loop, rig.host());
  host.apply(send::set_player({100, kBeforeTheGuard}));
  host.step(10);
  Player asker(rig.loop, rig.observer());
  const auto check = [&](auto question, auto holds) {
    const client::Result result =
        asker.request(question, [&](const auto& answer) { EXPECT_TRUE(holds(answer)); });
    EXPECT_TRUE(result.ok() && result.tick == 11) << result.message;
  };
  check(ask::sight(1), [](auto& a) { return a.radius() == 6 && a.visible()->Get(0) == 100; });
  check(ask::nearby_enemies(100), [](auto& a) { return a.mobs()->size() == 1; });
  check(ask::why(1), [](auto& a) { return a.target() == 100 && a.why_state()->size() > 0; });
  check(ask::line_of_sight({38, 1, 6}, {43, 1, 6}), [](auto& a) { return !a.clear(); });
  check(ask::line_of_sight({38, 1, 12}, {43, 1, 12}), [](auto& a) { return a.clear(); });
  check(ask::path({38, 0, 6}, {43, 0, 6}), [](auto& a) { return a.length() > 6; });
  check(ask::random_points(50, 1), [](auto& a) { return a.points()->size() == 50; });
  check(ask::random_points(200, 1, client::Vec3{1, 0, 1}, 5), [](auto& a) {
    return std::all_of(a.points()->begin(), a.points()->end(), [](const wire::Vec3* at) {
      return at->x() > 0 && at->z() > 0 && std::hypot(at->x() - 1, at->z() - 1) <= 5.01F;
    });
  });
  EXPECT_EQ(asker.refusal_of(ask::sight(77)), Why::unknown_id);
  EXPECT_EQ(asker.refusal_of(ask::why(100)), Why::wrong_kind);
  EXPECT_EQ(asker.refusal_of(ask::path({NAN, 0, 0}, {})), Why::bad_value);
  EXPECT_EQ(asker.refusal_of(ask::path({}, {}, -1)), Why::bad_value);
  EXPECT_EQ(asker.refusal_of(ask::random_points(4097, 1)), Why::limit);
  EXPECT_EQ(asker.refusal_of(ask::random_points(1, 1, client::Vec3{-90, 0, 0})), Why::off_navmesh);

  // Far more than may be open at once.
  int answered = 0;
  for (int i = 0; i < 1000; ++i) {
    asker.link.ask(ask::sight(1),
                   [&](const auto& result, const auto*) { answered += result.ok(); });
  }
  rig.until([&] { return asker.link.pending() == 0; });
  EXPECT_EQ(answered, 1000);
}

TEST(Worlds, AreMadeFromTemplatesShareTheirLevelAndAreDestroyed) {
  runtime::Settings settings = test_settings();
  settings.max_worlds = 2;
  Rig rig(settings);
  client::Options options = rig.host();
  options.lobby = true;
  Player lobby(rig.loop, options);
  EXPECT_EQ(lobby.refusal_of(ask::create_world("../x", "arena")), Why::bad_value);
  EXPECT_EQ(lobby.refusal_of(ask::create_world("raid", "crypt")), Why::unknown_name);
  EXPECT_EQ(lobby.refusal_of(ask::create_world("raid", "arena", 0, true)), Why::none);
  EXPECT_EQ(lobby.refusal_of(ask::create_world("raid", "arena")), Why::duplicate_id);
  EXPECT_EQ(lobby.refusal_of(ask::create_world("more", "arena")), Why::limit);
  EXPECT_EQ(lobby.refusal_of(ask::step()), Why::wrong_kind);
  lobby.request(ask::list_worlds(), [](const wire::WorldList& list) {
    ASSERT_EQ(list.worlds()->size(), 2U);
    EXPECT_EQ(list.worlds()->Get(1)->mobs(), 2U);
    EXPECT_EQ(list.templates()->Get(0)->str(), "arena");
  });
  std::set<const Level*> levels;
  for (const char* name : {"arena", "raid"}) {
    rig.server().inspect(name, [&](const World& world) { levels.insert(&world.level()); });
  }
  EXPECT_EQ(levels.size(), 1U);

  options = rig.host();
  options.world = "raid";
  Player raid(rig.loop, options);
  raid.apply(send::damage(1, 0, 5));
  EXPECT_EQ(rig.view(1, "raid")->health, 95);
  EXPECT_EQ(rig.view(1)->health, 100);
  EXPECT_EQ(raid.refusal_of(ask::destroy_world("raid")), Why::none);
  EXPECT_EQ(raid.close_reason(), wire::CloseReason::world_destroyed);
  EXPECT_EQ(Player(rig.loop, options).close_reason(), wire::CloseReason::unknown_world);
  EXPECT_EQ(lobby.refusal_of(ask::create_world("raid", "arena")), Why::none);
}

TEST(Worlds, ASteppedOneTakesEachCommandInTheStepThatFollowsIt) {
  Rig rig;
  Player host(rig.loop, rig.host());
  std::vector<Tick> ticks;
  for (int i = 0; i < 3; ++i) {
    host.link.send(send::damage(1, 0, 1),
                   [&](const auto& result) { ticks.push_back(result.tick); });
    host.link.ask(ask::step(10));
  }
  EXPECT_EQ(host.request(ask::step_to(35)).tick, 35U);
  EXPECT_EQ(host.request(ask::step_to(35)).tick, 35U);
  EXPECT_EQ(ticks, (std::vector<Tick>{1, 11, 21}));
  EXPECT_EQ(host.refusal_of(ask::step(100'001)), Why::limit);
  EXPECT_EQ(host.refusal_of(ask::set_paused(false)), Why::wrong_kind);
}

TEST(Worlds, ARealTimeOneCanBePausedAndSingleStepped) {
  runtime::Settings settings = test_settings();
  settings.stepped = false;
  Rig rig(settings);
  Player host(rig.loop, rig.host());
  Player observer(rig.loop, rig.observer());
  EXPECT_EQ(host.refusal_of(ask::step()), Why::wrong_kind);
  const Tick paused_at = host.request(ask::set_paused(true)).tick;
  rig.until([&] { return observer.link.is_paused(); });
  rig.loop.poll_until([] { return false; }, 150ms);
  EXPECT_EQ(host.request(ask::step()).tick, paused_at + 1);
  host.request(ask::set_paused(false));
  rig.until([&] { return observer.link.tick() > paused_at + 3; });
  EXPECT_FALSE(observer.link.is_paused());
}

TEST(Reload, TakesAChangedFileAndKeepsTheOldArchetypesForABadOne) {
  Rig rig;
  Player host(rig.loop, rig.host());
  const auto with_sight = [](const std::string& sight) {
    std::string text = arena();
    return text.replace(text.find("radius = 6"), 10, sight);
  };
  rig.rewrite(with_sight("radius = 12"));
  rig.until([&] { return rig.stats().reloads == 1; });
  host.step();
  EXPECT_EQ(host.link.replica().find(1)->sight_radius, 12);

  rig.rewrite(with_sight("raduis = 30.5"));
  rig.until([&] { return rig.has_logged("raduis"); });
  EXPECT_TRUE(rig.has_logged("arena.toml:"));
  host.step();
  EXPECT_EQ(host.link.replica().find(1)->sight_radius, 12);
  EXPECT_EQ(host.refusal_of(ask::create_world("later", "arena")), Why::none);
  EXPECT_EQ(rig.view(1, "later")->sight_radius, 12);
}

TEST(Clock, MakesUpForOneLateTickAndSkipsTheRest) {
  const runtime::Clock::time_point start(100s);
  runtime::Clock::time_point due = start;
  EXPECT_EQ(runtime::advance_due(due, start + 70ms, 50ms), 0U);
  EXPECT_EQ(due, start + 50ms);
  EXPECT_EQ(runtime::advance_due(due, start + 1020ms, 50ms), 18U);
  EXPECT_EQ(due, start + 1000ms);
}

TEST(Clock, OverloadRisesQuicklyAndFallsSlowly) {
  runtime::OverloadControl control;
  runtime::Clock::time_point now(100s);
  const auto level_after = [&](auto time, auto busy_each_tick, bool backlog = false) {
    for (const auto end = now + time; now < end;) {
      control.observe(now += 50ms, busy_each_tick, backlog);
    }
    return control.level();
  };
  EXPECT_EQ(level_after(500ms, 50ms), 0U);
  EXPECT_EQ(level_after(10s, 40ms), 0U);
  EXPECT_EQ(level_after(1500ms, 49ms), 1U);
  EXPECT_EQ(level_after(20s, 35ms), 1U);
  EXPECT_EQ(level_after(10s, 1ms, true), 3U);
  EXPECT_EQ(level_after(4s, 10ms), 3U);
  EXPECT_EQ(level_after(2s, 10ms), 2U);
  EXPECT_EQ(level_after(11s, 10ms), 0U);
}

}  // namespace
}  // namespace mobmind::testing
