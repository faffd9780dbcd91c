#include "runtime/tick/paced_world.h"

#include <fmt/core.h>

#include "core/text.h"

namespace mobmind::runtime {

namespace {

// A host that steps faster than its frames go out waits for them.
constexpr std::size_t kSteppedFramesAhead = 4;
constexpr std::chrono::milliseconds kQuerySlice{1};
// Even a world that stands still looks this often at its gauges and at whether it may tick.
constexpr std::chrono::seconds kLongestRest{1};

constexpr std::array<std::string_view, command::kMaxOverload + 1> kOverloadMeanings{
    "every mob is at its full rate", "mobs that no player can see are slowed",
    "mobs that players can see are slowed too", "fights are slowed too"};

}  // namespace

PacedWorld::PacedWorld(const Context& context, std::shared_ptr<RunningWorld> world)
    : context_(context), world_(std::move(world)), due_(first_due(Clock::now(), period())) {}

PacedWorld::~PacedWorld() { publish({}); }

Clock::duration PacedWorld::period() const {
  return Clock::duration(std::chrono::seconds(1)) / world_->world().tick_rate();
}

void PacedWorld::step(const Caller& caller, const request::Step& step) {
  if (world_->keeps_time())
    return reply(caller, {WireRefusal::wrong_kind, "step: pause the world first"});
  if (world_->has_ended())
    return reply(caller, {WireRefusal::wrong_kind, "step: the replay has ended"});
  const std::size_t most = context_.settings.max_step_ticks;
  if (step.to_tick != 0 ? step.to_tick > world_->last_tick() + most : step.ticks > most) {
    return reply(caller,
                 {WireRefusal::limit,
                  fmt::format("step: more than {} ticks at once (--max-step-ticks)", most)});
  }
  world_->request_step(caller, step);
  finish_steps();
}

void PacedWorld::set_paused(const Caller& caller, bool paused) {
  if (world_->info().stepped)
    return reply(caller, {WireRefusal::wrong_kind, "set_paused: the world is stepped"});
  if (world_->has_ended() && !paused)
    return reply(caller, {WireRefusal::wrong_kind, "set_paused: the replay has ended"});
  change_pause(paused);
  reply(caller);
}

void PacedWorld::change_pause(bool paused) {
  if (world_->info().paused == paused) return;
  world_->set_paused(paused);
  due_ = first_due(Clock::now(), period());
  tell(PauseChanged{world_->info().epoch, paused});
}

bool PacedWorld::can_step_on_request() const {
  return world_->has_step_to_run() && world_->pipe().frames() < kSteppedFramesAhead;
}

std::uint64_t PacedWorld::tick(bool may_tick) {
  const Clock::time_point start = Clock::now();
  if (!may_tick || !world_->keeps_time()) {
    due_ = first_due(start, period());
    if (may_tick && can_step_on_request()) run_tick();
    control_overload({});
    return 0;
  }
  if (due_ > start) return 0;

  // At half of this the network thread stopped sending, so it cannot be getting any CPU. Losing
  // time is all that is left to bound the memory.
  const bool is_backed_up = world_->pipe().exceeds(context_.settings, 2);
  if (!is_backed_up) {
    world_->set_overload(overload_.level());
    run_tick();
  }
  query_time_ = {};
  // Waiting for a thread counts as work, so that many light worlds can overload a server together.
  const Clock::time_point end = Clock::now();
  control_overload(end - std::max(due_, last_tick_ended_));
  last_tick_ended_ = end;
  return advance_due(due_, end, period()) + (is_backed_up ? 1 : 0);
}

void PacedWorld::run_tick() {
  const Clock::time_point start = Clock::now();
  tell(world_->step());
  context_.stats.tick_seconds.observe(seconds_of(Clock::now() - start));
  finish_steps();
  if (world_->has_ended()) change_pause(true);
}

void PacedWorld::finish_steps() {
  while (const std::optional<Caller> caller = world_->take_finished_step()) reply(*caller);
}

void PacedWorld::control_overload(Clock::duration busy) {
  const bool backlog =
      world_->keeps_time() && world_->pipe().frames() > 2 + context_.settings.max_backlog_ticks / 8;
  const std::uint32_t before = overload_.level();
  if (!overload_.observe(Clock::now(), busy, backlog)) return;
  const std::uint32_t level = overload_.level();
  const std::string text =
      fmt::format("overload level {} in world {}: {} (ticks take {:.0f}% of the time{})", level,
                  quote(world_->info().name), kOverloadMeanings[level], overload_.load() * 100,
                  backlog ? ", and sending lags behind" : "");
  (level > before ? context_.log.warning : context_.log.info)(text);
}

void PacedWorld::ask(Query query) {
  queries_[query.caller.session].push_back(std::move(query));
  ++query_count_;
}

void PacedWorld::drop_queries(SessionId session) {
  if (const auto dropped = queries_.extract(session)) query_count_ -= dropped.mapped().size();
}

bool PacedWorld::may_answer_queries() const {
  return !queries_.empty() &&
         (!world_->keeps_time() || query_time_ < duration_of(context_.settings.query_budget));
}

void PacedWorld::answer_queries() {
  const Clock::time_point start = Clock::now();
  for (Clock::time_point now = start; may_answer_queries() && now - start < kQuerySlice;) {
    auto turn = queries_.upper_bound(last_asker_);
    if (turn == queries_.end()) turn = queries_.begin();
    last_asker_ = turn->first;
    tell(answer_query(world_->world(), turn->second.front()));
    turn->second.pop_front();
    if (turn->second.empty()) queries_.erase(turn);
    --query_count_;
    const Clock::time_point before = std::exchange(now, Clock::now());
    query_time_ += now - before;
  }
  publish({world_->counts(), world_->queued(), world_->pipe().frames(), query_count_});
}

Clock::time_point PacedWorld::next_turn(bool may_tick) const {
  const Clock::time_point now = Clock::now();
  if (may_answer_queries()) return now;
  if (world_->keeps_time()) return due_;
  return may_tick && can_step_on_request() ? now : now + kLongestRest;
}

void PacedWorld::publish(const Gauges& gauges) {
  const Gauges old = std::exchange(published_, gauges);
  const auto change = [](Count& gauge, std::uint64_t from, std::uint64_t to) {
    if (from != to) gauge += to - from;
  };
  Stats& stats = context_.stats;
  change(stats.players, old.counts.players, gauges.counts.players);
  change(stats.path_backlog, old.counts.path_backlog, gauges.counts.path_backlog);
  for (std::size_t rate = 0; rate < stats.mobs.values.size(); ++rate) {
    change(stats.mobs.values[rate], old.counts.mobs_by_rate[rate],
           gauges.counts.mobs_by_rate[rate]);
  }
  change(stats.queued_commands, old.commands, gauges.commands);
  change(stats.queued_frames, old.frames, gauges.frames);
  change(stats.queued_queries, old.queries, gauges.queries);
}

void PacedWorld::reply(const Caller& caller, Refused refused) {
  tell(AddressedReply{
      caller.session,
      {caller.request, refused.refusal, std::move(refused.message), world_->last_tick()}});
}

}  // namespace mobmind::runtime
