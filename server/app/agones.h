#pragma once

// Agones talks to the sidecar that Agones runs beside a game server, if AGONES_SDK_HTTP_PORT is
// set. It reports health from the start, and a sidecar that is away holds nothing up.

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace mobmind::app {

class Agones {
 public:
  // It throws InputError.
  Agones();
  ~Agones() { shut_down(); }

  struct Address {
    std::string host;
    int port = 0;
  };
  // It asks where the GameServer's port of this name is reached from outside, and waits half a
  // minute for the sidecar. It throws InputError.
  Address address_of_port(const std::string& name) const;

  void ready();
  // It waits about two seconds at most.
  void shut_down();

 private:
  void run();
  bool call(const char* path);

  int port_ = 0;
  bool has_warned_ = false;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool is_ready_ = false;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace mobmind::app
