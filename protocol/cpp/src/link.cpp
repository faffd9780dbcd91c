#include "link.h"

#include <asio/connect.hpp>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/post.hpp>
#include <asio/ssl/context.hpp>
#include <asio/ssl/stream.hpp>
#include <asio/steady_timer.hpp>
#include <map>
#include <stdexcept>

namespace mobmind::client {

namespace {

using Executor = asio::io_context::executor_type;
using Tcp = asio::ip::tcp;
using Socket = asio::basic_stream_socket<Tcp, Executor>;
using Resolver = asio::ip::basic_resolver<Tcp, Executor>;

constexpr Duration kGoodbyeTimeout{1000};
constexpr std::size_t kFirstBufferBytes = 4096;
constexpr std::size_t kLargestBufferBytes = std::size_t{256} * 1024;

}  // namespace

struct Loop::Impl {
  // Reading the system's certificates is slow, so clients share the result.
  asio::ssl::context& trust(const std::string& ca_file) {
    if (const auto found = trusts.find(ca_file); found != trusts.end()) return found->second;
    asio::ssl::context made(asio::ssl::context::tls_client);
    SSL_CTX_set_min_proto_version(made.native_handle(), TLS1_2_VERSION);
    made.set_verify_mode(asio::ssl::verify_peer);
    std::error_code error;
    ca_file.empty() ? made.set_default_verify_paths(error) : made.load_verify_file(ca_file, error);
    if (error) throw std::invalid_argument(ca_file + ": cannot read PEM certificates");
    return trusts.emplace(ca_file, std::move(made)).first->second;
  }

  std::map<std::string, asio::ssl::context> trusts;
  std::size_t goodbyes = 0;
  asio::io_context context{1};
  asio::executor_work_guard<Executor> keep_waiting{context.get_executor()};
};

Loop::Loop() : impl_(std::make_unique<Impl>()) {}

Loop::~Loop() {
  poll_until([this] { return impl_->goodbyes == 0; }, kGoodbyeTimeout);
}

void Loop::poll(Clock::duration wait) {
  // A server that sends faster than the callbacks work must not hold the caller for ever.
  constexpr Duration kLongestWork{20};
  if (wait > Clock::duration::zero() && impl_->context.run_one_for(wait) == 0) return;
  const Clock::time_point deadline = Clock::now() + kLongestWork;
  while (impl_->context.poll_one() > 0 && Clock::now() < deadline) continue;
}

bool Loop::poll_until(const std::function<bool()>& done, Clock::duration timeout) {
  // `done` may depend on the time or on another thread.
  constexpr Clock::duration kLongestWait = Duration(10);
  const Clock::time_point start = Clock::now();
  while (!done()) {
    const Clock::duration left = timeout - (Clock::now() - start);
    if (left <= Clock::duration::zero()) return false;
    poll(std::min(left, kLongestWait));
  }
  return true;
}

struct Alarm::State {
  explicit State(asio::io_context& context) : timer(context) {}

  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> timer;
  std::function<void()> task;
  std::uint64_t setting = 0;
};

Alarm::Alarm(Loop& loop) : state_(std::make_shared<State>(loop.impl().context)) {}

Alarm::~Alarm() = default;

void Alarm::after(Clock::duration delay, std::function<void()> task) {
  cancel();
  state_->task = std::move(task);
  auto ring = [weak = std::weak_ptr(state_), setting = state_->setting](std::error_code = {}) {
    const auto state = weak.lock();
    if (state && state->setting == setting) std::exchange(state->task, nullptr)();
  };
  if (delay <= Clock::duration::zero()) return asio::post(state_->timer.get_executor(), ring);
  state_->timer.expires_after(delay);
  state_->timer.async_wait(ring);
}

void Alarm::cancel() {
  ++state_->setting;
  state_->task = nullptr;
}

bool Alarm::is_set() const { return state_->task != nullptr; }

namespace {

// Each operation under way holds the link alive.
class SocketLink final : public Link, public std::enable_shared_from_this<SocketLink> {
 public:
  SocketLink(Loop& loop, Owner& owner)
      : loop_(loop.impl()), owner_(&owner), socket_(loop_.context), goodbye_(loop) {}

  void start(const Address& address, const std::optional<TlsOptions>& tls) {
    if (tls) expect_certificate(*tls, tls->server_name.empty() ? address.host : tls->server_name);
    std::error_code is_name;
    const auto ip = asio::ip::make_address(address.host, is_name);
    if (!is_name) {
      endpoints_.emplace_back(ip, address.port);
      return connect(0);
    }
    resolver_.emplace(loop_.context);
    resolver_->async_resolve(address.host, std::to_string(address.port), Resolver::numeric_service,
                             [this, self = shared_from_this()](std::error_code error,
                                                               const Resolver::results_type& all) {
                               if (error || owner_ == nullptr)
                                 return fail(ErrorKind::unreachable, error.message());
                               endpoints_.assign(all.begin(), all.end());
                               connect(0);
                             });
  }

