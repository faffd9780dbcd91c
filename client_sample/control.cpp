// These subcommands each ask one thing of a server and end. A refusal exits with 1.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <regex>

#include "event_text.h"
#include "program.h"

namespace mobmind::sample {

namespace {

enum class Standing { observer, lobby_observer, lobby_host };

class Asker {
 public:
  Asker(const ServerFlags& server, Standing standing,
        std::optional<Subscription> subscription = Subscription::none())
      : connection_(loop_, options_for(server, standing, std::move(subscription))) {
    connection_.wait_for_welcome(server.connect_seconds);
    if (standing == Standing::observer) connection_.wait_for_snapshot();
  }

  Client& client() { return connection_.client(); }

  // It throws Failure unless the request is answered.
  template <class Body, class Take = std::nullptr_t>
  void ask(Request<Body> request, Take take = nullptr) {
    std::optional<Result> result;
    client().ask(std::move(request), [&](const Result& answered, auto... body) {
      if constexpr (sizeof...(body) > 0) {
        if (answered.ok()) take(*body...);
      }
      result = answered;
    });
    while (!result) {
      loop_.poll(Duration(20));
      if (!result) connection_.check();
    }
    if (!result->ok()) throw Failure(kFailedCheck, printable(result->message));
  }

 private:
  static Options options_for(const ServerFlags& server, Standing standing,
                             std::optional<Subscription> subscription) {
    Options options = options_of(server, "control");
    options.lobby = standing != Standing::observer;
    if (standing == Standing::lobby_host) options.role = wire::Role::host;
    if (!options.lobby) options.subscription = std::move(subscription);
    return options;
  }

  Loop loop_;
  MainConnection connection_;
};

std::string shown(const flatbuffers::String* text) { return printable(text_of(text)); }

// Only a connection that joins a world learns which one is the default.
std::string world_of(const ServerFlags& server) {
  return !server.world.empty() ? server.world : Asker(server, Standing::observer).client().world();
}

std::string_view without_underscore(std::string_view name) {
  return name.substr(0, name.find('_'));
}

// A shell eats quotes and brackets, so words and lists of numbers may go without.
std::string as_toml(const std::string& value) {
  static const std::string number = R"([-+]?\d+(\.\d+)?([eE][-+]?\d+)?)";
  constexpr std::size_t kLongestBare = 1024;
  if (value == "true" || value == "false" || value.find_first_of("[{\"'") == 0) return value;
  if (value.size() > kLongestBare) return json_quoted(value);
  // TOML's numbers end at 2^63, and an id may be written as text.
  if (std::regex_match(value, std::regex(R"(\d{19,})"))) return json_quoted(value);
  if (std::regex_match(value, std::regex(number))) return value;
  if (std::regex_match(value, std::regex(number + "(," + number + ")+"))) return "[" + value + "]";
  return json_quoted(value);
}

Multipliers multipliers_of(const ControlFlags& flags) {
  Multipliers multiply;
  const std::map<std::string, float*> stats{{"health", &multiply.health},
                                            {"damage", &multiply.damage},
                                            {"damage_taken", &multiply.damage_taken},
                                            {"armour", &multiply.armour},
                                            {"speed", &multiply.speed},
                                            {"sight", &multiply.sight},
                                            {"cooldown", &multiply.cooldown}};
  for (const auto& [stat, factor] : flags.multiply) {
    if (!stats.contains(stat))
      throw Failure(kBadInput, "--multiply: there is no stat " + json_quoted(stat));
    *stats.at(stat) = factor;
  }
  return multiply;
}

void print_world(const wire::WorldInfo& world) {
  const char* state = world.ending()    ? "ending"
                      : world.stepped() ? "stepped"
                      : world.paused()  ? "paused"
                                        : "running";
  fmt::print("{:<24} {:<16} {:<8} {:>9} {:>8} {:>8}  {}\n", shown(world.name()),
             shown(world.template_name()), state, world.tick(), world.mobs(), world.players(),
             shown(world.content()));
}

// It returns whether the template took its files.
bool print_reload(const wire::ReloadedTemplate& source) {
  const std::string name = shown(source.name());
  const bool is_taken = text_of(source.error()).empty();
  if (is_taken) {
    fmt::print("{}: {} as {}\n", name, source.added() ? "added" : "reloaded",
               shown(source.content()));
  } else {
    fmt::print(stderr, "error: {} is unchanged: {}\n", name, shown(source.error()));
  }
  for (const wire::ReloadedWorld* world : *source.worlds()) {
    const std::string error = shown(world->error());
    fmt::print("  world {}: {}\n", shown(world->name()),
               is_taken        ? "takes it"
               : error.empty() ? "unchanged"
                               : error);
  }
  for (const flatbuffers::String* change : *source.needs_restart()) {
    fmt::print("  needs a restart: {}\n", shown(change));
  }
  return is_taken;
}

}  // namespace

ExitCode list_entities(const ServerFlags& server, const ControlFlags&) {
  Asker asker(server, Standing::observer, std::nullopt);
  std::map<EntityId, const Entity*> sorted;
  for (const auto& [id, entity] : asker.client().replica().entities()) sorted[id] = &entity;
  constexpr std::string_view kRow = "{:>16}  {:<16} {:<7} {:>13}  {:<22} {:>16}  {}\n";
  fmt::print(kRow, "ID", "ARCHETYPE", "STATE", "HEALTH", "AT", "TARGET", "LABEL");
  for (const auto& [id, entity] : sorted) {
    const Vec3 at = entity->position_at(asker.client().tick());
    fmt::print(kRow, id, entity->is_player ? "(player)" : printable(entity->archetype),
               without_underscore(wire::EnumNameMobState(entity->state)),
               fmt::format("{:.0f}/{:.0f}", entity->health, entity->max_health),
               fmt::format("{:.1f},{:.1f},{:.1f}", at.x, at.y, at.z), entity->target,
               printable(entity->label));
  }
  return kSuccess;
}

ExitCode explain_mob(const ServerFlags& server, const ControlFlags& flags) {
  Asker(server, Standing::observer)
      .ask(request::why(flags.id, flags.candidate), [](const wire::WhyAnswer& why) {
        std::string text;
        write_outline(text, *wire::WhyAnswerTypeTable(),
                      reinterpret_cast<const flatbuffers::Table&>(why));
        fmt::print("{}", text);
      });
  return kSuccess;
}

// The server reads the keys as it reads a world file's, so every command works here.
ExitCode run_command(const ServerFlags& server, const ControlFlags& flags) {
  std::string script = fmt::format("do = {}\n", json_quoted(flags.name));
  for (const std::string& pair : flags.keys) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) {
      throw Failure(kBadInput, fmt::format("{} is not KEY=VALUE", json_quoted(pair)));
    }
    script += fmt::format("{} = {}\n", pair.substr(0, equals), as_toml(pair.substr(equals + 1)));
  }
  const std::string world = world_of(server);
  std::string refusal;
  const auto take = [&](const wire::RunResults& run) {
    for (const wire::CommandResult* result : *run.results()) {
      refusal = shown(result->message());
      if (result->refusal() != wire::Refusal::none) continue;
      fmt::print("done in tick {}{}\n", result->tick(),
                 result->id() != 0 ? fmt::format(": mob {}", result->id()) : "");
    }
  };
  Asker(server, Standing::lobby_host)
      .ask(request::run_commands(flags.host, {}, 0, script).in(world), take);
  if (!refusal.empty()) throw Failure(kFailedCheck, refusal);
  return kSuccess;
}

