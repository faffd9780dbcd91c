#include "runtime/tick/outcome_log.h"

#include <fmt/core.h>

#include <random>
#include <set>
#include <utility>

namespace mobmind::runtime {

namespace {

std::optional<store::Outcome> outcome_of(const World& world, const Event& event) {
  if (const auto* died = std::get_if<event::Died>(&event.body)) {
    return store::Outcome{.kind = store::OutcomeKind::died,
                          .archetype = std::string(died->archetype.text()),
                          .label = died->label,
                          .at = died->at,
                          .killer = died->killer,
                          .contributors = died->contributors};
  }
  if (const auto* died = std::get_if<event::PlayerDied>(&event.body)) {
    return store::Outcome{.kind = store::OutcomeKind::player_died,
                          .at = world.view(event.entity).value_or(EntityState()).at,
                          .killer = died->killer};
  }
  if (const auto* sent = std::get_if<event::Signal>(&event.body)) {
    const EntityState sender = world.view(event.entity).value_or(EntityState());
    return store::Outcome{.kind = store::OutcomeKind::signal,
                          .archetype = std::string(sender.archetype.text()),
                          .label = sender.label,
                          .at = sender.at,
                          .signal = sent->signal};
  }
  return std::nullopt;
}

}  // namespace

OutcomeLog::OutcomeLog(std::size_t most) : most_(most) {
  std::random_device random;
  id_prefix_ = fmt::format("{:08x}{:08x}{:08x}-", random(), random(), random());
}

std::size_t OutcomeLog::add_tick(const World& world, const Frame& frame, const std::string& name) {
  const std::uint64_t dropped_before = dropped_;
  // A player who logs in dead has not died again.
  std::set<EntityId> joined_dead;
  for (const Event& event : frame.events) {
    const auto* joined = std::get_if<event::PlayerJoined>(&event.body);
    if (joined != nullptr && joined->health == 0 && joined->max_health > 0) {
      joined_dead.insert(event.entity);
    }
    std::optional<store::Outcome> outcome = outcome_of(world, event);
    if (!outcome || joined_dead.erase(event.entity) > 0) continue;
    if (outcomes_.size() >= most_) {
      changes().dropped = ++dropped_;
      continue;
    }
    outcome->world = name;
    outcome->tick = frame.tick;
    outcome->entity = event.entity;
    add(std::move(*outcome));
  }
  return dropped_ - dropped_before;
}

void OutcomeLog::add(store::Outcome outcome) {
  outcome.number = ++last_number_;
  outcome.id = id_prefix_ + std::to_string(outcome.number);
  changes().added.push_back(outcome);
  outcomes_.emplace(last_number_, std::move(outcome));
}

void OutcomeLog::acknowledge(const std::vector<std::uint64_t>& numbers, Tick tick,
                             const std::string& name) {
  for (const std::uint64_t number : numbers) {
    if (outcomes_.erase(number) > 0) changes().acknowledged.push_back(number);
  }
  if (dropped_ == 0 || outcomes_.size() >= most_) return;
  add({.kind = store::OutcomeKind::lost,
       .world = name,
       .tick = tick,
       .count = std::exchange(dropped_, 0)});
}

void OutcomeLog::end() {
  if (!std::exchange(is_ending_, true)) changes().last_number = ++last_number_;
}

std::optional<store::OutcomeChanges> OutcomeLog::take_changes() {
  if (changes_) {
    changes_->last_number = last_number_;
    changes_->dropped = dropped_;
    changes_->is_ending = is_ending_;
  }
  return std::exchange(changes_, std::nullopt);
}

void OutcomeLog::apply(store::OutcomeChanges changes) {
  for (store::Outcome& outcome : changes.added) {
    const std::uint64_t number = outcome.number;
    outcomes_.emplace(number, std::move(outcome));
  }
  for (const std::uint64_t number : changes.acknowledged) outcomes_.erase(number);
  last_number_ = changes.last_number;
  dropped_ = changes.dropped;
  is_ending_ = changes.is_ending;
}

store::OutcomeChanges OutcomeLog::save() const {
  store::OutcomeChanges all{
      .last_number = last_number_, .dropped = dropped_, .is_ending = is_ending_};
  for (const auto& [number, outcome] : outcomes_) all.added.push_back(outcome);
  return all;
}

}  // namespace mobmind::runtime
