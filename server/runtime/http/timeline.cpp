#include "runtime/http/timeline.h"

#include <fmt/core.h>

#include "content/loading/world_loader.h"
#include "replication/replicator.h"
#include "runtime/tick/journal_player.h"
#include "runtime/tick/queries.h"
#include "store/folder.h"

namespace mobmind::runtime {

namespace {

// A viewer plays, asks why and looks for events at three places, each of which moves forward.
constexpr std::size_t kMostCopies = 3;
// One works and the others wait. The rest of the HTTP threads stay free for the probes.
constexpr int kMostCallers = 4;
constexpr std::size_t kMostSpans = 256;
constexpr std::chrono::seconds kIdleTime{30};
constexpr std::size_t kLargeClipBytes = std::size_t{16} << 20;

// A journal that a server is still writing may look torn, which is nothing to report.
void ignore_damage(const std::string&) {}

struct ClipWriter final : replication::Subscriber {
  void send(Bytes frame) override { bytes.append(frame.begin(), frame.end()); }
  replication::Backlog backlog() override { return {}; }
  void on_resync(replication::ResyncCause) override {}
  void on_replaced() override {}

  std::string bytes;
};

}  // namespace

// A copy is a world that has been restored from a checkpoint, and can only run forward.
class Timeline::Copy {
 public:
  Copy(const Settings& settings, const Directory::Entry& world, Tick tick)
      : epoch(world.info.epoch),
        archive_(store::read_folder(settings.recordings_folder)),
        reader_(*archive_, world.info.name, ignore_damage) {
    std::optional<store::Checkpoint> checkpoint = reader_.open_before(tick + 1);
    if (!checkpoint) throw NotRecorded(fmt::format("tick {} is no longer kept", tick));
    const auto source =
        say_the_same(checkpoint->texts, world.source->texts)
            ? world.source
            : std::make_shared<const LoadedWorld>(load_kept_on(checkpoint->texts, world.level));
    const store::Fingerprint present = store::fingerprint_with(world.source->level_hash);
    has_image_ = describe_change(checkpoint->fingerprint, present).empty();
    if (!has_image_) checkpoint->image.clear();
    const store::Header header = checkpoint->header;
    const Reload reload = read_reload(checkpoint->reloaded_texts, *world.level);
    std::vector<std::string> losses;
    player_.emplace(reader_,
                    std::make_shared<Simulation>(settings, workers_, source, reload,
                                                 std::move(*checkpoint), losses),
                    header, JournalPlayer::Options());
  }

  const World& world() const { return player_->simulation()->world(); }
  Tick tick() const { return world().next_tick() - 1; }
  bool is_exact() const { return has_image_ && !player_->has_diverged(); }

  // It returns null at the end of what had been recorded when it was opened, or at a break.
  const Frame* step() {
    if (!player_->has_tick()) return nullptr;
    player_->step(frame_);
    return &frame_;
  }

  bool run_to(Tick goal) {
    while (tick() < goal && step() != nullptr) {
    }
    return tick() == goal;
  }

  bool has_ended() { return !player_->has_tick(); }

  const Epoch epoch;
  Clock::time_point last_used = Clock::now();

