#include "store/writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/duration.h"
#include "core/text.h"
#include "store/format.h"

namespace mobmind::store {

namespace {

using namespace std::chrono_literals;
using Time = std::chrono::steady_clock::time_point;

constexpr auto kRetryInterval = 500ms;
constexpr auto kComplaintInterval = 10s;
constexpr auto kSlowAppend = 750ms;
// With this many, a corrupt checkpoint always has one before it.
constexpr std::size_t kFewestCheckpoints = 2;

enum class Stage { recording, closing, forgetting, ended };

// This is a segment's start, and the blocks of it that have not been taken for appending.
struct QueuedSegment {
  SegmentId id = 0;
  SegmentId follows = 0;
  // It is null once it has been passed on to be stored.
  std::unique_ptr<Checkpoint> checkpoint;
  // No stored journal of this recording leads up to it, so its own is of no use without it.
  bool is_base = false;
  std::vector<Block> blocks;
  std::size_t queued_bytes = 0;
  std::uint64_t offset = 0;
};

// An append is kept until it succeeds, so that each attempt is the same.
struct PendingAppend {
  SegmentId segment = 0;
  std::uint64_t offset = 0;
  std::vector<Block> blocks;
  std::string bytes;
  Marks marks;
};

struct PendingCheckpoint {
  SegmentId segment = 0;
  bool is_base = false;
  std::unique_ptr<Checkpoint> checkpoint;
  std::string bytes;
  Marks marks;
};

std::size_t bytes_of(const Input& input) {
  std::size_t bytes = sizeof(input);
  for (const WorldText& file : input.reload) bytes += file.text.size();
  for (const MoveStep& step : input.move) {
    bytes += sizeof(step) + (step.arrive ? step.arrive->arrival.mob.size() : 0);
  }
  if (!input.command) return bytes;
  const auto add_field = [&](std::string_view, const auto& field) {
    if constexpr (requires { field.stops; }) bytes += field.stops.size() * sizeof(RouteStop);
    if constexpr (requires { field.size(); }) bytes += field.size() * sizeof(*field.data());
  };
  std::visit(
      [&]<class Body>(const Body& body) {
        if constexpr (HasFields<Body>) for_each_field(body, add_field);
      },
      *input.command);
  return bytes;
}

std::size_t bytes_of(const OutcomeChanges& changes) {
  std::size_t bytes = sizeof(changes) + changes.acknowledged.size() * sizeof(std::uint64_t);
  for (const Outcome& outcome : changes.added) {
    bytes += sizeof(outcome) + outcome.contributors.size() * sizeof(event::Contribution);
  }
  return bytes;
}

void encode_once(PendingAppend& append) {
  for (const Block& block : std::exchange(append.blocks, {})) {
    append.bytes += encode(block);
    if (!block.outcomes.empty()) append.marks[kOutcomes] = block.outcomes.back().last_number;
    for (const TickInputs& tick : block.ticks) {
      for (const Input& input : tick.inputs) {
        if (input.sequence != 0) append.marks[input.host] = input.sequence;
      }
    }
  }
}

Marks marks_of(const Checkpoint& checkpoint) {
  Marks marks{{kOutcomes, checkpoint.outcomes.last_number}, {kMover, checkpoint.header.end_tick}};
  for (const SavedHost& host : checkpoint.hosts) marks[host.id] = host.last_sequence;
  return marks;
}

void encode_once(PendingCheckpoint& pending) {
  const std::unique_ptr<Checkpoint> checkpoint = std::move(pending.checkpoint);
  if (!checkpoint) return;
  pending.bytes = encode(*checkpoint);
  pending.marks = marks_of(*checkpoint);
}

template <class Action>
std::optional<ArchiveError> attempt(std::unique_lock<std::mutex>& lock, Action action) {
  std::optional<ArchiveError> failure;
  lock.unlock();
  try {
    action();
  } catch (const ArchiveError& error) {
    failure = error;
  }
  lock.lock();
  return failure;
}

}  // namespace

struct Recording {
  std::string world;
  Writer::Listener listener;
  Stage stage = Stage::recording;

  // These describe the world as it stands after all that has been added.
  std::uint64_t epoch = 0;
  Tick next_tick = 0;
  bool paused = false;
  SegmentId last_segment = 0;
  std::size_t segment_bytes = 0;

