// A mob calls its pack, and those who answer share one pull with it.

#include "sim/entities/mob.h"

namespace mobmind {

namespace {

// A pull is forgotten when none of its members has called for this long.
constexpr float kPullSeconds = 120;
// Its members have this long to learn that it was given up.
constexpr float kGivingUpSeconds = 2;

// A call carries through open air, and round walls if the way is not much longer than its radius.
bool carries(WorldState& world, Slot caller, Slot mate, float radius) {
  const ResolvedArchetype& kind = world.kind_of(mate);
  const Archetype& rules = *world.kind_of(caller).rules;
  if (rules.calls_through_walls ||
      world.fixtures.line_clear(world.eye_of(caller), world.eye_of(mate), world.solid_layers)) {
    return true;
  }
  if (world.call_budget <= 0) return false;
  const std::optional<Ground> from = kind.navmesh->locate(world.position_of(mate));
  const std::optional<Ground> to = kind.navmesh->locate(world.position_of(caller));
  if (!from || !to || kind.navmesh->island_of(*from) != kind.navmesh->island_of(*to)) return false;
  thread_local std::vector<Waypoint> points;
  const PathResult path = kind.navmesh->find_path(*from, *to, world.terrain.closed_doors(), points);
  constexpr std::int64_t kLeastWork = 20;
  world.call_budget -= path.work + kLeastWork;
  return path.status == PathStatus::complete && path.length <= 2 * radius;
}

// Where two pulls meet, the older one goes on.
void share_pull(WorldState& world, Slot caller, Slot mate) {
  if (!world.kind_of(caller).rules->reset.together || !world.kind_of(mate).rules->reset.together)
    return;
  Pull* pull = pull_of(world, caller);
  Pull* theirs = pull_of(world, mate);
  if (theirs != nullptr && theirs->given_up == kNever && (pull == nullptr || theirs->id < pull->id))
    pull = theirs;
  if (pull == nullptr) pull = &world.pulls.emplace_back(Pull{++world.last_pull_id});
  world.senses[caller].pull = world.senses[mate].pull = pull->id;
  pull->leash_held_until = std::max(pull->leash_held_until, world.senses[caller].leash_held_until);
  pull->expires = world.now + world.ticks(kPullSeconds);
}

}  // namespace

const Pull* pull_of(const WorldState& world, Slot slot) {
  const std::uint32_t id = world.senses[slot].pull;
  if (id == 0) return nullptr;
  const auto pull = std::ranges::lower_bound(world.pulls, id, {}, &Pull::id);
  return pull != world.pulls.end() && pull->id == id ? &*pull : nullptr;
}

Pull* pull_of(WorldState& world, Slot slot) {
  return const_cast<Pull*>(pull_of(std::as_const(world), slot));
}

void forget_old_pulls(WorldState& world) {
  if (world.now % world.ticks(1) != 0) return;
  std::erase_if(world.pulls, [&](const Pull& pull) {
    return pull.given_up != kNever ? world.now > pull.given_up + world.ticks(kGivingUpSeconds)
                                   : world.now > pull.expires;
  });
}

void call_pack(WorldState& world, const Call& call) {
  const RuleHolder* group = world.group_with(call.caller);
  if (call.cause != CallCause::rally) alert_owned(world, call.caller, call.against);
  if (call.radius == 0 && group == nullptr) return;
  if (Pull* pull = pull_of(world, call.caller)) {
    // One rally a tick speaks for the whole pull, however large it is.
    const bool has_rallied =
        call.cause == CallCause::rally && std::exchange(pull->last_rally, world.now) == world.now;
    if (pull->given_up != kNever || has_rallied) return;
    pull->expires = world.now + world.ticks(kPullSeconds);
  }
  // The grid's order must not decide who gets the budget for paths.
  thread_local std::vector<Slot> mates;
  mates.clear();
  const auto consider = [&](Slot mate) {
    ++world.area_work;
    const Senses& senses = std::as_const(world).senses[mate];
    const bool is_with_it = senses.pull != 0 && senses.pull == world.senses[call.caller].pull &&
                            senses.target == call.against;
    // One who has the foe in view and fights already has nothing to learn. Any other is told again,
    // or it would lose its target between two calls.
    const bool knows = is_with_it && (call.cause == CallCause::rally
                                          ? senses.knows_where_target_is()
                                          : senses.hold == Hold::seen && senses.provoked);
    if (!knows && mate != call.caller && heeds(world, mate, call.against)) mates.push_back(mate);
  };
  const Vec3 at = world.position_of(call.caller);
  if (call.radius > 0) {
    world.grid.spread(
        at, call.radius, group_of(world.bodies[call.caller]), world.now, [&](Slot mate) {
          const bool is_meant = call.cause == CallCause::for_help
                                    ? within(at, world.position_of(mate), call.radius)
                                    : world.is_packmate_within(call.caller, mate, at, call.radius);
          if (is_meant && !std::as_const(world).senses[mate].is_too_busy_for(call.against))
            consider(mate);
        });
  }
  if (group != nullptr) std::ranges::for_each(group->members, consider);
  std::ranges::sort(mates);
  mates.erase(std::unique(mates.begin(), mates.end()), mates.end());
  for (const Slot mate : mates) {
    const bool is_of_group = group != nullptr && world.group_with(mate) == group;
    if (!is_of_group && !carries(world, call.caller, mate, call.radius)) continue;
    Senses& senses = world.senses[mate];
    senses.was_called |= !world.signals[mate].aggression;
    senses.provoked |=
        is_of_group || (call.cause != CallCause::engaged && call.cause != CallCause::rally);
    share_pull(world, call.caller, mate);
    learn(world, mate, call.against, call.at, Reason::call);
  }
}

}  // namespace mobmind
