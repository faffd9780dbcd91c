// These commands make mobs, at once or through a spawner.

#include <fmt/format.h>

#include "core/text.h"
#include "sim/commands/handlers.h"
#include "sim/conditions/conditions.h"
#include "sim/entities/chance.h"
#include "sim/lifecycle/spawning.h"
#include "sim/movement/neighbours.h"

namespace mobmind::handlers {

namespace {

// This sets `first` to the archetype, or to the first of the weights.
Outcome find_archetypes(const WorldState& world, const std::string& name,
                        const std::vector<WeightedArchetype>& weights, ArchetypeIndex& first) {
  const std::vector<Archetype>& all = world.rules->archetypes;
  for (const WeightedArchetype& each : weights) {
    if (find_named(all, each.archetype) == nullptr)
      return unknown_name("archetype", each.archetype);
  }
  const Archetype* archetype = find_named(all, weights.empty() ? name : weights.front().archetype);
  if (archetype == nullptr) return unknown_name("archetype", name);
  first = static_cast<ArchetypeIndex>(archetype - all.data());
  return std::nullopt;
}

Outcome check_route(const NavMesh& navmesh, const Route& route) {
  for (const RouteStop& stop : route.stops) {
    if (!find_standing_ground(navmesh, stop.at)) return off_navmesh("route", stop.at);
  }
  return std::nullopt;
}

Outcome check_group(const WorldState& world, const std::string& name, std::size_t newcomers) {
  if (name.empty()) return std::nullopt;
  const RuleHolder* group = world.find_group(name);
  if (group == nullptr) return unknown_name("group", name);
  const auto living =
      std::ranges::count_if(group->members, [&](Slot slot) { return world.bodies[slot].stands(); });
  if (static_cast<std::size_t>(living) + newcomers <= limits::kGroupMembers) return std::nullopt;
  return Refused{Refusal::limit, "group",
                 fmt::format("a group has at most {} members", limits::kGroupMembers)};
}

// This counts the summons of the first summoner in the line, and all of theirs.
std::size_t count_kin(const WorldState& world, Slot slot) {
  for (std::uint32_t step = 0;
       step < limits::kSummonGenerations && world.traits[slot] && world.traits[slot]->is_summon;
       ++step) {
    const Handle owner = world.handle_for(world.owner_of(slot));
    if (!owner) break;
    slot = owner.slot;
  }
  std::vector<Slot> kin{slot};
  for (std::size_t next = 0; next < kin.size() && kin.size() <= limits::kSummons; ++next) {
    world.for_each_owned(world.bodies[kin[next]].id, [&](Slot summon) { kin.push_back(summon); });
  }
  return kin.size() - 1;
}

// The brood also bounds a line of summons in which each dies before the next is made.
Outcome descend_from(const WorldState& world, Slot summoner, std::uint32_t count,
                     Lineage& lineage) {
  const Lineage& parent = world.lineages[summoner];
  if (parent.summonings >= limits::kSummonGenerations || parent.brood * count > limits::kSummons ||
      count_kin(world, summoner) + count > limits::kSummons) {
    return Refused{Refusal::limit, "owner",
                   fmt::format("a mob has at most {} summons, in {} generations", limits::kSummons,
                               limits::kSummonGenerations)};
  }
  lineage.generation = parent.generation;
  lineage.brood = static_cast<std::uint16_t>(parent.brood * count);
  lineage.summonings = static_cast<std::uint8_t>(parent.summonings + 1);
  return std::nullopt;
}

std::optional<Vec3> centre_for(const WorldState& world, const command::Spawn& spawn,
                               const NavMesh& navmesh, Random& random) {
  if (!spawn.place.empty() && spawn.place != "owner")
    return point_in_place(world, spawn.place, navmesh, random);
  const Body* owner = world.find(world.handle_for(spawn.owner));
  if (!spawn.place.empty() && owner == nullptr) return std::nullopt;
  // A large summon may not fit where its owner stands.
  const std::optional<Ground> ground = spawn.place.empty()
                                           ? find_standing_ground(navmesh, spawn.at)
                                           : navmesh.locate(world.ground_of(*owner), 4, 2);
  return ground ? std::optional(ground->at) : std::nullopt;
}

// The first stands on the spot if that is free, and the rest stand round it.
Vec3 spot_for(const WorldState& world, const command::Spawn& spawn, ArchetypeIndex archetype,
              Vec3 centre, Random& random) {
  const ResolvedArchetype& kind = world.kinds[archetype];
  const std::optional<Vec3> own =
      spawn.count > 1 ? centre_for(world, spawn, *kind.navmesh, random) : std::nullopt;
  const Vec3 at = own.value_or(centre);
  const bool is_exact = spawn.count == 1 && spawn.place.empty() && spawn.owner == kNoEntity;
  // An owner that fights is in a crowd, which is_occupied does not look at.
  const Body* owner = world.find(world.handle_for(spawn.owner));
  const float touch = owner != nullptr ? kind.radius + world.radius_of(*owner) : 0;
  const auto is_in_owner = [&](Vec3 spot) {
    return owner != nullptr && within(spot, world.ground_of(*owner), touch);
  };
  if (is_exact || (!is_in_owner(at) && !is_occupied(world, at, kind.radius))) return at;
  const float reach =
      std::max(1.5F, 2 * touch) + 2 * kind.radius * std::sqrt(static_cast<float>(spawn.count) + 1);
  Vec3 spot = free_ground_near(world, archetype, at, reach, random);
  for (int tries = 8; tries > 0 && is_in_owner(spot); --tries)
    spot = free_ground_near(world, archetype, at, reach, random);
  return spot;
}

void change_setup(SpawnerSetup& setup, const command::SetSpawner& set) {
  setup.on = set.on.value_or(setup.on);
  setup.count = set.count.value_or(setup.count);
  if (set.at) setup.at = set.at;
  setup.radius = set.radius.value_or(setup.radius);
  setup.respawn = set.respawn.value_or(setup.respawn);
  setup.away_from_players = set.away_from_players.value_or(setup.away_from_players);
  setup.grace = set.grace.value_or(setup.grace);
  if (set.leader != kNoEntity) setup.leader = set.leader;
  if (!set.group.empty()) setup.group = set.group;
  if (set.owner != kNoEntity) setup.owner = set.owner;
  setup.multiply = set.multiply.value_or(setup.multiply);
  setup.connected = set.connected.value_or(setup.connected);
  setup.replaces_removed = set.replaces_removed.value_or(setup.replaces_removed);
  if (!set.label.empty()) setup.annotation.label = set.label;
  if (!set.visible_to.empty()) setup.annotation.visible_to = set.visible_to;
}

}  // namespace

std::optional<Vec3> point_in_place(const WorldState& world, std::string_view place,
                                   const NavMesh& navmesh, Random& random) {
  std::optional<Ground> ground;
  if (const Region* region = world.fixtures.find_region(place)) {
    constexpr int kTries = 24;
    const Box& box = region->box;
    for (int attempt = 0; attempt < kTries && !(ground && region->contains(ground->at));
         ++attempt) {
      const Vec3 point{random.between(box.min.x, box.max.x), random.between(box.min.y, box.max.y),
                       random.between(box.min.z, box.max.z)};
      ground = navmesh.locate(point, attempt < kTries / 2 ? 0.01F : 4, box.max.y - box.min.y + 1);
    }
    return ground && region->contains(ground->at) ? std::optional(ground->at) : std::nullopt;
  }
  const Thing* chosen = nullptr;
  std::uint32_t tagged = 0;
  for (const Thing& thing : world.fixtures.things()) {
    if (thing.tag == place && random.below(++tagged) == 0) chosen = &thing;
  }
  if (chosen != nullptr) ground = navmesh.locate(chosen->at, 4, 2);
  if (chosen == nullptr && place == "anywhere") ground = navmesh.random_ground(random);
  return ground ? std::optional(ground->at) : std::nullopt;
}

Outcome run(WorldState& world, const command::Spawn& spawn) {
  ArchetypeIndex first = 0;
  if (Outcome refused = find_archetypes(world, spawn.archetype, spawn.weights, first))
    return refused;
  if (world.handle_for(spawn.id))
    return Refused{Refusal::duplicate_id, "id", fmt::format("{} is in use", spawn.id)};
  if (!has_room(world, spawn.count)) return over_limit("entities", world.max_entities);
  if (Outcome refused = check_group(world, spawn.group, spawn.count)) return refused;
  const NavMesh& navmesh = *world.kinds[first].navmesh;
  Random random(world.seed, world.next_server_id, spawn.id, Purpose::spawn);
  const std::optional<Vec3> centre = centre_for(world, spawn, navmesh, random);
  if (!centre && spawn.place.empty()) return off_navmesh("at", spawn.at);
  if (!centre)
    return Refused{Refusal::off_navmesh, "place",
                   fmt::format("there is no walkable ground at {}", quote(spawn.place))};
  if (Outcome refused = check_route(navmesh, spawn.route)) return refused;

  NewMob mob{.id = spawn.id,
             .yaw = spawn.yaw,
             .route = share_route(navmesh, spawn.route),
             .leader = spawn.leader,
             .health = spawn.health,
             .traits = traits_for(world, spawn.group, spawn.owner, spawn.multiply),
             .annotation = {spawn.label, spawn.visible_to}};
  const Handle owner = world.handle_for(spawn.owner);
  mob.traits.is_summon = owner && !world.bodies[owner.slot].is_player;
  if (mob.traits.is_summon) {
    if (Outcome refused = descend_from(world, owner.slot, spawn.count, mob.lineage)) return refused;
    if (spawn.visible_to.empty())
      mob.annotation.visible_to = world.annotation_of(world.bodies[owner.slot]).visible_to;
  }
  std::vector<Contact> foes =
      mob.traits.is_summon ? main_foes_of(world, owner.slot) : std::vector<Contact>();
  // Summons join the fight, and have their own threat to earn in it.
  for (Contact& foe : foes) foe.threat = foe.who == world.senses[owner.slot].target ? 1 : 0;
  for (std::uint32_t made = 0; made < spawn.count; ++made) {
    mob.archetype = pick_archetype(world, spawn.weights, first, random);
    mob.at = spot_for(world, spawn, mob.archetype, *centre, random);
    inherit_foes(world, spawn_mob(world, mob), foes);
  }
  return std::nullopt;
}

Outcome run(WorldState& world, const command::SetSpawner& set) {
  const auto known =
      std::ranges::find(world.spawners, set.name,
                        [](const Spawner& each) -> const std::string& { return each.setup.name; });
  const bool is_new = known == world.spawners.end();
  const bool names_archetype = !set.archetype.empty() || !set.weights.empty();
  if (is_new && !names_archetype)
    return Refused{
        Refusal::unknown_name, "name",
        fmt::format("there is no spawner {}; give `archetype` to add it", quote(set.name))};
  if (is_new && world.spawners.size() >= limits::kSpawners)
    return over_limit("spawners", limits::kSpawners);
  SpawnerSetup setup = is_new ? SpawnerSetup{.name = set.name} : known->setup;
  change_setup(setup, set);
  if (names_archetype) {
    if (Outcome refused = find_archetypes(world, set.archetype, set.weights, setup.archetype))
      return refused;
    setup.weights = set.weights;
  }
  const NavMesh& navmesh = *world.kinds[setup.archetype].navmesh;
  if (set.at && !navmesh.locate(*set.at, std::max(setup.radius, 1.F), 3))
    return off_navmesh("at", *set.at);
  if (Outcome refused = check_route(navmesh, set.route)) return refused;
  if (!setup.group.empty() && world.find_group(setup.group) == nullptr)
    return unknown_name("group", setup.group);
  if (!setup.group.empty() && setup.count > limits::kGroupMembers)
    return check_group(world, setup.group, setup.count);

  Spawner& spawner = is_new ? world.spawners.emplace_back() : *known;
  spawner.setup = std::move(setup);
  if (!set.route.stops.empty()) spawner.route = share_route(navmesh, set.route);
  spawner.is_changed = true;
  if (is_new || set.on || set.count) spawner.is_filling = world.has_spawners_to_fill = true;
  return std::nullopt;
}

}  // namespace mobmind::handlers
