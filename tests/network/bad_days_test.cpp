// One world, client or token goes wrong, and the rest of the server carries on.

#include <future>
#include <list>

#include "net/token.h"
#include "rig.h"

namespace mobmind::testing {
namespace {

runtime::Settings in_real_time() {
  runtime::Settings settings = test_settings();
  settings.stepped = false;
  settings.cluster.retry_seconds = 0.01;
  return settings;
}

client::Options in_world(client::Options options, const std::string& world) {
  options.world = world;
  return options;
}

void await_ticks(Rig& rig, const Player& player, Tick ticks) {
  const Tick goal = player.link.tick() + ticks;
  rig.until([&] { return player.link.tick() >= goal; });
}

void fail_world(Rig& rig) {
  EXPECT_FALSE(rig.server().inspect(
      "arena", [](const World&) { throw std::runtime_error("a test's fault"); }));
}

TEST(Isolation, AWorldTicksOnWhileAnotherIsStuckAndOnlyTheSlowOneIsOverloaded) {
  Rig rig(in_real_time());
  Player host(rig.loop, rig.host());
  ASSERT_EQ(host.refusal_of(ask::create_world("quiet", "arena")), wire::Refusal::none);
  Player quiet(rig.loop, in_world(rig.observer(), "quiet"));

  while (!rig.has_logged("overload level 1 in world \"arena\"")) {
    std::promise<void> entered;
    std::promise<void> released;
    auto stuck = std::async(std::launch::async, [&] {
      return rig.server().inspect("arena", [&](const World&) {
        entered.set_value();
        released.get_future().wait();
      });
    });
    entered.get_future().wait();
    await_ticks(rig, quiet, 30);
    released.set_value();
    ASSERT_TRUE(stuck.get());
  }
  EXPECT_FALSE(rig.has_logged("in world \"quiet\""));
}

TEST(Isolation, AWorldThatThrowsStopsAloneAndComesBackFromItsRecording) {
  Rig rig(in_real_time(), arena(), true);
  Player host(rig.loop, rig.host());
  ASSERT_EQ(host.refusal_of(ask::create_world("quiet", "arena")), wire::Refusal::none);
  Player quiet(rig.loop, in_world(rig.observer(), "quiet"));
  host.link.send(send::set_player({100, {80, 0, 50}}));
  rig.until([&] { return rig.view(100).has_value(); });

  fail_world(rig);
  rig.until([&] { return host.welcomes == 2 && host.link.is_synced(); });
  EXPECT_TRUE(rig.view(100));
  EXPECT_TRUE(rig.has_logged("world \"arena\" has failed: a test's fault"));
  EXPECT_EQ(rig.stats().failed_worlds, 1U);
  EXPECT_EQ(rig.stats().recoveries - rig.stats().inexact_recoveries, 1U);
  await_ticks(rig, quiet, 2);
  EXPECT_EQ(quiet.welcomes, 1);
}

TEST(Isolation, WithoutARecordingItStartsAfresh) {
  Rig rig(in_real_time());
  Player observer(rig.loop, rig.observer());
  fail_world(rig);
  rig.until([&] { return observer.welcomes == 2 && observer.link.is_synced(); });
  EXPECT_TRUE(rig.view(1));
}

TEST(Http, ProbesAreAnsweredAmongAnyNumberOfSlowConnections) {
  Rig rig;
  const std::string half = "GET /worlds HTTP/1.1\r\nHost: 127.0.0.1\r\n";
  std::list<Socket> slow;
  while (slow.size() < 400)
    slow.emplace_back(rig.server().http_port()).write(Frame(half.begin(), half.end()));
  EXPECT_EQ(http_get(rig.server().http_port(), "/healthz").status, 200);
  EXPECT_EQ(http_get(rig.server().http_port(), "/worlds").status, 200);

  EXPECT_EQ(slow.front().read_to_end(), "");
  slow.back().write(Frame{'\r', '\n'});
  EXPECT_TRUE(slow.back().read_to_end().starts_with("HTTP/1.1 200"));
  EXPECT_EQ(http_get(rig.server().http_port(), "/healthz",
                     "Cookie: " + std::string(200'000, 'x') + "\r\n")
                .status,
            431);
}

TEST(IoThreads, GiveEveryClientEveryTick) {
  runtime::Settings settings = test_settings();
  settings.io_threads = 3;
  Rig rig(settings, arena(30));
  Player host(rig.loop, rig.host());
  std::list<Player> observers;
  while (observers.size() < 100) observers.emplace_back(rig.loop, rig.observer());
  host.apply(send::set_player({100, {80, 0, 50}}));
  host.step(60);
  for (Player& observer : observers) {
    observer.catch_up_with(host);
    EXPECT_TRUE(observer.errors.empty());
    EXPECT_EQ(observer.welcomes, 1);
  }
}

TEST(Frames, MayBeFinishedWithoutAPrefixAndGivenOneByHand) {
  Rig rig;
  Socket socket(rig.server().port());
  socket.write(hello());
  Builder builder;
  builder.Finish(wire::CreateClientMessage(builder, wire::ClientBody::Ping,
                                           wire::CreatePing(builder, 77).Union()));
  Frame frame{static_cast<std::uint8_t>(builder.GetSize()), 0, 0, 0};
  frame.insert(frame.end(), builder.GetBufferPointer(),
               builder.GetBufferPointer() + builder.GetSize());
  socket.write(frame);
  EXPECT_EQ(socket.expect<wire::Pong>().value(), 77U);
}

class Expiry : public ::testing::Test {
 protected:
  static constexpr const char* kKey = "a secret for tests, of 32 bytes or more";
  static constexpr const char* kNextKey = "the next secret, also of 32 bytes or more";

  static runtime::Settings strict() {
    runtime::Settings settings = test_settings();
    settings.secret = kKey;
    settings.end_on_expiry = true;
    settings.heartbeat = 0.1;
    return settings;
  }
  static std::string token(std::int64_t seconds, net::TokenRole role = net::TokenRole::host,
                           std::optional<EntityId> player = {}, const char* key = kKey) {
    return net::mint_token({std::time(nullptr) + seconds, role, "*", player}, key);
  }
  static client::Options with(std::string given, client::Options options) {
    options.token = std::move(given);
    return options;
  }

  Rig rig{strict()};
};

TEST_F(Expiry, EndsAConnectionUnlessItRenewsOrFetchesAFreshToken) {
  Player renewing(rig.loop, with(token(5), rig.host("renewing")));
  EXPECT_EQ(renewing.refusal_of(ask::renew_token(token(3600, net::TokenRole::observer))),
            wire::Refusal::forbidden);
  EXPECT_EQ(renewing.refusal_of(ask::renew_token(token(-1))), wire::Refusal::forbidden);
  EXPECT_EQ(renewing.refusal_of(ask::renew_token(token(3600))), wire::Refusal::none);
  client::Options fetching = rig.observer();
  fetching.fresh_token = [] { return token(5); };
  Player fetcher(rig.loop, fetching);
  Player lapsing(rig.loop, with(token(5), rig.host("lapsing")));

  EXPECT_EQ(lapsing.close_reason(), wire::CloseReason::token_expired);
  rig.until([&] { return fetcher.resumes > 0; });
  renewing.step();
  EXPECT_EQ(renewing.welcomes, 1);
}

TEST_F(Expiry, ComesAtOnceForASecretThatIsWithdrawn) {
  Player old(rig.loop, with(token(3600), rig.host("old")));
  rig.server().set_secrets(kNextKey, kKey);
  Player next(rig.loop, with(token(3600, net::TokenRole::host, {}, kNextKey), rig.host("next")));
  old.step();

  rig.server().set_secrets(kNextKey, "");
  rig.until([&] { return !old.errors.empty(); });
  EXPECT_EQ(old.errors.front().reason, wire::CloseReason::token_expired);
  next.step();
}

TEST_F(Expiry, AScopedClientSeesNothingOnceItsPlayerHasLeft) {
  Player host(rig.loop, with(token(3600), rig.host()));
  host.apply(send::set_player({100, {14, 0, 20}}));
  Player scoped(rig.loop, with(token(3600, net::TokenRole::observer, 100), rig.observer()));
  EXPECT_TRUE(rig.has_logged("names every world"));
  EXPECT_NE(scoped.link.replica().find(1), nullptr);

  host.apply(send::remove(100));
  host.apply(send::set_player({101, {14, 0, 20}}));
  scoped.catch_up_with(host);
  EXPECT_EQ(scoped.link.replica().find(1), nullptr);
  EXPECT_EQ(scoped.link.replica().find(101), nullptr);

  host.apply(send::set_player({100, {14, 0, 22}}));
  scoped.catch_up_with(host);
  EXPECT_NE(scoped.link.replica().find(101), nullptr);
}

}  // namespace
}  // namespace mobmind::testing
