#include "store/writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "store/format.h"

namespace mobmind::store {

namespace {

using namespace std::chrono_literals;
using Time = std::chrono::steady_clock::time_point;

constexpr auto kRetryInterval = 500ms;
constexpr auto kComplaintInterval = 10s;
constexpr auto kSlowAppend = 750ms;
// So that a corrupt checkpoint always has one before it.
constexpr std::size_t kFewestCheckpoints = 2;

enum class Stage { recording, closing, forgetting, ended };

// A segment's start, and the blocks of it that have not been taken for appending.
struct QueuedSegment {
  SegmentId id = 0;
  SegmentId follows = 0;
  // Null once it has been passed on to be stored.
  std::unique_ptr<Checkpoint> checkpoint;
  // No stored journal of this tape leads up to it, so its own is of no use without it.
  bool is_base = false;
  std::vector<Block> blocks;
  std::size_t queued_bytes = 0;
  std::uint64_t offset = 0;
};

// Kept until it succeeds, so that each attempt is the same.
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

void encode_once(PendingAppend& append) {
  for (const Block& block : std::exchange(append.blocks, {})) {
    append.bytes += encode(block);
    for (const TickInputs& tick : block.ticks) {
      for (const Input& input : tick.inputs) {
        if (input.sequence != 0) append.marks[input.host] = input.sequence;
      }
    }
  }
}

void encode_once(PendingCheckpoint& pending) {
  const std::unique_ptr<Checkpoint> checkpoint = std::move(pending.checkpoint);
  if (!checkpoint) return;
  pending.bytes = encode(*checkpoint);
  for (const SavedHost& host : checkpoint->hosts) pending.marks[host.id] = host.last_sequence;
  pending.marks[kMover] = checkpoint->header.end_tick;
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

struct Tape {
  std::string world;
  Writer::Listener listener;
  Stage stage = Stage::recording;

  // The world as it stands after all that has been added.
  std::uint64_t epoch = 0;
  Tick next_tick = 0;
  bool paused = false;
  SegmentId last_segment = 0;
  std::size_t segment_bytes = 0;

  // Empty from a gap until the next checkpoint.
  std::deque<QueuedSegment> queue;
  bool has_asked_for_checkpoint = false;
  bool is_urgent = false;
  // The journal's thread uses this without the lock.
  std::optional<PendingAppend> append;
  // And the other thread this, while `has_chore`.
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

std::shared_ptr<Tape> Writer::open(std::string world, SegmentId last_segment, Checkpoint first,
                                   Listener listener) {
  auto tape = std::make_shared<Tape>();
  tape->world = std::move(world);
  tape->listener = std::move(listener);
  tape->last_segment = last_segment;
  const Lock lock(mutex_);
  queue_checkpoint(*tape, std::move(first));
  tapes_.push_back(tape);
  return tape;
}

// Null while nothing is being recorded.
Block* Writer::open_block(Tape& tape) {
  if (tape.queue.empty() || tape.stage != Stage::recording) return nullptr;
  QueuedSegment& segment = tape.queue.back();
  if (segment.blocks.empty() || segment.blocks.back().header.state_hash) {
    segment.blocks.push_back(
        {{tape.epoch, segment.follows, tape.next_tick, tape.next_tick, tape.paused}});
    count_in(tape, sizeof(Block));
  }
  return &segment.blocks.back();
}

void Writer::count_in(Tape& tape, std::size_t bytes) {
  tape.queue.back().queued_bytes += bytes;
  tape.segment_bytes += bytes;
  counters_.queued_bytes += bytes;
}

void Writer::drop_queue(Tape& tape) {
  for (const QueuedSegment& segment : tape.queue) counters_.queued_bytes -= segment.queued_bytes;
  // Freeing it takes time, which a tick does not have.
  calls_.emplace_back(
      [dropped = std::make_shared<std::deque<QueuedSegment>>(std::exchange(tape.queue, {}))] {});
}

void Writer::add_tick(Tape& tape, std::vector<Input> inputs, std::uint64_t max_entities,
                      std::optional<std::uint64_t> state_hash) {
  std::size_t bytes = 0;
  for (const Input& input : inputs) bytes += bytes_of(input);
  const Lock lock(mutex_);
  Block* block = open_block(tape);
  if (block == nullptr) return;
  if (!inputs.empty()) block->ticks.push_back({tape.next_tick, std::move(inputs)});
  block->max_entities = max_entities;
  block->header.end_tick = ++tape.next_tick;
  block->header.state_hash = state_hash;
  count_in(tape, bytes);

  if (counters_.queued_bytes <= limits_.max_queue_bytes) return;
  // A quiet world does not pay for a busy one.
  std::size_t own_bytes = 0;
  for (const QueuedSegment& segment : tape.queue) own_bytes += segment.queued_bytes;
  if (own_bytes < limits_.max_queue_bytes / tapes_.size()) return;
  drop_queue(tape);
  ++counters_.gaps;
  complain(fmt::format(
      "RECORDING HAS A GAP: more than {} bytes wait to be written (--max-journal-queue-bytes), so "
      "world {} drops its ticks until it can store a checkpoint",
      limits_.max_queue_bytes, quote(tape.world)));
}

void Writer::add_host(Tape& tape, NewHost host) {
  const Lock lock(mutex_);
  Block* block = open_block(tape);
  if (block == nullptr) return;
  count_in(tape, sizeof(host) + host.name.size());
  block->hosts.push_back(std::move(host));
  // A host that a recovered world does not know cannot send its commands again.
  tape.is_urgent = true;
  wake();
}

void Writer::set_paused(Tape& tape, bool paused) {
  const Lock lock(mutex_);
  tape.paused = paused;
  if (Block* block = open_block(tape)) block->header.paused = paused;
}

void Writer::add_checkpoint(Tape& tape, Checkpoint checkpoint) {
  const Lock lock(mutex_);
  if (tape.stage != Stage::recording) return;
  Block* last = open_block(tape);
  if (last != nullptr) last->header.state_hash = checkpoint.header.state_hash;
  checkpoint.header.follows = last != nullptr ? tape.last_segment : 0;
  queue_checkpoint(tape, std::move(checkpoint));
}

void Writer::queue_checkpoint(Tape& tape, Checkpoint checkpoint) {
  const Header header = checkpoint.header;
  tape.epoch = header.epoch;
  tape.next_tick = header.end_tick;
  tape.paused = header.paused;
  tape.segment_bytes = 0;
  tape.has_asked_for_checkpoint = false;
  tape.queue.push_back({.id = ++tape.last_segment,
                        .follows = header.follows,
                        .checkpoint = std::make_unique<Checkpoint>(std::move(checkpoint)),
                        .is_base = tape.queue.empty()});
  // Even without a tick, the journal must say which segment it follows.
  open_block(tape);
  if (tape.queue.back().is_base) wake();
}

bool Writer::is_ready_for_checkpoint(const Tape& tape) {
  const Lock lock(mutex_);
  return tape.queue.size() == 1 && !tape.queue.front().checkpoint && !tape.checkpoint &&
         !tape.is_failing();
}

std::size_t Writer::segment_bytes(const Tape& tape) {
  const Lock lock(mutex_);
  return tape.segment_bytes;
}

void Writer::close(Tape& tape, double patience, Done done) {
  const Lock lock(mutex_);
  if (tape.stage == Stage::recording) tape.stage = Stage::closing;
  tape.deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(patience * 1.0s);
  tape.done = std::move(done);
  wake();
}

void Writer::forget(Tape& tape, std::function<void()> delayed, Done done) {
  const Lock lock(mutex_);
  if (tape.stage == Stage::recording) tape.stage = Stage::forgetting;
  drop_queue(tape);
  tape.next_chore = {};
  tape.delayed = std::move(delayed);
  tape.done = std::move(done);
  wake();
}

void Writer::abandon(Tape& tape, Done done) {
  const Lock lock(mutex_);
  tape.stage = Stage::ended;
  tape.done = std::move(done);
  wake();
}

// This thread makes every decision. The other only does the chores that it is given.
void Writer::run_journal() {
  const auto interval = std::chrono::duration_cast<Clock::duration>(limits_.sync_interval * 1.0s);
  Time next_sync = Clock::now() + interval;
  Lock lock(mutex_);
  while (!stopping_) {
    is_woken_ = false;
    const Time now = Clock::now();
    const bool is_time = now >= next_sync;
    if (is_time) next_sync = now + interval;

    std::erase_if(tapes_, [&](const auto& tape) { return finish_if_ended(*tape, now); });
    std::vector<std::shared_ptr<Tape>> appending;
    for (const std::shared_ptr<Tape>& tape : tapes_) {
      plan_chore(tape, now);
      if (prepare_append(*tape, is_time)) appending.push_back(tape);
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

bool Writer::finish_if_ended(Tape& tape, Time now) {
  if (tape.has_chore) return false;
  if (tape.stage == Stage::closing) {
    tape.has_succeeded = !tape.append && !tape.checkpoint && tape.queue.size() == 1 &&
                         tape.queue.front().blocks.empty();
    const bool is_hopeless = tape.queue.empty() || (tape.is_failing() && now > tape.deadline);
    if (tape.has_succeeded || is_hopeless) tape.stage = Stage::ended;
  }
  if (tape.stage != Stage::ended || !tape.done) return false;
  drop_queue(tape);
  calls_.emplace_back(std::bind_front(std::move(tape.done), tape.has_succeeded));
  return true;
}

void Writer::plan_chore(const std::shared_ptr<Tape>& shared, Time now) {
  Tape& tape = *shared;
  // From here on, no append is under way that could overlap the removal.
  if (tape.stage == Stage::forgetting) tape.append.reset();
  if (tape.is_writing() && !tape.append && !tape.checkpoint) {
    // A checkpoint goes after the journal before it, so that a replay finds no hole.
    while (tape.queue.size() > 1 && tape.queue.front().blocks.empty()) tape.queue.pop_front();
    if (tape.queue.empty()) {
      if (!std::exchange(tape.has_asked_for_checkpoint, true)) {
        calls_.push_back(tape.listener.wants_checkpoint);
      }
    } else if (QueuedSegment& segment = tape.queue.front(); segment.checkpoint) {
      tape.checkpoint = {segment.id, segment.is_base, std::move(segment.checkpoint)};
      tape.is_urgent = tape.is_urgent || !segment.is_base;
    }
  }
  const bool has_work = tape.stage == Stage::forgetting || (tape.is_writing() && tape.checkpoint);
  if (!has_work || tape.has_chore || now < tape.next_chore) return;
  tape.has_chore = true;
  chores_.push_back(shared);
  chores_woken_.notify_one();
}

bool Writer::prepare_append(Tape& tape, bool is_time) {
  if (!tape.is_writing()) return false;
  if (tape.append) return is_time;
  if (tape.queue.empty() || (tape.checkpoint && tape.checkpoint->is_base)) return false;
  QueuedSegment& segment = tape.queue.front();
  const bool is_due = is_time || tape.is_urgent || tape.stage == Stage::closing;
  if (!is_due || segment.checkpoint || segment.blocks.empty()) return false;
  tape.is_urgent = false;
  tape.append = {segment.id, segment.offset, std::exchange(segment.blocks, {})};
  counters_.queued_bytes -= std::exchange(segment.queued_bytes, 0);
  return true;
}

void Writer::append(const std::vector<std::shared_ptr<Tape>>& tapes, Lock& lock) {
  lock.unlock();
  const Time start = Clock::now();
  std::vector<Append> appends;
  for (const std::shared_ptr<Tape>& tape : tapes) {
    PendingAppend& pending = *tape->append;
    encode_once(pending);
    appends.push_back({tape->world, pending.segment, pending.offset, pending.bytes});
  }
  archive_.append(appends);
  const Clock::duration taken = Clock::now() - start;
  lock.lock();
  for (std::size_t i = 0; i < tapes.size(); ++i) settle_append(*tapes[i], appends[i].failure);
  if (taken > kSlowAppend) {
    complain(fmt::format("recording is slow: a write took {:.1f} s, which a crash could lose",
                         taken / 1.0s));
  }
}

void Writer::settle_append(Tape& tape, const std::optional<ArchiveError>& failure) {
  tape.is_append_failing = failure.has_value();
  if (failure) return note_failure(tape, *failure);
  PendingAppend done = *std::exchange(tape.append, std::nullopt);
  counters_.journal_bytes += done.bytes.size();
  if (!tape.queue.empty() && tape.queue.front().id == done.segment) {
    tape.queue.front().offset += done.bytes.size();
  }
  if (!done.marks.empty()) {
    calls_.emplace_back(std::bind_front(tape.listener.durable, std::move(done.marks)));
  }
  if (tape.queue.size() != 1 || tape.stage == Stage::closing) wake();
}

void Writer::note_failure(Tape& tape, const ArchiveError& error) {
  if (tape.stage == Stage::ended) return;
  if (error.fault() == Fault::fenced) {
    tape.stage = Stage::ended;
    calls_.emplace_back(std::bind_front(tape.listener.fenced, std::string(error.what())));
    return wake();
  }
  ++counters_.failures;
  if (!std::exchange(has_trouble_, true)) last_complaint_.reset();
  complain(
      fmt::format("RECORDING HAS STOPPED: {}. World {} keeps running, but a crash would lose "
                  "all that happens until this is mended",
                  error.what(), quote(tape.world)));
}

void Writer::note_health() {
  const auto count = std::count_if(tapes_.begin(), tapes_.end(), [](const auto& tape) {
    return tape->is_writing() && (tape->is_failing() || tape->queue.empty());
  });
  counters_.unrecorded_worlds = static_cast<std::uint64_t>(count);
  if (std::exchange(has_trouble_, count > 0) && count == 0 && !tapes_.empty()) {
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
    const std::shared_ptr<Tape> tape = std::move(chores_.front());
    chores_.pop_front();
    if (tape->is_writing()) {
      store_checkpoint(*tape, lock);
    } else if (tape->stage == Stage::forgetting && !tape->append) {
      remove_recording(*tape, lock);
    }
    tape->has_chore = false;
    wake();
  }
}

void Writer::store_checkpoint(Tape& tape, Lock& lock) {
  PendingCheckpoint& pending = *tape.checkpoint;
  std::optional<ArchiveError> failure = attempt(lock, [&] {
    encode_once(pending);
    archive_.put_checkpoint(tape.world, pending.segment, pending.bytes);
  });
  tape.is_chore_failing = failure.has_value();
  if (failure) note_failure(tape, *failure);
  if (tape.listener.opened && tape.is_writing()) {
    calls_.push_back(std::exchange(tape.listener.opened, nullptr));
  }
  if (failure) {
    tape.next_chore = Clock::now() + kRetryInterval;
    return;
  }
  ++counters_.checkpoints;
  counters_.checkpoint_bytes += pending.bytes.size();
  calls_.emplace_back(std::bind_front(tape.listener.durable, std::move(pending.marks)));
  tape.checkpoint.reset();
  tape.is_urgent = true;
  wake();
  // What is not pruned now will be after the next checkpoint.
  failure = attempt(lock, [&] { prune(tape.world); });
  if (failure && failure->fault() == Fault::fenced) {
    note_failure(tape, *failure);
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

void Writer::remove_recording(Tape& tape, Lock& lock) {
  const std::optional<ArchiveError> failure = attempt(lock, [&] { archive_.forget(tape.world); });
  if (!failure || failure->fault() == Fault::fenced) {
    tape.stage = Stage::ended;
    tape.has_succeeded = !failure;
    return;
  }
  ++counters_.failures;
  complain(fmt::format("destroyed world {} would come back after a restart: {}", quote(tape.world),
                       failure->what()));
  if (tape.delayed) calls_.push_back(std::exchange(tape.delayed, nullptr));
  tape.next_chore = Clock::now() + kRetryInterval;
}

}  // namespace mobmind::store
