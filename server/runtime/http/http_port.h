#pragma once

// The HTTP port carries one request and its answer on each connection. It reads and writes without
// blocking, and a request gets a thread only once it is whole, so slow clients starve nobody.

#include <functional>
#include <memory>

#include "runtime/settings.h"

namespace mobmind::runtime {

class HttpPort {
 public:
  // It turns the head of a request into a whole response. Several threads call it at once.
  using Answer = std::function<std::string(std::string_view head)>;

  // It throws InputError if the port is taken.
  HttpPort(const Settings& settings, Answer answer);
  ~HttpPort();

  int number() const;
  // It throws InputError.
  void reload_tls();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mobmind::runtime
