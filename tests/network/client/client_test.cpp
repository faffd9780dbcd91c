// The client library over real sockets, against scripted servers.

#include <gtest/gtest.h>

#include "net/listener.h"
#include "network/client/messages.h"
#include "network/transport/certificate.h"

namespace mobmind::testing {
namespace {

using namespace client;
using Reason = wire::CloseReason;

// Answers each Hello with `answer`, and keeps what it receives.
struct ScriptedServer {
  class Handler : public net::ConnectionHandler {
   public:
    Handler(ScriptedServer& server, net::Connection& connection)
        : server_(server), connection_(connection) {}

    void on_frame(net::Bytes frame) override {
      if (!read_client(server_.received.emplace_back(frame.begin(), frame.end())).body_as_Hello())
        return;
      connection_.finish_handshake();
      for (const Frame& each : server_.answer) connection_.send(each);
      if (!server_.answer.empty() && read(server_.answer.back()).body_as_Close())
        connection_.close();
    }
    void on_fault(net::Fault, std::string_view) override {}
    void on_closed(net::CloseCause, std::string_view) override {}

   private:
    ScriptedServer& server_;
    net::Connection& connection_;
  };

  explicit ScriptedServer(net::EventLoop& loop, net::ListenerOptions options = {})
      : listener(loop, std::move(options), [this](net::Connection& connection) {
          return std::make_unique<Handler>(*this, connection);
        }) {}

  std::string address() const { return "127.0.0.1:" + std::to_string(listener.port()); }

  std::vector<Frame> answer{welcome(), snapshot(5, {entered(1)})};
  std::vector<Frame> received;
  net::Listener listener;
};

class Connecting : public ::testing::Test {
 protected:
  Connecting() {
    options.servers = {server->address()};
    options.first_backoff = Duration(2);
    options.connect_timeout = std::chrono::minutes(5);
  }
  ~Connecting() override {
    if (client) client->cut();
  }

  Client& start() {
    errors.clear();
    client.emplace(loop, options);
    client->on_error = [this](const Error& error) { errors.push_back(error); };
    return *client;
  }

  bool until(const std::function<bool()>& done) {
    return loop.poll_until(
        [&] {
          server_loop.poll();
          return done();
        },
        std::chrono::seconds(60));
  }

  // Starts a client, and returns whether it syncs or stops.
  bool syncs() {
    start();
    EXPECT_TRUE(until([&] { return client->is_synced() || client->is_stopped(); }));
    return client->is_synced();
  }

