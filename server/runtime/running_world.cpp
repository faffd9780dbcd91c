#include "runtime/running_world.h"

#include <limits>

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

RunningWorld::RunningWorld(const Context& context, const Workers& workers,
                           std::shared_ptr<const LoadedWorld> source, const WorldInfo& info,
                           std::uint64_t seed)
    : context_(context),
      source_(std::move(source)),
      info_(info),
      gate_(context, info.name, source_->script) {
  const auto time_phase = [this](Phase phase) {
    const Clock::time_point now = Clock::now();
    context_.stats.phase_seconds[phase] += seconds_of(now - std::exchange(phase_start_, now));
  };
  WorldSetup setup = source_->setup;
  if (seed != 0) setup.seed = seed;
  world_ =
      std::make_unique<World>(setup, WorldOptions{.workers = &workers, .on_phase_end = time_phase});
}

void RunningWorld::set_overload(std::uint32_t level) {
  if (level == overload_) return;
  overload_ = static_cast<std::uint8_t>(level);
  gate_.push({.what = command::SetOverload{level}});
}

void RunningWorld::request_step(const Caller& caller, const request::Step& step) {
  const Tick planned = steps_.empty() ? last_tick() : steps_.back().last_tick;
  const Tick last = step.to_tick != 0 ? std::max(step.to_tick, planned) : planned + step.ticks;
  steps_.push_back({caller, last, gate_.mark()});
}

std::optional<Caller> RunningWorld::take_finished_step() {
  if (steps_.empty() || steps_.front().last_tick > last_tick()) return std::nullopt;
  const Caller caller = steps_.front().caller;
  steps_.pop_front();
  return caller;
}

TickOutput RunningWorld::step() {
  const Clock::time_point start = phase_start_ = Clock::now();
  TickOutput output{info_.epoch, pipe_, pipe_->take_empty()};
  output.on_request = !steps_.empty();

  // In real time, a burst of commands is spread over ticks.
  const auto share =
      static_cast<std::size_t>(2 * context_.settings.command_rate / world_->tick_rate()) + 1;
  const std::span<const Command> commands =
      output.on_request
          ? gate_.seal(*world_, steps_.front().mark, std::numeric_limits<std::size_t>::max())
          : gate_.seal(*world_, gate_.mark(), share);
  world_->step(commands, *output.frame);
  output.outcomes = gate_.settle(*world_, *output.frame);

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