  // It is empty from a gap until the next checkpoint.
  std::deque<QueuedSegment> queue;
  bool has_asked_for_checkpoint = false;
  bool is_urgent = false;
  // The journal's thread uses this without the lock.
  std::optional<PendingAppend> append;
  // The other thread uses this without the lock, while `has_chore` holds.
  std::optional<PendingCheckpoint> checkpoint;
  bool has_chore = false;
  Time next_chore;
  bool is_append_failing = false;
  bool is_chore_failing = false;

  Time deadline;
  bool has_succeeded = false;
  std::function<void()> delayed;
  Writer::Done done;

  bool is_failing() const { return is_append_failing || is_chore_failing; }
  bool is_writing() const { return stage == Stage::recording || stage == Stage::closing; }
};

Writer::Writer(Archive& archive, const Limits& limits, Counters& counters, Say info, Say error)
    : archive_(archive),
      limits_(limits),
      counters_(counters),
      info_(std::move(info)),
      error_(std::move(error)),
      journal_thread_([this] { run_journal(); }),
      chore_thread_([this] { run_chores(); }) {}

void Writer::stop() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
    wake();
  }
  chores_woken_.notify_one();
  if (journal_thread_.joinable()) journal_thread_.join();
  if (chore_thread_.joinable()) chore_thread_.join();
}

void Writer::wake() {
  is_woken_ = true;
  journal_woken_.notify_one();
}

std::shared_ptr<Recording> Writer::open(std::string world, SegmentId last_segment, Checkpoint first,
                                        bool follows_durable, Listener listener) {
  auto recording = std::make_shared<Recording>();
  recording->world = std::move(world);
  recording->listener = std::move(listener);
  recording->last_segment = last_segment;
  const Lock lock(mutex_);
  if (follows_durable) {
    calls_.push_back(std::exchange(recording->listener.opened, nullptr));
    calls_.emplace_back(std::bind_front(recording->listener.durable, marks_of(first)));
    wake();
  }
  queue_checkpoint(*recording, std::move(first), !follows_durable);
  recordings_.push_back(recording);
  return recording;
}

// It returns null while nothing is being recorded.
Block* Writer::open_block(Recording& recording) {
  if (recording.queue.empty() || recording.stage != Stage::recording) return nullptr;
  QueuedSegment& segment = recording.queue.back();
  if (segment.blocks.empty() || segment.blocks.back().header.state_hash) {
    segment.blocks.push_back({{recording.epoch, segment.follows, recording.next_tick,
                               recording.next_tick, recording.paused}});
    count_in(recording, sizeof(Block));
  }
  return &segment.blocks.back();
}

void Writer::count_in(Recording& recording, std::size_t bytes) {
  recording.queue.back().queued_bytes += bytes;
  recording.segment_bytes += bytes;
  counters_.queued_bytes += bytes;
}

void Writer::drop_queue(Recording& recording) {
  for (const QueuedSegment& segment : recording.queue)
    counters_.queued_bytes -= segment.queued_bytes;
  // Freeing it takes time, which a tick does not have.
  calls_.emplace_back([dropped = std::make_shared<std::deque<QueuedSegment>>(
                           std::exchange(recording.queue, {}))] {});
}

void Writer::add_tick(Recording& recording, std::vector<Input> inputs, std::uint64_t max_entities,
                      std::optional<std::uint64_t> state_hash,
                      std::optional<OutcomeChanges> outcomes) {
  std::size_t bytes = outcomes ? bytes_of(*outcomes) : 0;
  for (const Input& input : inputs) bytes += bytes_of(input);
  const Lock lock(mutex_);
  Block* block = open_block(recording);
  if (block == nullptr) return;
  if (!inputs.empty()) block->ticks.push_back({recording.next_tick, std::move(inputs)});
  if (outcomes) block->outcomes.push_back(std::move(*outcomes));
  block->max_entities = max_entities;
  block->header.end_tick = ++recording.next_tick;
  block->header.state_hash = state_hash;
  count_in(recording, bytes);

  if (counters_.queued_bytes <= limits_.max_queue_bytes) return;
  // A quiet world does not pay for a busy one.
  std::size_t own_bytes = 0;
  for (const QueuedSegment& segment : recording.queue) own_bytes += segment.queued_bytes;
  if (own_bytes < limits_.max_queue_bytes / recordings_.size()) return;
  drop_queue(recording);
  ++counters_.gaps;
  complain(fmt::format(
      "RECORDING HAS A GAP: more than {} bytes wait to be written (--max-journal-queue-bytes), so "
      "world {} drops its ticks until it can store a checkpoint",
      limits_.max_queue_bytes, quote(recording.world)));
}