  Loop loop;
  net::EventLoop server_loop;
  std::optional<ScriptedServer> server{std::in_place, server_loop};
  Options options;
  std::optional<Client> client;
  std::vector<Error> errors;
};

TEST_F(Connecting, PassesOverServersThatAreNotReady) {
  ScriptedServer loading(server_loop);
  loading.answer = {closing(Reason::not_ready, true)};
  options.servers = {loading.address(), "localhost:" + std::to_string(server->listener.port())};
  options.reconnect = false;
  ASSERT_TRUE(syncs());
  EXPECT_EQ(errors.at(0).reason, Reason::not_ready);
  EXPECT_EQ(client->replica().find(1)->archetype, "ghoul");
}

TEST_F(Connecting, ARefusalIsATypedErrorWithTheServersWordsAndLosesWhatWaits) {
  server->answer = {closing(Reason::token_expired, false)};
  Result fate;
  start().send(command::remove(1), [&](const Result& each) { fate = each; });
  ASSERT_TRUE(until([&] { return client->is_stopped(); }));
  EXPECT_EQ(errors.at(0).kind, ErrorKind::closed_by_server);
  EXPECT_FALSE(errors[0].will_retry);
  EXPECT_EQ(describe(errors[0]),
            server->address() + " closed the connection (token_expired): because");
  EXPECT_TRUE(fate.lost);

  server->answer = {welcome()};
  client->set_token("new");
  client->restart();
  ASSERT_TRUE(until([&] { return client->is_connected(); }));
  EXPECT_EQ(text_of(read_client(server->received.back()).body_as_Hello()->token()), "new");
}

TEST_F(Connecting, GivesUpOnADeadServer) {
  server.reset();
  options.give_up_after = Duration(20);
  ASSERT_FALSE(syncs());
  EXPECT_EQ(errors.back().kind, ErrorKind::unreachable);
}

TEST_F(Connecting, GivesUpOnASilentServer) {
  server->answer = {};
  options.reconnect = false;
  options.connect_timeout = Duration(20);
  ASSERT_FALSE(syncs());
  EXPECT_EQ(errors.at(0).message, "no answer within 20 ms");
}

TEST_F(Connecting, FollowsARedirect) {
  ScriptedServer other(server_loop);
  server->answer = {closing(Reason::redirect, true, other.address())};
  EXPECT_TRUE(syncs());
  EXPECT_EQ(other.received.size(), 1U);
}

TEST_F(Connecting, StopsAfterEightRedirectsInARow) {
  server->answer = {closing(Reason::redirect, true, server->address())};
  EXPECT_FALSE(syncs());
  EXPECT_EQ(server->received.size(), 9U);
}

TEST_F(Connecting, ResumesAndResendsWithAFreshTokenWhenTheServerIsBack) {
  int tokens = 0;
  options.fresh_token = [&] { return std::to_string(++tokens); };
  ASSERT_TRUE(syncs());
  client->send(command::remove(1));
  ASSERT_TRUE(until([&] { return server->received.size() == 2; }));
  const std::uint16_t port = server->listener.port();
  server.reset();
  ASSERT_TRUE(until([&] { return errors.size() >= 3; }));
  EXPECT_EQ(errors[0].kind, ErrorKind::connection_lost);

  server.emplace(server_loop, net::ListenerOptions{.port = port});
  server->answer = {welcome({.resumed = true, .host_known = true}), batch(6, {changed(1, 8)})};
  ASSERT_TRUE(until([&] { return server->received.size() == 2 && client->tick() == 6; }));
  const wire::Hello& hello = *read_client(server->received[0]).body_as_Hello();
  EXPECT_EQ(hello.resume()->tick(), 5U);
  EXPECT_EQ(text_of(hello.token()), "2");
  EXPECT_EQ(read_client(server->received[1]).body_as_Commands()->commands()->Get(0)->sequence(),
            1U);
  EXPECT_EQ(client->replica().find(1)->target, 8U);
}

TEST_F(Connecting, DestroyingAClientSendsItsLastCommandsAndAGoodbye) {
  ASSERT_TRUE(syncs());
  client->send(command::remove(1), [](const Result&) { ADD_FAILURE() << "called back"; });
  client.reset();
  ASSERT_TRUE(until([&] { return server->listener.connection_count() == 0; }));
  EXPECT_TRUE(read_client(server->received.at(1)).body_as_Commands());
  EXPECT_TRUE(read_client(server->received.at(2)).body_as_Close());
}

TEST_F(Connecting, ACallbackMayCloseItsClient) {
  server->answer.push_back(batch(6));
  start().on_synced = [&] { client->close(); };
  ASSERT_TRUE(until([&] { return client->is_stopped() && server->received.size() == 2; }));
  EXPECT_EQ(client->tick(), 5U);
  EXPECT_TRUE(errors.empty());
}

TEST_F(Connecting, TlsNeedsATrustedCertificateOfTheRightName) {
  const Certificate certificate;
  const Certificate stranger;
  server.emplace(server_loop, net::ListenerOptions{.tls_certificate_file = certificate.file,
                                                   .tls_key_file = certificate.key_file});
  server->answer[1] = snapshot(5, Events(5000, entered(1)));
  options.servers = {server->address()};
  for (const TlsOptions& tls :
       {TlsOptions{stranger.file}, TlsOptions{certificate.file, "other.example"}}) {
    options.tls = tls;
    EXPECT_FALSE(syncs());
    EXPECT_EQ(errors.at(0).kind, ErrorKind::tls);
  }
  EXPECT_TRUE(server->received.empty());
  for (const char* name : {"", "localhost"}) {
    options.tls = {certificate.file, name};
    EXPECT_TRUE(syncs());
  }
}

TEST_F(Connecting, BadOptionsThrow) {
  for (const char* address :
       {"", ":1", "a:", "a:0", "a:65536", "a:1x", "::1", "[::1", "ws://a:1"}) {
    EXPECT_THROW(Client(loop, {.servers = {address}}), std::invalid_argument) << address;
  }
  EXPECT_THROW(Client(loop, {.tls = TlsOptions{"missing.pem"}}), std::invalid_argument);
}

}  // namespace
}  // namespace mobmind::testing
