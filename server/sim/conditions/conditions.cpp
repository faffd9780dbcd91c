#include "sim/conditions/conditions.h"

namespace mobmind {

namespace {

float health_share(const Stats& stats) {
  return stats.max_health > 0 ? stats.health / stats.max_health : 1;
}

bool bears(const Stats& stats, std::string_view effect) {
  return std::ranges::any_of(stats.effects.view(), [&](const ActiveEffect& active) {
    return active.effect.name.text() == effect;
  });
}

MobState state_of(const Viewpoint& view, Slot slot) {
  if (!view.world.bodies[slot].stands()) return MobState::dead;
  return slot == view.self ? view.world.behaviours[slot].state : view.world.stats[slot].shown_state;
}

// Another's senses cannot be read while it thinks, so its foes are those who hunt it.
std::uint32_t foes_around(const Viewpoint& view, Slot slot, std::uint32_t enough) {
  const WorldState& world = view.world;
  if (slot == view.self && view.is_mob()) return count_foes(world, slot, enough);
  std::uint32_t count = 0;
  for (Slot hunter = world.target_links[slot].first_hunter; hunter != kNoSlot && count < enough;
       hunter = world.target_links[hunter].next)
    ++count;
  return count;
}

// Counting further than this cannot change whether the bounds hold.
std::uint32_t enough_for(std::optional<std::uint32_t> at_least,
                         std::optional<std::uint32_t> at_most) {
  return std::max(at_least.value_or(1), at_most.value_or(0) + 1);
}

std::uint32_t count_players(const Viewpoint& view, Slot slot, std::uint32_t enough) {
  const WorldState& world = view.world;
  const bool is_of_mob = slot != kNoSlot && !world.bodies[slot].is_player;
  std::uint32_t count = 0;
  if (view.region || !is_of_mob) {
    for (const PlayerState& player : world.players) {
      const Body& body = world.bodies[player.slot];
      count += body.targetable() && (!view.region || view.region->contains(body.origin)) ? 1 : 0;
    }
    return count;
  }
  const Vec3 at = world.position_of(slot);
  const float radius = world.kind_of(slot).rules->pack_radius;
  world.grid.search_near(at, radius, players_of(kAllFactions), [&](Slot player) {
    count +=
        world.bodies[player].targetable() && within(at, world.position_of(player), radius) ? 1 : 0;
    return count == enough;
  });
  return count;
}

std::string_view failing_about_world(const WorldState& world, const Condition& condition) {
  if (const std::optional<CounterRange>& counter = condition.counter) {
    const auto found = world.agenda.counters.find(counter->name);
    const std::int32_t value = found != world.agenda.counters.end() ? found->second : 0;
    if (value < counter->at_least.value_or(value) || value > counter->at_most.value_or(value))
      return "counter";
  }
  if (const std::optional<HourRange>& hours = condition.hours) {
    const bool has_begun = world.hour() >= hours->from;
    const bool is_not_over = world.hour() < hours->to;
    if (hours->from <= hours->to ? !(has_begun && is_not_over) : !(has_begun || is_not_over))
      return "hours";
  }
  return {};
}

// With nobody to ask about, each part that is set fails.
std::string_view failing_about_itself(const Viewpoint& view, const Condition& when, Slot slot) {
  const WorldState& world = view.world;
  const bool is_none = slot == kNoSlot;
  const bool is_no_mob = is_none || world.bodies[slot].is_player;
  if (when.state && (is_none || state_of(view, slot) != *when.state)) return "state";
  if (when.mode && (is_no_mob || world.kind_of(slot).rules->mode.text() != *when.mode))
    return "mode";
  if (when.health_below && (is_none || health_share(world.stats[slot]) >= *when.health_below))
    return "health_below";
  if (when.health_above && (is_none || health_share(world.stats[slot]) <= *when.health_above))
    return "health_above";
  if (!when.has_effect.empty() && (is_none || !bears(world.stats[slot], when.has_effect)))
    return "has_effect";
  if (!when.lacks_effect.empty() && (is_none || bears(world.stats[slot], when.lacks_effect)))
    return "lacks_effect";
  if (when.summons_at_most && (is_none || count_summons(world, slot) > *when.summons_at_most))
    return "summons_at_most";
  return {};
}

// These parts search the ground around, so they come last.
std::string_view failing_about_company(const Viewpoint& view, const Condition& when, Slot slot) {
  if (when.foes_at_least &&
      (slot == kNoSlot || foes_around(view, slot, *when.foes_at_least) < *when.foes_at_least))
    return "foes_at_least";
  if (when.packmates_at_least || when.packmates_at_most) {
    const bool is_mob = slot != kNoSlot && !view.world.bodies[slot].is_player;
    const std::uint32_t count =
        is_mob ? count_packmates(view.world, slot,
                                 enough_for(when.packmates_at_least, when.packmates_at_most))
               : 0;
    if (count < when.packmates_at_least.value_or(0)) return "packmates_at_least";
    if (count > when.packmates_at_most.value_or(count)) return "packmates_at_most";
  }
  if (when.players_at_least || when.players_at_most) {
    const std::uint32_t count =
        count_players(view, slot, enough_for(when.players_at_least, when.players_at_most));
    if (count < when.players_at_least.value_or(0)) return "players_at_least";
    if (count > when.players_at_most.value_or(count)) return "players_at_most";
  }
  return {};
}

// A mob without a target judges whoever set the rule off, or else its owner or its leader.
Slot other_party(const Viewpoint& view) {
  const WorldState& world = view.world;
  if (const Handle target = target_of(view)) return target.slot;
  if (world.find(view.cause) != nullptr) return view.cause.slot;
  if (!view.is_mob()) return kNoSlot;
  const std::unique_ptr<Extras>& extras = world.behaviours[view.self].extras;
  const EntityId owner = world.owner_of(view.self);
  return world.handle_for(owner == kNoEntity && extras ? extras->leader : owner).slot;
}

// A mob judges its own target by where it believes it to be.
Vec3 believed_position(const Viewpoint& view, Slot other) {
  const bool is_target = view.is_mob() && view.world.senses[view.self].target.slot == other;
  return is_target ? view.world.senses[view.self].last_at
                   : view.world.ground_of(view.world.bodies[other]);
}

std::string_view failing_distance(const Viewpoint& view, const Condition& when, Slot other) {
  if (!when.distance_below && !when.distance_above) return {};
  if (other == kNoSlot || view.self == kNoSlot)
    return when.distance_below ? "distance_below" : "distance_above";
  const float distance =
      glm::distance(view.world.position_of(view.self), believed_position(view, other));
  if (when.distance_below && distance >= *when.distance_below) return "distance_below";
  return when.distance_above && distance <= *when.distance_above ? "distance_above" : "";
}

std::string_view failing_about_target(const Viewpoint& view, const Condition& when, Slot target) {
  const WorldState& world = view.world;
  const Stats* stats = target != kNoSlot ? &world.stats[target] : nullptr;
  const bool is_none = stats == nullptr;
  if (when.target_health_below && (is_none || health_share(*stats) >= *when.target_health_below))
    return "target_health_below";
  if (!when.target_has_effect.empty() && (is_none || !bears(*stats, when.target_has_effect)))
    return "target_has_effect";
  if (!when.target_lacks_effect.empty() && (is_none || bears(*stats, when.target_lacks_effect)))
    return "target_lacks_effect";
  if (when.target_casting &&
      (is_none || (world.now < stats->casting_until) != *when.target_casting))
    return "target_casting";
  if (when.target_unreachable &&
      (is_none || !view.is_mob() ||
       (world.behaviours[view.self].no_path_since != kNever) != *when.target_unreachable))
    return "target_unreachable";
  if (when.target_facing == TargetFacing::any) return {};
  const bool wants_its_back = when.target_facing == TargetFacing::away;
  if (is_none || !view.is_mob() ||
      wants_its_back != is_back_turned(world, view.self, target, believed_position(view, target)))
    return "target_facing";
  return {};
}

std::string_view first_failing(const Viewpoint& view, const Condition& when, Slot subject,
                               Slot far_one) {
  std::string_view key = failing_about_itself(view, when, subject);
  if (key.empty()) key = failing_about_world(view.world, when);
  if (!key.empty()) return key;
  const Slot other = other_party(view);
  key = failing_distance(view, when, far_one != kNoSlot ? far_one : other);
  if (key.empty()) key = failing_about_target(view, when, other);
  return key.empty() ? failing_about_company(view, when, subject) : key;
}

}  // namespace

std::string_view failing_key(const Viewpoint& view, const Condition& condition) {
  return first_failing(view, condition, view.self, kNoSlot);
}

std::string_view failing_key(const Viewpoint& view, const Condition& condition, Slot candidate) {
  return first_failing(view, condition, candidate, candidate);
}

bool is_back_turned(const WorldState& world, Slot mob, Slot target, Vec3 target_at) {
  const Vec2 forward = world.bodies[target].facing.forward_at(world.now);
  const Vec2 toward = unit_or(flat(target_at - world.position_of(mob)), forward);
  return glm::dot(toward, forward) >= world.kind_of(mob).bite_cosine;
}

std::uint32_t count_packmates(const WorldState& world, Slot slot, std::uint32_t enough) {
  const Vec3 at = world.position_of(slot);
  const float radius = world.kind_of(slot).rules->pack_radius;
  std::uint32_t count = 0;
  world.grid.search_near(at, radius, mobs_of(faction_bit(world.bodies[slot].faction)),
                         [&](Slot other) {
                           count += world.is_packmate_within(slot, other, at, radius) ? 1 : 0;
                           return count == enough;
                         });
  return count;
}

std::uint32_t count_summons(const WorldState& world, Slot slot) {
  std::uint32_t count = 0;
  world.for_each_owned(world.bodies[slot].id, [&](Slot) { ++count; });
  return count;
}

}  // namespace mobmind
