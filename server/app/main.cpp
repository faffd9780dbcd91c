#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>

#include "app/log.h"
#include "app/subcommand.h"
#include "core/input_error.h"
#include "core/text.h"

namespace mobmind::app {

namespace {

std::vector<Subcommand> all_subcommands() {
  std::vector<Subcommand> all;
  all.push_back(serve_subcommand());
  all.push_back(simulate_subcommand());
  all.push_back(test_subcommand());
  all.push_back(replay_subcommand());
  all.push_back(check_subcommand());
  all.push_back(path_subcommand());
  all.push_back(sight_subcommand());
  all.push_back(token_subcommand());
  return all;
}

// CLI11's own range check lets NaN through.
CLI::Validator within(double least, double most) {
  const auto check = [=](const std::string& text) {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    if (!text.empty() && *end == '\0' && number >= least && number <= most) return std::string();
    return fmt::format("{} is not a number from {} to {}", quote(text), least, most);
  };
  return {check, ""};
}

template <class T>
CLI::Option* add_option(CLI::App& parser, const Option& option, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return parser.add_flag(option.name, value, option.help);
  } else {
    CLI::Option* added = parser.add_option(option.name, value, option.help);
    if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      // The option takes one value each time, so that it does not swallow the file that follows it.
      if (option.name.starts_with('-')) added->allow_extra_args(false);
    } else {
      added->capture_default_str();
      if (!std::is_same_v<T, std::string>) added->check(within(option.least, option.most));
    }
    return added;
  }
}

struct LogFlags {
  std::string level = "info";
  std::string format = "text";
};

void add_subcommand(CLI::App& parser, const Subcommand& subcommand, LogFlags& log) {
  CLI::App& own = *parser.add_subcommand(subcommand.name, subcommand.summary);
  for (const Option& option : subcommand.options) {
    CLI::Option* added =
        std::visit([&](auto* value) { return add_option(own, option, *value); }, option.value);
    if (!option.name.starts_with('-')) added->required();
    if (!option.variable.empty()) added->envname(option.variable);
  }
  own.add_option("--log-level", log.level, "debug, info, warning, error or off")
      ->capture_default_str()
      ->envname("MOBMIND_LOG_LEVEL");
  own.add_option("--log-format", log.format, "text, or json for one object a line")
      ->capture_default_str()
      ->envname("MOBMIND_LOG_FORMAT");
  own.set_version_flag("--version", "mobmind " MOBMIND_VERSION);
}

// From 2.4, CLI11 passes over a variable whose value fails its check, without a word.
void refuse_bad_variables(CLI::App& parser) {
  for (CLI::App* subcommand : parser.get_subcommands()) {
    for (CLI::Option* option : subcommand->get_options()) {
      const char* value = std::getenv(option->get_envname().c_str());
      if (option->empty() && value != nullptr && *value != '\0')
        option->add_result(std::string(value))->run_callback();
    }
  }
}

int run(int argc, char** argv) {
  CLI::App parser("Runs the mobs of a multiplayer game.", "mobmind");
  parser.set_version_flag("--version", "mobmind " MOBMIND_VERSION);
  parser.require_subcommand(0, 1);
  LogFlags log;
  const std::vector<Subcommand> subcommands = all_subcommands();
  for (const Subcommand& subcommand : subcommands) add_subcommand(parser, subcommand, log);
  try {
    parser.parse(argc, argv);
    refuse_bad_variables(parser);
  } catch (const CLI::ParseError& error) {
    return parser.exit(error) == 0 ? kSuccess : kBadInput;
  }
  start_log(log.level, log.format);
  for (const Subcommand& subcommand : subcommands) {
    if (parser.got_subcommand(subcommand.name)) return subcommand.run();
  }
  std::fputs(parser.help().c_str(), stderr);
  return kBadInput;
}

}  // namespace

}  // namespace mobmind::app

int main(int argc, char** argv) {
  try {
    return mobmind::app::run(argc, argv);
  } catch (const mobmind::InputError& error) {
    mobmind::app::log_failure(error.what());
    return mobmind::app::kBadInput;
  } catch (const std::exception& error) {
    mobmind::app::log_failure(error.what());
    return mobmind::app::kFailedCheck;
  }
}
