#pragma once

// What to pass to Session::send() and Session::ask(). The schema documents each field.

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mobmind/wire.h"

namespace mobmind::client {

// Writes a table. It may run more than once, and later, so it must own what it captures.
using TableWriter = std::function<flatbuffers::Offset<void>(flatbuffers::FlatBufferBuilder&)>;

struct Command {
  wire::CommandBody kind = wire::CommandBody::NONE;
  TableWriter write;
};

// `Body` is the table that answers it, or void.
template <class Body>
struct Request {
  wire::RequestBody kind = wire::RequestBody::NONE;
  TableWriter write;
};

// What is absent stays as it was.
struct PlayerUpdate {
  EntityId id = 0;
  Vec3 at;
  std::optional<float> yaw;
  Vec3 velocity;
  std::optional<wire::Stance> stance;
  std::optional<float> light;
  std::optional<float> health;
  std::optional<float> armour;
  std::optional<float> view_radius;
};

struct RouteStop {
  Vec3 at;
  float wait = 0;
};

struct NewMob {
  // 0 lets the server choose: see Result::id.
  EntityId id = 0;
  std::string archetype;
  Vec3 at;
  float yaw = 0;
  std::vector<RouteStop> route;
  wire::RouteMode route_mode = wire::RouteMode::loop;
  EntityId leader = 0;
  std::optional<float> health;
};

struct LampUpdate {
  std::uint64_t id = 0;
  std::optional<bool> on;
  std::optional<Vec3> at;
  std::optional<float> radius;
  std::optional<float> intensity;
};

struct MobPosition {
  EntityId mob = 0;
  Vec3 at;
  std::optional<float> yaw;
};

namespace command {

Command set_player(PlayerUpdate player);
Command set_players(std::vector<PlayerUpdate> players);
Command walk(EntityId player, Vec3 to, float speed = 3.5F);
Command remove(EntityId id);
Command spawn(NewMob mob);
Command damage(EntityId target, EntityId source, float amount, std::string limb = {});
Command heal(EntityId target, EntityId source, float amount);
Command set_health(EntityId target, float health, std::optional<float> max_health = {});
Command kill(EntityId target, EntityId source = 0);
Command revive(EntityId target, std::optional<float> health = {});
Command use_skill(EntityId source, std::string skill, EntityId target);
Command apply_effect(EntityId target, EntityId source, std::string effect,
                     std::optional<float> duration = {});
Command taunt(EntityId mob, EntityId source, float duration = 3);
Command make_noise(Vec3 at, float loudness = 1, EntityId source = 0);
Command speak(EntityId mob, EntityId source);
Command set_door(std::uint64_t id, bool open);
Command set_lamp(LampUpdate lamp);
Command set_thing(std::uint64_t id, std::string tag, Vec3 at, std::string effect = {});
Command remove_thing(std::uint64_t id);
Command set_faction(EntityId id, std::string faction);
Command set_untargetable(EntityId id, bool value = true);
Command teleport(EntityId mob, Vec3 to, std::optional<float> yaw = {}, bool home = false);
Command knockback(EntityId mob, Vec3 direction, float distance, float speed = 12);
Command order_move(EntityId mob, Vec3 to, std::optional<float> speed = {});
Command order_follow(EntityId mob, EntityId leader);
Command order_attack(EntityId mob, EntityId target);
Command order_seek(EntityId mob, std::string tag);
Command release(EntityId mob);
Command set_rate(EntityId mob, float interval);
Command recalculate(EntityId mob);
Command report(std::vector<MobPosition> mobs);

}  // namespace command

namespace request {

Request<wire::SightAnswer> sight(EntityId mob);
Request<wire::NearbyEnemiesAnswer> nearby_enemies(EntityId player);
Request<wire::PathAnswer> path(Vec3 start, Vec3 goal, float radius = 0);
Request<wire::LineOfSightAnswer> line_of_sight(Vec3 start, Vec3 goal);
Request<wire::WhyAnswer> why(EntityId mob, EntityId candidate = 0);
Request<wire::RandomPointsAnswer> random_points(std::uint32_t count, std::uint64_t seed,
                                                std::optional<Vec3> around = {}, float radius = 10);
Request<wire::WorldList> list_worlds();
Request<wire::WorldInfo> create_world(std::string name, std::string template_name,
                                      std::uint64_t seed = 0, bool stepped = false);
Request<void> destroy_world(std::string name);
// Takes a mob, with its state, into another world. The move outlasts a cut connection.
Request<wire::MovedMob> move_mob(EntityId mob, std::string world, Vec3 at,
                                 std::optional<float> yaw = {}, EntityId new_id = 0);
Request<void> step(std::uint32_t ticks = 1);
Request<void> step_to(Tick tick);
Request<void> set_paused(bool paused);

}  // namespace request

// The fate of a command or a request.
struct Result {
  bool ok() const { return refusal == wire::Refusal::none && !lost; }

  // `busy` and `limit` can also come from the library, for what it cannot queue or send.
  wire::Refusal refusal = wire::Refusal::none;
  // No answer will come. A lost command may or may not have been applied.
  bool lost = false;
  std::string message;
  Tick tick = 0;
  // The mob that a spawn made.
  EntityId id = 0;
};

using ResultCallback = std::function<void(const Result&)>;

}  // namespace mobmind::client
