// Clients that are slow, broken or not allowed.

#include <cmath>
#include <future>
#include <thread>

#include "net/token.h"
#include "replication/replicator.h"
#include "rig.h"

namespace mobmind::testing {
namespace {

using namespace std::chrono_literals;
using client::Subscription;
using Closed = wire::CloseReason;
using Why = wire::Refusal;
using runtime::CloseReason;

Closed reason_after(Rig& rig, const std::vector<Frame>& frames) {
  Socket socket(rig.server().port());
  for (const Frame& frame : frames) socket.write(frame);
  const auto& close = socket.expect<wire::Close>();
  EXPECT_GT(close.message()->size(), 0U);
  const Closed reason = close.reason();
  EXPECT_EQ(socket.receive(), nullptr);
  return reason;
}

Frame ping() {
  return message(wire::ClientBody::Ping, [](Builder& b) { return wire::CreatePing(b, 9).Union(); });
}

Frame follow(float radius, wire::Interest interest = wire::Interest::follow) {
  return message(wire::ClientBody::Subscription, [&](Builder& builder) {
    return wire::CreateSubscription(builder, 1, interest, nullptr, nullptr, 100, radius).Union();
  });
}

// A megabyte of commands that all point at one list of a thousand players.
Frame multiplying_commands() {
  return message(wire::ClientBody::Commands, [](Builder& builder) {
    const auto players = send::set_players(std::vector<client::PlayerUpdate>(1000)).write(builder);
    const std::vector all(200'000,
                          wire::CreateCommand(builder, 1, wire::CommandBody::SetPlayers, players));
    return wire::CreateCommandsDirect(builder, &all).Union();
  });
}

TEST(BadFrames, EndThatConnectionAloneWithAReason) {
  Rig rig;
  Player bystander(rig.loop, rig.host());
  const Frame host = hello(wire::Role::host);
  const auto hello_of = [](std::uint32_t version, const char* world) {
    return message(wire::ClientBody::Hello, [&](Builder& builder) {
      return wire::CreateHelloDirect(builder, version, 0, wire::Role::observer, "", world).Union();
    });
  };
  const auto no_body = [](Builder&) { return flatbuffers::Offset<void>(); };
  const std::vector<std::pair<std::vector<Frame>, Closed>> cases{
      {{{8, 0, 0, 0, 255, 255, 255, 255, 1, 2, 3, 4}}, Closed::malformed_frame},
      {{{1, 0, 0, 0, 7}}, Closed::malformed_frame},
      {{{0, 0, 0, 0}}, Closed::malformed_frame},
      {{host, multiplying_commands()}, Closed::malformed_frame},
      {{hello(), {1, 0, 1, 0}}, Closed::frame_too_large},
      {{host, {1, 0, 16, 0}}, Closed::frame_too_large},
      {{hello_of(0, "")}, Closed::unsupported_version},
      {{hello_of(2, "")}, Closed::unsupported_version},
      {{hello_of(1, "crypt")}, Closed::unknown_world},
      {{hello_of(1, "\xFF")}, Closed::bad_message},
      {{hello(wire::Role{7})}, Closed::bad_message},
      {{ping()}, Closed::bad_message},
      {{hello(), hello()}, Closed::bad_message},
      {{hello(), message(wire::ClientBody::Request, no_body)}, Closed::bad_message},
      {{hello(), message(wire::ClientBody{99}, no_body)}, Closed::bad_message},
      {{hello(), follow(NAN)}, Closed::bad_message},
      {{hello(), follow(501)}, Closed::bad_message},
      {{hello(), follow(5, wire::Interest::area)}, Closed::bad_message},
      {{hello(), follow(5, wire::Interest{9})}, Closed::bad_message},
      {{host, commands(0, {send::kill(1)})}, Closed::bad_message},
      {{hello(), commands(1, {send::kill(1)})}, Closed::forbidden}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(reason_after(rig, cases[i].first), cases[i].second) << "case " << i;
  }
  bystander.step();
  EXPECT_TRUE(bystander.errors.empty());
  EXPECT_EQ(rig.view(1)->health, 100);
}

TEST(Limits, EachHasItsReason) {
  runtime::Settings settings = test_settings();
  settings.message_rate = 2;
  settings.max_connections = 1;
  Rig rig(settings);
  Socket first(rig.server().port());
  first.write(hello());
  first.expect<wire::Welcome>();
  EXPECT_EQ(reason_after(rig, {hello()}), Closed::server_full);
  first.write(ping());
  EXPECT_EQ(first.expect<wire::Pong>().value(), 9U);
  for (int i = 0; i < 500; ++i) first.write(ping());
  EXPECT_EQ(first.expect<wire::Close>().reason(), Closed::flooding);
}

TEST(Limits, QueriesEndWithTheirConnection) {
  runtime::Settings settings = test_settings();
  settings.stepped = false;
  // One query a second.
  settings.query_budget = 1e-9;
  Rig rig(settings, "tick_rate = 1\n" + arena());
  {
    Player asker(rig.loop, rig.observer());
    for (int i = 0; i < 200; ++i) asker.link.ask(ask::sight(1));
    rig.until([&] { return rig.stats().queued_queries > 150; });
  }
  rig.until([&] { return rig.stats().queued_queries == 0; });
}

TEST(Heartbeats, FindADeadPeer) {
  runtime::Settings settings = test_settings();
  settings.heartbeat = 0.02;
  settings.heartbeat_timeout = 1;
  Rig rig(settings);
  Socket silent(rig.server().port());
  silent.write(hello());
  EXPECT_EQ(silent.expect<wire::Close>().reason(), Closed::heartbeat_timeout);
}

TEST(Heartbeats, ReachAQuietPeer) {
  runtime::Settings settings = test_settings();
  settings.heartbeat = 0.02;
  Rig rig(settings);
  Socket quiet(rig.server().port());
  quiet.write(hello());
  EXPECT_NO_THROW(quiet.expect<wire::Ping>());
}

TEST(Stopping, TellsEveryClient) {
  Rig rig;
  Socket socket(rig.server().port());
  socket.write(hello());
  socket.expect<wire::Snapshot>();
  rig.stop();
  const auto& close = socket.expect<wire::Close>();
  EXPECT_TRUE(close.reason() == Closed::shutting_down && close.retry());
}

// Counts the ticks that it is given, and fails on a gap or a second snapshot.
void demand_every_tick(Player& player, Tick& last) {
  last = player.link.tick();
  player.link.on_message = [&](const wire::ServerMessage& message, std::size_t) {
    EXPECT_EQ(message.body_as_Snapshot(), nullptr);
    if (const wire::Batch* batch = message.body_as_Batch()) {
      EXPECT_EQ(batch->tick(), ++last);
    }
  };
}

TEST(SlowReaders, LoseCuesThenStartAgainThenAreClosed) {
  runtime::Settings settings = test_settings();
  settings.replication.max_queue_bytes = 256 << 10;
  settings.send_buffer_bytes = 4096;
  settings.max_resyncs = 1;
  Rig rig(settings, arena(400));
  Player host(rig.loop, rig.host());
  Tick last = 0;
  demand_every_tick(host, last);
  const auto& resyncs = rig.stats().resyncs[replication::ResyncCause::slow_reader];

  Socket slow(rig.server().port());
  slow.write(hello(wire::Role::observer, "", wire::Interest::world));
  while (!slow.expect<wire::Snapshot>().last()) continue;
  while (resyncs == 0) host.step();
  EXPECT_GT(rig.stats().batches_without_cues, 0U);
  EXPECT_TRUE(slow.expect<wire::Snapshot>().reset());
  while (rig.stats().disconnects[CloseReason::slow_reader] == 0) host.step();
  EXPECT_EQ(slow.expect<wire::Close>().reason(), Closed::slow_reader);
  EXPECT_EQ(last, host.link.tick());
}

TEST(Hostility, AStalledATricklingAndAFloodingClientLeaveTheOthersWhole) {
  runtime::Settings settings = test_settings();
  settings.stepped = false;
  settings.handshake_timeout = 3;
  settings.heartbeat = 0.1;
  settings.replication.max_queue_bytes = 1 << 20;
  settings.send_buffer_bytes = 4096;
  settings.max_queued_commands = 2000;
  settings.command_rate = 20'000;
  settings.max_backlog_ticks = 10'000;
  Rig rig(settings, arena(1500));
  Player observer(rig.loop, rig.observer(Subscription::area({0, 0, 0}, {20, 0, 20})));
  Tick last = 0;
  demand_every_tick(observer, last);
  const Tick first = last;

  Socket stalled(rig.server().port());
  stalled.write(hello(wire::Role::observer, "", wire::Interest::world));
  Socket trickling(rig.server().port());
  Socket flooding(rig.server().port());
  flooding.write(hello(wire::Role::host));
  std::atomic<bool> done = false;
  std::jthread trickle([&] {
    for (const std::uint8_t byte : hello()) {
      if (done || !trickling.write({&byte, 1})) return;
      std::this_thread::sleep_for(1s);
    }
  });
  std::jthread flood([&] {
    const std::vector thousand(1000, send::make_noise({80, 0, 50}, 0.1F));
    for (std::uint64_t next = 1; flooding.write(commands(next, thousand));) next += 1000;
  });
  std::jthread take_results([&] {
    while (flooding.receive() != nullptr) continue;
  });

  const runtime::Stats& stats = rig.stats();
  std::uint64_t most_commands = 0;
  std::uint64_t most_bytes = 0;
  EXPECT_NO_THROW(rig.until([&] {
    most_commands = std::max(most_commands, stats.queued_commands.load());
    most_bytes = std::max(most_bytes, stats.longest_queue_bytes.load());
    return stats.resyncs[replication::ResyncCause::slow_reader] > 0 && last > first + 40 &&
           stats.disconnects[CloseReason::handshake_timeout] > 0 &&
           stats.commands[runtime::WireRefusal::none] > 20'000;
  }));
  done = true;
  flooding.end();
  EXPECT_EQ(trickling.expect<wire::Close>().reason(), Closed::handshake_timeout);
  EXPECT_TRUE(observer.errors.empty());
  EXPECT_LT(most_commands, settings.max_queued_commands + 1000);
  EXPECT_GT(most_bytes, 0U);
  EXPECT_LE(most_bytes, settings.replication.max_queue_bytes + 1000);
}

TEST(Backlog, SkippedFramesEndInASnapshotAndNeverInAGap) {
  struct Inbox : replication::Subscriber {
    void send(replication::Bytes frame) override {
      frames.emplace_back(frame.begin(), frame.end());
    }
    replication::Backlog backlog() override { return {}; }
    void on_resync(replication::ResyncCause) override { ++resyncs; }
    void on_replaced() override {}
    std::vector<Frame> frames;
    int resyncs = 0;
  } inbox;
  replication::Replicator replicator(20);
  replicator.apply({0, {{5, 0, Subject::mob, event::Spawned{}}}});
  replicator.attach(inbox, {.interest = replication::InterestKind::world});
  ASSERT_TRUE(replicator.send_piece());
  replicator.apply_silently({1, {{5, 0, Subject::mob, event::TargetFound{9}}}});
  replicator.apply_silently({2});
  replicator.apply({3});
  ASSERT_TRUE(replicator.send_piece());
  ASSERT_EQ(inbox.frames.size(), 2U);
  const auto* piece =
      wire::GetSizePrefixedServerMessage(inbox.frames[1].data())->body_as_Snapshot();
  EXPECT_TRUE(piece->reset() && piece->tick() == 3 && inbox.resyncs == 1);
  EXPECT_EQ(piece->events()->Get(0)->body_as_Entered()->target(), 9U);
}

constexpr std::string_view kSecret = "a secret for tests, longer than 32 bytes";

class Access : public ::testing::Test {
 protected:
  static runtime::Settings with_secret() {
    runtime::Settings settings = test_settings();
    settings.secret = kSecret;
    return settings;
  }
  static std::string token(net::TokenRole role, const std::string& world = "*",
                           std::optional<EntityId> player = {}, std::int64_t seconds = 3600,
                           std::string_view secret = kSecret) {
    const std::optional<float> radius = player ? std::optional(10.0F) : std::nullopt;
    return net::mint_token({std::time(nullptr) + seconds, role, world, player, radius}, secret);
  }
  static client::Options bearing(const std::string& given, client::Options options) {
    options.token = given;
    return options;
  }
  Closed refusal_for(const std::string& given, const client::Options& options) {
    return Player(rig.loop, bearing(given, options)).close_reason();
  }
  Page get(const std::string& path, const std::string& given) {
    return http_get(rig.server().http_port(), path, "Authorization: Bearer " + given + "\r\n");
  }