ExitCode list_worlds(const ServerFlags& server, const ControlFlags&) {
  Asker(server, Standing::lobby_observer)
      .ask(request::list_worlds(), [](const wire::WorldList& list) {
        fmt::print("{:<24} {:<16} {:<8} {:>9} {:>8} {:>8}  CONTENT\n", "NAME", "TEMPLATE", "STATE",
                   "TICK", "MOBS", "PLAYERS");
        for (const wire::WorldInfo* world : *list.worlds()) print_world(*world);
        for (const flatbuffers::String* name : *list.templates())
          fmt::print("template {}\n", shown(name));
      });
  return kSuccess;
}

ExitCode create_world(const ServerFlags& server, const ControlFlags& flags) {
  const Multipliers multiply = multipliers_of(flags);
  Asker(server, Standing::lobby_host)
      .ask(request::create_world(flags.name, flags.template_name, flags.seed, flags.stepped,
                                 static_cast<float>(flags.expire_after), multiply),
           print_world);
  return kSuccess;
}

ExitCode destroy_world(const ServerFlags& server, const ControlFlags& flags) {
  Asker(server, Standing::lobby_host).ask(request::destroy_world(flags.name));
  return kSuccess;
}

// Each node of a cluster has its own copy of the files.
ExitCode reload_worlds(const ServerFlags& server, const ControlFlags&) {
  bool is_all_taken = true;
  for (const std::string& address : server.servers) {
    ServerFlags one = server;
    one.servers = {address};
    if (server.servers.size() > 1) fmt::print("{}\n", printable(address));
    Asker(one, Standing::lobby_host).ask(request::reload(), [&](const wire::ReloadReport& report) {
      for (const wire::ReloadedTemplate* source : *report.templates())
        is_all_taken &= print_reload(*source);
    });
  }
  return is_all_taken ? kSuccess : kFailedCheck;
}

ExitCode kick(const ServerFlags& server, const ControlFlags& flags) {
  const std::string world = world_of(server);
  Asker(server, Standing::lobby_host).ask(request::kick(flags.id).in(world));
  return kSuccess;
}

}  // namespace mobmind::sample
