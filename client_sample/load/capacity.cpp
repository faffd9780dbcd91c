#include "load/capacity.h"

#include <algorithm>

namespace mobmind::sample {

namespace {

// A server that answers later than this has not held its load, unless the user says otherwise.
constexpr double kCapacityReactionMs = 300;
// The search ends when the most that held is within this share of the least that failed.
constexpr double kPrecision = 0.15;

}  // namespace

Report find_capacity(const LoadFlags& first,
                     const std::function<std::optional<Report>(const LoadFlags&)>& run) {
  LoadFlags flags = first;
  if (first.probes != 0U) {
    flags.max_reaction_p99_ms = first.max_reaction_p99_ms.value_or(kCapacityReactionMs);
  }
  const std::size_t most_players = std::min(
      kMostPlayers, kMostClients * first.party.players / std::max<std::size_t>(first.clients, 1));
  std::size_t held = 0;
  std::optional<std::size_t> failed;
  Report best;
  best.failures = {"no run was finished"};
  std::vector<Report::Trial> trials;
  for (std::size_t players = first.party.players; players > held;) {
    flags.party.players = players;
    flags.clients = first.clients * players / first.party.players;
    flags.slow_readers = first.slow_readers * players / first.party.players;
    const std::optional<Report> report = run(flags);
    if (!report) {
      best.failures.emplace_back("the search was cut short");
      break;
    }
    const bool has_held = report->failures.empty();
    trials.push_back({players, flags.clients, has_held ? "" : report->failures.front()});
    if (has_held || held == 0) best = *report;
    if (has_held) held = players;
    if (!has_held) failed = players;
    if (failed && static_cast<double>(held) >= static_cast<double>(*failed) * (1 - kPrecision))
      break;
    players = failed ? (held + *failed) / 2 : std::min(2 * players, most_players);
  }
  best.trials = std::move(trials);
  return best;
}

}  // namespace mobmind::sample
