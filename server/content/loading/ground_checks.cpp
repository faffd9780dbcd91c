#include "content/loading/ground_checks.h"

#include <fmt/core.h>

#include <map>

#include "content/loading/level_advice.h"
#include "core/text.h"

namespace mobmind::content {

namespace {

// Only this many faults, and as many warnings, are named. The rest are counted.
constexpr std::size_t kMostNamed = 10;

std::string words_for(Vec3 point) {
  const Vec3 rounded = glm::round(point * 100.0F) / 100.0F + 0.0F;
  return fmt::format("[{}, {}, {}]", rounded.x, rounded.y, rounded.z);
}

class Notes {
 public:
  explicit Notes(std::vector<std::string>& lines) : lines_(lines) {}

  bool has_room() const { return count_ < kMostNamed; }
  void add(const Node& node, const std::string& text) {
    if (has_room()) lines_.push_back(node.origin().describe(text));
    ++count_;
  }
  void finish(std::string_view what) {
    if (count_ > kMostNamed)
      lines_.push_back(fmt::format("and {} more {}", count_ - kMostNamed, what));
  }

 private:
  std::vector<std::string>& lines_;
  std::size_t count_ = 0;
};

class Surveyor {
 public:
  Surveyor(const Level& level, const Rules& rules, const Placements& placements,
           std::span<const ScriptCommand> script, Notes& faults, Notes& warnings)
      : level_(level), rules_(rules), faults_(faults), warnings_(warnings) {
    for (const auto& navmesh : level.navmeshes()) {
      main_areas_.try_emplace(navmesh.get(), *navmesh, placements.mobs.items,
                              placements.spawners.items, script);
    }
  }

  bool check(MobSetup& mob, const Node& table) {
    const Archetype& archetype = rules_.archetypes[mob.archetype];
    const NavMesh& navmesh = navmesh_of(level_, archetype);
    const std::string who = mob.id != kNoEntity ? fmt::format("mob {}", mob.id)
                                                : "the mob " + quote(archetype.name.text());
    const std::optional<Ground> home = stand(navmesh, mob.at, table.require("at"), who);
    if (!home) return false;
    if (archetype.speed > 0 && archetype.type != MobType::dummy)
      check_sealed(navmesh, *home, table, who);
    return check_route(navmesh, mob.route, home, table);
  }

  bool check(SpawnerSetup& spawner, const Node& table) {
    const NavMesh& navmesh = navmesh_of(level_, rules_.archetypes[spawner.archetype]);
    std::optional<Ground> centre;
    if (spawner.at) {
      centre = find_standing_ground(navmesh, *spawner.at);
      // The middle of its area may well be a pond or a pillar.
      if (!centre) centre = navmesh.locate(*spawner.at, spawner.radius, 2);
      if (!centre) {
        faults_.add(table.require("at"),
                    fmt::format("the spawner has no walkable ground within {} m of {}",
                                spawner.radius, words_for(*spawner.at)));
        return false;
      }
      spawner.at = centre->at;
      check_sealed(navmesh, *centre, table, "the spawner");
    } else if (navmesh.walkable_area() <= 0) {
      faults_.add(table, faults_.has_room()
                             ? "the spawner has no walkable ground: the level has none; " +
                                   advise_on_facing(level_).value_or("check its `scale`")
                             : "");
      return false;
    }
    return check_route(navmesh, spawner.route, centre, table);
  }

  bool check(const Thing& thing, const Node& table) {
    if (!level_.navmesh().locate(thing.at)) {
      warnings_.add(table, "no mob can reach the thing at " + words_for(thing.at));
    }
    return true;
  }

 private:
  std::optional<Ground> stand(const NavMesh& navmesh, Vec3 point, const Node& node,
                              const std::string& who) {
    const std::optional<Ground> ground = find_standing_ground(navmesh, point);
    if (!ground)
      faults_.add(node,
                  faults_.has_room() ? who + " " + *footing_fault(level_, navmesh, point) : "");
    return ground;
  }

  void check_sealed(const NavMesh& navmesh, const Ground& ground, const Node& table,
                    const std::string& who) {
    const std::uint32_t island = navmesh.island_of(ground);
    if (main_areas_.at(&navmesh).holds(island)) return;
    warnings_.add(
        table, fmt::format("{} is sealed in {:.0f} m² of ground, cut off from the main area", who,
                           navmesh.island_areas()[island]));
  }

  bool check_route(const NavMesh& navmesh, const Route& route, std::optional<Ground> start,
                   const Node& table) {
    for (std::size_t i = 0; i < route.stops.size(); ++i) {
      const Node& node = table.require("route");
      const std::string which = fmt::format("stop {} of the route", i + 1);
      const std::optional<Ground> stop = stand(navmesh, route.stops[i].at, node, which);
      if (!stop) return false;
      if (!start) start = stop;
      if (navmesh.island_of(*stop) != navmesh.island_of(*start)) {
        warnings_.add(node, which + " is cut off from where the patrol starts");
      }
    }
    return true;
  }

  const Level& level_;
  const Rules& rules_;
  Notes& faults_;
  Notes& warnings_;
  // Each navmesh numbers its islands in its own way.
  std::map<const NavMesh*, MainArea> main_areas_;
};

template <class T>
void keep_sound(Placed<T>& placed, Surveyor& surveyor) {
  Placed<T> kept;
  for (std::size_t i = 0; i < placed.items.size(); ++i) {
    if (!surveyor.check(placed.items[i], *placed.tables[i])) continue;
    kept.items.push_back(std::move(placed.items[i]));
    kept.tables.push_back(placed.tables[i]);
  }
  placed = std::move(kept);
}

}  // namespace

std::optional<std::string> footing_fault(const Level& level, const NavMesh& navmesh, Vec3 point) {
  constexpr float kHintReach = 20;
  if (find_standing_ground(navmesh, point)) return std::nullopt;
  const std::string fault = "at " + words_for(point) + " is off the navmesh; ";
  const std::optional<std::string> facing = advise_on_facing(level);
  if (const std::optional<Ground> nearest = navmesh.locate(point, kHintReach, 10 * kHintReach)) {
    return fault + "the nearest walkable ground is at " + words_for(nearest->at) +
           (facing ? "; " + *facing : "");
  }
  return fault + facing.value_or(
                     "there is no walkable ground near it, so check the level's `scale` and `up`");
}

std::vector<std::string> check_footing(Placements& placements, const Level& level,
                                       const Rules& rules, std::span<const ScriptCommand> script,
                                       std::vector<std::string>& warnings) {
  std::vector<std::string> faults;
  Notes fault_notes(faults);
  Notes warning_notes(warnings);
  Surveyor surveyor(level, rules, placements, script, fault_notes, warning_notes);
  keep_sound(placements.mobs, surveyor);
  keep_sound(placements.spawners, surveyor);
  keep_sound(placements.things, surveyor);
  fault_notes.finish("off the navmesh");
  warning_notes.finish("cut off");
  return faults;
}

}  // namespace mobmind::content
