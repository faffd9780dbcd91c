#include "core/parallel.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <future>
#include <vector>

namespace mobmind {

struct Workers::Arena {
  // Several worlds call at once. A caller without a place of its own would wait for another to end.
  static constexpr int kOtherCallers = 8;

  explicit Arena(int threads) : tasks(2 * threads - 1 + kOtherCallers, threads + kOtherCallers) {}
  tbb::task_arena tasks;
};

Workers::Workers(int threads, Backend backend)
    : threads_(threads > 0 ? threads : tbb::info::default_concurrency()) {
#ifdef __SANITIZE_THREAD__
  backend = Backend::plain_threads;
#endif
  if (backend == Backend::tbb && threads_ > 1) arena_ = std::make_unique<Arena>(threads_);
}

Workers::~Workers() = default;

void Workers::run(std::size_t count, const std::function<void(std::size_t)>& task) const {
  if (threads_ == 1 || count <= 1) {
    for (std::size_t i = 0; i < count; ++i) task(i);
    return;
  }
  if (arena_) {
    arena_->tasks.execute([&] {
      tbb::this_task_arena::isolate(
          [&] { tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner()); });
    });
    return;
  }
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t i = next++; i < count; i = next++) task(i);
  };
  std::vector<std::future<void>> others;
  for (int i = 1; i < threads_; ++i) others.push_back(std::async(std::launch::async, drain));
  drain();
  for (std::future<void>& other : others) other.get();
}

}  // namespace mobmind
