#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <deque>
#include <thread>

#include "core/input_error.h"
#include "net/listener.h"
#include "network/transport/certificate.h"
#include "network/transport/peer.h"

namespace mobmind::testing {
namespace {

using namespace net;
using Strings = std::vector<std::string>;

// What the server saw of one connection.
struct Record {
  void send(std::string_view payload, std::uint64_t tag = 0) const {
    connection->send(bytes_of(frame_of(payload)), tag);
  }

  Connection* connection = nullptr;
  Strings frames;
  std::function<void()> after_frame;
  std::optional<Fault> fault;
  std::optional<CloseCause> closed;
  int drains = 0;
};

class Recorder : public ConnectionHandler {
 public:
  explicit Recorder(Record& record) : record_(record) {}

  void on_frame(Bytes frame) override {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(frame.data()) % kFrameAlignment, 0U);
    record_.frames.emplace_back(frame.begin() + kPrefixBytes, frame.end());
    if (record_.after_frame) record_.after_frame();
  }
  void on_fault(Fault fault, std::string_view detail) override {
    record_.fault = fault;
    record_.connection->close(bytes_of(frame_of(detail)));
  }
  void on_drained() override { ++record_.drains; }
  void on_closed(CloseCause cause, std::string_view) override {
    EXPECT_FALSE(record_.closed);
    record_.closed = cause;
  }

 private:
  Record& record_;
};

class Server : public ::testing::Test {
 protected:
  Server() {
    options.handshake_timeout = options.close_timeout = std::chrono::minutes(5);
    options.send_buffer_bytes = std::size_t{128} * 1024;
    options.on_refused = [this](std::string_view, std::string_view why) {
      refusals.emplace_back(why);
    };
  }

  std::uint16_t port() {
    if (!listener) {
      listener.emplace(loop, options, [this](Connection& connection) {
        return std::make_unique<Recorder>(records.emplace_back(Record{&connection}));
      });
    }
    return listener->port();
  }

  void use_tls() {
    options.tls_certificate_file = certificate.file;
    options.tls_key_file = certificate.key_file;
  }

  // Makes the peer known to the server.
  Record& greet(Peer& peer) {
    const std::size_t index = greeted++;
    peer.send("hello");
    until([&] { return records.size() > index && !records[index].frames.empty(); });
    records[index].frames.clear();
    return records[index];
  }

  void until(const std::function<bool()>& done) { run_until(loop, done); }

  Certificate certificate;
  ListenerOptions options;
  EventLoop loop;
  std::deque<Record> records;
  std::size_t greeted = 0;
  Strings refusals;
  std::optional<Listener> listener;
};

class EveryTransport : public Server, public ::testing::WithParamInterface<std::string> {
 protected:
  Peer& connect() {
    const bool tls = GetParam() == "tls" || GetParam() == "wss";
    if (tls) use_tls();
    Peer& peer = peers.emplace_back(loop, port(), tls);
    if (GetParam().starts_with("ws")) peer.upgrade();
    return peer;
  }

