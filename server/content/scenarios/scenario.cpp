#include "content/scenarios/scenario.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "content/scenarios/matching.h"
#include "content/scenarios/playback.h"
#include "content/schema/script.h"

namespace mobmind {

namespace {

using namespace content;

constexpr std::size_t kMostShown = 5;
constexpr std::string_view kIndent = "    ";

// A Candidate is an event of the kind that an expectation counts.
struct Candidate {
  // The miss counts the keys that differ, and then the ticks by which the event is early or late.
  // Both are 0 for a match.
  std::pair<int, Tick> miss;
  std::string line;
};

struct Progress {
  const Expectation* expectation = nullptr;
  std::uint64_t matches = 0;
  // Only the nearest few are kept, in order.
  std::vector<Candidate> candidates;
  // This shows the expectation's mob at its last tick, or as it failed.
  std::string portrait;
  std::string fault;
};

Tick ticks_outside(const Expectation& expectation, Tick tick) {
  return tick < expectation.first ? expectation.first - tick
                                  : tick - std::min(tick, expectation.last);
}

// This returns where to write the event's line, or null if it is not among the nearest.
std::string* consider(Progress& progress, int differences, Tick tick) {
  const std::pair<int, Tick> miss{differences, ticks_outside(*progress.expectation, tick)};
  if (miss == std::pair<int, Tick>()) ++progress.matches;
  std::vector<Candidate>& kept = progress.candidates;
  if (kept.size() == kMostShown) {
    if (miss >= kept.back().miss) return nullptr;
    kept.pop_back();
  }
  const auto place = std::find_if(kept.begin(), kept.end(),
                                  [&](const Candidate& other) { return miss < other.miss; });
  return &kept.insert(place, {miss, std::string(kIndent)})->line;
}

std::string portrait_of(EntityId id, const Playback& playback) {
  const std::optional<EntityState> view = playback.world().view(id);
  const std::optional<Explanation> why = playback.world().explain(id);
  if (!view || !why) return {};
  std::string lines = "  the mob then:\n";
  write_state_line(lines += kIndent, playback.moment(), *view);
  write_why_line(lines += kIndent, playback.moment(), id, *why);
  return lines;
}

class Referee {
 public:
  explicit Referee(const LoadedWorld& world) {
    for (const auto& expectation : world.expectations) {
      progress_.push_back({expectation.get()});
      for (const EntityId id : {expectation->mob, expectation->player}) {
        if (id != kNoEntity) cast_[id] = {};
      }
    }
    for (Progress& progress : progress_) {
      const auto* check = std::get_if<CountCheck>(&progress.expectation->check);
      const auto* pattern = check != nullptr ? std::get_if<EventPattern>(&check->pattern) : nullptr;
      if (pattern != nullptr) by_event_[pattern->body.index()].emplace_back(&progress, pattern);
    }
  }

  void watch(const Playback& playback) {
    for (const Event& event : playback.frame().events) watch_event(event, playback.moment());
    for (const Playback::Refused& refused : playback.refused())
      watch_refusal(refused, playback.moment());
    for (Progress& progress : progress_) {
      const Expectation& expectation = *progress.expectation;
      if (ticks_outside(expectation, playback.frame().tick) > 0) continue;
      if (const auto* check = std::get_if<StateCheck>(&expectation.check)) {
        if (progress.fault.empty()) watch_state(progress, *check, playback);
      } else if (playback.frame().tick == expectation.last) {
        progress.portrait = portrait_of(expectation.mob, playback);
      }
    }
  }

  ScenarioResult finish() && {
    for (Progress& progress : progress_) {
      const Expectation& expectation = *progress.expectation;
      if (const auto* check = std::get_if<CountCheck>(&expectation.check))
        judge_count(progress, *check);
      if (progress.fault.empty()) continue;
      result_.failures.push_back(expectation.origin.describe("expected " + expectation.text) +
                                 "\n  but " + progress.fault + progress.portrait);
    }
    return std::move(result_);
  }

 private:
  // An Actor is a mob or player that an expectation names.
  struct Actor {
    // The subject is `world` until the actor appears.
    Subject subject = Subject::world;
    std::optional<Vec3> died_at;
  };

