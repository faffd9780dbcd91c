#pragma once

// A subcommand describes its options as plain data, so that only main.cpp compiles the parser.

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace mobmind::app {

inline constexpr int kSuccess = 0;
inline constexpr int kFailedCheck = 1;
inline constexpr int kBadInput = 2;

struct Option {
  // The name is such as "--port", or "WORLD" for a positional argument, which is always required.
  std::string name;
  std::string help;
  // It holds the default. A bool is a flag, and a vector may be given many times.
  std::variant<bool*, int*, std::size_t*, double*, std::optional<double>*, std::string*,
               std::vector<std::string>*>
      value;
  // A number outside these is refused.
  double least = 0;
  double most = 1e15;
  // This is an environment variable that stands in for it.
  std::string variable;
};

struct Subcommand {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  // It keeps alive what the options point at, and returns the exit code. An InputError exits with
  // 2.
  std::function<int()> run;
};

Subcommand check_subcommand();
Subcommand path_subcommand();
Subcommand replay_subcommand();
Subcommand serve_subcommand();
Subcommand sight_subcommand();
Subcommand simulate_subcommand();
Subcommand test_subcommand();
Subcommand token_subcommand();

}  // namespace mobmind::app
