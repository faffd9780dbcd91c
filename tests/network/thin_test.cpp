// This tests what keeps a stream small and fresh: thinning, the judging of slow readers, and the
// bound on all queues.

#include <deque>
#include <map>

#include "rig.h"
#include "runtime/clients/link_meter.h"
#include "runtime/worlds/queue_memory.h"

namespace mobmind::testing {
namespace {

using client::Subscription;
using replication::ResyncCause;
using Kind = wire::EventBody;
using namespace std::chrono_literals;

constexpr EntityId kHero = 100;

// A listener notes what a client is told from now on.
struct Listener : Player {
  Listener(client::Loop& loop, const client::Options& options) : Player(loop, options) {
    link.on_message = [this](const wire::ServerMessage& message, std::size_t size) {
      const wire::Batch* batch = message.body_as_Batch();
      if (batch == nullptr) return;
      bytes += size;
      thinned += batch->thinned() ? 1 : 0;
      for (const wire::Event* event : *batch->events()) note(batch->tick(), *event);
    };
  }

  void note(Tick tick, const wire::Event& event) {
    const Kind kind = event.body_type();
    ++counts[kind];
    if (kind == Kind::TargetChanged || kind == Kind::TargetFound || kind == Kind::TargetLost ||
        kind == Kind::Died) {
      aggro.emplace_back(tick, kind, event.entity());
    }
  }

