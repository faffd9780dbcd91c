#pragma once

// A real server in this process, on free loopback ports, and clients for it.

#include <gtest/gtest.h>
#include <mobmind/client.h>

#include <mutex>

#include "runtime/server.h"
#include "support/files.h"

namespace mobmind::testing {

namespace send = client::command;
namespace ask = client::request;
using Frame = std::vector<std::uint8_t>;
using Builder = flatbuffers::FlatBufferBuilder;

// A world named "arena": 160 m by 96 m of floor with pillars, door 7, lamp 1, a guard with id 1 at
// (10.5, 10.5) that faces +X and sees 6 m, a guard with id 2 at (150.5, 85.5), and `roamers` more.
std::string arena(int roamers = 0);
// Stepped, on free ports, and patient with a loaded machine.
runtime::Settings test_settings();

// Polls until `done`. Throws after a long wait.
void wait_until(client::Loop& loop, const std::function<bool()>& done);

class Rig {
 public:
  explicit Rig(const runtime::Settings& settings = test_settings(),
               const std::string& world = arena(), bool is_recorded = false);

  runtime::Server& server() { return *server_; }
  const runtime::Stats& stats() const { return server_->stats(); }
  void stop() { server_.reset(); }
  void rewrite(const std::string& world) const { folder_.write("arena.toml", world); }
  bool has_logged(std::string_view text) const;
  std::optional<EntityState> view(EntityId id, const std::string& world = "arena");

  client::Options observer(std::optional<client::Subscription> subscription = {}) const;
  client::Options host(const std::string& name = "host") const;
  void until(const std::function<bool()>& done) { wait_until(loop, done); }

 private:
  TempDir folder_;
  Workers workers_{2};
  mutable std::mutex log_mutex_;
  std::string log_;
  std::unique_ptr<runtime::Server> server_;

 public:
  // Last, so that its clients say goodbye before the server waits for them.
  client::Loop loop;
};

// A client of the C++ library, with calls that wait.
class Player {
 public:
  // Waits until it is synced or refused.
  Player(client::Loop& loop, const client::Options& options);

  client::Result request(client::Request<void> request);
  void step(std::uint32_t ticks = 1);
  // Sends it, steps once, and returns its result.
  client::Result apply(client::Command command);
  // Waits for the client to stop.
  wire::CloseReason close_reason();
  void catch_up_with(const Player& other);

  template <class Body, class Check>
  client::Result request(client::Request<Body> request, Check check) {
    std::optional<client::Result> result;
    link.ask(std::move(request), [&](const client::Result& answered, const Body* body) {
      if (body != nullptr) check(*body);
      result = answered;
    });
    wait_until(loop_, [&] { return result.has_value(); });
    return *result;
  }

  template <class Body>
  wire::Refusal refusal_of(client::Request<Body> question) {
    if constexpr (std::is_void_v<Body>) {
      return request(std::move(question)).refusal;
    } else {
      return request(std::move(question), [](const Body&) {}).refusal;
    }
  }

  client::Client link;
  std::vector<client::Error> errors;
  int welcomes = 0;
  int resumes = 0;

 private:
  client::Loop& loop_;
};

// A blocking socket, for what the library would never send.
class Socket {
 public:
  explicit Socket(int port);
  ~Socket();
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  // False once the connection has ended.
  bool write(client::Bytes bytes) const;
  void end() const;
  // Null at the end of the connection. Valid until the next call.
  const wire::ServerMessage* receive();
  // Passes over messages of other kinds. Throws at the end of the connection.
  template <class Body>
  const Body& expect() {
    while (const wire::ServerMessage* message = receive()) {
      if (message->body_type() != wire::ServerBodyTraits<Body>::enum_value) continue;
      return *static_cast<const Body*>(message->body());
    }
    throw std::runtime_error("the connection ended too soon");
  }
  std::string read_to_end() const;

 private:
  int socket_;
  Frame frame_;
};

Frame message(wire::ClientBody kind, const client::TableWriter& write);
Frame hello(wire::Role role = wire::Role::observer, const std::string& host = "",
            wire::Interest interest = wire::Interest::none);
// Numbered from `first`.
Frame commands(std::uint64_t first, const std::vector<client::Command>& list);
Frame step_request();

struct Page {
  int status = 0;
  std::string head;
  std::string body;
};
// Each header ends with "\r\n".
Page http_get(int port, const std::string& path, const std::string& headers = "");

}  // namespace mobmind::testing
