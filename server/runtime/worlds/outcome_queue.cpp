#include "runtime/worlds/outcome_queue.h"

namespace mobmind::runtime {

namespace {

// With this many in all, a list still fits in one of the broker's messages.
constexpr std::size_t kMostContributors = 16'384;

}  // namespace

void OutcomeQueue::add(Epoch world, std::vector<store::Outcome> outcomes) {
  if (outcomes.empty()) return;
  stats_.outcomes += outcomes.size();
  std::ranges::move(outcomes, std::back_inserter(held_[world].outcomes));
  take_durable(world, 0);
}

bool OutcomeQueue::is_durable(Epoch world, std::uint64_t number) const {
  const auto found = held_.find(world);
  return !is_recorded_ || (found != held_.end() && number <= found->second.durable);
}

void OutcomeQueue::take_durable(Epoch world, std::uint64_t number) {
  auto& [durable, outcomes] = held_[world];
  durable = std::max(durable, number);
  const std::uint64_t before = last_place_;
  for (; !outcomes.empty() && is_durable(world, outcomes.front().number); outcomes.pop_front()) {
    places_by_id_[outcomes.front().id] = ++last_place_;
    released_[last_place_] = {world, std::move(outcomes.front())};
  }
  stats_.waiting_outcomes = released_.size();
  if (last_place_ != before) on_release();
}

void OutcomeQueue::forget(Epoch world) {
  if (held_.erase(world) == 0) return;
  std::erase_if(released_, [&](const auto& entry) {
    return entry.second.first == world && places_by_id_.erase(entry.second.second.id) > 0;
  });
  stats_.waiting_outcomes = released_.size();
}

std::vector<store::Outcome> OutcomeQueue::read(const std::string& world, std::size_t most) const {
  std::vector<store::Outcome> outcomes;
  std::size_t contributors = 0;
  for (const auto& [place, entry] : released_) {
    if (outcomes.size() == most || contributors > kMostContributors) break;
    if (!world.empty() && entry.second.world != world) continue;
    contributors += outcomes.emplace_back(entry.second).contributors.size();
  }
  return outcomes;
}

std::map<Epoch, std::vector<std::uint64_t>> OutcomeQueue::remove(
    const std::string& world, const std::vector<std::string>& ids) {
  std::map<Epoch, std::vector<std::uint64_t>> numbers;
  for (const std::string& id : ids) {
    const auto place = places_by_id_.find(id);
    if (place == places_by_id_.end()) continue;
    const auto& [epoch, outcome] = released_.at(place->second);
    if (!world.empty() && outcome.world != world) continue;
    numbers[epoch].push_back(outcome.number);
    released_.erase(place->second);
    places_by_id_.erase(place);
  }
  stats_.waiting_outcomes = released_.size();
  return numbers;
}

}  // namespace mobmind::runtime
