// What subscribers are told, against the world itself.

#include <deque>
#include <map>
#include <set>

#include "rig.h"

namespace mobmind::testing {
namespace {

using client::Subscription;
using Kind = wire::EventBody;

// The manual's bound on what an interest may hold.
constexpr float kMargin = 24;
constexpr EntityId kFirstPlayer = (EntityId{1} << 63) + 5;
constexpr std::uint32_t kPlayers = 6;

Vec3 from_client(client::Vec3 at) { return {at.x, at.y, at.z}; }

struct Truth {
  std::map<EntityId, EntityState> entities;
  std::vector<Door> doors;
  std::vector<Lamp> lamps;
  std::vector<Thing> things;
};

// The world turns mobs in whole ticks and replicas turn them smoothly, so the two may differ a
// little. Replicas must agree with each other, so the yaws to hold them to are the host's.
Truth truth_of(Rig& rig, const Player& host) {
  Truth truth;
  rig.server().inspect("arena", [&](const World& world) {
    world.for_each_entity([&](const EntityState& view) { truth.entities[view.id] = view; });
    truth.doors.assign(world.doors().begin(), world.doors().end());
    truth.lamps.assign(world.lamps().begin(), world.lamps().end());
    truth.things.assign(world.things().begin(), world.things().end());
  });
  float difference = 0;
  for (auto& [id, real] : truth.entities) {
    const float yaw = host.link.replica().entities().at(id).yaw_at(host.link.tick());
    difference += std::abs(yaw_between(yaw, real.yaw));
    real.yaw = yaw;
  }
  EXPECT_LT(difference / static_cast<float>(truth.entities.size()), 5);
  return truth;
}

client::Options in_encoding(client::Options options, bool compact) {
  options.compact = compact;
  return options;
}

void compare(const client::Entity& held, const EntityState& real, Tick tick) {
  const auto same = [](auto a, auto b) { return static_cast<int>(a) == static_cast<int>(b); };
#define CHECK_THAT(condition) \
  if (!(condition)) FAIL() << #condition << " for " << real.id << " at tick " << tick
  CHECK_THAT(held.target == real.target && same(held.state, real.state));
  CHECK_THAT(glm::distance(from_client(held.position_at(tick)), real.at) <= 0.05F);

  CHECK_THAT(held.health == real.health && held.max_health == real.max_health);
  CHECK_THAT(held.detected == real.detected && held.aggression == real.aggression);
  CHECK_THAT(held.action_delay == real.action_delay && held.untargetable == real.untargetable);
  CHECK_THAT(held.is_player == real.is_player && held.faction == real.faction.text());
  CHECK_THAT(held.effects.size() == real.effects.size() && same(held.stance, real.stance));
  if (real.is_player) return;
  CHECK_THAT(held.archetype == real.archetype.text() && held.clip == real.clip.text());
  CHECK_THAT(held.sight_radius == real.sight_radius && same(held.rate, real.rate));
#undef CHECK_THAT
}

// An observer that checks every message against what the world was at that tick.
class Witness {
 public:
  Witness(client::Loop& loop, const client::Options& options, const std::vector<Truth>& truths)
      : link(loop, options),
        is_compact_(options.compact),
        truths_(truths),
        subscriptions_{*options.subscription} {
    link.on_message = [this](const wire::ServerMessage& message, std::size_t) { read(message); };
    link.on_tick = [this](const wire::Batch&) { check(); };
    link.on_synced = [this] { check(); };
  }

  void subscribe(const Subscription& subscription) {
    subscriptions_.push_back(subscription);
    link.subscribe(subscription);
  }

  client::Client link;
  std::size_t checks = 0;
  std::size_t batches_between_pieces = 0;
  std::size_t yaws = 0;
  std::size_t stray_yaws = 0;
  std::map<Kind, std::size_t> seen;

 private:
  enum class Aim { none, changing, found };

  void read(const wire::ServerMessage& message) {
    if (const wire::Snapshot* piece = message.body_as_Snapshot()) {
      if (piece->reset()) aims_.clear();
      EXPECT_TRUE(piece->reset() ? piece->tick() >= tick_ : piece->tick() == tick_);
      tick_ = piece->tick();
      complete_ = piece->last();
      subscription_ = subscriptions_.at(piece->subscription());
      for (const wire::Event* event : *piece->events()) follow_grammar(*event);
    } else if (const wire::Batch* batch = message.body_as_Batch()) {
      EXPECT_EQ(batch->tick(), ++tick_);
      batches_between_pieces += complete_ ? 0 : 1;
      for (const wire::Event* event : *batch->events()) follow_grammar(*event);
    }
  }

