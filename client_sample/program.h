#pragma once

// This is what the subcommands share.

#include <mobmind/client.h>

#include "subcommands.h"

namespace mobmind::sample {

using namespace client;

inline Clock::duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

inline double to_seconds(Clock::duration time) {
  return std::chrono::duration<double>(time).count();
}

// This is when a run of `seconds` from now ends, where 0 is never.
Clock::time_point end_of_run(double seconds);

// From now on, the first SIGINT or SIGTERM only sets is_interrupted().
void catch_interrupts();
bool is_interrupted();

Options options_of(const ServerFlags& flags, std::string_view subcommand);

// This is the connection that a subcommand cannot do without. It reports its troubles on standard
// error.
class MainConnection {
 public:
  MainConnection(Loop& loop, Options options);

  Client& client() { return client_; }
  // This polls until it is connected. Throws Failure if it takes too long, unless the server says
  // that it is loading.
  void wait_for_welcome(double seconds);
  void wait_for_snapshot();
  // This throws Failure if the client has given up.
  void check() const;

  // This takes the place of the client's own on_error.
  std::function<void(const Error&)> on_error;

 private:
  void note(const Error& error);

  Loop& loop_;
  Client client_;
  bool was_welcomed_ = false;
  std::optional<Error> last_error_;
};

}  // namespace mobmind::sample
