#include "app/agones.h"

#include <fmt/core.h>
#include <httplib.h>

#include <charconv>
#include <nlohmann/json.hpp>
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
constexpr std::chrono::seconds kLongestWaitForAddress{30};

httplib::Client sidecar_at(int port) {
  httplib::Client sidecar("127.0.0.1", port);
  sidecar.set_connection_timeout(kSidecarPatience);
  sidecar.set_read_timeout(kSidecarPatience);
  sidecar.set_write_timeout(kSidecarPatience);
  return sidecar;
}

// It returns nothing until the GameServer has been given a machine.
std::optional<Agones::Address> find_address(const std::string& game_server,
                                            const std::string& name) {
  try {
    const nlohmann::json status = nlohmann::json::parse(game_server).at("status");
    const std::string host = status.value("address", "");
    if (host.empty()) return std::nullopt;
    for (const nlohmann::json& port : status.value("ports", nlohmann::json::array())) {
      if (port.value("name", "") == name) return Agones::Address{host, port.at("port").get<int>()};
    }
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
  throw InputError("--agones-port: the GameServer has no port " + quote(name));
}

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

Agones::Address Agones::address_of_port(const std::string& name) const {
  if (port_ == 0)
    throw InputError(fmt::format("--agones-port needs {}, which Agones sets", kPortVariable));
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForAddress;
  while (std::chrono::steady_clock::now() < deadline) {
    const httplib::Result result = sidecar_at(port_).Get("/gameserver");
    if (const auto address = find_address(result ? result->body : "", name)) return *address;
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
  throw InputError("--agones-port: the sidecar has not told the GameServer's address");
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
  const httplib::Result result = sidecar_at(port_).Post(path, "{}", "application/json");
  const bool worked = result && result->status == 200;
  if (!std::exchange(has_warned_, !worked) && !worked) {
    log_warning(fmt::format("the Agones sidecar on port {} did not take {}: {}", port_, path,
                            result ? std::to_string(result->status) : "no answer"));
  }
  return worked;
}

}  // namespace mobmind::app
