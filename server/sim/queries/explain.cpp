// This puts a mob's decisions into words. It reads the reasons that they recorded, and for sight it
// asks the mob's own eyes.

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "sim/api/world.h"
#include "sim/conditions/conditions.h"
#include "sim/entities/state.h"
#include "sim/queries/explain_rules.h"
#include "sim/senses/eyes.h"

namespace mobmind {

namespace {

std::string spot(Vec3 at) { return fmt::format("({:.1f}, {:.1f}, {:.1f})", at.x, at.y, at.z); }

const char* words_for(Motive motive) {
  switch (motive) {
    case Motive::none:
    case Motive::low_health:
      break;
    case Motive::back_turned:
      return "; the target's back is turned";
    case Motive::target_faces_it:
      return "; the target faces it";
    case Motive::behind_target:
      return "; it is behind the target";
    case Motive::going_round:
      return "; it is going round the target";
    case Motive::no_way_round:
      return "; there is no way round the target";
    case Motive::too_far:
      return "; the target is beyond its band";
    case Motive::too_near:
      return "; the target is too near";
    case Motive::in_band:
      return "; the target is within its band";
    case Motive::waits_its_turn:
      return "; it waits its turn under `max_attackers`";
    case Motive::afraid:
      return "; it is afraid";
    case Motive::told_to_flee:
      return "; it was told to flee";
    case Motive::fetches_help:
      return "; it is fetching help";
    case Motive::target_hidden:
      return "; it goes to where it last knew the target to be";
  }
  return "";
}

class Explainer {
 public:
  Explainer(const WorldState& world, Slot slot)
      : world_(world),
        slot_(slot),
        body_(world.bodies[slot]),
        kind_(world.kind_of(slot)),
        rules_(*kind_.rules),
        senses_(world.senses[slot]),
        behaviour_(world.behaviours[slot]),
        eyes_(world, slot, Neighbourhoods::fresh(), rays_) {}

  Explanation explain(EntityId candidate) const {
    Explanation result{behaviour_.state,
                       why_state() + what_holds_it_up(),
                       world_.think_schedules[slot_].rate,
                       why_rate(),
                       is_fighting() ? behaviour_.tactic : rules_.tactic,
                       why_tactic(),
                       senses_.target_id,
                       threats()};
    for (const EntityId id :
         candidate != kNoEntity ? std::vector{candidate} : nearest_candidates()) {
      result.candidates.push_back({id, why_candidate(world_.handle_for(id))});
    }
    explain_rules(world_, slot_, result);
    return result;
  }

 private:
  bool is_fighting() const {
    return behaviour_.state == MobState::combat || behaviour_.state == MobState::flee;
  }
  float seconds_until(Tick tick) const {
    return world_.seconds(std::max(tick, world_.now) - world_.now);
  }
  float threat_of(Handle who) const {
    const Contact* contact = find_contact(senses_, who);
    return contact != nullptr ? threat_now(world_, kind_, *contact) : 0;
  }

  std::string why_state() const {
    if (const Order* order = behaviour_.order()) {
      return fmt::format("obeying the host's {} order", name_of(order->kind));
    }
    switch (behaviour_.state) {
      case MobState::dead:
        return "it has been killed";
      case MobState::combat:
        return fmt::format("fighting {}, {}", senses_.target_id, how_target_is_held());
      case MobState::flee:
        return senses_.target ? fmt::format("keeping away from {}", senses_.target_id)
                              : "keeping away until it has calmed down";
      case MobState::search:
        if (senses_.target)
          return fmt::format("checking {}, which it has only heard", senses_.target_id);
        if (!behaviour_.is_waiting)
          return fmt::format("going to search {}", spot(behaviour_.destination));
        return fmt::format("searching {} for {:.1f} s more", spot(behaviour_.destination),
                           seconds_until(behaviour_.extras->search_ends));
      case MobState::return_:
        return senses_.evading ? "it gave up, and takes no target until it is home"
                               : "going back to its routine";
      case MobState::idle:
      case MobState::patrol:
      case MobState::follow:
        break;
    }
    return why_at_rest();
  }

  std::string why_at_rest() const {
    if (!kind_.senses) return "a dummy never senses, moves or attacks";
    const std::string cause =
        senses_.target ? "its aggression is low and nobody has hurt it" : "it has no target";
    switch (routine_of(behaviour_, kind_)) {
      case RestBehaviour::guard:
        return fmt::format("guarding {}: {}", spot(behaviour_.home), cause);
      case RestBehaviour::wander:
        return fmt::format("wandering near {}: {}", spot(behaviour_.home), cause);
      case RestBehaviour::patrol:
        return fmt::format("patrolling toward stop {}: {}", behaviour_.extras->stop + 1, cause);
      case RestBehaviour::follow:
        break;
    }
    return fmt::format("following {}: {}", behaviour_.extras->leader, cause);
  }

