// The client library without a socket.

#include <gtest/gtest.h>

#include <random>

#include "network/client/messages.h"

namespace mobmind::testing {
namespace {

using namespace client;
using Numbers = std::vector<std::uint64_t>;

class Protocol : public ::testing::Test {
 protected:
  void feed(const Frame& frame) {
    const std::optional<Error> error = session.receive(frame, time);
    EXPECT_FALSE(error) << error->message;
  }

  std::vector<Frame> sent() {
    Frame stream;
    session.take_output(stream, time);
    std::vector<Frame> frames;
    for (const std::uint8_t* at = stream.data(); at < stream.data() + stream.size();) {
      const Frame& frame = frames.emplace_back(at, at + 4 + flatbuffers::GetPrefixedSize(at));
      flatbuffers::Verifier verifier(frame.data(), frame.size());
      EXPECT_TRUE(verifier.VerifySizePrefixedBuffer<wire::ClientMessage>(nullptr));
      at += frame.size();
    }
    return frames;
  }

  Numbers sent_sequences() {
    Numbers sequences;
    for (const Frame& frame : sent()) {
      for (const auto* each : *read_client(frame).body_as_Commands()->commands()) {
        sequences.push_back(each->sequence());
      }
    }
    return sequences;
  }

  // Returns the Hello.
  const wire::Hello& connect(WelcomeFields fields = {}) {
    session.end(true);
    session.begin(time);
    hello_ = sent().at(0);
    feed(welcome(fields));
    return *read_client(hello_).body_as_Hello();
  }

  const Entity& mob_after(const Events& events) {
    connect();
    feed(snapshot(99, {entered(1)}));
    feed(batch(100, events));
    return session.replica().entities().at(1);
  }

  ResultCallback keep() {
    return [this](const Result& each) { results.push_back(each); };
  }

  Clock::time_point time = Clock::now();
  Session session{{.max_pending = 2000}};
  std::vector<Result> results;

