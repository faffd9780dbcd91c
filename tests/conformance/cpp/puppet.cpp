// This is the C++ library's part in the transcripts. See ../README.md.

#include <poll.h>

#include <iostream>

#include "state.h"

namespace mobmind::conformance {

namespace {

using namespace client;

template <class... Words>
void say(const Words&... words) {
  ((std::cout << words << ' '), ...) << std::endl;
}

Options options_of(const Json& given) {
  Options options;
  options.servers = given.at("servers");
  options.role = given.at("role") == "host" ? wire::Role::host : wire::Role::observer;
  options.fresh_token = [tokens = 0]() mutable { return std::to_string(++tokens); };
  const std::string authority = given.at("ca");
  if (!authority.empty()) options.tls = TlsOptions{authority, given.at("name")};
  options.reconnect = given.at("reconnect");
  options.connect_timeout = Duration(given.at("timeout_ms").get<int>());
  options.give_up_after = Duration(given.at("give_up_ms").get<int>());
  options.first_backoff = Duration(1);
  options.max_pending = given.at("max_pending");
  return options;
}

void listen_to(Client& client) {
  const auto note = [](const char* what) {
    return [what](const Entity& mob, const auto&) { say("call", what, mob.id, mob.target); };
  };
  client.on_target_changed = note("changed");
  client.on_target_found = note("found");
  client.on_target_lost = note("lost");
  client.on_connected = [](const auto& welcome) {
    say("call connected", welcome.world()->epoch());
  };
  client.on_synced = [] { say("call synced"); };
  client.on_tick = [](const wire::Batch& batch) { say("call tick", batch.tick()); };
  client.on_added = [](const Entity& entity) { say("call added", entity.id); };
  client.on_removed = [](const Entity& entity) { say("call removed", entity.id); };
  client.on_error = [](const Error& error) {
    if (!error.will_retry) say("call stopped", kind_of(error), error.message);
  };
  client.on<wire::Say>([&client](EntityId, const wire::Say& line) {
    say("call said", text_of(line.text()));
    if (text_of(line.text()) == "close") client.close();
  });
}

ResultCallback report(std::uint64_t label, bool is_command) {
  return [=](const Result& result) {
    if (result.lost) return say(label, "lost");
    if (result.ok())
      return is_command ? say(label, "ok", result.tick, result.id) : say(label, "ok");
    say(label, "refused", upper(EnumNameRefusal(result.refusal)), result.message);
  };
}

void obey(Client& client, const std::string& verb) {
  if (verb == "state")
    return say("state", Json{{"replica", held_by(client)}, {"now", client.now()}});
  if (verb == "restart") return client.restart();
  std::uint64_t number = 0;
  std::cin >> number;
  if (verb == "step") return client.ask(request::step(number), report(number, false));
  if (verb == "follow") {
    Subscription around = Subscription::follow(number, 30);
    around.kinds = {wire::EventBody::TargetChanged};
    return client.subscribe(around);
  }
  const Command huge = command::set_faction(number, std::string(1000, 'x'));
  client.send(verb == "huge" ? huge : command::remove(number), report(number, true));
  if (verb == "close") client.close();
}

bool has_input() {
  pollfd input{.fd = 0, .events = POLLIN};
  return std::cin.rdbuf()->in_avail() > 0 || poll(&input, 1, 0) > 0;
}

}  // namespace

void run_puppet(const Json& options) {
  std::ios::sync_with_stdio(false);
  Loop loop;
  Client client(loop, options_of(options));
  listen_to(client);
  for (std::string verb;; std::cin.ignore()) {
    while (!has_input()) loop.poll(Duration(5));
    if (!(std::cin >> verb)) return;
    obey(client, verb);
  }
}

}  // namespace mobmind::conformance
