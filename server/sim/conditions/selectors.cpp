// A selector gathers a pool, drops those who fail its cheap tests, sorts the rest by its `pick`,
// and makes the dear tests for the best only.

#include "sim/conditions/conditions.h"
#include "sim/entities/chance.h"
#include "sim/senses/eyes.h"

namespace mobmind {

namespace {

// A selector gives up once this many of the best have failed a dear test.
constexpr std::size_t kMostPassedOver = 64;
constexpr float kAnyRange = std::numeric_limits<float>::infinity();

bool has_senses(const Viewpoint& view) {
  return view.is_mob() && view.world.bodies[view.self].life == Life::alive &&
         view.world.kind_of(view.self).senses;
}

float threat_from(const Viewpoint& view, Slot slot) {
  const WorldState& world = view.world;
  const Contact* contact =
      view.is_mob() ? find_contact(world.senses[view.self], world.handle_of(slot)) : nullptr;
  return contact != nullptr ? threat_now(world, world.kind_of(view.self), *contact) : 0;
}

// Players, dummies and the dead have no eyes of their own, and know of every foe in the open.
bool sees_or_knows(const Viewpoint& view, Slot foe) {
  const WorldState& world = view.world;
  if (!has_senses(view))
    return world.fixtures.line_clear(world.eye_of(view.self), world.eye_of(foe));
  const Senses& senses = world.senses[view.self];
  if (senses.target.slot == foe) return true;
  if (world.bodies[foe].hidden) return false;
  const Contact* contact = find_contact(senses, world.handle_of(foe));
  if (contact != nullptr && (contact->known_until > world.now || threat_from(view, foe) > 0))
    return true;
  // Looking at one entity needs no list of neighbours, and the think's own list must stay as it is.
  thread_local Neighbourhoods unused;
  std::uint32_t rays = 0;
  return Eyes(world, view.self, unused, rays).visibility_of(foe) == Visibility::seen;
}

template <class Add>
void gather_near(const WorldState& world, Vec3 at, float range, Groups groups, Add&& add) {
  world.grid.search_near(at, range, groups, [&](Slot slot) {
    add(slot);
    return false;
  });
}

template <class Add>
void gather_foes(const Viewpoint& view, Vec3 at, float range, Add&& add) {
  const WorldState& world = view.world;
  const Body& body = world.bodies[view.self];
  const Groups groups = everyone_of(foes_of(world, body));
  if (!has_senses(view)) return gather_near(world, at, range, groups, add);
  const float sight = world.kind_of(view.self).sight_radius * world.sight_factor_of(view.self);
  gather_near(world, at, std::min({sight, range, limits::kRange}), groups, add);
  const Senses& senses = world.senses[view.self];
  for (const Contact& contact : senses.contacts) {
    if (world.may_target(body, contact.who)) add(contact.who.slot);
  }
  if (const Handle target = senses.target; world.find(target) != nullptr) add(target.slot);
}

template <class Add>
void gather_pool(const Viewpoint& view, Pool pool, Vec3 at, float range, Add&& add) {
  const WorldState& world = view.world;
  const bool has_self = view.self != kNoSlot;
  const auto add_handle = [&](Handle handle) {
    if (world.find(handle) != nullptr) add(handle.slot);
  };
  const auto friends = [&] { return friends_of(world, world.bodies[view.self].faction); };
  const RuleHolder* group =
      view.group != nullptr || !has_self ? view.group : world.group_with(view.self);
  if (pool == Pool::target) return add_handle(target_of(view));
  if (pool == Pool::cause) return add_handle(view.cause);
  if (pool == Pool::group && group != nullptr) std::ranges::for_each(group->members, add);
  if (pool == Pool::players && range < kAnyRange)
    world.grid.for_each_near(at, range, players_of(kAllFactions), add);
  if (pool == Pool::players && range == kAnyRange) {
    for (const PlayerState& player : world.players) add(player.slot);
  }
  if (!has_self) return;
  if (pool == Pool::self) add(view.self);
  if (pool == Pool::owner) add_handle(world.handle_for(world.owner_of(view.self)));
  if (pool == Pool::summons) world.for_each_owned(world.bodies[view.self].id, add);
  if (pool == Pool::foes) gather_foes(view, at, range, add);
  if (pool == Pool::friends) gather_near(world, at, range, everyone_of(friends()), add);
  if (pool != Pool::corpses) return;
  world.for_each_corpse_near(at, range, [&, mask = friends()](Slot slot) {
    if ((mask & faction_bit(world.bodies[slot].faction)) != 0) add(slot);
  });
}

// The least key is the best.
float key_for(const Viewpoint& view, Pick pick, Slot slot, float distance) {
  const WorldState& world = view.world;
  const Stats& stats = world.stats[slot];
  switch (pick) {
    case Pick::farthest:
      return -distance;
    case Pick::random: {
      const EntityId chooser = view.self != kNoSlot ? world.bodies[view.self].id : kNoEntity;
      return Random(world.seed, chooser, world.now, Purpose::selector, view.salt,
                    world.bodies[slot].id)
          .unit();
    }
    case Pick::weakest:
      return stats.max_health > 0 ? stats.health / stats.max_health : 1;
    case Pick::threat:
      return -threat_from(view, slot);
    case Pick::nearest:
    case Pick::all:
      break;
  }
  return distance;
}

struct Ranked {
  float key;
  float distance;
  EntityId id;
  Slot slot;
  auto operator<=>(const Ranked&) const = default;  // NOLINT(modernize-use-nullptr)
};

bool is_left_out(const Viewpoint& view, const Selector& selector, Slot slot) {
  const Body& body = view.world.bodies[slot];
  const bool is_named = selector.of <= Pool::owner;
  if (!is_named && selector.of != Pool::corpses && body.life != Life::alive) return true;
  if (body.untargetable && (selector.of == Pool::foes || selector.of == Pool::players)) return true;
  if (selector.of == Pool::players && view.region && !selector.within &&
      !view.region->contains(body.origin))
    return true;
  return selector.except &&
         slot == (selector.except == Except::self ? view.self : target_of(view).slot);
}

// Counting the company of every candidate would take time by the square of their number.
std::optional<Condition> without_head_counts(const std::optional<Condition>& when) {
  if (!when || !(when->packmates_at_least || when->packmates_at_most || when->players_at_least ||
                 when->players_at_most))
    return std::nullopt;
  Condition rest = *when;
  rest.packmates_at_least = rest.packmates_at_most = std::nullopt;
  rest.players_at_least = rest.players_at_most = std::nullopt;
  return rest;
}

}  // namespace

FactionMask friends_of(const WorldState& world, FactionIndex own) {
  const std::vector<Faction>& factions = world.rules->factions;
  FactionMask friends = faction_bit(own);
  for (std::size_t index = 0; index < factions.size(); ++index) {
    const FactionMask hostile = factions[index].hostile;
    if ((hostile & factions[own].hostile) != 0 && (hostile & faction_bit(own)) == 0) {
      friends |= faction_bit(static_cast<FactionIndex>(index));
    }
  }
  return (friends & ~factions[own].hostile) | faction_bit(own);
}

FactionMask foes_of(const WorldState& world, const Body& body) {
  const std::vector<Faction>& factions = world.rules->factions;
  if (!body.is_player)
    return world.kinds[body.index].senses ? world.targets_of(body) : factions[body.faction].hostile;
  FactionMask foes = factions[body.faction].hostile | faction_bit(kDummyFaction);
  for (std::size_t index = 0; index < factions.size(); ++index) {
    if ((factions[index].hostile & faction_bit(body.faction)) != 0)
      foes |= faction_bit(static_cast<FactionIndex>(index));
  }
  return foes;
}

Handle target_of(const Viewpoint& view) {
  const WorldState& world = view.world;
  if (world.find(view.target) != nullptr) return view.target;
  return view.is_mob() && world.find(world.senses[view.self].target) != nullptr
             ? world.senses[view.self].target
             : Handle();
}

Selection select(const Viewpoint& view, const Selector& selector, float range,
                 const std::function<bool(Slot)>& passes) {
  const WorldState& world = view.world;
  const std::optional<Vec3> origin =
      view.self != kNoSlot && !view.region ? world.position_of(view.self) : view.at;
  const Vec3 at = origin.value_or(Vec3(0));
  // Only the pools that must be searched for need a range when the selector gives none.
  const bool is_searched = passes || selector.of == Pool::friends || selector.of == Pool::corpses ||
                           (selector.of == Pool::foes && !has_senses(view));
  float reach = is_searched ? range : kAnyRange;
  if (selector.within && origin)
    reach = passes ? std::min(*selector.within, range) : *selector.within;

  // A candidate's conditions may select in turn, so this list is the call's own.
  thread_local std::vector<std::vector<Ranked>> spare_lists;
  std::vector<Ranked> ranked;
  if (!spare_lists.empty()) {
    ranked = std::move(spare_lists.back());
    spare_lists.pop_back();
  }
  const std::optional<Condition> cheap_part = without_head_counts(selector.when);
  const std::optional<Condition>& first_test = cheap_part ? cheap_part : selector.when;
  Selection selection;
  gather_pool(view, selector.of, at, reach, [&](Slot slot) {
    ++selection.looked_at;
    const float distance = glm::distance(at, world.position_of(slot));
    if (distance > reach || is_left_out(view, selector, slot)) return;
    if (first_test && !failing_key(view, *first_test, slot).empty()) return;
    ranked.push_back(
        {key_for(view, selector.pick, slot, distance), distance, world.bodies[slot].id, slot});
  });
  std::sort(ranked.begin(), ranked.end());
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());

  // Those who pass move to the front, since a test may select in turn.
  std::size_t taken = 0;
  const std::size_t wanted = selector.pick == Pick::all ? limits::kSelected : selector.count;
  std::size_t passed_over = 0;
  for (const Ranked& each : ranked) {
    if (taken == wanted || passed_over == kMostPassedOver) break;
    if ((selector.of != Pool::foes || sees_or_knows(view, each.slot)) &&
        (!passes || passes(each.slot)) &&
        (!cheap_part || failing_key(view, *selector.when, each.slot).empty())) {
      ranked[taken++] = each;
    } else {
      ++passed_over;
    }
  }
  thread_local std::vector<Slot> chosen;
  chosen.clear();
  for (const Ranked& each : std::span(ranked).first(taken)) chosen.push_back(each.slot);
  ranked.clear();
  spare_lists.push_back(std::move(ranked));
  selection.slots = chosen;
  return selection;
}

std::uint32_t count_foes(const WorldState& world, Slot mob, std::uint32_t enough) {
  const Selector foes{.of = Pool::foes, .count = std::min(enough, limits::kSelected)};
  return static_cast<std::uint32_t>(select({world, mob}, foes).slots.size());
}

}  // namespace mobmind
