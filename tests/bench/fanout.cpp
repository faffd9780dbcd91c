// One thread plays both ends, so the clients read between the timed parts and never during them.

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

#include "bench/result.h"
#include "bench/workloads.h"
#include "net/listener.h"
#include "replication/replicator.h"

namespace mobmind::bench {

namespace {

constexpr int kClients = 1000;
constexpr float kFollowRadius = 30;

int or_throw(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

class Socket {
 public:
  explicit Socket(int number) : number_(or_throw(number, "socket")) {
    const int on = 1;
    setsockopt(number_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }
  Socket(Socket&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Socket() {
    if (number_ >= 0) close(number_);
  }

  static Socket connected_to(std::uint16_t port) {
    Socket made(socket(AF_INET, SOCK_STREAM, 0));
    const sockaddr_in address = loopback(port);
    or_throw(connect(made.number_, reinterpret_cast<const sockaddr*>(&address), sizeof address),
             "connect");
    return made;
  }
  static Socket listening(std::uint16_t& port) {
    Socket made(socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    or_throw(bind(made.number_, reinterpret_cast<sockaddr*>(&address), size), "bind");
    or_throw(listen(made.number_, 16), "listen");
    getsockname(made.number_, reinterpret_cast<sockaddr*>(&address), &size);
    port = ntohs(address.sin_port);
    return made;
  }
  Socket take_peer() const { return Socket(accept(number_, nullptr, nullptr)); }

  std::size_t send(std::string_view bytes) const {
    return or_throw(static_cast<int>(::send(number_, bytes.data(), bytes.size(), MSG_DONTWAIT)),
                    "send");
  }
  void read_all(std::string& bytes) const {
    char buffer[1 << 16];
    bytes.clear();
    for (ssize_t got = 0; (got = recv(number_, buffer, sizeof buffer, MSG_DONTWAIT)) > 0;) {
      bytes.append(buffer, got);
    }
  }

 private:
  static sockaddr_in loopback(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  }
  int number_;
};

// Stands where the server's session does, between the replicator and a connection.
class Follower final : public net::ConnectionHandler, public replication::Subscriber {
 public:
  Follower(net::Connection& connection, int& mishaps) : connection_(connection), mishaps_(mishaps) {
    connection.finish_handshake();
  }
  void send(replication::Bytes frame) override { connection_.send(frame, 1); }
  replication::Backlog backlog() override { return {.bytes = connection_.queued_bytes()}; }
  void on_frame(net::Bytes) override {}
  void on_resync(replication::ResyncCause) override { ++mishaps_; }
  void on_replaced() override { ++mishaps_; }
  void on_fault(net::Fault, std::string_view) override { ++mishaps_; }
  void on_closed(net::CloseCause, std::string_view) override { ++mishaps_; }

 private:
  net::Connection& connection_;
  int& mishaps_;
};

struct Client {
  Socket ours;
  Socket bare;
  Socket bare_sender;
  std::string batch;
};

bool is_one_frame(std::string_view bytes) {
  return bytes.size() > net::kPrefixBytes &&
         net::read_prefix(net::bytes_of(bytes).data()) == bytes.size() - net::kPrefixBytes;
}

}  // namespace

Result bench_fanout() {
  const std::shared_ptr<const Level> level = make_arena(kWorldSide);
  Run run(mixed_population(level, kWorldMobs), Walkers(*level, kWorldPlayers, kPlayerSpeed));
  replication::Replicator replicator(kTickRate);
  for (int tick = 0; tick < kWarmUpTicks; ++tick) {
    run.step();
    replicator.apply(run.frame);
  }

  int mishaps = 0;
  EntityId followers = 0;
  net::EventLoop loop;
  const net::Listener listener(loop, {}, [&](net::Connection& connection) {
    auto follower = std::make_unique<Follower>(connection, mishaps);
    replicator.attach(*follower,
                      {.interest = replication::InterestKind::follow,
                       .player = ++followers,
                       .radius = kFollowRadius},
                      replication::Encoding::compact);
    return follower;
  });
  std::uint16_t bare_port = 0;
  const Socket bare_listener = Socket::listening(bare_port);
  std::vector<Client> clients;
  while (clients.size() < kClients) {
    clients.push_back({Socket::connected_to(listener.port()), Socket::connected_to(bare_port),
                       bare_listener.take_peer()});
    // The listener waits for a first byte, which tells TCP from WebSocket.
    clients.back().ours.send("\1");
    while (followers < clients.size()) loop.poll(net::Duration(10));
  }
  while (replicator.has_pieces_to_send()) {
    while (replicator.send_piece()) {
    }
    for (Client& client : clients) client.ours.read_all(client.batch);
    loop.poll();
  }

  Result result{1e9, 1e9, "us a client and tick", "bare send"};
  constexpr int kRounds = 5;
  constexpr int kTicks = 2 * kTickRate;
  constexpr double kEach = 1e6 / (kTicks * kClients);
  std::size_t bytes = 0;
  std::string echo;
  replicator.take_counts();
  for (int round = 0; round < kRounds; ++round) {
    double ours = 0;
    double bare = 0;
    for (int tick = 0; tick < kTicks; ++tick) {
      run.step();
      ours += seconds_for([&] { replicator.apply(run.frame); });
      for (Client& client : clients) client.ours.read_all(client.batch);
      bare += seconds_for([&] {
        for (const Client& client : clients) bytes += client.bare_sender.send(client.batch);
      });
      for (const Client& client : clients) {
        client.bare.read_all(echo);
        mishaps += is_one_frame(client.batch) && echo == client.batch ? 0 : 1;
      }
    }
    result.ours = std::min(result.ours, ours * kEach);
    result.peer = std::min(result.peer, bare * kEach);
  }
  const replication::Counts counts = replicator.take_counts();
  const auto batches = static_cast<double>(counts.batches);
  result.note("bytes_a_batch", static_cast<double>(bytes) / batches);
  result.note("events_a_batch", static_cast<double>(counts.events) / batches);
  result.note("world_events_a_tick", static_cast<double>(run.frame.events.size()));
  result.check(mishaps == 0 && counts.events > counts.batches,
               "not every client got one whole batch a tick");
  return result;
}

}  // namespace mobmind::bench
