#pragma once

// The session registry finds sessions by id, since a reply may come after its session has gone. It
// also checks their health. Only the network thread may use it.

#include <unordered_map>

#include "runtime/worlds/client.h"
#include "runtime/worlds/network_context.h"

namespace mobmind::runtime {

class SessionRegistry {
 public:
  explicit SessionRegistry(NetworkContext& context) : context_(context) { patrol(); }

  SessionId add(Client& session) { return sessions_.emplace(++last_id_, &session).first->first; }
  void remove(SessionId id) { sessions_.erase(id); }

  // It returns null if the session has gone.
  Client* find(SessionId id) const {
    const auto found = sessions_.find(id);
    return found != sessions_.end() ? found->second : nullptr;
  }

  void close_all() const {
    for (const auto& [id, session] : sessions_) {
      session->close(CloseReason::shutting_down, "the server is stopping");
    }
  }

 private:
  void patrol() {
    const Clock::time_point now = Clock::now();
    std::size_t total = 0;
    std::size_t longest = 0;
    for (const auto& [id, session] : sessions_) {
      const std::size_t queued = session->check_health(now);
      total += queued;
      longest = std::max(longest, queued);
    }
    context_.stats.queued_bytes = total;
    context_.stats.longest_queue_bytes = longest;
    timer_.after(duration_of(context_.settings.heartbeat / 2), [this] { patrol(); });
  }

  NetworkContext& context_;
  std::unordered_map<SessionId, Client*> sessions_;
  SessionId last_id_ = 0;
  net::Timer timer_{context_.loop};
};

}  // namespace mobmind::runtime
