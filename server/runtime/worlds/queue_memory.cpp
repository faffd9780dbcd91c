#include "runtime/worlds/queue_memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <utility>
#include <vector>

namespace mobmind::runtime {

namespace {

std::size_t usable_memory() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  rlimit address_space{};
  if (getrlimit(RLIMIT_AS, &address_space) == 0) {
    bytes = std::min<std::size_t>(bytes, address_space.rlim_cur);
  }
  // A container sees its own control group at the root, in version 2 or version 1.
  for (const char* file :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::size_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace

QueueMemory::QueueMemory(net::EventLoop& loop, std::size_t limit)
    : limit_(limit != 0 ? limit : usable_memory() / 4), timer_(loop) {}

void QueueMemory::note_growth(std::size_t bytes) {
  at_most_ += bytes;
  if (at_most_ <= limit_ || std::exchange(is_check_due_, true)) return;
  timer_.after({}, [this] {
    is_check_due_ = false;
    make_room(0);
  });
}

// It leaves an eighth free, so that it need not measure again at once.
void QueueMemory::make_room(std::size_t bytes) {
  at_most_ += bytes;
  if (at_most_ <= limit_) return;
  std::vector<std::pair<std::size_t, Holder*>> largest;
  std::size_t total = bytes;
  for (Holder* holder : holders_) total += largest.emplace_back(holder->held_bytes(), holder).first;
  std::ranges::make_heap(largest);
  while (total > limit_ - limit_ / 8 && !largest.empty() && largest.front().first > 0) {
    std::ranges::pop_heap(largest);
    const auto [before, holder] = largest.back();
    largest.pop_back();
    holder->shed();
    const std::size_t after = holder->held_bytes();
    if (after >= before) continue;
    total -= before - after;
    largest.emplace_back(after, holder);
    std::ranges::push_heap(largest);
  }
  at_most_ = total;
}

}  // namespace mobmind::runtime