  std::deque<Peer> peers;
};

INSTANTIATE_TEST_SUITE_P(Over, EveryTransport, ::testing::Values("tcp", "ws", "tls", "wss"),
                         [](const auto& test) { return test.param; });

std::string numbered(int number, std::size_t size) {
  std::string payload = std::to_string(number);
  payload.resize(size, static_cast<char>('a' + number % 26));
  return payload;
}

TEST_P(EveryTransport, CarriesFramesOfEverySizeBothWays) {
  Peer& peer = connect();
  Record& record = greet(peer);
  record.connection->set_max_frame_bytes(1 << 20);
  record.after_frame = [&] { record.send(record.frames.back()); };
  Strings payloads;
  std::string stream;
  for (const int size : {1, 3, 121, 122, 123, 4096, 65'531, 65'532, 1 << 20, 2}) {
    stream += peer.wrapped(payloads.emplace_back(numbered(size, size)));
  }
  peer.write(stream);
  for (const std::string& payload : payloads)
    EXPECT_TRUE(peer.receive() == payload) << payload.size();
  EXPECT_EQ(record.connection->is_websocket(), GetParam().starts_with("ws"));
}

TEST_P(EveryTransport, GathersAFrameThatComesByteByByte) {
  Peer& peer = connect();
  for (const char byte : peer.wrapped("slowly")) {
    peer.write({&byte, 1});
    loop.poll(Duration(1));
  }
  until([&] { return !records.empty() && !records[0].frames.empty(); });
  EXPECT_EQ(records[0].frames, Strings{"slowly"});
}

TEST_P(EveryTransport, RefusesAnOversizedFrameFromItsStartAndOnlyThatPeer) {
  options.max_frame_bytes = 1000;
  Record& bystander = greet(connect());
  Record& record = greet(connect());
  peers[1].write(peers[1].wrapped(std::string(1001, 'x')).substr(0, 20));
  EXPECT_NE(peers[1].receive().value().find("limit of 1000"), std::string::npos);
  EXPECT_EQ(peers[1].receive(), std::nullopt);
  EXPECT_EQ(record.fault, Fault::frame_too_large);
  peers[0].send(std::string(1000, 'x'));
  until([&] { return bystander.frames.size() == 1; });
}

TEST_P(EveryTransport, AnEmptyFrameIsMalformed) {
  Record& record = greet(connect());
  peers[0].send("");
  until([&] { return record.fault.has_value(); });
  EXPECT_EQ(record.fault, Fault::malformed_frame);
}

TEST_P(EveryTransport, ALimitRaisedInAFrameAppliesToTheNextInTheSameRead) {
  options.max_frame_bytes = 10;
  Record& record = greet(connect());
  record.after_frame = [&] { record.connection->set_max_frame_bytes(100); };
  peers[0].write(peers[0].wrapped("small") + peers[0].wrapped(std::string(100, 'x')));
  until([&] { return record.frames.size() == 2 || record.fault; });
  EXPECT_FALSE(record.fault);
}

TEST_P(EveryTransport, APauseHoldsBackFramesThatHaveAlreadyCome) {
  Record& record = greet(connect());
  record.after_frame = [&] { record.connection->pause_reading(); };
  Strings payloads;
  std::string stream;
  for (int i = 0; i < 12; ++i)
    stream += peers[0].wrapped(payloads.emplace_back(numbered(i, i * i * 40 + 2)));
  peers[0].write(stream);
  for (std::size_t count = 1; count <= payloads.size(); ++count) {
    until([&] { return record.frames.size() >= count; });
    run_for(loop, Duration(2));
    ASSERT_EQ(record.frames.size(), count);
    record.connection->resume_reading();
    ASSERT_EQ(record.frames.size(), count);
  }
  EXPECT_TRUE(record.frames == payloads);
}

TEST_P(EveryTransport, DroppingKeepsWholeFramesAndUntaggedOnes) {
  constexpr std::size_t kSize = 100'003;
  Record& record = greet(connect());
  for (int tag = 1; tag <= 40; ++tag) record.send(numbered(tag, kSize), tag);
  record.send("result");
  const std::size_t queued = record.connection->queued_bytes();
  const Connection::Dropped dropped = record.connection->drop_unsent();
  ASSERT_GT(dropped.frames, 0U);
  EXPECT_EQ(dropped.first_tag, 41 - dropped.frames);
  EXPECT_EQ(record.connection->queued_bytes(), queued - dropped.bytes);
  for (int tag = 1; tag < static_cast<int>(dropped.first_tag); ++tag) {
    ASSERT_TRUE(peers[0].receive() == numbered(tag, kSize)) << tag;
  }
  EXPECT_EQ(peers[0].receive(), "result");
  EXPECT_EQ(record.connection->queued_bytes(), 0U);
  EXPECT_GE(record.drains, 1);
}

TEST_P(EveryTransport, TheLastFrameReachesAPeerThatIsStillSending) {
  Record& record = greet(connect());
  record.connection->pause_reading();
  const std::string chatter = peers[0].wrapped(std::string(10'000, 'c'));
  peers[0].write(chatter);
  record.send(std::string(2'000'000, 'q'));
  record.connection->close(bytes_of(frame_of("goodbye")));
  for (int i = 0; i < 100; ++i) peers[0].write(chatter);
  EXPECT_EQ(peers[0].receive().value().size(), 2'000'000U);
  for (int i = 0; i < 100; ++i) peers[0].write(chatter);
  EXPECT_EQ(peers[0].receive(), "goodbye");
  EXPECT_EQ(peers[0].receive(), std::nullopt);
  EXPECT_TRUE(record.frames.empty());
  peers.clear();
  until([&] { return listener->connection_count() == 0; });
  EXPECT_EQ(record.closed, CloseCause::local);
}

TEST_P(EveryTransport, ClosingGivesUpOnAPeerThatNeverReads) {
  options.close_timeout = Duration(20);
  Record& record = greet(connect());
  record.send(std::string(4'000'000, 'q'));
  record.connection->close();
  until([&] { return listener->connection_count() == 0; });
  EXPECT_EQ(record.closed, CloseCause::local);
}

TEST_P(EveryTransport, APeerThatEndsItsSideStillGetsWhatIsQueued) {
  Record& record = greet(connect());
  record.send(std::string(2'000'000, 'q'));
  peers[0].end_sending();
  EXPECT_EQ(peers[0].receive().value().size(), 2'000'000U);
  until([&] { return record.closed.has_value(); });
  EXPECT_EQ(record.closed, CloseCause::peer);
}

TEST_P(EveryTransport, SendingToAVanishedPeerNeverCallsBackFromInside) {
  Record& record = greet(connect());
  record.connection->pause_reading();
  record.send("unread, so that closing resets");
  peers.clear();
  until([&] {
    if (record.closed) return true;
    record.send("anyone there?");
    EXPECT_FALSE(record.closed);
    return false;
  });
  EXPECT_EQ(record.closed, CloseCause::broken);
}

TEST_P(EveryTransport, HalfAFrameDoesNotPutOffTheIdleDeadline) {
  Record& record = greet(connect());
  record.connection->finish_handshake();
  record.connection->set_idle_timeout(Duration(30));
  const std::string frame = peers[0].wrapped(std::string(60'000, 'x'));
  std::size_t sent = 0;
  until([&] {
    peers[0].write(frame.substr(sent++, 1));
    return record.fault.has_value();
  });
  EXPECT_EQ(record.fault, Fault::idle_timeout);
  EXPECT_TRUE(record.frames.empty());
}

TEST_P(EveryTransport, APeerPastTheCapIsToldSoAndItsPlaceIsNotTaken) {
  options.max_connections = 1;
  Record& first = greet(connect());
  connect().send("hello");
  EXPECT_EQ(peers[1].receive(), "the server is at its limit of open files, or of 1 connections");
  EXPECT_TRUE(records[1].frames.empty());
  ++greeted;
  peers.pop_front();
  until([&] { return first.closed.has_value(); });
  EXPECT_FALSE(greet(connect()).fault);
}

TEST_F(Server, ASilentPeerIsToldOfTheHandshakeDeadline) {
  options.handshake_timeout = Duration(20);
  Peer peer(loop, port(), false);
  EXPECT_EQ(peer.receive(), "no handshake within 20 ms");
  EXPECT_EQ(records.at(0).fault, Fault::handshake_timeout);
}

TEST_F(Server, APausedConnectionIsNotIdle) {
  Peer peer(loop, port(), false);
  Record& record = greet(peer);
  record.connection->set_idle_timeout(Duration(5));
  record.connection->pause_reading();
  run_for(loop, Duration(30));
  EXPECT_FALSE(record.fault);
  record.connection->resume_reading();
  EXPECT_EQ(peer.receive(), "nothing heard for 5 ms");
}

TEST_F(Server, AnswersAWebSocketPingAndClose) {
  Peer peer(loop, port(), false);
  peer.upgrade();
  peer.write(websocket_frame("hi", 0x89) + websocket_frame("", 0x88));
  EXPECT_EQ(peer.read(100), "\x8A\x02hi\x88\x02\x03\xE8");
}

TEST_F(Server, APageFromElsewhereNeverReachesAHandler) {
  Peer peer(loop, port(), false);
  peer.write(upgrade_request("Origin: https://other.example\r\n") + websocket_frame(frame_of("x")));
  EXPECT_TRUE(peer.read(1000).starts_with("HTTP/1.1 403"));
  EXPECT_TRUE(records.empty());
  EXPECT_EQ(refusals, Strings{"the origin \"https://other.example\" is not allowed"});
}

TEST_F(Server, PlainBytesOnATlsPortNeverReachAHandler) {
  use_tls();
  Peer peer(loop, port(), false);
  peer.send("hello there");
  until([&] { return !refusals.empty(); });
  EXPECT_TRUE(refusals[0].starts_with("TLS: "));
  EXPECT_TRUE(records.empty());
}

TEST_F(Server, RestsWhileOutOfDescriptorsAndThenAccepts) {
  Peer peer(loop, port(), false);
  peer.send("hello");
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const int lowest_free = dup(0);
  close(lowest_free);
  const rlimit none{static_cast<rlim_t>(lowest_free), limit.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  // A spinning listener would always have work, so that no poll would ever wait its full time.
  bool has_rested = false;
  for (int turn = 0; turn < 100 && !has_rested; ++turn) {
    const std::clock_t work = std::clock();
    const auto start = Clock::now();
    loop.poll(Duration(20));
    has_rested = Clock::now() - start >= Duration(20) && std::clock() - work < CLOCKS_PER_SEC / 500;
  }
  setrlimit(RLIMIT_NOFILE, &limit);
  EXPECT_TRUE(has_rested);
  EXPECT_EQ(refusals, Strings{"cannot accept connections for now: Too many open files"});
  until([&] { return !records.empty(); });
}

TEST_F(Server, StoppingFreesThePortAndKeepsThePeers) {
  Peer peer(loop, port(), false);
  Record& record = greet(peer);
  options.port = port();
  EXPECT_THROW(Listener(loop, options, {}), InputError);
  listener->stop_accepting();
  EXPECT_NO_THROW(Listener(loop, options, {}));
  record.send("still here");
  EXPECT_EQ(peer.receive(), "still here");
}

TEST_F(Server, BadAddressesAndTlsFilesAreInputErrors) {
  const Certificate other;
  EXPECT_THROW(Listener(loop, {.address = "no address"}, {}), InputError);
  EXPECT_THROW(Listener(loop, {.tls_certificate_file = other.file}, {}), InputError);
  for (const std::string& key : {other.key_file, other.file, other.file + ".missing"}) {
    EXPECT_THROW(
        Listener(loop, {.tls_certificate_file = certificate.file, .tls_key_file = key}, {}),
        InputError);
  }
}

TEST(EventLoop, RunsTasksFromOtherThreadsInOrderUntilStopped) {
  EventLoop loop;
  std::string order;
  std::thread other([&] {
    for (const char c : {'a', 'b', 'c'}) loop.post([&order, c] { order += c; });
    loop.post([&] { loop.stop(); });
  });
  loop.run();
  other.join();
  EXPECT_EQ(order, "abc");
}

TEST(EventLoop, ATimerThatHasExpiredCanStillBeCancelledReplacedOrDestroyed) {
  EventLoop loop;
  std::string rung;
  Timer first(loop);
  Timer cancelled(loop);
  Timer replaced(loop);
  std::optional<Timer> destroyed(std::in_place, loop);
  const auto past = Clock::now() - Duration(10);
  cancelled.at(past, [&] { rung += "cancelled "; });
  replaced.at(past, [&] { rung += "replaced "; });
  destroyed->at(past, [&] { rung += "destroyed "; });
  first.at(past - Duration(1), [&] {
    cancelled.cancel();
    destroyed.reset();
    replaced.after(Duration(1), [&] { rung += "new"; });
  });
  run_until(loop, [&] { return rung.ends_with("new"); });
  EXPECT_EQ(rung, "new");
}

}  // namespace
}  // namespace mobmind::testing
