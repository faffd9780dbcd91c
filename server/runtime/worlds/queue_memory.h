#pragma once

// Queue memory bounds the sum of all clients' queues and all worlds' histories. When they would
// pass the limit, those that hold the most give theirs up first. Only the network thread may use
// it.

#include <cstddef>
#include <unordered_set>

#include "net/event_loop.h"

namespace mobmind::runtime {

class QueueMemory {
 public:
  // A holder counts for as long as it exists.
  class Holder {
   public:
    explicit Holder(QueueMemory& memory) : memory_(memory) { memory_.holders_.insert(this); }
    virtual ~Holder() { memory_.holders_.erase(this); }
    Holder(const Holder&) = delete;
    Holder& operator=(const Holder&) = delete;

    // These are the bytes that shed() can free at least a part of.
    virtual std::size_t held_bytes() const = 0;
    // It must not destroy any holder.
    virtual void shed() = 0;

   private:
    QueueMemory& memory_;
  };

  // A limit of 0 is a quarter of the memory that the container, the machine and `ulimit -v` allow.
  QueueMemory(net::EventLoop& loop, std::size_t limit);

  // One of these must hear of every byte that a holder takes. The first sheds before it returns,
  // and the second, for callers that cannot have other clients closed under them, soon after.
  void make_room(std::size_t bytes);
  void note_growth(std::size_t bytes);

 private:
  std::size_t limit_;
  // This is the last measurement and all that has been added since, so it is never too low.
  std::size_t at_most_ = 0;
  bool is_check_due_ = false;
  std::unordered_set<Holder*> holders_;
  net::Timer timer_;
};

}  // namespace mobmind::runtime
