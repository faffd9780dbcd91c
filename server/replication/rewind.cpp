#include "replication/rewind.h"

namespace mobmind::replication {

namespace {

// An entity that is put more metres than this from where it was has jumped.
constexpr float kLongestStride = 1;

}  // namespace

void Rewind::note(const Mirror& mirror, const Event& event) {
  const EventBody& body = event.body;
  const auto* move = std::get_if<event::MoveTarget>(&body);
  const auto* placed = std::get_if<event::Placed>(&body);
  const auto* stepped = std::get_if<event::PlayerMoved>(&body);
  const bool is_new = std::holds_alternative<event::Spawned>(body) ||
                      std::holds_alternative<event::PlayerJoined>(body);
  if (move == nullptr && placed == nullptr && stepped == nullptr && !is_new &&
      !std::holds_alternative<event::Arrived>(body)) {
    return;
  }
  // Nobody can ask about the time before tick 0, whose spawns may be millions.
  if (mirror.tick() == 0) return;
  if (event.slot >= newest_by_slot_.size()) newest_by_slot_.resize(event.slot + std::size_t{1});
  const std::uint64_t previous =
      std::exchange(newest_by_slot_[event.slot], first_ + entries_.size());
  if (is_new) return entries_.push_back({.tick = mirror.tick()});

  const EntityState& entity = mirror.entity(event.slot);
  entries_.push_back(
      {mirror.tick(), entity.motion_start, entity.at, true, entity.motion, previous});
  if (move != nullptr) top_speed_ = std::max(top_speed_, move->speed);
  if ((placed != nullptr && (entity.motion || !within(entity.at, placed->at, kLongestStride))) ||
      (stepped != nullptr && !within(entity.at, stepped->at, kLongestStride))) {
    jumps_.emplace_back(mirror.tick(), event.slot);
  }
}

void Rewind::forget_old(Tick now) {
  const auto is_old = [&](Tick tick) { return now - tick >= static_cast<Tick>(tick_rate_); };
  for (; !entries_.empty() && is_old(entries_.front().tick); ++first_) entries_.pop_front();
  while (!jumps_.empty() && is_old(jumps_.front().first)) jumps_.pop_front();
}

std::optional<Vec3> Rewind::position_at(const EntityState& entity, Tick tick) const {
  const std::uint64_t newest =
      entity.slot < newest_by_slot_.size() ? newest_by_slot_[entity.slot] : 0;
  const Entry present{0, entity.motion_start, entity.at, true, entity.motion, newest};
  const Entry* then = &present;
  while (then->previous >= first_ && entries_[then->previous - first_].tick > tick) {
    then = &entries_[then->previous - first_];
  }
  if (!then->existed) return std::nullopt;
  if (!then->motion || then->motion->advisory) return then->at;
  const Tick ticks = std::max(tick, then->motion_start) - then->motion_start;
  return position_along(*then->motion, static_cast<float>(ticks) / static_cast<float>(tick_rate_));
}

float Rewind::farthest_walk(Tick ticks) const {
  return static_cast<float>(ticks) *
         std::max(top_speed_ / static_cast<float>(tick_rate_), kLongestStride);
}

}  // namespace mobmind::replication
