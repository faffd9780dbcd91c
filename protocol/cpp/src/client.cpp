#include "mobmind/client.h"

#include <algorithm>
#include <charconv>
#include <random>
#include <stdexcept>

#include "link.h"

namespace mobmind::client {

namespace {

constexpr int kMostRedirects = 8;
constexpr Duration kHeartbeatCheck{500};

// Clients that lost a server together must not all come back together.
Clock::duration with_jitter(Duration delay) {
  thread_local std::minstd_rand random(std::random_device{}());
  return std::chrono::duration_cast<Clock::duration>(
      delay * std::uniform_real_distribution(0.5, 1.0)(random));
}

std::vector<Address> parse_servers(const std::vector<std::string>& servers) {
  if (servers.empty()) throw std::invalid_argument("the list of servers is empty");
  std::vector<Address> addresses;
  for (const std::string& server : servers) {
    const std::optional<Address> address = Address::parse(server);
    if (!address) throw std::invalid_argument('"' + server + "\" is not HOST:PORT");
    addresses.push_back(*address);
  }
  return addresses;
}

}  // namespace

std::optional<Address> Address::parse(std::string_view text) {
  const bool in_brackets = text.starts_with('[');
  const std::size_t end = in_brackets ? text.find(']') : std::min(text.find(':'), text.size());
  if (end == std::string_view::npos) return {};
  Address address;
  address.host = in_brackets ? text.substr(1, end - 1) : text.substr(0, end);
  const auto is_blank = [](char c) { return c <= ' ' || c == '/'; };
  if (address.host.empty() || std::any_of(address.host.begin(), address.host.end(), is_blank)) {
    return {};
  }
  const std::string_view rest = text.substr(in_brackets ? end + 1 : end);
  if (rest.empty()) return address;
  const char* last = rest.data() + rest.size();
  const auto [stop, error] = std::from_chars(rest.data() + 1, last, address.port);
  if (rest[0] != ':' || error != std::errc() || stop != last || address.port == 0) return {};
  return address;
}

std::string Address::text() const {
  return (host.find(':') == std::string::npos ? host : '[' + host + ']') + ':' +
         std::to_string(port);
}

// This decides when and where to connect, and carries bytes between the link and the session.
struct Client::Driver final : Link::Owner {
  Driver(Client& owner, Loop& its_loop)
      : client(owner),
        loop(its_loop),
        servers(parse_servers(owner.options().servers)),
        alarm(its_loop),
        output_alarm(its_loop) {}

  void start() {
    is_stopped = false;
    note_success();
    alarm.after({}, [this] { connect(servers[server_index]); });
  }

  void note_success() {
    failures = 0;
    redirects = 0;
    backoff = client.options().first_backoff;
    last_success = Clock::now();
  }

  void connect(Address address) {
    current = std::move(address);
    is_welcomed = false;
    link = Link::open(loop, current, client.options().tls, *this);
    alarm.after(client.options().connect_timeout, [this] {
      link_failed({.kind = ErrorKind::unreachable,
                   .message = "no answer within " +
                              std::to_string(client.options().connect_timeout.count()) + " ms",
                   .will_retry = true});
    });
  }

  void link_opened() override { client.begin(Clock::now()); }

  void link_received(Bytes bytes) override {
    std::optional<Error> error = client.receive(bytes, Clock::now());
    if (!link) return;
    if (!is_welcomed && client.is_connected()) {
      is_welcomed = true;
      note_success();
      link->set_reading(is_reading);
      check_heartbeat_later();
    }
    if (error) link_failed(std::move(*error));
  }

  void check_heartbeat_later() {
    alarm.after(kHeartbeatCheck, [this] {
      std::optional<Error> error = client.check_heartbeat(Clock::now());
      if (error && is_reading) return link_failed(std::move(*error));
      check_heartbeat_later();
    });
  }

  void link_failed(Error error) override {
    std::exchange(link, nullptr)->abort();
    error.server = current.text();
    if (is_welcomed) last_success = Clock::now();
    const std::optional<Address> redirect = Address::parse(error.redirect);
    if (redirect && ++redirects <= kMostRedirects) {
      error.will_retry = true;
      alarm.after({}, [this, to = *redirect] { connect(to); });
    } else if (error.will_retry && !redirect && may_retry()) {
      retry();
    } else {
      error.will_retry = false;
      stop();
    }
    client.end(error.will_retry);
    if (client.on_error) client.on_error(error);
  }

  bool may_retry() const {
    const Options& options = client.options();
    const bool tried_all = !is_welcomed && failures + 1 >= servers.size();
    if (!options.reconnect) return !is_welcomed && !tried_all;
    return !tried_all || options.give_up_after == Duration::zero() ||
           Clock::now() - last_success < options.give_up_after;
  }

  // After a cut it tries the same server first, since only that one can resume the stream.
  void retry() {
    redirects = 0;
    if (is_welcomed) return alarm.after(with_jitter(backoff), [this] { connect(current); });
    server_index = (server_index + 1) % servers.size();
    Clock::duration delay{};
    if (++failures % servers.size() == 0) {
      delay = with_jitter(backoff);
      backoff = std::min(backoff * 2, client.options().longest_backoff);
    }
    alarm.after(delay, [this] { connect(servers[server_index]); });
  }

  void stop() {
    is_stopped = true;
    alarm.cancel();
  }

  void hang_up() {
    stop();
    if (!link) return;
    client.say_goodbye();
    client.flush();
    std::exchange(link, nullptr)->finish();
  }

  Client& client;
  Loop& loop;
  std::vector<Address> servers;
  std::size_t server_index = 0;
  Address current;
  std::shared_ptr<Link> link;
  // This is for the next attempt, its deadline or the heartbeat: only one applies at a time.
  Alarm alarm;
  Alarm output_alarm;
  std::vector<std::uint8_t> output;
  bool is_stopped = false;
  bool is_welcomed = false;
  bool is_reading = true;
  std::size_t failures = 0;
  int redirects = 0;
  Duration backoff{0};
  Clock::time_point last_success;
};

Client::Client(Loop& loop, Options options)
    : Session(std::move(options)), driver_(std::make_unique<Driver>(*this, loop)) {
  if (const auto& tls = this->options().tls) Link::prepare_tls(loop, *tls);
  driver_->start();
}

Client::~Client() { driver_->hang_up(); }

void Client::flush() {
  if (!driver_->link) return;
  driver_->output.clear();
  take_output(driver_->output, Clock::now());
  if (!driver_->output.empty()) driver_->link->write(driver_->output);
}

void Client::close() {
  driver_->hang_up();
  end(false);
}

void Client::restart() {
  if (is_stopped()) driver_->start();
}

bool Client::is_stopped() const { return driver_->is_stopped; }

void Client::cut() {
  if (driver_->link) driver_->link_failed({ErrorKind::connection_lost, "cut on purpose", true});
}

void Client::set_reading(bool reading) {
  // The silence was of its own making, so it must not count against the server.
  if (reading && !driver_->is_reading) receive({}, Clock::now());
  driver_->is_reading = reading;
  if (driver_->link && driver_->is_welcomed) driver_->link->set_reading(reading);
}

void Client::on_output() {
  if (driver_->output_alarm.is_set()) return;
  driver_->output_alarm.after({}, [this] {
    flush();
    is_stopped() ? end(false) : settle();
  });
}

}  // namespace mobmind::client
