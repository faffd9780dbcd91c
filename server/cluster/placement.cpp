#include "cluster/placement.h"

#include <algorithm>
#include <tuple>

namespace mobmind::cluster {

namespace {

// Even an empty world costs something.
constexpr std::uint64_t kWorldWeight = 10;
// A hand-over interrupts clients, so the owner must have this many times the other's load, and the
// other must end up with no more than this part of the owner's.
constexpr double kImbalance = 1.25;
constexpr double kGain = 0.9;

struct Load {
  const Stored<NodeRecord>* node = nullptr;
  std::uint64_t weight = 0;
  std::uint64_t worlds = 0;

  double per_thread(std::uint64_t more = 0) const {
    return static_cast<double>(weight + more) / std::max(node->threads, 1U);
  }
  void add(const WorldRecord& world) {
    weight += weight_of(world.facts);
    ++worlds;
  }
  void remove(const WorldRecord& world) {
    weight -= weight_of(world.facts);
    --worlds;
  }
};

using Loads = std::map<std::string, Load>;

bool takes_worlds(const Stored<NodeRecord>& node) {
  return node.state == NodeState::serving && !is_overdue(node);
}

Loads loads_of(const Roster& roster) {
  Loads loads;
  for (const auto& [name, node] : roster.nodes) {
    if (takes_worlds(node)) loads[name].node = &node;
  }
  for (const auto& [name, world] : roster.worlds) {
    const auto load = loads.find(world.heir.empty() ? world.node : world.heir);
    if (load != loads.end() && roster.owner_of(world) != nullptr) load->second.add(world);
  }
  return loads;
}

template <class T>
bool contains(const std::vector<T>& list, const T& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

Load* best_for(const WorldRecord& world, Loads& loads) {
  const auto rank = [&](const Load& load) {
    const bool has_it_loaded =
        world.succession == Succession::ready && load.node->name == world.heir;
    return std::tuple(contains(world.failed_terms, load.node->term), !has_it_loaded,
                      load.node->overload, load.per_thread(weight_of(world.facts)));
  };
  Load* best = nullptr;
  for (auto& [name, load] : loads) {
    if (load.worlds >= load.node->max_worlds) continue;
    if (!contains(load.node->templates, world.template_name)) continue;
    if (best == nullptr || rank(load) < rank(*best)) best = &load;
  }
  return best;
}

}  // namespace

std::uint64_t weight_of(const WorldFacts& facts) {
  return kWorldWeight + facts.mobs + facts.players;
}

std::vector<Assignment> place_orphans(const Roster& roster) {
  std::vector<const WorldRecord*> orphans;
  for (const auto& [name, world] : roster.worlds) {
    if (world.state != WorldState::destroyed && roster.owner_of(world) == nullptr) {
      orphans.push_back(&world);
    }
  }
  std::stable_sort(orphans.begin(), orphans.end(), [](const auto* a, const auto* b) {
    return weight_of(a->facts) > weight_of(b->facts);
  });
  Loads loads = loads_of(roster);
  std::vector<Assignment> placements;
  for (const WorldRecord* world : orphans) {
    if (Load* load = best_for(*world, loads)) {
      load->add(*world);
      placements.push_back({world->name, load->node->name});
    }
  }
  return placements;
}

std::optional<std::string> world_to_shed(const Roster& roster) {
  if (!place_orphans(roster).empty()) return std::nullopt;
  Loads loads = loads_of(roster);
  std::optional<std::string> choice;
  double best_relief = 0;
  for (const auto& [name, world] : roster.worlds) {
    const Stored<NodeRecord>* owner = roster.owner_of(world);
    if (owner == nullptr) continue;
    if (world.state != WorldState::running || !world.heir.empty() || !takes_worlds(*owner))
      return std::nullopt;
    if (owner->keeps_worlds) continue;
    Load& from = loads.at(owner->name);
    const double before = from.per_thread();
    from.remove(world);
    const Load* to = best_for(world, loads);
    if (to != nullptr && to != &from && before > kImbalance * to->per_thread()) {
      const double theirs = to->per_thread(weight_of(world.facts));
      const double relief = before - std::max(from.per_thread(), theirs);
      if (theirs <= kGain * before && relief > best_relief) {
        best_relief = relief;
        choice = name;
      }
    }
    from.add(world);
  }
  return choice;
}

std::optional<std::string> choose_heir(const Roster& roster, const WorldRecord& world) {
  Loads loads = loads_of(roster);
  loads.erase(world.node);
  const Load* best = best_for(world, loads);
  return best != nullptr ? std::optional(best->node->name) : std::nullopt;
}

bool is_heir_alive(const Roster& roster, const WorldRecord& world) {
  const auto heir = roster.nodes.find(world.heir);
  return heir != roster.nodes.end() && takes_worlds(heir->second);
}

bool has_heir(const Roster& roster, const WorldRecord& world) {
  return std::any_of(roster.nodes.begin(), roster.nodes.end(), [&](const auto& entry) {
    const Stored<NodeRecord>& node = entry.second;
    return takes_worlds(node) && contains(node.templates, world.template_name) &&
           !contains(world.failed_terms, node.term);
  });
}

}  // namespace mobmind::cluster
