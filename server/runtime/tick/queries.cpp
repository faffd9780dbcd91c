#include "runtime/tick/queries.h"

#include <fmt/core.h>

#include "core/limits.h"

namespace mobmind::runtime {

namespace {

constexpr int kTriesForAPoint = 3;

// It finds ground in the disc and on the centre's island, or else as far as one can walk that way.
Vec3 random_point_near(const NavMesh& navmesh, const Ground& centre, Vec3 around, float radius,
                       Random& random) {
  Vec3 aim = around;
  for (int tries = 0; tries < kTriesForAPoint; ++tries) {
    const float distance = radius * std::sqrt(random.unit());
    aim = lifted(flat(around) + direction_of(random.between(0, 360)) * distance, centre.at.y);
    const std::optional<Ground> ground = navmesh.locate(aim, 0.5F, 2 + distance / 2);
    if (ground && navmesh.island_of(*ground) == navmesh.island_of(centre) &&
        glm::distance(flat(ground->at), flat(around)) <= radius) {
      return ground->at;
    }
  }
  return navmesh.walk(centre, aim, {}).end.at;
}

struct Asker {
  const World& world;
  const Query& query;
  AddressedReply& answer;

  void refuse(WireRefusal refusal, std::string message) const {
    answer.reply.refusal = refusal;
    answer.reply.message = std::move(message);
  }

  void refuse_id(std::string_view field, std::string_view kind, EntityId id) const {
    refuse(world.view(id) ? WireRefusal::wrong_kind : WireRefusal::unknown_id,
           fmt::format("{}: there is no {} {}", field, kind, id));
  }

  bool check_radius(std::string_view field, float radius) const {
    if (radius >= 0 && radius <= limits::kRange) return true;
    refuse(WireRefusal::bad_value, fmt::format("{}: must be from 0 to {}", field, limits::kRange));
    return false;
  }

  void note_slots(std::span<const EntityId> ids) const {
    if (!query.scoped) return;
    for (const EntityId id : ids) {
      if (const std::optional<EntityState> view = world.view(id)) answer.slots[id] = view->slot;
    }
  }

  void operator()(const request::Sight& ask) const {
    answer.about = ask.mob;
    note_slots({&ask.mob, 1});
    std::optional<SightView> sight = world.sight_of(ask.mob);
    if (!sight) return refuse_id("sight.mob", "mob", ask.mob);
    note_slots(sight->visible);
    answer.reply.body = std::move(*sight);
  }

  void operator()(const request::NearbyEnemies& ask) const {
    std::optional<std::vector<EntityId>> mobs = world.nearby_enemies(ask.player);
    if (!mobs) return refuse_id("nearby_enemies.player", "player", ask.player);
    note_slots(*mobs);
    answer.reply.body = NearbyEnemiesAnswer{std::move(*mobs)};
  }

  void operator()(const request::Path& ask) const {
    if (!check_radius("path.radius", ask.radius)) return;
    answer.reply.body = world.find_path(ask.start, ask.goal, ask.radius);
  }

  void operator()(const request::LineOfSight& ask) const {
    answer.reply.body = LineOfSightAnswer{world.line_of_sight(ask.start, ask.goal)};
  }

  void operator()(const request::Why& ask) const {
    std::optional<Explanation> why = world.explain(ask.mob, ask.candidate);
    if (!why) return refuse_id("why.mob", "mob", ask.mob);
    answer.reply.body = std::move(*why);
  }

  void operator()(const request::RandomPoints& ask) const {
    if (!check_radius("random_points.radius", ask.radius)) return;
    const NavMesh& navmesh = world.navmesh();
    Random random(ask.seed);
    const float reach = std::clamp(ask.radius, 1.0F, 16.0F);
    const std::optional<Ground> centre =
        ask.around ? navmesh.locate(*ask.around, reach, std::max(reach, 2.0F))
                   : navmesh.random_ground(random, 0);
    if (!centre) return refuse(WireRefusal::off_navmesh, "random_points: there is no ground there");
    RandomPointsAnswer found;
    for (std::uint32_t i = 0; i < ask.count; ++i) {
      found.points.push_back(
          ask.around ? random_point_near(navmesh, *centre, *ask.around, ask.radius, random)
                     : navmesh.random_ground(random, 0).value_or(*centre).at);
    }
    answer.reply.body = std::move(found);
  }

  void operator()(const request::Area& ask) const {
    AreaAnswer found = query.found;
    std::erase_if(found.entities, [&](const AreaEntity& entity) {
      return !ask.through_walls && !world.line_of_sight(raised(ask.at, 1), raised(entity.at, 1));
    });
    answer.reply.body = std::move(found);
  }

  template <class Other>
  void operator()(const Other&) const {
    refuse(WireRefusal::unsupported, std::string(Other::kName) + ": is not a query");
  }
};

}  // namespace

AddressedReply answer_query(const World& world, const Query& query) {
  AddressedReply made{query.caller.session,
                      {.id = query.caller.request, .tick = world.next_tick() - 1}};
  std::visit(Asker{world, query, made}, query.question);
  return made;
}

}  // namespace mobmind::runtime