void Writer::add_outcomes(Recording& recording, OutcomeChanges outcomes) {
  const Lock lock(mutex_);
  Block* block = open_block(recording);
  if (block == nullptr) return;
  count_in(recording, bytes_of(outcomes));
  block->outcomes.push_back(std::move(outcomes));
}

void Writer::add_host(Recording& recording, NewHost host) {
  const Lock lock(mutex_);
  Block* block = open_block(recording);
  if (block == nullptr) return;
  count_in(recording, sizeof(host) + host.name.size());
  block->hosts.push_back(std::move(host));
  // A host that a recovered world does not know cannot send its commands again.
  recording.is_urgent = true;
  wake();
}

void Writer::set_paused(Recording& recording, bool paused) {
  const Lock lock(mutex_);
  recording.paused = paused;
  if (Block* block = open_block(recording)) block->header.paused = paused;
}

void Writer::add_checkpoint(Recording& recording, Checkpoint checkpoint) {
  const Lock lock(mutex_);
  if (recording.stage != Stage::recording) return;
  Block* last = open_block(recording);
  if (last != nullptr) last->header.state_hash = checkpoint.header.state_hash;
  checkpoint.header.follows = last != nullptr ? recording.last_segment : 0;
  queue_checkpoint(recording, std::move(checkpoint), recording.queue.empty());
}

void Writer::queue_checkpoint(Recording& recording, Checkpoint checkpoint, bool is_base) {
  const Header header = checkpoint.header;
  recording.epoch = header.epoch;
  recording.next_tick = header.end_tick;
  recording.paused = header.paused;
  recording.segment_bytes = 0;
  recording.has_asked_for_checkpoint = false;
  recording.queue.push_back({.id = ++recording.last_segment,
                             .follows = header.follows,
                             .checkpoint = std::make_unique<Checkpoint>(std::move(checkpoint)),
                             .is_base = is_base});
  // Even without a tick, the journal must say which segment it follows.
  open_block(recording);
  if (is_base) wake();
}

bool Writer::is_ready_for_checkpoint(const Recording& recording) {
  const Lock lock(mutex_);
  return recording.queue.size() == 1 && !recording.queue.front().checkpoint &&
         !recording.checkpoint && !recording.is_failing();
}

std::size_t Writer::segment_bytes(const Recording& recording) {
  const Lock lock(mutex_);
  return recording.segment_bytes;
}

void Writer::close(Recording& recording, double patience, Done done) {
  const Lock lock(mutex_);
  if (recording.stage == Stage::recording) recording.stage = Stage::closing;
  recording.deadline = Clock::now() + duration_of(patience);
  recording.done = std::move(done);
  wake();
}

void Writer::forget(Recording& recording, std::function<void()> delayed, Done done) {
  const Lock lock(mutex_);
  if (recording.stage == Stage::recording) recording.stage = Stage::forgetting;
  drop_queue(recording);
  recording.next_chore = {};
  recording.delayed = std::move(delayed);
  recording.done = std::move(done);
  wake();
}

void Writer::abandon(Recording& recording, Done done) {
  const Lock lock(mutex_);
  recording.stage = Stage::ended;
  recording.done = std::move(done);
  wake();
}

// This thread makes every decision. The other only does the chores that it is given.
void Writer::run_journal() {
  const auto interval = duration_of(limits_.sync_interval);
  Time next_sync = Clock::now() + interval;
  Lock lock(mutex_);
  while (!stopping_) {
    is_woken_ = false;
    const Time now = Clock::now();
    const bool is_time = now >= next_sync;
    if (is_time) next_sync = now + interval;

    std::erase_if(recordings_,
                  [&](const auto& recording) { return finish_if_ended(*recording, now); });
    std::vector<std::shared_ptr<Recording>> appending;
    for (const std::shared_ptr<Recording>& recording : recordings_) {
      plan_chore(recording, now);
      if (prepare_append(*recording, is_time)) appending.push_back(recording);
    }
    if (!appending.empty()) append(appending, lock);
    note_health();

    Calls calls = std::exchange(calls_, {});
    lock.unlock();
    for (const std::function<void()>& call : calls) call();
    calls.clear();
    lock.lock();
    journal_woken_.wait_until(lock, next_sync, [this] { return is_woken_; });
  }
}

