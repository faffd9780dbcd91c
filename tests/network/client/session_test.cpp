// This tests what only the C++ library has. The transcripts in tests/conformance cover the rest.

#include <gtest/gtest.h>

#include <random>

#include "network/client/messages.h"

namespace mobmind::testing {
namespace {

using namespace client;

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

  void connect() {
    session.end(true);
    session.begin(time);
    EXPECT_TRUE(read_client(sent().at(0)).body_as_Hello());
    feed(welcome());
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
};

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
    feed(snapshot(1));
    Frame frame = whole;
    frame[4 + random() % (frame.size() - 4)] = random();
    const std::optional<Error> error = session.receive(frame, time);
    errors += error && error->kind == ErrorKind::protocol ? 1 : 0;
  }
  EXPECT_GT(errors, 300);
  connect();
  EXPECT_EQ(session.receive(Frame{'H', 'T', 'T', 'P'}, time).value().kind, ErrorKind::protocol);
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

TEST(ClientOptions, BadOnesThrow) {
  Loop loop;
  for (const char* address :
       {"", ":1", "a:", "a:0", "a:65536", "a:1x", "::1", "[::1", "ws://a:1"}) {
    EXPECT_THROW(Client(loop, {.servers = {address}}), std::invalid_argument) << address;
  }
  EXPECT_THROW(Client(loop, {.tls = TlsOptions{"missing.pem"}}), std::invalid_argument);
}

TEST(Errors, AreDescribedWithTheServersWords) {
  const Error error{.kind = ErrorKind::closed_by_server,
                    .message = "because",
                    .reason = wire::CloseReason::token_expired,
                    .server = "a:1"};
  EXPECT_EQ(describe(error), "a:1 closed the connection (token_expired): because");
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

}  // namespace
}  // namespace mobmind::testing