  std::size_t bytes = 0;
  std::size_t thinned = 0;
  std::map<Kind, std::size_t> counts;
  std::vector<std::tuple<Tick, Kind, EntityId>> aggro;
};

client::Options plain(client::Options options) {
  options.compact = false;
  return options;
}

TEST(Echo, APlayerWhoStandsStillIsReportedOnce) {
  Rig rig;
  Listener host(rig.loop, rig.host());
  host.apply(send::set_player({kHero, {60, 0, 60}}));
  const auto moves_after_reports_at = [&](float x) {
    host.counts.clear();
    for (int i = 0; i < 10; ++i) host.apply(send::set_player({kHero, {x, 0, 60}}));
    return host.counts[Kind::PlayerMoved];
  };
  EXPECT_EQ(moves_after_reports_at(61), 1U);
  EXPECT_EQ(moves_after_reports_at(61), 0U);
  EXPECT_EQ(moves_after_reports_at(61.001F), 1U);
}

TEST(Thin, LeavesOutTriggersRatesAndFarCues) {
  runtime::Settings settings = test_settings();
  settings.replication.cue_radius = 5;
  Rig rig(settings, arena(300));
  Player host(rig.loop, rig.host());
  host.apply(send::set_player({kHero, {80, 0, 48}}));
  Listener full(rig.loop, plain(rig.observer(Subscription::follow(kHero, 60))));
  Listener thin(rig.loop, rig.observer(Subscription::follow(kHero, 60).thinned()));
  host.apply(send::set_player({kHero + 1, {110, 0, 48}}));
  host.step(150);
  full.catch_up_with(host);
  thin.catch_up_with(host);
  for (const Kind kind : {Kind::Trigger, Kind::RateChanged}) {
    EXPECT_GT(full.counts[kind], 0U);
    EXPECT_EQ(thin.counts[kind], 0U);
  }
  EXPECT_GT(thin.counts[Kind::LookAt], 0U);
  EXPECT_LT(thin.counts[Kind::LookAt], full.counts[Kind::LookAt]);
  EXPECT_EQ(thin.counts[Kind::MoveTarget], full.counts[Kind::MoveTarget]);
  EXPECT_EQ(thin.thinned, 0U);
  EXPECT_LT(thin.bytes * 4, full.bytes);
}

TEST(Thin, ABudgetMergesMotionAndKeepsEveryTargetEventAndDeath) {
  constexpr std::uint32_t kBudget = 6000;
  constexpr std::uint32_t kSeconds = 15;
  Rig rig(test_settings(), arena(300));
  Player host(rig.loop, rig.host());
  host.apply(send::set_player({kHero, {30, 0, 48}}));
  const Subscription around = Subscription::follow(kHero, 50);
  Listener full(rig.loop, plain(rig.observer(around)));
  Listener thin(rig.loop, rig.observer(around.thinned(kBudget)));
  host.link.send(send::walk(kHero, {130, 0, 48}, 6));
  for (std::uint32_t second = 0; second < kSeconds; ++second) {
    host.link.send(send::kill(full.link.replica().entities().begin()->first, kHero));
    // A resumed stream must have been thinned in the same way.
    if (second == 5) thin.link.cut();
    host.step(host.link.tick_rate());
    full.catch_up_with(host);
    thin.catch_up_with(host);
  }
  EXPECT_EQ(thin.resumes, 1);
  EXPECT_GT(full.aggro.size(), 50U);
  EXPECT_GT(full.counts[Kind::Died], 0U);
  EXPECT_EQ(thin.aggro, full.aggro);
  EXPECT_GT(thin.thinned, 0U);
  EXPECT_LT(thin.counts[Kind::MoveTarget], full.counts[Kind::MoveTarget]);
  // A burst may run one second ahead of the budget.
  EXPECT_LE(thin.bytes, kBudget * (kSeconds + 1));

  // One tick without the budget makes up for all that was withheld.
  thin.link.subscribe(around.thinned());
  rig.until([&] { return thin.link.is_synced(); });
  host.step();
  thin.catch_up_with(host);
  const Tick now = host.link.tick();
  ASSERT_GT(thin.link.replica().entities().size(), 50U);
  for (const auto& [id, held] : thin.link.replica().entities()) {
    const EntityState real = rig.view(id).value();
    const client::Vec3 at = held.position_at(now);
    EXPECT_LE(glm::distance(Vec3(at.x, at.y, at.z), real.at), 0.05F) << id;
    EXPECT_EQ(held.clip, real.clip.text()) << id;
  }
}

TEST(Thin, ABudgetThatEmptyBatchesWouldFillIsRefused) {
  Rig rig;
  Player observer(rig.loop, rig.observer(Subscription::world().thinned(1999)));
  EXPECT_EQ(observer.close_reason(), wire::CloseReason::bad_message);
}

// No queue comes near its size here, so only age can cause a resync.
runtime::Settings impatient() {
  runtime::Settings settings = test_settings();
  settings.stepped = false;
  settings.replication.max_lag_seconds = 1;
  settings.replication.max_queue_bytes = std::size_t{1} << 30;
  settings.max_backlog_ticks = 10'000;
  settings.max_resyncs = 1000;
  return settings;
}

TEST(Lag, AReaderWhoseBytesGrowOldStartsAgainAndIsToldWhy) {
  Rig rig(impatient(), arena(600));
  Socket slow(rig.server().port());
  slow.write(hello(wire::Role::observer, "", wire::Interest::world));
  rig.until([&] { return rig.stats().resyncs[ResyncCause::slow_reader] > 0; });
  while (slow.expect<wire::Snapshot>().resync() != wire::ResyncCause::slow_reader) continue;
}

// Its kernel takes the few bytes of this stream for minutes, so only the pings can show its lag.
TEST(Lag, AThinClientIsJudgedByWhatItHasRead) {
  Rig rig(impatient());
  Player thin(rig.loop, rig.observer(Subscription::none().thinned()));
  std::optional<wire::ResyncCause> cause;
  thin.link.on_resync = [&](wire::ResyncCause told) { cause = told; };
  thin.link.set_reading(false);
  rig.until([&] { return rig.stats().resyncs[ResyncCause::slow_reader] > 0; });
  thin.link.set_reading(true);
  rig.until([&] { return cause && thin.link.is_synced(); });
  EXPECT_EQ(cause, wire::ResyncCause::slow_reader);
  EXPECT_EQ(thin.welcomes, 1);
}

// The world offers 40 kB a second to a link of 16 kB a second, which has a round trip of 100 ms.
TEST(Lag, TheMeterFillsANarrowLinkAndKeepsItsQueueShort) {
  using runtime::Clock;
  constexpr double kLinkRate = 16'000;
  constexpr int kTicks = 2400;
  runtime::LinkMeter meter;
  std::deque<std::pair<Clock::time_point, std::uint64_t>> pongs;
  Clock::time_point now = Clock::time_point() + 1h;
  Clock::time_point free_at = now;
  double sent = 0;
  for (int tick = 0; tick < kTicks; ++tick, now += 50ms) {
    for (; !pongs.empty() && pongs.front().first <= now; pongs.pop_front()) {
      ASSERT_TRUE(meter.note_pong(pongs.front().second, pongs.front().first));
    }
    const double bytes = std::min(meter.rate(now), 40'000.0) / 20;
    free_at = std::max(free_at, now);
    if (const auto ping = meter.note_sending(static_cast<std::size_t>(bytes), now)) {
      pongs.emplace_back(free_at + 100ms, *ping);
    }
    free_at += std::chrono::microseconds(static_cast<int>(bytes / kLinkRate * 1e6));
    sent += bytes;
    ASSERT_LT(runtime::seconds_of(free_at - now), tick < 200 ? 3 : 1) << tick;
  }
  EXPECT_GT(sent, 0.8 * kLinkRate * kTicks / 20);
  EXPECT_FALSE(meter.note_pong(0, now));
}

TEST(QueueMemory, TheLongestAreShedFirstAndOnlyAsFarAsNeeded) {
  struct Queue final : runtime::QueueMemory::Holder {
    using Holder::Holder;
    std::size_t held_bytes() const override { return bytes; }
    void shed() override { bytes = 0; }
    std::size_t bytes = 0;
  };
  net::EventLoop loop;
  runtime::QueueMemory memory(loop, 1000);
  std::deque<Queue> queues;
  std::vector<std::size_t> left;
  for (const std::size_t bytes : {100, 300, 200, 250, 150, 290}) {
    memory.make_room(bytes);
    queues.emplace_back(memory).bytes = bytes;
  }
  for (const Queue& queue : queues) left.push_back(queue.bytes);
  EXPECT_EQ(left, (std::vector<std::size_t>{100, 0, 200, 0, 150, 290}));
}

TEST(QueueMemory, StalledClientsTogetherStayWithinItAndAReaderLosesNothing) {
  runtime::Settings settings = test_settings();
  settings.max_total_queue_bytes = 2 << 20;
  settings.replication.max_queue_bytes = std::size_t{1} << 30;
  settings.send_buffer_bytes = 4096;
  settings.heartbeat = 0.1;
  Rig rig(settings, arena(400));
  Player host(rig.loop, rig.host());
  int resyncs = 0;
  host.link.on_resync = [&](wire::ResyncCause) { ++resyncs; };
  std::deque<Socket> stalled;
  for (int i = 0; i < 12; ++i) {
    stalled.emplace_back(rig.server().port())
        .write(hello(wire::Role::observer, "", wire::Interest::world));
  }
  const runtime::Stats& stats = rig.stats();
  while (stats.shed_queues < stalled.size() / 2) {
    host.step();
    ASSERT_LE(stats.queued_bytes, settings.max_total_queue_bytes);
    ASSERT_LE(stats.history_bytes, settings.max_total_queue_bytes);
    ASSERT_LT(host.link.tick(), 5000U);
  }
  EXPECT_GT(stats.resyncs[ResyncCause::slow_reader], 0U);
  EXPECT_EQ(resyncs, 0);
  EXPECT_EQ(host.welcomes, 1);
}

}  // namespace
}  // namespace mobmind::testing