  std::string what_holds_it_up() const {
    const Movement& movement = world_.movements[slot_];
    const Delay delay = world_.signals[slot_].delay;
    if (world_.stats[slot_].stunned) return "; stunned";
    if (delay == Delay::windup) return "; winding up an attack";
    if (delay == Delay::dash) return "; dashing";
    if (delay != Delay::none) return "; reeling from a hit";
    if (world_.stats[slot_].speed_factor == 0) return "; rooted";
    if (movement.awaits_path) return "; waiting for a path";
    if (behaviour_.no_path_since != kNever) {
      return fmt::format("; no path for {:.1f} s, and it gives up at {:g} s",
                         world_.seconds(world_.now - behaviour_.no_path_since), rules_.patience);
    }
    return movement.travel == Travel::yielding ? "; held up by other mobs" : "";
  }

  std::string how_target_is_held() const {
    if (senses_.forced) {
      return senses_.forced_until == kNever
                 ? "on the host's order"
                 : fmt::format("taunted for {:.1f} s more", seconds_until(senses_.forced_until));
    }
    if (senses_.hold == Hold::seen) return "which it sees";
    if (senses_.hold == Hold::clear_ray) return "out of sight but within its lose distance";
    const Contact* contact = find_contact(senses_, senses_.target);
    if (senses_.hold == Hold::known && contact != nullptr) {
      return fmt::format("known by {} for {:.1f} s more", name_of(contact->known_by),
                         seconds_until(contact->known_until));
    }
    return fmt::format(
        "hidden within its lose distance and remembered for {:.1f} s more",
        seconds_until(std::min(senses_.blocked_since, world_.now) + kind_.memory_ticks));
  }

  std::string why_rate() const {
    const ThinkSchedule& timing = world_.think_schedules[slot_];
    if (!kind_.senses || !body_.stands()) return "it never looks";
    if (timing.rate == Rate::far) return "nobody that it could target is near, so it need not look";
    const char* cause = "a possible target is near, and no player can see it";
    if (timing.rate == Rate::watched) cause = "a possible target is near, and a player can see it";
    if (timing.rate == Rate::fighting) cause = "it has a target";
    if (timing.fixed_period > 0) cause = "the host set its rate";
    const std::uint32_t overload = world_.schedule.overload;
    return fmt::format(
        "looks every {:g} s: {}{}", world_.seconds(look_period(world_, slot_, timing.rate)), cause,
        overload > 0 ? fmt::format(" (the server is at overload level {})", overload) : "");
  }

  std::string why_tactic() const {
    if (!is_fighting() || !senses_.target) return "it is not fighting";
    std::string why =
        rules_.tactics.empty() ? "its archetype's tactic" : "none of its listed tactics applies";
    if (behaviour_.rule >= 0) {
      const Stats& stats = world_.stats[slot_];
      why = fmt::format(
          "tactic {} of its list is the first to hold (health {:.0f}%, {:.1f} m away, {} packmates "
          "near)",
          behaviour_.rule + 1, 100 * stats.health / stats.max_health,
          glm::distance(world_.position_of(slot_), senses_.last_at),
          count_packmates(world_, slot_));
    }
    if (behaviour_.motive == Motive::low_health) {
      return fmt::format("its health is below {:.0f}%", 100 * rules_.flee_health);
    }
    return why + words_for(behaviour_.motive);
  }

  std::vector<ThreatView> threats() const {
    std::vector<ThreatView> list;
    for (const Contact& contact : senses_.contacts) {
      const Body* other = world_.find(contact.who);
      const float threat = threat_now(world_, kind_, contact);
      const bool known = contact.known_until > world_.now;
      if (other != nullptr && other->stands() && (threat > 0 || known))
        list.push_back({other->id, threat, known});
    }
    std::ranges::sort(list, {},
                      [](const ThreatView& view) { return std::pair(-view.threat, view.id); });
    return list;
  }

  std::vector<EntityId> nearest_candidates() const {
    constexpr std::size_t kMostListed = 8;
    const Vec3 at = world_.position_of(slot_);
    std::vector<std::pair<float, EntityId>> near;
    if (senses_.target) near.emplace_back(-1.F, senses_.target_id);
    const float range = 2 * kind_.sense_range + 10;
    world_.grid.for_each_near(at, range, eyes_.groups(), [&](Slot other) {
      const float distance = glm::distance(at, world_.position_of(other));
      if (other != slot_ && other != senses_.target.slot && distance <= range) {
        near.emplace_back(distance, world_.bodies[other].id);
      }
    });
    std::ranges::sort(near);
    std::vector<EntityId> ids;
    for (std::size_t i = 0; i < std::min(near.size(), kMostListed); ++i)
      ids.push_back(near[i].second);
    return ids;
  }