  void watch_event(const Event& event, Moment when) {
    if (const auto actor = cast_.find(event.entity); actor != cast_.end()) {
      actor->second.subject = event.subject;
      if (const auto* died = std::get_if<event::Died>(&event.body))
        actor->second.died_at = died->at;
      if (std::holds_alternative<event::Revived>(event.body) ||
          std::holds_alternative<event::Spawned>(event.body)) {
        actor->second.died_at.reset();
      }
    }
    for (const auto& [progress, pattern] : by_event_[event.body.index()]) {
      const int differences = count_differences(*progress->expectation, *pattern, event);
      if (std::string* line = consider(*progress, differences, when.tick))
        write_event_line(*line, when, event);
    }
  }

  void watch_refusal(const Playback::Refused& refused, Moment when) {
    bool is_expected = false;
    for (Progress& progress : progress_) {
      const auto* check = std::get_if<CountCheck>(&progress.expectation->check);
      const auto* pattern =
          check != nullptr ? std::get_if<RefusalPattern>(&check->pattern) : nullptr;
      if (pattern == nullptr) continue;
      const Refusal reason = refused.result->refusal;
      const int differences = int{!pattern->command.empty() &&
                                  pattern->command != name_of_command(refused.entry->command)} +
                              int{pattern->reason.value_or(reason) != reason};
      const std::uint64_t before = progress.matches;
      if (std::string* line = consider(progress, differences, when.tick)) {
        *line +=
            fmt::format("{} ({}, at {} s)\n", refused.describe(), name_of(reason), when.seconds());
      }
      is_expected = is_expected || progress.matches > before;
    }
    if (!is_expected) result_.refusals.push_back(refused.describe());
  }

  // The result is empty if the mob or player that it names has been in the world.
  std::string absence_in(const Expectation& expectation) const {
    const bool is_mob = expectation.mob != kNoEntity;
    const EntityId id = is_mob ? expectation.mob : expectation.player;
    const Subject subject = is_mob ? Subject::mob : Subject::player;
    if (id == kNoEntity || cast_.at(id).subject == subject) return {};
    return fmt::format("there has been no {} {}", name_of(subject), id);
  }

  void watch_state(Progress& progress, const StateCheck& check, const Playback& playback) {
    const Expectation& expectation = *progress.expectation;
    const EntityId id = expectation.mob != kNoEntity ? expectation.mob : expectation.player;
    std::optional<EntityState> view = playback.world().view(id);
    if (const std::optional<Vec3>& died_at = cast_.at(id).died_at; !view && died_at) {
      view = EntityState{.id = id, .at = *died_at, .state = MobState::dead};
    }
    std::string fault = absence_in(expectation);
    if (fault.empty()) {
      fault = view ? describe_differences(expectation, check, *view, playback.world())
                   : "it has been removed";
    }
    if (fault.empty()) return;
    progress.fault = fmt::format("at {} s {}\n", playback.moment().seconds(), fault);
    progress.portrait = portrait_of(id, playback);
  }

  void judge_count(Progress& progress, const CountCheck& check) const {
    if (const std::string absence = absence_in(*progress.expectation); !absence.empty()) {
      progress.fault = absence + "\n";
      return;
    }
    const std::uint64_t least =
        check.count.value_or(check.at_least.value_or(check.at_most ? 0 : 1));
    const std::uint64_t most = check.count.value_or(check.at_most.value_or(UINT32_MAX));
    if (progress.matches >= least && progress.matches <= most) return;
    if (progress.matches > most)
      progress.candidates.resize(std::min<std::size_t>(progress.matches, kMostShown));
    progress.fault = progress.candidates.empty()
                         ? "the run had no such event at all\n"
                         : fmt::format("{} matched; the {}:\n", progress.matches,
                                       progress.matches > most ? "first" : "nearest of this kind");
    for (const Candidate& candidate : progress.candidates) progress.fault += candidate.line;
  }

  std::vector<Progress> progress_;
  std::array<std::vector<std::pair<Progress*, const EventPattern*>>, std::variant_size_v<EventBody>>
      by_event_;
  std::map<EntityId, Actor> cast_;
  ScenarioResult result_;
};

}  // namespace

ScenarioResult run_scenario(const LoadedWorld& world, WorldOptions options) {
  Referee referee(world);
  Playback playback(world, world.duration, std::move(options));
  while (playback.step()) referee.watch(playback);
  return std::move(referee).finish();
}

}  // namespace mobmind