  void follow_grammar(const wire::Event& event) {
    const Kind kind = event.body_type();
    ++seen[kind];
    if (event.subject() == wire::Subject::world) return;
    ASSERT_NE(aims_.contains(event.entity()), client::adds_entity(kind))
        << wire::EnumNameEventBody(kind) << " of " << event.entity() << " at tick " << tick_;
    Aim& aim = aims_[event.entity()];
    if (const wire::Entered* entered = event.body_as_Entered()) {
      aim = entered->target() != 0 ? Aim::found : Aim::none;
    } else if (kind == Kind::TargetChanged) {
      EXPECT_NE(aim, Aim::changing);
      if (aim == Aim::none) aim = Aim::changing;
    } else if (kind == Kind::TargetFound) {
      EXPECT_EQ(std::exchange(aim, Aim::found), Aim::changing);
    } else if (kind == Kind::TargetLost) {
      EXPECT_EQ(std::exchange(aim, Aim::none), Aim::found);
    } else if (client::removes_entity(kind)) {
      aims_.erase(event.entity());
    }
  }

  // Unset while the followed player is away.
  std::optional<float> metres_outside(Vec3 at, const Truth& truth) const {
    if (subscription_.interest == wire::Interest::world) return 0;
    if (subscription_.interest == wire::Interest::none) return 2 * kMargin;
    if (subscription_.interest == wire::Interest::area) {
      const Vec2 nearest = glm::clamp(flat(at), flat(from_client(subscription_.min)),
                                      flat(from_client(subscription_.max)));
      return glm::distance(flat(at), nearest);
    }
    const auto player = truth.entities.find(subscription_.player);
    if (player == truth.entities.end()) return std::nullopt;
    return glm::distance(flat(at), flat(player->second.at)) - subscription_.radius;
  }

  void check_presence(bool held, Vec3 at, const Truth& truth) const {
    const std::optional<float> outside = metres_outside(at, truth);
    if (!outside || (held ? *outside <= kMargin : *outside > 0 || !complete_)) return;
    FAIL() << (held ? "holds" : "lacks") << " something " << *outside << " m out at " << tick_;
  }

  void check() {
    if (::testing::Test::HasFailure()) return;
    ++checks;
    const Truth& truth = truths_.at(tick_);
    const client::Replica& replica = link.replica();
    std::size_t matched = 0;
    for (const auto& [id, real] : truth.entities) {
      const client::Entity* held = replica.find(id);
      check_presence(held != nullptr, real.at, truth);
      if (held == nullptr) continue;
      compare(*held, real, tick_);
      check_yaw(std::abs(yaw_between(held->yaw_at(tick_), real.yaw)));
      ++matched;
    }
    EXPECT_EQ(matched, replica.entities().size());
    check_fixtures(truth, replica);
  }

  // A mob faces along its path, and rounding can swing a very short leg a long way.
  void check_yaw(float error) {
    EXPECT_TRUE(is_compact_ || error <= 1) << error << " at tick " << tick_;
    ++yaws;
    stray_yaws += error > 2 ? 1 : 0;
  }

  void check_fixtures(const Truth& truth, const client::Replica& replica) const {
    for (const Door& door : truth.doors) {
      const bool held = replica.doors().contains(door.id);
      check_presence(held, (door.box.min + door.box.max) / 2.0F, truth);
      EXPECT_TRUE(!held || replica.doors().at(door.id).open == door.open);
    }
    for (const Lamp& lamp : truth.lamps) {
      const bool held = replica.lamps().contains(lamp.id);
      check_presence(held, lamp.at, truth);
      EXPECT_TRUE(!held || from_client(replica.lamps().at(lamp.id).at) == lamp.at);
    }
    std::size_t matched = 0;
    for (const Thing& thing : truth.things) {
      const bool held = replica.things().contains(thing.id);
      check_presence(held, thing.at, truth);
      EXPECT_TRUE(!held || from_client(replica.things().at(thing.id).at) == thing.at);
      matched += held ? 1 : 0;
    }
    EXPECT_EQ(matched, replica.things().size());
  }

