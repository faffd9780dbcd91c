#pragma once

// A lease is this node's own record. It holds for `lease_seconds` from the sending of each renewal.
// Another node starts counting only when it has read that renewal, and must then end the lease with
// a compare-and-set before it takes a world. So the holder always sees its lease end first.

#include <atomic>

#include "cluster/registry.h"

namespace mobmind::cluster {

class Lease {
 public:
  explicit Lease(Registry& registry) : registry_(registry) {}
  void describe(NodeRecord record) { record_ = std::move(record); }

  void add_template(std::string name) { record_.templates.push_back(std::move(name)); }

  // The term is 0 while there is no lease.
  Term term() const { return record_.term; }
  // Any thread may ask.
  bool holds_at(Clock::time_point time) const { return time < ends_.load(); }

  // It returns false while an earlier process of this name holds a lease. It throws InputError if
  // it renews that.
  bool acquire();
  // It returns false if another node has ended it.
  bool renew(NodeState state, std::uint32_t overload);

 private:
  bool write();

  Registry& registry_;
  NodeRecord record_;
  // This is the revision of the earlier process's record, when this one began to wait for it.
  std::uint64_t awaited_revision_ = 0;
  std::atomic<Clock::time_point> ends_{};
};

}  // namespace mobmind::cluster
