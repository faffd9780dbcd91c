#include "runtime/http/http_port.h"

#include <httplib.h>

#include <list>
#include <optional>
#include <thread>

#include "core/input_error.h"
#include "net/listener.h"
#include "net/websocket_handshake.h"

namespace mobmind::runtime {

namespace {

constexpr std::size_t kRouteThreads = 8;
// Past these two, the oldest connection is dropped.
constexpr std::size_t kMostHttpConnections = 256;
constexpr std::size_t kMostUnsentBytes = std::size_t{256} << 20;
constexpr std::chrono::seconds kLongestDownload{300};

net::ListenerOptions http_options(const Settings& settings) {
  return {.address = settings.address,
          .port = static_cast<std::uint16_t>(settings.http_port),
          .tls_certificate_file = settings.tls_certificate_file,
          .tls_key_file = settings.tls_key_file,
          .websocket = false,
          .framed = false,
          .max_connections = kMostHttpConnections,
          .evicts_oldest = true,
          .handshake_timeout = milliseconds_of(settings.handshake_timeout),
          .close_timeout = kLongestDownload};
}

// A probe does no work, and must not wait behind those who do.
bool is_probe(std::string_view head) {
  return head.starts_with("GET /healthz ") || head.starts_with("GET /readyz ");
}

}  // namespace

struct HttpPort::Parts {
  class Exchange final : public net::ConnectionHandler {
   public:
    Exchange(Parts& port, net::Connection& connection) : port_(port), connection_(connection) {}
    ~Exchange() override { port_.answered.remove(&connection_); }

    void on_frame(net::Bytes bytes) override {
      constexpr std::string_view kEnd = "\r\n\r\n";
      const std::size_t searched = head_.size() - std::min(head_.size(), kEnd.size());
      head_.append(bytes.begin(), bytes.end());
      if (head_.find(kEnd, searched) != std::string::npos) return take_request();
      if (head_.size() <= net::WebSocketHandshake::kMaxRequestBytes) return;
      connection_.close(net::bytes_of(
          "HTTP/1.1 431 Request Header Fields Too Large\r\nContent-Length: 0\r\n\r\n"));
    }
    void on_fault(net::Fault, std::string_view) override { connection_.abort(); }
    void on_closed(net::CloseCause, std::string_view) override {}

   private:
    void take_request() {
      connection_.finish_handshake();
      connection_.pause_reading();
      if (is_probe(head_)) return port_.respond(connection_, port_.answer(head_));
      port_.pool.enqueue([&port = port_, head = std::move(head_), asker = std::weak_ptr(asker_)] {
        if (asker.expired()) return;
        port.loop.post([&port, asker, response = port.answer(head)] {
          if (const auto connection = asker.lock()) port.respond(**connection, response);
        });
      });
    }

    Parts& port_;
    net::Connection& connection_;
    // It expires with the connection, which may be before the answer is ready.
    const std::shared_ptr<net::Connection*> asker_ =
        std::make_shared<net::Connection*>(&connection_);
    std::string head_;
  };

  void respond(net::Connection& connection, std::string_view response) {
    connection.close(net::bytes_of(response));
    std::size_t unsent = connection.queued_bytes();
    for (net::Connection* earlier : answered) {
      if ((unsent += earlier->queued_bytes()) > kMostUnsentBytes && earlier->queued_bytes() > 0)
        earlier->abort();
    }
    answered.push_front(&connection);
  }

  ~Parts() {
    loop.stop();
    if (thread.joinable()) thread.join();
    listener.reset();
    pool.shutdown();
  }

  Answer answer;
  net::EventLoop loop;
  httplib::ThreadPool pool{kRouteThreads};
  // The newest is first.
  std::list<net::Connection*> answered;
  std::optional<net::Listener> listener;
  std::thread thread;
};

HttpPort::HttpPort(const Settings& settings, Answer answer) : parts_(std::make_unique<Parts>()) {
  Parts& parts = *parts_;
  parts.answer = std::move(answer);
  try {
    parts.listener.emplace(parts.loop, http_options(settings),
                           [&parts](net::Connection& connection) {
                             return std::make_unique<Parts::Exchange>(parts, connection);
                           });
  } catch (const InputError& error) {
    throw InputError(std::string("--http-port: ") + error.what());
  }
  parts.thread = std::thread([&parts] { parts.loop.run(); });
}

HttpPort::~HttpPort() = default;

int HttpPort::number() const { return parts_->listener->port(); }

void HttpPort::reload_tls() { parts_->listener->reload_tls(); }

}  // namespace mobmind::runtime
