#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <cstdio>
#include <map>

#include "subcommands.h"

namespace mobmind::sample {

namespace {

constexpr const char* kVersion = "mobmind-client " MOBMIND_CLIENT_VERSION;
constexpr double kMostSeconds = 7 * 86'400;
constexpr double kLargestId = 18'446'744'073'709'551'615.0;

// CLI11's own checks let NaN through, and read 010 as 8.
template <class Number>
CLI::Validator within(double least, double most) {
  const auto check = [=](std::string& text) {
    Number number{};
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, number);
    const auto value = static_cast<double>(number);
    if (parsed.ec == std::errc() && parsed.ptr == end && value >= least && value <= most) {
      text = fmt::format("{}", number);
      return std::string();
    }
    return fmt::format("\"{}\" is not a {}number from {} to {}", text,
                       std::is_integral_v<Number> ? "whole " : "", least, most);
  };
  return {check, ""};
}

template <class Number>
CLI::Option* add_number(CLI::App& parser, const char* name, Number& value, double least,
                        double most, const char* help) {
  return parser.add_option(name, value, help)
      ->capture_default_str()
      ->transform(within<Number>(least, most));
}

template <class Number>
void add_number(CLI::App& parser, const char* name, std::optional<Number>& value, double least,
                double most, const char* help) {
  parser
      .add_option_function<Number>(
          name, [&value](const Number& given) { value = given; }, help)
      ->transform(within<Number>(least, most));
}

CLI::App& add_subcommand(CLI::App& program, const char* name, const char* summary,
                         ServerFlags& flags) {
  CLI::App& parser = *program.add_subcommand(name, summary);
  parser.set_version_flag("--version", kVersion);
  parser.add_option("--server", flags.servers, "Tried in turn (default: 127.0.0.1:7777)")
      ->delimiter(',')
      ->type_name("HOST:PORT");
  parser.add_option("--world", flags.world, "Default: the token's, or the server's first");
  parser.add_option("--token", flags.token, "From `mobmind token`")->envname("MOBMIND_TOKEN");
  parser.add_flag("--tls", flags.tls, "Connect over TLS");
  parser.add_option("--tls-ca", flags.tls_ca, "PEM certificates to trust; implies --tls");
  parser.add_option("--tls-name", flags.tls_name, "The name in the certificate; implies --tls");
  add_number(parser, "--connect-seconds", flags.connect_seconds, 0.1, kMostSeconds,
             "How long to wait for the first connection");
  add_number(parser, "--reconnect-seconds", flags.reconnect_seconds, 0, kMostSeconds,
             "How long to try after losing it; 0 is for ever");
  return parser;
}

void add_watch_flags(CLI::App& parser, WatchFlags& flags) {
  add_number(parser, "--seconds", flags.seconds, 0, kMostSeconds, "0 is until interrupted");
  parser.add_flag("--json", flags.json, "Print JSON lines, as `mobmind simulate` does");
  parser.add_option("--events", flags.events, "Only these, such as target_found,target_lost")
      ->delimiter(',');
  CLI::Option* follow =
      add_number(parser, "--follow", flags.follow, 1, kLargestId, "Only around this player");
  add_number(parser, "--radius", flags.radius, 0.1, 1000, "Metres around it")->needs(follow);
  parser.add_option("--area", flags.area, "Only this rectangle")
      ->delimiter(',')
      ->type_name("X1,Z1,X2,Z2")
      ->check(within<double>(-1e6, 1e6))
      ->excludes(follow);
}

void add_party_flags(CLI::App& parser, PartyFlags& flags) {
  add_number(parser, "--players", flags.players, 1, kMostPlayers, "Bot players");
  add_number(parser, "--first-id", flags.first_id, 0, 1e15, "The first player's id; 0 finds one");
  add_number(parser, "--seed", flags.seed, 0, kLargestId, "For the bots' choices");
  add_number(parser, "--speed", flags.speed, 0.1, 100, "Metres a second");
  add_number(parser, "--damage", flags.damage, 0, 1e9, "Of a bot's blow; 0 never fights back");
  add_number(parser, "--update-rate", flags.update_rate, 1, 120, "Position updates a second");
}

void add_load_flags(CLI::App& parser, LoadFlags& flags) {
  add_party_flags(parser, flags.party);
  add_number(parser, "--clients", flags.clients, 0, kMostClients,
             "Observers; each follows a player");
  add_number(parser, "--seconds", flags.seconds, 1, kMostSeconds, "Measured time, after the ramp");
  add_number(parser, "--ramp", flags.ramp_seconds, 0, 3600,
             "Seconds over which players and clients join (default: 1, and 1 per 250 clients)");
  add_number(parser, "--radius", flags.radius, 0.1, 1000, "Metres that each client follows");
  CLI::Option* budget = add_number(parser, "--budget", flags.budget, 0, 1e9,
                                   "Bytes a second for each client; 0 is no limit");
  parser.add_flag("--plain", flags.plain, "Clients take every event, in the plain encoding")
      ->excludes(budget);
  add_number(parser, "--probes", flags.probes, 0, 1000,
             "Extra players that measure reaction time (default: a tenth of the players, 4 to 20)");
  add_number(parser, "--probe-timeout", flags.probe_timeout_seconds, 0.5, 600,
             "Seconds until a probe counts as unanswered");
  add_number(parser, "--slow-readers", flags.slow_readers, 0, kMostClients,
             "So many of the clients keep pausing");
  add_number(parser, "--slow-pause", flags.slow_pause_seconds, 0.1, kMostSeconds,
             "Seconds of each pause; then they read for one");
  add_number(parser, "--storm-every", flags.storm_every_seconds, 0, kMostSeconds,
             "Seconds between reconnect storms; 0 is none");
  add_number(parser, "--storm-share", flags.storm_share, 0, 1,
             "The share of clients that one cuts");
  add_number(parser, "--max-reaction-p99-ms", flags.max_reaction_p99_ms, 0, 1e9, "Fail above this");
  add_number(parser, "--max-tick-p99-ms", flags.max_tick_p99_ms, 0, 1e9, "Fail above this");
  add_number(parser, "--max-disconnects", flags.max_disconnects, 0, 1e9,
             "Fail above this; storms and slow readers do not count");
  add_number(parser, "--max-unanswered", flags.max_unanswered, 0, 1e9,
             "Fail above so many unanswered probes");
  add_number(parser, "--max-resyncs", flags.max_resyncs, 0, 1e9,
             "Fail above this; slow readers do not count");
  add_number(parser, "--max-overload", flags.max_overload, 0, 3,
             "Fail above this level of overload");
  parser.add_flag("--find-capacity", flags.find_capacity,
                  "Scale players and clients until a run fails, and report the most that held");
  parser.add_flag("--json", flags.json, "Print the report as JSON");
  parser.add_option("--html", flags.html_file, "Also write it to this file, with plots");
  parser.add_flag("--quiet", flags.quiet, "No progress line");
}

using Control = ExitCode (*)(const ServerFlags&, const ControlFlags&);

std::map<CLI::App*, Control> add_controls(CLI::App& program, ServerFlags& server,
                                          ControlFlags& flags) {
  std::map<CLI::App*, Control> controls;
  const auto add = [&](const char* name, Control control, const char* summary) -> CLI::App& {
    return *controls.emplace(&add_subcommand(program, name, summary, server), control).first->first;
  };
  add("list", list_entities, "Print a world's mobs and players");
  CLI::App& why = add("why", explain_mob, "Explain what a mob is doing");
  add_number(why, "MOB", flags.id, 1, kLargestId, "Its id")->required();
  add_number(why, "--candidate", flags.candidate, 0, kLargestId,
             "Whom to explain; 0 is the nearest few");
  CLI::App& run = add("do", run_command, "Send any command of a world file's script");
  run.add_option("COMMAND", flags.name, "Such as damage")->required();
  run.add_option("KEYS", flags.keys, "Such as target=7 amount=20 at=1,0,2");
  run.add_option("--host", flags.host, "The identity to command as")->capture_default_str();
  add("worlds", list_worlds, "Print the worlds and the templates");
  CLI::App& create = add("create", create_world, "Start an instance of a template");
  create.add_option("NAME", flags.name, "The new world's")->required();
  create.add_option("--template", flags.template_name, "What it is made from")->required();
  add_number(create, "--seed", flags.seed, 0, kLargestId, "0 keeps the template's");
  create.add_flag("--stepped", flags.stepped, "Advance it only when a host says so");
  add_number(create, "--expire-after", flags.expire_after, 0, 86'400,
             "Seconds without a player that destroy it; 0 is never");
  create.add_option("--multiply", flags.multiply, "Scale a stat of every mob, as in health=2")
      ->delimiter('=')
      ->type_name("STAT=FACTOR")
      ->allow_extra_args(false);
  add("destroy", destroy_world, "Destroy a world")
      .add_option("NAME", flags.name, "The world's")
      ->required();
  add("reload", reload_worlds, "Make every --server read its world files again");
  add_number(add("kick", kick, "Remove a player, and close the clients that follow it"), "PLAYER",
             flags.id, 1, kLargestId, "Its id")
      ->required();
  return controls;
}

ExitCode run(int argc, char** argv) {
  CLI::App program("Watches, commands, plays on and load-tests a Mobmind server.",
                   "mobmind-client");
  program.set_version_flag("--version", kVersion);
  program.require_subcommand(0, 1);
  ServerFlags server;
  WatchFlags watch_flags;
  BotsFlags bots_flags;
  LoadFlags load_flags;
  add_watch_flags(add_subcommand(program, "watch", "Print a world's events", server), watch_flags);
  CLI::App& bots_parser =
      add_subcommand(program, "bots", "Walk players into a world's mobs", server);
  add_party_flags(bots_parser, bots_flags.party);
  add_number(bots_parser, "--seconds", bots_flags.seconds, 0, kMostSeconds,
             "0 is until interrupted");
  add_load_flags(add_subcommand(program, "load", "Measure a server under load", server),
                 load_flags);
  ControlFlags control_flags;
  const auto controls = add_controls(program, server, control_flags);
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? kSuccess : kBadInput;
  }
  if (program.got_subcommand("watch")) return watch(server, watch_flags);
  if (program.got_subcommand("bots")) return bots(server, bots_flags);
  if (program.got_subcommand("load")) return load(server, load_flags);
  for (const auto& [parser, control] : controls) {
    if (parser->parsed()) return control(server, control_flags);
  }
  std::fputs(program.help().c_str(), stderr);
  return kBadInput;
}

}  // namespace

}  // namespace mobmind::sample

int main(int argc, char** argv) {
  using namespace mobmind::sample;
  const auto fail = [](const std::exception& error, ExitCode code) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return code;
  };
  try {
    return run(argc, argv);
  } catch (const Failure& failure) {
    return fail(failure, failure.code);
  } catch (const std::invalid_argument& error) {
    return fail(error, kBadInput);
  } catch (const std::exception& error) {
    return fail(error, kFailedCheck);
  }
}