  std::string what_blocks(Slot other) const {
    const Vec3 from = eyes_.eye();
    const Vec3 to = world_.eye_of(other);
    const auto obstacle = world_.level->sight().first_obstacle(from, to, kind_.blocked_by);
    if (const auto screen = world_.fixtures.screen_between(from, obstacle ? obstacle->at : to)) {
      return fmt::format("blocked by {} {}", name_of(screen->kind), screen->id);
    }
    if (!obstacle) return "blocked by the level";
    const std::string& layer = world_.level->source().layers[obstacle->layer].name;
    return fmt::format("blocked by the level at {}{}", spot(obstacle->at),
                       obstacle->layer > 0 ? fmt::format(", on layer {}", quote(layer)) : "");
  }

  // It gives every cause, since mending one would not be enough. It is empty if the other is seen.
  std::string why_unseen(Slot other) const {
    if (eyes_.visibility_of(other) == Visibility::seen) return {};
    const Vec3 offset = world_.position_of(other) - world_.position_of(slot_);
    const float distance = glm::length(offset);
    std::string causes;
    const auto add = [&](const std::string& cause) {
      causes += (causes.empty() ? "" : ", and ") + cause;
    };
    if (world_.bodies[other].hidden) add("hidden");
    if (const float radius = eyes_.radius_for(other); distance > radius || radius <= 0) {
      add(fmt::format("{:.1f} m beyond sight{}", distance - radius,
                      radius < kind_.sight_radius
                          ? fmt::format(" at this light ({:.2f})", light_on(world_, other))
                          : ""));
    }
    if (!eyes_.cone().faces(offset, length_squared(offset))) {
      const float ahead = glm::dot(flat(offset), eyes_.cone().forward);
      const float aside = std::sqrt(std::max(squared(distance) - squared(ahead), 0.F));
      float widest = rules_.sight.angle;
      for (const SightCone& cone : rules_.sight.cones) widest = std::max(widest, cone.angle);
      add(fmt::format("{:.0f} degrees outside its cone of sight",
                      yaw_of({aside, ahead}) - widest / 2));
    }
    if (causes.empty() && !eyes_.notice_time_for(other)) add("in none of its cones of sight");
    if (!eyes_.ray_clear_to(other)) add(what_blocks(other));
    return causes.empty() ? "just beyond sight" : causes;
  }

  std::string why_passed_over(Handle who, const Contact* contact) const {
    if (senses_.forced)
      return fmt::format("it is held to {}, {}", senses_.target_id, how_target_is_held());
    if (contact != nullptr && contact->shunned) return "it found no path there";
    if (!senses_.target) {
      if (!kind_.notices_gradually) return "it will be taken at the next look";
      return fmt::format("only {:.0f}% noticed",
                         contact != nullptr ? 100 * awareness_now(world_, kind_, *contact) : 0);
    }
    if (threat_of(who) == 0) return fmt::format("it keeps its target {}", senses_.target_id);
    const bool near =
        within(world_.position_of(slot_), world_.position_of(who.slot), rules_.attack.range);
    const float factor = near ? rules_.threat.switch_near : rules_.threat.switch_far;
    return fmt::format("its threat of {:g} must pass {:g} ({:.0f}% of the target's)",
                       threat_of(who), factor * threat_of(senses_.target), 100 * factor);
  }

  std::string why_candidate(Handle who) const {
    const Body* other = world_.find(who);
    if (other == nullptr) return "not in this world";
    if (who == senses_.target) return "the target, " + how_target_is_held();
    if (who.slot == slot_) return "it is the mob itself";
    if (!body_.stands()) return "the mob is dead";
    if (!kind_.senses) return "a dummy never senses";
    if (!other->stands()) return "dead";
    if (other->untargetable) return "untargetable";
    if (world_.is_sheltered_from(body_, *other)) return "in a safe region";
    if (!world_.may_target(body_, who)) {
      return fmt::format("its faction {} is not in the target mask",
                         quote(world_.rules->factions[other->faction].name.text()));
    }
    if (senses_.evading) return "the mob gave up, and takes no target until it is home";
    const Contact* contact = find_contact(senses_, who);
    std::string unseen = why_unseen(who.slot);
    if (unseen.empty()) return "seen, but " + why_passed_over(who, contact);
    if (contact == nullptr || contact->known_until <= world_.now) return unseen;
    return fmt::format("known by {}, but {}", name_of(contact->known_by),
                       why_passed_over(who, contact));
  }

  const WorldState& world_;
  Slot slot_;
  const Body& body_;
  const ResolvedArchetype& kind_;
  const Archetype& rules_;
  const Senses& senses_;
  const Behaviour& behaviour_;
  std::uint32_t rays_ = 0;
  Eyes eyes_;
};

}  // namespace

std::optional<Explanation> World::explain(EntityId mob, EntityId candidate) const {
  const Handle handle = state_->handle_for(mob);
  if (!handle || state_->bodies[handle.slot].is_player) return std::nullopt;
  return Explainer(*state_, handle.slot).explain(candidate);
}

}  // namespace mobmind
