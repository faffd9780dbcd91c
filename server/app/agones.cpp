#include "app/agones.h"

#include <fmt/core.h>
#include <httplib.h>

#include <charconv>
#include <utility>

#include "app/log.h"
#include "core/input_error.h"
#include "core/text.h"

namespace mobmind::app {

namespace {

constexpr const char* kPortVariable = "AGONES_SDK_HTTP_PORT";
// Agones expects a call every five seconds unless told otherwise.
constexpr std::chrono::seconds kHealthInterval{1};
constexpr std::chrono::seconds kSidecarPatience{1};

}  // namespace

Agones::Agones() {
  const char* variable = std::getenv(kPortVariable);
  const std::string_view text = variable != nullptr ? variable : "";
  if (text.empty()) return;
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  if (error != std::errc() || end != text.end() || port == 0) {
    throw InputError(fmt::format("{}: {} is not a port", kPortVariable, quote(text)));
  }
  port_ = port;
  thread_ = std::thread([this] { run(); });
}

void Agones::ready() {
  const std::lock_guard lock(mutex_);
  is_ready_ = true;
  woken_.notify_one();
}

void Agones::shut_down() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  woken_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Agones::run() {
  bool has_said_ready = false;
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    const bool was_ready = is_ready_;
    lock.unlock();
    // It is said only once, since saying it again would free a server that has been allocated.
    if (call("/health") && was_ready && !has_said_ready) has_said_ready = call("/ready");
    lock.lock();
    woken_.wait_for(lock, kHealthInterval, [&] { return is_stopping_ || is_ready_ != was_ready; });
  }
  lock.unlock();
  call("/shutdown");
}

bool Agones::call(const char* path) {
  httplib::Client sidecar("127.0.0.1", port_);
  sidecar.set_connection_timeout(kSidecarPatience);
  sidecar.set_read_timeout(kSidecarPatience);
  sidecar.set_write_timeout(kSidecarPatience);
  const httplib::Result result = sidecar.Post(path, "{}", "application/json");
  const bool worked = result && result->status == 200;
  if (!std::exchange(has_warned_, !worked) && !worked) {
    log_warning(fmt::format("the Agones sidecar on port {} did not take {}: {}", port_, path,
                            result ? std::to_string(result->status) : "no answer"));
  }
  return worked;
}

}  // namespace mobmind::app
