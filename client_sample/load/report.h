#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "subcommands.h"

namespace mobmind::sample {

// Every value is kept, so percentiles are exact. A run adds some tens a second.
class Samples {
 public:
  void add(double value);
  std::size_t count() const { return values_.size(); }
  // This goes by nearest rank, so it is a value that was seen; 100 is the greatest. Empty without
  // samples.
  std::optional<double> percentile(double percent) const;

 private:
  mutable std::vector<float> values_;
  mutable bool is_sorted_ = true;
};

// This is one second of the run, the ramp included.
struct Second {
  double time = 0;
  std::size_t players = 0;
  std::size_t clients = 0;
  double events_per_second = 0;
  double bytes_per_second = 0;
  std::optional<double> tick_p50_ms;
  std::optional<double> tick_max_ms;
  std::optional<double> reaction_p50_ms;
  std::optional<double> reaction_max_ms;
};

struct ProbeCounts {
  std::uint64_t answered = 0;
  // They count in the percentiles, with the time that they waited.
  std::uint64_t unanswered = 0;
  // The mob turned away or took another target first.
  std::uint64_t spoiled = 0;
  // No free mob had a clear view, so no step was taken.
  std::uint64_t skipped = 0;
};

// Violations and disconnects are of the whole run; the rest is of the time after the ramp.
struct Report {
  void note_violation(std::string what);

  std::string server;
  std::string world;
  std::uint32_t tick_rate = 0;
  std::uint32_t mobs = 0;
  std::size_t players = 0;
  std::size_t clients = 0;
  std::size_t probes = 0;
  double ramp_seconds = 0;
  double seconds = 0;

  std::uint64_t events = 0;
  std::uint64_t bytes = 0;
  Samples reaction_ms;
  Samples tick_ms;
  Samples tick_interval_ms;
  // There is one for each client.
  Samples client_bytes_per_second;
  // This is the time from a storm's cut until the client is whole again.
  Samples recovery_ms;
  // This is how late this program sent its updates.
  Samples tester_lag_ms;
  double tester_cores = 0;
  ProbeCounts probe_counts;
  int overload = 0;

  std::uint64_t violations = 0;
  std::vector<std::string> first_violations;
  std::uint64_t disconnects = 0;
  std::map<std::string, std::uint64_t> disconnect_reasons;
  std::uint64_t slow_reader_disconnects = 0;
  std::uint64_t storm_cuts = 0;
  std::uint64_t resumes = 0;
  std::uint64_t resyncs = 0;
  // These are the resyncs of all but the slow readers.
  std::uint64_t unplanned_resyncs = 0;
  std::uint64_t thinned_batches = 0;
  std::size_t clients_never_synced = 0;

  std::uint64_t paths = 0;
  std::uint64_t blows = 0;
  std::uint64_t kills = 0;
  std::uint64_t refusals = 0;

  // With --find-capacity, these are all the runs in order, of which this report is one.
  struct Trial {
    std::size_t players = 0;
    std::size_t clients = 0;
    // It is empty if the load held.
    std::string failure;
  };
  std::vector<Trial> trials;

  std::vector<Second> timeline;
  // These are the time limits that it was held to, in words.
  std::string thresholds;
  // This is why the run fails; empty if it passes.
  std::vector<std::string> failures;
};

// This adds to `failures` the violations and the thresholds that were missed.
void judge(Report& report, const LoadFlags& flags);

// These are the parts that the table, the JSON and the page share.
struct Distribution {
  const char* key;
  const char* label;
  const Samples& samples;
};
std::vector<Distribution> distributions_of(const Report& report);

struct Percentile {
  const char* key;
  double percent;
};
inline constexpr Percentile kPercentiles[] = {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}};

std::string headline_of(const Report& report);
// These are label and text.
std::vector<std::pair<std::string, std::string>> facts_of(const Report& report);
// This rounds to about three digits, or "-".
std::string rounded(std::optional<double> value);

std::string table_of(const Report& report);
std::string json_of(const Report& report);
std::string html_of(const Report& report);

}  // namespace mobmind::sample
