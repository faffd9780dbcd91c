// The C++ library's part in the conformance test. See ../README.md.

#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "acts.h"
#include "mobmind/client.h"

namespace mobmind::conformance {

namespace {

using namespace client;
using Json = nlohmann::json;

constexpr auto kDeadline = std::chrono::seconds(120);

Json point(Vec3 at) { return {at.x, at.y, at.z}; }

std::string upper(std::string name) {
  if (name.ends_with('_')) name.pop_back();
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return name;
}

template <class Items, class Describe>
Json append(Json list, const Items* items, Describe describe) {
  if (items == nullptr) return list;
  for (const auto& item : *items) list.push_back(describe(item));
  return list;
}

template <class Map, class Describe>
Json by_id(const Map& all, Describe describe) {
  Json object = Json::object();
  for (const auto& [id, value] : all) object[std::to_string(id)] = describe(value);
  return object;
}

std::string id_text(EntityId id) { return std::to_string(id); }
Json wire_point(const wire::Vec3* at) { return point(vec_of(at)); }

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
  };
}

Json describe_error(const Error& error) {
  const char* kind = "connection";
  if (error.kind == ErrorKind::closed_by_server) {
    using Why = wire::CloseReason;
    const bool is_token = error.reason == Why::bad_token || error.reason == Why::token_expired ||
                          error.reason == Why::forbidden;
    kind = is_token ? "token" : "closed";
    if (error.reason == Why::unsupported_version) kind = "version";
  }
  return {{"error", kind}, {"message", error.message}};
}

class Driver {
 public:
  explicit Driver(Options options) : client_(loop_, std::move(options)) {
    client_.on_connected = [this](const auto& welcome) { resumed_.push_back(welcome.resumed()); };
    client_.on_error = [this](const Error& error) {
      if (resumed_.empty()) first_error_ = error;
    };
    client_.on_target_changed = note<wire::TargetChanged>("changed");
    client_.on_target_found = note<wire::TargetFound>("found");
    client_.on_target_lost = note<wire::TargetLost>("lost");
  }

  Json connect() {
    wait([&] { return client_.is_synced() || first_error_; });
    return first_error_ ? describe_error(*first_error_) : state();
  }

  Json answer(const std::string& verb, std::istream& words) {
    if (verb == "ask") return ask();
    std::string act;
    Tick tick = 0;
    if (verb == "play" && words >> act >> tick) return play(act, tick);
    if (verb == "watch") words >> tick;
    if (verb == "narrow") client_.subscribe(Subscription::area({0, 0, 0}, {8, 0, 8}));
    wait([&] { return client_.is_synced() && client_.tick() >= tick; });
    return state();
  }

 private:
  template <class Event>
  std::function<void(const Entity&, const Event&)> note(const char* what) {
    return [this, what](const Entity& mob, const Event& event) {
      targets_.push_back(fmt::format("{} {} {}", mob.id, what, event.target()));
    };
  }

  void wait(const std::function<bool()>& done) {
    if (!loop_.poll_until(done, kDeadline)) throw std::runtime_error("the deadline has passed");
  }

  Json state() const {
    const Replica& held = client_.replica();
    const Json replica = {
        {"tick", client_.tick()},
        {"entities", by_id(held.entities(),
                           [&](const Entity& e) { return describe_entity(e, client_.tick()); })},
        {"doors", by_id(held.doors(),
                        [](const Door& d) {
                          return Json{d.open, point(d.min), point(d.max)};
                        })},
        {"lamps", by_id(held.lamps(),
                        [](const Lamp& l) {
                          return Json{l.on, point(l.at), l.radius, l.intensity};
                        })},
        {"things", by_id(held.things(),
                         [](const Thing& t) {
                           return Json{t.tag, point(t.at)};
                         })},
    };
    return {{"replica", replica}, {"resumed", resumed_}, {"targets", targets_}};
  }

  Json play(const std::string& act, Tick tick) {
    Json results = Json::array();
    for (Command& command : commands_of(act)) {
      client_.send(std::move(command), [&results, place = results.size()](const Result& result) {
        results[place] = result.ok() ? Json{result.tick, id_text(result.id)}
                                     : Json{upper(EnumNameRefusal(result.refusal))};
      });
      results.push_back(nullptr);
    }
    client_.ask(request::step_to(tick), [&](const Result& result) {
      if (result.lost) client_.ask(request::step_to(tick));
    });
    wait([&] { return client_.pending() == 0; });
    return results;
  }

  template <class Body, class Describe>
  Json query(Request<Body> request, Describe describe) {
    Json answer;
    client_.ask(std::move(request), [&](const Result& result, const Body* body) {
      answer = body != nullptr ? Json(describe(*body)) : Json(result.message);
    });
    wait([&] { return client_.pending() == 0; });
    return answer;
  }

  Json ask() {
    Json all;
    all["sight"] = query(request::sight(kGuard), [](const auto& a) {
      return append({a.radius(), a.angle(), id_text(a.target())}, a.visible(), id_text);
    });
    all["enemies"] = query(request::nearby_enemies(kHero),
                           [](const auto& a) { return append(Json::array(), a.mobs(), id_text); });
    all["path"] = query(request::path({14.5, 0, 2.5}, {44.5, 0, 4.5}), [](const auto& a) {
      return append(Json::array({a.length()}), a.points(), wire_point);
    });
    all["clear"] = query(request::line_of_sight({2, 1, 2}, {20, 1, 2}),
                         [](const auto& a) { return a.clear(); });
    all["why"] = query(request::why(kGuard, kHero), [](const auto& a) {
      return append(Json::array({text_of(a.why_state())}), a.candidates(),
                    [](const auto* candidate) { return text_of(candidate->why()); });
    });
    all["points"] = query(request::random_points(3, kWolf),
                          [](const auto& a) { return append({}, a.points(), wire_point); });
    all["templates"] = query(request::list_worlds(),
                             [](const auto& a) { return append({}, a.templates(), text_of); });
    return all;
  }

  Loop loop_;
  Client client_;
  std::optional<Error> first_error_;
  std::vector<bool> resumed_;
  std::vector<std::string> targets_;
};

void run(const std::vector<std::string>& arguments) {
  Options options;
  options.role = arguments.at(1) == "host" ? wire::Role::host : wire::Role::observer;
  options.servers = {arguments.at(2)};
  options.world = arguments.at(3);
  options.token = arguments.at(4);
  if (!arguments.at(5).empty()) options.tls = TlsOptions{.ca_file = arguments.at(5)};
  options.connect_timeout = std::chrono::seconds(60);

  Driver driver(std::move(options));
  const Json first = driver.connect();
  std::cout << first << std::endl;
  if (first.contains("error")) return;
  for (std::string verb; std::cin >> verb;) std::cout << driver.answer(verb, std::cin) << std::endl;
}

}  // namespace

}  // namespace mobmind::conformance

int main(int count, char** arguments) try {
  mobmind::conformance::run({arguments, arguments + count});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