 private:
  // One thread leaves the other cores to the live worlds.
  const Workers workers_{1};
  std::unique_ptr<store::Archive> archive_;
  store::RecordingReader reader_;
  std::optional<JournalPlayer> player_;
  bool has_image_ = true;
  Frame frame_;
};

Timeline::Timeline(const Settings& settings)
    : settings_(settings), sweeper_(std::bind_front(&Timeline::drop_idle_copies, this)) {}

Timeline::~Timeline() = default;

void Timeline::drop_idle_copies(const std::stop_token& stop) {
  std::unique_lock lock(copies_mutex_);
  while (!stopped_.wait_for(lock, stop, kIdleTime, [&] { return stop.stop_requested(); })) {
    copies_.remove_if([](const Copy& copy) { return Clock::now() - copy.last_used > kIdleTime; });
  }
}

std::optional<Timeline::Span> Timeline::span_of(const Directory::Entry& world) {
  if (settings_.recordings_folder.empty()) return std::nullopt;
  const std::unique_ptr<store::Archive> archive = store::read_folder(settings_.recordings_folder);
  const std::vector<store::Segment> segments = archive->segments(world.info.name);
  if (segments.empty()) return std::nullopt;

  const std::lock_guard lock(spans_mutex_);
  const std::pair key(world.info.epoch, segments.front().id);
  if (!spans_.contains(key)) {
    store::RecordingReader reader(*archive, world.info.name, ignore_damage);
    const std::optional<store::Checkpoint> oldest = reader.open_next();
    if (!oldest) return std::nullopt;
    if (world.playback && reader.open_before(kNever)) {
      while (reader.next_block() || reader.follow()) {
      }
    }
    if (spans_.size() == kMostSpans) spans_.clear();
    spans_[key] = {oldest->header.end_tick - 1, reader.furthest_tick() - 1};
  }
  return Span{spans_[key].first, std::max(spans_[key].last, world.info.tick)};
}

Timeline::Frames Timeline::with_copy_at(const Directory::Entry& world, Tick tick,
                                        const std::function<std::string(Copy&)>& read) {
  if (settings_.recordings_folder.empty()) {
    throw NotRecorded("the world is not recorded in a folder (--data)");
  }
  const std::unique_ptr<std::atomic<int>, decltype([](auto* count) { --*count; })> turn(&callers_);
  if (++callers_ > kMostCallers) throw Busy("too many are looking back at once: try again");
  const std::lock_guard lock(copies_mutex_);

  // The copy is held outside the list, so that one which throws is never used again.
  std::list<Copy> held;
  auto nearest = copies_.end();
  for (auto copy = copies_.begin(); copy != copies_.end(); ++copy) {
    const bool leads_there = copy->epoch == world.info.epoch && copy->tick() <= tick &&
                             tick - copy->tick() <= kMostTicksInClip;
    if (leads_there && (nearest == copies_.end() || copy->tick() > nearest->tick())) nearest = copy;
  }
  if (nearest != copies_.end()) held.splice(held.end(), copies_, nearest);
  // More may have been recorded since a copy came to its end.
  if (held.empty() || !held.front().run_to(tick) || held.front().has_ended()) {
    held.clear();
    if (copies_.size() == kMostCopies) copies_.pop_back();
    if (!held.emplace_back(settings_, world, tick).run_to(tick)) {
      throw NotRecorded(fmt::format("tick {} is not in the recording", tick));
    }
  }
  Copy& copy = held.front();
  Frames frames{read(copy), copy.is_exact()};
  copy.last_used = Clock::now();
  copies_.splice(copies_.begin(), held);
  return frames;
}

Timeline::Frames Timeline::clip(const Directory::Entry& world, Tick from, Tick ticks,
                                const replication::KindMask& kinds) {
  return with_copy_at(world, from, [&](Copy& copy) {
    ClipWriter writer;
    replication::Replicator replicator(copy.world().tick_rate(), {.history_seconds = 1});
    FullState state = copy.world().full_state();
    replicator.restore(std::move(state.entities));
    replicator.apply(state.frame);
    replicator.attach(writer, {.interest = replication::InterestKind::world, .kinds = kinds});
    while (replicator.send_piece()) {
    }
    const std::size_t most_bytes = writer.bytes.size() + kLargeClipBytes;
    for (Tick count = 0; count < ticks && writer.bytes.size() < most_bytes; ++count) {
      const Frame* frame = copy.step();
      if (frame == nullptr) break;
      replicator.apply(*frame);
    }
    return std::move(writer.bytes);
  });
}

Timeline::Frames Timeline::explain(const Directory::Entry& world, Tick tick,
                                   const request::Why& question) {
  return with_copy_at(world, tick, [&](Copy& copy) {
    const Bytes frame = encode(answer_query(copy.world(), {.question = question}).reply);
    return std::string(frame.begin(), frame.end());
  });
}

}  // namespace mobmind::runtime
