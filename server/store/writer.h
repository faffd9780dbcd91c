#pragma once

// The writer puts every world's recording into an archive. One thread appends all the journals
// together, and another stores checkpoints, so that a large one holds up no journal. Any thread may
// call its functions, and none of them waits for the archive.

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "store/limits.h"
#include "store/records.h"

namespace mobmind::store {

// This is one world's recording, from its start or recovery until it stops.
struct Recording;

// Marks give, for each host, the greatest number among some commands.
using Marks = std::map<HostId, std::uint64_t>;

class Writer {
 public:
  using Say = std::function<void(std::string_view)>;

  // These are called on the writer's threads.
  struct Listener {
    // It is called once: after the first attempt to store the first checkpoint unless that is
    // fenced, or at once if that is not needed.
    std::function<void()> opened;
    std::function<void(const Marks&)> durable;
    // Ticks were dropped, and the archive is taking writes again.
    std::function<void()> wants_checkpoint;
    // Nothing more is written, and no other call follows but that of an ending.
    std::function<void(const std::string&)> fenced;
  };

  Writer(Archive& archive, const Limits& limits, Counters& counters, Say info, Say error);
  // It waits only for the writes that are under way.
  ~Writer() { stop(); }
  void stop();

  // Its segments come after `last_segment`. The header of `first` gives the epoch, and says which
  // segment it carries on. If all of that one is durable, the journal need not wait for `first`.
  std::shared_ptr<Recording> open(std::string world, SegmentId last_segment, Checkpoint first,
                                  bool follows_durable, Listener listener);

  // The next tick has run.
  void add_tick(Recording& recording, std::vector<Input> inputs, std::uint64_t max_entities,
                std::optional<std::uint64_t> state_hash, std::optional<OutcomeChanges> outcomes);
  // The ledger has changed between two ticks.
  void add_outcomes(Recording& recording, OutcomeChanges outcomes);
  void add_host(Recording& recording, NewHost host);
  void set_paused(Recording& recording, bool paused);
  // It starts a segment.
  void add_checkpoint(Recording& recording, Checkpoint checkpoint);
  // It returns false while an earlier one waits or the archive fails, since another would only take
  // memory.
  bool is_ready_for_checkpoint(const Recording& recording);
  // This is roughly what the open segment takes in memory when it is read back.
  std::size_t segment_bytes(const Recording& recording);

  // A recording ends in one of these ways, or is fenced. `done` is called once the writer has let
  // go of the world, with whether it did all that was asked.
  using Done = std::function<void(bool)>;
  // It stores what is left. After `patience` seconds, a failure is final.
  void close(Recording& recording, double patience, Done done);
  // It removes the recording. `delayed` is called first if that does not work at once.
  void forget(Recording& recording, std::function<void()> delayed, Done done);
  // It writes nothing more.
  void abandon(Recording& recording, Done done);

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;
  using Calls = std::vector<std::function<void()>>;

  // These need the lock.
  Block* open_block(Recording& recording);
  void queue_checkpoint(Recording& recording, Checkpoint checkpoint, bool is_base);
  void give_up_checkpoint(Recording& recording, const ArchiveError& error);
  void count_in(Recording& recording, std::size_t bytes);
  void drop_queue(Recording& recording);
  void wake();
  bool finish_if_ended(Recording& recording, Clock::time_point now);
  void plan_chore(const std::shared_ptr<Recording>& recording, Clock::time_point now);
  bool prepare_append(Recording& recording, bool is_time);
  void settle_append(Recording& recording, const std::optional<ArchiveError>& failure);
  void note_failure(Recording& recording, const ArchiveError& error);
  void note_health();
  void complain(std::string text);

  void run_journal();
  void append(const std::vector<std::shared_ptr<Recording>>& recordings, Lock& lock);
  void run_chores();
  void store_checkpoint(Recording& recording, Lock& lock);
  void remove_recording(Recording& recording, Lock& lock);
  void prune(const std::string& world);

  Archive& archive_;
  const Limits limits_;
  Counters& counters_;
  Say info_;
  Say error_;

  std::mutex mutex_;
  std::condition_variable journal_woken_;
  std::condition_variable chores_woken_;
  bool is_woken_ = false;
  bool stopping_ = false;
  std::vector<std::shared_ptr<Recording>> recordings_;
  std::deque<std::shared_ptr<Recording>> chores_;
  // This is what the journal's thread will call once it has let go of the lock, in order.
  Calls calls_;
  std::optional<Clock::time_point> last_complaint_;
  bool has_trouble_ = false;

  std::thread journal_thread_;
  std::thread chore_thread_;
};

}  // namespace mobmind::store