  void write(Bytes bytes) override {
    queued_.insert(queued_.end(), bytes.begin(), bytes.end());
    if (sending_.empty()) send_more();
  }

  void set_reading(bool reading) override {
    wants_to_read_ = reading;
    receive_more();
  }

  void finish() override {
    if (!is_open_) return abort();
    owner_ = nullptr;
    ++loop_.goodbyes;
    is_finishing_ = true;
    goodbye_.after(kGoodbyeTimeout, [this] { abort(); });
    set_reading(true);
  }

  void abort() override {
    if (std::exchange(is_finishing_, false)) --loop_.goodbyes;
    owner_ = nullptr;
    is_open_ = false;
    std::error_code ignored;
    socket_.close(ignored);
  }

 private:
  void expect_certificate(const TlsOptions& tls, const std::string& name) {
    tls_.emplace(socket_, loop_.trust(tls.ca_file));
    SSL* ssl = tls_->native_handle();
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name.c_str()) == 1) return;
    SSL_set1_host(ssl, name.c_str());
    SSL_set_tlsext_host_name(ssl, name.c_str());
  }

  void connect(std::size_t index) {
    socket_.async_connect(endpoints_[index],
                          [this, self = shared_from_this(), index](std::error_code error) {
                            if (owner_ == nullptr) return;
                            if (!error) socket_.set_option(Tcp::no_delay(true), error);
                            if (!error) return tls_ ? shake_hands() : opened();
                            if (index + 1 == endpoints_.size())
                              return fail(ErrorKind::unreachable, error.message());
                            socket_.close(error);
                            connect(index + 1);
                          });
  }

  void shake_hands() {
    tls_->async_handshake(asio::ssl::stream_base::client,
                          [this, self = shared_from_this()](std::error_code error) {
                            if (!error) return opened();
                            const long verdict = SSL_get_verify_result(tls_->native_handle());
                            if (verdict == X509_V_OK) return fail(ErrorKind::tls, error.message());
                            fail(ErrorKind::tls, X509_verify_cert_error_string(verdict), false);
                          });
  }

  void opened() {
    if (owner_ == nullptr) return;
    is_open_ = true;
    owner_->link_opened();
    receive_more();
  }

  void receive_more() {
    if (!is_open_ || !wants_to_read_ || std::exchange(is_receiving_, true)) return;
    auto done = [this, self = shared_from_this()](std::error_code error, std::size_t count) {
      received(error, count);
    };
    const auto buffer = asio::buffer(received_);
    tls_ ? tls_->async_read_some(buffer, std::move(done))
         : socket_.async_read_some(buffer, std::move(done));
  }

  void received(std::error_code error, std::size_t count) {
    if (error) {
      const bool is_end = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
      return fail(ErrorKind::connection_lost,
                  is_end ? "the server closed it without a reason" : error.message());
    }
    if (owner_ != nullptr) owner_->link_received(Bytes(received_).first(count));
    if (count == received_.size() && count < kLargestBufferBytes) received_.resize(count * 2);
    is_receiving_ = false;
    receive_more();
  }

  void send_more() {
    if (sent_ == sending_.size()) {
      sending_.clear();
      sending_.swap(queued_);
      sent_ = 0;
    }
    if (!is_open_ || sending_.empty()) return;
    auto done = [this, self = shared_from_this()](std::error_code error, std::size_t count) {
      // The reader reports a failure, after any Close that has come and gives the reason.
      if (error) return set_reading(true);
      sent_ += count;
      send_more();
    };
    const asio::const_buffer buffer = asio::buffer(sending_) + sent_;
    tls_ ? tls_->async_write_some(buffer, std::move(done))
         : socket_.async_write_some(buffer, std::move(done));
  }

  void fail(ErrorKind kind, std::string message, bool will_retry = true) {
    Owner* owner = owner_;
    abort();
    if (owner != nullptr) owner->link_failed({kind, std::move(message), will_retry});
  }

  Loop::Impl& loop_;
  Owner* owner_;
  std::optional<Resolver> resolver_;
  std::vector<Tcp::endpoint> endpoints_;
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  Alarm goodbye_;
  bool is_open_ = false;
  bool is_finishing_ = false;
  bool is_receiving_ = false;
  bool wants_to_read_ = true;
  std::vector<std::uint8_t> received_ = std::vector<std::uint8_t>(kFirstBufferBytes);
  std::vector<std::uint8_t> queued_;
  std::vector<std::uint8_t> sending_;
  std::size_t sent_ = 0;
};

}  // namespace

void Link::prepare_tls(Loop& loop, const TlsOptions& tls) { loop.impl().trust(tls.ca_file); }

std::shared_ptr<Link> Link::open(Loop& loop, const Address& address,
                                 const std::optional<TlsOptions>& tls, Owner& owner) {
  auto link = std::make_shared<SocketLink>(loop, owner);
  link->start(address, tls);
  return link;
}

}  // namespace mobmind::client
