#pragma once

// Credentials watch the files of the secrets and the certificate, so that an operator can replace
// them under a running server.

#include <array>

#include "app/serve_flags.h"
#include "runtime/server.h"

namespace mobmind::app {

class Credentials {
 public:
  // Make it before the files are first read, so that no change goes unseen.
  explicit Credentials(const ServeFlags& flags);

  // It gives the server what has changed. For a file that is bad, the log says why, and the old one
  // stays in force.
  void refresh(runtime::Server& server, const runtime::Settings& at_start);

 private:
  using Contents = std::array<std::string, 2>;

  Contents secret_files() const;
  Contents tls_files() const;

  const ServeFlags& flags_;
  Contents seen_secrets_;
  Contents seen_tls_;
};

}  // namespace mobmind::app
