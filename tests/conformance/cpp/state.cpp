#include "state.h"

namespace mobmind::conformance {

using namespace client;

namespace {

template <class Map, class Describe>
Json by_id(const Map& all, Describe describe) {
  Json object = Json::object();
  for (const auto& [id, value] : all) object[std::to_string(id)] = describe(value);
  return object;
}

Json describe_entity(const Entity& e, double tick) {
  const std::vector<double> times{tick, tick + 0.5, tick + 30};
  return {
      {"player", e.is_player},
      {"target", id_text(e.target)},
      {"names", append({e.archetype, e.faction, e.clip}, &e.effects, std::identity())},
      {"enums",
       {upper(EnumNameMobType(e.type)), upper(EnumNameMobState(e.state)),
        upper(EnumNameRate(e.rate)), upper(EnumNameStance(e.stance))}},
      {"flags", {e.detected, e.aggression, e.action_delay, e.untargetable}},
      {"health", {e.health, e.max_health}},
      {"profile", {e.sight_radius, e.sight_angle, e.turn_rate, e.radius}},
      {"velocity", point(e.velocity)},
      {"positions", append({}, &times, [&](double time) { return point(e.position_at(time)); })},
      {"yaws", append({}, &times, [&](double time) { return e.yaw_at(time); })},
      {"before", Json::array({point(e.position_at(tick - 4)), e.yaw_at(tick - 4)})},
  };
}

}  // namespace

Json point(Vec3 at) { return {at.x, at.y, at.z}; }

std::string upper(std::string name) {
  if (name.ends_with('_')) name.pop_back();
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return name;
}

Json held_by(const Client& client) {
  const Replica& held = client.replica();
  return {
      {"tick", client.tick()},
      {"entities",
       by_id(held.entities(), [&](const Entity& e) { return describe_entity(e, client.tick()); })},
      {"doors", by_id(held.doors(),
                      [](const Door& d) {
                        return Json{d.open, point(d.min), point(d.max)};
                      })},
      {"lamps", by_id(held.lamps(),
                      [](const Lamp& l) {
                        return Json{l.on, point(l.at), l.radius, l.intensity};
                      })},
      {"obstacles", by_id(held.obstacles(),
                          [](const Obstacle& o) {
                            return Json{point(o.min), point(o.max), o.yaw, o.blocks_sight};
                          })},
      {"regions", by_id(held.regions(),
                        [](const Region& r) {
                          return Json{r.name, point(r.min), point(r.max), r.safe, r.cost};
                        })},
      {"things", by_id(held.things(),
                       [](const Thing& t) {
                         return Json{t.tag, point(t.at)};
                       })},
  };
}

const char* kind_of(const Error& error) {
  using Why = wire::CloseReason;
  if (error.kind == ErrorKind::protocol) return "protocol";
  if (error.kind == ErrorKind::tls) return "tls";
  if (error.kind != ErrorKind::closed_by_server) return "connection";
  if (error.reason == Why::unsupported_version) return "version";
  const bool is_token = error.reason == Why::bad_token || error.reason == Why::token_expired ||
                        error.reason == Why::forbidden;
  return is_token ? "token" : "closed";
}

}  // namespace mobmind::conformance
