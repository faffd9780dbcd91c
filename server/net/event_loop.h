#pragma once

// An event loop does one thread's work: sockets, timers and posted tasks. Only post() and stop()
// may be called from other threads. Destroy a loop's listeners, connections and timers before the
// loop, either on its thread or while it is not running.

#include <chrono>
#include <functional>
#include <memory>

namespace mobmind::net {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::milliseconds;

class EventLoop {
 public:
  EventLoop();
  ~EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  // It works on the caller's thread until stop(). An exception from a callback comes out of it.
  void run();
  // It does what is ready, waiting up to `wait` for the first piece of work.
  void poll(Duration wait = Duration::zero());
  // It ends run(), also one that has yet to start. Tasks that have not run stay queued.
  void stop();
  // Tasks run in the order in which they were posted, and never inside this call.
  void post(std::function<void()> task);

  struct Impl;
  Impl& impl() { return *impl_; }

 private:
  std::unique_ptr<Impl> impl_;
};

// A timer runs one task later. Setting it again, cancelling it or destroying it forgets the earlier
// task.
class Timer {
 public:
  explicit Timer(EventLoop& loop);
  ~Timer();
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  void at(Clock::time_point when, std::function<void()> task);
  void after(Clock::duration delay, std::function<void()> task);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// It owns a descriptor, and tells when it is ready. Each wait calls its task once, and never after
// close() or destruction.
class Descriptor {
 public:
  enum Direction { kRead, kWrite };

  // It throws std::system_error if the kernel cannot watch it, and then closes it.
  Descriptor(EventLoop& loop, int number);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  // It is -1 once closed.
  int number() const { return number_; }
  // It does nothing if such a wait is under way.
  void when_ready(Direction direction, std::function<void()> task);
  void close();

 private:
  struct State;
  std::shared_ptr<State> state_;
  int number_;
};

}  // namespace mobmind::net