  bool is_compact_;
  const std::vector<Truth>& truths_;
  std::vector<Subscription> subscriptions_;
  Subscription subscription_;
  bool complete_ = false;
  Tick tick_ = 0;
  std::map<EntityId, Aim> aims_;
};

client::Vec3 any_place(Random& random) {
  return {random.between(1, 159), 0, random.between(1, 95)};
}

Subscription any_subscription(Random& random) {
  if (random.chance(0.1F)) return Subscription::none();
  if (random.chance(0.15F)) return Subscription::world();
  if (random.chance(0.6F)) {
    return Subscription::follow(kFirstPlayer + random.below(kPlayers), random.between(0, 40));
  }
  const client::Vec3 corner = any_place(random);
  return Subscription::area(corner, corner + any_place(random) * 0.5F);
}

client::Command any_command(Random& random, const Truth& truth) {
  const EntityId player = kFirstPlayer + random.below(kPlayers);
  const auto count = static_cast<std::uint32_t>(truth.entities.size());
  const EntityId anyone = std::next(truth.entities.begin(), random.below(count))->first;
  const client::Vec3 place = any_place(random);
  const std::uint64_t fixture = 1 + random.below(4);
  const std::vector<client::Command> choices{
      send::set_player({.id = player, .at = place, .health = 60}),
      send::walk(player, place, 9),
      send::walk(player, place, 20),
      send::remove(random.chance(0.3F) ? player : anyone),
      send::spawn({.archetype = "archer", .at = place}),
      send::spawn({.id = 900 + fixture, .archetype = "puppet", .at = place}),
      send::report({{900 + fixture, place, 45}}),
      send::damage(anyone, player, 30),
      send::heal(anyone, 0, 10),
      send::set_health(anyone, 15, 80),
      send::kill(anyone, player),
      send::revive(random.chance(0.5F) ? player : anyone),
      send::use_skill(player, "bolt", anyone),
      send::apply_effect(anyone, player, "chill", 1),
      send::taunt(anyone, player),
      send::make_noise(place, 2, player),
      send::set_door(7, random.chance(0.5F)),
      send::set_lamp({.id = fixture, .at = place}),
      send::set_thing(fixture, "cover", place),
      send::remove_thing(fixture),
      send::set_faction(anyone, "ally"),
      send::set_untargetable(player, random.chance(0.3F)),
      send::teleport(anyone, place, 10),
      send::knockback(anyone, {1, 0, 0}, 6),
      send::order_move(anyone, place),
      send::release(anyone)};
  return choices[random.below(static_cast<std::uint32_t>(choices.size()))];
}

class RandomRun : public ::testing::TestWithParam<std::uint64_t> {};

TEST_P(RandomRun, ReplicaEqualsTheWorldAtEveryTickDelivered) {
  Random random(GetParam());
  runtime::Settings settings = test_settings();
  settings.replication.max_queue_bytes = 48 << 10;
  settings.replication.history_seconds = 1;
  settings.send_buffer_bytes = 4096;
  settings.max_resyncs = 1'000'000;
  Rig rig(settings, arena(150));
  Player host(rig.loop, in_encoding(rig.host(), false));

  // They have their own loop, so that they see a tick only once its truth is noted.
  client::Loop loop;
  std::vector<Truth> truths{truth_of(rig, host)};
  std::deque<Witness> witnesses;
  Witness& sleeper = witnesses.emplace_back(
      loop, in_encoding(rig.observer(Subscription::world()), GetParam() == 1), truths);
  const auto overflows = [&] {
    return rig.stats().resyncs[replication::ResyncCause::slow_reader].load();
  };
  const auto has_caught_up = [&](const Witness& witness) {
    return witness.link.is_synced() && witness.link.tick() == host.link.tick();
  };
  wait_until(loop, [&] { return has_caught_up(sleeper); });
  sleeper.link.set_reading(false);

  while ((truths.size() < 300 || overflows() == 0) && !HasFailure()) {
    for (int i = 0; i < 3; ++i) host.link.send(any_command(random, truths.back()));
    host.step();
    truths.push_back(truth_of(rig, host));
    if (overflows() > 0) sleeper.link.set_reading(true);
    if (witnesses.size() < 8 && (witnesses.size() < 3 || random.chance(0.05F))) {
      const bool compact = witnesses.size() % 3 != 0;
      witnesses.emplace_back(loop, in_encoding(rig.observer(any_subscription(random)), compact),
                             truths);
    }
    Witness& one = witnesses[1 + random.below(static_cast<std::uint32_t>(witnesses.size() - 1))];
    if (random.chance(0.1F)) one.subscribe(any_subscription(random));
    if (random.chance(0.1F)) one.link.cut();
    one.link.set_reading(random.chance(0.8F));
    loop.poll();
    loop.poll();
  }
  ASSERT_FALSE(HasFailure());
  for (Witness& witness : witnesses) witness.link.set_reading(true);
  std::map<Kind, std::size_t> seen;
  std::size_t checks = 0;
  for (Witness& witness : witnesses) {
    wait_until(loop, [&] { return has_caught_up(witness); });
    checks += witness.checks;
    EXPECT_LE(witness.stray_yaws, 20 + witness.yaws / 100);
    for (const auto& [kind, count] : witness.seen) seen[kind] += count;
  }
  // The run must have been a test of something.
  EXPECT_GT(checks, 300U);
  EXPECT_GT(rig.stats().resumes, 0U);
  for (const Kind kind : {Kind::Left, Kind::TargetLost, Kind::Spawned, Kind::Died, Kind::Placed}) {
    EXPECT_GT(seen[kind], 0U) << wire::EnumNameEventBody(kind);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRun, ::testing::Values(1, 2, 3));

TEST(Snapshot, ALargeOneGoesOutInPiecesWhileTheWorldMovesOn) {
  runtime::Settings settings = test_settings();
  settings.send_buffer_bytes = 4096;
  Rig rig(settings, arena(6000));
  Player host(rig.loop, in_encoding(rig.host(), false));
  for (const Subscription& wanted :
       {Subscription::world(), Subscription::area({0, 0, 0}, {120, 0, 96})}) {
    client::Loop loop;
    std::vector<Truth> truths(host.link.tick());
    truths.push_back(truth_of(rig, host));
    // A compact snapshot of this world would fit in the kernel's buffers at once.
    Witness witness(loop, in_encoding(rig.observer(wanted), false), truths);
    wait_until(loop, [&] { return witness.link.is_connected(); });
    for (int tick = 0; tick < 4; ++tick) {
      host.step();
      truths.push_back(truth_of(rig, host));
    }
    wait_until(loop,
               [&] { return witness.link.is_synced() && witness.link.tick() == host.link.tick(); });
    EXPECT_GT(witness.batches_between_pieces, 0U);
    EXPECT_GT(witness.link.replica().entities().size(), 4000U);
  }
}

using Heard = std::vector<std::tuple<Tick, Kind, EntityId>>;

void note_events(Player& player, Heard& heard) {
  player.link.on_event = [&](const wire::Event& event) {
    const Kind kind = event.body_type();
    if (kind == Kind::Say || kind == Kind::Sound || kind == Kind::LookAt || kind == Kind::Hit)
      return;
    heard.emplace_back(player.link.tick(), kind, event.entity());
  };
}

TEST(Resume, GivesEveryEventThatWasMissed) {
  Rig rig(test_settings(), arena(200));
  Player host(rig.loop, rig.host());
  host.apply(send::set_player({100, {20, 0, 40}}));
  host.apply(send::walk(100, {140, 0, 40}, 15));
  client::Loop apart;
  Player steady(rig.loop, rig.observer(Subscription::follow(100, 20)));
  Player cut(apart, rig.observer(Subscription::follow(100, 20)));
  Heard wanted;
  Heard heard;
  note_events(steady, wanted);
  note_events(cut, heard);
  cut.link.cut();
  host.step(100);
  steady.catch_up_with(host);
  cut.catch_up_with(host);
  EXPECT_EQ(cut.resumes, 1);
  EXPECT_GT(wanted.size(), 200U);
  EXPECT_EQ(heard, wanted);
}

TEST(Resume, GivesASnapshotAndNoPartOfWhatIsTooOld) {
  runtime::Settings settings = test_settings();
  settings.replication.history_seconds = 1;
  Rig rig(settings, arena(50));
  Player host(rig.loop, rig.host());
  client::Loop apart;
  Player cut(apart, rig.observer());
  int batches = 0;
  cut.link.on_tick = [&](const wire::Batch&) { ++batches; };
  cut.link.cut();
  host.step(21);
  cut.catch_up_with(host);
  EXPECT_EQ(cut.resumes, 0);
  EXPECT_EQ(batches, 0);
  EXPECT_EQ(rig.stats().refused_resumes, 1U);
  EXPECT_EQ(cut.link.replica().entities().size(), 52U);
}

TEST(Interest, NothingFlickersAtTheEdge) {
  Rig rig;
  Player host(rig.loop, rig.host());
  host.apply(send::set_player({100, {60, 0, 60}}));
  Player area(rig.loop, rig.observer(Subscription::area({49, 0, 49}, {63, 0, 63})));
  Player follower(rig.loop, rig.observer(Subscription::follow(100, 10)));
  // Wherever the edges are, pacing 3 m to and fro at every metre gives one arrival and one
  // departure.
  Heard heard_in_area;
  Heard heard_by_follower;
  note_events(area, heard_in_area);
  note_events(follower, heard_by_follower);
  for (int x = 10; x < 110; ++x) {
    for (const int sway : {0, 3, 0, 3}) {
      host.link.send(send::set_player({100, {60 + 0.7F * static_cast<float>(sway), 0, 60}}));
      host.apply(send::set_player({101, {static_cast<float>(x + sway), 0, 60}}));
    }
  }
  area.catch_up_with(host);
  follower.catch_up_with(host);
  for (const Heard& heard : {heard_in_area, heard_by_follower}) {
    std::vector<Kind> comings_and_goings;
    for (const auto& [tick, kind, id] : heard) {
      if (id == 101 && kind != Kind::PlayerMoved) comings_and_goings.push_back(kind);
    }
    EXPECT_EQ(comings_and_goings, (std::vector{Kind::Entered, Kind::Left}));
  }
}

TEST(Interest, AChangeSendsOnlyTheDifference) {
  Rig rig;
  Player observer(rig.loop, rig.observer(Subscription::area({0, 0, 0}, {12, 0, 12})));
  Heard heard;
  note_events(observer, heard);
  for (const float from : {0.0F, 140.0F}) {
    observer.link.subscribe(Subscription::area({from, 0, 0}, {160, 0, 96}));
    rig.until([&] { return observer.link.is_synced(); });
  }
  std::erase_if(heard, [](const auto& event) { return std::get<EntityId>(event) == 0; });
  EXPECT_EQ(heard, (Heard{{0, Kind::Entered, 2}, {0, Kind::Left, 1}}));
}

TEST(Interest, TheLightReachesEveryKindOfView) {
  Rig rig;
  Player host(rig.loop, rig.host());
  host.apply(send::set_player({100, {60, 0, 60}}));
  for (const Subscription& subscription :
       {Subscription::world(), Subscription::area({49, 0, 49}, {63, 0, 63}),
        Subscription::follow(100, 10)}) {
    Player observer(rig.loop, rig.observer(subscription));
    std::vector<Kind> kinds;
    observer.link.on_event = [&](const wire::Event& event) { kinds.push_back(event.body_type()); };
    host.apply(send::set_light(0.25F));
    observer.catch_up_with(host);
    EXPECT_EQ(std::ranges::count(kinds, Kind::Light), 1);
  }
}

TEST(Interest, AFilterKeepsItsKindsAndWhatAddsOrRemoves) {
  Rig rig;
  Player host(rig.loop, rig.host());
  Subscription filtered = Subscription::world();
  filtered.kinds = {Kind::TargetFound};
  Player observer(rig.loop, rig.observer(filtered));
  std::vector<Kind> kinds;
  observer.link.on_event = [&](const wire::Event& event) { kinds.push_back(event.body_type()); };
  host.apply(send::set_player({100, {14, 0, 10.5F}}));
  host.step(40);
  observer.catch_up_with(host);
  EXPECT_EQ(kinds, (std::vector{Kind::PlayerJoined, Kind::TargetFound}));
}

}  // namespace
}  // namespace mobmind::testing