 private:
  Frame hello_;
};

TEST_F(Protocol, AMobFollowsItsPathAndStaysAtTheEnd) {
  const Entity& mob = mob_after({moving(1, {{0, 0, 4}, {0, 0, 4}, {3, 4, 4}})});
  EXPECT_EQ(mob.position_at(90), (Vec3{0, 0, 0}));
  EXPECT_EQ(mob.position_at(102.5), (Vec3{0, 0, 0.5F}));
  EXPECT_EQ(mob.position_at(132.5), (Vec3{1.5F, 2, 4}));
  EXPECT_EQ(mob.position_at(1e9), (Vec3{3, 4, 4}));
}

TEST_F(Protocol, AMobTurnsAlongEachLegAtItsRateAndKeepsItsYawOnArrival) {
  const Entity& mob = mob_after({moving(1, {{0, 0, 4}, {-1, 0, 4}})});
  EXPECT_FLOAT_EQ(mob.yaw_at(120), 0);
  EXPECT_FLOAT_EQ(mob.yaw_at(125), 315);
  EXPECT_FLOAT_EQ(mob.yaw_at(500), 270);
  const wire::Vec3 end(-1, 0, 4);
  feed(batch(125, {event(1, [&](Builder& b) { return wire::CreateArrived(b, &end); })}));
  EXPECT_FLOAT_EQ(mob.yaw_at(500), 315);
  EXPECT_EQ(mob.position_at(0), (Vec3{-1, 0, 4}));
}

TEST_F(Protocol, AStrafingMobKeepsToItsTurnWhichGoesUpwardWhenOpposite) {
  const Entity& mob = mob_after({event(1, [](Builder& b) { return wire::CreateTurned(b, 0, 180); }),
                                 moving(1, {{-9, 0, 0}}, true)});
  EXPECT_FLOAT_EQ(mob.yaw_at(110), 90);
  EXPECT_FLOAT_EQ(mob.yaw_at(500), 180);
}

TEST_F(Protocol, OnlyPlacedMovesAMobWhosePathIsAdvice) {
  const Entity& mob = mob_after({moving(1, {{9, 0, 0}}, false, true)});
  EXPECT_EQ(mob.position_at(500), Vec3{});
  const wire::Vec3 at(1, 2, 3);
  feed(batch(101, {event(1, [&](Builder& b) { return wire::CreatePlaced(b, &at, 45); })}));
  EXPECT_EQ(mob.position_at(500), (Vec3{1, 2, 3}));
  EXPECT_FLOAT_EQ(mob.yaw_at(500), 45);
  EXPECT_TRUE(mob.motion);
}

TEST_F(Protocol, ZeroValuesAndEffectsAreApplied) {
  const auto effect = [](const char* name, bool value) {
    return event(1, [=](Builder& b) { return wire::CreateEffectDirect(b, name, {}, value); });
  };
  const Entity& mob = mob_after({effect("a", true), effect("b", true), effect("b", true),
                                 effect("a", false), effect("c", false),
                                 event(1, [](Builder& b) { return wire::CreateDamaged(b, 1); })});
  EXPECT_EQ(mob.effects, std::vector<std::string>{"b"});
  EXPECT_EQ(mob.health, 0);
}

TEST_F(Protocol, FixturesComeAndGo) {
  mob_after({event(0, [](Builder& b) { return wire::CreateDoor(b, 7, true); }),
             event(0, [](Builder& b) { return wire::CreateLamp(b, 7); }),
             event(0, [](Builder& b) { return wire::CreateThing(b, 7); }), event(0, [](Builder& b) {
               return wire::CreateFixtureLeft(b, wire::FixtureKind::lamp, 7);
             })});
  EXPECT_TRUE(session.replica().doors().at(7).open);
  EXPECT_TRUE(session.replica().lamps().empty());
  EXPECT_TRUE(session.replica().things().empty());
}

TEST_F(Protocol, CallbacksSeeTheEventAppliedAndEveryRemoval) {
  std::string log;
  const auto note = [&](const char* what) {
    return [&log, what](const Entity& mob, const auto&...) {
      log += what + std::to_string(mob.id) + '>' + std::to_string(mob.target) + ' ';
    };
  };
  session.on_added = note("added");
  session.on_removed = note("removed");
  session.on_target_changed = note("changed");
  session.on_target_found = note("found");
  session.on_target_lost = note("lost");
  session.on<wire::Left>([&](EntityId, const wire::Left&) { log += "left "; });
  mob_after({changed(1, 8), found(1, 8), lost(1, 8), entered(2, 9), left(2), found(3, 8)});
  feed(snapshot(200));
  EXPECT_EQ(log, "added1>0 changed1>8 found1>8 lost1>0 added2>9 left removed2>9 removed1>0 ");
}

TEST_F(Protocol, UnknownKindsAndAbsentBodiesAreSkipped) {
  int events = 0;
  session.on_event = [&](const wire::Event&) { ++events; };
  const AnyEvent unknown = [](Builder& b) {
    return wire::CreateEvent(b, 1, {}, wire::EventBody{200}, wire::CreateLeft(b).Union());
  };
  const AnyEvent bodiless = [](Builder& b) {
    return wire::CreateEvent(b, 1, {}, wire::EventBody::Left);
  };
  EXPECT_EQ(mob_after({unknown, bodiless, changed(1, 8)}).target, 8U);
  EXPECT_EQ(events, 2);
  Builder b;
  b.FinishSizePrefixed(
      wire::CreateServerMessage(b, wire::ServerBody{200}, wire::CreatePing(b).Union()));
  feed({b.GetBufferPointer(), b.GetBufferPointer() + b.GetSize()});
}

TEST_F(Protocol, TheStreamMayBeCutAnywhere) {
  Frame stream = snapshot(1, {entered(1), entered(UINT64_MAX)});
  for (const Frame& frame : {batch(2), batch(3, {changed(UINT64_MAX, 8)})}) {
    stream.insert(stream.end(), frame.begin(), frame.end());
  }
  for (std::size_t step = 1; step <= stream.size(); ++step) {
    connect();
    for (std::size_t at = 0; at < stream.size(); at += step) {
      ASSERT_FALSE(
          session.receive(Bytes(stream).subspan(at, std::min(step, stream.size() - at)), time));
    }
    ASSERT_EQ(session.replica().entities().at(UINT64_MAX).target, 8U) << step;
  }
}

TEST_F(Protocol, DamagedFramesAreErrorsOrHarmless) {
  const Frame whole = batch(2, {entered(1), moving(1, {{1, 2, 3}}), changed(1, 8), left(1)});
  std::mt19937 random(1);
  int errors = 0;
  for (int round = 0; round < 3000; ++round) {
    connect();
    Frame frame = whole;
    frame[4 + random() % (frame.size() - 4)] = random();
    const std::optional<Error> error = session.receive(frame, time);
    errors += error && error->kind == ErrorKind::protocol ? 1 : 0;
  }
  EXPECT_GT(errors, 300);
  connect();
  EXPECT_EQ(session.receive(Frame{'H', 'T', 'T', 'P'}, time).value().kind, ErrorKind::protocol);
}

TEST_F(Protocol, ResumesOnlyFromAWholeSnapshot) {
  EXPECT_EQ(connect().resume(), nullptr);
  feed(snapshot(5, {entered(1)}));
  feed(batch(6));
  const wire::Hello& hello = connect({.resumed = true});
  EXPECT_EQ((Numbers{hello.resume()->epoch(), hello.resume()->tick(), hello.resume()->stream()}),
            (Numbers{77, 6, 55}));
  EXPECT_EQ(text_of(hello.host()), "h1");
  EXPECT_EQ(text_of(hello.world()), "crypt");
  EXPECT_TRUE(session.is_synced() && session.replica().find(1) != nullptr);
  feed(snapshot(6, {}, false, false));
  EXPECT_EQ(connect().resume(), nullptr);
}

TEST_F(Protocol, IsSyncedOnlyByTheLatestSubscriptionsEndMark) {
  mob_after({});
  session.subscribe(Subscription::none());
  session.subscribe(Subscription::follow(8, 20));
  EXPECT_EQ(read_client(sent().at(1)).body_as_Subscription()->player(), 8U);
  feed(snapshot(100, {}, false, true, 1));
  EXPECT_FALSE(session.is_synced());
  feed(snapshot(100, {}, false, true, 2));
  EXPECT_TRUE(session.is_synced());
}

TEST_F(Protocol, UnansweredCommandsAreResentUnderTheirOldNumbers) {
  for (int i = 0; i < 3; ++i) session.send(command::remove(1), keep());
  connect({.last_sequence = 40});
  EXPECT_EQ(sent_sequences(), (Numbers{41, 42, 43}));
  feed(result(42));
  session.send(command::remove(1), keep());
  connect({.host_known = true, .last_sequence = 42});
  EXPECT_EQ(sent_sequences(), (Numbers{41, 43, 44}));
  for (const int sequence : {41, 42, 43, 44}) feed(result(sequence));
  EXPECT_EQ(results.size(), 4U);
  EXPECT_EQ(session.pending(), 0U);
}

TEST_F(Protocol, SentCommandsAreLostWhenTheWorldHasForgottenTheHost) {
  connect();
  session.send(command::remove(1), keep());
  sent();
  session.send(command::remove(2), keep());
  connect();
  ASSERT_EQ(results.size(), 1U);
  EXPECT_TRUE(results[0].lost);
  EXPECT_EQ(sent_sequences(), Numbers{2});
}

TEST_F(Protocol, CommandsAreSplitToFitAndAnOversizedOneIsRefusedAlone) {
  connect({.max_frame_bytes = 500});
  for (int i = 0; i < 100; ++i) {
    session.send(command::set_faction(1, std::string(i == 50 ? 600 : 5, 'f')), keep());
  }
  std::size_t count = 0;
  for (const Frame& frame : sent()) {
    EXPECT_LE(frame.size(), 504U);
    count += read_client(frame).body_as_Commands()->commands()->size();
  }
  EXPECT_EQ(count, 99U);
  session.settle();
  EXPECT_EQ(results.at(0).refusal, wire::Refusal::limit);
}

TEST_F(Protocol, TheBacklogIsBounded) {
  for (int i = 0; i < 2001; ++i) session.send(command::remove(1), keep());
  EXPECT_TRUE(results.empty());
  session.settle();
  ASSERT_EQ(results.size(), 1U);
  EXPECT_EQ(results[0].refusal, wire::Refusal::busy);
}

TEST_F(Protocol, AnOptionalZeroIsSentAndAnAbsentFieldIsNot) {
  connect();
  session.send(command::set_player({.id = 8, .yaw = 0.0F, .stance = wire::Stance::standing}));
  session.send(command::set_lamp({.id = 1, .on = false}));
  const Frame frame = sent().at(0);
  const auto& commands = *read_client(frame).body_as_Commands()->commands();
  const wire::SetPlayer& player = *commands[0]->body_as_SetPlayer();
  EXPECT_TRUE(player.yaw() && player.stance() && player.at());
  EXPECT_FALSE(player.health() || player.light() || player.armour() || player.view_radius());
  EXPECT_TRUE(commands[1]->body_as_SetLamp()->on() && !commands[1]->body_as_SetLamp()->at());
}

TEST_F(Protocol, RequestsKeepTheirPlaceAmongCommandsAndAreLostWithTheConnection) {
  connect();
  bool clear = false;
  session.send(command::remove(1));
  session.ask(request::step(), keep());
  session.ask(request::line_of_sight({}, {}),
              [&](const Result&, const wire::LineOfSightAnswer* line) { clear = line->clear(); });
  const std::vector<Frame> frames = sent();
  EXPECT_TRUE(read_client(frames.at(0)).body_as_Commands());
  feed(message([&](Builder& b) {
    return wire::CreateReply(b, read_client(frames.at(2)).body_as_Request()->id(), {}, 0, 0,
                             wire::ReplyBody::LineOfSightAnswer,
                             wire::CreateLineOfSightAnswer(b, true).Union());
  }));
  EXPECT_TRUE(clear);
  session.end(true);
  EXPECT_TRUE(results.at(0).lost);
}

TEST_F(Protocol, PingsAnswersPingsAndNoticesSilence) {
  connect();
  feed(message([](Builder& b) { return wire::CreatePing(b, 12); }));
  EXPECT_EQ(read_client(sent().at(0)).body_as_Pong()->value(), 12U);
  EXPECT_FALSE(session.check_heartbeat(time += std::chrono::seconds(999)));
  EXPECT_TRUE(read_client(sent().at(0)).body_as_Ping());
  EXPECT_EQ(session.check_heartbeat(time + std::chrono::seconds(2001)).value().kind,
            ErrorKind::timeout);
}

TEST_F(Protocol, TheDrawingClockRunsOnlyAFewTicksAhead) {
  mob_after({});
  EXPECT_DOUBLE_EQ(session.now(time + Duration(50)), 100.5);
  EXPECT_DOUBLE_EQ(session.now(time + Duration(60'000)), 104);
}

TEST(Axes, AnEnginesYawFacesTheConvertedDirection) {
  for (const float yaw : {0.0F, 30.0F, 90.0F, 200.0F}) {
    EXPECT_LT(distance(to_unity(direction_of(yaw)), direction_of(yaw_to_unity(yaw))), 1e-5);
    const float angle = yaw_to_unreal(yaw) / kDegreesPerRadian;
    EXPECT_LT(
        distance(to_unreal(direction_of(yaw)), Vec3{std::cos(angle), std::sin(angle), 0} * 100),
        1e-3);
    EXPECT_EQ(yaw_from_unreal(yaw_to_unreal(yaw)), yaw);
  }
  EXPECT_EQ(to_unreal({1, 2, 3}), (Vec3{100, 300, 200}));
  EXPECT_EQ(from_unreal({100, 300, 200}), (Vec3{1, 2, 3}));
}

TEST_F(Protocol, ANewEpochGetsWhatWasAppliedButNotDurable) {
  connect({.journalled = true});
  for (int i = 0; i < 4; ++i) session.send(command::recalculate(1), keep());
  sent();
  for (const std::uint64_t sequence : {1, 2, 3}) feed(result(sequence, 1));
  connect({.host_known = true, .last_sequence = 3, .journalled = true});
  EXPECT_EQ(sent_sequences(), Numbers{4});
  connect({.host_known = true, .last_sequence = 2, .epoch = 78, .journalled = true});
  EXPECT_EQ(sent_sequences(), (Numbers{3, 4}));
  for (const std::uint64_t sequence : {3, 4}) feed(result(sequence));
  EXPECT_EQ(results.size(), 4U);
}

TEST_F(Protocol, NeverGoesBackToAnOlderEpoch) {
  connect();
  session.end(true);
  session.begin(time);
  const std::optional<Error> error = session.receive(welcome({.epoch = 76}), time);
  EXPECT_TRUE(error && error->will_retry);
  EXPECT_FALSE(session.is_connected());
}

}  // namespace
}  // namespace mobmind::testing