bool Writer::finish_if_ended(Recording& recording, Time now) {
  if (recording.has_chore) return false;
  if (recording.stage == Stage::closing) {
    recording.has_succeeded = !recording.append && !recording.checkpoint &&
                              recording.queue.size() == 1 && recording.queue.front().blocks.empty();
    const bool is_hopeless =
        recording.queue.empty() || (recording.is_failing() && now > recording.deadline);
    if (recording.has_succeeded || is_hopeless) recording.stage = Stage::ended;
  }
  if (recording.stage != Stage::ended || !recording.done) return false;
  drop_queue(recording);
  calls_.emplace_back(std::bind_front(std::move(recording.done), recording.has_succeeded));
  return true;
}

void Writer::plan_chore(const std::shared_ptr<Recording>& shared, Time now) {
  Recording& recording = *shared;
  // From here on, no append is under way that could overlap the removal.
  if (recording.stage == Stage::forgetting) recording.append.reset();
  if (recording.is_writing() && !recording.append && !recording.checkpoint) {
    // A checkpoint goes after the journal before it, so that a replay finds no hole.
    while (recording.queue.size() > 1 && recording.queue.front().blocks.empty())
      recording.queue.pop_front();
    if (recording.queue.empty()) {
      if (!std::exchange(recording.has_asked_for_checkpoint, true)) {
        calls_.push_back(recording.listener.wants_checkpoint);
      }
    } else if (QueuedSegment& segment = recording.queue.front(); segment.checkpoint) {
      recording.checkpoint = {segment.id, segment.is_base, std::move(segment.checkpoint)};
      recording.is_urgent = recording.is_urgent || !segment.is_base;
    }
  }
  const bool has_work =
      recording.stage == Stage::forgetting || (recording.is_writing() && recording.checkpoint);
  if (!has_work || recording.has_chore || now < recording.next_chore) return;
  recording.has_chore = true;
  chores_.push_back(shared);
  chores_woken_.notify_one();
}

bool Writer::prepare_append(Recording& recording, bool is_time) {
  if (!recording.is_writing()) return false;
  if (recording.append) return is_time;
  if (recording.queue.empty() || (recording.checkpoint && recording.checkpoint->is_base))
    return false;
  QueuedSegment& segment = recording.queue.front();
  const bool is_due = is_time || recording.is_urgent || recording.stage == Stage::closing;
  if (!is_due || segment.checkpoint || segment.blocks.empty()) return false;
  recording.is_urgent = false;
  recording.append = {segment.id, segment.offset, std::exchange(segment.blocks, {})};
  counters_.queued_bytes -= std::exchange(segment.queued_bytes, 0);
  return true;
}

void Writer::append(const std::vector<std::shared_ptr<Recording>>& recordings, Lock& lock) {
  lock.unlock();
  const Time start = Clock::now();
  std::vector<Append> appends;
  for (const std::shared_ptr<Recording>& recording : recordings) {
    PendingAppend& pending = *recording->append;
    encode_once(pending);
    appends.push_back({recording->world, pending.segment, pending.offset, pending.bytes});
  }
  archive_.append(appends);
  const Clock::duration taken = Clock::now() - start;
  lock.lock();
  for (std::size_t i = 0; i < recordings.size(); ++i)
    settle_append(*recordings[i], appends[i].failure);
  if (taken > kSlowAppend) {
    complain(fmt::format("recording is slow: a write took {:.1f} s, which a crash could lose",
                         taken / 1.0s));
  }
}

void Writer::settle_append(Recording& recording, const std::optional<ArchiveError>& failure) {
  recording.is_append_failing = failure.has_value();
  if (failure) return note_failure(recording, *failure);
  PendingAppend done = *std::exchange(recording.append, std::nullopt);
  counters_.journal_bytes += done.bytes.size();
  if (!recording.queue.empty() && recording.queue.front().id == done.segment) {
    recording.queue.front().offset += done.bytes.size();
  }
  if (!done.marks.empty()) {
    calls_.emplace_back(std::bind_front(recording.listener.durable, std::move(done.marks)));
  }
  if (recording.queue.size() != 1 || recording.stage == Stage::closing) wake();
}

void Writer::note_failure(Recording& recording, const ArchiveError& error) {
  if (recording.stage == Stage::ended) return;
  if (error.fault() == Fault::fenced) {
    recording.stage = Stage::ended;
    calls_.emplace_back(std::bind_front(recording.listener.fenced, std::string(error.what())));
    return wake();
  }
  ++counters_.failures;
  if (!std::exchange(has_trouble_, true)) last_complaint_.reset();
  complain(
      fmt::format("RECORDING HAS STOPPED: {}. World {} keeps running, but a crash would lose "
                  "all that happens until this is mended",
                  error.what(), quote(recording.world)));
}

