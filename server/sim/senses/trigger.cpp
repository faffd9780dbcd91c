#include <algorithm>

#include "sim/entities/mob.h"
#include "sim/senses/eyes.h"
#include "sim/senses/senses.h"

namespace mobmind {

namespace {

template <class Visit>
void for_each_in_range(const Mob& mob, const Eyes& eyes, Neighbourhoods::Span span, Visit visit) {
  float distances[kConeBatch];
  const bool sees_all = mob.world.annotations.empty();
  for (std::uint32_t first = span.begin; first < span.end; first += kConeBatch) {
    std::uint64_t bits =
        filter_cone(eyes.cone(), mob.nearby.points(first, span.end), distances).in_range;
    for (; bits != 0; bits &= bits - 1) {
      const int lane = std::countr_zero(bits);
      const Neighbourhoods::Member& member = mob.nearby.member(first + lane);
      if (sees_all || eyes.may_see(member.slot)) visit(member, distances[lane]);
    }
  }
}

void replace_nearby_players(Mob& mob, const std::vector<EntityId>& players) {
  std::vector<EntityId>& listed = mob.senses().nearby_players;
  auto old = listed.begin();
  for (const EntityId player : players) {
    for (; old != listed.end() && *old < player; ++old) mob.emit(event::Trigger{*old, false});
    if (old != listed.end() && *old == player) {
      ++old;
    } else {
      mob.emit(event::Trigger{player, true});
    }
  }
  for (; old != listed.end(); ++old) mob.emit(event::Trigger{*old, false});
  listed = players;
}

// In a raid, a trigger keeps the players that it holds, and gives any room to the nearest.
void list_players_in_range(const Mob& mob, const Eyes& eyes, Neighbourhoods::Span span,
                           std::vector<EntityId>& players) {
  thread_local std::vector<std::pair<float, EntityId>> ranked;
  ranked.clear();
  for_each_in_range(mob, eyes, span, [&](const auto& member, float distance_squared) {
    if (member.player_digest != 0) ranked.emplace_back(distance_squared, member.id);
  });
  if (ranked.size() > limits::kPlayersInTrigger) {
    const std::span<const EntityId> held = mob.senses().nearby_players;
    for (auto& [rank, id] : ranked) {
      if (std::ranges::binary_search(held, id)) rank = -1;
    }
    std::ranges::nth_element(ranked, ranked.begin() + limits::kPlayersInTrigger);
    ranked.resize(limits::kPlayersInTrigger);
  }
  players.clear();
  for (const auto& entry : ranked) players.push_back(entry.second);
  std::ranges::sort(players);
}

}  // namespace

bool update_triggers(Mob& mob) {
  Senses& senses = mob.senses();
  const Eyes eyes(mob);
  // A mob with a target has company anyway, and need not gather the mobs around it.
  const Neighbourhoods::Span span =
      eyes.candidates(senses.target ? eyes.groups() & players_of(kAllFactions) : eyes.groups());

  std::uint64_t digest = 0;
  constexpr float kBrush = 0.2F;
  const bool feels = !senses.target && mob.rules().sight.touch;
  const float widest_touch =
      feels ? squared(mob.kind.radius + mob.world.widest_radius + kBrush) : 0;
  Slot touched = kNoSlot;
  for_each_in_range(mob, eyes, span, [&](const auto& member, float distance_squared) {
    digest += member.player_digest;
    if (distance_squared >= widest_touch || member.slot == mob.slot) return;
    const float touch =
        mob.kind.radius + mob.world.radius_of(mob.world.bodies[member.slot]) + kBrush;
    if (distance_squared < squared(touch) && eyes.ray_clear_to(member.slot))
      touched = std::min(touched, member.slot);
  });
  if (touched != kNoSlot) mob.out.touches.emplace_back(mob.slot, mob.world.handle_of(touched));
  if (digest != senses.nearby_digest) {
    senses.nearby_digest = digest;
    thread_local std::vector<EntityId> players;
    list_players_in_range(mob, eyes, span, players);
    replace_nearby_players(mob, players);
  }
  return !span.empty() || static_cast<bool>(senses.target);
}

void clear_triggers(Mob& mob) {
  if (std::exchange(mob.senses().nearby_digest, 0) != 0) replace_nearby_players(mob, {});
}

}  // namespace mobmind