  static constexpr net::TokenRole kObserver = net::TokenRole::observer;
  Rig rig{with_secret()};
  Player host{rig.loop, bearing(token(net::TokenRole::host), rig.host())};
  std::string scoped = token(kObserver, "arena", 100);
};

TEST_F(Access, ExpiredUnsignedAndWronglySignedTokensAreRefused) {
  const std::string good = token(kObserver);
  const std::string claims = good.substr(good.find('.'), good.rfind('.') - good.find('.') + 1);
  // {"alg":"none"}
  const std::string without_signature = "eyJhbGciOiJub25lIn0" + claims;
  const std::string forged = token(kObserver, "*", {}, 3600, "another secret, also of 32 bytes!");
  const std::string expired = token(kObserver, "*", {}, -3600);
  for (const std::string& bad : {std::string(), std::string("x.y.z"), without_signature, forged}) {
    EXPECT_EQ(refusal_for(bad, rig.observer()), Closed::bad_token);
    EXPECT_EQ(get("/worlds", bad).status, 401);
    EXPECT_EQ(get("/worlds/arena/level", bad).status, 401);
  }
  EXPECT_EQ(refusal_for(expired, rig.observer()), Closed::token_expired);
  EXPECT_EQ(get("/worlds", expired).status, 401);
  EXPECT_EQ(get("/worlds/arena/level", good).status, 200);
  EXPECT_EQ(get("/readyz", "").status, 200);
}

TEST_F(Access, AnObserverCannotCommand) {
  EXPECT_EQ(refusal_for(token(kObserver), rig.host()), Closed::forbidden);
  Player observer(rig.loop, bearing(token(kObserver), rig.observer()));
  EXPECT_EQ(observer.refusal_of(ask::step()), Why::forbidden);
  EXPECT_EQ(observer.refusal_of(ask::set_paused(true)), Why::forbidden);
  EXPECT_EQ(observer.refusal_of(ask::create_world("mine", "arena")), Why::forbidden);
  EXPECT_EQ(observer.refusal_of(ask::destroy_world("arena")), Why::forbidden);
  EXPECT_TRUE(host.errors.empty());
}

TEST_F(Access, ATokenForOneWorldShowsNoOther) {
  ASSERT_EQ(host.refusal_of(ask::create_world("raid", "arena")), Why::none);
  const std::string raid = token(net::TokenRole::host, "raid");
  for (const char* other : {"arena", "nowhere"}) {
    client::Options options = rig.observer();
    options.world = other;
    EXPECT_EQ(refusal_for(raid, options), Closed::forbidden);
    EXPECT_EQ(get(std::string("/worlds/") + other + "/level", raid).status, 403);
  }
  Player guest(rig.loop, bearing(raid, rig.host()));
  EXPECT_EQ(guest.link.world(), "raid");
  EXPECT_EQ(guest.refusal_of(ask::destroy_world("arena")), Why::forbidden);
  EXPECT_EQ(guest.refusal_of(ask::create_world("more", "arena")), Why::forbidden);
  guest.request(ask::list_worlds(), [](auto& list) { EXPECT_EQ(list.worlds()->size(), 1U); });
  EXPECT_EQ(get("/worlds", raid).body.find(R"("name":"arena")"), std::string::npos);
}

TEST_F(Access, AScopedTokenSubscribesAndAsksOnlyAroundItsPlayer) {
  host.apply(send::set_players({{100, {14, 0, 10.5F}}, {101, {150, 0, 88}}}));
  for (const Subscription& wider : {Subscription::world(), Subscription::area({}, {1, 0, 1}),
                                    Subscription::follow(101, 5), Subscription::follow(100, 11)}) {
    EXPECT_EQ(refusal_for(scoped, rig.observer(wider)), Closed::forbidden);
    Player later(rig.loop, bearing(scoped, rig.observer()));
    later.link.subscribe(wider);
    EXPECT_EQ(later.close_reason(), Closed::forbidden);
  }
  Player thin(rig.loop, bearing(scoped, rig.observer()));
  EXPECT_EQ(thin.refusal_of(ask::sight(1)), Why::none);
  EXPECT_EQ(thin.refusal_of(ask::nearby_enemies(100)), Why::none);
  for (const EntityId outside : {0, 2, 77, 101}) {
    EXPECT_EQ(thin.refusal_of(ask::sight(outside)), Why::forbidden);
  }
  EXPECT_EQ(thin.refusal_of(ask::nearby_enemies(101)), Why::forbidden);
  EXPECT_EQ(thin.refusal_of(ask::why(1)), Why::forbidden);
  EXPECT_EQ(thin.refusal_of(ask::path({}, {})), Why::forbidden);
  EXPECT_EQ(thin.refusal_of(ask::line_of_sight({}, {})), Why::forbidden);
  EXPECT_EQ(thin.refusal_of(ask::random_points(1, 1)), Why::forbidden);
  thin.request(ask::list_worlds(),
               [](auto& list) { EXPECT_EQ(list.worlds()->Get(0)->mobs(), 0U); });
  EXPECT_EQ(get("/worlds", scoped).status, 403);
  EXPECT_EQ(get("/worlds/arena/level", scoped).status, 403);
}

TEST_F(Access, AScopedTokenHearsNothingFromAfar) {
  host.apply(send::set_player({100, {5, 0, 10.5F}}));
  Player thin(rig.loop, bearing(scoped, rig.observer()));
  EXPECT_EQ(thin.link.replica().entities().size(), 2U);
  EXPECT_TRUE(thin.link.replica().lamps().empty() && thin.link.replica().doors().empty());
  std::vector<wire::EventBody> kinds;
  thin.link.on_event = [&](const wire::Event& event) { kinds.push_back(event.body_type()); };
  for (const client::Command& command :
       {send::teleport(1, {100, 0, 60}), send::make_noise({100, 0, 60}, 50), send::kill(2),
        send::set_door(7, true), send::set_lamp({.id = 1, .on = false}),
        send::set_thing(1, "chest", {100, 0, 60}), send::set_player({101, {100, 0, 70}})}) {
    ASSERT_TRUE(host.apply(command).ok());
  }
  thin.catch_up_with(host);
  // Whatever the mob did before it went is in scope; where it went is not.
  ASSERT_FALSE(kinds.empty());
  EXPECT_EQ(kinds.back(), wire::EventBody::Left);
  EXPECT_EQ(std::count(kinds.begin(), kinds.end(), wire::EventBody::Placed), 0);
}

TEST_F(Access, AScopedTokenCannotResumeAWiderStream) {
  client::Loop apart;
  Player wide(apart, bearing(token(kObserver), rig.observer()));
  wide.link.cut();
  wide.link.set_token(scoped);
  host.apply(send::kill(2));
  wait_until(apart, [&] { return wide.welcomes == 2 && wide.link.tick() == 1; });
  EXPECT_EQ(wide.resumes, 0);
  EXPECT_TRUE(wide.link.replica().entities().empty());
}

TEST(Http, PagesOfOtherSitesCannotReadAnOpenServer) {
  Rig rig;
  const int port = rig.server().http_port();
  const auto allows = [&](const std::string& origin) {
    return http_get(port, "/worlds", "Origin: " + origin + "\r\n").head.find(origin) !=
           std::string::npos;
  };
  EXPECT_TRUE(allows("http://localhost:5173"));
  EXPECT_FALSE(allows("https://other.example"));
  EXPECT_EQ(http_get(port, "/worlds", "Host: other.example\r\n").status, 403);
}

}  // namespace
}  // namespace mobmind::testing