void Writer::note_health() {
  const auto count =
      std::count_if(recordings_.begin(), recordings_.end(), [](const auto& recording) {
        return recording->is_writing() && (recording->is_failing() || recording->queue.empty());
      });
  counters_.unrecorded_worlds = static_cast<std::uint64_t>(count);
  if (std::exchange(has_trouble_, count > 0) && count == 0 && !recordings_.empty()) {
    calls_.emplace_back(std::bind_front(info_, "every world is being recorded again"));
  }
}

void Writer::complain(std::string text) {
  const Time now = Clock::now();
  if (last_complaint_ && now - *last_complaint_ < kComplaintInterval) return;
  last_complaint_ = now;
  calls_.emplace_back(std::bind_front(error_, std::move(text)));
}

void Writer::run_chores() {
  Lock lock(mutex_);
  while (true) {
    chores_woken_.wait(lock, [this] { return stopping_ || !chores_.empty(); });
    if (stopping_) return;
    const std::shared_ptr<Recording> recording = std::move(chores_.front());
    chores_.pop_front();
    if (recording->is_writing()) {
      store_checkpoint(*recording, lock);
    } else if (recording->stage == Stage::forgetting && !recording->append) {
      remove_recording(*recording, lock);
    }
    recording->has_chore = false;
    wake();
  }
}

// Its bytes never came. The journal goes on without it, unless it had nothing else to start from.
void Writer::give_up_checkpoint(Recording& recording, const ArchiveError& error) {
  ++counters_.failures;
  complain(
      fmt::format("a checkpoint of world {} is lost: {}", quote(recording.world), error.what()));
  if (recording.checkpoint->is_base) drop_queue(recording);
  recording.checkpoint.reset();
  recording.next_chore = Clock::now() + kRetryInterval;
}

void Writer::store_checkpoint(Recording& recording, Lock& lock) {
  PendingCheckpoint& pending = *recording.checkpoint;
  std::optional<ArchiveError> failure = attempt(lock, [&] {
    encode_once(pending);
    archive_.put_checkpoint(recording.world, pending.segment, pending.bytes);
  });
  const bool was_made = !pending.bytes.empty();
  recording.is_chore_failing = failure && was_made;
  if (recording.is_chore_failing) note_failure(recording, *failure);
  if (recording.listener.opened && recording.is_writing()) {
    calls_.push_back(std::exchange(recording.listener.opened, nullptr));
  }
  if (!was_made) return give_up_checkpoint(recording, *failure);
  if (failure) {
    recording.next_chore = Clock::now() + kRetryInterval;
    return;
  }
  ++counters_.checkpoints;
  counters_.checkpoint_bytes += pending.bytes.size();
  calls_.emplace_back(std::bind_front(recording.listener.durable, std::move(pending.marks)));
  recording.checkpoint.reset();
  recording.is_urgent = true;
  wake();
  // What is not pruned now will be after the next checkpoint.
  failure = attempt(lock, [&] { prune(recording.world); });
  if (failure && failure->fault() == Fault::fenced) {
    note_failure(recording, *failure);
  } else if (failure) {
    complain(fmt::format("old recordings are piling up: {}", failure->what()));
  }
}

void Writer::prune(const std::string& world) {
  const std::vector<Segment> segments = archive_.segments(world);
  SegmentId first_kept = 0;
  std::size_t checkpoints = 0;
  std::uint64_t bytes = 0;
  for (auto segment = segments.rbegin(); segment != segments.rend(); ++segment) {
    bytes += segment->checkpoint_bytes + segment->journal_bytes;
    const bool is_full = checkpoints >= limits_.keep_checkpoints || bytes > limits_.keep_bytes;
    if (is_full && checkpoints >= kFewestCheckpoints) return archive_.prune(world, first_kept);
    if (segment->checkpoint_bytes == 0) continue;
    ++checkpoints;
    first_kept = segment->id;
  }
}

void Writer::remove_recording(Recording& recording, Lock& lock) {
  const std::optional<ArchiveError> failure =
      attempt(lock, [&] { archive_.forget(recording.world); });
  if (!failure || failure->fault() == Fault::fenced) {
    recording.stage = Stage::ended;
    recording.has_succeeded = !failure;
    return;
  }
  ++counters_.failures;
  complain(fmt::format("destroyed world {} would come back after a restart: {}",
                       quote(recording.world), failure->what()));
  if (recording.delayed) calls_.push_back(std::exchange(recording.delayed, nullptr));
  recording.next_chore = Clock::now() + kRetryInterval;
}

}  // namespace mobmind::store
