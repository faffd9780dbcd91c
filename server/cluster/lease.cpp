#include "cluster/lease.h"

#include <utility>

#include "core/duration.h"
#include "core/input_error.h"
#include "core/text.h"

namespace mobmind::cluster {

bool Lease::acquire() {
  const auto& nodes = registry_.roster().nodes;
  const auto earlier = nodes.find(record_.name);
  if (earlier != nodes.end() && earlier->second.state != NodeState::gone &&
      !has_lapsed(earlier->second)) {
    const std::uint64_t revision = earlier->second.revision;
    const std::uint64_t awaited = std::exchange(awaited_revision_, revision);
    if (awaited == 0 || awaited == revision) return false;
    throw InputError("--node: another node named " + quote(record_.name) + " is running");
  }
  awaited_revision_ = 0;
  // If the answer is lost, renew() finds out whether the write was stored.
  record_.term = random_id();
  return renew(NodeState::serving, 0);
}

bool Lease::renew(NodeState state, std::uint32_t overload) {
  record_.state = state;
  record_.overload = overload;
  if (write()) return true;
  const auto& nodes = registry_.roster().nodes;
  const auto stored = nodes.find(record_.name);
  if (stored != nodes.end() && stored->second.term == record_.term &&
      stored->second.state != NodeState::gone) {
    // The conflict was with an earlier renewal, whose answer was lost.
    if (write()) return true;
    throw BrokerError("the lease changed while it was being renewed");
  }
  record_.term = 0;
  ends_ = Clock::time_point();
  return false;
}

bool Lease::write() {
  const Clock::time_point sent = Clock::now();
  if (!registry_.put(record_)) return false;
  ends_ = sent + duration_of(record_.lease_seconds);
  return true;
}

}  // namespace mobmind::cluster
