#pragma once

// Workers run numbered tasks on several threads.

#include <cstddef>
#include <functional>
#include <memory>

namespace mobmind {

// Results must be joined by task number, never by thread.
class Workers {
 public:
  // The thread sanitizer cannot see into a packaged oneTBB, so its builds use plain threads.
  enum class Backend { tbb, plain_threads };

  // A count of 0 starts one thread for each core.
  explicit Workers(int threads = 0, Backend backend = Backend::tbb);
  ~Workers();

  int threads() const { return threads_; }

  // This calls task(0) to task(count - 1) and waits for all of them. Calls may nest: while it
  // waits, a thread takes no task from an outer call, so thread-local scratch stays its own. If a
  // task throws, one exception is passed on.
  void run(std::size_t count, const std::function<void(std::size_t)>& task) const;

 private:
  struct Arena;
  int threads_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace mobmind
