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
      {"own", {e.mode, e.label, e.hidden, id_text(e.owner)}},
      {"visible_to", append(Json::array(), &e.visible_to, id_text)},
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
      {"projectiles", by_id(held.projectiles(),
                            [](const Projectile& p) {
                              return Json{p.skill, point(p.at), point(p.to), p.start};
                            })},
      {"zones", by_id(held.zones(),
                      [](const Zone& z) {
                        return Json{z.skill, point(z.at), z.radius, z.lasts};
                      })},
      {"things", by_id(held.things(),
                       [](const Thing& t) {
                         return Json{t.tag, point(t.at)};
                       })},
  };
}

Json news_of(const wire::Event& event) {
  if (const auto* e = event.body_as_Attack()) {
    return {"attack",    text_of(e->skill()), upper(EnumNameAim(e->aim())), point(vec_of(e->at())),
            e->radius(), e->windup()};
  }
  if (const auto* e = event.body_as_Landed())
    return append(Json::array({"landed", text_of(e->skill())}), e->victims(), id_text);
  if (const auto* e = event.body_as_Interrupted()) return {"interrupted", text_of(e->skill())};
  if (const auto* e = event.body_as_Signal()) return {"signal", text_of(e->signal())};
  if (const auto* e = event.body_as_KnockedBack()) return {"knocked_back", e->distance()};
  if (const auto* e = event.body_as_Light()) return {"light", e->ambient()};
  return nullptr;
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
