// This is the C++ library's part in the conformance test. See ../README.md.

#include <fmt/core.h>

#include <cstdlib>
#include <iostream>

#include "acts.h"
#include "state.h"

namespace mobmind::conformance {

namespace {

using namespace client;

constexpr auto kDeadline = std::chrono::seconds(120);

Json wire_point(const wire::Vec3* at) { return point(vec_of(at)); }

class Driver {
 public:
  explicit Driver(Options options) : client_(loop_, std::move(options)) {
    client_.on_connected = [this](const auto& welcome) { resumed_.push_back(welcome.resumed()); };
    client_.on_error = [this](const Error& error) {
      if (resumed_.empty()) first_error_ = error;
    };
    client_.on_event = [this](const wire::Event& event) {
      if (Json news = news_of(event); !news.is_null()) news_.push_back(std::move(news));
    };
    client_.on_target_changed = note<wire::TargetChanged>("changed");
    client_.on_target_found = note<wire::TargetFound>("found");
    client_.on_target_lost = note<wire::TargetLost>("lost");
  }

  Json connect() {
    wait([&] { return client_.is_synced() || first_error_; });
    if (!first_error_) return state();
    return {{"error", kind_of(*first_error_)}, {"message", first_error_->message}};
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
    return {{"replica", held_by(client_)},
            {"resumed", resumed_},
            {"targets", targets_},
            {"news", news_}};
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
  Json news_ = Json::array();
};

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 2) return run_puppet(Json::parse(arguments[1]));
  Options options;
  options.role = arguments.at(1) == "host" ? wire::Role::host : wire::Role::observer;
  options.servers = {arguments.at(2)};
  options.world = arguments.at(3);
  options.token = arguments.at(4);
  if (!arguments.at(5).empty()) options.tls = TlsOptions{.ca_file = arguments.at(5)};
  options.connect_timeout = std::chrono::seconds(60);
  const char* encoding = std::getenv("MOBMIND_ENCODING");
  options.compact = encoding != nullptr && std::string_view(encoding) == "compact";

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
