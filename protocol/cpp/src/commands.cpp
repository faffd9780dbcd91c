#include "mobmind/commands.h"

namespace mobmind::client {

namespace {

using Builder = flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

// Stands for a struct field that may be absent, for the length of one call.
template <class Struct>
struct Field {
  operator const Struct*() const { return value ? &*value : nullptr; }

  std::optional<Struct> value;
};

// encode() turns each argument into what the generated Create function takes.
template <class Scalar>
requires std::is_scalar_v<Scalar> Scalar encode(Builder&, Scalar value) { return value; }

Field<wire::Vec3> encode(Builder&, Vec3 at) { return {wire::Vec3(at.x, at.y, at.z)}; }

Field<wire::Vec3> encode(Builder& builder, std::optional<Vec3> at) {
  return at ? encode(builder, *at) : Field<wire::Vec3>{};
}

Field<wire::OptionalFloat> encode(Builder&, std::optional<float> value) { return {{value}}; }

Field<wire::OptionalBool> encode(Builder&, std::optional<bool> value) {
  if (!value) return {};
  return {wire::OptionalBool(*value)};
}

Field<wire::OptionalStance> encode(Builder&, std::optional<wire::Stance> value) {
  return {{value}};
}

Offset<flatbuffers::String> encode(Builder& builder, const std::string& text) {
  return builder.CreateString(text);
}

struct Route {
  std::vector<RouteStop> stops;
  wire::RouteMode mode;
};

Offset<wire::SetPlayer> encode(Builder& builder, const PlayerUpdate& player);
Offset<wire::MobPosition> encode(Builder& builder, const MobPosition& position);
Offset<wire::RouteStop> encode(Builder& builder, const RouteStop& stop);
Offset<wire::Route> encode(Builder& builder, const Route& route);

template <class Item>
auto encode(Builder& builder, const std::vector<Item>& items) {
  std::vector<decltype(encode(builder, items[0]))> tables;
  tables.reserve(items.size());
  for (const Item& item : items) tables.push_back(encode(builder, item));
  return builder.CreateVector(tables);
}

// The fields are in the schema's order.
template <class Table, class... Parameters, class... Fields>
Offset<Table> table(Builder& builder, Offset<Table> (*create)(Builder&, Parameters...),
                    const Fields&... fields) {
  return create(builder, encode(builder, fields)...);
}

Offset<wire::SetPlayer> encode(Builder& builder, const PlayerUpdate& player) {
  return table(builder, wire::CreateSetPlayer, player.id, player.at, player.yaw, player.velocity,
               player.stance, player.light, player.health, player.armour, player.view_radius);
}

Offset<wire::MobPosition> encode(Builder& builder, const MobPosition& position) {
  return table(builder, wire::CreateMobPosition, position.mob, position.at, position.yaw);
}

Offset<wire::RouteStop> encode(Builder& builder, const RouteStop& stop) {
  return table(builder, wire::CreateRouteStop, stop.at, stop.wait);
}

Offset<wire::Route> encode(Builder& builder, const Route& route) {
  if (route.stops.empty()) return {};
  return table(builder, wire::CreateRoute, route.stops, route.mode);
}

template <class Create, class... Fields>
TableWriter writer(Create create, Fields... fields) {
  return [create, ... kept = std::move(fields)](Builder& builder) {
    return table(builder, create, kept...).Union();
  };
}

template <class Table, class... Parameters, class... Fields>
Command command_of(Offset<Table> (*create)(Builder&, Parameters...), Fields... fields) {
  return {wire::CommandBodyTraits<Table>::enum_value, writer(create, std::move(fields)...)};
}

template <class Answer, class Table, class... Parameters, class... Fields>
Request<Answer> request_of(Offset<Table> (*create)(Builder&, Parameters...), Fields... fields) {
  return {wire::RequestBodyTraits<Table>::enum_value, writer(create, std::move(fields)...)};
}

}  // namespace

namespace command {

Command set_player(PlayerUpdate player) {
  return {wire::CommandBody::SetPlayer,
          [player](Builder& builder) { return encode(builder, player).Union(); }};
}

Command set_players(std::vector<PlayerUpdate> players) {
  return command_of(wire::CreateSetPlayers, std::move(players));
}

Command walk(EntityId player, Vec3 to, float speed) {
  return command_of(wire::CreateWalk, player, to, speed);
}

Command remove(EntityId id) { return command_of(wire::CreateRemove, id); }

Command spawn(NewMob mob) {
  return command_of(wire::CreateSpawn, mob.id, std::move(mob.archetype), mob.at, mob.yaw,
                    Route{std::move(mob.route), mob.route_mode}, mob.leader, mob.health);
}

Command damage(EntityId target, EntityId source, float amount, std::string limb) {
  return command_of(wire::CreateDamage, target, source, amount, std::move(limb));
}

Command heal(EntityId target, EntityId source, float amount) {
  return command_of(wire::CreateHeal, target, source, amount);
}

Command set_health(EntityId target, float health, std::optional<float> max_health) {
  return command_of(wire::CreateSetHealth, target, health, max_health);
}

Command kill(EntityId target, EntityId source) {
  return command_of(wire::CreateKill, target, source);
}

Command revive(EntityId target, std::optional<float> health) {
  return command_of(wire::CreateRevive, target, health);
}

Command use_skill(EntityId source, std::string skill, EntityId target) {
  return command_of(wire::CreateUseSkill, source, std::move(skill), target);
}

Command apply_effect(EntityId target, EntityId source, std::string effect,
                     std::optional<float> duration) {
  return command_of(wire::CreateApplyEffect, target, source, std::move(effect), duration);
}

Command taunt(EntityId mob, EntityId source, float duration) {
  return command_of(wire::CreateTaunt, mob, source, duration);
}

Command make_noise(Vec3 at, float loudness, EntityId source) {
  return command_of(wire::CreateMakeNoise, at, loudness, source);
}

Command speak(EntityId mob, EntityId source) { return command_of(wire::CreateSpeak, mob, source); }

Command set_door(std::uint64_t id, bool open) { return command_of(wire::CreateSetDoor, id, open); }

Command set_lamp(LampUpdate lamp) {
  return command_of(wire::CreateSetLamp, lamp.id, lamp.on, lamp.at, lamp.radius, lamp.intensity);
}

Command set_thing(std::uint64_t id, std::string tag, Vec3 at, std::string effect) {
  return command_of(wire::CreateSetThing, id, std::move(tag), at, std::move(effect));
}

Command remove_thing(std::uint64_t id) { return command_of(wire::CreateRemoveThing, id); }

Command set_faction(EntityId id, std::string faction) {
  return command_of(wire::CreateSetFaction, id, std::move(faction));
}

Command set_untargetable(EntityId id, bool value) {
  return command_of(wire::CreateSetUntargetable, id, value);
}

Command teleport(EntityId mob, Vec3 to, std::optional<float> yaw, bool home) {
  return command_of(wire::CreateTeleport, mob, to, yaw, home);
}

Command knockback(EntityId mob, Vec3 direction, float distance, float speed) {
  return command_of(wire::CreateKnockback, mob, direction, distance, speed);
}

Command order_move(EntityId mob, Vec3 to, std::optional<float> speed) {
  return command_of(wire::CreateOrderMove, mob, to, speed);
}

Command order_follow(EntityId mob, EntityId leader) {
  return command_of(wire::CreateOrderFollow, mob, leader);
}

Command order_attack(EntityId mob, EntityId target) {
  return command_of(wire::CreateOrderAttack, mob, target);
}

Command order_seek(EntityId mob, std::string tag) {
  return command_of(wire::CreateOrderSeek, mob, std::move(tag));
}

Command release(EntityId mob) { return command_of(wire::CreateRelease, mob); }

Command set_rate(EntityId mob, float interval) {
  return command_of(wire::CreateSetRate, mob, interval);
}

Command recalculate(EntityId mob) { return command_of(wire::CreateRecalculate, mob); }

Command report(std::vector<MobPosition> mobs) {
  return command_of(wire::CreateReport, std::move(mobs));
}

}  // namespace command

namespace request {

Request<wire::SightAnswer> sight(EntityId mob) {
  return request_of<wire::SightAnswer>(wire::CreateSightQuery, mob);
}

Request<wire::NearbyEnemiesAnswer> nearby_enemies(EntityId player) {
  return request_of<wire::NearbyEnemiesAnswer>(wire::CreateNearbyEnemiesQuery, player);
}

Request<wire::PathAnswer> path(Vec3 start, Vec3 goal, float radius) {
  return request_of<wire::PathAnswer>(wire::CreatePathQuery, start, goal, radius);
}

Request<wire::LineOfSightAnswer> line_of_sight(Vec3 start, Vec3 goal) {
  return request_of<wire::LineOfSightAnswer>(wire::CreateLineOfSightQuery, start, goal);
}

Request<wire::WhyAnswer> why(EntityId mob, EntityId candidate) {
  return request_of<wire::WhyAnswer>(wire::CreateWhyQuery, mob, candidate);
}

Request<wire::RandomPointsAnswer> random_points(std::uint32_t count, std::uint64_t seed,
                                                std::optional<Vec3> around, float radius) {
  return request_of<wire::RandomPointsAnswer>(wire::CreateRandomPointsQuery, count, seed, around,
                                              radius);
}

Request<wire::WorldList> list_worlds() {
  return request_of<wire::WorldList>(wire::CreateListWorlds);
}

Request<wire::WorldInfo> create_world(std::string name, std::string template_name,
                                      std::uint64_t seed, bool stepped) {
  return request_of<wire::WorldInfo>(wire::CreateCreateWorld, std::move(name),
                                     std::move(template_name), seed, stepped);
}

Request<void> destroy_world(std::string name) {
  return request_of<void>(wire::CreateDestroyWorld, std::move(name));
}

Request<wire::MovedMob> move_mob(EntityId mob, std::string world, Vec3 at, std::optional<float> yaw,
                                 EntityId new_id) {
  return request_of<wire::MovedMob>(wire::CreateMoveMob, mob, std::move(world), at, yaw, new_id);
}

Request<void> step(std::uint32_t ticks) {
  return request_of<void>(wire::CreateStep, ticks, Tick{0});
}

Request<void> step_to(Tick tick) { return request_of<void>(wire::CreateStep, 0U, tick); }

Request<void> set_paused(bool paused) { return request_of<void>(wire::CreateSetPaused, paused); }

}  // namespace request

}  // namespace mobmind::client
