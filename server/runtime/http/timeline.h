#pragma once

// A timeline shows the past of recorded worlds. It runs their recordings again in copies of its
// own, on the caller's thread, so that looking back never touches a live world. Any thread may call
// it.

#include <condition_variable>
#include <list>
#include <map>
#include <thread>

#include "runtime/settings.h"
#include "runtime/worlds/directory.h"

namespace mobmind::runtime {

class Timeline {
 public:
  static constexpr Tick kMostTicksInClip = 1200;

  struct Span {
    Tick first = 0;
    Tick last = 0;
    MOBMIND_FIELDS(first, last)
  };

  struct Frames {
    // These are size-prefixed ServerMessages, one after another.
    std::string bytes;
    // It is false if the build or the level is not the recorded one, or a state hash was wrong.
    bool is_exact = true;
  };

  struct NotRecorded : std::runtime_error {
    using std::runtime_error::runtime_error;
  };
  struct Busy : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  explicit Timeline(const Settings& settings);
  ~Timeline();

  // It returns nothing if the world is not recorded in a folder.
  std::optional<Span> span_of(const Directory::Entry& world);

  // These two throw NotRecorded and Busy, and what a RecordingReader throws.
  //
  // A clip is a snapshot of the end of tick `from`, and the batches after it. It has fewer than
  // `ticks` of them at a break in the recording, or once it has grown large.
  Frames clip(const Directory::Entry& world, Tick from, Tick ticks,
              const replication::KindMask& kinds);
  // It gives the Reply that the world would have given after that tick.
  Frames explain(const Directory::Entry& world, Tick tick, const request::Why& question);

 private:
  class Copy;

  Frames with_copy_at(const Directory::Entry& world, Tick tick,
                      const std::function<std::string(Copy&)>& read);
  void drop_idle_copies(const std::stop_token& stop);

  const Settings& settings_;
  std::atomic<int> callers_ = 0;

  std::mutex copies_mutex_;
  // The most recently used comes first.
  std::list<Copy> copies_;
  std::condition_variable_any stopped_;

  // Finding a span reads a whole checkpoint, so each is kept by its world and its oldest segment.
  std::mutex spans_mutex_;
  std::map<std::pair<Epoch, std::uint64_t>, Span> spans_;

  std::jthread sweeper_;
};

}  // namespace mobmind::runtime
