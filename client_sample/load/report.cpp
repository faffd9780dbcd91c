#include "load/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "event_text.h"

namespace mobmind::sample {

namespace {

constexpr std::size_t kViolationsShown = 20;

// This builds one JSON object from values that are JSON already.
class Object {
 public:
  Object& add(std::string_view key, std::string_view json) {
    text_ += fmt::format("{}{}:{}", text_.empty() ? "" : ",", json_quoted(key), json);
    return *this;
  }
  Object& count(std::string_view key, std::uint64_t value) {
    return add(key, std::to_string(value));
  }
  Object& real(std::string_view key, std::optional<double> value) {
    return add(key, value ? fmt::format("{}", std::round(*value * 1000) / 1000) : "null");
  }
  std::string json() const { return '{' + text_ + '}'; }

 private:
  std::string text_;
};

template <class Item, class Write>
std::string list_of(const std::vector<Item>& items, Write write) {
  std::string text;
  for (const Item& item : items) text += (text.empty() ? "" : ",") + write(item);
  return '[' + text + ']';
}

std::string json_of_second(const Second& second) {
  return Object()
      .real("time", second.time)
      .count("players", second.players)
      .count("clients", second.clients)
      .real("events_per_second", second.events_per_second)
      .real("bytes_per_second", second.bytes_per_second)
      .real("tick_p50_ms", second.tick_p50_ms)
      .real("tick_max_ms", second.tick_max_ms)
      .real("reaction_p50_ms", second.reaction_p50_ms)
      .real("reaction_max_ms", second.reaction_max_ms)
      .json();
}

std::string json_of_samples(const Samples& samples) {
  Object object;
  object.count("samples", samples.count());
  for (const Percentile& each : kPercentiles)
    object.real(each.key, samples.percentile(each.percent));
  return object.json();
}

void hold_to(Report& report, const char* what, const Samples& samples,
             std::optional<double> limit) {
  if (!limit) return;
  report.thresholds +=
      fmt::format("{}{} p99 {} ms", report.thresholds.empty() ? "" : ", ", what, *limit);
  const std::optional<double> p99 = samples.percentile(99);
  if (!p99) {
    report.failures.push_back(fmt::format("{} has a limit but was never measured", what));
  } else if (*p99 > *limit) {
    report.failures.push_back(
        fmt::format("{} p99 is {} ms, over the limit of {} ms", what, rounded(p99), *limit));
  }
}

std::optional<double> bytes_per_event(const Report& report) {
  if (report.events == 0) return {};
  return static_cast<double>(report.bytes) / static_cast<double>(report.events);
}

std::string json_of_trial(const Report::Trial& trial) {
  return Object()
      .count("players", trial.players)
      .count("clients", trial.clients)
      .add("failure", trial.failure.empty() ? "null" : json_quoted(trial.failure))
      .json();
}

std::string disconnects_text(const Report& report) {
  std::string reasons;
  for (const auto& reason : report.disconnect_reasons) {
    reasons += fmt::format("{}{} {}", reasons.empty() ? " (" : ", ", reason.second, reason.first);
  }
  return fmt::format("{}{}{}", report.disconnects, reasons, reasons.empty() ? "" : ")");
}

}  // namespace

void Samples::add(double value) {
  values_.push_back(static_cast<float>(value));
  is_sorted_ = false;
}

std::optional<double> Samples::percentile(double percent) const {
  if (values_.empty()) return {};
  if (!is_sorted_) std::sort(values_.begin(), values_.end());
  is_sorted_ = true;
  const double rank = std::ceil(percent * static_cast<double>(values_.size()) / 100);
  return values_[std::clamp<std::size_t>(static_cast<std::size_t>(rank), 1, values_.size()) - 1];
}

void Report::note_violation(std::string what) {
  if (violations++ < kViolationsShown) first_violations.push_back(std::move(what));
}

void judge(Report& report, const LoadFlags& flags) {
  if (report.violations > 0) {
    report.failures.push_back(fmt::format("{} violations of the protocol", report.violations));
  }
  if (report.disconnects > flags.max_disconnects) {
    report.failures.push_back(fmt::format("{} disconnects, over the limit of {}",
                                          report.disconnects, flags.max_disconnects));
  }
  if (report.probe_counts.unanswered > flags.max_unanswered) {
    report.failures.push_back(fmt::format("{} probes got no answer (--max-unanswered is {})",
                                          report.probe_counts.unanswered, flags.max_unanswered));
  }
  if (report.overload > flags.max_overload) {
    report.failures.push_back(
        fmt::format("the server reached overload level {} (--max-overload is {})", report.overload,
                    flags.max_overload));
  }
  if (report.unplanned_resyncs > flags.max_resyncs) {
    report.failures.push_back(
        fmt::format("{} times a client had to start again (--max-resyncs is {})",
                    report.unplanned_resyncs, flags.max_resyncs));
  }
  if (report.clients_never_synced > 0) {
    report.failures.push_back(
        fmt::format("{} clients never got a whole snapshot", report.clients_never_synced));
  }
  if (report.tick_ms.count() == 0) report.failures.emplace_back("no tick was measured");
  hold_to(report, "reaction time", report.reaction_ms, flags.max_reaction_p99_ms);
  hold_to(report, "tick time", report.tick_ms, flags.max_tick_p99_ms);
}

std::vector<Distribution> distributions_of(const Report& report) {
  return {{"reaction_ms", "Reaction time (ms)", report.reaction_ms},
          {"tick_ms", "Tick time (ms)", report.tick_ms},
          {"tick_interval_ms", "Time between batches (ms)", report.tick_interval_ms},
          {"client_bytes_per_second", "Bytes a second, per client", report.client_bytes_per_second},
          {"recovery_ms", "Recovery from a storm (ms)", report.recovery_ms},
          {"tester_lag_ms", "The tester's own lag (ms)", report.tester_lag_ms}};
}

std::string headline_of(const Report& report) {
  return fmt::format("{} players and {} clients for {:.0f} s in {}: {} mobs at {} Hz",
                     report.players, report.clients, report.seconds,
                     printable(json_quoted(report.world)), report.mobs, report.tick_rate);
}

std::vector<std::pair<std::string, std::string>> facts_of(const Report& report) {
  const double seconds = std::max(report.seconds, 1e-3);
  const ProbeCounts& probes = report.probe_counts;
  return {
      {"Events", fmt::format("{} ({:.0f} a second, {} MB a second, {} bytes each)", report.events,
                             static_cast<double>(report.events) / seconds,
                             rounded(static_cast<double>(report.bytes) / seconds / 1e6),
                             rounded(bytes_per_event(report)))},
      {"Thinned", fmt::format("{} batches", report.thinned_batches)},
      {"Violations", std::to_string(report.violations)},
      {"Disconnects", disconnects_text(report)},
      {"Probes", fmt::format("{} answered, {} unanswered, {} spoiled, {} skipped", probes.answered,
                             probes.unanswered, probes.spoiled, probes.skipped)},
      {"Recoveries",
       fmt::format("{} cut by storms, {} slow readers dropped, {} resumed, {} resynchronised",
                   report.storm_cuts, report.slow_reader_disconnects, report.resumes,
                   report.resyncs)},
      {"Bots", fmt::format("{} paths, {} blows, {} kills, {} refusals", report.paths, report.blows,
                           report.kills, report.refusals)},
      {"Overload", fmt::format("level {} of 3 at worst", report.overload)},
      {"Tester", fmt::format("{:.2f} of a core", report.tester_cores)},
      {"Thresholds", report.thresholds.empty() ? "none on time" : report.thresholds}};
}

std::string rounded(std::optional<double> value) {
  if (!value) return "-";
  return fmt::format("{:.{}f}", *value, *value >= 100 ? 0 : *value >= 10 ? 1 : 2);
}

std::string table_of(const Report& report) {
  std::string text = fmt::format("{}\n\n{:<28}{:>9}", headline_of(report), "", "samples");
  for (const Percentile& each : kPercentiles) text += fmt::format("{:>10}", each.key);
  for (const Distribution& row : distributions_of(report)) {
    if (row.samples.count() == 0 && &row.samples == &report.recovery_ms) continue;
    text += fmt::format("\n{:<28}{:>9}", row.label, row.samples.count());
    for (const Percentile& each : kPercentiles) {
      text += fmt::format("{:>10}", rounded(row.samples.percentile(each.percent)));
    }
  }
  text += "\n\n";
  for (const auto& fact : facts_of(report))
    text += fmt::format("{:<13}{}\n", fact.first, fact.second);
  text += '\n';
  for (const Report::Trial& trial : report.trials) {
    text += fmt::format("{:>6} players {:>6} clients  {}\n", trial.players, trial.clients,
                        trial.failure.empty() ? "held" : trial.failure);
  }
  if (!report.trials.empty() && report.failures.empty()) {
    text += fmt::format("The most that held: {} players and {} clients\n", report.players,
                        report.clients);
  }
  for (const std::string& violation : report.first_violations) text += "  " + violation + '\n';
  for (const std::string& failure : report.failures) text += "FAILED: " + failure + '\n';
  return report.failures.empty() ? text + "PASSED\n" : text;
}

std::string json_of(const Report& report) {
  Object reasons;
  for (const auto& reason : report.disconnect_reasons) reasons.count(reason.first, reason.second);
  Object object;
  object.count("version", 1)
      .add("passed", report.failures.empty() ? "true" : "false")
      .add("failures", list_of(report.failures, json_quoted))
      .count("events", report.events)
      .count("violations", report.violations)
      .count("disconnects", report.disconnects)
      .real("reaction_p99_ms", report.reaction_ms.percentile(99))
      .real("tick_p99_ms", report.tick_ms.percentile(99))
      .add("server", json_quoted(report.server))
      .add("world", json_quoted(report.world))
      .count("tick_rate", report.tick_rate)
      .count("mobs", report.mobs)
      .count("players", report.players)
      .count("clients", report.clients)
      .count("probes", report.probes)
      .real("ramp_seconds", report.ramp_seconds)
      .real("seconds", report.seconds)
      .count("bytes", report.bytes)
      .real("bytes_per_event", bytes_per_event(report));
  for (const Distribution& row : distributions_of(report)) {
    object.add(row.key, json_of_samples(row.samples));
  }
  object.count("probes_answered", report.probe_counts.answered)
      .count("probes_unanswered", report.probe_counts.unanswered)
      .count("probes_spoiled", report.probe_counts.spoiled)
      .count("probes_skipped", report.probe_counts.skipped)
      .add("first_violations", list_of(report.first_violations, json_quoted))
      .add("disconnect_reasons", reasons.json())
      .count("slow_reader_disconnects", report.slow_reader_disconnects)
      .count("storm_cuts", report.storm_cuts)
      .count("resumes", report.resumes)
      .count("resyncs", report.resyncs)
      .count("unplanned_resyncs", report.unplanned_resyncs)
      .count("thinned_batches", report.thinned_batches)
      .count("clients_never_synced", report.clients_never_synced)
      .count("overload", report.overload)
      .count("paths", report.paths)
      .count("blows", report.blows)
      .count("kills", report.kills)
      .count("refusals", report.refusals)
      .real("tester_cores", report.tester_cores)
      .add("trials", list_of(report.trials, json_of_trial))
      .add("timeline", list_of(report.timeline, json_of_second));
  return object.json() + '\n';
}

}  // namespace mobmind::sample
