#include "program.h"

#include <fmt/core.h>

#include <csignal>

#include "event_text.h"

namespace mobmind::sample {

namespace {

volatile std::sig_atomic_t interrupted = 0;

// This says whether the cure is another flag, and not a healthier server.
bool is_bad_input(const Error& error) {
  using Reason = wire::CloseReason;
  if (error.kind == ErrorKind::tls) return !error.will_retry;
  return error.reason == Reason::bad_token || error.reason == Reason::token_expired ||
         error.reason == Reason::forbidden || error.reason == Reason::unknown_world ||
         error.reason == Reason::bad_message;
}

Failure failure_of(const Error& error) {
  return {is_bad_input(error) ? kBadInput : kFailedCheck, printable(describe(error))};
}

}  // namespace

Clock::time_point end_of_run(double seconds) {
  return seconds > 0 ? Clock::now() + from_seconds(seconds) : Clock::time_point::max();
}

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int caught) {
      interrupted = 1;
      std::signal(caught, SIG_DFL);
    });
  }
}

bool is_interrupted() { return interrupted != 0; }

Options options_of(const ServerFlags& flags, std::string_view subcommand) {
  Options options;
  options.servers = flags.servers;
  options.world = flags.world;
  options.token = flags.token;
  if (flags.tls || !flags.tls_ca.empty() || !flags.tls_name.empty()) {
    options.tls = TlsOptions{flags.tls_ca, flags.tls_name};
  }
  options.client_name = fmt::format("mobmind-client {} {}", MOBMIND_CLIENT_VERSION, subcommand);
  options.longest_backoff = Duration(1000);
  options.give_up_after = std::chrono::ceil<Duration>(from_seconds(flags.reconnect_seconds));
  return options;
}

MainConnection::MainConnection(Loop& loop, Options options)
    : loop_(loop), client_(loop, std::move(options)) {
  client_.on_error = [this](const Error& error) { note(error); };
}

void MainConnection::note(const Error& error) {
  const bool is_news = !last_error_ || describe(*last_error_) != describe(error);
  if (error.will_retry && is_news && (was_welcomed_ || error.kind != ErrorKind::unreachable)) {
    fmt::print(stderr, "{}; trying again\n", printable(describe(error)));
  }
  last_error_ = error;
  if (on_error) on_error(error);
}

void MainConnection::wait_for_welcome(double seconds) {
  const auto is_settled = [this] {
    return client_.is_connected() || client_.is_stopped() || is_interrupted();
  };
  const Clock::time_point deadline = end_of_run(seconds);
  while (!is_interrupted() && !client_.is_connected()) {
    loop_.poll_until(is_settled, Duration(100));
    const bool has_time = Clock::now() < deadline;
    const bool is_loading = last_error_ && last_error_->reason == wire::CloseReason::not_ready;
    const bool is_away = last_error_ && last_error_->kind == ErrorKind::unreachable;
    // The wait for the first connection has its own limit.
    if (is_loading || (is_away && has_time)) client_.restart();
    check();
    if (has_time || is_loading || client_.is_connected()) continue;
    if (last_error_) throw failure_of(*last_error_);
    throw Failure(kFailedCheck, fmt::format("the server did not answer within {} s", seconds));
  }
  was_welcomed_ = true;
  last_error_.reset();
}

void MainConnection::wait_for_snapshot() {
  while (!is_interrupted() && !client_.is_synced()) {
    loop_.poll(Duration(20));
    check();
  }
}

void MainConnection::check() const {
  if (client_.is_stopped() && last_error_) throw failure_of(*last_error_);
}

}  // namespace mobmind::sample
