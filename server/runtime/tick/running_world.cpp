#include "runtime/tick/running_world.h"

#include <fmt/core.h>

#include <limits>

#include "content/loading/hashes.h"
#include "core/text.h"
#include "runtime/tick/journal_player.h"

namespace mobmind::runtime {

namespace {

constexpr std::size_t kSpareFrames = 2;
constexpr std::size_t kSmallFrameEvents = 32;

}  // namespace

std::unique_ptr<Frame> FramePipe::take_empty() {
  const std::lock_guard lock(mutex_);
  if (spares_.empty()) return std::make_unique<Frame>();
  std::unique_ptr<Frame> frame = std::move(spares_.back());
  spares_.pop_back();
  return frame;
}

void FramePipe::count_in(const Frame& frame) {
  ++frames_;
  events_ += frame.events.size();
}

void FramePipe::count_out(const Frame& frame) {
  --frames_;
  events_ -= frame.events.size();
}

void FramePipe::give_back(std::unique_ptr<Frame> frame) {
  // The room that a burst needed, such as the spawns of tick 0, goes back to the system.
  const std::size_t usual = std::max(frame->events.size(), kSmallFrameEvents);
  if (frame->tick == 0 || frame->events.capacity() > 8 * usual) return;
  const std::lock_guard lock(mutex_);
  if (spares_.size() < kSpareFrames) spares_.push_back(std::move(frame));
}

bool FramePipe::exceeds(const Settings& settings, std::size_t times) const {
  return frames_ > times * settings.max_backlog_ticks ||
         (frames_ > times && events_ > times * settings.max_backlog_events);
}

RunningWorld::RunningWorld(const Context& context, std::shared_ptr<Simulation> simulation,
                           const WorldInfo& info, std::shared_ptr<JournalPlayer> playback)
    : context_(context),
      info_(info),
      simulation_(std::move(simulation)),
      playback_(std::move(playback)) {
  info_.tick_rate = static_cast<std::uint32_t>(world().tick_rate());
  info_.ending = !playback_ && simulation_->outcomes().is_ending();
  info_.content = content::version_of(simulation_->source().texts);
  has_ended_ = playback_ && !playback_->has_tick();
  info_.paused = info_.paused || has_ended_;
  simulation_->on_phase_end = [this](Phase phase) {
    const Clock::time_point now = Clock::now();
    context_.stats.phase_seconds[phase] += seconds_of(now - std::exchange(phase_start_, now));
  };
}

void RunningWorld::push(Input input) {
  if (!playback_) simulation_->gate().push(std::move(input));
}

void RunningWorld::record(store::Writer& writer, std::shared_ptr<store::Recording> recording) {
  recorder_ = std::make_unique<Recorder>(writer, std::move(recording), context_.settings.recording,
                                         *simulation_, info_);
}

void RunningWorld::set_paused(bool paused) {
  info_.paused = paused;
  if (recorder_) recorder_->note_pause();
}

void RunningWorld::set_overload(std::uint32_t level) {
  if (level == overload_) return;
  overload_ = static_cast<std::uint8_t>(level);
  push({.what = command::SetOverload{level}});
}

void RunningWorld::request_step(const Caller& caller, const request::Step& step) {
  const Tick planned = steps_.empty() ? last_tick() : steps_.back().last_tick;
  const Tick last = step.to_tick != 0 ? std::max(step.to_tick, planned) : planned + step.ticks;
  steps_.push_back({caller, last, simulation_->gate().mark()});
}

std::optional<Caller> RunningWorld::take_finished_step() {
  if (steps_.empty() || (steps_.front().last_tick > last_tick() && !has_ended_))
    return std::nullopt;
  const Caller caller = steps_.front().caller;
  steps_.pop_front();
  return caller;
}

Settled RunningWorld::run_tick(Frame& frame) {
  if (playback_) {
    playback_->step(frame);
    has_ended_ = !playback_->has_tick();
    return {};
  }
  if (!steps_.empty()) return simulation_->step(frame, steps_.front().mark);
  // In real time, a burst of commands is spread over ticks.
  const auto share =
      static_cast<std::size_t>(2 * context_.settings.command_rate / world().tick_rate()) + 1;
  return simulation_->step(frame, simulation_->gate().mark(), share);
}

void RunningWorld::report(const Settled& settled) const {
  for (const std::string& refusal : settled.refused_script) context_.log.warning(refusal);
  for (const std::string& refusal : settled.refused_reloads) {
    ++context_.stats.failed_reloads;
    context_.stats.reload_errors.set(info_.template_name, refusal);
    context_.log.warning(
        fmt::format("world {} keeps its old archetypes: {}", quote(info_.name), refusal));
  }
}

const std::string& RunningWorld::content() {
  const std::shared_ptr<const WorldTexts>& texts = simulation_->gate().reload().texts;
  if (texts != reloaded_texts_) info_.content = content::version_of(*(reloaded_texts_ = texts));
  return info_.content;
}

std::optional<store::OutcomeChanges> RunningWorld::note_outcomes(const Frame& frame) {
  if (!context_.settings.outcomes || playback_) return std::nullopt;
  OutcomeLog& log = simulation_->outcomes();
  const std::size_t dropped = log.add_tick(world(), frame, info_.name);
  context_.stats.dropped_outcomes += dropped;
  if (dropped > 0 && dropped == log.dropped()) {
    context_.log.error(fmt::format(
        "OUTCOMES ARE BEING LOST: world {} holds {} that nobody has acknowledged (--max-outcomes)",
        quote(info_.name), context_.settings.max_outcomes));
  }
  return log.take_changes();
}

OutcomesChanged RunningWorld::acknowledge(const std::vector<std::uint64_t>& numbers) {
  simulation_->outcomes().acknowledge(numbers, last_tick(), info_.name);
  return record_outcomes();
}

OutcomesChanged RunningWorld::end() {
  info_.ending = true;
  simulation_->outcomes().end();
  return record_outcomes();
}

OutcomesChanged RunningWorld::record_outcomes() {
  OutcomeLog& log = simulation_->outcomes();
  OutcomesChanged changed{info_.epoch, {}, log.last_number(), log.is_empty(), log.is_ending()};
  if (std::optional<store::OutcomeChanges> changes = log.take_changes()) {
    changed.added = changes->added;
    if (recorder_) recorder_->add_outcomes(std::move(*changes));
  }
  return changed;
}

TickOutput RunningWorld::full_state() {
  FullState full = world().full_state();
  TickOutput output{info_.epoch, pipe_, std::make_unique<Frame>(std::move(full.frame))};
  output.restored = std::move(full.entities);
  if (!playback_) output.outcomes = simulation_->outcomes().save().added;
  output.content = content();
  pipe_->count_in(*output.frame);
  counts_ = output.frame->counts;
  return output;
}

TickOutput RunningWorld::step() {
  const Clock::time_point start = phase_start_ = Clock::now();
  TickOutput output{info_.epoch, pipe_, pipe_->take_empty()};
  output.on_request = !steps_.empty();

  Settled settled = run_tick(*output.frame);
  report(settled);
  output.results = std::move(settled.results);
  output.transfers = std::move(settled.transfers);
  output.content = content();
  std::optional<store::OutcomeChanges> outcomes = note_outcomes(*output.frame);
  if (outcomes) output.outcomes = outcomes->added;
  if (recorder_)
    recorder_->add_tick(std::move(settled.inputs), std::move(outcomes), Clock::now() - start);

  output.micros = static_cast<std::uint32_t>(seconds_of(Clock::now() - start) * 1e6);
  output.overload = overload_;
  pipe_->count_in(*output.frame);
  counts_ = output.frame->counts;
  Stats& stats = context_.stats;
  ++stats.ticks;
  stats.thinks += counts_.thinks;
  stats.rays += counts_.rays;
  stats.paths += counts_.paths;
  stats.events += output.frame->events.size();
  return output;
}

}  // namespace mobmind::runtime
