#include "net/senders.h"

#include <algorithm>
#include <utility>

#include "net/socket_connection.h"

namespace mobmind::net {

void Senders::enlist(SocketConnection& connection) {
  if (enlisted_.empty()) timer_.after({}, [this] { send_all(); });
  enlisted_.push_back(&connection);
}

void Senders::forget(const SocketConnection& connection) {
  if (connection.is_enlisted()) std::erase(enlisted_, &connection);
}

void Senders::send_all() {
  // Fewer than this are not worth waking a thread for.
  constexpr std::size_t kConnectionsInATask = 32;
  const std::vector<SocketConnection*> due = std::exchange(enlisted_, {});
  const std::size_t tasks = std::max<std::size_t>(due.size() / kConnectionsInATask, 1);
  workers_.run(tasks, [&](std::size_t task) {
    for (std::size_t i = due.size() * task / tasks; i < due.size() * (task + 1) / tasks; ++i)
      due[i]->pour();
  });
  for (SocketConnection* connection : due) connection->finish_pouring();
}

}  // namespace mobmind::net
